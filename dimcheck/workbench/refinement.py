"""Counterexample-guided search of one box, at one size.

The SAT solver proposes a class that has the required witnesses. The engines look in it for a forbidden one.
If they find one, it is checked, and then ruled out for all later proposals.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from pysat.solvers import Solver

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import InternalFault, Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.result import Result
from dimcheck.workbench.boxes import Box
from dimcheck.workbench.candidates import Candidates
from dimcheck.workbench.conditions import Condition

# Effort is counted in slices of solving, not in seconds, so that the same question gives the same class.
_PROPAGATIONS_PER_STEP = 30_000


@dataclass(frozen=True)
class Case:
    """The classes in a box with exactly these instances, and at most these labels."""

    instances: int
    labels: int
    box: Box


@dataclass(frozen=True)
class Example:
    """A class that meets the condition, with the depths that show it."""

    rows: tuple[tuple[int, ...], ...]
    depths: dict[str, int]

    @property
    def size(self) -> tuple[int, int, int]:
        """Instances, concepts and labels: what is made small, in this order."""
        return len(self.rows[0]), len(self.rows), max(len(set(column)) for column in zip(*self.rows))


@dataclass(frozen=True)
class Outcome:
    best: Example | None
    exhausted: bool
    """Whether the case is proved to hold nothing smaller than `best`, or nothing at all."""
    candidates: int


def attempt(condition: Condition, case: Case, most_concepts: int, steps: int) -> Outcome:
    """Looks for the class of the case with the fewest concepts, for a limited number of steps."""
    best, candidates = None, 0
    with Solver(name="glucose4") as solver:
        formula = Candidates(case.box, case.instances, case.labels, solver.add_clause)
        formula.limit_concepts(most_concepts)
        for _ in range(steps):
            satisfiable = _solve_a_little(solver)
            if satisfiable is False:
                return Outcome(best, True, candidates)
            if satisfiable:
                candidates += 1
                table = formula.table(solver.get_model())
                if not _refine(formula, case.box, table):
                    best = _confirmed(condition, tuple(sorted(table)))
                    if len(table) == case.box.fewest_concepts:
                        return Outcome(best, True, candidates)
                    formula.limit_concepts(len(table) - 1)
    return Outcome(best, False, candidates)


def _solve_a_little(solver: Any) -> bool | None:
    check_time()
    solver.prop_budget(_PROPAGATIONS_PER_STEP)
    # With expect_interrupt, PySAT releases the GIL and leaves the signal handlers alone.
    satisfiable: bool | None = solver.solve_limited(expect_interrupt=True)
    return satisfiable


def _settle(H: ConceptClass, kind: Dimension, threshold: int | None = None) -> Result:
    """The exact depth or, with a threshold, enough to tell whether the depth reaches it."""
    ledger = Ledger(H, Settings())
    ledger.pursue([Goal(kind, threshold)])
    result = ledger.result(kind)
    if not result.decided and (threshold is None or result.settles(at_least=threshold) is None):
        check_time()
        raise ledger.death or Undecided(f"{result}: {result.obstacle}")
    return result


def _refine(formula: Candidates, box: Box, table: dict[tuple[int, ...], int]) -> bool:
    """Whether the candidate has a forbidden witness, which is then ruled out."""
    rows = np.array(list(table))
    H = ConceptClass(rows, range(rows.shape[1]), table.values(), as_labels=True)
    for kind, depth in box.forbidden:
        result = _settle(H, kind, depth)
        if result.lower >= depth and result.witness is not None:
            formula.forbid(kind, result.witness)
            return True
    return False


def _confirmed(condition: Condition, rows: tuple[tuple[int, ...], ...]) -> Example:
    H = ConceptClass(rows, as_labels=True)
    depths = {kind.name: _settle(H, kind).lower for kind in condition.kinds}
    if not condition.holds(depths):
        raise InternalFault(f"the class {rows} was found, and its depths {depths} fail the condition")
    return Example(rows, depths)
