"""The same sentence in every scheme must give the same, stated, triples."""

import gzip

import pytest
from corpora import conllu, in_columns, rows, triples, vertical

CASES = {
    "active": (
        "cut-v nsubj chef-n, cut-v obj bread-n, cut-v obl:with knife-n, chef-n verb bread-n",
        "chefs=chef/NNS/3/nsubj will/MD/3/aux cut/VB/0/root bread/NN/3/obj with/IN/6/case knife/NN/3/obl",
        "chefs=chef/NNS/3/nsubj will/MD/3/aux cut/VB/0/root bread/NN/3/dobj with/IN/3/prep knife/NN/5/pobj",
        "chefs=chef/NNS/3/nsubj will/MD/3/aux cut/VB/0/ROOT bread/NN/3/dobj with/IN/3/prep knife/NN/5/pobj",
        "chefs=chef/NNS/2/SBJ will/MD/0/ROOT cut/VV/2/VC bread/NN/3/OBJ with/IN/3/ADV knife/NN/5/PMOD",
    ),
    "passive": (
        "cut-v nsubj chef-n, cut-v obj bread-n, chef-n verb bread-n",
        "bread/NN/4/nsubj:pass has=have/VBZ/4/aux been=be/VBN/4/aux:pass cut/VBN/0/root "
        "by/IN/6/case chef/NN/4/obl:agent",
        "bread/NN/4/nsubjpass has=have/VBZ/4/aux been=be/VBN/4/auxpass cut/VBN/0/root "
        "by/IN/4/prep chef/NN/5/pobj",
        "bread/NN/4/nsubjpass has=have/VBZ/4/aux been=be/VBN/4/auxpass cut/VBN/0/ROOT "
        "by/IN/4/agent chef/NN/5/pobj",
        "bread/NN/2/SBJ has=have/VHZ/0/ROOT been=be/VBN/2/VC cut/VVN/3/VC by/IN/4/LGS chef/NN/5/PMOD",
    ),
    "copula": (
        "doctor-n nsubj woman-n, doctor-n amod good-j",
        "woman/NN/4/nsubj is=be/VBZ/4/cop good/JJ/4/amod doctor/NN/0/root",
        "woman/NN/4/nsubj is=be/VBZ/4/cop good/JJ/4/amod doctor/NN/0/root",
        "woman/NN/2/nsubj is=be/VBZ/0/ROOT good/JJ/4/amod doctor/NN/2/attr",
        "woman/NN/2/SBJ is=be/VBZ/0/ROOT good/JJ/4/NMOD doctor/NN/2/PRD",
    ),
    "copula with a place": (
        "kitchen-n nsubj cat-n",
        "cat/NN/4/nsubj is=be/VBZ/4/cop in/IN/4/case kitchen/NN/0/root",
        "cat/NN/2/nsubj is=be/VBZ/0/root in/IN/2/prep kitchen/NN/3/pobj",
        "cat/NN/2/nsubj is=be/VBZ/0/ROOT in/IN/2/prep kitchen/NN/3/pobj",
        "cat/NN/2/SBJ is=be/VBZ/0/ROOT in/IN/2/PRD kitchen/NN/3/PMOD",
    ),
    "there is": (
        "be-v nsubj cat-n",
        "there/EX/2/expl is=be/VBZ/0/root cat/NN/2/nsubj",
        "there/EX/2/expl is=be/VBZ/0/root cat/NN/2/nsubj",
        "there/EX/2/expl is=be/VBZ/0/ROOT cat/NN/2/attr",
        "there/EX/2/SBJ is=be/VBZ/0/ROOT cat/NN/2/PRD",
    ),
    "particle": (
        "pick up-v nsubj she-pro, pick up-v obj box-n, she-pro verb box-n",
        "She=she/PRP/2/nsubj picked=pick/VBD/0/root up/RP/2/compound:prt box/NN/2/obj",
        "She=she/PRP/2/nsubj picked=pick/VBD/0/root up/RP/2/prt box/NN/2/dobj",
        "She=she/PRP/2/nsubj picked=pick/VBD/0/ROOT up/RP/2/prt box/NN/2/dobj",
        "She=she/PP/2/SBJ picked=pick/VVD/0/ROOT up/RP/2/PRT box/NN/2/OBJ",
    ),
    "conjuncts": (
        "cut-v obj bread-n, cut-v obj ham-n, cut-v obj egg-n, bread-n conj ham-n, bread-n conj egg-n",
        "cut/VB/0/root bread/NN/1/obj ham/NN/2/conj and/CC/5/cc egg/NN/2/conj",
        "cut/VB/0/root bread/NN/1/dobj ham/NN/2/conj and/CC/2/cc egg/NN/2/conj",
        "cut/VB/0/ROOT bread/NN/1/dobj ham/NN/2/conj and/CC/3/cc egg/NN/3/conj",
        "cut/VV/0/ROOT bread/NN/1/OBJ ham/NN/2/COORD and/CC/2/CC egg/NN/2/COORD",
    ),
    "conjoined phrases": (
        "eat-v obl:in bed-n, eat-v obl:at school-n, bed-n conj school-n",
        "eat/VB/0/root in/IN/3/case bed/NN/1/obl and/CC/6/cc at/IN/6/case school/NN/3/conj",
        "eat/VB/0/root in/IN/1/prep bed/NN/2/pobj and/CC/2/cc at/IN/2/conj school/NN/5/pobj",
        "eat/VB/0/ROOT in/IN/1/prep bed/NN/2/pobj and/CC/2/cc at/IN/2/conj school/NN/5/pobj",
        "eat/VV/0/ROOT in/IN/1/ADV bed/NN/2/PMOD and/CC/2/CC at/IN/2/COORD school/NN/5/PMOD",
    ),
    "shared subject": (
        "come-v nsubj chef-n, eat-v nsubj chef-n, eat-v obj pie-n, chef-n verb pie-n, come-v conj eat-v",
        "chef/NN/2/nsubj came=come/VBD/0/root and/CC/4/cc ate=eat/VBD/2/conj pie/NN/4/obj",
        "chef/NN/2/nsubj came=come/VBD/0/root and/CC/2/cc ate=eat/VBD/2/conj pie/NN/4/dobj",
        "chef/NN/2/nsubj came=come/VBD/0/ROOT and/CC/2/cc ate=eat/VBD/2/conj pie/NN/4/dobj",
        "chef/NN/2/SBJ came=come/VVD/0/ROOT and/CC/2/CC ate=eat/VVD/2/COORD pie/NN/4/OBJ",
    ),
    "shared passive": (
        "catch-v obj thief-n, jail-v obj thief-n, catch-v conj jail-v",
        "thief/NN/3/nsubj:pass was=be/VBD/3/aux:pass caught=catch/VBN/0/root jailed=jail/VBN/3/conj",
        "thief/NN/3/nsubjpass was=be/VBD/3/auxpass caught=catch/VBN/0/root jailed=jail/VBN/3/conj",
        "thief/NN/3/nsubjpass was=be/VBD/3/auxpass caught=catch/VBN/0/ROOT jailed=jail/VBN/3/conj",
        "thief/NN/2/SBJ was=be/VBD/0/ROOT caught=catch/VVN/2/VC jailed=jail/VVN/3/COORD",
    ),
    "relative clause": (
        "cut-v nsubj chef-n, cut-v obj bread-n, chef-n verb bread-n, chef-n acl:relcl cut-v",
        "chef/NN/0/root who/WP/3/nsubj cut/VBD/1/acl:relcl bread/NN/3/obj",
        "chef/NN/0/root who/WP/3/nsubj cut/VBD/1/rcmod bread/NN/3/dobj",
        "chef/NN/0/ROOT who/WP/3/nsubj cut/VBD/1/relcl bread/NN/3/dobj",
        "chef/NN/0/ROOT who/WP/3/SBJ cut/VVD/1/NMOD bread/NN/3/OBJ",
    ),
    "bare relative": (
        "cut-v nsubj chef-n, cut-v obj bread-n, chef-n verb bread-n, bread-n acl:relcl cut-v",
        "bread/NN/0/root chef/NN/3/nsubj cut/VBD/1/acl:relcl",
        "bread/NN/0/root chef/NN/3/nsubj cut/VBD/1/rcmod",
        "bread/NN/0/ROOT chef/NN/3/nsubj cut/VBD/1/relcl",
        "bread/NN/0/ROOT chef/NN/3/SBJ cut/VVD/1/NMOD",
    ),
    "the day he left": (
        "leave-v nsubj chef-n, day-n acl:relcl leave-v",
        "day/NN/0/root chef/NN/3/nsubj left=leave/VBD/1/acl:relcl",
        "day/NN/0/root chef/NN/3/nsubj left=leave/VBD/1/rcmod",
        "day/NN/0/ROOT chef/NN/3/nsubj left=leave/VBD/1/relcl",
        "day/NN/0/ROOT chef/NN/3/SBJ left=leave/VVD/1/NMOD",
    ),
    "reduced relative": (
        "cut-v nsubj chef-n, cut-v obj bread-n, chef-n verb bread-n, bread-n acl cut-v",
        "bread/NN/0/root cut/VBN/1/acl by/IN/4/case chef/NN/2/obl:agent",
        "bread/NN/0/root cut/VBN/1/vmod by/IN/2/prep chef/NN/3/pobj",
        "bread/NN/0/ROOT cut/VBN/1/acl by/IN/2/agent chef/NN/3/pobj",
        "bread/NN/0/ROOT cut/VVN/1/NMOD by/IN/2/ADV chef/NN/3/PMOD",
    ),
    "noun phrase": (
        "slice-n nmod:of bread-n, bread-n compound rye-n, slice-n nmod:poss ann-p",
        "Ann/NNP/3/nmod:poss 's/POS/1/case slice/NN/0/root of/IN/6/case rye/NN/6/compound bread/NN/3/nmod",
        "Ann/NNP/3/poss 's/POS/1/possessive slice/NN/0/root of/IN/3/prep rye/NN/6/nn bread/NN/4/pobj",
        "Ann/NNP/3/poss 's/POS/1/case slice/NN/0/ROOT of/IN/3/prep rye/NN/6/compound bread/NN/4/pobj",
        "Ann/NP/3/NMOD 's/POS/1/NMOD slice/NN/0/ROOT of/IN/3/NMOD rye/NN/6/NMOD bread/NN/4/PMOD",
    ),
    "recipients": (
        "give-v iobj dog-n, give-v obj bone-n, give-v obl:to cat-n",
        "give/VB/0/root dog/NN/1/iobj bone/NN/1/obj to/TO/5/case cat/NN/1/obl",
        "give/VB/0/root dog/NN/1/iobj bone/NN/1/dobj to/TO/1/prep cat/NN/4/pobj",
        "give/VB/0/ROOT dog/NN/1/dative bone/NN/1/dobj to/TO/1/dative cat/NN/4/pobj",
        "give/VV/0/ROOT dog/NN/1/OBJ bone/NN/1/OBJ to/TO/1/ADV cat/NN/4/PMOD",
    ),
    "was given a bone": (
        "give-v iobj dog-n, give-v obj bone-n",
        "dog/NN/3/nsubj:pass was=be/VBD/3/aux:pass given=give/VBN/0/root bone/NN/3/obj",
        "dog/NN/3/nsubjpass was=be/VBD/3/auxpass given=give/VBN/0/root bone/NN/3/dobj",
        "dog/NN/3/nsubjpass was=be/VBD/3/auxpass given=give/VBN/0/ROOT bone/NN/3/dobj",
        "dog/NN/2/SBJ was=be/VBD/0/ROOT given=give/VVN/2/VC bone/NN/3/OBJ",
    ),
    "a participle as predicate": (
        "lock-v obj door-n",
        "door/NN/3/nsubj:pass is=be/VBZ/3/aux:pass locked=lock/VBN/0/root",
        "door/NN/2/nsubj is=be/VBZ/0/root locked=lock/VBN/2/acomp",
        "door/NN/2/nsubj is=be/VBZ/0/ROOT locked=lock/VBN/2/acomp",
        "door/NN/2/SBJ is=be/VBZ/0/ROOT locked=lock/VVN/2/PRD",
    ),
    "a clause as predicate": (
        "cut-v nsubj:outer knife-n, cut-v obj bread-n",
        "knife/NN/4/nsubj:outer is=be/VBZ/4/cop for/IN/4/mark cutting=cut/VBG/0/root bread/NN/4/obj",
        "knife/NN/2/nsubj is=be/VBZ/0/root for/IN/2/prep cutting=cut/VBG/3/pcomp bread/NN/4/dobj",
        "knife/NN/2/nsubj is=be/VBZ/0/ROOT for/IN/2/prep cutting=cut/VBG/3/pcomp bread/NN/4/dobj",
        "knife/NN/2/SBJ is=be/VBZ/0/ROOT for/IN/2/PRD cutting=cut/VVG/3/PMOD bread/NN/4/OBJ",
    ),
    "the voice of the nearest auxiliary": (
        "sail-v nsubj ship-n, take-v obj ship-n, sink-v obj ship-n, sail-v conj take-v, sail-v conj sink-v",
        "ship/NN/2/nsubj sail/VBD/0/root be/VBD/4/aux:pass take/VBN/2/conj sink/VBN/4/conj",
        "ship/NN/2/nsubj sail/VBD/0/root be/VBD/4/auxpass take/VBN/2/conj sink/VBN/4/conj",
        "ship/NN/2/nsubj sail/VBD/0/ROOT be/VBD/4/auxpass take/VBN/2/conj sink/VBN/4/conj",
        "ship/NN/2/SBJ sail/VVD/0/ROOT be/VBD/2/COORD take/VVN/3/VC sink/VVN/4/COORD",
    ),
    "a demonstrative in a relative clause": (
        "say-v nsubj chef-n, chef-n acl:relcl say-v",
        "chef/NN/0/root who/WP/3/nsubj say/VBD/1/acl:relcl that/DT/3/obj",
        "chef/NN/0/root who/WP/3/nsubj say/VBD/1/rcmod that/DT/3/dobj",
        "chef/NN/0/ROOT who/WP/3/nsubj say/VBD/1/relcl that/DT/3/dobj",
        "chef/NN/0/ROOT who/WP/3/SBJ say/VVD/1/NMOD that/DT/3/OBJ",
    ),
    "two of whom": (
        "soldier-n acl:relcl perish-v",
        "soldier/NN/0/root two/CD/5/nsubj of/IN/4/case whom/WP/2/nmod perish/VBD/1/acl:relcl",
        "soldier/NN/0/root two/CD/5/nsubj of/IN/2/prep whom/WP/3/pobj perish/VBD/1/rcmod",
        "soldier/NN/0/ROOT two/CD/5/nsubj of/IN/2/prep whom/WP/3/pobj perish/VBD/1/relcl",
        "soldier/NN/0/ROOT two/CD/5/SBJ of/IN/2/NMOD whom/WP/3/PMOD perish/VVD/1/NMOD",
    ),
    "at the baker's": (
        "dine-v obl:at baker-n",
        "dine/VB/0/root at/IN/3/case baker/NN/1/obl 's/POS/3/case",
        "dine/VB/0/root at/IN/1/prep baker/NN/2/pobj 's/POS/3/possessive",
        "dine/VB/0/ROOT at/IN/1/prep baker/NN/2/pobj 's/POS/3/case",
        "dine/VV/0/ROOT at/IN/1/ADV baker/NN/2/PMOD 's/POS/3/NMOD",
    ),
    "two prepositions": (
        "run-v obl:out_of house-n",
        "run/VB/0/root out/IN/4/case of/IN/4/case house/NN/1/obl",
        "run/VB/0/root out/IN/1/prep of/IN/2/pcomp house/NN/3/pobj",
        "run/VB/0/ROOT out/IN/1/prep of/IN/2/prep house/NN/3/pobj",
        "run/VV/0/ROOT out/IN/1/ADV of/IN/2/PMOD house/NN/3/PMOD",
    ),
    "a preposition that is a verb form": (
        "vary-v obl:according_to size-n",
        "vary/VB/0/root according=accord/VBG/4/case to/TO/2/fixed size/NN/1/obl",
        "vary/VB/0/root according=accord/VBG/1/prep to/TO/2/pcomp size/NN/3/pobj",
        "vary/VB/0/ROOT according=accord/VBG/1/prep to/TO/2/prep size/NN/3/pobj",
        "vary/VV/0/ROOT according=accord/VVG/1/ADV to/TO/2/PMOD size/NN/3/PMOD",
    ),
    "subject control": (
        "try-v nsubj chef-n, try-v xcomp cook-v, cook-v nsubj chef-n",
        "chef/NN/2/nsubj try/VBD/0/root to/TO/4/mark cook/VB/2/xcomp",
        "chef/NN/2/nsubj try/VBD/0/root to/TO/4/aux cook/VB/2/xcomp",
        "chef/NN/2/nsubj try/VBD/0/ROOT to/TO/4/aux cook/VB/2/xcomp",
        "chef/NN/2/SBJ try/VVD/0/ROOT to/TO/4/VMOD cook/VV/2/OBJ",
    ),
    "object control": (
        "urge-v obj chef-n, urge-v xcomp cook-v, cook-v nsubj chef-n",
        "urge/VB/0/root chef/NN/1/iobj to/TO/4/mark cook/VB/1/xcomp",
        "urge/VB/0/root chef/NN/1/dobj to/TO/4/aux cook/VB/1/xcomp",
        "urge/VB/0/ROOT chef/NN/1/dobj to/TO/4/aux cook/VB/1/xcomp",
        "urge/VV/0/ROOT chef/NN/1/OBJ to/TO/4/VMOD cook/VV/1/OBJ",
    ),
    "an addressee": (
        "tell-v iobj child-n, tell-v ccomp fall-v, fall-v nsubj snow-n",
        "tell/VB/0/root child/NN/1/iobj snow/NN/4/nsubj fall/VBD/1/ccomp",
        "tell/VB/0/root child/NN/1/dobj snow/NN/4/nsubj fall/VBD/1/ccomp",
        "tell/VB/0/ROOT child/NN/1/dobj snow/NN/4/nsubj fall/VBD/1/ccomp",
        "tell/VV/0/ROOT child/NN/1/OBJ snow/NN/4/SBJ fall/VVD/1/OBJ",
    ),
    "an addressee in the passive": (
        "tell-v iobj child-n, tell-v xcomp eat-v, eat-v nsubj child-n",
        "child/NN/3/nsubj:pass be/VBD/3/aux:pass tell/VBN/0/root to/TO/5/mark eat/VB/3/xcomp",
        "child/NN/3/nsubjpass be/VBD/3/auxpass tell/VBN/0/root to/TO/5/aux eat/VB/3/xcomp",
        "child/NN/3/nsubjpass be/VBD/3/auxpass tell/VBN/0/ROOT to/TO/5/aux eat/VB/3/xcomp",
        "child/NN/2/SBJ be/VBD/0/ROOT tell/VVN/2/VC to/TO/5/VMOD eat/VV/3/OBJ",
    ),
}
WRITERS = {
    "ud": conllu,
    "stanford": lambda *s: in_columns("{id} {form} {lemma} {tag} {tag} _ {head} {label} _ _", *s),
    "spacy": conllu,
    "malt": vertical,
}


@pytest.mark.parametrize("scheme", WRITERS)
@pytest.mark.parametrize("case", CASES)
def test_every_scheme_gives_the_stated_triples(build, case, scheme):
    expected, *parses = CASES[case]
    text = WRITERS[scheme](parses[list(WRITERS).index(scheme)])
    assert triples(build(text)) == set(expected.split(", "))


def test_schemes_are_recognised_and_agree_in_every_count(build):
    indexes = [
        build(write(*(case[number] for case in CASES.values())))
        for number, write in enumerate(WRITERS.values(), 1)
    ]
    assert [index.added.schemes for index in indexes] == [(name,) for name in WRITERS]
    for view in ("triples", "words", "coarguments"):
        assert len({tuple(sorted(rows(index, f"FROM {view}"))) for index in indexes}) == 1


def test_folded_passives_and_objectless_verbs_are_recorded(build):
    index = build(conllu(CASES["active"][1], CASES["passive"][1], "chef/NN/2/nsubj cut/VBD/0/root"))
    query = "SELECT count, passive, intransitive FROM triples WHERE relation = 'nsubj'"
    assert rows(index, query) == [(3, 1, 1)]


def test_by_is_an_agent_unless_the_file_labels_agents(build):
    by = "it/PRP/3/nsubj:pass was=be/VBD/3/aux:pass built=build/VBN/0/root by/IN/5/case {}/NN/3/{}"
    unlabelled = triples(build(conllu(by.format("mason", "obl"), by.format("noon", "obl"))))
    assert unlabelled >= {"build-v nsubj mason-n", "build-v obl:by noon-n"}
    labelled = triples(build(conllu(by.format("mason", "obl:agent"), by.format("river", "obl"))))
    assert labelled >= {"build-v nsubj mason-n", "build-v obl:by river-n"}


def test_conll_2009_hangs_verbs_on_markers_and_conjuncts_on_conjunctions(build):
    sentence = (
        "chef/NN/2/SBJ wants=want/VBZ/0/ROOT to/TO/2/OPRD cut/VB/3/IM bread/NN/4/OBJ "
        "and/CC/5/COORD ham/NN/6/CONJ in/IN/4/LOC bed/NN/8/PMOD"
    )
    text = in_columns("{id} {form} _ {lemma} _ {tag} _ _ _ {head} _ {label} _ _", sentence)
    assert triples(build(text)) == {
        "want-v nsubj chef-n",
        "want-v xcomp cut-v",
        "cut-v nsubj chef-n",
        "chef-n verb bread-n",
        "chef-n verb ham-n",
        "cut-v obj bread-n",
        "cut-v obj ham-n",
        "bread-n conj ham-n",
        "cut-v obl:in bed-n",
    }


def test_ukwac_subjects_reach_the_lexical_verb(build, shared):
    """Model-labelled from the parses: what each of these sentences must give."""
    text = gzip.decompress((shared / "formats" / "ukwac-malt.vert.gz").read_bytes())
    found = triples(build(text, "ukwac.vert"))
    assert found >= {
        "know-v nsubj i-pro",  # I 've never known
        "decide-v nsubj guy-p",  # Simon Guy have decided
        "allow-v obj i-pro",  # I was never allowed
        "station-v obj sailor-n",  # sailors were stationed
        "enlist-v obj casey-p",  # Casey is enlisted, tagged as a past tense
        "copper-n nsubj i-pro",  # I may have been a copper
        "speak out-v nsubj footballer-n",
        "need-v nsubj city-n",  # a city that needs war
        "uncursed-v nsubj money-n",  # a city uncursed by money
    }
    assert "allow-v nsubj i-pro" not in found


@pytest.mark.parametrize("tag", ["DT", "IN"])
def test_a_relative_pronoun_under_any_tag(build, tag):
    text = conllu(f"dog/NN/0/ROOT that/{tag}/3/nsubj bit=bite/VBD/1/relcl man/NN/3/dobj")
    assert "bite-v nsubj dog-n" in triples(build(text))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "task/NN/2/SBJ is=be/VBZ/0/ROOT to/TO/4/VMOD cut/VV/2/PRD",
            "cut-v nsubj:outer task-n",
        ),
        ("dog/NN/2/SBJ is=be/VBZ/0/ROOT barking=bark/VVG/2/PRD", "bark-v nsubj dog-n"),
    ],
)
def test_the_subject_of_be_is_an_agent_only_of_a_bare_participle(build, sentence, expected):
    assert triples(build(vertical(sentence))) == {expected}


def test_an_indirect_question_is_no_relative_clause(build):
    text = conllu("question/NN/0/root who/WP/3/nsubj came=come/VBD/1/acl")
    assert triples(build(text)) == {"question-n acl come-v"}


def test_the_english_verb_die_is_no_german_pronoun(build):
    text = conllu("book/NN/0/root he/PRP/3/nsubj write/VBD/1/acl:relcl dying=die/VBG/3/advcl")
    assert "write-v obj book-n" in triples(build(text))


def test_an_auxiliary_with_an_object_is_a_verb(build):
    text = conllu("chef/NN/2/nsubj has=have/VBZ/0/ROOT knife/NN/2/dobj").replace("VERB", "AUX")
    assert "have-v obj knife-n" in triples(build(text))
