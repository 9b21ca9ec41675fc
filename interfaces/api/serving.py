"""`Index.serve`: the explorer in the browser."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ...schema import builtin
from ...schema.errors import needs_extra
from ...scoring.roles import check_definitions
from .base import IndexBase, in_parallel

if TYPE_CHECKING:
    from ..web.server import Server


class ServingMethods(IndexBase):
    @in_parallel
    def serve(self, *, port: int | None = None, browser: bool = True) -> "Server":
        """Start the explorer in the background, and return it. See docs/explorer.md.

        Its `url` is the address to open. `wait()` keeps a script running, and `close()` stops it.
        """
        with needs_extra("web", "The explorer"):
            from ..web.explorer import Explorer
            from ..web.server import Server

        reopen: Any = partial(type(self), self.path, corpora=self._corpora, roles=self._roles)
        roles = check_definitions(self._roles or {})
        explorer = Explorer(
            reopen, builtin.name_of(self.path.resolve()), self._corpora or (), roles
        )
        explorer.corpora()  # a missing or damaged index is an error now, and not on every page
        server = Server(explorer, port)
        if browser:
            server.open_browser()
        return server
