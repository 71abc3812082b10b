"""The SMT back end: z3 on the first-order encoding, for tables and symbolic classes alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from dimcheck.errors import Undecided
from dimcheck.model.formulas.algebraic import Algebraic
from dimcheck.model.formulas.formula_class import FormulaClass
from dimcheck.model.pattern import Pattern
from dimcheck.model.smt import Problem
from dimcheck.model.table import Table
from dimcheck.runtime.deadline import time_share
from dimcheck.runtime.smt import BITS, Model, Root, Script, call, joined, numeral, solve
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import UNRECORDED, Claim

_ROUNDING_SECONDS = 2.0
_WORD_LENGTHS = (8, 32)
_SHORT_WORDS_SECONDS = 1.0


def decide(H: Any, kind: Pattern, size: int, settings: Settings) -> Claim:
    """Only on a symbolic class is z3's word a basis for "no"."""
    for each in kind.sizes_to_refute(H, size):
        if (model := rational_model((problem := Problem(H, kind, each)).script)) is not None:
            return Claim.found(kind, each, problem.witness(model))
    return Claim.refuted(kind, size, UNRECORDED if isinstance(H, Table) else "z3")


def witness_through(
    H: FormulaClass, kind: Pattern, size: int, instances: Sequence[Any], in_any_order: bool
) -> Claim | None:
    """A witness with these very instances, not yet checked; or None.

    Unlike `SymbolicClass.restrict`, it serves classes with infinitely many labels.
    """
    problem = Problem(H, kind, size, break_symmetry=False)
    points = [H.instance_space.literal(H.instance_space.point(instance)) for instance in instances]
    for terms, own in zip(problem.instances, points, strict=True):
        ways = (
            joined("and", map(partial(call, "="), terms, point), "")
            for point in (points if in_any_order else [own])
        )
        problem.script.require(joined("or", ways, ""))
    model = rational_model(problem.script)
    return None if model is None else Claim.found(kind, size, problem.witness(model))


def rational_model(script: Script) -> Model | None:
    """A model with short words, and with nearby fractions for irrational values, where they do.

    Fractions are checked without z3.
    """
    for length in _WORD_LENGTHS if BITS in script.constants.values() else ():
        with suppress(Undecided), time_share(0.25, _SHORT_WORDS_SECONDS):
            if model := _rounded(script.with_short_words(length)):
                return model
    return _rounded(script)


def _rounded(script: Script) -> Model | None:
    if (model := solve(script)) is None:
        return None
    script, tried = script.copy(), set()
    with suppress(Undecided), time_share(0.5, _ROUNDING_SECONDS):
        while names := [name for name, v in model.items() if isinstance(v, Root) and name not in tried]:
            tried.add(name := names[0])
            below = math.floor(Algebraic(model[name]) * 1024)
            for nearby in (Fraction(below, 1024), Fraction(below + 1, 1024)):
                trial = script.copy()
                trial.require(f"(= {name} {numeral(nearby, 'Real')})")
                if (better := solve(trial)) is not None:
                    script, model = trial, better
                    break
    return model
