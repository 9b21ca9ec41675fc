"""The back-off model's cost, and its perplexity on text that it has not seen.

python bench/backoff.py CORPUS --held-out FILE [--vectors FILE]
"""

import os
import tempfile
from pathlib import Path

import click
import numpy as np
from measure import THEMAFIT, cost

from themafit import Index

ROLES = ("agent", "patient", "instrument", "location")
_PAIRS = """
SELECT target AS verb, filler, count FROM role_counts(string_split($relations, ','))
WHERE pos_of(target) = 'v' AND pos_of(filler) = 'n' ORDER BY ALL
"""


def slot_counts(index: Index, role: str) -> dict[tuple[str, str], int]:
    relations = {row["role"]: row["relations"] for row in index.roles().to_pylist()}
    verbs, nouns, counts = index.sql(_PAIRS, {"relations": relations[role]}).to_pydict().values()
    return dict(zip(zip(verbs, nouns, strict=True), counts, strict=True))


def perplexities(index: Index, held_out: Index, role: str, vectors: Path | None) -> list[float]:
    """Events; then the base rate, interpolated counts and the model, on the same events."""
    seen, held = slot_counts(index, role), slot_counts(held_out, role)
    some_verb = max(seen, key=seen.__getitem__)[0]
    nouns = set(index.expect(role, verb=some_verb, top=None, vectors=vectors)["filler"].to_pylist())
    totals: dict[str, int] = {}
    for (verb, noun), count in seen.items():
        totals[verb] = totals.get(verb, 0) + count * (noun in nouns)
    pairs = [(verb, noun) for verb, noun in held if totals.get(verb) and noun in nouns]
    items = [{"verb": verb, "role": role, "filler": noun} for verb, noun in pairs]
    scored = index.score(items, vectors=vectors)
    surprisal = scored["surprisal"].to_numpy()
    kept = ~np.isnan(surprisal)
    weights = np.array([held[pair] for pair in pairs])[kept]
    base = 2 ** -(surprisal + scored["association"].to_numpy())
    direct = np.array([seen.get(pair, 0) / totals[pair[0]] for pair in pairs])

    def perplexity(probabilities: np.ndarray) -> float:
        return float(np.exp(-np.average(np.log(probabilities[kept]), weights=weights)))

    # The baseline gets the mixture that is best on the held-out text itself.
    mixed = min(perplexity(s * direct + (1 - s) * base) for s in np.arange(0.05, 1, 0.05))
    return [weights.sum(), perplexity(base), mixed, perplexity(2**-surprisal)]


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--held-out", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--vectors", type=click.Path(exists=True, path_type=Path))
def main(corpus: Path, held_out: Path, vectors: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["THEMAFIT_CACHE"] = str(Path(folder, "cache"))
        index, held = Index(Path(folder, "index")), Index(Path(folder, "held-out"))
        question = [THEMAFIT, "expect", index.path, "--verb", "cut", "--role", "patient"]
        question += ["--vectors", vectors] if vectors else []
        ingest = cost(THEMAFIT, "ingest", index.path, corpus)
        build = cost(*question)
        print(f"ingest: {ingest.seconds:.1f} s, {ingest.gigabytes:.2f} GB")
        print(f"build: {build.seconds:.1f} s, {build.gigabytes:.2f} GB")
        print(f"build / ingest: {build.seconds / ingest.seconds:.1f}")
        held.ingest(held_out)
        print("role\tevents\tbase rate\tinterpolated\tback-off")
        for role in ROLES:
            print(role, *(f"{x:.0f}" for x in perplexities(index, held, role, vectors)), sep="\t")


if __name__ == "__main__":
    main()
