"""Reading a formula: Python's syntax, a short allow-list, and nothing ever run. Trusted code."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import reduce

from ...errors import InputError
from ...limits import MAX_FORMULA_NESTING
from .formula import OPERATIONS, Formula, Step, Value, simplest

MAX_FORMULA_LENGTH = 10_000
MAX_DEGREE = 32
MAX_DIGITS = 300
_TOO_LARGE = 10**MAX_DIGITS
_TOO_DEEP = f"the formula is nested more than {MAX_FORMULA_NESTING} deep"


def parse_formula(text: object, sorts: Mapping[str, str], place: str, builds_words: bool = False) -> Formula:
    """The formula over variables of these sorts. An error starts with `place` and gives the column."""
    if not isinstance(text, str):
        raise InputError(f"{place}: a formula is written as text, in quotes")
    if len(text) > MAX_FORMULA_LENGTH:
        raise InputError(f"{place}: the formula is longer than {MAX_FORMULA_LENGTH:,} characters")
    # A formula may run over several lines, each with its comment.
    source = re.sub(r"\s", " ", re.sub(r"#[^\r\n]*", "", text)).strip()
    if not source:
        raise InputError(f"{place}: the formula is empty")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except SyntaxError as error:
        problem = _TOO_DEEP if "too many nested" in error.msg else error.msg
        raise InputError(f"{place}, column {error.offset or len(source)}: {problem}") from None
    except (RecursionError, MemoryError):
        raise InputError(f"{place}: {_TOO_DEEP}") from None
    except ValueError:
        raise InputError(f"{place}: the formula holds a character that is not text") from None
    reader = _Reader(source, sorts, place, builds_words)
    last = reader.read(tree.body, 0)
    return Formula.ending_at(source, tuple(reader.steps), last)


class _Refused(Exception):
    """What is wrong with the node that is being read."""


class _Reader:
    """Turns syntax into steps. A term is the index of its step."""

    def __init__(self, source: str, sorts: Mapping[str, str], place: str, builds_words: bool) -> None:
        self.source, self.sorts, self.place, self.builds_words = source.encode(), sorts, place, builds_words
        self.steps: list[Step] = []
        self._index: dict[Step, int] = {}

    def read(self, node: ast.expr, depth: int) -> int:
        try:
            if depth > MAX_FORMULA_NESTING:
                raise _Refused(_TOO_DEEP)
            return self._node(node, depth + 1)
        except _Refused as problem:
            raise self._error(node, str(problem)) from None

    def _text(self, node: ast.expr) -> str:
        return self.source[node.col_offset : node.end_col_offset].decode()

    def _error(self, node: ast.expr, problem: str) -> InputError:
        column, text = len(self.source[: node.col_offset].decode()) + 1, self._text(node)
        excerpt = text if len(text) <= 40 else text[:37] + "..."
        return InputError(f"{self.place}, column {column}, at {excerpt!r}: {problem}")

    def _node(self, node: ast.expr, depth: int) -> int:
        match node:
            case ast.Constant():
                return self._literal(node)
            case ast.Name(name):
                if name not in self.sorts:
                    raise _Refused(f"unknown name; the names here are {', '.join(self.sorts) or 'none'}")
                return self._add(Step("variable", self.sorts[name].replace("nat", "int"), (), name))
            case ast.UnaryOp(ast.Not(), operand):
                return self._apply("not", "bool", self._truth(self.read(operand, depth)))
            case ast.UnaryOp(ast.USub(), operand):
                return self._negated(self.read(operand, depth))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._number(self.read(operand, depth))
            case ast.BinOp():
                return self._chain(node, depth)
            case ast.BoolOp(connective, operands):
                terms = [self.read(operand, depth) for operand in operands]
                return reduce(lambda a, b: self._connect(isinstance(connective, ast.And), a, b), terms)
            case ast.Compare(first, relations, others):
                terms = [self.read(operand, depth) for operand in (first, *others)]
                links = map(self._compare, relations, terms, terms[1:])
                return reduce(lambda a, b: self._apply("and", "bool", a, b), links)
            case ast.IfExp(test, then, otherwise):
                condition = self._truth(self.read(test, depth))
                return self._branch(condition, self.read(then, depth), self.read(otherwise, depth))
            case ast.Subscript(word, index):
                terms = [self._word(self.read(word, depth)), self._integer(self.read(index, depth))]
                return self._number(self._apply("bit", "bool", *terms))
            case ast.Call(ast.Attribute(word, "startswith"), [prefix], []):
                terms = [self._word(self.read(operand, depth)) for operand in (word, prefix)]
                return self._apply("startswith", "bool", *terms)
            case ast.Call(ast.Name(name), operands, []) if name in self._functions:
                return self._function(name, [self.read(operand, depth) for operand in operands])
            case ast.Call():
                raise _Refused(f"the only calls allowed are {', '.join(self._functions)} and .startswith(p)")
        raise _Refused("this is not allowed in a formula")

    @property
    def _functions(self) -> tuple[str, ...]:
        return ("abs", "min", "max", "len", *["zeros"] * self.builds_words)

    def _literal(self, node: ast.Constant) -> int:
        value = node.value
        if isinstance(value, float):
            digits, _, exponent = self._text(node).lower().partition("e")
            if len(digits) > MAX_DIGITS or len(exponent.lstrip("+-0")) > 3:
                raise _Refused(f"a number may have at most {MAX_DIGITS} digits")
            return self._constant(Fraction(Decimal(self._text(node).replace("_", ""))))
        if isinstance(value, int) or (self.builds_words and isinstance(value, str) and not value.strip("01")):
            return self._constant(value)
        raise _Refused(f"a literal is a number, True or False{', or a word of 0 and 1' * self.builds_words}")

    def _constant(self, value: Value) -> int:
        if isinstance(value, bool | str):
            return self._add(Step("constant", "bool" if isinstance(value, bool) else "word", (), value))
        if max(abs(value.numerator), value.denominator) >= _TOO_LARGE:
            raise _Refused(f"a number may have at most {MAX_DIGITS} digits")
        return self._add(Step("constant", "int" if value.denominator == 1 else "real", (), simplest(value)))

    def _add(self, step: Step) -> int:
        if step not in self._index:
            degrees = [self.steps[i].degree for i in step.arguments]
            degree = sum(degrees) if step.operation == "*" else max([step.operation != "constant", *degrees])
            if degree > MAX_DEGREE:
                raise _Refused(f"the degree is over the limit of {MAX_DEGREE}")
            self._index[step] = len(self.steps)
            self.steps.append(step._replace(degree=1 if step.sort == "bool" else degree))
        return self._index[step]

    def _apply(self, operation: str, sort: str, *terms: int) -> int:
        if operation != "zeros" and all(self.steps[term].operation == "constant" for term in terms):
            return self._constant(OPERATIONS[operation](*[self.steps[term].value for term in terms]))
        return self._add(Step(operation, sort, terms))

    def _sort(self, term: int) -> str:
        return self.steps[term].sort

    def _number(self, term: int) -> int:
        if self._sort(term) == "word":
            raise _Refused("a word is not a number; use len(w), w[i] or w.startswith(p)")
        if self._sort(term) == "bool":
            return self._apply("ite", "int", term, self._constant(1), self._constant(0))
        return term

    def _integer(self, term: int) -> int:
        if self._sort(term := self._number(term)) != "int":
            raise _Refused("an index or a length must be an integer; divide with //")
        return term

    def _word(self, term: int) -> int:
        if self._sort(term) != "word":
            raise _Refused("this needs a word")
        return term

    def _truth(self, term: int) -> int:
        return term if self._sort(term) == "bool" else self._compare(ast.NotEq(), term, self._constant(0))

    def _arithmetic(self, operation: str, left: int, right: int) -> int:
        terms = self._number(left), self._number(right)
        return self._apply(operation, "real" if "real" in map(self._sort, terms) else "int", *terms)

    def _negated(self, term: int) -> int:
        return self._arithmetic("-", self._constant(0), term)

    def _branch(self, condition: int, then: int, otherwise: int) -> int:
        if self._sort(then) == self._sort(otherwise):
            return self._apply("ite", self._sort(then), condition, then, otherwise)
        terms = self._number(then), self._number(otherwise)
        return self._apply("ite", "real" if "real" in map(self._sort, terms) else "int", condition, *terms)

    def _connect(self, conjunction: bool, left: int, right: int) -> int:
        if self._sort(left) == self._sort(right) == "bool":
            return self._apply("and" if conjunction else "or", "bool", left, right)
        # As in Python, the value is one of the operands.
        return self._branch(self._truth(left), *((right, left) if conjunction else (left, right)))

    def _compare(self, relation: ast.cmpop, left: int, right: int) -> int:
        match relation:
            case ast.NotEq():
                return self._apply("not", "bool", self._compare(ast.Eq(), left, right))
            case ast.Eq() if self._sort(left) == self._sort(right) == "word":
                lengths = self._apply("len", "int", left), self._apply("len", "int", right)
                same_length = self._apply("=", "bool", *lengths)
                return self._apply("and", "bool", same_length, self._apply("startswith", "bool", left, right))
            case ast.Eq() if self._sort(left) == self._sort(right) == "bool":
                return self._apply("=", "bool", left, right)
            case ast.Eq() | ast.Lt() | ast.LtE():
                operation = {"Eq": "=", "Lt": "<", "LtE": "<="}[type(relation).__name__]
                return self._apply(operation, "bool", self._number(left), self._number(right))
            case ast.Gt() | ast.GtE():
                return self._compare(ast.Lt() if isinstance(relation, ast.Gt) else ast.LtE(), right, left)
        raise _Refused("the comparisons are <, <=, ==, !=, >= and >")

    def _chain(self, node: ast.expr, depth: int) -> int:
        """A long sum is deep syntax but no nesting, so its left spine is walked in a loop."""
        spine: list[ast.BinOp] = []
        while isinstance(node, ast.BinOp):
            spine.append(node)
            node = node.left
        term = self.read(node, depth)
        for link in reversed(spine):
            try:
                term = self._binary(link.op, term, self.read(link.right, depth))
            except _Refused as problem:
                raise self._error(link, str(problem)) from None
        return term

    def _binary(self, operator: ast.operator, left: int, right: int) -> int:
        match operator:
            case ast.Add() if self.builds_words and self._sort(left) == self._sort(right) == "word":
                return self._apply("concat", "word", left, right)
            case ast.Add() | ast.Sub() | ast.Mult():
                operation = {"Add": "+", "Sub": "-", "Mult": "*"}[type(operator).__name__]
                return self._arithmetic(operation, left, right)
            case ast.Div() | ast.FloorDiv() | ast.Mod():
                return self._divide(operator, self._number(left), self._number(right))
            case ast.Pow():
                step, base = self.steps[self._number(right)], self._number(left)
                if step.operation != "constant" or step.sort != "int":
                    raise _Refused("an exponent must be a constant whole number")
                if self.steps[base].operation == "constant" and abs(step.value) <= 4 * MAX_DIGITS:
                    if step.value < 0 and not self.steps[base].value:
                        raise _Refused("division by zero")
                    return self._constant(Fraction(self.steps[base].value) ** step.value)
                if not 0 <= step.value <= MAX_DEGREE:
                    raise _Refused(f"an exponent must be from 0 to {MAX_DEGREE}")
                factors = [base] * step.value or [self._constant(1)]
                return reduce(lambda a, b: self._arithmetic("*", a, b), factors)
        raise _Refused("the operators are + - * / // % and **")

    def _divide(self, operator: ast.operator, left: int, right: int) -> int:
        if self.steps[right].operation != "constant":
            raise _Refused("division by a variable; /, // and % take a non-zero constant")
        if not (divisor := self.steps[right].value):
            raise _Refused("division by zero")
        if isinstance(operator, ast.Div) or "real" in (self._sort(left), self._sort(right)):
            quotient = self._arithmetic("*", left, self._constant(1 / Fraction(divisor)))
            if isinstance(operator, ast.Div):
                return quotient
            if self._sort(quotient) == "real":
                quotient = self._apply("floor", "int", quotient)
            if isinstance(operator, ast.FloorDiv):
                return quotient
            return self._arithmetic("-", left, self._arithmetic("*", right, quotient))
        if divisor > 0:
            return self._apply("mod" if isinstance(operator, ast.Mod) else "div", "int", left, right)
        mirrored = self._divide(operator, self._negated(left), self._constant(-divisor))
        return self._negated(mirrored) if isinstance(operator, ast.Mod) else mirrored

    def _function(self, name: str, terms: list[int]) -> int:
        if name in ("min", "max"):
            if len(terms) < 2:
                raise _Refused(f"{name} takes two or more numbers")
            relation = ast.LtE() if name == "min" else ast.GtE()
            return reduce(lambda a, b: self._branch(self._compare(relation, a, b), a, b), terms)
        if len(terms) != 1:
            raise _Refused(f"{name} takes one argument")
        if name == "abs":
            return self._function("max", [self._number(terms[0]), self._negated(terms[0])])
        if name == "len":
            return self._apply("len", "int", self._word(terms[0]))
        return self._apply("zeros", "word", self._integer(terms[0]))
