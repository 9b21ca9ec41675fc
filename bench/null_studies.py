"""Simulated rating studies in which no condition has any effect.

Raters, items and verbs differ, both in their means and in their effects. Ratings are whole numbers
from 1 to 7. The tests import this module too.
"""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

Random = np.random.Generator
_PATIENTS = {
    "monosemous": [("good", ""), ("bad", "")],
    "polysemous": [("good", "1"), ("good", "2"), ("bad", "")],
}


def _varying(random: Random, groups: pd.Series, sd: float) -> np.ndarray:
    """A normal deviate for each group, by row."""
    codes, names = pd.factorize(groups)
    return random.normal(0, sd, len(names))[codes]


def _coded(column: pd.Series) -> np.ndarray:
    return np.where(column == column.min(), -0.5, 0.5)


def _rated(random: Random, sheet: pd.DataFrame, effects: np.ndarray) -> pd.DataFrame:
    ratings = 4 + effects + _varying(random, sheet.rater, 0.5) + random.normal(0, 0.9, len(sheet))
    return sheet.assign(rating=ratings.round().clip(1, 7))


def greenberg(random: Random, pairs: int) -> pd.DataFrame:
    """The layout of `themafit design`: ten items for each pair of verbs, ten raters for a list."""
    rows = []
    for polysemy, patients in _PATIENTS.items():
        conditions = list(product(patients, ("frequent", "rare")))
        shifts, dealt = random.permutation(pairs), random.permutation(pairs)
        for number in range(pairs):
            verb = {"verb": f"{polysemy}{number}", "verb_frequency": int(random.lognormal(8, 1))}
            for shift, ((fit, sense), frequency) in zip(shifts, conditions, strict=False):
                # Bad patients are the good ones of monosemous verbs, dealt out again.
                owner = f"monosemous{dealt[number]}" if fit == "bad" else verb["verb"] + sense
                item = {"item": len(rows), "list": (number + shift) % pairs, **verb}
                item |= {"filler": f"{owner}-{frequency}", "polysemy": polysemy, "fit": fit}
                rows.append(item | {"frequency": frequency, "sense": sense})
    sheet = pd.DataFrame(rows).merge(pd.DataFrame({"copy": range(10)}), how="cross")
    sheet["rater"] = sheet["list"] * 10 + sheet.pop("copy")
    fit, polysemy = _coded(sheet.fit), _coded(sheet.polysemy)
    effects = _varying(random, sheet.verb, 0.5) + fit * _varying(random, sheet.verb, 0.5)
    effects += _varying(random, sheet["item"], 0.4) + _varying(random, sheet.filler, 0.2)
    effects += fit * _varying(random, sheet.rater, 0.5)
    effects += polysemy * _varying(random, sheet.rater, 0.2)
    return _rated(random, sheet, effects)


def latin_square(random: Random) -> pd.DataFrame:
    """A 2 x 2 design: each of 24 raters sees each of 24 items in one of its four conditions."""
    sheet = pd.DataFrame(product(range(24), range(24)), columns=["rater", "item"])
    cell = (sheet.rater + sheet["item"]) % 4
    sheet["voice"] = np.where(cell % 2, "active", "passive")
    sheet["animacy"] = np.where(cell // 2, "animate", "inanimate")
    voice, animacy = _coded(sheet.voice), _coded(sheet.animacy)
    effects = _varying(random, sheet["item"], 0.5)
    for groups, slope in product(
        (sheet.rater, sheet["item"]), (voice, animacy, 2 * voice * animacy)
    ):
        effects += slope * _varying(random, groups, 0.4)
    return _rated(random, sheet, effects)


def triplets(random: Random) -> pd.DataFrame:
    """The layout of `themafit match`: 18 verbs with three fillers each, in three lists.

    The 18 raters disagree most about the middle condition, and its items differ most.
    """
    sheet = pd.DataFrame(product(range(18), range(18)), columns=["rater", "item"])
    sheet["condition"] = np.array(["high", "mid", "low"])[(sheet.rater + sheet["item"]) % 3]
    sheet["verb"] = "verb" + sheet["item"].astype(str)
    sheet["filler"] = sheet.verb + sheet.condition
    spread = np.where(sheet.condition == "mid", 2, 1)
    effects = _varying(random, sheet.verb, 0.3) + spread * _varying(random, sheet.filler, 0.45)
    effects += spread * _varying(random, sheet.rater.astype(str) + sheet.condition, 0.2)
    return _rated(random, sheet, effects)


def between_verbs(random: Random) -> pd.DataFrame:
    """Two classes of six verbs, with four items for a verb. Twelve raters see every item."""
    sheet = pd.DataFrame(product(range(12), range(48)), columns=["rater", "item"])
    sheet["verb"] = "verb" + (sheet["item"] // 4).astype(str)
    sheet["aspect"] = np.where(sheet["item"] < 24, "telic", "atelic")
    effects = _varying(random, sheet.verb, 0.5) + _varying(random, sheet["item"], 0.4)
    return _rated(
        random, sheet, effects + _coded(sheet.aspect) * _varying(random, sheet.rater, 0.3)
    )


DESIGNS: dict[str, Callable[[Random], pd.DataFrame]] = {
    "design-16-verbs": partial(greenberg, pairs=8),
    "latin-square": latin_square,
    "triplets": triplets,
    "between-verbs": between_verbs,
    "design-96-verbs": partial(greenberg, pairs=48),
}
