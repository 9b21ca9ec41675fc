"""Behind `Index.info`, `verify` and `views`."""

from collections.abc import Callable
from html import escape
from pathlib import Path

import pyarrow as pa

from ...queries import overview
from ...schema.catalog import written
from ...schema.columns import DESCRIPTIONS
from ...schema.database import Database
from ...schema.errors import StoreError
from ...schema.manifest import FORMAT_VERSION
from ...schema.snapshot import Snapshot, unfinished_ingests

_NUMBERS = ("files", "sentences", "tokens")


def info(db: Database) -> pa.Table:
    found = {row["corpus"]: row for row in overview.corpora(db).to_pylist()}
    unfinished = [
        c for c in unfinished_ingests(db.snapshot.path) if not db.corpora or c in db.corpora
    ]
    extraction = db.manifest.extraction
    rows = [
        {
            **found.get(corpus, {"corpus": corpus, **dict.fromkeys(_NUMBERS, 0), "scheme": ""}),
            "status": "incomplete" if corpus in unfinished else "complete",
            "segments": len(db.manifest.of([corpus])),
            "bytes": sum(size for s in db.manifest.of([corpus]) for size, _ in s.parts.values()),
            "links": "weights" if extraction.weights else extraction.links,
            "window": extraction.window,
            "format": FORMAT_VERSION,
            "fingerprint": db.fingerprint,
        }
        for corpus in sorted({*found, *unfinished})
    ]
    names = ["corpus", *_NUMBERS, "scheme", "status", "segments", "bytes", "links", "window"]
    names += ["format", "fingerprint"]
    return pa.table({name: [row[name] for row in rows] for name in names})


def verify(path: Path) -> pa.Table:
    faults = Snapshot(path).damage(thorough=True)
    names = ("file", "corpus", "problem")
    return pa.table(
        {n: pa.array([str(f[i]) for f in faults], pa.string()) for i, n in enumerate(names)}
    )


def views(db: Database) -> pa.Table:
    return pa.Table.from_pylist(
        [
            {"view": view, "column": column, "type": type, "meaning": DESCRIPTIONS[column]}
            for view in written("views.sql")
            for column, type in overview.view_columns(db, view)
        ]
    )


def as_html(path: Path, database: Callable[[], Database]) -> str:
    """For notebooks."""
    title = f"<b>themafit index</b> <code>{escape(str(path))}</code>"
    try:
        table = info(database()).select(range(6))
    except StoreError as error:
        return f"<p>{title}: {escape(str(error))}</p>"
    head = "".join(f"<th>{name}</th>" for name in table.column_names)
    rows = (
        "".join(f"<td>{f'{v:,}' if isinstance(v, int) else escape(v)}</td>" for v in row.values())
        for row in table.to_pylist()
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    names = ", ".join(written("views.sql"))
    return f"<p>{title}</p><table><tr>{head}</tr>{body}</table><p>Views: {names}</p>"
