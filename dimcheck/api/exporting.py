"""A depth question as a file for any other solver."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

from dimcheck.api.sources import Source, as_class
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.encodings.cnf import VERSION, Problem, encode
from dimcheck.encodings.formula import TooLarge
from dimcheck.errors import InputError, OutOfTime, Undecided
from dimcheck.limits import MAX_TREE_FORKS_PER_PATH
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.files import PathLike, atomic_writer
from dimcheck.runtime.outputs import Output, marked
from dimcheck.structures.bounds import counting_bound
from dimcheck.structures.kinds import Kind, kind_named

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass

_MOST_CLAUSES_PAST_COUNTING = 200_000
_DEEPEST = 1000
_MARK = rb"[c;] Satisfiable exactly when \S+ >= \d+ for the class "


def export(
    H: Source, kind: str | Kind, depth: int, path: PathLike, *, timeout: float | None = DEFAULT_TIMEOUT
) -> None:
    """Writes a problem that is satisfiable exactly when the depth of `kind` is at least `depth`.

    The path's ending picks the format: `.cnf` for DIMACS, or `.smt2` for SMT-LIB.
    """
    kind, ending = kind_named(kind), Path(path).suffix.lower()
    if ending not in (".cnf", ".smt2"):
        raise InputError(f"cannot tell the format of {os.fspath(path)}; end its name in .cnf or .smt2")
    if ("sat" if ending == ".cnf" else "smt") not in kind.backends:
        raise InputError(f"{kind.name} has no {ending} encoding" + "; use .cnf" * ("sat" in kind.backends))
    deepest = kind.deepest or _DEEPEST
    if not isinstance(depth, Integral) or not 0 <= depth <= deepest:
        raise InputError(f"the depth must be a whole number from 0 to {deepest}, not {depth!r}")
    with time_limit(timeout):
        source = as_class(H)
        kind.check_labels(lambda: source.is_binary)
        if ending == ".smt2":
            texts = _smtlib(source, kind, int(depth))
        elif isinstance(source, ConceptClass):
            texts = _dimacs(source, kind, int(depth))
        else:
            raise InputError("a symbolic class has no .cnf encoding; use .smt2")
        Output(path, "a problem that dimcheck exported", marked(_MARK), H)
        try:
            with atomic_writer(path) as file:
                for text in texts:
                    check_time()
                    file.write(text.encode())
        except OutOfTime:
            raise
        except Undecided as error:
            raise InputError(str(error)) from None


def _smtlib(H: ConceptClass | SymbolicClass, kind: Kind, depth: int) -> Iterator[str]:
    from dimcheck.encodings.first_order import smtlib_problem

    yield smtlib_problem(H, kind, depth)


def _dimacs(H: ConceptClass, kind: Kind, depth: int) -> Iterator[str]:
    yield f"c Satisfiable exactly when {kind.name} >= {depth} for the class {H.digest}\n"
    yield f"c of {len(H)} concepts and {len(H.instances)} instances. dimcheck CNF encoding {VERSION}.\n"
    problem, bound = None, counting_bound(H, kind)
    if 0 < depth <= bound:
        problem = encode(H, kind, depth)
    elif depth and sum(kind.shape(depth)) <= MAX_TREE_FORKS_PER_PATH:
        with suppress(TooLarge):
            problem = encode(H, kind, depth, _MOST_CLAUSES_PAST_COUNTING)
    if depth > bound:
        yield f"c The class has enough concepts and instances for depth {bound} at most.\n"
    if problem is not None:
        yield from (f"c {line}\n" for line in _legend(problem))
        yield from problem.formula.dimacs()
    elif depth:
        yield "c So a plain contradiction stands in for the formula, which would be large.\n"
        yield "p cnf 1 2\n1 0\n-1 0\n"
    else:
        yield "c Every class has depth 0 or more.\np cnf 1 1\n1 0\n"


def _legend(problem: Problem) -> Iterator[str]:
    """Enough to read a witness off a model. Names are JSON strings, so that they stay on their line."""
    values = problem.values
    yield "Variables, as arrays whose last index moves fastest; the others are auxiliary:"
    yield from (f"  {line}" for line in problem.formula.legend)
    yield "Positions, forks and vertices run breadth first, and leaves from left to right."
    yield "Columns that have one label, or that repeat an earlier column, are left out."
    instances = [values.H.instances[x] for x in values.kept.tolist()]
    for column, name in enumerate(instances):
        yield f"column {column}: {json.dumps(name)}"
    for value, (column, code) in enumerate(zip(values.column.tolist(), values.code.tolist())):
        label = values.H.decode(values.kept[column], code)
        yield f"value {value}: column {column} is {'undefined' if label is None else json.dumps(label)}"
    for row, name in enumerate(values.H.concepts):
        yield f"concept {row}: {json.dumps(name)}"
