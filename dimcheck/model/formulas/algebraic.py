"""Irrational algebraic numbers, for the few witnesses that need them. Their arithmetic is z3's."""

from __future__ import annotations

import re
import threading
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ...clock import check_time
from ...errors import Undecided
from ...runtime.smt import Root, numeral, python_value

_NAME = re.compile(r"root([1-9]\d?)\((-?\d{1,200}(?: -?\d{1,200}){2,16})\)", re.ASCII)
_per_thread = threading.local()


def _computed(template: str, *numbers: Any) -> Any:
    import z3

    check_time()
    if not hasattr(_per_thread, "context"):
        _per_thread.context = z3.Context()
    term = template.format(*[numeral(getattr(number, "root", number), "Real") for number in numbers])
    try:
        (equation,) = z3.parse_smt2_string(f"(assert (= {term} {term}))", ctx=_per_thread.context)
    except z3.Z3Exception:
        raise ValueError("there is no such root") from None
    try:
        value = python_value(z3.simplify(equation.arg(0)))
    except Undecided:
        raise Undecided("the degree of an algebraic number is too high to compute with") from None
    return Algebraic(value) if isinstance(value, Root) else value


def _operator(template: str) -> Any:
    return lambda self, other: _computed(template, self, other)


@dataclass(frozen=True, eq=False)
class Algebraic:
    """Written like root2(1 0 -2): the second real root from below of 1 x^2 + 0 x - 2."""

    root: Root

    __add__ = __radd__ = _operator("(+ {} {})")
    __mul__ = __rmul__ = _operator("(* {} {})")
    __sub__, __rsub__ = _operator("(- {0} {1})"), _operator("(- {1} {0})")
    __truediv__, __rtruediv__ = _operator("(/ {0} {1})"), _operator("(/ {1} {0})")
    __lt__, __le__ = _operator("(< {} {})"), _operator("(<= {} {})")
    __gt__, __ge__ = _operator("(> {} {})"), _operator("(>= {} {})")
    __eq__ = _operator("(= {} {})")

    def __floor__(self) -> int:
        # Every root lies within Cauchy's bound.
        high = 2 + max(map(abs, self.root.coefficients))
        low = -high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self >= middle else (low, middle)
        return low

    def __str__(self) -> str:
        return f"root{self.root.rank}({' '.join(map(str, reversed(self.root.coefficients)))})"


def algebraic_named(text: str) -> Algebraic | Fraction:
    """Raises ValueError unless the text names a real root."""
    if not (match := _NAME.fullmatch(text)) or not int(match[2].split()[0]):
        raise ValueError("this is not the name of a root")
    root = Root(tuple(map(int, reversed(match[2].split()))), int(match[1]))
    value: Algebraic | Fraction = _computed("{}", root)
    return value
