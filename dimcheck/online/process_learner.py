"""The learner that knows only the law of the instances, and its bound."""

from __future__ import annotations

import math
from collections.abc import Mapping

from dimcheck.online.baselines import VersionSpaceLearner, quick_upper_bound
from dimcheck.online.process_rule import DRAWS, Choice, ProcessRule, batch_of
from dimcheck.online.processes import Process
from dimcheck.online.protocol import Bound, NoConceptLeft


def halvings(batch: int, d: int) -> float:
    """How often the number of sets of at most d rounds of a batch can halve. The empty set always stays."""
    return math.log2(sum(math.comb(batch, size) for size in range(d + 1)))


def most_advances(concepts: int, lcl: int) -> int:
    """Round k needs k shattered positions, and divides the number of concepts by 2^k or more."""
    return min(lcl, batch_of(concepts.bit_length() - 1) - 1)


class ProcessLearner(VersionSpaceLearner):
    """Algorithm 5. With no `process`, the law is the known sequence itself."""

    name = "process"

    def __init__(self, process: Process | None = None, seed: int = 0, draws: int = DRAWS) -> None:
        self._process, self._seed, self._draws = process, seed, draws

    def _prepare(self) -> None:
        self._rule = ProcessRule(self.H, self.columns, self._process, self._seed, self._draws)

    def _reset(self) -> None:
        super()._reset()
        self.anchor = self._rule.first_anchor

    def _choose(self, column: int) -> tuple[int, Mapping[int, float]]:
        space = self._split(column)
        if not space:
            raise NoConceptLeft
        if len(space) == 1:
            self._choice = Choice(min(space), {min(space): 1.0})
        else:
            (self._choice,) = self._rule.choose(self.anchor, self.position, [space])
        return self._choice.code, self._choice.chances

    def _observe(self, column: int, code: int) -> None:
        super()._observe(column, code)
        self.anchor = self._choice.anchor_after(self.anchor, self.position, code, self.rows)
        if code in self._choice.triggers:
            self.note = f"the game advances to k = {self.anchor.k}"

    def guarantee(self) -> Bound:
        """One mistake for each advance, and a bound for each batch. It holds for any number of draws.

        In round k of the game H^g shatters at most d = min(k - 1, lcl) positions, so batch m has at most
        `halvings(m, d)` rounds whose label halves the number of shattered sets. At most one label keeps
        more than half. So on a known sequence a mistake that is no advance is such a round. Under a
        process, let a fixed concept's label halve the number with chance q, given the past. A mistake needs
        it to do so in half the draws or more, which by Markov's inequality has a chance of at most 2q. So
        the bound doubles, as an average.

        A batch m > 1 begins only after the m - 1 rounds of the one before. The batches that begin thus fit
        a knapsack of size T, which holds no more than if the best, by their bound for each round spent, may
        be taken in part.
        """
        advances = most_advances(len(self.H), quick_upper_bound(self.H, "lcl"))
        total = self._most_in_all(advances, len(self.columns))
        reason = f"at most {advances} advance{'s' * (advances != 1)}, and the batches' bounds"
        if self._process is None:
            return Bound("mistakes", total, reason)
        return Bound("average mistakes", total, f"{reason}; over all draws, for any target")

    def most_mistakes(self, levels: int, rounds: int) -> float:
        return self._most_in_all(most_advances(1 << levels, levels), rounds)

    def _most_in_all(self, advances: int, rounds: int) -> float:
        factor = 1 if self._process is None else 2
        batches = [
            (min(m, factor * halvings(m, d)), m - 1)
            for d in range(1, advances + 1)
            for m in range(1, batch_of(rounds - 1) + 1)
        ]
        total, room = float(advances), rounds
        for bound, cost in sorted(batches, key=lambda batch: batch[1] / batch[0]):
            total += bound * (1 if cost <= room else room / cost)
            room = max(0, room - cost)
        return min(total, rounds)
