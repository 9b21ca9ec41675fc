"""The views against their formulas, worked out in plain Python from the triples."""

import json
import math
from collections import Counter

import pandas as pd
import pytest
from association_measures import measures
from corpora import conllu, random_events, rows, write

from themafit import Index
from themafit.schema.database import Database
from themafit.schema.snapshot import Snapshot

CONTRACT = {
    "words": "word lemma pos frequency",
    "forms": "form word count",
    "triples": "target relation filler count passive intransitive",
    "coarguments": "verb relation1 filler1 relation2 filler2 count",
    "links": "target relation filler count",
    "plmi": "target relation filler count expected plmi",
    "top_fillers": "target relation filler count plmi rank",
    "window_pairs": "target filler count",
    "corpora": "corpus files sentences tokens scheme",
    "corpus_words": "corpus word lemma pos frequency per_million",
    "corpus_triples": "corpus target relation filler count passive intransitive per_million",
    "corpus_plmi": "corpus target relation filler count expected plmi per_million",
}


@pytest.fixture(scope="module", params=["one segment", "three segments"])
def index(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    index = Index(folder / "index")
    corpora = ["a"] if request.param == "one segment" else ["a", "b", "a"]
    for seed, corpus in enumerate(corpora):
        index.ingest(write(folder / f"{seed}", conllu(*random_events(seed, 200))), corpus=corpus)
    return index


def links_of(index, view="triples"):
    links = {}
    for target, relation, filler, count in rows(
        index, f"SELECT target, relation, filler, count FROM {view}"
    ):
        links[target, relation, filler] = links[filler, relation + "-1", target] = count
    return links


def totals(cells, key):
    found = Counter()
    for cell, count in cells.items():
        found[key(cell)] += count
    return found


def three_way(links):
    t, r, f = (totals(links, lambda link, at=at: link[at]) for at in range(3))
    return {k: t[k[0]] * r[k[1]] * f[k[2]] / sum(links.values()) ** 2 for k in links}


def plmi(cells, expected):
    return {key: max(0, count * math.log(count / expected[key])) for key, count in cells.items()}


def keyed(index, query):
    return {row[:-1]: row[-1] for row in rows(index, query)}


def test_views_have_the_promised_columns_even_when_empty(index, tmp_path):
    empty = Index(tmp_path / "index")
    empty.ingest(write(tmp_path / "nothing.conllu", ""))
    for view, columns in CONTRACT.items():
        assert index.sql(f"FROM {view}").column_names == columns.split()
        assert empty.sql(f"FROM {view}").schema == index.sql(f"FROM {view}").schema
        assert not len(empty.sql(f"FROM {view}"))


def test_plmi_is_the_formula(index):
    links = links_of(index)
    assert keyed(index, "FROM links") == links
    select = "SELECT target, relation, filler, {} FROM plmi"
    assert keyed(index, select.format("expected")) == pytest.approx(three_way(links))
    assert keyed(index, select.format("plmi")) == pytest.approx(plmi(links, three_way(links)))


@pytest.mark.parametrize("power", [1, 0.75])
def test_the_two_way_expected_count(index, power):
    links = links_of(index)
    targets = totals(links, lambda link: link[0])
    contexts = {key: n**power for key, n in totals(links, lambda link: link[1:]).items()}
    expected = {k: targets[k[0]] * contexts[k[1:]] / sum(contexts.values()) for k in links}
    query = f"SELECT target, relation, filler, expected FROM two_way_links({power})"
    assert keyed(index, query) == pytest.approx(expected)
    word = min(targets)
    own = {link: value for link, value in expected.items() if link[0] == word}
    assert keyed(index, query.replace(")", f", targets := ['{word}'])")) == pytest.approx(own)


def test_a_words_associations_are_the_same_when_its_rare_links_are_left_out(index):
    word, count = max((link[0], n) for link, n in links_of(index).items() if n > 1)
    select = "SELECT target, relation, filler, log_likelihood FROM "
    whole = keyed(index, f"{select} associations WHERE target = '{word}' AND count >= {count}")
    assert whole
    assert keyed(index, f"{select} associations_of(['{word}'], {count})") == pytest.approx(whole)


def test_top_fillers_rank_by_plmi_then_filler(index):
    slots = {}
    for target, relation, filler, weight in rows(
        index, "SELECT target, relation, filler, plmi FROM plmi"
    ):
        if weight > 0:
            slots.setdefault((target, relation), []).append((-weight, filler))
    ranks = {
        (*slot, f): n for slot, found in slots.items() for n, (_, f) in enumerate(sorted(found), 1)
    }
    assert keyed(index, "SELECT target, relation, filler, rank FROM top_fillers") == ranks


def test_each_corpus_is_weighted_by_its_own_marginals(index):
    links = links_of(index, "corpus_triples WHERE corpus = 'a'")
    expected = pytest.approx(plmi(links, three_way(links)))
    assert (
        keyed(index, "SELECT target, relation, filler, plmi FROM corpus_plmi WHERE corpus = 'a'")
        == expected
    )
    assert (
        keyed(Index(index, corpora="a"), "SELECT target, relation, filler, plmi FROM plmi")
        == expected
    )
    ((tokens,),) = rows(index, "SELECT tokens FROM corpora WHERE corpus = 'a'")
    for frequency, rate in rows(
        index, "SELECT frequency, per_million FROM corpus_words WHERE corpus = 'a'"
    ):
        assert rate == pytest.approx(frequency / tokens * 1e6)


@pytest.mark.parametrize("model", ["boa", "bow"])
def test_bags_pool_the_counts_and_weigh_the_pair(index, model):
    bag = totals(links_of(index), lambda link: (link[0], link[2]))  # all links here are arguments
    bag = bag if model == "boa" else keyed(index, "FROM window_pairs")
    words = totals(bag, lambda pair: pair[0])
    weights = plmi(bag, {pair: words[pair[0]] * words[pair[1]] / sum(bag.values()) for pair in bag})
    positive = {pair: weight for pair, weight in weights.items() if weight > 0}
    assert keyed(index, f"SELECT target, filler, plmi FROM {model}_fillers") == pytest.approx(
        positive
    )


@pytest.mark.parametrize("expectation", ["three-way", "two-way"])
def test_a_roles_relations_are_pooled(index, expectation):
    links = links_of(index)
    pooled = totals(
        {k: n for k, n in links.items() if k[1] in ("obj", "obl:with")}, lambda k: k[::2]
    )
    words, in_role, n = (
        totals(links, lambda k: k[0]),
        totals(pooled, lambda k: k[1]),
        sum(links.values()),
    )
    share = {
        f: in_role[f] / n if expectation == "two-way" else sum(pooled.values()) * words[f] / n**2
        for f in in_role
    }
    weights = plmi(pooled, {(t, f): words[t] * share[f] for t, f in pooled})
    best = sorted((-w, f) for (t, f), w in weights.items() if t == "verb1-v" and w > 0)[:5]
    own = Index(index, roles={"thing": "obj,obl:with"})
    found = own.fillers("verb1", "thing", k=5, filler_expected=expectation)
    assert found["filler"].to_pylist() == [filler for _, filler in best]
    assert found["plmi"].to_pylist() == pytest.approx([-weight for weight, _ in best])
    macro = f"role_fillers(['obj', 'obl:with'], expectation := '{expectation}')"
    query = f"SELECT filler FROM {macro} WHERE target = 'verb1-v' AND rank <= 5 ORDER BY rank"
    assert rows(index, query) == [(filler,) for _, filler in best]


def test_measures_agree_with_the_association_measures_package(index):
    links = links_of(index)
    t, f = totals(links, lambda k: k[:2]), totals(links, lambda k: k[1:])
    r = totals(links, lambda k: k[1])
    ours = index.sql("FROM associations").to_pandas()
    keys = list(zip(ours.target, ours.relation, ours.filler, strict=True))
    table = pd.DataFrame(
        [{"f": links[k], "f1": t[k[:2]], "f2": f[k[1:]], "N": r[k[1]]} for k in keys]
    )
    theirs = measures.score(
        table, ["mutual_information", "t_score", "log_likelihood", "dice"], digits=12
    )
    pmi = theirs.mutual_information * math.log(10)
    assert list(ours.pmi) == pytest.approx(list(pmi), abs=1e-9)
    assert list(ours.ppmi) == pytest.approx(list(pmi.clip(lower=0)), abs=1e-9)
    assert list(ours.t_score) == pytest.approx(list(theirs.t_score), abs=1e-9)
    assert list(ours.log_likelihood) == pytest.approx(list(theirs.log_likelihood), abs=1e-6)
    assert list(ours.logdice) == pytest.approx([14 + math.log2(dice) for dice in theirs.dice])


def rows_scanned(node):
    own = node.get("intermediate_rows", 0) if node.get("type") == "TABLE_SCAN" else 0
    children = node.get("children") or node.get("operator") or []
    return own + sum(map(rows_scanned, children))


@pytest.mark.parametrize("view", ["triples", "plmi", "top_fillers", "associations", "corpus_plmi"])
@pytest.mark.parametrize(
    "how", ["WHERE target = 'w7-v'", "JOIN (VALUES ('w7-v'), ('w99-v')) v(target) USING (target)"]
)
def test_a_query_about_a_few_words_does_not_compute_the_tensor(tmp_path, view, how):
    lines = (f"w{t}-v\tobj\tn{f}-n\t{1 + t * f % 7}\n" for t in range(200) for f in range(200))
    index = Index(tmp_path / "index")
    index.import_counts(
        write(tmp_path / "a.tsv", "target\trelation\tfiller\tcount\n" + "".join(lines))
    )
    db = Database(Snapshot(index.path))
    db.define([view])
    plan = db.connection.execute(f"EXPLAIN (ANALYZE, FORMAT json) FROM {view} {how}").fetchall()[0][
        1
    ]
    assert 200 <= rows_scanned(json.loads(plan)) < 8000  # of 80,000 links
