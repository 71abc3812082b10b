"""Counterexample-guided search of one box, at one size.

The SAT solver proposes a class that has the required witnesses. The solvers look in it for a forbidden one.
If they find one, it is checked, and then ruled out for all later proposals.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pysat.solvers import Solver

from dimcheck.clock import check_time
from dimcheck.errors import InternalFault
from dimcheck.structures.claim import Number
from dimcheck.workbench.boxes import Box
from dimcheck.workbench.candidates import Candidates
from dimcheck.workbench.conditions import Condition, settle
from dimcheck.workbench.enumeration import class_of

# Effort is counted in slices of solving, not in seconds, so that the same question gives the same class.
_PROPAGATIONS_PER_STEP = 30_000


@dataclass(frozen=True)
class Example:
    """A class, with its depths for the kinds that the condition names."""

    rows: tuple[tuple[int, ...], ...]
    depths: dict[str, Number]

    @property
    def size(self) -> tuple[int, int, int]:
        """Instances, concepts and labels: what is made small, in this order. Labels count from 0."""
        return len(self.rows[0]), len(self.rows), max(2, 1 + max(map(max, self.rows)))


@dataclass(frozen=True)
class Outcome:
    best: Example | None
    exhausted: bool
    """Whether the box is proved to hold nothing smaller than `best`, or nothing at all."""
    candidates: int


def attempt(condition: Condition, box: Box, most_concepts: int, steps: int) -> Outcome:
    """Looks for the class of the box with the fewest concepts, for a limited number of steps."""
    best, candidates, formula = None, 0, Candidates(box)
    formula.limit_concepts(most_concepts)
    with Solver(name="glucose4") as solver:
        for _ in range(steps):
            check_time()
            solver.append_formula(formula.cnf)
            formula.cnf.blocks.clear()
            solver.prop_budget(_PROPAGATIONS_PER_STEP)
            # With expect_interrupt, PySAT releases the GIL and leaves the signal handlers alone.
            if (satisfiable := solver.solve_limited(expect_interrupt=True)) is False:
                return Outcome(best, True, candidates)
            if satisfiable:
                candidates += 1
                table = formula.table(solver.get_model())
                if not _refine(formula, box, table):
                    best = measured(condition, sorted(table))
                    if not condition.holds(best.depths):
                        raise InternalFault(f"the class {best.rows} was found, and it has {best.depths}")
                    if len(table) == box.fewest_concepts:
                        return Outcome(best, True, candidates)
                    formula.limit_concepts(len(table) - 1)
    return Outcome(best, False, candidates)


def _refine(formula: Candidates, box: Box, table: dict[tuple[int, ...], int]) -> bool:
    """Whether the candidate has a forbidden witness, which is then ruled out."""
    H = class_of(list(table), range(box.instances), table.values())
    for kind, size in box.forbidden:
        if (result := settle(H, kind, size)).lower >= size:
            formula.forbid(kind, result.lower, result.witness, table)
            return True
    return False


def measured(condition: Condition, rows: Sequence[tuple[int, ...]]) -> Example:
    H = class_of(rows)
    return Example(tuple(rows), {kind.name: settle(H, kind).lower for kind in condition.kinds})
