"""Choosing sets of fillers, one at each level, that match within the tolerances."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .candidates import Candidates
from .nouns import Array, Nouns
from .options import HIGH, MID, MatchOptions

_BEAM = 300
_CROSSED_BEAM = 3000
_COST_OF_DISTANCE = 0.2
_COST_OF_A_REPEAT = 100  # every verb gets a set before any gets another


@dataclass(frozen=True)
class FillerSet:
    """One item of the study: a frame, and its noun at each level."""

    candidates: Candidates
    nouns: dict[str, int]
    block: int  # the sets of one block share their nouns; without crossing, each is its own


def choose_sets(
    found: Sequence[Candidates], nouns: Nouns, options: MatchOptions, wanted: int, per_frame: int
) -> list[FillerSet]:
    """Up to `wanted` sets, the clearest first. A frame gets at most `per_frame` of them."""
    is_used = np.zeros(len(nouns.lemmas), bool)
    used_by = [is_used.copy() if options.reuse else is_used for _ in found]
    served = [0] * len(found)
    # A frame's cost can only rise as nouns are taken, so it is worked out again only at the top.
    queue = [(-np.inf, at) for at in range(len(found))]
    chosen: list[FillerSet] = []
    while queue and len(chosen) < wanted:
        _, at = heapq.heappop(queue)
        if not (best := _best_set(found[at], nouns, used_by[at])):
            continue
        cost = best[0] + found[at].frame.cost + _COST_OF_A_REPEAT * served[at]
        if not queue or cost <= queue[0][0]:
            fillers = dict(zip(found[at].nouns, best[1].tolist(), strict=True))
            chosen.append(FillerSet(found[at], fillers, len(chosen)))
            used_by[at][best[1]] = True
            served[at] += 1
        if served[at] < per_frame:
            heapq.heappush(queue, (cost, at))
    return chosen


def _best_set(candidates: Candidates, nouns: Nouns, is_used: Array) -> tuple[float, Array] | None:
    """A beam search that adds one level at a time, from the one with the fewest candidates."""
    levels = sorted(candidates.nouns, key=lambda level: len(candidates.nouns[level]))
    sets, costs = np.empty((1, 0), np.intp), np.zeros(1)
    for level in levels:
        rows = candidates.nouns[level]
        added = np.where(is_used[rows], np.inf, candidates.costs[level])
        added = added + _cost_beside(nouns, levels, sets, level, rows)
        sets, costs = _extended(sets, costs[:, None] + added, _BEAM)
        sets[:, -1] = rows[sets[:, -1]]
    if not len(sets):
        return None
    return float(costs[0]), sets[0, [levels.index(level) for level in candidates.nouns]]


def _cost_beside(
    nouns: Nouns, levels: Sequence[str], sets: Array, level: str, rows: Array
) -> Array:
    """The cost of adding each noun at this level to each set, whose columns are `levels`."""
    total = _mismatch(nouns, sets, rows)
    for other, members in zip(levels, sets.T, strict=False):
        if {other, level} == {HIGH, MID}:
            total += nouns.sense_shifts(members, rows)
    return total


def _mismatch(nouns: Nouns, sets: Array, rows: Array) -> Array:
    """The cost of adding each noun to each set: infinite if it is there, or does not match."""
    total = np.zeros((len(sets), len(rows)))
    for member in sets.T[:, :, None]:
        total += np.where(member == rows, np.inf, _COST_OF_DISTANCE * nouns.distances(member, rows))
    return total


def _extended(sets: Array, costs: Array, most: int) -> tuple[Array, Array]:
    """The cheapest ways to add a column of `costs` to a set, which is its row."""
    rows, columns = np.nonzero(np.isfinite(costs))
    best = np.argsort(costs[rows, columns], kind="stable")[:most]
    return np.column_stack([sets[rows[best]], columns[best]]), costs[rows[best], columns[best]]


def choose_crossed_sets(
    found: Sequence[Candidates], nouns: Nouns, options: MatchOptions, wanted: int
) -> list[FillerSet]:
    """Blocks of as many verbs and nouns as there are levels, in which each noun has every level.

    A member of a block is a verb with its noun at the first level. The verb has the next member's
    noun at the second level, and so on around the block.
    """
    levels = sorted(options.levels, key=lambda level: sum(len(c.nouns[level]) for c in found))
    pool = np.unique(np.concatenate([each.nouns[levels[0]] for each in found]))
    costs = np.full((len(levels), len(found), len(nouns.lemmas)), np.inf, np.float32)
    for at, each in enumerate(found):
        for place, level in enumerate(levels):
            costs[place, at, each.nouns[level]] = each.costs[level] + each.frame.cost / len(levels)
    frames, own = np.nonzero(np.isfinite(costs[0][:, pool]))
    own, is_free = pool[own], np.ones(len(frames), bool)
    chosen: list[FillerSet] = []
    while len(chosen) < wanted:
        free = np.flatnonzero(is_free)
        blocks = free[_crossed_blocks(costs, frames[free], own[free], nouns)]
        if not len(blocks):
            break
        for block in blocks:
            if len(chosen) < wanted and is_free[block].all():
                number = len(chosen) // len(levels)
                for turn, member in enumerate(block):
                    fillers = dict(zip(levels, np.roll(own[block], -turn).tolist(), strict=True))
                    ordered = {level: fillers[level] for level in options.levels}
                    chosen.append(FillerSet(found[frames[member]], ordered, number))
                is_free &= ~np.isin(frames, frames[block])
                is_free &= options.reuse | ~np.isin(own, own[block])
    return chosen


def _crossed_blocks(costs: Array, frames: Array, own: Array, nouns: Nouns) -> Array:
    """Rows of members that form a block, cheapest first. `costs` is by level, frame and noun."""
    blocks, totals = np.empty((1, 0), np.intp), np.zeros(1)
    for size in range(len(costs)):
        added = totals[:, None] + costs[0, frames, own] + _mismatch(nouns, own[blocks], own)
        for place, member in enumerate(blocks.T[:, :, None]):
            added += (
                costs[size - place, frames[member], own] + costs[place - size, frames, own[member]]
            )
            added[frames[member] == frames] = np.inf
        blocks, totals = _extended(blocks, added, _CROSSED_BEAM)
    return blocks


def alternatives(
    chosen: FillerSet, level: str, nouns: Nouns, taken: set[int], most: int = 3
) -> list[str]:
    """Unused nouns that could replace a set's filler, and still match its others."""
    rows, costs = chosen.candidates.nouns[level], chosen.candidates.costs[level]
    others = {name: row for name, row in chosen.nouns.items() if name != level}
    costs = (
        costs + _cost_beside(nouns, list(others), np.array([[*others.values()]]), level, rows)[0]
    )
    ranked = (int(rows[at]) for at in np.argsort(costs, kind="stable") if np.isfinite(costs[at]))
    return [nouns.lemmas[row] for row in ranked if row not in taken][:most]
