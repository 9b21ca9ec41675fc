"""Who did what in English sentences as spaCy parses them, its usual slips included."""

# ruff: noqa: E501

import pytest
from corpora import conllu

from themafit.ingest.extract.in_memory import analyse_conllu

# The verb, all its arguments, and the sentence.
SENTENCES = """
mow | obj lawn | she/PRP/2/nsubj have/VBD/0/ROOT lawn/NN/4/nsubj mow/VBN/2/ccomp
cut | obj hair | she/PRP/2/nsubj get/VBD/0/ROOT hair/NN/4/nsubj cut/VB/2/ccomp
cook | nsubj he | she/PRP/2/nsubj have/VBD/0/ROOT he/PRP/4/nsubj cook/VB/2/ccomp
draw | obj gun | ride/VBD/0/ROOT with/IN/4/mark gun/NN/4/nsubj draw/VBN/1/advcl
trot | nsubj dog | dog/NN/2/nsubj trot/VBN/0/ROOT
call | obj tool | tool/NN/0/ROOT call/VBD/1/acl
go | nsubj chef | chef/NN/3/nsubjpass be/VBZ/3/auxpass go/VBN/0/ROOT
eat | nsubj he, obj pie | he/PRP/3/nsubjpass 's=be/VBZ/3/auxpass eat/VBN/0/ROOT pie/NN/3/dobj
hang | obj wall | wall/NN/3/nsubj are=be/VBP/3/aux hang/VBN/0/ROOT
build | obj hut | hut/NN/2/nsubj be/VBD/0/ROOT small/JJ/2/acomp and/CC/3/cc build/VBN/3/conj
elect | obj she | she/PRP/3/nsubjpass be/VBD/3/auxpass elect/VBN/0/ROOT mayor/NN/3/dobj
make | obj rug, obl:by hand | rug/NN/3/nsubjpass be/VBD/3/auxpass make/VBN/0/ROOT by/IN/3/agent hand/NN/4/pobj
meet | nsubj we, obl week | we/PRP/2/nsubj meet/VBD/0/ROOT last/JJ/4/amod week/NN/2/dobj
spend | obj week | spend/VB/0/ROOT last/JJ/3/amod week/NN/1/dobj
cut | | cut/VB/0/ROOT in/IN/1/prep order/NN/2/pobj
put | obl:in case | put/VB/0/ROOT in/IN/1/prep a/DT/4/det case/NN/2/pobj
go | obl home | go/VB/0/ROOT home/NN/1/dobj
hear | nsubj i | name/NN/3/nsubj I/PRP/3/nsubj hear/VBD/0/ROOT
say | nsubj chef | stop/VB/2/ccomp say/VBD/0/ROOT chef/NN/2/dobj
bring | iobj cat, obj fish | bring/VB/0/ROOT cat/NN/1/dobj a/DT/4/det fish/NN/1/dobj
send | nsubj ann, obj card, iobj i | card/NN/0/ROOT that/WDT/4/dative Ann/NNP/4/nsubj send/VBD/1/relcl me=I/PRP/4/dobj
bite | nsubj dog | dog/NN/0/ROOT that/IN/3/mark bite/VBD/1/relcl
cut | nsubj he, obj pie | pie/NN/0/ROOT which/WDT/6/dobj he/PRP/4/nsubj try/VBD/1/relcl to/TO/6/aux cut/VB/4/xcomp
eat | nsubj cat | cat/NN/2/nsubj seem/VBZ/0/ROOT to/TO/4/aux want/VB/2/xcomp sit/VB/4/xcomp and/CC/5/cc eat/VB/5/conj
eat | obj pie | pie/NN/2/nsubj need/VBZ/0/ROOT to/TO/5/aux be/VB/5/auxpass eat/VBN/2/xcomp
cut | nsubj chef | chef/NN/2/nsubj use/VBZ/0/ROOT knife/NN/2/dobj to/TO/5/aux cut/VB/2/xcomp
cut | | knife/NN/3/nsubjpass be/VBZ/3/auxpass use/VBN/0/ROOT to/TO/5/aux cut/VB/3/xcomp
cut | | buy/VB/0/ROOT knife/NN/1/dobj to/TO/4/aux cut/VB/1/xcomp
cut | nsubj chef | chef/NN/2/nsubj be/VBZ/0/ROOT able/JJ/2/acomp to/TO/5/aux cut/VB/3/xcomp
cut | | bread/NN/2/nsubj be/VBZ/0/ROOT easy/JJ/2/acomp to/TO/5/aux cut/VB/3/xcomp
pay | nsubj chef | chef/NN/2/nsubj promise/VBD/0/ROOT he/PRP/2/dobj to/TO/5/aux pay/VB/2/xcomp
tell | iobj he | tell/VB/0/ROOT him=he/PRP/1/dobj
tell | obj story | tell/VB/0/ROOT story/NN/1/dobj end/VBD/1/ccomp
"""


@pytest.mark.parametrize("line", SENTENCES.strip().split("\n"))
def test_a_verb_has_the_stated_arguments(line):
    verb, expected, parse = (part.strip() for part in line.split("|"))
    [sentence] = analyse_conllu(conllu(parse))
    words = sentence.words
    found = {
        f"{link.relation} {words[link.filler].rpartition('-')[0]}"
        for link in sentence.links
        if link.head == words.index(f"{verb}-v") and link.relation.startswith(("nsubj", "ob", "io"))
    }
    assert found == set(filter(None, expected.split(", ")))


@pytest.mark.parametrize(
    ("parse", "negated"),
    [
        ("do/VBP/3/aux n't=not/RB/3/neg eat/VB/0/ROOT or/CC/3/cc drink/VB/3/conj", "eat drink"),
        ("never/RB/2/neg eat/VBD/0/ROOT but/CC/2/cc drink/VBD/2/conj", "eat"),
        ("be/VBZ/0/ROOT not/RB/1/neg cook/VBN/1/acomp", "cook"),
        ("not/RB/3/neg only/RB/3/advmod eat/VBD/0/ROOT", ""),
    ],
)
def test_negated_verbs_are_marked(parse, negated):
    [sentence] = analyse_conllu(conllu(parse))
    marked = [word for word, flag in zip(sentence.words, sentence.negated, strict=True) if flag]
    assert marked == [f"{verb}-v" for verb in negated.split()]
