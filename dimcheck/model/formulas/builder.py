"""Building a formula's steps, with Python's rules for mixing truth values and numbers. Trusted code."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce

from ...limits import MAX_FORMULA_EXPANSION
from .formula import OPERATIONS, Formula, Step, Value, simplest

MAX_DEGREE = 32
MAX_DIGITS = 300
_TOO_LARGE = 10**MAX_DIGITS
_MOST_RESIDUES = 256
_NO_NUMBERS = {
    "word": "a word is not a number; use len(w), w[i] or w.startswith(p)",
    "label": "text and None can only be labels, as in 'yes' if x > a else None",
}


class Refused(Exception):
    """What is wrong with the part of a formula that is being read."""


class Builder:
    """A term is the index of its step. Equal steps are shared, and those on constants are worked out."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.steps = list(steps)
        self.hazards: dict[str, list[int]] = {}
        self._index: dict[Step, int] = {}
        self._assumed: list[int] = []
        self._work = 0

    def spend(self, work: int = 1) -> None:
        self._work += work
        if self._work > MAX_FORMULA_EXPANSION:
            raise Refused(
                f"written out, the formula is over the limit of {MAX_FORMULA_EXPANSION:,} operations"
            )

    def formula(self, text: str, last: int) -> Formula:
        return Formula.ending_at(text, tuple(self.steps), last)

    @contextmanager
    def assuming(self, *conditions: int) -> Iterator[None]:
        """Python reaches what is built in the block only if these hold."""
        self._assumed += conditions
        try:
            yield
        finally:
            del self._assumed[len(self._assumed) - len(conditions) :]

    def hazard(self, condition: int, message: str) -> None:
        self.hazards.setdefault(message, []).append(self.all([*self._assumed, condition]))

    def add(self, step: Step) -> int:
        if step not in self._index:
            self.spend()
            degrees = [self.steps[i].degree for i in step.arguments]
            is_product = step.operation in ("*", "/")
            degree = sum(degrees) if is_product else max([step.operation != "constant", *degrees])
            if degree > MAX_DEGREE:
                raise Refused(f"the degree is over the limit of {MAX_DEGREE}")
            self._index[step] = len(self.steps)
            self.steps.append(step._replace(degree=1 if step.sort == "bool" else degree))
        return self._index[step]

    def constant(self, value: Value) -> int:
        if value is None or isinstance(value, str):
            is_word = value is not None and not value.strip("01")
            return self.add(Step("constant", "word" if is_word else "label", (), value))
        if isinstance(value, bool):
            return self.add(Step("constant", "bool", (), value))
        if max(abs(value.numerator), value.denominator) >= _TOO_LARGE:
            raise Refused(f"a number may have at most {MAX_DIGITS} digits")
        return self.add(Step("constant", "int" if value.denominator == 1 else "real", (), simplest(value)))

    def apply(self, operation: str, sort: str, *terms: int) -> int:
        if operation != "zeros" and all(map(self.is_constant, terms)):
            return self.constant(OPERATIONS[operation](*[self.steps[term].value for term in terms]))
        return self.add(Step(operation, sort, terms))

    def sort(self, term: int) -> str:
        return self.steps[term].sort

    def is_constant(self, term: int) -> bool:
        return self.steps[term].operation == "constant"

    def number(self, term: int) -> int:
        if self.sort(term) in _NO_NUMBERS:
            raise Refused(_NO_NUMBERS[self.sort(term)])
        return self.branch(term, self.constant(1), self.constant(0)) if self.sort(term) == "bool" else term

    def integer(self, term: int) -> int:
        if self.sort(term := self.number(term)) != "int":
            raise Refused("an index, a length or a member of a set must be an integer; divide with //")
        return term

    def word(self, term: int) -> int:
        if self.sort(term) != "word":
            raise Refused("this needs a word")
        return term

    def truth(self, term: int) -> int:
        if (bit := self._indicator(term)) and bit[1:] == (1, 0):
            return bit[0]
        return term if self.sort(term) == "bool" else self.negation(self.equal(term, self.constant(0)))

    def _indicator(self, term: int) -> tuple[int, Value, Value] | None:
        """For a choice between two constants, its condition and those."""
        operation, _, arguments, *_ = self.steps[term]
        if operation != "ite" or not all(map(self.is_constant, arguments[1:])):
            return None
        return arguments[0], self.steps[arguments[1]].value, self.steps[arguments[2]].value

    def negation(self, term: int) -> int:
        return self.apply("not", "bool", self.truth(term))

    def all(self, terms: Iterable[int]) -> int:
        return reduce(lambda a, b: self.connect(True, a, self.truth(b)), terms, self.constant(True))

    def any(self, terms: Iterable[int]) -> int:
        return reduce(lambda a, b: self.connect(False, a, self.truth(b)), terms, self.constant(False))

    def connect(self, conjunction: bool, left: int, right: int) -> int:
        if self.sort(left) == self.sort(right) == "bool" and not self.is_constant(left):
            return self.apply("and" if conjunction else "or", "bool", left, right)
        # As in Python, the value is one of the operands.
        return self.branch(self.truth(left), *((right, left) if conjunction else (left, right)))

    def branch(self, condition: int, then: int, otherwise: int) -> int:
        if self.is_constant(condition):
            return then if self.steps[condition].value else otherwise
        sorts = {self.sort(then), self.sort(otherwise)}
        if len(sorts) == 1 or sorts & _NO_NUMBERS.keys():
            return self.apply("ite", "label" if len(sorts) > 1 else sorts.pop(), condition, then, otherwise)
        terms = self.number(then), self.number(otherwise)
        return self.apply("ite", "real" if "real" in sorts else "int", condition, *terms)

    def equal(self, left: int, right: int) -> int:
        if self.sort(left) == self.sort(right) == "word":
            lengths = self.apply("len", "int", left), self.apply("len", "int", right)
            return self.all([self.equal(*lengths), self.apply("startswith", "bool", left, right)])
        if self.sort(left) == self.sort(right) == "bool":
            return self.apply("=", "bool", left, right)
        return self.compare("=", left, right)

    def compare(self, operation: str, left: int, right: int) -> int:
        return self.apply(operation, "bool", self.number(left), self.number(right))

    def arithmetic(self, operation: str, left: int, right: int) -> int:
        terms = self.number(left), self.number(right)
        for factor, other in (terms, terms[::-1]) if operation == "*" else ():
            # As a branch, the product of a truth value and a variable is linear.
            if (choice := self._indicator(factor)) and not self.is_constant(other):
                return self.branch(choice[0], *(self._multiple(each, other) for each in choice[1:]))
        return self.apply(operation, "real" if "real" in map(self.sort, terms) else "int", *terms)

    def _multiple(self, factor: Value, term: int) -> int:
        if factor in (0, 1):
            return term if factor else self.constant(0)
        return self.arithmetic("*", self.constant(factor), term)

    def negated(self, term: int) -> int:
        return self.arithmetic("-", self.constant(0), term)

    def floor(self, term: int) -> int:
        return self.apply("floor", "int", term) if self.sort(term := self.number(term)) == "real" else term

    def power(self, base: int, exponent: int) -> int:
        step, base = self.steps[self.number(exponent)], self.number(base)
        if step.operation != "constant" or step.sort != "int":
            raise Refused(
                "an exponent must be a constant whole number. For a root, raise both sides to a power; "
                "for the bits of a number, declare a word w and read w[i]"
            )
        if self.is_constant(base) and abs(step.value) <= 4 * MAX_DIGITS:
            if step.value < 0 and not self.steps[base].value:
                raise Refused("division by zero")
            return self.constant(Fraction(self.steps[base].value) ** step.value)
        if not 0 <= step.value <= MAX_DEGREE:
            raise Refused(f"an exponent must be from 0 to {MAX_DEGREE}")
        return reduce(lambda a, b: self.arithmetic("*", a, b), [base] * step.value or [self.constant(1)])

    def divide(self, operator: str, left: int, right: int) -> int:
        """The operator is /, // or %."""
        left, right = self.number(left), self.number(right)
        if not self.is_constant(right):
            self.hazard(self.equal(right, self.constant(0)), "the divisor is 0")
        elif not self.steps[right].value:
            raise Refused("division by zero")
        if operator == "/":
            return self._ratio(left, right)
        if "real" in (self.sort(left), self.sort(right)):
            quotient = self.floor(self._ratio(left, right))
            multiple = self.arithmetic("*", right, quotient)
            return quotient if operator == "//" else self.arithmetic("-", left, multiple)
        if not self.is_constant(right):
            return self.apply(operator, "int", left, right)
        if self.steps[right].value > 0:
            return self.apply("mod" if operator == "%" else "div", "int", left, right)
        mirrored = self.divide(operator, self.negated(left), self.negated(right))
        return self.negated(mirrored) if operator == "%" else mirrored

    def _ratio(self, left: int, right: int) -> int:
        if not self.is_constant(right):
            return self.apply("/", "real", left, right)
        if self._always_divides(divisor := self.steps[right].value, left):
            return self.apply("exact/", "int", left, right)
        return self.arithmetic("*", left, self.constant(1 / Fraction(divisor)))

    def _always_divides(self, divisor: Value, term: int) -> bool:
        """As 2 divides k*(k+1). The remainder of a polynomial depends only on those of its variables."""
        if self.steps[term].degree < 2 or not isinstance(divisor, int) or divisor < 2:
            return False
        self.spend(term // 100)
        part = self.formula("", term)
        is_polynomial = part.operations <= {"constant", "variable", "+", "-", "*"} and part.sort == "int"
        if not is_polynomial or divisor ** len(part.variables) > _MOST_RESIDUES:
            return False
        points = itertools.product(range(divisor), repeat=len(part.variables))
        return not any(part(dict(zip(part.variables, point))) % divisor for point in points)
