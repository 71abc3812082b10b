"""Conditions on depths, such as `lcl < branching`. They are read with `ast` and never run as Python."""

from __future__ import annotations

import ast
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any

from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError
from dimcheck.limits import MAX_FORMULA_NESTING
from dimcheck.model.dimension import Dimension

MAX_CONDITION_LENGTH = 1000
_MAX_POWER_BITS = 4096

Number = int | Fraction
Depths = Mapping[str, int]

_WORD = re.compile(
    r"(?<![\w.])(?:(?:indifferent[-_])?shape:\d+(?:,\d+)*|(?:indifferent-)?[a-z_]\w*)", re.IGNORECASE
)
_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "\N{MINUS SIGN}": "-", "&&": " and ", "||": " or "}
_LONE_EQUALS = re.compile(r"(?<![<>=!])=(?![<>=])")
_FUNCTIONS: dict[str, Callable[..., Number]] = {"min": min, "max": max}
_KEYWORDS = ("and", "or", "not", "abs", *_FUNCTIONS)
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def _power(base: Number, exponent: Number) -> Number:
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    if (
        exponent.denominator != 1
        or bits * abs(exponent.numerator) > _MAX_POWER_BITS
        or (base == 0 and exponent < 0)
    ):
        raise InputError("the condition has a power that is fractional, huge or undefined")
    return Fraction(base) ** exponent.numerator


_ARITHMETIC: dict[type, Callable[[Any, Any], Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: _power,
}
_DIVISIONS: dict[type, Callable[[Any, Any], Number]] = {
    ast.Div: Fraction,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}


@dataclass(frozen=True)
class Condition:
    """A statement about the depths of `kinds`.

    >>> parse_condition("indifferent-lcll < lcl - 1").holds({"indifferent-lcll": 1, "lcl": 3})
    True
    """

    text: str
    kinds: tuple[Dimension, ...]
    holds: Callable[[Depths], bool] = field(repr=False, compare=False)

    def __reduce__(self) -> tuple[Callable[[str], Condition], tuple[str]]:
        return parse_condition, (self.text,)


def parse_condition(text: str) -> Condition:
    text = " ".join(text.split())
    if len(text) > MAX_CONDITION_LENGTH:
        raise InputError(f"a condition has at most {MAX_CONDITION_LENGTH:,} characters")
    if "#" in text:
        raise InputError("a condition has no comments; remove the #")
    source = _LONE_EQUALS.sub("==", text)
    for typed, meant in _SPELLINGS.items():
        source = source.replace(typed, meant)
    kinds: dict[str, Dimension] = {}

    def as_identifier(match: re.Match[str]) -> str:
        if match[0].lower() in _KEYWORDS:
            return match[0].lower()
        kind = kind_named(match[0])
        identifier = re.sub(r"\W", "_", kind.name)
        kinds[identifier] = kind
        return identifier

    source = _WORD.sub(as_identifier, source).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"cannot read the condition {text!r}; an example is 'lcl < branching'") from None
    holds = _Reader(source, kinds).statement(tree.body, 0)
    if not kinds:
        raise InputError("the condition names no kind; an example is 'lcl < branching'")
    return Condition(text, tuple(kinds.values()), holds)


@dataclass(frozen=True)
class _Reader:
    """Turns the allowed syntax into functions of the depths, and refuses the rest."""

    source: str
    kinds: Mapping[str, Dimension]

    def refusal(self, node: ast.expr, problem: str) -> InputError:
        return InputError(f"in the condition, {ast.get_source_segment(self.source, node)!r} {problem}")

    def deeper(self, nesting: int) -> int:
        if nesting >= MAX_FORMULA_NESTING:
            raise InputError(f"the condition is nested more than {MAX_FORMULA_NESTING} deep")
        return nesting + 1

    def statement(self, node: ast.expr, nesting: int) -> Callable[[Depths], bool]:
        nesting = self.deeper(nesting)
        match node:
            case ast.BoolOp(op, values):
                parts = [self.statement(value, nesting) for value in values]
                combine = all if isinstance(op, ast.And) else any
                return lambda depths: combine(part(depths) for part in parts)
            case ast.UnaryOp(ast.Not(), operand):
                negated = self.statement(operand, nesting)
                return lambda depths: not negated(depths)
            case ast.Compare(left, ops, others) if all(type(op) in _COMPARISONS for op in ops):
                terms = [self.number(term, nesting) for term in (left, *others)]
                links = [(_COMPARISONS[type(op)], *pair) for op, pair in zip(ops, pairwise(terms))]
                return lambda depths: all(compare(a(depths), b(depths)) for compare, a, b in links)
        raise self.refusal(node, "is not a comparison; compare depths, and join with and, or, not")

    def number(self, node: ast.expr, nesting: int) -> Callable[[Depths], Number]:
        nesting = self.deeper(nesting)
        match node:
            case ast.Name(name) if name in self.kinds:
                return operator.itemgetter(self.kinds[name].name)
            case ast.Constant():
                value = self.constant(node)
                return lambda depths: value
            case ast.UnaryOp(ast.USub(), operand) | ast.Call(ast.Name("abs"), [operand], []):
                inner = self.number(operand, nesting)
                apply: Callable[[Any], Number] = abs if isinstance(node, ast.Call) else operator.neg
                return lambda depths: apply(inner(depths))
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC or type(op) in _DIVISIONS:
                if type(op) in _DIVISIONS and not (isinstance(right, ast.Constant) and self.constant(right)):
                    raise self.refusal(node, "must divide by a positive number; multiply out instead")
                calculate = (_ARITHMETIC | _DIVISIONS)[type(op)]
                first, second = self.number(left, nesting), self.number(right, nesting)
                return lambda depths: calculate(first(depths), second(depths))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS and len(arguments) > 1:
                terms = [self.number(argument, nesting) for argument in arguments]
                return lambda depths: _FUNCTIONS[name](term(depths) for term in terms)
        raise self.refusal(node, "is not allowed; use kinds, numbers, + - * / // % **, min, max and abs")

    def constant(self, node: ast.Constant) -> Number:
        typed = ast.get_source_segment(self.source, node) or ""
        if not re.fullmatch(r"\d+\.?\d*|\.\d+", typed):
            raise self.refusal(node, "is not a plain number")
        return int(typed) if typed.isdigit() else Fraction(typed)
