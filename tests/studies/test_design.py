"""Designing a rating study, and running it through to an evaluation."""

import csv
import io
import random
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

import pyarrow.parquet as pq
import pytest
from conftest import require
from corpora import conllu, event, run

import themafit
from themafit import Index, InputError, OptionError, ThemafitError
from themafit.studies.design.prompts import noun_phrase, participle
from themafit.studies.wordnet.database import read_database
from themafit.studies.wordnet.senses import BUILT_IN, load_wordnet

VERBS = 6


@pytest.fixture(scope="module")
def wordnet():
    return load_wordnet()


@pytest.fixture(scope="module")
def index(wordnet, tatoeba):
    return Index(tatoeba)


@pytest.fixture(scope="module")
def study(index, shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    index.design(folder, verbs=VERBS, filler_items=shared / "gold/mcrae/McRaeNN-fixed.txt")
    return folder


def read(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def save(rows, path):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)
    return path


def grouped(rows, *columns):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def test_the_items_have_the_papers_structure(study, index, wordnet):
    items = read(study / "items.tsv")
    conditions = grouped(items, "polysemy", "fit", "sense", "frequency")
    assert [len(rows) for rows in conditions.values()] == [VERBS] * 10
    frequency = dict(
        zip(*index.sql("SELECT word, frequency FROM words").to_pydict().values(), strict=True)
    )
    for (verb, polysemy), rows in grouped(items, "verb", "polysemy").items():
        glosses = [sense.definition for sense in wordnet.senses(verb, "v")]
        assert len({row["filler"] for row in rows}) == (4 if polysemy == "monosemous" else 6)
        assert len(glosses) == 1 if polysemy == "monosemous" else len(glosses) >= 3
        assert int(rows[0]["verb_frequency"]) == frequency[f"{verb}-v"]
        assert 1 / 1.5 <= frequency[f"{verb}-v"] / frequency[f"{rows[0]['matched_verb']}-v"] <= 1.5
        if polysemy == "polysemous":
            places = {row["sense"]: glosses.index(row["gloss"]) for row in rows if row["sense"]}
            assert places["1"] < places["2"]
    for common, rare in grouped(items, "verb", "fit", "sense").values():
        assert 2.5 <= frequency[f"{common['filler']}-n"] / frequency[f"{rare['filler']}-n"] <= 40


def test_bad_patients_are_the_monosemous_good_ones_and_fit_worse(study, index):
    items = read(study / "items.tsv")
    nouns = {
        key: sorted(row["filler"] for row in rows)
        for key, rows in grouped(items, "polysemy", "fit").items()
    }
    assert nouns["monosemous", "bad"] == nouns["polysemous", "bad"] == nouns["monosemous", "good"]
    scores = index.score(study / "items.tsv", method="centroid")["score"].to_pylist()
    assert [float(row["score"]) for row in items] == pytest.approx(scores)
    for rows in grouped(items, "verb").values():
        good = [float(row["score"]) for row in rows if row["fit"] == "good"]
        for row in (row for row in rows if row["fit"] == "bad"):
            assert float(row["score"]) < max(good)
            assert bool(row["note"]) == (float(row["score"]) >= min(good))


def test_the_report_says_how_well_frequencies_match(study):
    with open(study / "matching.csv", encoding="utf-8", newline="") as file:
        verbs, nouns = csv.DictReader(file)
    good = [row for row in read(study / "items.tsv") if row["fit"] == "good"]
    counts = [int(row["filler_frequency"]) for row in good]
    ratios = [common / rare for common, rare in zip(counts[::2], counts[1::2], strict=True)]
    assert float(nouns["median_ratio"]) == pytest.approx(median(ratios))
    assert (verbs["pairs"], nouns["pairs"]) == (str(VERBS), str(3 * VERBS))
    assert float(nouns["p_welch"]) < 0.05 < float(verbs["p_welch"])


def test_each_list_has_every_condition_once_and_no_verb_twice(study):
    rows = read(study / "lists.tsv")
    lists = grouped(rows, "list")
    assert len(lists) == VERBS
    for trials in lists.values():
        assert len({row["verb"] for row in trials}) == len(trials) == 15
        kinds = Counter(row["polysemy"] for row in trials)
        assert kinds == {"polysemous": 6, "monosemous": 4, "": 5}
        assert len(grouped(trials, "polysemy", "fit", "sense", "frequency")) == 11
    assert sorted(int(row["item"]) for row in rows if row["fit"]) == list(range(1, 10 * VERBS + 1))


def test_from_design_through_ratings_and_analyse_to_eval(study, index, tmp_path):
    chance = random.Random(0)
    means = {"good": 5.5, "bad": 2.0, "": 4.0}
    ratings = [
        row | {"rater": f"{row['list']}-{n}", "rating": round(chance.gauss(means[row["fit"]], 0.7))}
        for row in read(study / "lists.tsv")
        for n in range(10)
    ]
    tables = themafit.analyse(
        save(ratings, tmp_path / "ratings.tsv"), output=tmp_path / "out"
    ).tables
    effects = {row["term"]: row["p"] for row in tables["anova"].to_pylist()}
    assert effects["fit"] < 1e-10
    assert min(effects["polysemy"], effects["frequency"]) > 0.01
    assert "anova-sense" in tables
    (result,) = index.eval(tmp_path / "out/item-means.tsv", method="centroid").to_pylist()
    assert result["items"] == len({row["item"] for row in ratings})
    assert result["value"] > 0.3


def test_the_seed_decides_the_lists(study, index, shared, tmp_path):
    options = {"verbs": VERBS, "filler_items": shared / "gold/mcrae/McRaeNN-fixed.txt"}
    index.design(tmp_path / "same", **options)
    for name in ("items.tsv", "lists.tsv"):
        assert read(tmp_path / "same" / name) == read(study / name)
    index.design(tmp_path / "other", items=study / "items.tsv", seed=1, **options)
    assert read(tmp_path / "other/lists.tsv") != read(study / "lists.tsv")


def test_an_edited_sheet_is_measured_again_and_never_overwritten(study, index, tmp_path):
    folder = shutil.copytree(study, tmp_path / "study")
    items = read(folder / "items.tsv")
    reworded = items[1]["prompt"].replace(" is some", " is often some")
    items[0]["filler"], items[1]["prompt"], items[2]["filler"] = "Doctor", reworded, "blorf"
    edited = save(items, folder / "items.tsv").read_bytes()
    with pytest.raises(OptionError, match="nothing was overwritten"):
        index.design(folder, items=folder / "items.tsv")
    assert (folder / "items.tsv").read_bytes() == edited

    command = ["design", str(index.path), "--items", str(folder / "items.tsv"), "--format", "tsv"]
    printed = run(*command, "-o", tmp_path / "final").stdout
    doctor, kept, unknown, *_ = csv.DictReader(io.StringIO(printed), delimiter="\t")
    assert doctor["prompt"].startswith("A doctor is someone who is ")
    assert doctor["filler_frequency"] != items[0]["filler_frequency"]
    assert kept["prompt"] == reworded
    assert (unknown["score"], unknown["note"]) == ("", "the index cannot score this item")
    assert doctor["prompt"] in [row["prompt"] for row in read(tmp_path / "final/lists.tsv")]


def test_edited_words_are_resolved_and_added_columns_kept(study, index, tmp_path):
    items = [row | {"My code": f"0{row['item']}"} for row in read(study / "items.tsv")]
    for row, filler in zip(
        items, ["the doctors", "children", "purple apples", "Tom"], strict=False
    ):
        row["filler"] = filler
    items[1]["prompt"] = prompt = items[1]["prompt"].split(" is ")[-1] + " Are children?"
    sheet = index.design(tmp_path / "final", items=save(items, tmp_path / "mine.tsv")).to_pylist()
    frequency = dict(
        zip(*index.sql("SELECT word, frequency FROM words").to_pydict().values(), strict=True)
    )
    assert [row["filler"] for row in sheet[:4]] == ["doctor", "child", "purple apples", "tom"]
    assert [row["filler_frequency"] for row in sheet[:4]] == [
        frequency[word] for word in ("doctor-n", "child-n", "apple-n", "tom-p")
    ]
    subjects = [row["prompt"].split(" is ")[0] for row in sheet[:4]]
    assert subjects == ["A doctor", prompt, "A purple apple", "Tom"]
    assert [row["prompt"] for row in sheet[4:]] == [row["prompt"] for row in items[4:]]
    for name in ("items.tsv", "lists.tsv"):
        assert all(row["My code"] == f"0{row['item']}" for row in read(tmp_path / "final" / name))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"fit": "fine"}, "items.tsv:3: fit is 'fine'. Write good or bad"),
        ({"filler": ""}, "needs a verb and a filler"),
        ({"frequency": "frequent"}, "already has an item in this condition"),
        ({"polysemy": "polysemous"}, "is monosemous above"),
    ],
)
def test_a_slip_in_an_edited_sheet_is_named(everyday, tmp_path, change, complaint):
    first = {"verb": "cut", "filler": "meat", "polysemy": "monosemous", "fit": "good"}
    first |= {"frequency": "frequent", "sense": ""}
    sheet = save([first, first | {"frequency": "rare"} | change], tmp_path / "items.tsv")
    with pytest.raises(InputError, match=complaint):
        everyday.design(items=sheet)


@pytest.mark.parametrize(
    "options", [{"verbs": 5}, {"ratio": 1}, {"ratio": float("nan")}, {"seed": -1}, {"sed": 1}]
)
def test_bad_options(everyday, options):
    with pytest.raises(OptionError, match=next(iter(options))):
        everyday.design(**options)


def test_too_small_an_index_says_how_far_it_gets(wordnet, everyday, build):
    for index in (everyday, build(conllu(event("zorp", "blick", "wug")))):
        with pytest.raises(OptionError, match=r"yields \d matched pairs .* not 48"):
            index.design()


def test_a_folder_without_wordnet_is_named(everyday, tmp_path):
    with pytest.raises(ThemafitError, match="holds no WordNet"):
        everyday.design(wordnet=tmp_path)
    (tmp_path / "data.noun").touch()
    with pytest.raises(ThemafitError, match="cannot read the WordNet"):
        everyday.design(wordnet=tmp_path)


def test_the_built_in_wordnet_is_princetons():
    folder = Path("/usr/share/wordnet")
    require(folder.is_dir(), "needs Debian's wordnet-base")
    assert read_database(folder).to_pydict() == pq.read_table(BUILT_IN).to_pydict()


def test_wordnet_is_read_by_exact_lemma(wordnet):
    assert [len(wordnet.senses(verb, "v")) for verb in ("obey", "saw")] == [1, 1]
    assert len(wordnet.senses("observe", "v")) > 3
    classes = [wordnet.noun_class(noun) for noun in ("thief", "person", "horse", "soup", "blorf")]
    assert classes == ["person", "person", "animal", "food", None]


@pytest.mark.parametrize(
    ("verb", "forms", "expected"),
    [
        ("whip", {"whip": 9, "whipped": 5, "whipping": 7, "whips": 8}, "whipped"),
        ("take", {"took": 9, "taken": 4}, "taken"),
        ("begin", {"began": 9, "begun": 2}, "begun"),
        ("sing", {"sang": 9, "sung": 4, "singing": 20}, "sung"),
        ("buy", {"bought": 99, "boughten": 1}, "bought"),
        ("overrun", {"overran": 9}, "overrun"),
        ("thread", {"threaded": 1}, "threaded"),
        ("notify", {}, "notified"),
        ("bribe", {}, "bribed"),
    ],
)
def test_participles(verb, forms, expected):
    assert participle(verb, forms) == expected


def test_articles():
    assert noun_phrase("water", "substance", {"water": 90, "waters": 10}) == "water"
    assert noun_phrase("horse", "animal", {"horse": 70, "horses": 30}) == "a horse"
    people = [noun_phrase(noun, "person", {noun: 9}) for noun in ("heir", "user", "uncle")]
    assert people == ["an heir", "a user", "an uncle"]
