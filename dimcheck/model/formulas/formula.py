"""Formulas as straight-line programs, and their exact values. Trusted code.

Every operation is total, so a formula is evaluated by running all of its steps in order.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from ...errors import Undecided
from ...limits import MAX_WORD_LENGTH

Value = Any
"""A bool, an int, a Fraction, an Algebraic, or a word as a string of 0 and 1. A label may also be any other
text, or None.
"""

_MOST_LISTED_VALUES = 64


class Step(NamedTuple):
    operation: str
    """A key of OPERATIONS, or "constant" or "variable"."""
    sort: str
    """One of bool, int, real and word; or label, which may be any of these, text or None."""
    arguments: tuple[int, ...] = ()
    """The earlier steps that it applies to."""
    value: Value = None
    """A constant's value, or a variable's name."""
    degree: int = 1
    """A bound on its degree as a piecewise polynomial."""
    within: range | None = None
    """The values of a variable whose sort is a range."""


def _zeros(length: int) -> str:
    if length > MAX_WORD_LENGTH:
        raise Undecided(f"a word of {length:,} bits is over the limit of {MAX_WORD_LENGTH:,}")
    return "0" * int(length)


OPERATIONS: Mapping[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": operator.floordiv,  # div and mod take an integer and a positive integer constant.
    "mod": operator.mod,
    "exact/": operator.floordiv,  # So does this, and there is never a remainder.
    # A class may divide only by what is never 0, so the value there is of no account.
    "/": lambda a, b: 0 if b == 0 else a * Fraction(1) / b,
    "//": lambda a, b: b and a // b,
    "%": lambda a, b: b and a % b,
    "floor": math.floor,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "not": operator.not_,
    "and": operator.and_,
    "or": operator.or_,
    "ite": lambda condition, then, otherwise: then if condition else otherwise,
    "len": len,
    "bit": lambda word, index: 0 <= index < len(word) and word[int(index)] == "1",
    "startswith": str.startswith,
    "concat": operator.add,
    "zeros": _zeros,
}
ROUNDING = frozenset({"div", "mod", "exact/", "//", "%", "floor"})
BY_A_VARIABLE = frozenset({"/", "//", "%"})


@dataclass(frozen=True)
class Formula:
    """The value is that of the last step, and every step is used."""

    text: str
    steps: tuple[Step, ...]
    hazards: tuple[tuple[Formula, str], ...] = ()
    """Conditions under which Python would raise an error, each with its message."""

    @classmethod
    def ending_at(cls, text: str, steps: tuple[Step, ...], last: int) -> Formula:
        used = {last}
        for index in range(last, -1, -1):
            if index in used:
                used.update(steps[index].arguments)
        moved = {old: new for new, old in enumerate(sorted(used))}
        kept = [steps[old]._replace(arguments=tuple(moved[i] for i in steps[old].arguments)) for old in moved]
        return cls(text, tuple(kept))

    @property
    def sort(self) -> str:
        return self.steps[-1].sort

    @cached_property
    def variables(self) -> Mapping[str, str]:
        """The sort of each variable that occurs; a natural is an int."""
        return {step.value: step.sort for step in self.steps if step.operation == "variable"}

    @cached_property
    def operations(self) -> frozenset[str]:
        return frozenset(step.operation for step in self.steps)

    def part(self, last: int) -> Formula:
        return Formula.ending_at(self.text, self.steps, last)

    def __call__(self, variables: Mapping[str, Value]) -> Value:
        values: list[Value] = []
        for operation, _, arguments, value, _, _ in self.steps:
            if arguments:
                values.append(OPERATIONS[operation](*[values[i] for i in arguments]))
            else:
                values.append(variables[value] if operation == "variable" else value)
        return values[-1]

    @property
    def values(self) -> frozenset[Value] | None:
        """A short list that holds every value the formula can take, if its form shows one."""
        return self.listed[-1]

    @property
    def has_finite_range(self) -> bool:
        return self._finite[-1]

    @cached_property
    def is_linear(self) -> bool:
        """Whether every product has a factor with finitely many values, which makes it a branch."""
        products = (step for step in self.steps if step.operation == "*")
        are_branches = all(any(self._finite[i] for i in step.arguments) for step in products)
        return are_branches and not self.operations & BY_A_VARIABLE

    @cached_property
    def _finite(self) -> list[bool]:
        finite: list[bool] = []
        for operation, sort, arguments, _, _, within in self.steps:
            bounded = sort == "bool" or operation in ("constant", "mod") or within is not None
            follows = operation not in ("variable", "zeros") and all(finite[i] for i in arguments)
            finite.append(bounded or follows)
        return finite

    @cached_property
    def listed(self) -> list[frozenset[Value] | None]:
        """The `values` of each step."""
        listed: list[frozenset[Value] | None] = []
        for operation, sort, arguments, value, _, within in self.steps:
            known = [values for i in arguments if (values := listed[i]) is not None]
            found = None
            if operation == "constant":
                found = frozenset({value})
            elif operation == "ite" and len(known) == 3:
                found = known[1] | known[2]
            elif sort != "word" and arguments and len(known) == len(arguments):
                found = frozenset(itertools.starmap(OPERATIONS[operation], itertools.product(*known)))
            elif sort == "bool":
                found = frozenset({False, True})
            elif operation == "mod" or within:
                found = frozenset(
                    (within or range(self.steps[arguments[1]].value))[: _MOST_LISTED_VALUES + 1]
                )
            listed.append(found if found and len(found) <= _MOST_LISTED_VALUES else None)
        return listed


def simplest(number: Fraction | int) -> Fraction | int:
    """An int where there is one, which is faster to compute with."""
    return number.numerator if number.denominator == 1 else number
