"""Running the explorer on the loopback address."""

import errno
import logging
import os
import secrets
import socket
import tempfile
import threading
import webbrowser
from html import escape
from pathlib import Path
from typing import Self

from waitress import wasyncore
from waitress.server import create_server

from ...schema.errors import OptionError
from .app import create_app
from .explorer import Explorer
from .uploads import MAX_UPLOAD_BYTES

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642
THREADS = 32  # eight people, each of whom waits for several parts of a page
MAX_ADDRESS_BYTES = 2_000_000  # an address holds a query, or all the corrections to a sheet


def _listen(port: int | None) -> socket.socket:
    """Listen on a port. With none named, on the usual one, or on any if that is taken."""
    if port is not None and port not in range(65536):
        raise OptionError(f"a port is a number from 0 to 65535, not {port!r}.")
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((LOOPBACK, 0))
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        raise OptionError(f"cannot listen on port {port}: {cause}. Name another --port.") from None


class Server:
    """A running explorer. `url` is its address, with the token."""

    def __init__(self, explorer: Explorer, port: int | None = None) -> None:
        listener, token = _listen(port), secrets.token_urlsafe(24)
        self.port: int = listener.getsockname()[1]
        self.url = f"http://{LOOPBACK}:{self.port}/?token={token}"
        self._explorer = explorer
        self._private = tempfile.TemporaryDirectory(prefix="themafit-", ignore_cleanup_errors=True)
        self._channels: dict[int, socket.socket] = {}
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._waitress = create_server(
            create_app(explorer, token, self.port),
            map=self._channels,
            sockets=[listener],
            threads=THREADS,
            ident="themafit",
            max_request_header_size=MAX_ADDRESS_BYTES,
            max_request_body_size=4 * MAX_UPLOAD_BYTES,  # below this, the page explains the limit
        )
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._answer_requests, daemon=True)
        self._thread.start()

    def _answer_requests(self) -> None:
        while not self._closing.is_set():
            wasyncore.loop(timeout=0.2, map=self._channels, count=1)
        self._waitress.task_dispatcher.shutdown()
        wasyncore.close_all(self._channels)

    def open_browser(self) -> None:
        """Open the explorer through a private file: other users can read a browser's arguments."""
        page = Path(self._private.name, "open.html")
        redirect = f'<meta http-equiv="refresh" content="0; url={escape(self.url)}">'
        page.write_text(f"<!DOCTYPE html><title>themafit</title>{redirect}", encoding="utf-8")
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()

    def wait(self) -> None:
        """Return when the server has been closed."""
        while self._thread.is_alive():
            self._thread.join(0.5)  # on Windows, a join without a limit ignores Ctrl-C

    def close(self) -> None:
        """Stop the work in hand, and free the port."""
        self._explorer.jobs.cancel_all()
        self._closing.set()
        self._thread.join()
        self._explorer.close()
        self._private.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<themafit explorer at {self.url}>"
