"""The Index page: its corpora, size, language and provenance."""

from flask import Blueprint, render_template

from ....schema.manifest import VERSION
from .. import lookups
from ..explorer import explorer

pages = Blueprint("overview", __name__)

FILES_SHOWN = 50


@pages.get("/index")
def page() -> str:
    """The facts of `info`, the roles, and the files that were counted."""
    index, files = explorer().counts, lookups.files(explorer().counts)
    return render_template(
        "overview.html",
        corpora=index.info().to_pylist(),
        roles=index.roles(),
        files=files.slice(0, FILES_SHOWN),
        more_files=max(len(files) - FILES_SHOWN, 0),
        version=VERSION,
    )
