"""The SAT back end: CaDiCaL on a dimension's clauses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dimcheck.checker.clausal import ENCODING, MOST_CLAUSES
from dimcheck.clock import check_time
from dimcheck.limits import MAX_SOLVED_CLAUSES
from dimcheck.model.clauses import Clauses
from dimcheck.model.constraints import TooLarge
from dimcheck.model.fields import Document
from dimcheck.model.table import Table
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers.cadical import Solver
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import UNRECORDED, Claim, pack

_SMALL_CLAUSES = 150_000
_SMALL_BUDGETS = (500,) * 4
_FIRST_BUDGET = 8000
_LAST_BUDGET = 1 << 20  # Between slices, a proof that has grown too long is dropped.

_solved_parts: WeakKeyDictionary[Table, dict[tuple[str, int], tuple[int, Document]]] = WeakKeyDictionary()
"""By kind and part, a size and a piece of witness. For an upper bound it serves larger sizes too."""


class _Problem(NamedTuple):
    options: Document
    cnf: Clauses
    read: Callable[[Any], Document]


class _Answer(NamedTuple):
    formula: int
    """Which of the formulas it is about."""
    model: list[int] | None
    proof: bytes


def decide(H: Table, kind: Any, size: int, settings: Settings) -> Claim:
    proofs = []
    for each in kind.sizes_to_refute(H, size):
        witness, proof = _settle(H, kind, each, settings.prove)
        if witness:
            return Claim.found(kind, each, witness)
        proofs.append(proof)
    larger = {"larger": proofs[1:]} if len(proofs) > 1 else {}
    return Claim.refuted(kind, size, "lrat" if settings.prove else UNRECORDED, **proofs[0], **larger)


def _settle(H: Table, kind: Any, size: int, prove: bool) -> tuple[Document, Document]:
    """A witness, or else the evidence that there is none. A dimension may fall into independent `parts`."""
    if not hasattr(kind, "parts"):
        return _settle_part(H, kind, size, {}, prove)
    solved, pieces = _solved_parts.setdefault(H, {}), []
    for index, part in enumerate(kind.parts(H)):
        known, piece = solved.get((kind.name, index), (-1, {}))
        if known != size and not (piece and kind.witness_side == "at_most" and known < size):
            piece, proof = _settle_part(H, kind, size, part, prove)
            if not piece:
                return piece, proof
            solved[kind.name, index] = size, piece
        pieces.append(piece)
    return {key: [entry for piece in pieces for entry in piece[key]] for key in pieces[0]}, {}


def _settle_part(H: Table, kind: Any, size: int, part: Document, prove: bool) -> tuple[Document, Document]:
    """Gives a small formula a few thousand conflicts here, and anything else a process of its own."""

    def problem(limit: int, **options: Any) -> _Problem:
        cnf = Clauses(limit)
        return _Problem(part | options, cnf, kind.clauses(cnf, H, size, part | options))

    problems, answer = [], None
    with suppress(TooLarge):
        # Implied clauses are more for a referee to read, so an easy proof goes without them.
        problems = [problem(_SMALL_CLAUSES) if prove else problem(_SMALL_CLAUSES, implied=True)]
        # On the main thread PySAT takes over SIGINT and jumps out of the solver, which can crash Python.
        with ThreadPoolExecutor(1) as thread, time_limit(None) as deadline:
            try:
                answer = thread.submit(copy_context().run, _answer_quickly, problems[0].cnf, prove).result()
            finally:
                deadline.cancel()
    if answer is None:
        limit = MOST_CLAUSES if prove else MAX_SOLVED_CLAUSES
        problems = [problem(limit, implied=True)]
        with suppress(TooLarge):
            for options in getattr(kind, "relaxations", ()):
                problems.append(problem(limit - problems[0].cnf.count, implied=True, **options))
        answer = run_in_child(_answer, [each.cnf for each in problems], prove)
    options, cnf, read = problems[answer.formula]
    if answer.model is None:
        return {}, {"encoding": ENCODING, **options, "proof": pack(answer.proof)} if prove else {}
    model, truth = np.array(answer.model, int), np.zeros(cnf.variable_count + 1, bool)
    truth[model[model > 0]] = True
    return read(truth), {}


def _reply(formula: int, solver: Solver, prove: bool) -> _Answer:
    if solver.satisfiable:
        return _Answer(formula, solver.model(), b"")
    return _Answer(formula, None, solver.proof() if prove else b"")


def _answer_quickly(cnf: Clauses, prove: bool) -> _Answer | None:
    solver = Solver(cnf, prove)
    for budget in _SMALL_BUDGETS:
        check_time()
        if solver.run(budget) is not None:
            return _reply(0, solver, prove)
    return None


def _answer(formulas: Sequence[Clauses], prove: bool) -> _Answer:
    """The later formulas ask for less. Each gets a fifth of the conflicts, while it may yet be refuted."""
    solver, budget = Solver(formulas[0], prove), _FIRST_BUDGET
    for index, cnf in enumerate(formulas[1:], 1):
        if solver.run(budget) is None:
            relaxed = Solver(cnf, prove)
            while relaxed.run(budget // 2) is None and solver.run(2 * budget) is None:
                budget = min(2 * budget, _LAST_BUDGET // 2)
            if relaxed.satisfiable is False:
                return _reply(index, relaxed, prove)
    while solver.run(_LAST_BUDGET) is None:
        pass
    return _reply(0, solver, prove)
