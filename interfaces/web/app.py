"""The Flask application: its pages, its templates, and failures as messages."""

import re
import uuid
from pathlib import Path
from typing import Any

from flask import Flask, Response, request, send_file
from jinja2 import ChoiceLoader, FileSystemLoader
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from ...outputs.reports import templating
from ...schema.errors import ThemafitError
from . import wording
from .explorer import Explorer
from .pages import event, matching, overview, sentences, sql, stimuli, word
from .responses import render_part
from .security import protect
from .uploads import MAX_UPLOAD_BYTES, TOO_LARGE

_SUGGESTIONS = re.compile(r"did you mean (.+-\w+)\?", re.IGNORECASE)


def create_app(explorer: Explorer, token: str, port: int) -> Flask:
    """Return the application, which answers only requests that have the token."""
    app = Flask(__name__)
    app.extensions["themafit"] = explorer
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES, MAX_FORM_MEMORY_SIZE=MAX_UPLOAD_BYTES)
    folders = Path(__file__).with_name("templates"), templating.TEMPLATES
    app.jinja_loader = ChoiceLoader(list(map(FileSystemLoader, folders)))
    templating.configure(app.jinja_env)
    app.jinja_env.filters.update(wording.FILTERS)
    app.jinja_env.globals.update(explorer=explorer, wording=wording)
    protect(app, token, port)
    for page in (stimuli, matching, word, sentences, event, sql, overview):
        app.register_blueprint(page.pages)
    app.add_url_rule("/page.css", "shared_style", lambda: send_file(templating.STYLE))
    _track_jobs(app, explorer)
    app.register_error_handler(ThemafitError, _expected_failure)
    app.register_error_handler(HTTPException, _refusal)
    return app


def _track_jobs(app: Flask, explorer: Explorer) -> None:
    @app.before_request
    def start() -> None:
        explorer.jobs.start(request.headers.get("X-Job") or uuid.uuid4().hex)

    @app.teardown_request
    def finish(error: BaseException | None) -> None:
        explorer.jobs.finish()

    @app.get("/jobs/<name>")
    def progress(name: str) -> dict[str, Any]:
        return explorer.jobs.find(name).progress

    @app.post("/jobs/<name>/cancel")
    def cancel(name: str) -> Response:
        explorer.jobs.find(name).cancel.set()
        return Response(status=204)


def _expected_failure(error: ThemafitError) -> tuple[str, int]:
    near = _SUGGESTIONS.search(str(error))
    suggestions = near[1].split(", ") if near and request.endpoint == "word.sketch" else []
    return render_part("failure.html", message=str(error), suggestions=suggestions), 422


def _refusal(error: HTTPException) -> tuple[str, int]:
    message = error.description
    if isinstance(error, RequestEntityTooLarge):
        message = TOO_LARGE
    elif isinstance(error, InternalServerError):
        message = "themafit has a fault. The terminal that runs it shows the details."
    page = render_part("failure.html", message=message, anonymous=error.code == 403)
    return page, error.code or 500
