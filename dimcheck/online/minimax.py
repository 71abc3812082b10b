"""The randomised learner of least worst-case regret on a known sequence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from dimcheck.errors import InputError
from dimcheck.online.protocol import Bound, BuiltInLearner
from dimcheck.online.regret.fixed import expected_best
from dimcheck.online.regret.scores import Scores, TooLarge
from dimcheck.structures.trie import Trie


class MinimaxLearner(BuiltInLearner):
    """Predicts so that both labels leave the same regret, if fair coins give the labels after this one.

    Backward induction shows that this is the game's value at every history.
    """

    name = "minimax"

    def _prepare(self) -> None:
        trie = Trie.of(self.H, self.columns)
        if not trie.leaf_count or any(len(self.H.labels[column]) > 2 for column in self.columns):
            raise InputError(
                "minimax needs at most two labels at each instance of the sequence, and a concept that is "
                "defined on all of it; squint needs neither"
            )
        self._slots, self._codes = trie.slots, np.ascontiguousarray(trie.codes[trie.rows].T)
        self._scores = Scores(self._codes - self._codes.min(axis=1, keepdims=True), Fraction(2))
        found = [self._scores.find(row) if row.any() else None for row in self._scores.table]
        self._moves = [move and move[0] for move in found]
        self._reset()
        self.value = self._expected_best(self._agreements)

    def _reset(self) -> None:
        self._agreements = np.zeros(self._codes.shape[1], np.int64)
        self._to_come = Counter(move for slot in self._slots if (move := self._moves[slot]) is not None)

    def _expected_best(self, agreements: np.ndarray) -> Fraction:
        try:
            return expected_best(self._scores.moves, self._to_come, agreements, exact=False)
        except TooLarge:
            raise TooLarge("this sequence is too varied for minimax; try fewer rounds, or squint") from None

    def _choose(self, column: int) -> tuple[None, Mapping[int, float]]:
        slot = self._slots[self.position]
        codes, move = self._codes[slot], self._moves[slot]
        if move is None:
            return None, {int(codes[0]): 1.0}
        self._to_come[move] -= 1
        behind = self._agreements - self._agreements.max()  # Small numbers keep the rounding small.
        after = [self._expected_best(behind + (codes == code)) for code in (0, 1)]
        second = min(max(float(1 + after[1] - after[0]) / 2, 0.0), 1.0)
        return None, {0: 1 - second, 1: second}

    def _observe(self, column: int, code: int) -> None:
        self._agreements += self._codes[self._slots[self.position]] == code

    def guarantee(self) -> Bound:
        return Bound("expected regret", float(self.value), "the value of the game on this sequence")
