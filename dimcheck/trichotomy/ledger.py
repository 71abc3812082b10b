"""Bounds on the depths of a symbolic class: finite ones from z3, infinite ones from proved patterns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from dimcheck.checker.formula_rules import BY_FORM
from dimcheck.checker.rates import RULES, Evidence, is_unbounded
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.dimensions.rates import family_and_gap, unbounded_with
from dimcheck.dimensions.shape import position_count
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.model.formulas.hints import Hint
from dimcheck.runtime.deadline import grace, time_left, time_share
from dimcheck.solvers.formulas.ledger import FormulaLedger
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim
from dimcheck.trichotomy.attempts import Attempt
from dimcheck.trichotomy.embedding import Embedding, table_inside
from dimcheck.trichotomy.prover import FIRST_TURN_SECONDS, TURN_GROWTH, Prover

_SAMPLE_DEPTH = 2
_SAMPLE_SIZE = 4
_MOST_SAMPLE_CELLS = 70_000
_SAMPLE_SECONDS = 1.0


class SymbolicLedger(FormulaLedger):
    """A depth is infinite when there is a witness of every finite size."""

    def __init__(self, H: SymbolicClass, settings: Settings, verified: Iterable[Claim] = ()) -> None:
        super().__init__(H, settings, verified)
        self._class, self._prover = H, Prover(H, self)
        self._turns: dict[str, float] = {}
        self._goals: Sequence[Goal] = ()

    def pursue(self, goals: Sequence[Goal]) -> None:
        for goal in goals:
            goal.kind.check_class(self._class)
            if gap := family_and_gap(goal.kind)[1]:
                self._prover.seek_gap(gap)
        self._goals = goals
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

    def _patterns_for(self, kind: Dimension) -> list[Evidence]:
        return [e for e in self._prover.proved if is_unbounded(self._class, unbounded_with(kind), e)]

    def _could_settle(self, kind: Dimension, attempt: Attempt) -> bool:
        """The rules that read the formula's form cost nothing, and may spare the search for a pattern."""
        family, gap = family_and_gap(unbounded_with(kind))
        is_apt = family in RULES[attempt.rule].infinite and (attempt.is_hint or attempt.gap == gap)
        if self.result(kind).upper not in (None, kind.largest) or not (is_apt or attempt.rule in BY_FORM):
            return False
        return not self._patterns_for(kind) and self._prover.may_hold(attempt.rule)

    def _use_patterns(self, goal: Goal) -> None:
        """Records infinite depths, each with a finite witness from the pattern for the reader to look at.

        All the goals are served at once, since a relation would settle the others without a witness.
        """
        goals = filter(self._is_open, dict.fromkeys([goal, *self._goals]))
        for own, evidence in [(each, e) for each in goals for e in self._patterns_for(each.kind)[:1]]:
            if own.kind.largest == math.inf:
                self.claims.append(Claim(own.kind.name, "at_least", "infinite", "rule", None, evidence))
                self._draw_conclusions(own.kind.name)
            with suppress(Undecided), grace(0.2):
                sample = self._sample_tree if isinstance(own.kind, Trees) else self._sample_witness
                if claim := sample(own, self._class.hint(evidence["hint"])):
                    self._record(claim)

    def _sample_tree(self, goal: Goal, hint: Hint) -> Claim | None:
        kind: Any = goal.kind
        depth = goal.threshold or (kind.largest if kind.largest < math.inf else _SAMPLE_DEPTH)
        shape = kind.shape(depth := min(depth, kind.largest, _MOST_SAMPLE_CELLS.bit_length()))
        is_small = 2 ** sum(shape) * position_count(shape) <= _MOST_SAMPLE_CELLS
        return Embedding(self._class, hint, shape).claim(kind, depth) if is_small else None

    def _sample_witness(self, goal: Goal, hint: Hint) -> Claim | None:
        ledger = Ledger(table_inside(self._class, hint, _SAMPLE_SIZE), Settings())
        with time_share(1, _SAMPLE_SECONDS):
            ledger.pursue([Goal(goal.kind)])
        return ledger.result(goal.kind).witness_claim
