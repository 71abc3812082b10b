"""The game with any finite set of labels and 0-1 loss, solved backwards over its states.

A state is how far each concept trails the leader, cut off at the rounds left. Its value is the regret
still to come. Only the labels that some concept gives to an instance are tried there. The value is a convex
function of the concepts' losses, and each concept gives exactly one of those labels, so their uniform law
is worth at least a lost round; and a lost round is all that any other label gives the adversary.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.errors import InternalFault
from dimcheck.limits import MEMO_BYTES
from dimcheck.online.regret.frontier import Frontier
from dimcheck.online.regret.move_estimates import chances_of_leading
from dimcheck.online.regret.partitions import Partitions
from dimcheck.online.regret.payoffs import Level
from dimcheck.online.regret.scores import (
    TooLarge,
    Values,
    holding,
    least_in_rows,
    smallest_int_type,
    unique_rows,
)
from dimcheck.runtime.progress import report
from dimcheck.tables.cells import Ints, concatenated_ranges

_CHUNK_CELLS = 1 << 20
Mask = NDArray[np.bool_]
Round = Callable[[Values, int], tuple[Values, Ints]]
"""Solves one round, given the cost of a mistake. A row has each label's stake: the regret from here on if the
learner misses it. No stake is negative, and a label that is not tried has a mistake's cost, negated. The
results are numerators and denominators."""


def best_prediction(stakes: Values, one: int) -> tuple[Values, Ints]:
    """The learner moves first: min over q of max over y of stakes[y] - q[y].

    It spends its probability on levelling the highest stakes. The result is what that q concedes to the
    worst label, so it is an upper bound however q was found.
    """
    covered = stakes >= 0
    while True:
        counts = covered.sum(axis=1, keepdims=True)
        shares = (stakes * counts - (stakes * covered).sum(axis=1, keepdims=True) + one) * covered
        if not (overdrawn := shares < 0).any():
            break
        covered = covered & ~overdrawn
    if (shares.sum(axis=1) != counts[:, 0].astype(stakes.dtype) * one).any():
        raise InternalFault("the learner's probabilities do not add up to 1")
    return (stakes * counts - shares).max(axis=1), counts[:, 0]


def best_law(stakes: Values, one: int) -> tuple[Values, Ints]:
    """The adversary moves first: max over p of the mean of the stakes, less max over y of p[y].

    That is linear where the order of the p[y] is fixed, so some best p is uniform on the labels of highest
    stake. The denominator is their number, and the least of those that are best.
    """
    ordered = np.sort(stakes, axis=1)[:, ::-1]
    totals = np.cumsum(ordered, axis=1) - one
    counts = (ordered * np.arange(1, stakes.shape[1] + 1) > totals).sum(axis=1)
    return totals[np.arange(len(totals)), counts - 1], counts


@dataclass(frozen=True)
class _Chunk:
    """The moves tried at some states of one round, a row for each state."""

    tried: Ints
    kept: Mask
    """For all their outcomes in order, whether it is tried. The other fields have those that are."""
    child: Ints
    setback: Ints
    """1 if every leader errs."""


class LabelGame:
    """Tries `width` promising moves at a state, and `labels` of each. Fewer than all give a lower bound."""

    def __init__(self, partitions: Partitions, rounds: int, width: int, labels: int) -> None:
        self._partitions, self._most_labels = partitions, int(partitions.sizes.max())
        self._width, self._labels = min(width, len(partitions.sizes)), min(labels, self._most_labels)
        self.is_complete = (self._width, self._labels) == (len(partitions.sizes), self._most_labels)
        self._room = MEMO_BYTES
        self._rounds: list[list[_Chunk]] = []
        states: Ints = np.zeros((1, partitions.losses.shape[1]), smallest_int_type(rounds + 1))
        for left in range(rounds, 0, -1):
            report(f"the game's round {rounds - left + 1} of {rounds}: {len(states):,} states")
            states = self._advance(states, left)

    def _choices(self, states: Ints, left: int) -> tuple[Ints, Mask]:
        """For each state, the moves to try in order, and the outcomes to try if their move is.

        A label that only concepts out of the race give is as good as one that no concept gives.
        """
        parts, moves = self._partitions, len(self._partitions.sizes)
        wanted = (states < left).astype(np.float32) @ parts.hits > 0
        if left == 1:
            # All that the last round can do is to give the leaders as many labels as possible.
            best = np.add.reduceat(wanted, parts.starts, axis=1, dtype=np.int32).argmax(axis=1)
            return best[:, np.newaxis], wanted
        if self.is_complete:
            return np.broadcast_to(np.arange(moves, dtype=np.int32), (len(states), moves)), wanted
        masses = chances_of_leading(states, left, 1).astype(np.float32) @ parts.hits
        if self._labels < self._most_labels:
            order = np.argsort(parts.moves - masses / 2, kind="stable")
            np.put_along_axis(wanted, order[:, parts.codes >= self._labels], False, axis=1)
            masses *= wanted
        totals, squares = (np.add.reduceat(each, parts.starts, axis=1) for each in (masses, masses**2))
        scatter = (totals - squares / totals).round(5)
        return np.sort(np.argsort(-scatter, kind="stable")[:, : self._width]).astype(np.int32), wanted

    def _advance(self, states: Ints, left: int) -> Ints:
        parts, count = self._partitions, states.shape[1]
        frontier, chunks = Frontier(MEMO_BYTES // 4), []
        widest = min(len(parts.losses), self._width * self._labels if left > 1 else self._most_labels)
        cells = max(widest * count // 2, 8 * self._width * self._most_labels, 4 * sum(parts.losses.shape))
        step = max(1, _CHUNK_CELLS // cells)
        for start in range(0, len(states), step):
            check_time()
            part = states[start : start + step]
            tried, wanted = self._choices(part, left)
            if tried.shape[1] < len(parts.sizes):
                is_tried = np.zeros((len(part), len(parts.sizes)), bool)
                np.put_along_axis(is_tried, tried, True, axis=1)
                of_tried = is_tried[:, parts.moves]
                kept, wanted = wanted[of_tried], wanted & of_tried
            else:
                kept = wanted.ravel()
            owners, outcomes = wanted.nonzero()
            children = part.take(owners, axis=0)
            children += parts.losses.take(outcomes, axis=0)
            setback = least_in_rows(children)
            children -= setback[:, np.newaxis]
            np.minimum(children, left - 1, out=children)
            chunks.append(_Chunk(tried, kept, frontier.add(*unique_rows(children)), setback))
            self._room -= sum(array.nbytes for array in vars(chunks[-1]).values())
            if self._room <= 0:
                raise TooLarge
        self._rounds.append(chunks)
        return frontier.merged()

    def _induct(self, solve: Round, levels: list[Level] | None = None) -> Fraction:
        """Values are whole multiples of 1 / `one`. `levels` collects the best move and law of every state."""
        values: Values = np.zeros(1, np.int64)
        one = 1
        for left, chunks in enumerate(reversed(self._rounds), 1):
            values, solved, chosen = holding(values, 4 * self._most_labels * (left + 1) * one), [], []
            for chunk in chunks:
                check_time()
                sizes = self._partitions.sizes[chunk.tried].ravel()
                exists = np.arange(sizes.max()) < sizes[:, np.newaxis]
                exists[exists] = chunk.kept
                stakes = np.full(exists.shape, -one, values.dtype)
                stakes[exists] = values[chunk.child] + (1 - chunk.setback).astype(values.dtype) * one
                tops, counts = solve(stakes, one)
                options = _over_one_denominator(tops, counts, left * one)[0]
                best = options.reshape(chunk.tried.shape).argmax(axis=1)
                best += np.arange(0, len(options), chunk.tried.shape[1])
                solved.append((tops[best], counts[best]))
                if levels is not None:
                    above = stakes[best] * counts[best, np.newaxis] > tops[best, np.newaxis]
                    chosen.append(self._level(chunk, exists, best, above))
            tops, counts = map(np.concatenate, zip(*solved))
            values, scale = _over_one_denominator(tops, counts, left * one)
            common = math.gcd(one * scale, int(np.gcd.reduce(values)))
            values, one = values // common, one * scale // common
            if levels is not None:
                levels.append(Level(*map(np.concatenate, zip(*chosen))))
        return Fraction(int(values[0]), one)

    def _level(self, chunk: _Chunk, exists: Mask, best: Ints, drawn: Mask) -> Level:
        owners, codes = np.nonzero(drawn)
        following = chunk.child[np.cumsum(exists).reshape(exists.shape)[best[owners], codes] - 1]
        columns = self._partitions.columns[chunk.tried.ravel()[best]].astype(np.int32)
        counts = drawn.sum(axis=1, dtype=np.int32)
        codes = codes.astype(smallest_int_type(drawn.shape[1]))
        return Level(columns, counts, codes, np.ones(len(codes), np.int8), following)

    def value(self) -> Fraction:
        """The least total regret that a learner can be sure of, against the moves tried."""
        return self._induct(best_prediction)

    def dual(self) -> tuple[Fraction, list[Level]]:
        """The most that a law can force on a learner who knows it, and the steps that such a law reaches."""
        levels: list[Level] = []
        value, reached, law = self._induct(best_law, levels), np.zeros(1, np.int64), []
        while levels:
            check_time()
            level = levels.pop()
            columns, sizes = level.instances[reached], level.sizes[reached]
            edges = concatenated_ranges(level.starts[reached], sizes)
            reached, following = np.unique(level.following[edges], return_inverse=True)
            law.append(Level(columns, sizes, level.codes[edges], level.weights[edges], following))
        return value, law


def _over_one_denominator(tops: Values, counts: Ints, most: int) -> tuple[Values, int]:
    """Fractions of size at most `most`, as numerators over their common denominator."""
    scale = math.lcm(*np.flatnonzero(np.bincount(counts)).tolist())
    tops = holding(tops, most * scale)
    return tops * (scale // counts.astype(tops.dtype)), scale
