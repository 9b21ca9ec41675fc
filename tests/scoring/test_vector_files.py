"""Pretrained vectors, in the files and with the keys that they are published with."""

import gzip
import io
import struct
import tempfile
import zipfile
from pathlib import Path

import pytest
from corpora import conllu, event
from hypothesis import given
from hypothesis import strategies as st

from themafit import InputError, notes
from themafit.scoring.vectors import vector_files

VECTORS = {"bread": (3, 4, 0), "cake": (4, 3, 0), "ice_cream": (0, 4, 3), "chef": (0, 0, 1)}
ITEMS = {"verb": "cut", "role": "patient", "filler": ["cake", "ice cream-n"]}
COSINES = [24 / 25, 16 / 25]  # with bread, the one thing that is cut


@pytest.fixture
def score(build, tmp_path):
    index = build(conllu(event("chef", "cut", "bread"), event("dog", "eat", "bone")))

    def score(content, name="vectors", method="centroid"):
        (path := tmp_path / name).write_bytes(content)
        return index.score(ITEMS, vectors=path, method=method)

    return score


def as_text(key="{}", vectors=VECTORS):
    lines = (f"{key.format(word)} {' '.join(map(str, v))}\n" for word, v in vectors.items())
    return "".join(lines).encode()


def as_binary(vectors=VECTORS, end=b"\n"):
    width = len(next(iter(vectors.values())))
    rows = (w.encode() + b" " + struct.pack(f"<{width}f", *v) + end for w, v in vectors.items())
    return f"{len(vectors)} {width}\n".encode() + b"".join(rows)


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


OTHER_LANGUAGE = as_text("/c/de/{}", {"chef": (1, 1, 1), "cake": (1, 0, 0)})
FILES = {
    "glove": as_text(),
    "windows": b"\xef\xbb\xbf4 3\r\n" + as_text().replace(b"\n", b" \r\n"),
    "binary": as_binary(),
    "gensim's binary, gzipped": gzip.compress(as_binary(end=b"")),
    "zip": zipped(**{"v/g.txt": as_text(), "README": b"", "__MACOSX/v/._g.txt": b"\0"}),
    "zipped binary": zipped(model=as_binary()),
    "tags": as_text("{}_VERB", {"cake": (1, 0, 0)}) + as_text("{}_NOUN").replace(b"e_c", b"e::c"),
    "sense2vec": as_text("{}|NOUN"),
    "conceptnet": as_text("/c/en/{}"),
    "many languages": OTHER_LANGUAGE + as_text("/c/en/{}"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_scores(score, name):
    assert score(FILES[name])["score"].to_pylist() == pytest.approx(COSINES)


def test_a_key_that_was_cut_within_a_character_is_skipped_with_a_note(score):
    scored = score(b"5 3\nab\xd0 1 2 3\n" + as_text())
    assert scored["score"].to_pylist() == pytest.approx(COSINES)
    assert any("skipped 1 key" in note for note in notes(scored))


@pytest.mark.parametrize("method", ["backoff", "centroid"])
def test_a_file_that_matches_no_word_shows_its_keys(score, method):
    with pytest.raises(InputError, match="first keys are ENTITY/bread, ENTITY/cake"):
        score(as_text("ENTITY/{}"), method=method)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_binary()[:-5], "cut short"),
        (b"9 3\n" + as_text(), "expected 9 vectors, found 4"),
        (b"4 3\n" + as_text().replace(b" 4 0", b" 4"), ":2: expected a word and 3 numbers"),
        (zipped(a=as_text(), b=as_text()), "holds a, b. Unpack"),
        (zipped(a=as_text())[:-30], "Copy it again"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model"),
        (
            b"".join(b"caf\xe9%d 1 2 3\n" % n for n in range(20)) + as_text(),
            "20 keys are not UTF-8",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(score, content, message):
    with pytest.raises(InputError, match=message):
        score(content)


KEYS = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=6)
NUMBERS = st.floats(-9, 9, width=32, allow_subnormal=False)


@given(st.dictionaries(KEYS, st.tuples(*[NUMBERS] * 8), min_size=1), st.sampled_from([b"", b"\n"]))
def test_text_and_binary_files_are_read_back_exactly(vectors, end):
    with tempfile.TemporaryDirectory() as folder:
        for content in as_binary(vectors, end), as_text(vectors=vectors):
            (path := Path(folder, "v")).write_bytes(content)
            keys, matrix = vector_files.read_vector_file(path)
            assert dict(zip(map(bytes.decode, keys), map(tuple, matrix), strict=True)) == vectors


@pytest.mark.parametrize("save", [as_binary, lambda vectors: as_text(vectors=vectors)])
def test_a_record_may_cross_two_chunks(tmp_path, save, monkeypatch):
    monkeypatch.setattr(vector_files, "CHUNK_BYTES", 1001)
    vectors = {f"w{n}": (n, -n, 0.5) for n in range(70_000)}
    (path := tmp_path / "v").write_bytes(save(vectors))
    keys, matrix = vector_files.read_vector_file(path)
    assert (keys, matrix.tolist()) == ([*map(str.encode, vectors)], [*map(list, vectors.values())])
