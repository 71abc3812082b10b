"""Solvers that dimcheck does not drive, as second opinions on what it encodes."""

import numpy as np
import z3
from pysat.formula import CNF
from pysat.solvers import Glucose42

from dimcheck.model.clauses import Clauses


def satisfiable(path):
    """Of an exported problem, from the file alone."""
    if path.suffix == ".smt2":
        solver = z3.Solver(ctx=z3.Context())
        solver.from_file(str(path))
        return {"sat": True, "unsat": False}[str(solver.check())]
    with Glucose42(CNF(from_file=str(path)).clauses) as solver:
        return solver.solve()


def witness_by_clauses(H, kind, size, **options):
    """The witness that a solution of the dimension's clauses spells, unchecked; or None."""
    read = kind.clauses(cnf := Clauses(10**7), H, size, options)
    clauses = list(cnf)
    assert len(clauses) == cnf.count and all(abs(each) <= cnf.variable_count for c in clauses for each in c)
    with Glucose42(clauses) as solver:
        if not solver.solve():
            return None
        return read(np.isin(np.arange(cnf.variable_count + 1), solver.get_model()))
