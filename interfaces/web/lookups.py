"""The explorer's own questions to the public views."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..api.index import Index

from ...schema.catalog import literal

Rows = list[dict[str, Any]]
MOST_VALUES_OF_A_FIELD = 40


def _rows(index: "Index", query: str, **parameters: Any) -> Rows:
    rows: Rows = index.sql(query, parameters).to_pylist()
    return rows


def completions(index: "Index", start: str, pos: Sequence[str]) -> Rows:
    """Return the commonest words that start so. A whole match comes first."""
    query = """
    SELECT word, frequency FROM words
    WHERE word >= $start AND word < $start || chr(1114111) AND list_contains($pos, pos)
    ORDER BY lemma = $start DESC, frequency DESC, word LIMIT 8
    """
    return _rows(index, query, start=start, pos=list(pos))


def commonest(index: "Index", pos: str) -> list[str]:
    """Return frequent words to start exploring from."""
    query = "SELECT word FROM words WHERE pos = $pos ORDER BY frequency DESC, word LIMIT 10"
    return [row["word"] for row in _rows(index, query, pos=pos)]


def namesakes(index: "Index", words: Sequence[str]) -> dict[str, int]:
    """Return the frequencies of those of the words that the index has, commonest first."""
    query = "SELECT word, frequency FROM target_words($words) ORDER BY frequency DESC, word"
    return {row["word"]: row["frequency"] for row in _rows(index, query, words=list(words))}


def document_groups(index: "Index") -> dict[str, list[str]]:
    """Return the fields that sort documents into a few groups, such as genre, with their values."""
    query = """
    WITH entries AS (SELECT unnest(map_entries(metadata), recursive := true) FROM documents)
    SELECT key, list(DISTINCT value ORDER BY value) AS found FROM entries
    WHERE length(value) BETWEEN 1 AND 40 GROUP BY key
    HAVING count(DISTINCT value) BETWEEN 2 AND $most
        AND (count(DISTINCT value) < count(*) OR key = 'genre')
    ORDER BY key <> 'genre', key
    """
    return {row["key"]: row["found"] for row in _rows(index, query, most=MOST_VALUES_OF_A_FIELD)}


def frames_query(verb: str) -> str:
    """Return SQL for a verb's commonest frames. The page shows it as the command."""
    return (
        "SELECT frame, count(*) AS count, count(*) / sum(count(*)) OVER () AS share "
        f"FROM events WHERE verb = {literal(verb)} GROUP BY frame "
        "ORDER BY count DESC, frame LIMIT 10"
    )


def files(index: "Index") -> Any:
    """Return the files that were counted, as a table."""
    return index.sql("SELECT * FROM files ORDER BY corpus, path")
