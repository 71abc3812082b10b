"""The rule "rank": a formula's polynomial tests give d instances fewer than 2^d labellings.

Write a comparison as g(x) + phi_1(theta) f_1(x) + ... + phi_k(theta) f_k(x) against 0. The least k is its
rank. The f and phi may be any functions. On k + 1 instances, some vector v is orthogonal to every f, so the
sum of v_i times the polynomial at x_i is the same for every concept. Then the signs of v, or of -v, are never
the comparison's outcomes (Dudley, Annals of Probability 6, 1978). An equation cannot hold at all the
instances or, if that sum is 0, fail at just one where v is not 0. By Sauer's lemma, d instances then get at
most C(d, 0) + ... + C(d, k) outcomes.

Take the tests from the inside out. Among the concepts with the same outcomes so far, a test's outcome is a
function of the instance, so it may be part of an f of a later test. The counts therefore multiply. A part of
the label that depends on the concept alone multiplies the count by the number of its values.

If the label has infinitely many values, it is one more polynomial. Whether it is above, or at, a level chosen
for each instance is a test of the same rank. In a tree, a path meets at most k forks at which the label does
not follow from the earlier ones, so the same count bounds the leaves.

"rank/equations" is for trees whose instances depend on the path, and every test must be an equation. Guess
that it fails unless it follows from those that held. A wrong guess lowers the dimension of the possible phi,
so there are at most k, and their places fix all d outcomes.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ..clock import check_time
from ..errors import Rejected
from ..model.formulas.formula_class import FormulaClass
from .envelope import Statement

Monomial = tuple[int, ...]
"""Its factors in order, each the index of a step; or -1 - i for the reciprocal of step i."""
Polynomial = dict[Monomial, Any]

_INSTANCE, _CONCEPT, _BOTH = 1, 2, 3
_RING = ("+", "-", "*", "exact/", "ite")
_TESTS = ("<", "<=", "=")
_MOST_TERMS = 20_000
_MOST_TERMS_IN_ALL = 1_000_000
_MOST_ELIMINATED = 200


class Test(NamedTuple):
    rank: float
    """Infinite if the polynomial is too long to write out."""
    degree: int | None
    """In the parts that depend on the concept alone. None for the label, as more than its sign counts."""
    is_equation: bool


class Tests(NamedTuple):
    tests: Sequence[Test]
    choices: int
    """The number of values of the concept's other parts."""
    parameters: int

    def rule_out(self, depth: int, is_adaptive: bool) -> bool:
        """Whether there are too few labellings for a witness of this depth."""
        if is_adaptive and not all(test.is_equation for test in self.tests):
            return False
        count = self.choices
        for test, repeats in Counter(self.tests).items():
            check_time()
            outcomes = _sauer(depth, test.rank)
            if not is_adaptive and test.degree is not None:
                # Warren's theorem, as in Corollary 2.1 of Goldberg and Jerrum, Machine Learning 18 (1995).
                per_parameter = -(-22 * test.degree * max(depth, self.parameters) // self.parameters)
                outcomes = min(outcomes, max(per_parameter, 1) ** self.parameters)
            for _ in range(repeats):
                if (count := count * outcomes) >> depth:
                    return False
        return not count >> depth


def _sauer(depth: int, rank: float) -> int:
    if rank >= depth:
        return 1 << depth
    sizes = range(1, int(rank) + 1)
    return sum(itertools.accumulate(sizes, lambda count, size: count * (depth + 1 - size) // size, initial=1))


def check(H: Any, claim: Statement, earlier: object) -> None:
    if not isinstance(H, FormulaClass):
        raise Rejected("a table has no polynomial tests")
    if not tests_of(H).rule_out(claim.size(), claim.rule == "rank/equations"):
        raise Rejected("the ranks of the label's tests do not prove it")


def tests_of(H: FormulaClass) -> Tests:
    """Raises Rejected unless polynomial tests fix the label."""
    try:
        return _Analysis(H, label_is_a_test=False).tests()
    except Rejected:
        if H.formula.sort not in ("int", "real"):
            raise
        return _Analysis(H, label_is_a_test=True).tests()


class _Analysis:
    """A step is `fixed` once its values at the instances are known, and `expanded` if it is in a test."""

    def __init__(self, H: FormulaClass, label_is_a_test: bool) -> None:
        self._formula, self._steps = H.formula, H.formula.steps
        self._sides: list[int] = []
        for step in self._steps:
            is_variable = step.operation == "variable"
            self._sides.append(
                (_INSTANCE if step.value in H.instance_space.sorts else _CONCEPT) * is_variable
            )
            for argument in step.arguments:
                self._sides[-1] |= self._sides[argument]
        self._fixed: set[int] = set()
        self._expanded: set[int] = set()
        self._compared: list[tuple[Sequence[int], bool]] = []
        self._choices, self._terms = 1, 0
        last = len(self._steps) - 1
        if label_is_a_test:
            self._compare([last], True)
        else:
            self._fixed.add(last)
        for index in range(last, -1, -1):
            if index in self._expanded:
                self._expand(index)
            if index in self._fixed:
                self._fix(index)

    def _compare(self, operands: Sequence[int], is_equation: bool) -> None:
        self._compared.append((operands, is_equation))
        self._expanded.update(operands)

    def _is_factor(self, index: int) -> bool:
        """Whether a polynomial takes the step as it is."""
        operation, sort, arguments, *_ = self._steps[index]
        by_one_side = operation == "/" and self._sides[arguments[1]] != _BOTH
        return sort == "bool" or not (operation in _RING or operation == "constant" or by_one_side)

    def _expand(self, index: int) -> None:
        step = self._steps[index]
        if not self._is_factor(index):
            self._expanded.update(step.arguments[: 1 if step.operation == "/" else None])
        elif self._sides[index] == _BOTH:
            self._fixed.add(index)

    def _fix(self, index: int) -> None:
        operation, _, arguments, name, _, within = self._steps[index]
        within = range(self._steps[arguments[1]].value) if operation == "mod" else within
        count = within.stop - within.start if within else len(self._formula.listed[index] or ())
        if self._sides[index] == _CONCEPT and count:
            self._choices *= count
        elif self._sides[index] == _CONCEPT and operation == "variable":
            raise Rejected(f"the label depends on {name} other than through comparisons of polynomials")
        elif self._sides[index] == _BOTH and operation in _TESTS and self._steps[arguments[0]].sort != "bool":
            self._compare(arguments, operation == "=")
        elif self._sides[index] & _CONCEPT:
            self._fixed.update(arguments)

    def _is_parameter(self, factor: int) -> bool:
        return self._sides[factor if factor >= 0 else -1 - factor] == _CONCEPT

    def tests(self) -> Tests:
        polynomials: dict[int, Polynomial | None] = {}
        degrees: dict[int, int] = {}
        factors: set[int] = set()

        def factor(key: int) -> None:
            polynomials[key], degrees[key] = {(key,): 1}, int(self._is_parameter(key))
            factors.add(key)

        for index in sorted(self._expanded):
            operation, _, arguments, value, *_ = self._steps[index]
            if self._is_factor(index):
                factor(index)
                continue
            if operation == "/":
                operation, arguments = "*", (arguments[0], -1 - arguments[1])
                factor(arguments[1])
            own = [degrees[each] for each in arguments]
            degrees[index] = sum(own[:1]) + max(own[1:]) if operation in ("*", "ite") else max(own, default=0)
            polynomials[index] = self._apply(operation, value, [polynomials[each] for each in arguments])
        tests = []
        for operands, is_equation in self._compared:
            sides = [*[polynomials[each] for each in operands], {}][:2]
            rank = self._rank(self._apply("-", None, sides))
            degree = max(degrees[each] for each in operands) if operands[1:] else None
            tests.append(Test(rank, degree, is_equation))
        return Tests(tests, self._choices, max(1, sum(map(self._is_parameter, factors))))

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
        new = [f for f in other if f < 0 or self._steps[f].sort != "bool" or f not in monomial]
        return tuple(sorted([*monomial, *new]))

    def _rank(self, polynomial: Polynomial | None) -> float:
        """Its matrix has a row for each monomial in the concept, except 1, and a column for each other."""
        if polynomial is None:
            return math.inf
        rows: dict[Monomial, Polynomial] = {}
        for monomial, coefficient in polynomial.items():
            if own := tuple(filter(self._is_parameter, monomial)):
                rest = tuple(itertools.filterfalse(self._is_parameter, monomial))
                rows.setdefault(own, {})[rest] = coefficient
        most = min(len(rows), len({column for row in rows.values() for column in row}))
        return most if most > _MOST_ELIMINATED else matrix_rank(rows.values())


def matrix_rank(rows: Iterable[Polynomial]) -> int:
    """By exact elimination. A row holds its entries that are not 0."""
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
