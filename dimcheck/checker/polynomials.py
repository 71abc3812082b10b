"""The numbers in a label, multiplied out.

A factor is a step that is not a sum, a product, a branch or a quotient by one side: a variable, a truth
value, `x % 3` and so on. It is a parameter if it depends on the concept alone.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from ..clock import check_time
from ..model.formulas.formula_class import FormulaClass

Monomial = tuple[int, ...]
"""Its factors in order, each the index of a step; or -1 - i for the reciprocal of step i."""
Polynomial = dict[Monomial, Any]

INSTANCE, CONCEPT, BOTH = 1, 2, 3
_RING = ("+", "-", "*", "exact/", "ite")
_TESTS = ("<", "<=", "=")
_MOST_TERMS = 20_000
_MOST_TERMS_IN_ALL = 1_000_000
_MOST_ELIMINATED = 200


class Polynomials:
    """`sides` says what each step depends on. A step is `plain` if none of its factors depends on both."""

    def __init__(self, H: FormulaClass) -> None:
        self.steps = H.formula.steps
        self.sides: list[int] = []
        self.plain: list[bool] = []
        for index, step in enumerate(self.steps):
            own = INSTANCE if step.value in H.instance_space.sorts else CONCEPT
            self.sides.append(own * (step.operation == "variable"))
            for argument in step.arguments:
                self.sides[index] |= self.sides[argument]
            is_made_of_plain = not self.is_factor(index) and all(self.plain[i] for i in step.arguments)
            self.plain.append(self.sides[index] != BOTH or is_made_of_plain)
        self.degrees: dict[int, int] = {}
        """In the parameters, of each step that has been multiplied out."""
        self.parameters: set[int] = set()
        self._known: dict[int, Polynomial | None] = {}
        self._terms = 0

    def is_factor(self, index: int) -> bool:
        operation, sort, arguments, *_ = self.steps[index]
        by_one_side = operation == "/" and self.sides[arguments[1]] != BOTH
        return sort == "bool" or not (operation in _RING or operation == "constant" or by_one_side)

    def parts(self, index: int) -> Sequence[int]:
        """The steps that are multiplied out with this one."""
        step = self.steps[index]
        return () if self.is_factor(index) else step.arguments[: 1 if step.operation == "/" else None]

    def is_test(self, index: int) -> bool:
        """Whether it compares two numbers, and depends on both sides."""
        operation, _, arguments, *_ = self.steps[index]
        return self.sides[index] == BOTH and operation in _TESTS and self.steps[arguments[0]].sort != "bool"

    def difference(self, operands: Sequence[int]) -> Polynomial | None:
        """The first, less the second if there is one. None if it is too long to write out."""
        needed, waiting = set(), list(operands)
        while waiting:
            if (index := waiting.pop()) not in needed and index not in self._known:
                needed.add(index)
                waiting += self.parts(index)
        for index in sorted(needed):
            self._multiply_out(index)
        return self._apply("-", None, [*[self._known[each] for each in operands], {}][:2])

    def matrix(self, polynomial: Polynomial) -> dict[Monomial, Polynomial]:
        """For each monomial in the parameters, what it is multiplied by."""
        rows: dict[Monomial, Polynomial] = {}
        for monomial, coefficient in polynomial.items():
            rest = tuple(itertools.filterfalse(self._is_parameter, monomial))
            rows.setdefault(tuple(filter(self._is_parameter, monomial)), {})[rest] = coefficient
        return rows

    def rank(self, polynomials: Iterable[Polynomial | None]) -> float:
        """How many functions of the concept make them all affine, with coefficients free of the concept."""
        rows: dict[Monomial, Polynomial] = {}
        for number, polynomial in enumerate(polynomials):
            if polynomial is None:
                return math.inf
            for own, row in self.matrix(polynomial).items():
                rows.setdefault(own, {}).update({(number, *rest): entry for rest, entry in row.items()})
        return matrix_rank([row for own, row in rows.items() if own])

    def _is_parameter(self, factor: int) -> bool:
        return self.sides[factor if factor >= 0 else -1 - factor] == CONCEPT

    def _take(self, factor: int) -> None:
        self._known[factor], self.degrees[factor] = {(factor,): 1}, int(self._is_parameter(factor))
        if self._is_parameter(factor):
            self.parameters.add(factor)

    def _multiply_out(self, index: int) -> None:
        operation, _, arguments, value, *_ = self.steps[index]
        if self.is_factor(index):
            return self._take(index)
        if operation == "/":
            operation, arguments = "*", (arguments[0], -1 - arguments[1])
            self._take(arguments[1])
        own = [self.degrees[each] for each in arguments]
        self.degrees[index] = own[0] + max(own[1:]) if operation in ("*", "ite") else max(own, default=0)
        self._known[index] = self._apply(operation, value, [self._known[each] for each in arguments])

    def _apply(self, operation: str, value: Any, operands: Sequence[Any]) -> Polynomial | None:
        if operation == "constant":
            return {(): value}
        if any(operand is None for operand in operands):
            return None
        one: Polynomial = {(): 1}
        first, second, *others = operands
        match operation:
            case "*":
                products = [(1, first, second)]
            case "ite":
                products = [(1, first, second), (-1, first, others[0]), (1, others[0], one)]
            case "exact/":
                products = [(1, first, {(): 1 / Fraction(second[()])})]
            case _:
                products = [(1, first, one), (1 if operation == "+" else -1, second, one)]
        self._terms += (work := sum(len(left) * len(right) for _, left, right in products))
        if work > _MOST_TERMS or self._terms > _MOST_TERMS_IN_ALL:
            return None
        check_time()
        total: Polynomial = {}
        for scale, left, right in products:
            for (monomial, a), (other, b) in itertools.product(left.items(), right.items()):
                key = self._product(monomial, other) if other else monomial
                total[key] = total.get(key, 0) + scale * a * b
        return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}

    def _product(self, monomial: Monomial, other: Monomial) -> Monomial:
        """A truth value is its own square."""
        new = [f for f in other if f < 0 or self.steps[f].sort != "bool" or f not in monomial]
        return tuple(sorted([*monomial, *new]))


def matrix_rank(rows: Sequence[Polynomial]) -> int:
    """By exact elimination; or its shorter side, if that is long. A row holds its entries that are not 0."""
    if (most := min(len(rows), len({column for row in rows for column in row}))) > _MOST_ELIMINATED:
        return most
    pivots: dict[Monomial, Polynomial] = {}
    for row in rows:
        check_time()
        while row and (pivot := pivots.get(first := min(row))):
            scale = Fraction(row[first], pivot[first])
            entries = (
                (key, row.get(key, 0) - scale * pivot.get(key, 0)) for key in row.keys() | pivot.keys()
            )
            row = {key: entry for key, entry in entries if entry}
        if row:
            pivots[min(row)] = row
    return len(pivots)
