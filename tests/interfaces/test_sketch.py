"""Word sketches, and contrasts of words and corpora."""

from corpora import conllu, event, rows, run, write

from themafit import Index


def test_sketches_and_contrasts(everyday, tmp_path):
    best = rows(
        everyday,
        "SELECT filler, logdice FROM associations WHERE target = 'cut-v' "
        "AND relation = 'obj' ORDER BY 2 DESC, 1 LIMIT 3",
    )
    sketch = everyday.sketch("cut", k=3).to_pylist()
    assert [(row["filler"], row["logdice"]) for row in sketch if row["relation"] == "obj"] == best
    favours = {
        row["filler"]: row["favours"]
        for row in everyday.sketch("butcher", versus="barber").to_pylist()
    }
    assert (favours["meat-n"], favours["hair-n"]) == ("butcher-n", "barber-n")
    index = Index(tmp_path / "index")
    for corpus, thing in (("cookery", "bread"), ("finance", "cost")):
        index.ingest(write(tmp_path / corpus, conllu(event("one", "cut", thing))), corpus=corpus)
    contrast = index.sketch("cut", versus="finance").to_pylist()
    assert [(row["filler"], row["favours"]) for row in contrast] == [
        ("bread-n", "cookery"),
        ("cost-n", "finance"),
    ]
    assert "bread-n" in run("sketch", index.path, "cut", "--versus", "finance").stdout


def test_a_contrast_of_corpora_finds_its_word_in_either(build, tmp_path, caplog):
    index = build(conllu(event("dog", "see", "main"), event("dog", "see", "news")))
    assert index.sketch("news", versus="main", measure="count").num_rows == 0  # two words
    index.ingest(write(tmp_path / "b", conllu(event("cat", "eat", "fish"))), corpus="news")
    screen = run("sketch", index.path, "cat", "--corpus", "main", "--versus", "news").stdout
    assert screen.startswith("cat-n: ")
    assert "eat-v" in screen
    index.sketch("dog", versus="news")
    assert "For the word, give news-n" in caplog.text
