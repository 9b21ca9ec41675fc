"""The English that a language model is given. These tests need no model."""

import pytest

from themafit.scoring.lm.anchors import anchor_events
from themafit.scoring.lm.combination import FOLDER, LmWeights
from themafit.scoring.lm.english import noun_phrase
from themafit.scoring.lm.events import STYLES, LmEvent, events_of, participant, sentence
from themafit.scoring.lm.templates import FRAMES, fill
from themafit.scoring.lm.terms import CONTEXT, context_spans, pair_spans
from themafit.scoring.roles import Context, Roles


def shown(span):
    return f"{span.before}[{span.target}]{span.after}"


@pytest.mark.parametrize(
    ("noun", "indefinite", "plural"),
    [
        ("knife-n", "a knife", "knives"),
        ("axe-n", "an axe", "axes"),
        ("hour-n", "an hour", "hours"),
        ("university-n", "a university", "universities"),
        ("umbrella-n", "an umbrella", "umbrellas"),
        ("x-ray-n", "an x-ray", "x-rays"),
        ("bus-n", "a bus", "buses"),
        ("lens-n", "a lens", "lenses"),
        ("person-n", "a person", "people"),
        ("fire engine-n", "a fire engine", "fire engines"),
        ("soap-n", "soap", "soap"),
        ("scissors-n", "scissors", "scissors"),
        ("police-n", "police", "police"),
        ("mary-p", "Mary", "Mary"),
        ("she-pro", "her", "her"),
    ],
)
def test_articles_and_plurals(noun, indefinite, plural):
    assert [str(noun_phrase(noun, form)) for form in ("a", "plural")] == [indefinite, plural]


@pytest.mark.parametrize(
    ("template", "verb", "noun", "text"),
    [
        ("They {verbed} [the].", "pick up-v", "box-n", "They picked up the [box]."),
        ("{The} had been [participle].", "eat-v", "egg-n", "The egg had been [eaten]."),
        ("{The} had been [participle].", "see-v", "he-pro", "He had been [seen]."),
        ("Who {verbs}? [A].", "fly-v", "owl-n", "Who flies? An [owl]."),
        ("{Plural} like [verbing].", "swim-v", "goose-n", "Geese like [swimming]."),
        ("They {verbed} [the].", "type-v", "{verb}[the]-n", "They typed the [{verb}[the]]."),
    ],
)
def test_templates_are_filled_with_the_right_forms(template, verb, noun, text):
    assert shown(fill(template, verb, noun)) == text


def test_any_participant_can_end_the_sentence():
    everyone = [
        participant(*one)
        for one in [("agent", "chef-n"), ("patient", "fish-n"), ("location", "beach-n")]
    ]
    texts = [
        shown(sentence(STYLES[0], "fry-v", [p for p in everyone if p != last], last, masked=True))
        for last in everyone
    ]
    assert texts == [
        "The one that fried the fish on the beach was the [chef].",
        "On the beach, the chef fried the [fish].",
        "The chef fried the fish on the [beach].",
    ]


def test_items_become_events(everyday):
    roles = Roles(everyday._engine.db, {"tool": "obl:with"})
    chef, knife = participant("agent", "chef-n"), participant("obl:with", "knife-n")
    given = (("agent", "chef-n"), ("verb", "cut-v"))
    assert events_of(Context("tool", given), "knife-n", roles) == [LmEvent("cut-v", knife, (chef,))]
    assert events_of(
        Context("verb", (("agent", "chef-n"), ("tool", "knife-n"))), "cut-v", roles
    ) == [
        LmEvent("cut-v", chef, (knife,)),
        LmEvent("cut-v", knife, (chef,)),
    ]
    assert not events_of(Context("patient", given[:1]), "bread-n", roles)
    assert not events_of(Context("modifier", (("head", "bread-n"),)), "fresh-j", roles)


@pytest.mark.parametrize("kind", ["causal", "masked"])
def test_the_weights_have_an_entry_for_each_term(kind):
    """If this fails, the templates have changed: run tools/fit_lm.py."""
    weights, masked = LmWeights.read(FOLDER / f"{kind}.json"), kind == "masked"
    events = {event.candidate.frame: event for event in anchor_events()}
    for frame in FRAMES:
        terms = len(pair_spans(*events[frame][:2], masked=masked))
        assert weights.scales[frame].shape[1] == len(weights.of_frame[frame]) - 1 == terms
    assert weights.scales[CONTEXT].shape[1] == len(context_spans(events["agent"], masked=masked))
