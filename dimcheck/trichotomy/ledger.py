"""Bounds on the depths of a symbolic class: finite ones from z3, infinite ones from proved patterns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from dimcheck.checker.rates import RULES
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.dimensions.rates import unbounded_with
from dimcheck.dimensions.shape import position_count
from dimcheck.errors import Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.deadline import grace, time_left, time_share
from dimcheck.solvers.formulas.ledger import FormulaLedger
from dimcheck.solvers.ledger import Goal
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim
from dimcheck.trichotomy.embedding import Embedding
from dimcheck.trichotomy.prover import FIRST_TURN_SECONDS, TURN_GROWTH, Attempt, Prover, claims_from

_SAMPLE_DEPTH = 2
_MOST_SAMPLE_CELLS = 70_000


class SymbolicLedger(FormulaLedger):
    """A depth is infinite when there is a tree of every finite depth."""

    def __init__(self, H: SymbolicClass, settings: Settings, verified: Iterable[Claim] = ()) -> None:
        super().__init__(H, settings, verified)
        self._class, self._prover = H, Prover(H)
        self._turns: dict[str, float] = {}

    def pursue(self, goals: Sequence[Goal]) -> None:
        for goal in goals:
            goal.kind.check_class(self._class)
        super().pursue(goals)
        self.death = self.death or self._prover.death

    def _climb(self, goal: Goal) -> None:
        """Neither climbing nor the search for a pattern need end, so they take turns."""
        kind, wanted = goal.kind, partial(self._could_settle, goal.kind)
        while time_left() and self._is_open(goal):
            seconds = self._turns.setdefault(kind.name, FIRST_TURN_SECONDS)
            searching = self._prover.take_turns(wanted, seconds)
            self._use_patterns(goal)
            if not searching:
                super()._climb(goal)
                return
            with time_share(1, 2 * seconds):
                super()._climb(goal)
            if kind.name in self._obstacles:
                self._prover.run(wanted)
                self._use_patterns(goal)
            self._turns[kind.name] = seconds * TURN_GROWTH if time_left() else seconds

    def _could_settle(self, kind: Dimension, attempt: Attempt) -> bool:
        name = unbounded_with(kind)
        if any(name in RULES[evidence["rule"]].infinite for evidence in self._prover.proved):
            return False
        return name in RULES[attempt.rule].infinite and self.result(kind).upper in (None, kind.largest)

    def _use_patterns(self, goal: Goal) -> None:
        """Records an infinite depth, and a finite tree from the pattern for the reader to look at."""
        kind: Any = goal.kind
        is_bounded = kind.largest < math.inf
        for evidence in self._prover.proved:
            if unbounded_with(kind) not in RULES[evidence["rule"]].infinite:
                continue
            self.claims += [claim for claim in claims_from(evidence) if claim.kind == kind.name]
            if not is_bounded and self.result(kind).upper is not None:
                raise self._contradiction(
                    f"{kind.name} is bounded, and the rule {evidence['rule']} denies it"
                )
            self.on_progress()
            depth = goal.threshold or (kind.largest if is_bounded else _SAMPLE_DEPTH)
            depth = min(depth, kind.largest, _MOST_SAMPLE_CELLS.bit_length())
            hint, shape = self._class.hint(evidence["hint"]), kind.shape(depth)
            if 2 ** sum(shape) * position_count(shape) <= _MOST_SAMPLE_CELLS:
                with suppress(Undecided), grace(0.2):
                    self._record(Embedding(self._class, hint, shape).claim(kind, depth))
            if not is_bounded:
                return
