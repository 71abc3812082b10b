"""The adaptive game, solved backwards over its states.

A state is how far each concept trails the leader. One that trails by more than the rounds left can
make up never matters again, so gaps are cut off there. States that a symmetry relates are one state.
A move is left out if its ceiling is no higher than what greedy play gains from the same state.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.limits import MEMO_BYTES
from dimcheck.online.regret.frontier import Frontier
from dimcheck.online.regret.move_estimates import MoveEstimates
from dimcheck.online.regret.scores import (
    Scores,
    TooLarge,
    Values,
    least_in_rows,
    smallest_int_type,
    unique_rows,
)
from dimcheck.runtime.progress import report
from dimcheck.tables.cells import Ints

_CHUNK_CELLS = 1 << 20
_FEWEST_PRUNED_MOVES = 20_000
_WORTH_SYMMETRIES = 100_000  # With fewer tries ahead, finding the symmetries takes longer than it saves.
_MOST_KEPT = 0.5


@dataclass(frozen=True)
class _Step:
    """The moves tried at some states of one round, state by state. A second axis is the sign: -, then +."""

    starts: Ints
    """Where each state's moves begin."""
    tried: Ints
    child: Ints
    setback: Ints
    """What the best concept's score falls short of the most that the move could give."""
    symmetry: Ints
    """The permutation that took the child to the state that stands for it."""


def _mean(minus: Values, plus: Values, spread: Values) -> Values:
    total: Values = minus + plus + spread
    return total


class StateGraph:
    """The states of every round, from `roots` on. With a `width`, only that many promising moves are tried
    at each, so that the gain is that of some tree and may not be the best.
    """

    def __init__(
        self, scores: Scores, rounds: int, width: int | None = None, roots: Ints | None = None
    ) -> None:
        self._scores, self._rounds, self._estimates = scores, rounds, MoveEstimates(scores)
        self._width = min(width or len(scores.moves), len(scores.moves))
        count = scores.moves.shape[1]
        states: Ints = (
            np.zeros((1, count), smallest_int_type((rounds + 1) * scores.spread)) if roots is None else roots
        )
        spreads = scores.spreads[:, np.newaxis]
        self._losses = np.stack([scores.moves, spreads - scores.moves], axis=1).astype(states.dtype)
        self._symmetries: Ints = np.arange(count)[np.newaxis]
        self._room = MEMO_BYTES if roots is None else MEMO_BYTES // 2
        self._steps: list[list[_Step]] = []
        for left in range(rounds, 0, -1):
            if roots is None:
                report(f"round {rounds - left + 1} of {rounds}: {len(states):,} states")
            if len(self._symmetries) == 1 and len(states) * self._width * left > _WORTH_SYMMETRIES:
                self._symmetries = scores.symmetries
                probe = np.random.default_rng(0).integers(1 << 24, size=count).astype(float)
                self._probes = probe[np.argsort(self._symmetries, axis=1)].T
            states = self._advance(states, left)

    def _worth_trying(self, states: Ints, left: int) -> NDArray[np.bool_]:
        """For each state, the move of greedy play, and those whose ceiling is above what that gains."""
        greedy = StateGraph(self._scores, left, 1, states)
        sure, step = greedy._induct(_mean)[0], max(1, _CHUNK_CELLS // 8 // max(self._losses.shape))
        wanted = np.empty((len(states), len(self._losses)), bool)
        for at in range(0, len(states), step):
            check_time()
            ceilings = self._estimates.ceilings(states[at : at + step], left)
            wanted[at : at + step] = ceilings > sure[at : at + step, np.newaxis]
        wanted[np.arange(len(states)), np.concatenate([step.tried for step in greedy._steps[0]])] = True
        return wanted

    def _pruning_pays(self, states: Ints, left: int) -> bool:
        moves = len(self._losses)
        if self._width < moves or left == 1 or not self._estimates.has_ceilings(left):
            return False
        if len(states) * moves < _FEWEST_PRUNED_MOVES:
            return False
        if len(states) * moves > MEMO_BYTES:
            raise TooLarge
        return bool(self._worth_trying(states[:: 1 + len(states) // 64], left).mean() < _MOST_KEPT)

    def _moves_to_try(self, states: Ints, left: int) -> tuple[Ints, ...]:
        """The state and the move of each try, state by state."""
        moves, everyone = self._scores.moves, np.arange(len(states))
        if left == 1 and self._scores.spread == 1:
            # All that the last round can do is to part two leaders.
            first, last = states.argmin(axis=1), -1 - states[:, ::-1].argmin(axis=1)
            return everyone, (moves.T[first] != moves.T[last]).argmax(axis=1)
        if self._width == len(moves):
            return everyone.repeat(len(moves)), np.tile(np.arange(len(moves)), len(states))
        priorities = self._estimates.priorities(states, left)
        if self._width == 1:
            return everyone, priorities.argmax(axis=1)
        return everyone.repeat(self._width), np.argsort(-priorities, kind="stable")[:, : self._width].ravel()

    def _standing_for(self, states: Ints) -> tuple[Ints, Ints]:
        """One image of each state, the same throughout an orbit as a rule, and the symmetry that gives it."""
        if len(self._symmetries) == 1:
            return states, np.zeros(len(states), np.int16)
        step = _CHUNK_CELLS // 4 // len(self._symmetries)
        parts = [(states[at : at + step] @ self._probes).argmin(axis=1) for at in range(0, len(states), step)]
        chosen = np.concatenate(parts)
        return np.take_along_axis(states, self._symmetries[chosen], axis=1), chosen.astype(np.int16)

    def _advance(self, states: Ints, left: int) -> Ints:
        count = states.shape[1]
        wanted = self._worth_trying(states, left) if self._pruning_pays(states, left) else None
        steps: list[_Step] = []
        frontier = Frontier(MEMO_BYTES // 4)
        chunk = max(1, _CHUNK_CELLS // max(self._width * count, 8 * len(self._losses), 8 * count))
        for start in range(0, len(states), chunk):
            part = states[start : start + chunk]
            owners, tried = (
                self._moves_to_try(part, left) if wanted is None else wanted[start:][:chunk].nonzero()
            )
            children = self._losses[tried]
            children += part[owners, np.newaxis, :]
            setback = least_in_rows(children.reshape(-1, count)).reshape(-1, 2)
            children -= setback[..., np.newaxis]
            np.minimum(children, (left - 1) * self._scores.spread, out=children)
            distinct, places = unique_rows(children.reshape(-1, count))
            images, chosen = self._standing_for(distinct)
            places = places.reshape(-1, 2)
            starts = np.searchsorted(owners, np.arange(len(part))).astype(np.int32)
            child = frontier.add(images, places)
            steps.append(_Step(starts, tried.astype(np.int32), child, setback, chosen[places]))
            self._room -= sum(array.nbytes for array in vars(steps[-1]).values())
            if self._room <= 0:
                raise TooLarge
        self._steps.append(steps)
        return frontier.merged()

    def _induct(self, combine: Callable[[Values, Values, Values], Values]) -> tuple[Values, list[list[Ints]]]:
        """The roots' values, and each state's best try. Values with n rounds left are scaled by 2^n.

        `combine` takes what the two signs lead to and the move's spread, all at the children's scale.
        """
        fits = self._rounds + (self._rounds * self._scores.spread).bit_length() < 60
        kind = np.int64 if fits else object
        values, best = np.zeros(1, kind), []
        for left, steps in enumerate(reversed(self._steps)):
            parts, choices = [], []
            for step in steps:
                check_time()
                after = values[step.child] - step.setback.astype(kind) * (1 << left)
                spreads = self._scores.spreads[step.tried].astype(kind) * (1 << left)
                options = combine(after[:, 0], after[:, 1], spreads)
                parts.append(np.maximum.reduceat(options, step.starts))
                attained = np.flatnonzero(
                    options == parts[-1].repeat(np.diff(step.starts, append=len(options)))
                )
                choices.append(attained[np.searchsorted(attained, step.starts)].astype(np.int32))
            values = np.concatenate(parts)
            best.append(choices)
        return values, best[::-1]

    def gain(self) -> Fraction:
        """The tree recursion: the best move's mean over the two signs."""
        values, self._best = self._induct(_mean)
        return Fraction(int(values[0]), 1 << self._rounds)

    def minimax_regret(self) -> Fraction:
        """The game's own recursion, for 0/1 scores: the best move's min over p of max(p + A, 1 - p + B).

        The learner predicts + with probability p, and A and B are the regrets that follow each label. It
        makes the two sides equal if a p from 0 to 1 can, and otherwise takes the nearer end.
        """

        def best_reply(minus: Values, plus: Values, one: Values) -> Values:
            twice_p = np.minimum(np.maximum(one + plus - minus, 0), 2 * one)
            worse: Values = np.maximum(twice_p + 2 * minus, 2 * one - twice_p + 2 * plus)
            return worse

        return Fraction(int(self._induct(best_reply)[0][0]), 1 << self._rounds)

    def tree(self) -> list[int]:
        """The columns of a tree with the last `gain()`, breadth first, the child of sign -1 first."""
        scores, columns = self._scores, []
        states: Ints = np.zeros(1, np.int64)
        # Place i of a node's state is that of the concept frames[node, i].
        frames = self._symmetries[:1]
        for steps, best in zip(self._steps, self._best):
            check_time()
            chunk = len(steps[0].starts)
            moves, child, symmetry = np.zeros_like(states), *np.zeros((2, len(states), 2), np.int64)
            for index in np.unique(states // chunk).tolist():
                here = np.flatnonzero(states // chunk == index)
                step, edge = steps[index], best[index][states[here] % chunk]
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
