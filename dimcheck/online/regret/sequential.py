"""The adaptive game, solved backwards over its states.

A state is how far each concept trails the leader. One that trails by more than the rounds left can
make up never matters again, so gaps are cut off there. States that a symmetry relates are one state.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.cells import Ints
from dimcheck.limits import MEMO_BYTES
from dimcheck.online.regret.scores import Scores, TooLarge, holding, unique_rows
from dimcheck.runtime.deadline import check_time
from dimcheck.runtime.progress import report

_CHUNK_CELLS = 1 << 22
_MOST_STATES = 8_000_000
Values = NDArray[Any]


@dataclass(frozen=True)
class _Step:
    """The edges out of some states of one round. The axes are state, move tried, and sign (-, +)."""

    tried: Ints
    child: Ints
    setback: Ints
    """What the best concept's score falls short of the most that the move could give."""
    symmetry: Ints
    """The permutation that took the child to the state that stands for it."""


class StateGraph:
    """The states of every round. With a `width`, only that many promising moves are tried at each, so that
    the gain is that of some tree and may not be the best.
    """

    def __init__(self, scores: Scores, rounds: int, width: int | None = None) -> None:
        self._scores, self._rounds = scores, rounds
        self._width = min(width or len(scores.moves), len(scores.moves))
        self._type = holding((rounds + 1) * scores.spread)
        spreads = scores.spreads[:, np.newaxis]
        self._losses = np.stack([scores.moves, spreads - scores.moves], axis=1).astype(self._type)
        self._symmetries = scores.symmetries
        count = scores.moves.shape[1]
        probe = np.random.default_rng(0).integers(1 << 24, size=count).astype(float)
        self._probes = probe[np.argsort(self._symmetries, axis=1)].T
        self._room = MEMO_BYTES
        self._steps: list[list[_Step]] = []
        states: Ints = np.zeros((1, count), self._type)
        for left in range(rounds, 0, -1):
            report(f"round {rounds - left + 1} of {rounds}: {len(states):,} states")
            states = self._advance(states, left)

    def _moves_to_try(self, states: Ints, left: int) -> Ints:
        moves, spread = self._scores.moves, self._scores.spread
        if left == 1 and spread == 1:
            # All that the last round can do is to part two leaders.
            first, last = states.argmin(axis=1), -1 - states[:, ::-1].argmin(axis=1)
            parting: Ints = (moves.T[first] != moves.T[last]).argmax(axis=1)[:, np.newaxis]
            return parting
        if self._width == len(moves):
            return np.broadcast_to(np.arange(len(moves)), (len(states), len(moves)))
        # A move is promising if it scatters the concepts that are likely to lead in the end.
        rate = math.sqrt(4 * math.log(states.shape[1]) / left) / spread
        chances = np.exp(-rate * states.astype(float)) * (states < left * spread)
        chances /= chances.sum(axis=1, keepdims=True)
        values = moves.T.astype(float)
        variances = chances @ values**2 - (chances @ values) ** 2
        return np.argsort(-variances.round(9), axis=1, kind="stable")[:, : self._width].astype(np.int32)

    def _standing_for(self, states: Ints) -> tuple[Ints, Ints]:
        """One image of each state, the same throughout an orbit as a rule, and the symmetry that gives it."""
        if len(self._symmetries) == 1:
            return states, np.zeros(len(states), np.int16)
        step = _CHUNK_CELLS // 16 // len(self._symmetries)
        parts = [(states[at : at + step] @ self._probes).argmin(axis=1) for at in range(0, len(states), step)]
        chosen = np.concatenate(parts)
        return np.take_along_axis(states, self._symmetries[chosen], axis=1), chosen.astype(np.int16)

    def _advance(self, states: Ints, left: int) -> Ints:
        count, steps = states.shape[1], []
        width = 1 if left == 1 and self._scores.spread == 1 else self._width
        if len(states) * width * 2 * (6 + states.itemsize) > self._room:
            raise TooLarge
        found: list[Ints] = []
        size, chunk = 0, max(1, _CHUNK_CELLS // max(2 * width * count, len(self._losses)))
        for start in range(0, len(states), chunk):
            part = states[start : start + chunk]
            tried = self._moves_to_try(part, left)
            children = self._losses[tried]
            children += part[:, np.newaxis, np.newaxis, :]
            setback = children.min(axis=3)
            children -= setback[..., np.newaxis]
            np.minimum(children, (left - 1) * self._scores.spread, out=children)
            distinct, places = unique_rows(children.reshape(-1, count))
            images, chosen = self._standing_for(distinct)
            shape = setback.shape
            steps.append(_Step(tried, (places + size).reshape(shape), setback, chosen[places].reshape(shape)))
            found.append(images)
            size += len(images)
            self._room -= setback.size * (6 + states.itemsize)
            if size > _MOST_STATES or size * images[0].nbytes > MEMO_BYTES // 4:
                found, size = self._merge(found, steps)
                if 2 * size > _MOST_STATES or size * images[0].nbytes > MEMO_BYTES // 8:
                    raise TooLarge
        self._steps.append(steps)
        return self._merge(found, steps)[0][0]

    @staticmethod
    def _merge(found: list[Ints], steps: list[_Step]) -> tuple[list[Ints], int]:
        distinct, places = unique_rows(np.concatenate(found))
        for step in steps:
            check_time()
            step.child[...] = places[step.child]
        return [distinct], len(distinct)

    def _induct(self, combine: Callable[[Values, Values, Values], Values]) -> tuple[Fraction, list[Ints]]:
        """The root's value, and each state's best try. Values with n rounds left are scaled by 2^n.

        `combine` takes what the two signs lead to and the move's spread, all at the children's scale.
        """
        fits = self._rounds + (self._rounds * self._scores.spread).bit_length() < 60
        kind = np.int64 if fits else object
        values, best = np.zeros(1, kind), []
        for left, steps in enumerate(reversed(self._steps)):
            parts = []
            for step in steps:
                check_time()
                after = values[step.child] - step.setback.astype(kind) * (1 << left)
                spreads = self._scores.spreads[step.tried].astype(kind) * (1 << left)
                options = combine(after[..., 0], after[..., 1], spreads)
                parts.append((options.max(axis=1), options.argmax(axis=1)))
            values = np.concatenate([value for value, _ in parts])
            best.append(np.concatenate([choice for _, choice in parts]))
        return Fraction(int(values[0]), 1 << self._rounds), best[::-1]

    def gain(self) -> Fraction:
        """The tree recursion: the best move's mean over the two signs."""
        gain, self._best = self._induct(lambda minus, plus, spread: minus + plus + spread)
        return gain

    def minimax_regret(self) -> Fraction:
        """The game's own recursion, for 0/1 scores: the best move's min over p of max(p + A, 1 - p + B).

        The learner predicts + with probability p, and A and B are the regrets that follow each label. It
        makes the two sides equal if a p from 0 to 1 can, and otherwise takes the nearer end.
        """

        def best_reply(minus: Values, plus: Values, one: Values) -> Values:
            twice_p = np.minimum(np.maximum(one + plus - minus, 0), 2 * one)
            worse: Values = np.maximum(twice_p + 2 * minus, 2 * one - twice_p + 2 * plus)
            return worse

        return self._induct(best_reply)[0]

    def tree(self) -> list[int]:
        """The columns of a tree with the last `gain()`, breadth first, the child of sign -1 first."""
        scores, columns = self._scores, []
        states: Ints = np.zeros(1, np.int64)
        # Place i of a node's state is that of the concept frames[node, i].
        frames = self._symmetries[:1]
        for steps, best in zip(self._steps, self._best):
            check_time()
            chunk = len(steps[0].tried)
            moves, child, symmetry = np.zeros_like(states), *np.zeros((2, len(states), 2), np.int64)
            for index in np.unique(states // chunk).tolist():
                here = np.flatnonzero(states // chunk == index)
                step, edge = steps[index], (states[here] % chunk, best[states[here]])
                moves[here], child[here], symmetry[here] = (
                    step.tried[edge],
                    step.child[edge],
                    step.symmetry[edge],
                )
            vectors = np.empty(frames.shape, scores.moves.dtype)
            np.put_along_axis(vectors, frames, scores.moves[moves], axis=1)
            real, negated = np.array([scores.find(vector) for vector in vectors]).T
            columns += [scores.columns[move] for move in real.tolist()]
            signs = negated[:, np.newaxis] ^ np.arange(2)
            states = np.take_along_axis(child, signs, axis=1).ravel()
            turns = self._symmetries[np.take_along_axis(symmetry, signs, axis=1).ravel()]
            frames = np.take_along_axis(np.repeat(frames, 2, axis=0), turns, axis=1)
        return columns
