"""Finite bounds on the depths of a class that is given by a formula."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TypeVar

from dimcheck.checker.convexity import Scores
from dimcheck.checker.ranks import Tests, tests_of
from dimcheck.checker.scaled_ranks import scaled_rank
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, Rejected, Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.model.fields import DEPTH_LIMIT
from dimcheck.runtime.deadline import time_share
from dimcheck.runtime.progress import report
from dimcheck.solvers.formulas.question import Question
from dimcheck.solvers.formulas.samples import sample_table
from dimcheck.solvers.ledger import Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim

T = TypeVar("T")

_BOUNDED_OUTRIGHT = ("lcl", "littlestone", "natarajan")  # Other kinds get their bounds through these.
_SIDE_CONDITION_SECONDS = 1.0


def _by_rule(kind: Dimension, size: int, rule: str) -> Claim:
    basis, _, method = rule.partition("/")
    return Claim.refuted(kind, size, basis, **({"method": method} if method else {}))


def _rule_of(kind: Dimension, basis: str) -> str | None:
    return next((rule for rule in kind.rules if rule.partition("/")[0] == basis), None)


def rank_bound(tests: Tests, kind: Dimension, basis: str = "rank") -> Claim | None:
    """The best upper bound that the ranks give this kind."""
    if not (rule := _rule_of(kind, basis)):
        return None
    rules_out = partial(tests.rule_out, is_adaptive=rule != basis)
    if high := next(filter(rules_out, (2**power for power in range(DEPTH_LIMIT.bit_length() - 1))), None):
        return _by_rule(kind, bisect_left(range(high), True, high // 2 + 1, key=rules_out), rule)
    return None


def _if_it_applies(work: Callable[[], T], seconds: float = math.inf) -> T | None:
    with suppress(Rejected, Undecided), time_share(0.25, seconds):
        return work()
    return None


class FormulaLedger(Ledger):
    """With the back end `smt`, z3 gets each question whole, and nothing else is tried."""

    def __init__(self, H: SymbolicClass, settings: Settings, verified: Iterable[Claim] = ()) -> None:
        if settings.backend not in ("auto", "smt"):
            raise InputError(f"a symbolic class has no back end {settings.backend!r}; use auto or smt")
        super().__init__(H, replace(settings, backend="smt"), verified)
        self._is_auto = settings.backend == "auto"
        self._questions: dict[tuple[str, int], Question] = {}
        self._sample = cache(partial(sample_table, H, seed=0))

    @cached_property
    def _tests(self) -> dict[str, Tests | None]:
        """By the basis of a claim. The one that needs no solver comes first."""
        scaled = partial(tests_of, self.H, partial(scaled_rank, self.H))
        tests = _if_it_applies(partial(tests_of, self.H))
        return {"rank": tests, "scaled-rank": tests and _if_it_applies(scaled, _SIDE_CONDITION_SECONDS)}

    @cached_property
    def _scores(self) -> Scores | None:
        return _if_it_applies(partial(Scores, self.H), _SIDE_CONDITION_SECONDS)

    def _open(self, kind: Dimension) -> None:
        super()._open(kind)
        if not self._is_auto:
            return
        with suppress(Undecided):
            for claim in self._bounds(kind):
                if claim and self._would_improve(kind, int(claim.value)):
                    self.claims.append(claim)
                    self._infer(kind.name)
            for name in _BOUNDED_OUTRIGHT if any([*self._tests.values(), self._scores]) else ():
                self.result(kind_named(name))

    def _would_improve(self, kind: Dimension, most: float) -> bool:
        return most < (math.inf if (upper := self.result(kind).upper) is None else upper)

    def _bounds(self, kind: Dimension) -> Iterator[Claim | None]:
        """Those that the form of the label gives, with no search."""
        yield from (tests and rank_bound(tests, kind, basis) for basis, tests in self._tests.items())
        rule = _rule_of(kind, "convex")
        if rule and (scores := self._scores) and self._would_improve(kind, scores.rank):
            is_convex = _if_it_applies(partial(scores.are_convex, rule != "convex"), _SIDE_CONDITION_SECONDS)
            yield _by_rule(kind, int(scores.rank) + 1, rule) if is_convex else None

    def _ask(self, kind: Dimension, depth: int) -> None:
        if not self._is_auto:
            return super()._ask(kind, depth)
        check_time()
        report(f"{self.result(kind)}; trying {depth}")
        if (key := (kind.name, depth)) not in self._questions:
            self._questions[key] = Question(self.H, kind, depth, self._sample)
        self._record(self._questions[key].decide())
        del self._questions[key]
