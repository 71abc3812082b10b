"""Bounds on the depths of a formula that has a table."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from dimcheck.errors import InputError, Undecided
from dimcheck.runtime.deadline import time_left, time_share
from dimcheck.solvers.ledger import Goal, Ledger

_TABLE_SECONDS = 1.5
_FORMULA_SECONDS = 5.0


class TabulatedLedger(Ledger):
    """The search on the table settles most. But a table may be large, and its formula easy for z3."""

    def pursue(self, goals: Sequence[Goal]) -> None:
        with time_share(1 / 4, _TABLE_SECONDS):
            super().pursue(goals)
        with time_share(1 / 4, _FORMULA_SECONDS):
            if left := [goal for goal in goals if time_left() and self._is_for_the_formula(goal)]:
                self._ask_the_formula(left)
        super().pursue(goals)

    def _is_for_the_formula(self, goal: Goal) -> bool:
        with suppress(InputError, Undecided):
            if self._is_open(goal):
                goal.kind.check_class(self.H.source)
                return True
        return False

    def _ask_the_formula(self, goals: Sequence[Goal]) -> None:
        from dimcheck.trichotomy.ledger import SymbolicLedger

        other = SymbolicLedger(self.H.source, self.settings, self.claims)
        with suppress(Undecided):
            other.pursue(goals)
        self.claims += other.claims[len(self.claims) :]
        self._draw_conclusions(*[goal.kind.name for goal in goals])
