"""The sentences behind a count."""

from flask import Blueprint, request

from ....schema.catalog import literal
from ....schema.notes import notes
from ..explorer import explorer
from ..responses import render_part, typed, typed_number

pages = Blueprint("sentences", __name__)

USUAL_SENTENCES, MOST_SENTENCES = 20, 1000


def _where() -> str | None:
    """Return the condition on documents. It runs unconfined, so the address never holds SQL."""
    if corpora := request.args.getlist("corpus"):
        return f"corpus IN ({', '.join(map(literal, corpora))})"
    if not (group := typed("within") or typed("outside")):
        return None
    field, _, value = group.partition("=")
    test = "=" if typed("within") else "IS DISTINCT FROM"
    return f"metadata[{literal(field.strip())}] {test} {literal(value.strip())}"


@pages.get("/sentences")
def part() -> str:
    """Sentences in which two words are linked, or a verb has a frame, with the words marked."""
    if not explorer().has_text():
        return render_part("no_text.html")
    options = {name: typed(name) or None for name in ("relation", "role", "filler")}
    options |= {"frame": request.args.get("frame"), "where": _where()}
    n = typed_number("n", 1, MOST_SENTENCES) or USUAL_SENTENCES
    table = explorer().counts.examples(typed("word"), n=n, **options)  # type: ignore[arg-type]
    rows = table.to_pylist()
    for row in rows:
        pairs = zip(row["text"].split(" "), row["marked"].split(" "), strict=True)
        row["words"] = [(plain, plain != marked) for plain, marked in pairs]
    if options["frame"] == "":  # a verb without participants; `command` drops an empty value
        options["frame"] = " "
    return render_part(
        "sentences.html",
        title=[
            typed("word"),
            typed("relation") or typed("role") or typed("frame"),
            typed("filler"),
        ],
        rows=rows,
        notes=notes(table),
        more=len(rows) == n and n < MOST_SENTENCES and min(5 * n, MOST_SENTENCES),
        command=explorer().command("examples", typed("word"), **options, n=n),
    )
