"""The learner that knows only the law of the instances."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Mapping

import numpy as np

from dimcheck.clock import check_time
from dimcheck.online.baselines import VersionSpaceLearner, quick_upper_bound
from dimcheck.online.processes import Process
from dimcheck.online.protocol import Bound, NoConceptLeft
from dimcheck.structures.subsequences import Family
from dimcheck.structures.trie import Trie

DRAWS = 32


def batch_of(position: int) -> int:
    """The batch that holds a position counted from 0. Batch m has m rounds."""
    return (1 + math.isqrt(1 + 8 * position)) // 2


def batch_bound(batch: int, lcl: int) -> float:
    return 2 * math.log2(sum(math.comb(batch, size) for size in range(lcl + 1)))


class ProcessLearner(VersionSpaceLearner):
    """Predicts the label least likely to halve the number of sets shattered on the rest of the batch.

    The rest is drawn from `process`. With none, the law is the known sequence itself. A label's weight is
    the share of the draws in which it keeps more than half.
    """

    name = "process"

    def __init__(self, process: Process | None = None, seed: int = 0, draws: int = DRAWS) -> None:
        self._process, self._seed, self._draws = process, seed, draws

    def _reset(self) -> None:
        super()._reset()
        self._history: list[str] = []

    def _remainders(self) -> Counter[tuple[int, ...]]:
        batch = batch_of(self.position)
        count = batch * (batch + 1) // 2 - self.position - 1
        if self._process is None:
            return Counter([tuple(self.columns[self.position + 1 :][:count])])
        rng = random.Random(f"process {self._seed} {self.position}")
        draws = (self._process.draw(rng, count, self._history) for _ in range(self._draws))
        return Counter(tuple(self.H.column_of[instance] for instance in draw) for draw in draws)

    def _choose(self, column: int) -> tuple[int, Mapping[int, float]]:
        self._history.append(self.H.instances[column])
        candidates = list(self._split(column))
        if not candidates:
            raise NoConceptLeft
        if len(candidates) == 1:
            return candidates[0], {candidates[0]: 1.0}
        kept: Counter[int] = Counter()
        sets: Counter[int] = Counter()
        remainders = self._remainders()
        for remainder, times in remainders.items():
            check_time()
            columns = list(dict.fromkeys([column, *remainder]))
            trie = Trie(self.H.cells.at(self.rows[:, np.newaxis], columns))
            if trie.leaf_count:
                whole = self._count(trie, trie.root)
                for code, child in trie.options(trie.root, 0).items():
                    count = self._count(trie, child)
                    kept[code] += times * (2 * count > whole)
                    sets[code] += times * count
        choice = max(candidates, key=lambda code: (kept[code], sets[code]))
        return choice, {code: kept[code] / remainders.total() for code in candidates}

    def _count(self, trie: Trie, node: int) -> int:
        return len(trie.leaves_below(node) if self.H.is_binary else Family(trie, node))

    def guarantee(self) -> Bound:
        lcl, rounds = quick_upper_bound(self.H, "lcl"), len(self.columns)
        total = sum(
            min(batch, rounds - batch * (batch - 1) // 2, batch_bound(batch, lcl))
            for batch in range(1, batch_of(rounds - 1) + 1)
        )
        estimated = "" if self._process is None else ", if the draws estimate the law well"
        return Bound("average mistakes", total, f"the sum of the batches' bounds for lcl <= {lcl}{estimated}")
