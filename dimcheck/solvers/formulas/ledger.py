"""Finite bounds on the depths of a class that is given by a formula."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial

from dimcheck.checker.ranks import Tests, tests_of
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, Rejected, Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.model.fields import DEPTH_LIMIT
from dimcheck.runtime.progress import report
from dimcheck.solvers.formulas.question import Question
from dimcheck.solvers.formulas.samples import sample_table
from dimcheck.solvers.ledger import Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim

_BOUNDED_BY_RANKS = ("lcl", "littlestone")  # Other kinds get their bounds through these.


def rank_bound(tests: Tests, kind: Dimension) -> Claim | None:
    """The best upper bound that the ranks give this kind."""
    if not {"rank", "rank/equations"} & {*kind.rules}:
        return None
    is_adaptive = "rank" not in kind.rules
    rules_out = partial(tests.rule_out, is_adaptive=is_adaptive)
    if high := next(filter(rules_out, (2**power for power in range(DEPTH_LIMIT.bit_length() - 1))), None):
        depth = bisect_left(range(high), True, high // 2 + 1, key=rules_out)
        return Claim.refuted(kind, depth, "rank", **({"method": "equations"} if is_adaptive else {}))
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
    def _tests(self) -> Tests | None:
        with suppress(Rejected):
            return tests_of(self.H)
        return None

    def _open(self, kind: Dimension) -> None:
        super()._open(kind)
        with suppress(Undecided):
            if self._is_auto and self._tests:
                if claim := rank_bound(self._tests, kind):
                    self.claims.append(claim)
                    self._infer(kind.name)
                for name in _BOUNDED_BY_RANKS:
                    self.result(kind_named(name))

    def _ask(self, kind: Dimension, depth: int) -> None:
        if not self._is_auto:
            return super()._ask(kind, depth)
        check_time()
        report(f"{self.result(kind)}; trying {depth}")
        if (key := (kind.name, depth)) not in self._questions:
            self._questions[key] = Question(self.H, kind, depth, self._sample)
        self._record(self._questions[key].decide())
        del self._questions[key]
