"""Taking in other counts never changes what a role means, and no corpus name is ignored."""

import pytest
from corpora import conllu, event

from themafit import Index, QueryError


@pytest.fixture
def plain(build):
    return build(conllu(event("chef", "cut", "bread", "knife")))


@pytest.fixture
def redefined(build):
    index = build(conllu(event("maid", "stir", "soup", "spoon")), corpus="other")
    index.roles({"patient": "obl:with", "tool": "obl:with"})
    return index


@pytest.mark.parametrize("how", ["merge", "import"])
def test_an_index_keeps_its_roles_and_reports_the_others(plain, redefined, how, tmp_path, caplog):
    before = plain.roles()
    if how == "merge":
        plain.merge(redefined)
    else:
        redefined.export(tmp_path / "counts")
        plain.import_counts(tmp_path / "counts")
    assert plain.roles() == before
    assert plain.fillers("cut", "patient")["filler"].to_pylist() == ["bread-n"]
    assert "defines the role patient as obl:with" in caplog.text
    assert "themafit roles INDEX tool=obl:with" in caplog.text


def test_a_new_index_takes_the_roles_of_the_first(plain, redefined, tmp_path, caplog):
    for name, (first, second) in {"a": (plain, redefined), "b": (redefined, plain)}.items():
        caplog.clear()
        merged = Index(tmp_path / name)
        merged.merge(first, second)
        assert merged.roles() == first.roles()
        assert str(second.path) in caplog.text
        assert str(first.path) not in caplog.text


@pytest.mark.parametrize("call", ["role_fillers(['obj'], ", "pooled_words(", "bow_cells("])
def test_a_macro_refuses_a_corpus_that_is_not_there(plain, redefined, call):
    plain.merge(redefined)
    assert len(plain.sql(f"FROM {call}chosen := ['other'])"))
    for chosen in ("['otehr']", "['main', 'Other']", "[]"):
        with pytest.raises(QueryError, match=r"chosen.*: main, other"):
            plain.sql(f"FROM {call}chosen := {chosen})")
    with pytest.raises(QueryError, match=r"chosen.*: main"):
        Index(plain, corpora="main").sql(f"FROM {call}chosen := ['other'])")
