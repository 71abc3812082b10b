"""Whether a formula has a witness of some size. Any one method may never finish, so they take turns."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

from dimcheck.checker.alternation import can_alternate
from dimcheck.checker.order_types import Halfplanes
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import OutOfTime, Rejected, Undecided
from dimcheck.model.constraints import TooLarge
from dimcheck.model.formulas.space import Point
from dimcheck.runtime.deadline import time_share
from dimcheck.runtime.smt import satisfiable
from dimcheck.solvers import smt
from dimcheck.solvers.formulas.point_sets import usual_sets
from dimcheck.solvers.formulas.shattering import MOST_POINTS, HardLabellings, Labeller, cube_for, label_pairs
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim

Method = Callable[[float], Claim | None]
"""Gives None if it cannot tell. It raises OutOfTime if a step takes more than so many seconds."""

_FIRST_TURN_SECONDS = 0.3
_TURN_GROWTH = 4
_FEW_CONCEPTS = 32
_MOST_FIXED_INSTANCES = 32
_SAMPLE_SIZES = ((1000, 32), (4000, 256))  # Concepts and instances.
_LAST_TURN_SECONDS = 1.0
_ALL_UP_TO = 7  # Points, whose labellings all go into one question on order types.


def _telling_labellings(size: int) -> list[str]:
    """Points in convex position are hard to label in turn. A point inside is hard to label alone."""
    lone = [other * at + bit + other * (size - 1 - at) for bit, other in ("01", "10") for at in range(size)]
    return [("10" * size)[:size], ("01" * size)[:size], *lone]


class Question:
    """It keeps its work, so it can be asked again after running out of time."""

    def __init__(
        self, H: SymbolicClass, kind: Any, size: int, sample: Callable[[int, int], ConceptClass | None]
    ) -> None:
        self._H, self._kind, self._size, self._sample = H, kind, size, sample
        self._cube = cube_for(kind, size)
        self._instances, self._concepts = self._unknowns()
        formulas = filter(None, [H.formula, *[space.where for space in H.spaces]])
        self._is_linear = all(formula.is_linear for formula in formulas)
        # Products of integers are undecidable, so z3 gives out sooner on those.
        few = _FEW_CONCEPTS // (2 if {"int", "nat"} & {*H.sorts.values()} else 1)
        self._may_be_settled = self._is_linear or self._concepts <= few
        self._turns = dict.fromkeys(self._methods(), _FIRST_TURN_SECONDS)
        self._obstacle = Undecided(
            f"no witness of size {size:,} was found, and with products of variables z3 cannot rule one out"
        )

    def _unknowns(self) -> tuple[float, float]:
        if self._cube:
            return len(self._cube.asked), 2 ** min(self._cube.points, 64)
        try:
            m = self._kind.model(self._size)
        except TooLarge:
            return math.inf, math.inf
        return m.instance_count, m.concept_count

    def _methods(self) -> Iterator[Method]:
        H, kind, cube = self._H, self._kind, self._cube
        if is_easy := self._is_linear and self._concepts <= _FEW_CONCEPTS:
            yield self._whole
        pairs = label_pairs(H, kind) if cube else []
        has_two_labels = bool(pairs) and len(H.listed_labels or ()) == 2
        has_order_types = has_two_labels and "order-types" in kind.rules and not self._is_linear
        if has_order_types:
            yield partial(self._by_order_types, _telling_labellings(self._size))
        elif not has_two_labels and "alternation" in kind.rules:
            yield self._by_alternation
        if cube and cube.points <= MOST_POINTS:
            for points in usual_sets(H.instance_space, cube.points):
                yield from (partial(self._shatter, Labeller(H, points, pair)) for pair in pairs)
        if has_order_types and self._size <= _ALL_UP_TO:
            yield partial(self._by_order_types, [*map("".join, product("01", repeat=self._size))])
        if has_two_labels and "labellings" in kind.rules:
            yield HardLabellings(H, kind, self._size)
        elif not self._is_linear and self._instances <= _MOST_FIXED_INSTANCES:
            yield from (
                partial(self._through, own) for own in usual_sets(H.instance_space, int(self._instances))
            )
        if not is_easy:
            yield self._whole
        # In a table, the word 10 would pass for a number.
        if kind.ignores_values or not H.terms.has_words:
            yield from (partial(self._search, size) for size in _SAMPLE_SIZES if size[0] >= self._concepts)

    def decide(self) -> Claim:
        """A witness, not yet checked, or a refutation."""
        while self._turns:
            method, seconds = min(self._turns.items(), key=lambda turn: turn[1])
            # Where z3 will never settle the whole question, more time is better spent on other kinds.
            is_open = self._whole in self._turns and self._may_be_settled
            try:
                if claim := method(math.inf if is_open and len(self._turns) == 1 else seconds):
                    return claim
            except OutOfTime:
                check_time()
                if is_open or seconds < _LAST_TURN_SECONDS:
                    self._turns[method] *= _TURN_GROWTH
                    continue
            except Undecided as error:
                self._obstacle = error if method == self._whole else self._obstacle
            del self._turns[method]
        raise self._obstacle

    def _whole(self, seconds: float) -> Claim:
        with time_share(1, seconds):
            return smt.decide(self._H, self._kind, self._size, Settings("smt"))

    def _by_order_types(self, labellings: Sequence[str], seconds: float) -> Claim | None:
        """It is nearly all truth values, so z3 ends it. A short turn would only waste the work."""
        with suppress(Rejected), time_share(0.5):
            is_useful = (halfplanes := Halfplanes(self._H)).tests[1:] and halfplanes.label.is_linear
            if is_useful and not satisfiable(halfplanes.with_labellings(self._size, labellings)):
                return Claim.refuted(self._kind, self._size, "order-types", labellings=labellings)
        return None

    def _by_alternation(self, seconds: float) -> Claim | None:
        with time_share(1, seconds):
            is_possible = can_alternate(self._H, self._kind, self._size)
        return None if is_possible else Claim.refuted(self._kind, self._size, "alternation")

    def _shatter(self, labeller: Labeller, seconds: float) -> Claim | None:
        assert self._cube
        return None if labeller.missed(seconds) else labeller.claim(self._kind, self._size, self._cube)

    def _through(self, points: Sequence[Point], seconds: float) -> Claim | None:
        names = list(map(self._H.instance_space.name, points))
        with time_share(1, seconds):
            return smt.witness_through(self._H, self._kind, self._size, names, in_any_order=False)

    def _search(self, size: tuple[int, int], seconds: float) -> Claim | None:
        with time_share(1, seconds):
            if (table := self._sample(*size)) is None:
                return None
            (ledger := Ledger(table, Settings())).pursue([goal := Goal(self._kind, self._size)])
            if not goal.is_met(known := ledger.result(self._kind)):
                check_time()
        return known.witness_claim if known.lower >= self._size else None
