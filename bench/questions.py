"""Every question, through the command line and from Python, on three sizes of index."""

import os
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product, zip_longest
from pathlib import Path
from statistics import median
from typing import Any

from ingestion import ingest
from inputs import SHARED, Inputs
from measure import START_UP, THEMAFIT, against, cost, heading, quick, row, seconds

import themafit

REPEATS, MANY_ITEMS = 7, 100_000


@dataclass
class Words:
    """Drawn at random from the words that stimuli are made of."""

    verb: str
    noun: str
    sheet: Path


@dataclass
class Question:
    name: str
    target: float | None  # times start-up, on the reference index
    growth: float  # the most that the large index may take, in times the reference
    command: Callable[[Words], list[object]]
    call: Callable[[themafit.Index, Words], object]


def _sql(view: str) -> Question:
    query = f"FROM {view} WHERE target = $w AND relation = 'obj' ORDER BY count DESC LIMIT 20"
    return Question(
        f"`sql`, one word in `{view}`",
        1.5,
        2,
        lambda w: ["sql", query, "-p", f"w={w.verb}"],
        lambda index, w: index.sql(query, {"w": w.verb}),
    )


def _with_method(name: str, target: float, method: str) -> Question:
    if name == "score":
        return Question(
            f"`score`, one item, {method}",
            target,
            12,
            lambda w: ["score", w.sheet, "--method", method],
            lambda index, w: index.score(w.sheet, method=method),
        )
    return Question(
        f"`expect`, {method}",
        target,
        12,
        lambda w: ["expect", "--verb", w.verb, "--role", "patient", "--method", method],
        lambda index, w: index.expect("patient", verb=w.verb, method=method),
    )


UNCACHED = [
    Question("`info`", 1.5, 2, lambda w: ["info"], lambda index, w: index.info()),
    Question(
        "`fillers`",
        1.5,
        2,
        lambda w: ["fillers", w.verb[:-2], "--role", "patient"],
        lambda index, w: index.fillers(w.verb[:-2], "patient"),
    ),
    Question(
        "`sketch`", 1.5, 2, lambda w: ["sketch", w.noun], lambda index, w: index.sketch(w.noun)
    ),
    *map(_sql, ("triples", "plmi", "top_fillers")),
    _with_method("score", 3, "centroid"),
    Question(
        "`clusters`", None, 12, lambda w: ["clusters", w.verb], lambda i, w: i.clusters(w.verb)
    ),
]
CACHED = [
    _with_method("score", 3, "backoff"),
    _with_method("expect", 4, "backoff"),
    _with_method("expect", 4, "centroid"),
    Question("`similar`", 4, 12, lambda w: ["similar", w.noun], lambda i, w: i.similar(w.noun)),
]


def _vocabulary(index: Path, relation: str, pos: str, size: int) -> list[str]:
    query = """
    SELECT target FROM links WHERE relation = $r AND ends_with(target, $pos)
        AND target NOT LIKE '% %'
    GROUP BY target ORDER BY sum(count) DESC, target LIMIT $size
    """
    found = themafit.Index(index).sql(query, {"r": relation, "pos": pos, "size": size})
    return list(found["target"].to_pylist())


def _sheet(path: Path, items: list[tuple[str, str]], agents: Sequence[str] = ()) -> Path:
    lines = (f"{a}\t{v}\tpatient\t{n}\n" for (v, n), a in zip_longest(items, agents, fillvalue=""))
    path.write_text("agent\tverb\trole\tfiller\n" + "".join(lines))
    return path


class Session:
    def __init__(self, inputs: Inputs, seed: int) -> None:
        self.work, chance = inputs.work, random.Random(seed)
        ingest(self.work / "index-small", inputs.small())
        if not (self.work / "index-reference").exists():
            ingest(self.work / "index-reference", inputs.reference())
        paths = (self.work / f"index-{size}" for size in ("small", "reference", "large"))
        self.indexes = [path for path in paths if path.exists()]
        verbs = _vocabulary(self.indexes[0], "obj", "-v", 400)
        nouns = _vocabulary(self.indexes[0], "obj-1", "-n", 1500)
        pairs = zip(chance.sample(verbs, REPEATS), chance.sample(nouns, REPEATS), strict=True)
        self.words = [
            Words(*p, _sheet(self.work / f"item-{n}.tsv", [p])) for n, p in enumerate(pairs)
        ]
        verbs = _vocabulary(self.indexes[1], "obj", "-v", 2000)
        nouns = _vocabulary(self.indexes[1], "obj-1", "-n", 10_000)
        items = [(chance.choice(verbs), chance.choice(nouns)) for _ in range(MANY_ITEMS)]
        agent_of = {verb: chance.choice(nouns) for verb in verbs}
        agents = [agent_of[verb] for verb, _ in items]
        self.many = {
            "2,000 verbs": _sheet(self.work / "many.tsv", items),
            "2,000 pairs of agent and verb": _sheet(self.work / "pairs.tsv", items, agents),
            "the same, typed without suffixes": _sheet(
                self.work / "typed.tsv",
                [(verb[:-2], noun[:-2]) for verb, noun in items],
                [agent[:-2] for agent in agents],
            ),
        }
        self.start_up = median(quick(*START_UP) for _ in range(9))

    def _times(self, index: Path, question: Question) -> tuple[float, float]:
        """The machine's speed drifts, so each command is set against a start-up just before it."""
        ratios, inside = [], []
        with themafit.Index(index) as opened:
            for words in self.words:
                name, *rest = question.command(words)
                start_up = quick(*START_UP)
                ratios.append(quick(THEMAFIT, name, index, *rest) / start_up)
                inside.append(seconds(lambda w=words: question.call(opened, w)))  # type: ignore[misc]
        return median(ratios), median(inside)

    def ask(self, question: Question) -> None:
        times = [self._times(index, question) for index in self.indexes]
        ratio = times[1][0]
        cells: list[Any] = [question.name, times[0][0], ratio]
        cells += [
            against(ratio, question.target) if question.target else "",
            f"{times[1][1] * 1000:.0f}",
        ]
        if len(times) == 3:
            growth = times[2][0] / ratio
            cells += [growth, against(growth, question.growth)]
        row(*cells)

    def once(self, name: str, target: float | None, *command: object) -> None:
        found = [cost(THEMAFIT, command[0], index, *command[1:]) for index in self.indexes]
        ratios = [one.seconds / self.start_up for one in found]
        costs = "; large: ".join(
            f"{one.seconds:.1f} s, {one.gigabytes:.1f} GB" for one in found[1:]
        )
        cells: list[Any] = [f"{name} ({costs})"]
        cells += [*ratios[:2], against(ratios[1], target) if target else "", ""]
        row(
            *cells,
            *([ratios[2] / ratios[1], against(ratios[2] / ratios[1], 12)] if ratios[2:] else []),
        )


def questions(inputs: Inputs, seed: int) -> None:
    shutil.rmtree(cache := inputs.work / "cache", ignore_errors=True)
    os.environ.update(THEMAFIT_CACHE=str(cache), THEMAFIT_DATA=str(SHARED / "gold"))
    session = Session(inputs, seed)
    heading(
        f"Questions, in times start-up ({session.start_up:.2f} s)",
        *("what", "small", "reference", "target", "from Python, ms", "large / reference", "target"),
    )
    ratio = median(quick(THEMAFIT, "--help") / quick(*START_UP) for _ in range(REPEATS))
    row("`--help`", "", ratio, against(ratio, 1))
    for question in UNCACHED:
        session.ask(question)
    sets = ("pado", "mcrae", "greenberg-all")
    session.once(
        "`eval` of three sets, centroid, nothing cached", 10, "eval", *sets, "--method", "centroid"
    )
    session.once("building the vector space", None, "similar", session.words[0].noun)
    session.once("building the back-off model", None, "score", session.words[0].sheet)
    for question in CACHED:
        session.ask(question)
    heading(
        f"`score` of {MANY_ITEMS:,} items",
        *("given", "method", "items a second after start-up", "target"),
    )
    for (given, sheet), method in product(session.many.items(), ("backoff", "centroid")):
        command = ("score", session.indexes[1], sheet, "--method", method, "--format", "tsv")
        rate = MANY_ITEMS / (min(quick(THEMAFIT, *command) for _ in range(2)) - session.start_up)
        row(given, method, f"{rate:,.0f}", against(rate, 20_000, at_least=True))


def products(inputs: Inputs) -> None:
    """What is made once from an index."""
    shutil.rmtree(cache := inputs.work / "cache", ignore_errors=True)
    os.environ.update(THEMAFIT_CACHE=str(cache), THEMAFIT_DATA=str(SHARED / "gold"))
    heading(
        "Reports and exports, from the reference index",
        "what",
        "s",
        "peak GB",
        "times `ingest`",
        "target",
    )
    index, out = inputs.work / "index-reference", inputs.work / "out"
    ingesting = ingest(index, inputs.reference()).seconds
    shutil.rmtree(out, ignore_errors=True)
    commands: dict[str, tuple[float | None, list[object]]] = {
        "`reproduce chersoni2017`": (3, ["reproduce", index, "chersoni2017", "-o", out / "c"]),
        "`reproduce greenberg2015`": (3, ["reproduce", index, "greenberg2015", "-o", out / "g"]),
        "`design`": (None, ["design", index, "-o", out / "d"]),
        "`verify`": (None, ["verify", index]),
        "`export` to DuckDB": (None, ["export", index, out / "a.duckdb"]),
        "`export` to Parquet": (None, ["export", index, out / "parquet"]),
        "`import` of that": (None, ["import", out / "imported", out / "parquet"]),
        "`merge` into a new index": (None, ["merge", out / "merged", index]),
        "`sql`, all triples as TSV": (None, ["sql", index, "FROM triples", "--format", "tsv"]),
    }
    for name, (target, command) in commands.items():
        ratio = (found := cost(THEMAFIT, *command)).seconds / ingesting
        row(name, found.seconds, found.gigabytes, ratio, against(ratio, target) if target else "")
