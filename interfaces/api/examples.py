"""`Index.examples`: the sentences behind a count."""

import logging
from collections.abc import Sequence
from numbers import Integral

import pyarrow as pa

from ...queries import examples as queries
from ...queries.words import relation_counts
from ...schema.database import Database
from ...schema.errors import OptionError, StoreError, UnknownWordError
from ...schema.notes import note, with_notes
from ...schema.stored_text import missing_text
from ...schema.words import INVERSE, inverse, split_word
from ...scoring.engine import Engine
from ...scoring.settings import check_count, check_text
from ...scoring.words.resolution import resolve_one
from .base import IndexBase

Relations = str | Sequence[str] | None
MARK = "**"
_USUAL_POS = dict.fromkeys(("nsubj", "obj", "iobj", "obl"), ("v", "n"))
_USUAL_POS |= {"nmod": ("n", "n"), "verb": ("n", "n"), "compound": ("n", "n"), "amod": ("n", "j")}
_COLUMNS = pa.schema(
    [
        *((name, pa.string()) for name in ("target", "relation", "filler", "text", "marked")),
        *((name, pa.string()) for name in ("corpus", "document", "path")),
        *((name, pa.int64()) for name in ("line", "sentence_id", "target_token", "filler_token")),
    ]
)


def require_text(db: Database) -> None:
    """Refuse an index without text, and note any corpus that has only part of its text."""
    problem = missing_text(db.manifest, db.corpora)
    if not db.manifest.texts_of(db.corpora):
        raise StoreError(problem or "the index is empty. `themafit ingest` adds text.")
    if problem:
        note("Note: %s", problem)


def chosen_documents(db: Database, where: str) -> pa.Table:
    """Return the documents that meet the user's condition. That none does is an error."""
    check_text("where", where)
    if not len(documents := queries.documents_where(db, where)):
        fields = ", ".join(queries.metadata_fields(db))
        hint = f"The fields of metadata are: {fields}" if fields else "No document has metadata"
        raise OptionError(f"no document meets the condition. {hint}. See the view `documents`.")
    return documents


def _relations(db: Database, given: str | Sequence[str]) -> list[str]:
    names = [name.strip() for name in (given.split(",") if isinstance(given, str) else given)]
    known = relation_counts(db)
    for name in names:
        if name.removesuffix(INVERSE) not in known:
            hint = f"Did you mean obl:{name}?" if f"obl:{name}" in known else "See `triples`."
            raise OptionError(f"the index has no relation {name!r}. {hint}")
    return names


def _usual_pos(relations: Sequence[str]) -> tuple[str | None, str | None]:
    """Return the usual parts of speech at the two ends of the first relation, if it has such."""
    name = relations[0].removesuffix(INVERSE).partition(":")[0] if relations else ""
    head, dependent = _USUAL_POS.get("obj" if name.startswith("ARG") else name, (None, None))
    return (dependent, head) if name and relations[0].endswith(INVERSE) else (head, dependent)


def _resolve(db: Database, text: str, pos: str | None) -> str:
    """Resolve a word as `pos` if the index has it so, and else as any part of speech."""
    try:
        return resolve_one(db, text, pos)
    except UnknownWordError:
        return resolve_one(db, text, None if pos else "n")  # "n" finds names and pronouns too


def _wanted(
    engine: Engine, word: str, relation: Relations, role: str | None, filler: str | None
) -> queries.Wanted:
    db, relations = engine.db, []
    if relation and role:
        raise OptionError("give a relation or a role, not both.")
    if role:
        engine.roles.check(role)
        if role not in engine.roles.relations and ":" not in role:
            raise OptionError(f"{role!r} is no role of a verb. Use --relation.")
        relations = list(engine.roles.relations.get(role, [role]))
    elif relation:
        relations = _relations(db, relation)
    word_pos, filler_pos = _usual_pos(relations)
    word = _resolve(db, word, word_pos)
    is_verb = split_word(word)[1] == "v"
    if role and not is_verb:  # the verbs that the noun has this role with
        relations, filler_pos = list(map(inverse, relations)), "v"
    filler = _resolve(db, filler, filler_pos) if filler else None
    return queries.Wanted(word, relations or None, filler, inverses=bool(filler) or not is_verb)


def _with_sentences(db: Database, found: pa.Table) -> pa.Table:
    sentences = queries.sentences_by_id(db, found["sentence_id"].to_pylist())
    rows = found.to_pylist()
    for row in rows:
        row |= sentences[row["sentence_id"]]
        ends = (row["target_token"], row["filler_token"])
        row["text"] = " ".join(row["forms"])
        row["marked"] = " ".join(
            MARK + form + MARK if id in ends else form for id, form in enumerate(row["forms"], 1)
        )
    return pa.Table.from_pylist(rows, _COLUMNS)


class ExampleMethods(IndexBase):
    """The methods of `Index` that read the stored text."""

    @with_notes
    def examples(
        self,
        word: str,
        *,
        relation: Relations = None,
        role: str | None = None,
        filler: str | None = None,
        frame: str | None = None,
        where: str | None = None,
        n: int | None = 20,
        sample: bool = False,
        seed: int | None = None,
    ) -> pa.Table:
        """The sentences behind a count: a row for each occurrence, short and clear ones first.

        `where` is a SQL condition on the view `documents`. `n=None` gives every occurrence.
        `sample`, or a `seed`, draws them at random. `frame` asks for a verb's occurrences with that
        frame of the view `events`. See docs/text.md.
        """
        for name, text in {"word": word, "role": role or "", "filler": filler or ""}.items():
            check_text(name, text)
        if n is not None:
            check_count("n", n)
        if seed is not None and not isinstance(seed, Integral):
            raise OptionError(f"the seed must be a whole number, not {seed!r}.")
        engine = self._engine
        require_text(engine.db)
        if frame is None:
            wanted = _wanted(engine, word, relation, role, filler)
        elif relation or role or filler:
            raise OptionError("give a frame alone, without a relation, role or filler.")
        else:
            check_text("frame", frame)
            verb = resolve_one(engine.db, word, "v")
            wanted = queries.Wanted(verb, None, None, frame=" ".join(frame.split()))
        documents = None if where is None else chosen_documents(engine.db, where)
        found = queries.occurrences(
            engine.db, wanted, documents, n, 0 if sample and not seed else seed
        )
        total = found["total"][0].as_py() if len(found) else 0
        link = " ".join(
            filter(None, (wanted.word, frame or ",".join(wanted.relations or ()), wanted.filler))
        )
        note("%s: %s of %s occurrences", link, f"{len(found):,}", f"{total:,}", level=logging.INFO)
        return self._out(_with_sentences(engine.db, found))
