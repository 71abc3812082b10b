"""The rule "convex": if the concepts on each side of an instance form a convex set in k dimensions, then at
most k instances are shattered.

The scores of a label are the polynomials that it compares with 0, or passes on. Let all be affine in k
functions phi of the concept. Suppose that at each instance the phi that give a label form a convex set. In a
witness, the finitely many concepts on the two sides of an instance are then separated by a hyperplane. But d
hyperplanes cut k dimensions into fewer than 2^d cells, if d > k. This gives (labels - 1) n for linear scores
in n dimensions (Daniely and Shalev-Shwartz, COLT 2014). For "convex/levels" the sides are the labels from
some level up, and those below it, as for max(0, w x + b).

z3 checks convexity on a piecewise linear outline of the label. Its variables stand for the products, which
are linear in the monomials of the concept, and for the parts that depend on the instance alone. It is enough
to check midpoints: on a segment, a side is a finite union of intervals.
"""

from __future__ import annotations

from typing import Any

from ..errors import Rejected
from ..model.formulas.formula import Formula, Step
from ..model.formulas.formula_class import FormulaClass
from ..model.formulas.label_terms import LabelTerms
from ..model.formulas.smt_terms import define
from ..runtime.smt import Script, call, satisfiable
from .envelope import Statement
from .polynomials import CONCEPT, INSTANCE, Polynomials

_NUMBERS = ("int", "real")
_PIECEWISE_LINEAR = {"variable", "constant", "+", "-", "*", "ite", "<", "<=", "=", "not", "and", "or"}
_VARIABLES = {("real", False), ("real", True), ("bool", True)}  # Sort, and whether it is the instance's.


def check(H: Any, claim: Statement, earlier: object) -> None:
    if not isinstance(H, FormulaClass):
        raise Rejected("a table has no scores")
    if (scores := Scores(H)).rank >= claim.size():
        raise Rejected(f"the label's scores have {scores.rank} parameters")
    if not scores.are_convex(by_levels=claim.rule == "convex/levels"):
        raise Rejected("the concepts on one side of an instance may not form a convex set")


class Scores:
    """Raises Rejected unless the label is a piecewise linear function of polynomials."""

    def __init__(self, H: FormulaClass) -> None:
        self._polynomials = p = Polynomials(H)
        last = len(p.steps) - 1
        self._outline = outline = Formula.ending_at("", tuple(map(self._outlined, range(last + 1))), last)
        self._shared = {name for name in outline.variables if p.sides[int(name)] == INSTANCE}
        sorts = {(sort, name in self._shared) for name, sort in outline.variables.items()}
        if not (outline.operations <= _PIECEWISE_LINEAR and outline.is_linear and sorts <= _VARIABLES):
            raise Rejected("the label is not a piecewise linear function of polynomials")
        scores, waiting, met = [], [last], set()
        while waiting:
            if (index := waiting.pop()) in met or not p.sides[index] & CONCEPT:
                continue
            met.add(index)
            arguments = p.steps[index].arguments
            if self._is_polynomial(index):
                scores.append([index])
            elif p.is_test(index) and all(map(self._is_polynomial, arguments)):
                scores.append(list(arguments))
            else:
                waiting += arguments
        self.rank = p.rank(map(p.difference, scores))

    def _is_polynomial(self, index: int) -> bool:
        return self._polynomials.plain[index] and self._polynomials.steps[index].sort in _NUMBERS

    def _outlined(self, index: int) -> Step:
        """A variable is named by the step that it replaces."""
        steps, side = self._polynomials.steps, self._polynomials.sides[index]
        operation, sort, arguments, *_ = steps[index]
        sort = "real" if sort in _NUMBERS and side else sort
        is_scaled = operation == "*" and any(steps[each].operation == "constant" for each in arguments)
        is_product = self._is_polynomial(index) and not (operation in ("+", "-") or is_scaled)
        if side and (side == INSTANCE or is_product or not arguments):
            return Step("variable", sort, (), str(index))
        return steps[index]._replace(sort=sort)

    def are_convex(self, by_levels: bool) -> bool:
        script, terms, variables = Script(), LabelTerms(self._outline), self._outline.variables
        if terms.has_words or (by_levels and terms.has_text):
            return False
        define(script, "label", terms.formula, variables.items())
        values = []
        for name, sort in variables.items():
            one = script.declare(f"a{name}", sort.title())
            if name in self._shared:
                values.append([one] * 3)
            else:
                values.append(
                    [one, other := script.declare(f"b{name}", "Real"), f"(/ (+ {one} {other}) 2.0)"]
                )
        first, second, middle = (call("label", *[each[at] for each in values]) for at in range(3))
        script.declare("level", "Real")

        def is_on_first_side(label: str) -> str:
            if not by_levels:
                return call("=", label, first)
            return call("=", *[call("<", terms.number(each, "Real"), "level") for each in (label, first)])

        script.require(terms.defined(first), terms.defined(second), is_on_first_side(second))
        script.require(f"(not (and {terms.defined(middle)} {is_on_first_side(middle)}))")
        return not satisfiable(script)
