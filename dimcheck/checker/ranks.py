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
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..clock import check_time
from ..errors import Rejected
from ..model.formulas.formula_class import FormulaClass
from .envelope import Statement
from .polynomials import BOTH, CONCEPT, Polynomials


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


Ranking = Callable[[Polynomials, Sequence[int], bool], float]
"""The rank of a test, from its operands and whether it is an equation."""


def plain_rank(polynomials: Polynomials, operands: Sequence[int], is_equation: bool) -> float:
    return polynomials.rank([polynomials.difference(operands)])


def check(H: Any, claim: Statement, earlier: object, ranking: Ranking = plain_rank) -> None:
    if not isinstance(H, FormulaClass):
        raise Rejected("a table has no polynomial tests")
    if not tests_of(H, ranking).rule_out(claim.size(), claim.rule.endswith("/equations")):
        raise Rejected("the ranks of the label's tests do not prove it")


def tests_of(H: FormulaClass, ranking: Ranking = plain_rank) -> Tests:
    """Raises Rejected unless polynomial tests fix the label."""
    try:
        return _Analysis(H, label_is_a_test=False).tests(ranking)
    except Rejected:
        if H.formula.sort not in ("int", "real"):
            raise
        return _Analysis(H, label_is_a_test=True).tests(ranking)


class _Analysis:
    """A step is `fixed` once its values at the instances are known, and `expanded` if it is in a test."""

    def __init__(self, H: FormulaClass, label_is_a_test: bool) -> None:
        self._formula, self._polynomials = H.formula, Polynomials(H)
        self._fixed: set[int] = set()
        self._expanded: set[int] = set()
        self._compared: list[tuple[Sequence[int], bool]] = []
        self._choices = 1
        last = len(H.formula.steps) - 1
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

    def _expand(self, index: int) -> None:
        self._expanded.update(self._polynomials.parts(index))
        if self._polynomials.is_factor(index) and self._polynomials.sides[index] == BOTH:
            self._fixed.add(index)

    def _fix(self, index: int) -> None:
        steps, side = self._formula.steps, self._polynomials.sides[index]
        operation, _, arguments, name, _, within = steps[index]
        within = range(steps[arguments[1]].value) if operation == "mod" else within
        count = within.stop - within.start if within else len(self._formula.listed[index] or ())
        if side == CONCEPT and count:
            self._choices *= count
        elif side == CONCEPT and operation == "variable":
            raise Rejected(f"the label depends on {name} other than through comparisons of polynomials")
        elif self._polynomials.is_test(index):
            self._compare(arguments, operation == "=")
        elif side & CONCEPT:
            self._fixed.update(arguments)

    def tests(self, ranking: Ranking) -> Tests:
        polynomials, tests = self._polynomials, []
        for operands, is_equation in self._compared:
            rank = ranking(polynomials, operands, is_equation)
            degree = max(polynomials.degrees[each] for each in operands) if operands[1:] else None
            tests.append(Test(rank, degree, is_equation))
        return Tests(tests, self._choices, max(1, len(polynomials.parameters)))
