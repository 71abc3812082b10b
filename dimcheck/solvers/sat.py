"""The SAT back end: CaDiCaL on the CNF encodings."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.encodings.cnf import (
    MOST_PROVED_CLAUSES,
    MOST_SOLVED_CLAUSES,
    VERSION,
    encode,
    proof_weight,
    room_for_proof,
)
from dimcheck.encodings.formula import TooLarge
from dimcheck.errors import Undecided
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers.engine import Settings
from dimcheck.structures.claim import UNRECORDED, Claim
from dimcheck.structures.fields import pack
from dimcheck.structures.kinds import Kind

_SMALL_CLAUSES = 150_000
_SMALL_BUDGETS = (500,) * 4
_FIRST_BUDGET = 8000
_LAST_BUDGET = 1 << 30


@dataclass(frozen=True)
class _Question:
    H: ConceptClass
    kind: Kind
    depth: int
    prove: bool


def decide(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    """Gives a small formula a few thousand conflicts here, and anything else a process of its own."""
    question = _Question(H, kind, depth, settings.prove)
    # On the main thread PySAT takes over SIGINT and jumps out of the solver, which can crash Python.
    with suppress(TooLarge), ThreadPoolExecutor(1) as thread, time_limit(None) as deadline:
        try:
            if claim := thread.submit(copy_context().run, _answer_quickly, question).result():
                return claim
        finally:
            deadline.cancel()
    return run_in_child(_answer, question)


def _answer_quickly(question: _Question) -> Claim | None:
    attempt = _Attempt(question, _SMALL_CLAUSES)
    for budget in _SMALL_BUDGETS:
        check_time()
        if attempt.run(budget) is not None:
            return attempt.claim()
    return None


def _answer(question: _Question) -> Claim:
    """An indifferent or ordered tree is also a plain one, and the plain formula has more symmetry broken.

    So that formula gets a fifth of the conflicts, for as long as it may yet be refuted.
    """
    limit = MOST_PROVED_CLAUSES if question.prove else MOST_SOLVED_CLAUSES
    attempt, budget = _Attempt(question, limit), _FIRST_BUDGET
    if (question.kind.indifferent or question.kind.family == "branching") and attempt.run(budget) is None:
        with suppress(TooLarge):
            plain = _Attempt(question, limit - attempt.problem.formula.clause_count, plain=True)
            while plain.run(budget // 2) is None and attempt.run(2 * budget) is None:
                budget = min(2 * budget, _LAST_BUDGET // 2)
            if plain.satisfiable is False:
                return plain.claim()
            del plain
    while attempt.run(_LAST_BUDGET) is None:
        pass
    return attempt.claim()


class _Attempt:
    """A solver at work on one formula."""

    def __init__(self, question: _Question, limit: int, plain: bool = False) -> None:
        from pysat.solvers import Cadical300

        self.problem = encode(question.H, question.kind, question.depth, limit, plain)
        self.satisfiable: bool | None = None
        self._question, self._plain = question, plain
        self._solver = Cadical300(with_proof=question.prove)
        if question.prove:
            self._solver.configure({"factor": 0})  # Its new variables would need RAT steps.
        add_clause = self._solver.add_clause
        for clause in self.problem.formula.clauses():
            add_clause(clause)

    def run(self, conflicts: int) -> bool | None:
        """Whether the formula is satisfiable; None if this many more conflicts do not tell."""
        if self.satisfiable is None:
            self._solver.conf_budget(conflicts)
            self.satisfiable = self._solver.solve_limited()
        return self.satisfiable

    def claim(self) -> Claim:
        assert self.satisfiable is not None
        name, depth = self._question.kind.name, self._question.depth
        if self.satisfiable:
            model = np.array(self._solver.get_model())
            truth = np.zeros(self.problem.formula.variable_count + 1, bool)
            truth[model[model > 0]] = True
            return Claim.found(name, self.problem.decode(truth))
        if not self._question.prove:
            return Claim.refuted(name, depth, UNRECORDED)
        form = {"plain": True} if self._plain else {}
        return Claim.refuted(name, depth, "drat", encoding=VERSION, **form, proof=pack(self._proof()))

    def _proof(self) -> bytes:
        """CaDiCaL's binary DRAT as it is: PySAT's `get_proof` can take longer to print it than the solve."""
        import_module("pysolvers").flushpr(self._solver.prfp)
        self._solver.prfile.seek(0)
        room = room_for_proof(self.problem.formula)
        # CaDiCaL may leave out the empty clause when propagation alone finds it.
        proof: bytes = self._solver.prfile.read(room) + b"a\0"
        if proof_weight(proof) > room:
            raise Undecided(f"the DRAT proof is over the limit of {room >> 20} MB")
        return proof
