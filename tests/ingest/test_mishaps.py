"""What goes wrong in the files that users bring."""

import bz2
import gzip
import json
import lzma
import random
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import pyarrow as pa
import pytest
from corpora import conllu, counts, event, random_events, rows, run, triples, vertical, write
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_count import plain_count

from themafit import Index, InputError

FIRST = conllu(event("chef", "cut", "bread", "knife"))
SECOND = conllu(event("dog", "eat", "bone"))
THIRD = conllu(event("cat", "see", "bird"))
CLEAN = FIRST + SECOND + THIRD
EMPTY = "\t_" * 8

AS_CLEAN = {
    "ranges": CLEAN.replace("2\tcut", f"2-3\tcutbread{EMPTY}\n2\tcut").replace(
        "1\tdog", f"1-1\tx{EMPTY}\n1\tdog"
    ),
    "empty node": CLEAN.replace("3\tbone", "2.1\tate\teat\tVERB\tVBD\t_\t_\t_\t_\t_\n3\tbone"),
    "byte order marks": "\ufeff" + FIRST + "\ufeff# text\n" + SECOND + "\ufeff" + THIRD,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": FIRST.replace("\n", "\r\n") + SECOND + THIRD.replace("\n", "\r\n"),
    "no final blank line": CLEAN[:-1],
    "no final newline": CLEAN[:-2],
    "doubled blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n"),
    "blank lines with spaces": FIRST[:-1] + "  \n" + SECOND[:-1] + "\t\n" + THIRD + "\t" * 9 + "\n",
    "no blank lines": CLEAN.replace("\n\n", "\n"),
    "comments": "# a\tb\tc" + "\t1" * 7 + "\n" + CLEAN.replace("2\teat", "# between\n2\teat"),
    "odd features": CLEAN.replace("\t_\t2\tobj\t_\t_", '\t=|=|a\t2\tobj\t?\t"\x01=\u2028|'),
    "a trailing tab": CLEAN.replace("_\n", "_\t\n"),
}


@pytest.mark.parametrize("mishap", AS_CLEAN)
@pytest.mark.parametrize("batch_bytes", [7, 1 << 20])
def test_reads_as_the_clean_file(build, small_batches, mishap, batch_bytes):
    small_batches(batch_bytes)
    index = build(AS_CLEAN[mishap])
    assert (index.added.sentences, index.added.tokens, index.added.left_out) == (3, 11, 0)
    assert counts(index) == plain_count(CLEAN)


ODD = [
    "#",
    "C#",
    '"',
    "_",
    "null",
    "nan",
    "New York",
    "\xa0",
    "a\u2028b",
    "<",
    "&",
    "<s>",
    "o'clock",
]


@pytest.mark.parametrize("writer", [conllu, vertical])
def test_odd_tokens_are_ordinary_words(build, writer):
    template = writer(event("dog", "see", "THING"))
    index = build("".join(template.replace("THING", word) for word in ODD))
    expected = sorted(f"{word.lower()}-n" for word in ODD)
    query = "SELECT filler FROM triples WHERE relation = 'obj' ORDER BY 1"
    assert run("sql", index.path, query, "--format", "tsv").stdout.split("\n")[1:-1] == expected
    as_json = json.loads(run("sql", index.path, query, "--format", "json").stdout)
    assert [row["filler"] for row in as_json] == expected
    items = [{"verb": "see", "role": "patient", "filler": word} for word in ODD if word.strip()]
    assert index.score(items, method="centroid")["score"].null_count == 0


@pytest.mark.parametrize("lemma", ["_", "", "<unknown>"])
def test_a_missing_lemma_gives_way_to_the_form(build, caplog, lemma):
    index = build(CLEAN.replace("bone\tbone", f"Bones\t{lemma}"))
    assert "eat-v obj bones-n" in triples(index)
    assert "9.09% of the tokens have no lemma" in caplog.text


def test_one_word_in_any_normal_form_and_case(build):
    spellings = ["café", unicodedata.normalize("NFD", "café"), "CAFÉ", "ΟΔΟΣ", "οδος"]
    index = build(conllu(*(event("dog", "see", word) for word in spellings)))
    query = "SELECT filler, count FROM triples WHERE relation = 'obj' ORDER BY 1"
    assert rows(index, query) == [("café-n", 3), ("οδος-n", 2)]


BAD_SENTENCES = {
    "cycle": (SECOND.replace("0\troot", "3\tdep"), 7, "cycle"),
    "own head": (SECOND.replace("2\tobj", "3\tobj"), 9, "cycle"),
    "head out of range": (SECOND.replace("2\tobj", "4\tobj"), 9, "head 4 is outside"),
    "range as head": (SECOND.replace("2\tobj", "1-2\tobj"), 9, "head is not a token id"),
    "tab token": (SECOND.replace("bone\tbone", "\t\t\t"), 9, "expected 10 columns, found 12"),
    "newline token": (SECOND.replace("dog\tdog", "\n\t\n"), 7, "expected 10 columns, found 2"),
    "blank line token": (SECOND.replace("eat\teat", "\n\n\t\n\n"), 8, "expected 10 columns"),
    "missing row": (SECOND.replace("3\tbone", "4\tbone"), 9, "id should be 3"),
    "huge head": (SECOND.replace("2\tobj", "9" * 30 + "\tobj"), 9, "head is not"),
}


@pytest.mark.parametrize("mishap", BAD_SENTENCES)
@pytest.mark.parametrize("batch_bytes", [7, 1 << 20])
def test_a_bad_sentence_is_left_out_whole(build, small_batches, caplog, mishap, batch_bytes):
    small_batches(batch_bytes)
    sentence, line, cause = BAD_SENTENCES[mishap]
    index = build(FIRST + sentence + THIRD)
    assert (index.added.sentences, index.added.left_out) == (2, 1)
    assert counts(index) == plain_count(FIRST + THIRD)
    assert f"corpus.conllu:{line}: " in caplog.text
    assert cause in caplog.text


LONG = conllu(*random_events(0, 3000)).encode()
ZSTD = pa.compress(LONG, "zstd", asbytes=True)
NOISE = random.Random(0).randbytes(50_000)
BAD_FILES = {
    "no heads": (
        CLEAN.replace("\t2\t", "\t_\t").replace("\t0\t", "\t_\t").replace("\t5\t", "\t_\t"),
        "no heads",
    ),
    "spaces": (
        "# text\n" + CLEAN.replace("\t", "   "),
        "bad.conllu:2: the columns are separated by spaces",
    ),
    "mostly bad": (FIRST + BAD_SENTENCES["cycle"][0] * 2, "2 of 3 sentences are malformed"),
    "latin-1": (
        CLEAN.replace("bone", "café").encode("latin-1"),
        "bad.conllu:9: this line is not valid",
    ),
    "late latin-1": (LONG + "1\tcafé".encode("latin-1"), f":{LONG.count(10) + 1}: this line"),
    "utf-16": (CLEAN.encode("utf-16"), "--encoding utf-16"),
    "cr alone": ("# text\r" + CLEAN.replace("\n", "\r"), "CR alone"),
    "truncated gzip": (gzip.compress(LONG)[:-20], "truncated or corrupt"),
    "gzip checksum": (gzip.compress(LONG)[:-8] + bytes(8), "truncated or corrupt"),
    "truncated bzip2": (bz2.compress(LONG)[:-20], "truncated or corrupt"),
    "truncated xz": (lzma.compress(LONG)[:-20], "truncated or corrupt"),
    "truncated zstd": (ZSTD[:-20], "truncated or corrupt"),
    "second bzip2 stream": (bz2.compress(LONG) + b"?" + bz2.compress(LONG)[1:], "or corrupt"),
    "second xz stream": (lzma.compress(LONG) + b"?" + lzma.compress(LONG)[1:], "or corrupt"),
    "compressed twice": (gzip.compress(gzip.compress(LONG)), "Unpack it"),
    "lz4": (pa.compress(LONG, "lz4", asbytes=True), "Unpack it"),
    "binary": (NOISE, "this is not text"),
    "endless line": (b"1\t" + b"a" * 20_000_000, "limit of 1 MB"),
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("mishap", BAD_FILES)
def test_a_bad_file_is_an_error_that_changes_nothing(build, tmp_path, mishap):
    text, message = BAD_FILES[mishap]
    index = build(SECOND)
    before = contents(index.path)
    write(tmp_path / "new" / "a-good-one.conllu", THIRD)
    write(tmp_path / "new" / "bad.conllu", text)
    result = run("ingest", index.path, tmp_path / "new")
    assert result.exit_code == 1
    assert "bad.conllu" in result.stderr
    assert message in result.stderr
    assert contents(index.path) == before


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "cp1252"])
def test_other_encodings_can_be_named(build, encoding):
    text = CLEAN.replace("bone", "café")
    assert counts(build(text.encode(encoding), encoding=encoding)) == plain_count(text)


@pytest.mark.parametrize("name", ["x[1].conllu", "it's here.conllu", "a=b*?.conllu", "ünï.conllu"])
def test_odd_names_of_files_and_indexes(tmp_path, name):
    index = Index(tmp_path / (name + ".index"))
    index.ingest(write(tmp_path / name, CLEAN), corpus=name)
    assert counts(index) == plain_count(CLEAN)
    assert rows(index, "SELECT DISTINCT corpus FROM corpus_plmi") == [(name,)]


def test_more_files_than_may_be_open(tmp_path):
    pytest.importorskip("resource")
    for number, sentence in enumerate(random_events(2, 600)):
        write(tmp_path / "many" / f"{number}.conllu", f"# {number}\n" + conllu(sentence))
    limited = (
        "import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (64, 64)); import themafit.__main__"
    )
    command = [sys.executable, "-c", limited, "ingest", tmp_path / "index", tmp_path / "many"]
    assert "600 sentences" in subprocess.run(command, capture_output=True, text=True).stderr


def sound_sentences(text):
    """A second reader, for text whose sentences stay apart: those that are trees."""
    for block in text.split("\n\n"):
        table = [line.split("\t") for line in block.split("\n") if line.strip() and line[0] != "#"]
        ids = [str(n) for n in range(1, len(table) + 1)]
        if not table or [row[0] for row in table] != ids or {len(row) for row in table} != {10}:
            continue
        for row in table:
            row[6] = "0" if row[6:8] == [row[0], "root"] else row[6]
        heads = {row[0]: row[6] for row in table}
        above = set(ids)
        for _ in ids:
            above = {heads.get(token, "lost") for token in above} - {"0"}
        if not above:
            yield "\n".join(map("\t".join, table)) + "\n\n"


@settings(max_examples=60)
@given(st.data())
def test_a_changed_cell_never_miscounts(data):
    blocks = [
        [line.split("\t") for line in conllu(s).split("\n")[:-2]] for s in random_events(3, 12)
    ]
    for block in data.draw(st.lists(st.sampled_from(blocks), max_size=4, unique_by=id)):
        row = data.draw(st.sampled_from(block[1:]))
        column = data.draw(st.sampled_from([0, 1, 2, 5, 6, 6, 9]))
        row[column] = data.draw(st.sampled_from(["0", "2", "3", "77", "-1", "x", "a\tb", "é", "_"]))
    text = "".join("\n".join(map("\t".join, block)) + "\n\n" for block in blocks)
    sound = list(sound_sentences(text))
    with tempfile.TemporaryDirectory() as folder:
        index = Index(Path(folder, "index"))
        added = index.ingest(write(Path(folder, "a"), text), workers=1, memory="1GB")
        assert (added.sentences, added.left_out) == (len(sound), 12 - len(sound))
        assert counts(index) == plain_count("".join(sound))


@settings(max_examples=150)
@given(st.sampled_from([conllu, vertical]), st.data())
def test_mutated_bytes_are_counted_reported_or_refused(writer, data):
    text = writer(*random_events(4, 8)).encode()
    edits = data.draw(st.integers(1, 3))
    for _ in range(edits):
        at = data.draw(st.integers(0, len(text)))
        new = data.draw(
            st.sampled_from([b"", b"\t", b"\n", b"\r", b"\0", b"\xff", b"\xef", b"1", b" "])
        )
        text = text[:at] + new + text[at + data.draw(st.integers(0, 3)) :]
    with tempfile.TemporaryDirectory() as folder:
        index = Index(Path(folder, "index"))
        try:
            added = index.ingest(write(Path(folder, "a"), text), workers=1, memory="1GB")
        except InputError as error:
            assert error.source.endswith("a")
            assert not len(index.info())
        else:
            # An edit spoils at most the two sentences that it touches, and none without a word.
            assert 8 - 2 * edits <= added.sentences <= 8
            assert added.sentences == 8 or added.left_out


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: bz2.compress(text),
        lambda text: lzma.compress(text) + bytes(100_000),
        lambda text: b"\x50\x2a\x4d\x18\4\0\0\0size" + pa.compress(text, "zstd", asbytes=True),
    ],
    ids=["pbzip2", "padded xz", "pzstd"],
)
def test_every_stream_of_a_compressed_file_is_read(build, pack):
    assert counts(build(pack(LONG) + pack(CLEAN.encode()))) == plain_count(LONG.decode() + CLEAN)


BESIDE_A_CORPUS = {
    "README.md": "It looks like this:\n\n" + SECOND + THIRD,
    "paper.pdf": b"%PDF-1.4\r1 0 obj\t\r<< >>\rendobj\r",
    "logo.png": NOISE,
    "notes.docx": b"PK\3\4" + NOISE,
    "train.txt": "It was cold, and in\n1962 the lake froze over for 40 days.\nWe skated.\n",
}


@pytest.mark.parametrize("name", BESIDE_A_CORPUS)
def test_what_lies_beside_a_corpus_is_passed_over(tmp_path, caplog, name):
    write(tmp_path / "corpus" / "train.conllu", FIRST)
    write(tmp_path / "corpus" / name, BESIDE_A_CORPUS[name])
    assert Index(tmp_path / "index").ingest(tmp_path / "corpus").sentences == 1
    assert "Passed over" in caplog.text
    assert name in caplog.text


def test_an_unset_shell_variable_is_not_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "here" / "a.conllu", CLEAN).parent)
    result = run("ingest", tmp_path / "index", "")
    assert result.exit_code == 1
    assert "a path is empty" in result.stderr
    assert not (tmp_path / "index").exists()


def test_an_index_whose_path_is_not_utf8_is_refused(tmp_path):
    result = run("ingest", tmp_path / "caf\udce9", write(tmp_path / "a.conllu", CLEAN))
    assert "is not UTF-8" in result.stderr
