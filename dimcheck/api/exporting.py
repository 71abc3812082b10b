"""A depth question as a file for any other solver."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, cast

from dimcheck.api.sources import Source, as_class, form_for, needs_numbers
from dimcheck.checker.clausal import ENCODING
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, OutOfTime, Undecided
from dimcheck.limits import MAX_CLAUSES
from dimcheck.model.clauses import Clauses
from dimcheck.model.constraints import TooLarge
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.files import PathLike, atomic_writer
from dimcheck.runtime.outputs import Output, marked

_MOST_CLAUSES_PAST_COUNTING = 200_000
_DEEPEST_PAST_COUNTING = 64  # Beyond this, even finding out how large the problem is takes long.
_DEEPEST = 1000
_MARK = rb"[c;] Satisfiable exactly when \S+ [<>]= \d+ for the class "


def export(
    H: Source, kind: str | Dimension, depth: int, path: PathLike, *, timeout: float | None = DEFAULT_TIMEOUT
) -> None:
    """Writes a problem that is satisfiable exactly when the depth of `kind` is at least `depth`.

    For a kind whose witness is an upper bound, such as `teaching`, that is "at most".

    The path's ending picks the format: `.cnf` for DIMACS, or `.smt2` for SMT-LIB.
    """
    kind, ending = cast(Dimension, kind_named(kind)), Path(path).suffix.lower()
    if ending not in (".cnf", ".smt2"):
        raise InputError(f"cannot tell the format of {os.fspath(path)}; end its name in .cnf or .smt2")
    if ("lrat" if ending == ".cnf" else "z3") not in kind.rules:
        raise InputError(f"{kind.name} has no {ending} encoding" + "; use .cnf" * ("lrat" in kind.rules))
    deepest = min(kind.largest, _DEEPEST)
    if not isinstance(depth, Integral) or not 0 <= depth <= deepest:
        raise InputError(f"the depth must be a whole number from 0 to {deepest}, not {depth!r}")
    with time_limit(timeout):
        source = as_class(H, needs_numbers([kind]))
        if ending == ".cnf":
            source = form_for(source, [kind], "sat")
        kind.check_class(source)
        _only_size(source, kind, int(depth))
        if ending == ".cnf" and not isinstance(source, ConceptClass):
            raise InputError("a symbolic class has no .cnf encoding unless it has a table; use .smt2")
        Output(path, "a problem that dimcheck exported", marked(_MARK), H)
        try:
            with atomic_writer(path) as file:
                for text in (_dimacs if ending == ".cnf" else _smtlib)(source, kind, int(depth)):
                    check_time()
                    file.write(text.encode())
        except OutOfTime:
            raise
        except Undecided as error:
            raise InputError(str(error)) from None


def statement(kind: Dimension, depth: int) -> str:
    """What holds exactly when the problem is satisfiable."""
    return f"{kind.name} {'>=' if kind.witness_side == 'at_least' else '<='} {depth}"


def _only_size(H: Any, kind: Dimension, depth: int) -> None:
    if depth and len(sizes := list(islice(kind.sizes_to_refute(H, depth), 2))) > 1:
        raise InputError(
            f"{kind.name} at size {sizes[1]} may not contain size {depth}, so no one problem fits"
        )


def _is_hopeless(H: Any, kind: Dimension, depth: int) -> bool:
    return isinstance(H, ConceptClass) and kind.witness_side == "at_least" and depth > kind.counting_bound(H)


def _unless_large(build: Callable[[], Any], is_hopeless: bool, depth: int) -> Any:
    """None if counting rules the depth out, and the problem that would show it is not worth writing."""
    try:
        return None if is_hopeless and depth > _DEEPEST_PAST_COUNTING else build()
    except TooLarge:
        if not is_hopeless:
            raise
        return None


def _smtlib(H: Any, kind: Any, depth: int) -> Iterator[str]:
    from dimcheck.model.smt import Problem
    from dimcheck.solvers.logics import narrowest_logic

    yield f"; Satisfiable exactly when {statement(kind, depth)} for the class {H.digest}.\n"
    if problem := _unless_large(lambda: Problem(H, kind, depth), _is_hopeless(H, kind, depth), depth):
        script = str(problem.script)
        yield "; x: an unknown instance. h: an unknown concept. t: an instance's turn in the order.\n"
    else:
        script = "(assert false)\n"
        yield "; The class is too small for this depth, so a plain contradiction stands in for the formula.\n"
    yield f"(set-logic {narrowest_logic(H, script)})\n{script}(check-sat)\n"


def _dimacs(H: Any, kind: Any, depth: int) -> Iterator[str]:
    yield f"c Satisfiable exactly when {statement(kind, depth)} for the class {H.digest}\n"
    yield f"c of {len(H)} concepts and {len(H.instances)} instances. dimcheck CNF encoding {ENCODING}.\n"
    if kind.witness_side == "at_least" and not depth:
        yield "c Every class has depth 0 or more.\np cnf 1 1\n1 0\n"
        return
    if is_hopeless := _is_hopeless(H, kind, depth):
        yield f"c The class has enough concepts and instances for depth {kind.counting_bound(H)} at most.\n"
    cnf = Clauses(_MOST_CLAUSES_PAST_COUNTING if is_hopeless else MAX_CLAUSES)
    if not _unless_large(lambda: kind.clauses(cnf, H, depth, {"implied": True}), is_hopeless, depth):
        yield "c So a plain contradiction stands in for the formula.\np cnf 1 2\n1 0\n-1 0\n"
        return
    yield from (f"c {line}\n" for line in _legend(H, cnf))
    yield f"p cnf {cnf.variable_count} {cnf.count}\n"
    for block in cnf.blocks:
        yield "".join([f"{literal} " if literal else "0\n" for literal in block.tolist()])


def _legend(H: ConceptClass, cnf: Clauses) -> Iterator[str]:
    """Enough to read a witness off a model. Names are JSON strings, so that they stay on their line."""
    yield "Variables, as arrays whose last index moves fastest; the others are auxiliary:"
    for meaning, numbers in cnf.legend:
        if numbers.size:
            yield f"  {numbers.min()}..{numbers.max()} ({' x '.join(map(str, numbers.shape))}) {meaning}"
    yield "The unknown instances and concepts are numbered as a witness lists them."
    yield from (f"column {column}: {json.dumps(name)}" for column, name in enumerate(H.instances))
    yield from (f"row {row}: {json.dumps(name)}" for row, name in enumerate(H.concepts))
