"""The textbook learners, which do not look ahead."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.errors import Undecided
from dimcheck.online.protocol import Bound, BuiltInLearner, NoConceptLeft, first_highest
from dimcheck.runtime.deadline import time_share
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.result import Result
from dimcheck.tables.cells import UNDEFINED, Ints

_BOUND_SECONDS = 2.0


def depth_bounds(H: ConceptClass, kind: str) -> Result:
    ledger = Ledger(H, Settings())
    ledger.pursue([Goal(kind_named(kind))])
    return ledger.result(kind_named(kind))


def quick_upper_bound(H: ConceptClass, kind: str) -> int:
    """A proved bound on a depth, which is the depth itself unless that takes long."""
    with time_share(0.25, _BOUND_SECONDS):
        upper = depth_bounds(H, kind).upper
    assert upper is not None
    return upper


def split_rows(H: ConceptClass, rows: Ints, column: int) -> dict[int, Ints]:
    """The rows that have each code at a column."""
    codes = H.cells.at(rows, column)
    present = np.flatnonzero(np.bincount(codes[codes != UNDEFINED])).tolist()
    return {code: rows[codes == code] for code in present}


class VersionSpaceLearner(BuiltInLearner):
    """Keeps the concepts that agree with every label so far."""

    def _reset(self) -> None:
        self.rows: Ints = np.arange(len(self.H))

    def _split(self, column: int) -> dict[int, Ints]:
        return split_rows(self.H, self.rows, column)

    def _observe(self, column: int, code: int) -> None:
        self.rows = self.rows[self.H.cells.at(self.rows, column) == code]
        if not len(self.rows):
            raise NoConceptLeft


class HalvingLearner(VersionSpaceLearner):
    """Predicts the label of the most concepts."""

    name = "halving"

    def _choose(self, column: int) -> tuple[int, Mapping[int, float]]:
        sizes = {code: len(rows) for code, rows in self._split(column).items()}
        return first_highest(sizes), sizes

    def guarantee(self) -> Bound:
        return Bound("mistakes", math.log2(len(self.H)), "log2 of the number of concepts")


class StandardOptimalLearner(VersionSpaceLearner):
    """Predicts the label whose version space has the highest Littlestone depth."""

    name = "soa"

    def _prepare(self) -> None:
        self._depths: dict[bytes, int] = {}

    def _depth(self, rows: Ints) -> int:
        if (key := rows.tobytes()) not in self._depths:
            result = depth_bounds(self.H.take_concepts(rows), "littlestone")
            if not result.decided:
                check_time()
                raise Undecided(f"a version space's {result}: {result.obstacle}")
            self._depths[key] = result.lower
        return self._depths[key]

    def _choose(self, column: int) -> tuple[int, Mapping[int, float]]:
        spaces = self._split(column)
        if len(spaces) == 1:
            return next(iter(spaces)), {}
        depths = {code: self._depth(rows) for code, rows in spaces.items()}
        return first_highest(depths), depths

    def guarantee(self) -> Bound:
        return Bound("mistakes", quick_upper_bound(self.H, "littlestone"), "a bound on the Littlestone depth")


class LeaderLearner(BuiltInLearner):
    """Follows the concept with the fewest mistakes so far. A label's weight is that count, negated."""

    name = "leader"

    def _reset(self) -> None:
        self._losses = np.zeros(len(self.H), np.int64)

    def _choose(self, column: int) -> tuple[int, Mapping[int, float]]:
        self._codes = self.H.cells.columns([column])[:, 0]
        beyond = self.position + 1
        # The extra slot takes the concepts that are undefined here, whose code is -1.
        least = np.full(len(self.H.labels[column]) + 1, beyond)
        np.minimum.at(least, self._codes, self._losses)
        weights = {code: -loss for code, loss in enumerate(least[:-1].tolist()) if loss < beyond}
        return first_highest(weights) if weights else UNDEFINED, weights

    def _observe(self, column: int, code: int) -> None:
        self._losses += self._codes != code
