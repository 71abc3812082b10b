"""What can be said of a state's moves without playing them out."""

from __future__ import annotations

import math
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from dimcheck.online.regret.scores import Scores, binomials
from dimcheck.tables.cells import Ints

Floats = NDArray[np.float64]
_MOST_BOUNDED_ROUNDS = 24


def chances_of_leading(states: Ints, left: int, spread: int) -> Floats:
    """A guess, for each state, at which concept will lead in the end."""
    rate = math.sqrt(4 * math.log(states.shape[1]) / left) / spread
    chances: Floats = np.exp(np.multiply(states, -rate, dtype=float)) * (states < left * spread)
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


class MoveEstimates:
    """States are rows of gaps behind the leader, with `left` rounds to go. Results have a column per move."""

    def __init__(self, scores: Scores) -> None:
        self._spread, self._values, self._squares = scores.spread, scores.floats, scores.squares

    def has_ceilings(self, left: int) -> bool:
        """They need 0/1 scores, and few enough rounds that their floats are exact."""
        return self._spread == 1 and left <= _MOST_BOUNDED_ROUNDS

    def ceilings(self, states: Ints, left: int) -> Floats:
        """The most that a move can gain, times 2^left: `gain_ceiling`'s bound, after either sign."""
        paths = 1 << (left - 1)
        # within[j + left + 1] of the paths after this round cost a concept at most j.
        within = np.array([0] * (left + 1) + list(accumulate(binomials(left - 1))), float)
        ceilings = np.full((len(states), self._values.shape[1]), float(left * paths))
        for k in range(left):
            spared, hit = (within[k + left + 1 - extra :: -1][: left + 1][states] for extra in (0, 1))
            spared_total, hit_total = spared.sum(axis=1, keepdims=True), hit.sum(axis=1, keepdims=True)
            if hit_total.min() >= paths:
                break
            spared -= hit
            moved = spared @ self._values
            ceilings -= np.maximum(paths - spared_total + moved, 0)
            ceilings -= np.maximum(paths - hit_total - moved, 0)
        return ceilings

    def priorities(self, states: Ints, left: int) -> Floats:
        """Moves rank by their ceiling, then by how they scatter the concepts that may lead in the end."""
        chances = chances_of_leading(states, left, self._spread)
        variances: Floats = (chances @ self._squares - (chances @ self._values) ** 2).round(9)
        return variances + self.ceilings(states, left) if self.has_ceilings(left) else variances
