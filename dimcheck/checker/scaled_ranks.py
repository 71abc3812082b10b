"""The rule "scaled-rank": the rule "rank", where z3 shows that a test can do with one parameter less.

Write a test as c_1(theta) f_1(x) + ... + c_m(theta) f_m(x) against 0, where a c_j may be constant. The
vectors c(theta) span K dimensions. If some c_j always has the same strict sign, dividing by its
absolute value changes no outcome, and leaves a test of rank K - 1. So it is for ellipses, with c_j the
coefficient of x^2. For an equation it is enough that c(theta) is never 0: then its possible values cannot
lose all K dimensions, so there are at most K - 1 wrong guesses.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any

from ..model.formulas.builder import Builder, Refused
from ..model.formulas.formula_class import FormulaClass
from ..model.formulas.smt_terms import define
from ..runtime.smt import Script, call, satisfiable
from . import ranks
from .envelope import Statement
from .polynomials import Monomial, Polynomial, Polynomials, matrix_rank

_MOST_TERMS = 500


def check(H: Any, claim: Statement, earlier: object) -> None:
    ranks.check(H, claim, earlier, partial(scaled_rank, H))


def scaled_rank(
    H: FormulaClass, polynomials: Polynomials, operands: Sequence[int], is_equation: bool
) -> float:
    rank = polynomials.rank([polynomial := polynomials.difference(operands)])
    # A label that is a number, with its single operand, does change with the scale.
    if not (polynomial and operands[1:] and len(polynomial) <= _MOST_TERMS):
        return rank
    rows = polynomials.matrix(polynomial)
    with suppress(Refused):
        if matrix_rank([*rows.values()]) == rank and any(_proofs(H, rows, is_equation)):
            return rank - 1
    return rank


def _proofs(H: FormulaClass, rows: dict[Monomial, Polynomial], is_equation: bool) -> Iterator[bool]:
    """For each way in which the test might be scaled, whether z3 confirms it."""
    b, example = Builder(H.formula.steps), H.concept_space.point(H.some_concept)
    zero, one = b.constant(0), b.constant(1)
    coefficients: dict[Monomial, int] = {}
    for own, row in rows.items():
        factors = [factor if factor >= 0 else b.divide("/", one, -1 - factor) for factor in own]
        for feature, entry in row.items():
            term = reduce(partial(b.arithmetic, "*"), factors, b.constant(entry))
            coefficients[feature] = b.arithmetic("+", coefficients.get(feature, zero), term)
    if is_equation:
        failures = [b.all(b.equal(each, zero) for each in coefficients.values())]
    else:
        failures = [b.compare("<=", *pair) for c in coefficients.values() for pair in ((c, zero), (zero, c))]
    for failure in (b.formula("", each) for each in failures):
        if not failure(example):
            H.concept_space.define(script := Script())
            define(script, "fails", failure, H.concept_space.sorts.items())
            script.require(call("fails", *H.concept_space.declare(script, "h")))
            yield not satisfiable(script)
