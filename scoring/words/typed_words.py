"""Taking a typed word or phrase apart, before any corpus is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...schema.words import split_word
from ...stimuli.inflection import english_lemmas
from .cues import ENGLISH, OWN_PARTICIPLES, Cues

# Characters without a width, and the HTML with which experiment software marks a word.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]|</?(?:[biu]|em|strong|(?:span|font)[^<>]*)>")
# Punctuation, quotation marks, and the signs that mark a critical word or a region.
_MARKS = ".,;:!?…\"'“”„‘’«»‹›()[]{}<>*_/|^~¿¡。、—–-"
_CONTRACTED = {"won't": "will", "can't": "can", "shan't": "shall", "cannot": "can"}
_PLAIN_SPACE = re.compile(r"[ \t\r\n]+")


class Spelling(NamedTuple):
    """One lemma or form to look for."""

    phrase: str
    by_head: bool = False  # words with a meaning were left out
    preposition: str = ""  # that followed the verb, as in a relation's name: `out_of`


@dataclass(slots=True, eq=False)
class Typed:
    """What a user typed for a word of some part of speech."""

    written: str  # with single spaces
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
        if self.text == self.head and self.text.isalpha():
            return [Spelling(self.text)]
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
    visible = _INVISIBLE.sub("", text) or text
    written = " ".join(visible.split())
    lower = cues.language.lower
    lemma, suffix = split_word(lower(written))
    if suffix:  # may hold any kind of space, as the corpus's own lemmas may
        lemma = split_word(_PLAIN_SPACE.sub(" ", lower(text)).strip(" "))[0]
        cased = tokens = [token for token in lemma.split(" ") if token]
    else:
        lemma = _PLAIN_SPACE.sub(" ", lower(visible).strip())
        cased = _tokens(written, cues)
        tokens = [lower(token) for token in cased]
    typed = Typed(written, lemma, suffix or pos, " ".join(tokens) or lemma, tagged=bool(suffix))
    if tokens and typed.pos == "v":
        typed.capitalised = written[0].isupper()
        _read_verb_phrase(typed, " ".join(tokens).replace("_", " ").split() or tokens, cues)
    elif tokens and typed.pos == "n":
        _read_noun_phrase(typed, tokens, cased, cues)
    elif tokens:
        typed.head, typed.negation = tokens[-1], _negation(tokens[:-1], cues)
    return typed


def _tokens(written: str, cues: Cues) -> list[str]:
    """Split at spaces and after an elided article (l'eau), and drop the punctuation."""
    parts = written.replace("’", "'").split()
    tokens = [token for part in parts if (token := part.strip(_MARKS))]
    if tokens:
        article, apostrophe, rest = tokens[0].partition("'")
        if rest and article.lower() + apostrophe in cues.determiners:
            tokens[:1] = [article + apostrophe, rest]
    return tokens


def _negation(tokens: Sequence[str], cues: Cues) -> str:
    return next((token for token in tokens if token in cues.negations), "")


def _read_noun_phrase(typed: Typed, tokens: list[str], cased: Sequence[str], cues: Cues) -> None:
    """[preposition] [determiners] modifiers head [a phrase or clause]."""
    last, before = len(tokens) - 1, 0
    while before < last and tokens[before] in cues.prepositions:
        before += 1
    start = before
    while start < last and _is_determiner(tokens, start, start > before, cues):
        start += 1
    if start == before == 1 and tokens[0] in cues.particles:  # down payment
        start = before = 0
    end = next((at for at in range(start + 1, last) if _follows_head(tokens[at], cues)), last + 1)
    if cues is ENGLISH and end - 1 == last:
        tokens[last] = tokens[last].removesuffix("'s") or tokens[last]
    head = tokens[end - 1]
    parts = _parts(head)  # mother-in-law
    inner = next((at for at in range(1, len(parts) - 1) if parts[at] in cues.prepositions), None)
    written = cased[end - 1]
    typed.core, typed.head = " ".join(tokens[start:]), parts[inner - 1] if inner else head
    typed.has_determiner, typed.negation = start > before, _negation(tokens[:start], cues)
    typed.capitalised = written[0].isupper() and written[1:2].islower()  # not CDs or T-shirt
    typed.preposition = "_".join(tokens[:before])


def _follows_head(token: str, cues: Cues) -> bool:
    starts_phrase = token in cues.prepositions or token in cues.clause_starters
    return starts_phrase or (token in cues.determiners and cues is ENGLISH)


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


def _read_verb_phrase(typed: Typed, tokens: list[str], cues: Cues) -> None:
    """[auxiliaries, negation, adverbs] [a verb and `to`] verb [particle, preposition and more]."""
    tokens = _expanded(tokens, cues)
    typed.negation = _negation(tokens, cues)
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
    typed.core, typed.head, typed.passive = " ".join([*adverbs, *main]), " ".join(main), passive
    if auxiliary:
        typed.verb_form = "base" if auxiliary in cues.before_base_form else "inflected"


def _starts_complement(rest: Sequence[str], cues: Cues) -> bool:
    """Whether these words follow a main verb, as in `got off` or `had a`, and no auxiliary."""
    if rest[0] == "to":
        return len(rest) == 1 or rest[1] in cues.determiners
    return rest[0] in cues.determiners or (rest[0] in cues.prepositions and rest[0] != "like")


def inflected_part(phrase: str, pos: str) -> tuple[str, str]:
    """Split off what follows a verb: `picked up` is a form of `pick up-v` by its first word."""
    form, space, particle = phrase.partition(" ") if pos == "v" else (phrase, "", "")
    return form, space + particle
