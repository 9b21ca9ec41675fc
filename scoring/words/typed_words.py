"""Taking a typed word or phrase apart, before any corpus is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ...schema.words import normalise, split_word
from ...stimuli.inflection import english_lemmas
from .cues import ENGLISH, OWN_PARTICIPLES, Cues

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
# Punctuation, quotation marks, and the signs that mark a critical word or a region.
_MARKS = ".,;:!?…\"'“”„‘’«»‹›()[]{}<>*_/|^~¿¡。、—–-"
_CONTRACTED = {"won't": "will", "can't": "can", "shan't": "shall", "cannot": "can"}
MOST_TOKENS = 40


class Spelling(NamedTuple):
    """One lemma or form to look for."""

    phrase: str
    by_head: bool = False  # words with a meaning were left out
    preposition: str = ""  # that followed the verb, as in a relation's name: `out_of`


@dataclass(frozen=True, slots=True)
class Typed:
    """What a user typed for a word of some part of speech."""

    text: str  # all of it, in lower case and without a suffix
    pos: str
    core: str  # without punctuation, determiners, auxiliaries and a leading preposition
    head: str = ""  # the word that decides the meaning; of a verb, with all that follows it
    tagged: bool = False  # the user wrote the suffix, and so means exactly this lemma
    has_determiner: bool = False
    capitalised: bool = False
    preposition: str = ""  # that came before a noun
    negation: str = ""
    passive: bool = False
    verb_form: Literal["base", "inflected", None] = None  # as an auxiliary shows

    def spellings(self) -> list[Spelling]:
        """What to look for, best first."""
        parts = _parts(self.core)
        whole = [self.text, self.core, *(glue.join(parts) for glue in (" ", "-", ""))]
        found = [Spelling(phrase) for phrase in whole]
        head, *tail = self.head.split(" ")
        if self.pos != "v":
            last = _parts(head)[-1:]
            found += [Spelling(phrase, True) for phrase in (head, *last)]
        else:
            cut = self.head != " ".join(parts)
            found.append(Spelling(self.head, cut))
            for size in (1, 0):  # with a particle, and without
                if rest := tail[size:]:
                    found.append(Spelling(" ".join([head, *tail[:size]]), cut, "_".join(rest)))
            shorter = (" ".join([head, *tail[:1]]), head, *_parts(head)[-1:])
            found += [Spelling(phrase, True) for phrase in shorter]
        distinct = {(one.phrase, one.preposition): one for one in reversed(found) if one.phrase}
        return sorted(distinct.values(), key=found.index)

    def classes(self) -> tuple[str, ...]:
        """The parts of speech that it may have: a noun's slot also takes pronouns and names."""
        return ("n", "pro", "p") if self.pos == "n" and not self.tagged else (self.pos,)


def _parts(phrase: str) -> list[str]:
    return [part for part in re.split(r"[ _-]", phrase) if part]


def read_typed(text: str, pos: str, cues: Cues) -> Typed:
    """Take apart what was typed for a slot that asks for this part of speech."""
    written = " ".join(_INVISIBLE.sub("", text).split())
    lemma, suffix = split_word(normalise(written))
    if suffix:  # may hold any kind of space, as the corpus's own lemmas may
        lemma = split_word(re.sub(r"[ \t\r\n]+", " ", normalise(text)).strip(" "))[0]
    pos = suffix or pos
    cased = [token for part in written.replace("’", "'").split() if (token := part.strip(_MARKS))]
    tokens = [normalise(token) for token in cased[:MOST_TOKENS]]
    if suffix:
        tokens = [token for token in lemma.split(" ") if token]
    typed = Typed(lemma, pos, " ".join(tokens) or lemma, tagged=suffix is not None)
    if not tokens:
        return typed
    if pos == "v":
        typed = replace(typed, capitalised=written[0].isupper())
        return _verb_phrase(typed, " ".join(tokens).replace("_", " ").split() or tokens, cues)
    if pos == "n":
        return _noun_phrase(typed, tokens, tokens if suffix else cased, cues)
    negation = next((token for token in tokens[:-1] if token in cues.negations), "")
    return replace(typed, head=tokens[-1], negation=negation)


def _noun_phrase(typed: Typed, tokens: list[str], cased: Sequence[str], cues: Cues) -> Typed:
    """[preposition] [determiners] modifiers head [a phrase or clause]."""
    last, before = len(tokens) - 1, 0
    while before < last and tokens[before] in cues.prepositions:
        before += 1
    start = before
    while start < last and _is_determiner(tokens, start, start > before, cues):
        start += 1
    if start == before == 1 and tokens[0] in cues.particles:  # down payment
        start = before = 0
    after_head = cues.prepositions | cues.clause_starters | cues.determiners
    end = next((at for at in range(start + 1, last) if tokens[at] in after_head), last + 1)
    if cues is ENGLISH and end - 1 == last:
        tokens[last] = tokens[last].removesuffix("'s") or tokens[last]
    head = tokens[end - 1]
    parts = _parts(head)  # mother-in-law
    inner = next((at for at in range(1, len(parts) - 1) if parts[at] in cues.prepositions), None)
    written = cased[end - 1]
    return replace(
        typed,
        core=" ".join(tokens[start:]),
        head=parts[inner - 1] if inner else head,
        has_determiner=start > before,
        capitalised=written[0].isupper() and written[1:2].islower(),  # not CDs or T-shirt
        preposition="_".join(tokens[:before]),
        negation=next((token for token in tokens[:start] if token in cues.negations), ""),
    )


def _is_determiner(tokens: Sequence[str], at: int, follows_one: bool, cues: Cues) -> bool:
    token = tokens[at]
    return (
        token in cues.determiners
        or token in cues.negations
        or token.isdigit()
        or (token == "of" and follows_one)
        or (token in cues.quantities and tokens[at + 1] == "of")
    )


def _is_adverb(token: str, cues: Cues) -> bool:
    if cues is ENGLISH and token.endswith("ly"):
        return not english_lemmas(token, "v")  # fly, apply
    return token in cues.adverbs


def _is_only_base_form(token: str) -> bool:
    return token not in OWN_PARTICIPLES and english_lemmas(token, "v") == [token]


def _expanded(tokens: list[str], cues: Cues) -> list[str]:
    """`didn't` as `did not`."""
    if cues is not ENGLISH:
        return tokens
    expanded = []
    for token in tokens:
        negated = token.endswith("n't") or token == "cannot"
        expanded += [_CONTRACTED.get(token, token[:-3]), "not"] if negated else [token]
    return expanded


def _verb_phrase(typed: Typed, tokens: list[str], cues: Cues) -> Typed:
    """[auxiliaries, negation, adverbs] [a verb and `to`] verb [particle, preposition and more]."""
    tokens = _expanded(tokens, cues)
    negation = next((token for token in tokens if token in cues.negations), "")
    tokens = [token for token in tokens if token not in cues.negations] or tokens
    auxiliaries = cues.before_base_form | cues.before_participle | cues.passive_auxiliaries
    start, auxiliary, adverbs = 0, "", []
    while start < len(tokens) - 1 and not _starts_complement(tokens[start + 1 :], cues):
        token = tokens[start]
        if token in cues.before_participle and _is_only_base_form(tokens[start + 1]):
            break  # had lunch
        if token in auxiliaries:
            auxiliary = token
        elif _is_adverb(token, cues) or (tokens[start + 1] == "to" and cues is ENGLISH):
            adverbs.append(token)  # quickly cut, tried to cut
        else:
            break
        start += 1
    main = tokens[start:]
    passive = auxiliary in cues.passive_auxiliaries and not main[0].endswith("ing")
    if (
        len(main) > 1
        and main[-1] == "by"
        and (passive or main[0].endswith("en"))
        and cues is ENGLISH
    ):
        main, passive = main[:-1], True
    form: Literal["base", "inflected"] = (
        "base" if auxiliary in cues.before_base_form else "inflected"
    )
    return replace(
        typed,
        core=" ".join([*adverbs, *main]),
        head=" ".join(main),
        negation=negation,
        passive=passive,
        verb_form=form if auxiliary else None,
    )


def _starts_complement(rest: Sequence[str], cues: Cues) -> bool:
    """Whether these words follow a main verb, as in `got off` or `had a`, and no auxiliary."""
    if rest[0] == "to":
        return len(rest) == 1 or rest[1] in cues.determiners
    return rest[0] in cues.determiners or (rest[0] in cues.prepositions and rest[0] != "like")


def inflected_part(phrase: str, pos: str) -> tuple[str, str]:
    """Split off what follows a verb: `picked up` is a form of `pick up-v` by its first word."""
    form, space, particle = phrase.partition(" ") if pos == "v" else (phrase, "", "")
    return form, space + particle
