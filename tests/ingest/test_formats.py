import bz2
import gzip
import lzma
import subprocess
import sys

import pyarrow as pa
import pytest
from corpora import conllu, counts, event, in_columns, rows, run, triples, write

from themafit import Index, InputError, StoreError

SENTENCES = [event("chef", "cut", "bread", "knife"), event("dog", "eat", "bone")]


@pytest.mark.parametrize(
    ("name", "sentences", "tokens", "format", "scheme"),
    [
        ("en_ewt.conllu.xz", 16_622, 254_818, "conllu", "ud"),
        ("de_pud.conllu.gz", 1_000, 21_332, "conllu", "ud"),
        ("zh_gsd.conllu.bz2", 500, 12_010, "conllu", "ud"),
        ("parseme.cupt.gz", 3_471, 53_200, "conllu-plus", "ud"),
        ("naturalstories.conllx.gz", 485, 11_729, "conllx", "ud1"),
        ("en_ewt-propbank.conllu.gz", 2_002, 25_148, "propbank", "ud"),
        ("ukwac-malt.vert.gz", 340, 9_239, "vertical", "malt"),
    ],
)
def test_real_corpora(shared, tmp_path, name, sentences, tokens, format, scheme):
    index = Index(tmp_path / "index")
    index.ingest(shared / "formats" / name)
    listed = rows(index, "SELECT sentences, tokens, left_out, format, scheme FROM files")
    assert listed == [(sentences, tokens, 0, format, scheme)]
    (objects,) = rows(index, "SELECT sum(count) FROM triples WHERE relation = 'obj'")[0]
    assert objects > sentences / 3


@pytest.mark.parametrize(
    ("format", "template"),
    [
        ("conllx", "{id} {form} {lemma} {tag} {tag} _ {head} {label} _ _"),
        ("conllx", "{id} {form} {lemma} _ {tag} _ {head} {label}"),
        ("corenlp", "{id} {form} {lemma} {tag} O {head} {label}"),
        ("vertical", "{form} {lemma} {tag} {id} {head} {label}"),
        ("conll2009", "{id} {form} {lemma} x {tag} x _ _ {head} 0 {label} x _ _"),
        ("conll2009", "{id} {form} _ {lemma} _ {tag} _ _ _ {head} _ {label} _ _"),
        ("propbank", "{id} {form} {lemma} _ {tag} _ {head} {label} _ _ _ _"),
    ],
)
def test_each_format_is_recognised_and_counts_alike(build, format, template):
    index = build(in_columns(template, *SENTENCES), "corpus.txt")
    assert index.added.formats == (format,)
    assert counts(index) == counts(build(conllu(*SENTENCES)))


def test_declared_and_named_columns(build):
    text = in_columns("{label} {head} {tag} {id} x {lemma} {form}", *SENTENCES)
    names = ["DEPREL", "HEAD", "XPOS", "ID", "OTHER", "LEMMA", "FORM"]
    clean = counts(build(conllu(*SENTENCES)))
    assert counts(build(text, columns=names)) == clean
    assert counts(build(f"# global.columns = {' '.join(names)}\n{text}")) == clean
    with pytest.raises(InputError, match="--columns"):
        build(text)


@pytest.mark.parametrize(
    "compress",
    [gzip.compress, bz2.compress, lzma.compress, lambda b: pa.compress(b, "zstd", asbytes=True)],
)
def test_compression_is_told_from_the_content(build, compress):
    first, second = (conllu(sentence).encode() for sentence in SENTENCES)
    joined = compress(first) + compress(second)
    assert counts(build(joined, "misnamed.gz")) == counts(build(first + second))


def test_standard_input(tmp_path):
    command = [sys.executable, "-m", "themafit", "ingest", tmp_path / "index", "-"]
    for expected in ("2 sentences", "Nothing new"):
        done = subprocess.run(
            command, input=gzip.compress(conllu(*SENTENCES).encode()), capture_output=True
        )
        assert (done.returncode, done.stdout) == (0, b"")
        assert expected in done.stderr.decode()


def test_documents_in_a_folder_are_passed_over_with_a_note(tmp_path):
    write(tmp_path / "c" / "a.conllu", conllu(*SENTENCES))
    write(tmp_path / "c" / "README.md", "# A corpus\n\nname\tsize\tyear\na\t1\t2020\n")
    write(tmp_path / "c" / "LICENSE", "Use it freely.\n")
    write(tmp_path / "c" / "logo.png", b"\x89PNG\0\0\0\0\0\0")
    result = run("ingest", tmp_path / "c" / "index", tmp_path / "c")
    assert result.exit_code == 0
    assert all(
        name in result.stderr for name in ("README.md", "LICENSE", "logo.png", "Added 1 file")
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu("Hund/NN/2/sb frisst/VBZ/0/ROOT das/DT/4/nk Brot/NN/2/oa"), "no known scheme"),
        (
            in_columns("{id} {form} {lemma} Q Q _ {head} {label} _ _", *SENTENCES),
            "part-of-speech tags",
        ),
        ("The chef cut the bread.\n", "--parse"),
        ("The\tDT\tthe\nchef\tNN\tchef\n", "not parsed"),
    ],
)
def test_what_cannot_be_understood_never_gives_an_empty_index(build, text, message):
    with pytest.raises(InputError, match=message):
        build(text)


def test_unmapped_labels_are_reported(build, caplog):
    index = build(conllu(*SENTENCES, "dog/NN/2/nsubj ran/VBD/0/root home/NN/2/whither"))
    assert "whither (1)" in caplog.text
    assert "ran-v dep home-n" in triples(index)


def test_another_language_has_its_own_prepositions_and_users_define_more(shared, tmp_path):
    index = Index(tmp_path / "index")
    index.ingest(shared / "formats" / "de_pud.conllu.gz")
    assert len(index.fillers("beginnen", "instrument"))
    assert run("roles", index.path, "means=obl:mit").exit_code == 0
    expected = rows(
        index, "SELECT filler FROM triples WHERE target = 'beginnen-v' AND relation = 'obl:mit'"
    )
    found = index.fillers("beginnen", "means")["filler"].to_pylist()
    assert found
    assert set(found) == {word for (word,) in expected if word.endswith("-n")}


ROLES_2009 = """\
1 bread bread _ NN _ _ _ 2 _ SBJ _ _ _ A1 _
2 was be _ VBD _ _ _ 0 _ ROOT _ _ _ _ _
3 cut cut _ VBN _ _ _ 2 _ VC _ Y cut.01 _ _
4 by by _ IN _ _ _ 3 _ LGS _ _ _ A0 _
5 owner owner _ NN _ _ _ 4 _ PMOD _ Y owner.01 _ A0
6 in in _ IN _ _ _ 3 _ LOC _ _ _ AM-LOC _
7 bed bed _ NN _ _ _ 6 _ PMOD _ _ _ _ _
""".replace(" ", "\t")


def test_semantic_roles_as_links(build):
    plain = {"cut-v ARG0 owner-n", "cut-v ARG1 bread-n", "cut-v ARGM-LOC bed-n"}
    extra = {"owner-n verb bread-n", "owner-n coargument bed-n", "bread-n coargument bed-n"}
    index = build(ROLES_2009, links="sddm")
    assert triples(index) == plain
    assert triples(build(ROLES_2009, links="sddmx")) == plain | extra
    assert index.fillers("cut", "location")["filler"].to_pylist() == ["bed-n"]
    assert index.fillers("owner-n", "patient")["filler"].to_pylist() == ["bread-n"]
    with pytest.raises(StoreError, match="links=sddm"):
        index.ingest(write(index.path.parent / "b", conllu(*SENTENCES)), links="syntax")
    with pytest.raises(InputError, match="semantic roles"):
        index.ingest(index.path.parent / "b")


@pytest.mark.parametrize(
    "method", ["centroid", "onebest", "2clusters", "kclusters", "overlap", None]
)
def test_every_method_works_on_real_semantic_roles(shared, tmp_path, method):
    index = Index(tmp_path / "index")
    index.ingest(shared / "formats" / "en_ewt-propbank.conllu.gz", links="sddmx")
    assert "nominate-v ARG1 individual-n" in triples(index)
    items = {"verb": ["kill"] * 2, "role": ["patient"] * 2, "filler": ["people", "price"]}
    people, price = index.score(items, method=method)["score"].to_pylist()
    assert people > price


def test_the_id_may_be_the_last_column(build, small_batches, monkeypatch):
    small_batches(256)
    monkeypatch.setattr("themafit.ingest.execute.pieces.MAX_SENTENCE_BYTES", 1000)
    sentence = "dogs\tNNS\t2\tnsubj\t1\nbark\tVBP\t0\troot\t2\n\n"
    for text in (sentence, sentence.replace("\n", "\r\n")):
        assert build(text * 100, columns="form,xpos,head,deprel,id").added.sentences == 100


def test_a_file_for_each_sentence_counts_as_the_whole(shared, build, tmp_path):
    """Many of these sentences have only labels that both versions of UD have."""
    text = gzip.decompress((shared / "formats" / "naturalstories.conllx.gz").read_bytes()).decode()
    files = [write(tmp_path / "all" / str(n), s) for n, s in enumerate(text.strip().split("\n\n"))]
    at_once, in_turn = Index(tmp_path / "at-once"), Index(tmp_path / "in-turn")
    assert at_once.ingest(files).schemes == ("ud1",)
    assert counts(at_once) == counts(build(text))
    in_turn.ingest(files[:50])
    either = "1\tdogs\t_\tNNS\tNNS\t_\t2\tnsubj\t_\t_\n2\tbark\t_\tVBP\tVBP\t_\t0\troot\t_\t_\n"
    assert in_turn.ingest(write(tmp_path / "late", either)).schemes == ("ud1",)
