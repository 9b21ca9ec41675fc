"""The demo's corpus: model-written events, put into sentences with their UD parses."""

import random
from collections.abc import Iterator
from pathlib import Path

SENTENCES_PER_EVENT = 24
Token = tuple[str, str, str, str, str]  # form, lemma, tag, whose dependent, label


def _noun(word: str, label: str, preposition: str = "") -> list[Token]:
    marker = [(preposition, preposition, "ADP", label + word, "case")] if preposition else []
    return [
        *marker,
        ("the", "the", "DET", label + word, "det"),
        (word, word, "NOUN", "verb", label),
    ]


def _conllu(tokens: list[Token]) -> str:
    ids = {"verb" if t[4] == "root" else t[4] + t[1]: n for n, t in enumerate(tokens, 1)}
    forms = [tokens[0][0].capitalize(), *(token[0] for token in tokens[1:])]
    rows = (
        f"{n}\t{form}\t{lemma}\t{tag}\t_\t_\t{ids.get(head, 0)}\t{label}\t_\t_\n"
        for n, (form, (_, lemma, tag, head, label)) in enumerate(zip(forms, tokens, strict=True), 1)
    )
    return f"# text = {' '.join(forms[:-1])}.\n{''.join(rows)}\n"


def _sentences(event: str, chance: random.Random) -> Iterator[str]:
    (agent,), (verb, past, participle), patients, tools, places = map(str.split, event.split("|"))

    def pick(words: list[str]) -> str:
        # Only random() is promised to give the same numbers in every Python.
        return words[int(len(words) * chance.random() ** 1.7)]

    for number in range(SENTENCES_PER_EVENT):
        if number % 6:
            tokens = [*_noun(agent, "nsubj"), (past, verb, "VERB", "", "root")]
            tokens += _noun(pick(patients), "obj")
        else:
            tokens = [
                *_noun(pick(patients), "nsubj:pass"),
                ("was", "be", "AUX", "verb", "aux:pass"),
            ]
            tokens += [(participle, verb, "VERB", "", "root"), *_noun(agent, "obl:agent", "by")]
        if tools and chance.random() < 0.4:
            tokens += _noun(pick(tools), "obl", "with")
        if chance.random() < 0.4:
            tokens += _noun(pick(places), "obl", "in")
        yield _conllu([*tokens, (".", ".", "PUNCT", "verb", "punct")])


def _text_of(line: str, chance: random.Random) -> str:
    if line.startswith("["):
        genre = line.strip("[]")
        return f"# newdoc id = {genre}-1\n# meta::genre = {genre}\n"
    return "".join(_sentences(line, chance))


def write_corpus(path: Path) -> None:
    """Write the corpus as CoNLL-U, the same every time."""
    chance = random.Random(0)
    lines = Path(__file__).with_name("events.txt").read_text(encoding="utf-8").splitlines()
    text = "".join(_text_of(line, chance) for line in lines if not line.startswith("#"))
    path.write_bytes(("# Model-written for themafit's demo; not real text.\n" + text).encode())
