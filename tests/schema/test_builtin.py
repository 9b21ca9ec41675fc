"""builtin:english: it works offline, cannot be changed, and keeps the totals of all its text."""

import os
import subprocess
import zlib

import pytest
from corpora import THEMAFIT, conllu, event, run, write

from themafit import Index, StoreError
from themafit.schema import builtin

ITEMS = [
    {"agent": "the mother", "verb": "folded", "role": "patient", "filler": filler}
    for filler in ("the blanket", "the daughter")
]


@pytest.fixture(scope="module")
def english():
    return Index("builtin:english")


def test_it_is_intact_and_says_what_it_holds(english):
    assert not english.verify().num_rows and repr(english) == "Index('builtin:english')"
    (info,) = english.info().to_pylist()
    assert (info["tokens"], info["text"]) == (62_613_784 + 3_044_664, "none")
    assert "pruned: " in info["description"] and "Wikipedia" in info["description"]


def test_it_fits_in_45_megabytes():
    files = [path for path in builtin.FOLDER.rglob("*") if path.is_file()]
    assert 10e6 < sum(len(zlib.compress(path.read_bytes(), 1)) for path in files) < 45e6


def test_totals_are_those_before_pruning(english):
    query = """
    SELECT (SELECT sum(count) FROM links WHERE target = 'cut-v'),
        (SELECT links FROM pooled_words() WHERE word = 'cut-v')
    """
    kept, total = (column[0].as_py() for column in english.sql(query).columns)
    assert total / 2 < kept < total


def test_the_slow_parts_of_its_model_ship_with_it(tmp_path):
    question = ["expect", "builtin:english", "--role=patient", "--agent=dog", "--verb=eat"]
    environment = os.environ | {"THEMAFIT_CACHE": str(tmp_path)}
    subprocess.run([*THEMAFIT, *question], env=environment, check=True)
    built = [path.name for path in tmp_path.glob("themafit-backoff-*")]
    assert built and all("-counts-" in name for name in built)


@pytest.mark.parametrize(
    "command",
    [
        ("ingest", "builtin:english", "corpus.conllu"),
        ("remove", "builtin:english", "english"),
        ("roles", "builtin:english", "source=obl:from"),
        ("merge", "builtin:english", "builtin:english"),
        ("rebuild", "builtin:english"),
    ],
)
def test_it_is_read_only(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "corpus.conllu", conllu(event("dog", "see", "cat")))
    result = run(*command)
    assert result.exit_code == 1 and "read-only" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.conllu"]


def test_a_mistyped_name_is_no_new_folder():
    with pytest.raises(StoreError, match="The built-in index is builtin:english"):
        Index("builtin:german")


def test_it_can_be_merged_and_added_to(english, tmp_path):
    mine = Index(tmp_path / "mine")
    mine.merge("builtin:english")
    assert mine.score(ITEMS)["score"] == english.score(ITEMS)["score"]
    mine.ingest(write(tmp_path / "own.conllu", conllu(event("mother", "fold", "blanket"))))
    query = "SELECT count FROM triples "
    query += "WHERE (target, relation, filler) = ('fold-v', 'obj', 'blanket-n')"
    assert mine.sql(query)[0][0].as_py() == english.sql(query)[0][0].as_py() + 1


def expected_count(index):
    query = "SELECT expected FROM plmi "
    query += "WHERE (target, relation, filler) = ('stir-v', 'obj', 'blood-n')"
    return index.sql(query)[0][0].as_py()


def test_its_totals_survive_changes_to_the_other_corpora(english, tmp_path):
    mine = Index(tmp_path / "mine")
    mine.merge("builtin:english")
    for noun in ("soup", "tea", "stew", "rice"):  # enough to be compacted
        mine.ingest(write(tmp_path / f"{noun}.conllu", conllu(event("cook", "stir", noun))))
    assert mine.info()["segments"].to_pylist() == [1, 1]
    mine.rebuild()
    assert expected_count(mine) != expected_count(english)
    mine.remove("main")
    assert expected_count(mine) == expected_count(english)


def test_it_never_shares_a_corpus_with_other_counts(tmp_path):
    text = write(tmp_path / "own.conllu", conllu(event("cook", "stir", "soup")))
    counts = write(tmp_path / "counts.tsv", "verb\trel\tnoun\tf\ncut\tobj\tcake\t3\n")
    mine, copy = Index(tmp_path / "mine"), Index(tmp_path / "copy")
    mine.ingest(text, corpus="english")
    copy.merge("builtin:english")
    for attempt in (
        lambda: mine.merge("builtin:english"),
        lambda: copy.merge(tmp_path / "mine"),
        lambda: copy.ingest(text, corpus="english"),
        lambda: copy.import_counts(counts, corpus="english"),
    ):
        with pytest.raises(StoreError, match=r"pruned counts.*another --corpus"):
            attempt()


def test_its_exported_rows_are_not_imported_without_their_totals(tmp_path):
    folder = tmp_path / "export"
    assert "pruned" in run("export", "builtin:english", folder, "--table", "triples").output
    for source in (folder, folder / "triples.parquet"):
        result = run("import", tmp_path / "mine", source)
        assert result.exit_code == 1 and "themafit merge" in result.output
