"""The SAT back end: CaDiCaL on the CNF encodings."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.encodings.cnf import VERSION, Problem, encode
from dimcheck.encodings.formula import TooLarge
from dimcheck.engines.engine import Settings
from dimcheck.errors import Undecided
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.deadline import check_time, time_limit
from dimcheck.structures.claim import UNRECORDED, Claim
from dimcheck.structures.fields import pack
from dimcheck.structures.kinds import Kind

_SMALL_CLAUSES = 150_000
_SMALL_BUDGETS = (500,) * 6
_UNLIMITED = (-1,)
_MOST_PROOF_BYTES = 64 * 2**20
"""Checking takes about 25 bytes of memory for each byte of proof."""


def decide(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    """Gives a small formula a few thousand conflicts here, and anything else a process of its own."""
    claim = None
    with suppress(TooLarge):
        problem = encode(H, kind, depth, _SMALL_CLAUSES)
        # On the main thread PySAT takes over SIGINT and jumps out of the solver, which can crash Python.
        with ThreadPoolExecutor(1) as thread, time_limit(None) as deadline:
            try:
                claim = thread.submit(
                    copy_context().run, _solve, problem, kind, depth, settings.prove, _SMALL_BUDGETS
                ).result()
            finally:
                deadline.cancel()
    return claim or run_in_child(_solve_to_the_end, H, kind, depth, settings.prove)


def _solve_to_the_end(H: ConceptClass, kind: Kind, depth: int, prove: bool) -> Claim:
    claim = _solve(encode(H, kind, depth), kind, depth, prove, _UNLIMITED)
    if claim is None:
        raise Undecided("the SAT solver gave up")
    return claim


def _solve(problem: Problem, kind: Kind, depth: int, prove: bool, budgets: Iterable[int]) -> Claim | None:
    """None if the budgets of conflicts run out. The deadline is looked at between them."""
    from pysat.solvers import Cadical195

    with Cadical195(with_proof=prove) as solver:
        for clause in problem.formula.clauses():
            solver.add_clause(clause)
        for budget in budgets:
            check_time()
            solver.conf_budget(budget)
            satisfiable = solver.solve_limited()
            if satisfiable:
                model = np.array(solver.get_model())
                truth = np.zeros(problem.formula.variable_count + 1, bool)
                truth[model[model > 0]] = True
                return Claim.found(kind.name, problem.decode(truth))
            if satisfiable is None:
                continue
            if not prove:
                return Claim.refuted(kind.name, depth, UNRECORDED)
            return Claim.refuted(kind.name, depth, "drat", encoding=VERSION, proof=pack(_proof(solver)))
    return None


def _proof(solver: Any) -> bytes:
    """CaDiCaL's binary DRAT, as it is: PySAT's `get_proof` can take longer to print it than the solve."""
    import pysolvers

    pysolvers.flushpr(solver.prfp)
    solver.prfile.seek(0)
    proof: bytes = solver.prfile.read(_MOST_PROOF_BYTES + 1)
    if len(proof) > _MOST_PROOF_BYTES:
        raise Undecided(f"the DRAT proof is over {_MOST_PROOF_BYTES >> 20} MB, too large to check")
    return proof + b"a\0"  # The empty clause is left out when propagation alone finds it.
