"""No text and no table of counts goes in twice, and a corrected file can be swapped in."""

import shutil

import numpy as np
import pytest
from corpora import conllu, counts, event, random_events, rows, run, vertical, write
from hypothesis import given, settings
from hypothesis import strategies as st

from themafit import Index, InputError, StoreError
from themafit.ingest.text import repeats
from themafit.ingest.text.hashes import HASH

KNOWN, NEW = random_events(1, 150), random_events(2, 150)
FIXED = [event("cook", "stir", "soup"), *KNOWN[1:]]
QUICK = {"workers": 1, "memory": "1GB"}
COPIES = {
    "CRLF": conllu(*KNOWN).replace("\n", "\r\n"),
    "byte order mark": "\ufeff" + conllu(*KNOWN),
    "early correction": conllu(*FIXED),
    "after new text": conllu(*NEW, *KNOWN),
    "before new text": conllu(*KNOWN, *NEW),
    "an extract": conllu(*KNOWN[70:82]),
    "a passage": conllu(*NEW[:70], *KNOWN[33:133], *NEW[70:]),
    "another format": vertical(*KNOWN),
}


def state(index):
    text = "SELECT path, line, text FROM sentences JOIN documents USING (document)"
    events = "SELECT verb, frame, filler FROM events JOIN arguments USING (event)"
    return (
        counts(index, ("words", "forms", "triples", "coarguments", "window_pairs", "corpora")),
        [sorted(rows(index, query)) for query in (text, events, "FROM pooled_contexts()")],
        index.info()["fingerprint"].to_pylist(),
    )


@pytest.mark.parametrize("kind", COPIES)
def test_known_sentences_are_refused_however_they_are_saved(tmp_path, kind):
    index = Index(tmp_path / "index")
    index.ingest(write(tmp_path / "known", conllu(*KNOWN)), text=kind != "CRLF", **QUICK)
    before, copy = counts(index), write(tmp_path / "copy", COPIES[kind])
    with pytest.raises(InputError, match=r"copy: this repeats.*known in corpus 'main'.*--as-new"):
        index.ingest(copy, corpus="other", **QUICK)
    assert counts(index) == before
    assert index.info()["status"].to_pylist() == ["complete"]
    assert index.ingest(copy, as_new=True, **QUICK).files == 1


def test_files_of_one_command_and_merged_indexes_are_checked_too(tmp_path, build):
    known = write(tmp_path / "known", conllu(*KNOWN))
    both = write(tmp_path / "both", COPIES["after new text"])
    with pytest.raises(InputError, match=r"both: this repeats.*known"):
        Index(tmp_path / "index").ingest(known, both, **QUICK)
    with pytest.raises(InputError, match="repeats a long run"):
        build(conllu(*KNOWN)).merge(build(COPIES["a passage"], "other"))


def test_ordinary_repeats_still_count(tmp_path):
    refrain = [event("dog", "see", "cat"), event("cat", "see", "dog")] * 60
    scattered = [s for at in range(0, 150, 5) for s in (*KNOWN[at : at + 4], NEW[at])]
    texts = [[*KNOWN, *KNOWN, *refrain], [*refrain, *scattered], refrain[:1]]
    files = [write(tmp_path / str(n), conllu(*text)) for n, text in enumerate(texts)]
    files.append(write(tmp_path / "reply", "# sent_id = 2\n" + conllu(refrain[0])))
    assert Index(tmp_path / "index").ingest(files, **QUICK).sentences == 420 + 270 + 2


def test_a_copy_of_a_very_short_file_is_refused(tmp_path, build):
    index = build(conllu(*KNOWN[:2]))
    with pytest.raises(InputError, match="repeats the text of"):
        index.ingest(write(tmp_path / "copy", "\ufeff" + conllu(*KNOWN[:2]).replace("\n", "\r\n")))


@settings(max_examples=60)
@given(st.integers(0, 200), st.integers(0, 200), st.integers(0, 200), st.booleans())
def test_a_long_run_is_found_wherever_it_lies(tmp_path_factory, before, among, after, is_long):
    run = list(range(10_000, 10_000 + (repeats.LONG_RUN + 15 if is_long else 7)))
    old = [*range(before), *run, *range(1000, 1000 + after)]
    new = [*range(2000, 2000 + among), *run, *range(3000, 3000 + after)]
    lists = []
    for sentences in (old, new):
        path = tmp_path_factory.mktemp("hashes") / "file"
        np.array(sentences, HASH).tofile(path)
        lists.append([repeats.HashedFiles(path, [0, len(sentences)])])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repeats, "CHUNK", 37)
        assert set(repeats.find_repeats(*lists)) == ({(1, 3)} if is_long else set())


@pytest.mark.parametrize("way", ["in place", "moved", "many segments"])
def test_replace_equals_an_ingest_of_the_corrected_files(tmp_path, small_batches, way):
    folder, index, fresh = tmp_path / "texts", Index(tmp_path / "index"), Index(tmp_path / "fresh")
    rare = "# newdoc\n" + conllu(event("typo", "mistype", "tpyo", "keybaord"))
    for name, text in {"a": NEW, "b": KNOWN, "c": random_events(3, 40)}.items():
        write(folder / name, conllu(*text) + rare * (name == "b"))
    if way == "many segments":
        small_batches(5000, part_rows=4)
    index.ingest(folder, **QUICK)
    index.ingest(write(folder / "d", conllu(*random_events(4, 9))), **QUICK)
    small_batches(1 << 20, 10_000)
    (folder / "b").unlink()
    write(folder / ("renamed" if way == "moved" else "b"), conllu(*FIXED))
    assert "--replace" in run("ingest", index.path, folder).stderr
    for name in "acd":  # the rest of the corpus is not read again
        shutil.move(folder / name, tmp_path / name)
    assert "Replaced: " in run("ingest", index.path, folder, "--replace").stderr
    for name in "acd":
        shutil.move(tmp_path / name, folder / name)
    fresh.ingest(folder, **QUICK)
    assert state(index) == state(fresh)
    with pytest.raises(InputError, match=r"repeats.*/c in corpus"):
        index.ingest(write(tmp_path / "copy", vertical(*random_events(3, 40))), **QUICK)


def test_replace_without_text_needs_the_old_file_and_an_extract_replaces_nothing(tmp_path, build):
    index, old = Index(tmp_path / "index"), write(tmp_path / "old", conllu(*KNOWN))
    index.ingest(old, text=False, **QUICK)
    with pytest.raises(InputError, match="repeats"):
        index.ingest(write(tmp_path / "part", COPIES["an extract"]), replace=True, **QUICK)
    index.ingest(new := write(tmp_path / "new", conllu(*FIXED)), replace=True, **QUICK)
    assert counts(index) == counts(build(conllu(*FIXED)))
    with pytest.raises(StoreError, match="does not store that text"):
        index.ingest(write(new, conllu(*KNOWN)), replace=True, **QUICK)


@pytest.mark.parametrize(
    "query", ["FROM triples", "FROM links", "FROM triples WHERE relation = 'obj'"]
)
def test_an_index_refuses_its_own_triples(tmp_path, build, query):
    index = build(conllu(*KNOWN))
    assert run("sql", index.path, query, "-o", tmp_path / "own.csv").exit_code == 0
    with pytest.raises(InputError, match="counts of corpus 'main' of this index"):
        index.import_counts(tmp_path / "own.csv", corpus="other")
    assert index.import_counts(tmp_path / "own.csv", as_new=True).files == 1


def test_a_table_is_refused_in_another_format_and_order(tmp_path, build):
    source, index = build(conllu(*KNOWN)), build(conllu(*NEW))
    a, b = tmp_path / "a.tsv", tmp_path / "b.parquet"
    run("sql", source.path, "FROM triples", "-o", a)
    run(
        "sql",
        source.path,
        "SELECT count, filler, relation, target FROM triples ORDER BY 2",
        "-o",
        b,
    )
    with pytest.raises(InputError, match=r"b\.parquet: these are the counts of .*a\.tsv"):
        index.import_counts(a, b)
    index.import_counts(a)
    with pytest.raises(InputError, match=r"counts of .*a\.tsv in corpus 'main'"):
        index.import_counts(b)
