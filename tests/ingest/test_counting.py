import lzma
import random
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from corpora import conllu, counts, event, random_events, rows, write
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_count import plain_count

from themafit import Index, ThemafitError
from themafit.ingest.counts import add_up
from themafit.ingest.extract.schemes import SCHEMES

WORDS = ["dog/NN", "cat/NN", "Ann/NNP", "she/PRP", "cut/VBD", "eaten=eat/VBN", "seeing=see/VBG"]
WORDS += ["red/JJ", "up/RP", "with/IN", "by/IN", "that/WDT", "is=be/VBZ", "two/CD", "day/NN"]
WORDS += ["'s/POS", "die/VBD", "told=tell/VBN", "use/VB", "allow/VBD", "able/JJ", "have/VB"]
LABELS = ["nsubj", "nsubj:pass", "obj", "iobj", "obl", "obl:agent", "nmod", "case", "conj", "conj"]
LABELS += ["acl", "acl:relcl", "aux:pass", "cop", "compound:prt", "amod", "mark", "ccomp", "expl"]
LABELS += ["xcomp", "xcomp", "advcl"]


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 9)) + 1)))
    heads = {token: draw(st.sampled_from(order[:at])) for at, token in enumerate(order) if at}
    return " ".join(
        f"{draw(st.sampled_from(WORDS))}/"
        + (f"{heads[token]}/{draw(st.sampled_from(LABELS))}" if token in heads else "0/root")
        for token in sorted(order)
    )


def assert_same(ours, plain):
    for view in plain:
        assert set(ours[view]) ^ set(plain[view]) == set(), view
        assert len(ours[view]) == len(plain[view])


@settings(max_examples=40)
@given(st.lists(trees(), min_size=10, max_size=30), st.integers(50, 4000), st.integers(1, 3))
def test_generated_trees_match_a_plain_count(sentences, batch_bytes, workers):
    text = conllu(*sentences)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("themafit.ingest.execute.resources.LARGEST_BATCH", batch_bytes)
        patch.setattr("themafit.ingest.execute.resources.LARGEST_PART", batch_bytes // 10)
        index = Index(Path(folder, "index"))
        index.ingest(
            write(Path(folder, "a"), text),
            scheme="ud",
            language="en",
            workers=workers,
            memory="2GB",
        )
        assert_same(counts(index), plain_count(text, "obl:agent" in text))


def odd_trees(seed, size, labels):
    """Each draws on a few words and labels, so that rare ones meet and nest, as in bad parses."""
    chance = random.Random(seed)
    for _ in range(size):
        words, some = chance.sample(WORDS, 3), chance.sample(labels, chance.randint(1, 4))
        order = chance.sample(range(1, (length := chance.randint(2, 7)) + 1), length)
        arcs = {
            token: f"{chance.choice(order[:at])}/{chance.choice(some)}" if at else "0/root"
            for at, token in enumerate(order)
        }
        yield " ".join(f"{chance.choice(words)}/{arcs[token]}" for token in sorted(order))


def test_many_odd_trees_match_a_plain_count(build):
    text = conllu(*odd_trees(0, 10_000, [*LABELS, "fixed", "nmod:poss", "aux", "det", "xcomp"]))
    assert_same(counts(build(text, scheme="ud", language="en")), plain_count(text))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_sentence_changes_how_another_is_counted(scheme, build, small_batches):
    sentences = list(odd_trees(1, 3000, sorted(set(SCHEMES[scheme].labels) - {"root", "ROOT"})))
    together = counts(build(conllu(*sentences), scheme=scheme, language="en"))
    small_batches(20_000, 10**6)
    assert_same(counts(build(conllu(*reversed(sentences)), scheme=scheme, language="en")), together)


def test_a_particle_with_a_particle_leaves_other_phrasal_verbs_alone(build):
    index = build(
        conllu(
            "sit/VBD/0/root down/RP/1/compound:prt",
            "let/VBD/0/root go/VBD/1/compound:prt off/RP/2/compound:prt",
            "pick/VBD/0/root up/RP/1/compound:prt",
        )
    )
    assert rows(index, "SELECT word FROM words ORDER BY 1") == [
        ("let go-v",),
        ("pick up-v",),
        ("sit down-v",),
    ]


@pytest.fixture(scope="module")
def ewt(shared):
    path = shared / "formats" / "en_ewt.conllu.xz"
    return path, plain_count(lzma.decompress(path.read_bytes()).decode())


@pytest.mark.parametrize(
    ("batch_bytes", "part_rows", "workers"),
    [(1 << 25, 10**6, 1), (300_001, 20_000, 2), (1 << 20, 900, 3)],
)
def test_a_real_treebank_matches_a_plain_count(
    ewt, tmp_path, small_batches, batch_bytes, part_rows, workers
):
    small_batches(batch_bytes, part_rows)
    index = Index(tmp_path / "index")
    index.ingest(ewt[0], workers=workers, memory="2GB")
    assert_same(counts(index), ewt[1])


@given(
    st.lists(
        st.tuples(*[st.sampled_from([0, 1, 2**20, 2**31 - 1])] * 5, st.integers(0, 2**40)),
        min_size=1,
    )
)
def test_rows_add_up_however_wide_their_keys(table):
    expected = Counter()
    for *key, value in table:
        expected[tuple(key)] += value
    columns = list(np.array(table).T)
    added = add_up([column.astype(np.int32) for column in columns[:5]], columns[5:])
    assert list(zip(*(c.tolist() for c in added), strict=True)) == [
        (*key, value) for key, value in sorted(expected.items())
    ]


def test_the_window_can_be_wider(build):
    text = conllu(event("chef", "cut", "bread", "knife"))
    near = "SELECT filler FROM window_pairs WHERE target = 'cut-v' ORDER BY 1"
    assert rows(build(text), near) == [("bread-n",), ("chef-n",)]
    assert rows(build(text, window=3), near) == [("bread-n",), ("chef-n",), ("knife-n",)]


def test_many_small_files_count_as_one_large_one(build, tmp_path):
    sentences = random_events(1, 400)
    for number, sentence in enumerate(sentences):
        write(tmp_path / "many" / f"{number}.conllu", f"# {number}\n" + conllu(sentence).rstrip())
    index = Index(tmp_path / "index")
    assert index.ingest(tmp_path / "many").files == 400
    assert counts(index) == counts(build(conllu(*sentences)))


def test_a_flood_of_conjuncts_is_refused_and_not_multiplied_out(build):
    flood = "saw/VBD/0/root a/NN/1/obj " + " ".join(["b/NN/2/conj"] * 9000)
    with pytest.raises(ThemafitError, match="joins its words into over"):
        build(conllu(flood))
