"""The learners that look ahead along the trie of the known sequence."""

from __future__ import annotations

import math
from collections.abc import Mapping

from dimcheck.online.lcll_game import Game
from dimcheck.online.protocol import Bound, BuiltInLearner, NoConceptLeft, first_highest
from dimcheck.structures.subsequences import NodeWeights
from dimcheck.structures.trie import Trie


class _TrieLearner(BuiltInLearner):
    def _prepare(self) -> None:
        self.trie = Trie.of(self.H, self.columns)
        if not self.trie.leaf_count:
            raise NoConceptLeft

    def _reset(self) -> None:
        self.node = self.trie.root

    def _observe(self, column: int, code: int) -> None:
        options = self.trie.options(self.node, self.position)
        if code not in options:
            raise NoConceptLeft
        self.node = options[code]


class RankLearner(_TrieLearner):
    """Predicts the child of highest rank, so that a mistake lowers the rank."""

    name = "rank"

    def _choose(self, column: int) -> tuple[int, Mapping[int, float]]:
        options = self.trie.options(self.node, self.position)
        ranks = {code: self.trie.ranks[child] for code, child in options.items()}
        return first_highest(ranks), ranks

    def guarantee(self) -> Bound:
        return Bound("mistakes", self.trie.rank, "the rank of the sequence's trie")


def _heaviest(weights: NodeWeights, node: int, position: int) -> tuple[int, Mapping[int, float]]:
    options = weights.trie.options(node, position)
    choice = weights.trie.code(weights.heaviest(options.values()), position)
    return choice, {code: weights.approximate(child) for code, child in options.items()}


class WeightLearner(_TrieLearner):
    """Predicts the child of highest weight, so that a mistake at least halves the weight."""

    name = "weight"

    def _prepare(self) -> None:
        super()._prepare()
        self._weights = NodeWeights(self.trie)

    def _choose(self, column: int) -> tuple[int, Mapping[int, float]]:
        return _heaviest(self._weights, self.node, self.position)

    def guarantee(self) -> Bound:
        d = self._weights.d
        return Bound(
            "mistakes", self.most_mistakes(d, len(self.columns)), f"(d+1) log2 T + 1.72 with d = {d}"
        )

    def most_mistakes(self, levels: int, rounds: int) -> float:
        return (levels + 1) * math.log2(rounds) + 1.72


class GameLearner(_TrieLearner):
    """In round k of the LCLL game, runs the weight rule with d = k - 1 on the class that the chooser's
    strategy induces. Labels that leave that class have reached a trigger, which anchors round k + 1.
    """

    name = "game"

    def _prepare(self) -> None:
        super()._prepare()
        self.game = Game(self.trie)
        self._induced: dict[tuple[int, int], NodeWeights] = {}

    def _reset(self) -> None:
        super()._reset()
        self._open_round(1)

    def _open_round(self, k: int) -> None:
        if (self.node, k) not in self._induced:
            rows = self.trie.rows[self.game.induced_leaves(self.node, k)]
            self._induced[self.node, k] = NodeWeights(Trie(self.trie.codes[rows], self.trie.slots), k - 1)
        self.k, self._weights = k, self._induced[self.node, k]
        self._inner = self._weights.trie.root

    def _choose(self, column: int) -> tuple[int, Mapping[int, float]]:
        return _heaviest(self._weights, self._inner, self.position)

    def _observe(self, column: int, code: int) -> None:
        super()._observe(column, code)
        options = self._weights.trie.options(self._inner, self.position)
        if code in options:
            self._inner = options[code]
        else:
            self._open_round(self.k + 1)
            self.note = f"the game advances to k = {self.k}"

    def guarantee(self) -> Bound:
        value = self.game.value(self.trie.root, 1)
        bound = self.most_mistakes(value * (value + 1) // 2, len(self.columns))
        return Bound("mistakes", bound, f"the sum of k log2 T + 2.72 up to K+1, with K = {value}")

    def most_mistakes(self, levels: int, rounds: int) -> float:
        """K rounds of the game take K (K + 1) / 2 levels."""
        value = (math.isqrt(8 * levels + 1) - 1) // 2
        return sum(k * math.log2(rounds) + 2.72 for k in range(1, value + 2))
