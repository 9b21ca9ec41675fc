"""Choosing the language of each file of an ingest, and reporting the choice."""

import logging
from collections import Counter
from collections.abc import Iterable

from ..schema.languages import UNDETERMINED, load_language
from .extract.identification import certain_language, likely_language
from .read.sources import Source

log = logging.getLogger("themafit")


def _report(choices: Counter[tuple[str, str]], of_corpus: set[str]) -> None:
    reported: set[str] = set()
    for (code, how), _ in choices.most_common():
        if code in reported:
            continue
        reported.add(code)
        files = sum(count for (other, _), count in choices.items() if other == code)
        language = load_language(code)
        which = f" ({files:,} file{'s' * (files != 1)})" if files < choices.total() else ""
        if code == UNDETERMINED:
            log.warning(
                "The language was not identified%s, so only the universal rules and the roles "
                "agent and patient apply. Name it with --language.",
                which,
            )
        elif not language.name:
            log.warning(
                "Language: %s, %s%s. It has no rules of its own, so only the universal rules and "
                "the roles agent and patient apply.",
                *(code, how, which),
            )
        else:
            log.info("Language: %s, %s%s", language, how, which)
    if len(codes := of_corpus | {code for code, _ in choices}) > 1:
        log.warning(
            "The corpus mixes languages (%s). To keep their words apart, give each a --corpus.",
            ", ".join(sorted(codes)),
        )


def _commonest_candidate(sources: list[Source]) -> list[str]:
    """Return the language that fits the most of several short files, unless there is a tie."""
    votes = Counter(code for source in sources for code in source.evidence.candidates)
    leaders = [code for code in votes if votes[code] == max(votes.values())]
    return leaders if len(leaders) == 1 and len(sources) > 1 else []


def choose_languages(sources: list[Source], named: str | None, of_corpus: Iterable[str]) -> None:
    """Set each source's language: the one named, or else the one that its file shows."""
    of_corpus = set(filter(None, of_corpus))
    found = [
        (named, "as named") if named else certain_language(source.file.name, source.evidence)
        for source in sources
    ]
    nearby = [code for code, _ in Counter(one[0] for one in found if one).most_common()]
    nearby = nearby + sorted(of_corpus) or _commonest_candidate(sources)
    choices: Counter[tuple[str, str]] = Counter()
    for source, certain in zip(sources, found, strict=True):
        choice = certain or likely_language(source.file.name, source.evidence, nearby)
        source.language = choice[0]
        choices[choice] += 1
    _report(choices, of_corpus)
