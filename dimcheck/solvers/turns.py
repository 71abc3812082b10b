"""Solving a formula in turns with others that ask for less. Refuting one of those refutes it too."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count, islice
from typing import NamedTuple

from dimcheck.clock import check_time
from dimcheck.model.clauses import Clauses
from dimcheck.solvers.cadical import Solver

_SHORT_BUDGET = 500
_SHORT_WORK = 75_000_000  # Conflicts times clauses, for a turn of about a tenth of a second.
_LONGEST_BUDGET = 1 << 20  # Between turns, a proof that has grown too long is dropped.
_TURNS_ALONE = 3


class Answer(NamedTuple):
    formula: int
    """Which of the formulas it is about."""
    model: list[int] | None
    proof: bytes


def solve_in_turns(formulas: Iterable[Clauses], prove: bool, short_turns: int | None = None) -> Answer | None:
    """Takes so many short turns, between which the deadline is heeded, or else ever longer ones."""
    waiting = enumerate(Solver(cnf, prove, is_brief=bool(short_turns)) for cnf in formulas)
    (_, whole), relaxed = next(waiting), None
    for turn in islice(count(), short_turns):
        check_time()
        index, solver = 0, whole
        if turn >= _TURNS_ALONE and turn % (2 if short_turns else 3) == 1:
            if relaxed is None or relaxed[1].satisfiable:
                relaxed = next(waiting, None)
            index, solver = relaxed or (index, solver)
        if short_turns:
            budget = min(_SHORT_BUDGET, _SHORT_WORK // max(solver.clause_count, 1))
        else:
            budget = min(8 * _SHORT_BUDGET << turn // 3, _LONGEST_BUDGET)
        if solver.run(budget) is False:
            return Answer(index, None, solver.proof() if prove else b"")
        if whole.satisfiable:
            return Answer(0, whole.model(), b"")
    return None
