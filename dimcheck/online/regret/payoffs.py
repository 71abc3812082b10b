"""What a law of outcomes is worth, by following it forwards. It takes nothing from the searches."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from dimcheck.clock import check_time
from dimcheck.online.regret.scores import (
    TooLarge,
    Values,
    holding,
    least_in_rows,
    smallest_int_type,
    unique_rows,
)
from dimcheck.tables.cells import Ints, concatenated_ranges

_MOST_BYTES = 1 << 26
_MOST_PATHS = 1 << 21


class Level(NamedTuple):
    """The steps that a law can be at in one round. Each has an instance, and a run of outcomes."""

    instances: Ints
    sizes: Ints
    """How many outcomes each step has. The other fields have an entry for each outcome."""
    codes: Ints
    weights: Ints
    """In proportion to the chances within a step."""
    following: Ints
    """The step of the next round."""

    @property
    def starts(self) -> Ints:
        starts: Ints = np.cumsum(self.sizes) - self.sizes
        return starts


def expected_maximum(levels: Sequence[Level], table: Ints, centred: bool) -> Fraction:
    """E max_h sum_t (risk_t - loss_t(h)), where `table[x, h]` is the code that h gives to x.

    The risk, given the past, is h's own if `centred`: that is Theorem 1's martingale term. Otherwise it is
    that of the likeliest label, which gives the regret of a learner who knows the law.

    Paths are merged when they reach one step with the concepts equally far behind the leader. Gaps are cut
    off at what the rounds left can close: 1 each, and if `centred`, the difference of two labels' chances.
    """
    totals = [np.add.reduceat(level.weights, level.starts, dtype=np.int64) for level in levels]
    scales = [math.lcm(*np.unique(total).tolist()) for total in totals]
    if (unit := math.lcm(*scales)) * (len(levels) + 1) >= 1 << 61:
        raise TooLarge
    all_chances = [level.weights * (unit // t).repeat(level.sizes) for level, t in zip(levels, totals)]
    swings = [unit + centred * _unevenness(level, chances) for level, chances in zip(levels, all_chances)]
    reach = sum(swings)
    steps: Ints = np.zeros(1, np.int32)
    gaps = np.zeros((1, table.shape[1]), smallest_int_type(reach + 2 * unit))
    ways: Values = np.ones(1, np.int64)
    paths, answer = 1, Fraction(0)
    for level, chances, scale, swing in zip(levels, all_chances, scales, swings):
        check_time()
        sizes = level.sizes[steps]
        if sizes.sum() > min(_MOST_PATHS, _MOST_BYTES // gaps[0].nbytes):
            raise TooLarge
        edges, owners = concatenated_ranges(level.starts[steps], sizes), np.arange(len(steps)).repeat(sizes)
        gaps = gaps[owners]
        gaps += _shortfalls(level, chances.astype(gaps.dtype), table, unit, centred)[edges]
        least = least_in_rows(gaps)
        paths *= scale
        ways = holding(ways, paths * unit)[owners] * (chances[edges] // (unit // scale))
        answer -= Fraction(int(ways @ least.astype(ways.dtype)), paths * unit)
        if reach := reach - swing:
            gaps -= least[:, np.newaxis]
            np.minimum(gaps, reach, out=gaps)
            steps, gaps, ways = _merged(level.following[edges], gaps, ways)
    return answer


def _unevenness(level: Level, chances: Ints) -> int:
    return int((np.maximum.reduceat(chances, level.starts).repeat(level.sizes) - chances).max())


def _shortfalls(level: Level, chances: Ints, table: Ints, unit: int, centred: bool) -> Ints:
    """Loss less risk, for each outcome and concept."""
    hits = table[level.instances.repeat(level.sizes)] == level.codes[:, np.newaxis]
    if centred:
        right = np.add.reduceat(hits * chances[:, np.newaxis], level.starts, dtype=chances.dtype)
    else:
        right = np.maximum.reduceat(chances, level.starts)[:, np.newaxis]
    shortfalls: Ints = right.repeat(level.sizes, axis=0) - hits * chances.dtype.type(unit)
    return shortfalls


def _merged(steps: Ints, gaps: Ints, ways: Values) -> tuple[Ints, Ints, Values]:
    tags = steps.astype(np.int64)[:, np.newaxis].view(gaps.dtype)
    distinct, places = unique_rows(np.concatenate([tags, gaps], axis=1))
    merged, reached = np.zeros(len(distinct), ways.dtype), np.empty(len(distinct), steps.dtype)
    np.add.at(merged, places, ways)
    reached[places] = steps
    return reached, distinct[:, tags.shape[1] :], merged
