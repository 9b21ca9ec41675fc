import pytest
from corpora import conllu, event

from themafit import ThemafitError
from themafit.ingest.extract.in_memory import Link, analyse_conllu


def test_links_have_the_places_of_their_tokens():
    passive = (
        "bread/NN/4/nsubjpass was=be/VBD/4/auxpass not/RB/4/neg cut/VBN/0/ROOT "
        "by/IN/4/agent chefs=chef/NNS/5/pobj"
    )
    first, second = analyse_conllu(conllu(event("dog", "see", "cat"), passive))
    assert first.links == [Link(1, "nsubj", 0), Link(1, "obj", 2)]
    assert second.words == ["bread-n", None, None, "cut-v", None, "chef-n"]
    assert second.links == [Link(3, "obj", 0), Link(3, "nsubj", 5)]
    assert second.passive == second.negated == [False, False, False, True, False, False]


def test_no_sentence_is_dropped_in_silence():
    assert analyse_conllu("") == []
    with pytest.raises(ThemafitError, match="outside the sentence"):
        analyse_conllu(conllu("dog/NN/7/nsubj"))
