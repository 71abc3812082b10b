"""Reading a formula: Python's syntax, a short allow-list, and nothing ever run. Trusted code."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import reduce

from ...errors import InputError
from ...limits import MAX_FORMULA_NESTING
from . import functions
from .builder import MAX_DIGITS, Builder, Refused
from .formula import Formula, Step, Value
from .functions import FUNCTIONS, ZEROS, FiniteSet, Item, listed, scalar
from .sorts import NUMBER, Sort

MAX_FORMULA_LENGTH = 10_000
QUOTED = "|".join(rf"{quote}(?:\\.|[^\\\n])*?{quote}" for quote in ("'" * 3, '"' * 3, "'", '"'))
"""A pattern for text in quotes, as Python delimits it."""
_COMMENT = re.compile(rf"({QUOTED})|#[^\r\n]*")
_TOO_DEEP = f"the formula is nested more than {MAX_FORMULA_NESTING} deep"
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_DIVISIONS = {ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
_ORDERS = {ast.Lt: ("<", 1), ast.LtE: ("<=", 1), ast.Gt: ("<", -1), ast.GtE: ("<=", -1)}


def parse_formula(
    text: object,
    sorts: Mapping[str, Sort | str],
    place: str,
    builds_words: bool = False,
    constants: Mapping[str, Value] | None = None,
) -> Formula:
    """The formula over variables of these sorts. An error starts with `place` and gives the column."""
    if not isinstance(text, str):
        raise InputError(f"{place}: a formula is written as text, in quotes")
    if len(text) > MAX_FORMULA_LENGTH:
        raise InputError(f"{place}: the formula is longer than {MAX_FORMULA_LENGTH:,} characters")
    # A formula may run over several lines, each with its comment.
    source = re.sub(r"\s", " ", _COMMENT.sub(r"\1", text)).strip()
    if not source:
        raise InputError(f"{place}: the formula is empty")
    try:
        return _Reader(source, sorts, constants or {}, place, builds_words).formula(syntax_of(source))
    except SyntaxError as error:
        problem = _TOO_DEEP if "too many nested" in error.msg else error.msg
        raise InputError(f"{place}, column {error.offset or len(source)}: {problem}") from None
    except (RecursionError, MemoryError):
        raise InputError(f"{place}: {_TOO_DEEP}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{place}: the formula holds a character that is not text") from None


def syntax_of(source: str) -> ast.expr:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source, mode="eval").body


class _Reader:
    """Turns syntax into steps, and writes every comprehension out."""

    def __init__(
        self,
        source: str,
        sorts: Mapping[str, Sort | str],
        constants: Mapping[str, Value],
        place: str,
        builds_words: bool,
    ) -> None:
        self._source, self._place, self._builds_words = source.encode(), place, builds_words
        self._b, self._depth = Builder(), 0
        self._hazards: dict[tuple[ast.expr, str], list[int]] = {}
        self._names: dict[str, Item] = {name: self._variable(name, sort) for name, sort in sorts.items()}
        self._names |= {name: self._b.constant(value) for name, value in constants.items()}

    def _variable(self, name: str, given: Sort | str) -> Item:
        sort = Sort(given) if isinstance(given, str) else given
        is_set, held_as = sort.base == "set", sort.held_as.replace("nat", "int")
        within = None if is_set else sort.within
        terms = [self._b.add(Step("variable", held_as, (), each, 1, within)) for each in sort.entries(name)]
        return sort.nested([FiniteSet(term, sort.within) for term in terms] if is_set else terms, list)

    def formula(self, node: ast.expr) -> Formula:
        b, text = self._b, self._source.decode()
        with self._blaming(node):
            last = scalar(self._read(node))
            hazards = [(b.any(terms), *key) for key, terms in self._hazards.items()]
        worded = [(b.formula(text, term), f"{self._where(at)}: {problem}") for term, at, problem in hazards]
        return replace(b.formula(text, last), hazards=tuple(worded))

    @contextmanager
    def _blaming(self, node: ast.expr) -> Iterator[None]:
        """What goes wrong in the block, now or for some values of the variables, is about this node."""
        try:
            yield
        except Refused as problem:
            raise InputError(f"{self._where(node)}: {problem}") from None
        while self._b.hazards:
            message, terms = self._b.hazards.popitem()
            self._hazards.setdefault((node, message), []).extend(terms)

    def _text(self, node: ast.expr) -> str:
        return self._source[node.col_offset : node.end_col_offset].decode()

    def _where(self, node: ast.expr) -> str:
        column, text = len(self._source[: node.col_offset].decode()) + 1, self._text(node)
        return f"{self._place}, column {column}, at {text if len(text) <= 40 else text[:37] + '...'!r}"

    def _read(self, node: ast.expr, neutral: int | None = None) -> Item:
        with self._blaming(node):
            if self._depth > MAX_FORMULA_NESTING:
                raise Refused(_TOO_DEEP)
            self._b.spend()
            self._depth += 1
            item = self._node(node, neutral)
            self._depth -= 1
        return item

    def _term(self, node: ast.expr) -> int:
        return scalar(self._read(node))

    def _node(self, node: ast.expr, neutral: int | None) -> Item:
        b = self._b
        match node:
            case ast.Constant():
                return self._literal(node)
            case ast.Name(name):
                if name not in self._names:
                    raise Refused(f"unknown name; the names here are {', '.join(self._names) or 'none'}")
                return self._names[name]
            case ast.UnaryOp(ast.Not(), operand):
                return b.negation(self._term(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return b.negated(self._term(operand))
            case ast.UnaryOp(ast.UAdd(), operand):
                return b.number(self._term(operand))
            case ast.BinOp():
                return self._chain(node)
            case ast.BoolOp(connective, operands):
                return self._connected(isinstance(connective, ast.And), operands)
            case ast.Compare(first, relations, others):
                return self._comparisons(self._read(first), relations, others)
            case ast.IfExp(test, then, otherwise):
                return self._conditional(b.truth(self._term(test)), then, otherwise)
            case ast.List(entries) | ast.Tuple(entries):
                return list(map(self._read, entries))
            case ast.ListComp(element, loops) | ast.GeneratorExp(element, loops):
                return list(self._comprehension(element, loops, [], neutral))
            case ast.Subscript(container, ast.Slice(lower, upper, None)):
                ends = [functions.whole(b, self._read(end)) if end else None for end in (lower, upper)]
                return listed(b, self._read(container))[ends[0] : ends[1]]
            case ast.Subscript(container, index):
                indices = index.elts if isinstance(index, ast.Tuple) else [index]
                items = [self._read(each) for each in (container, *indices)]
                return reduce(lambda whole, at: functions.entry(b, whole, at), items)
            case ast.Call(ast.Attribute(word, "startswith"), [prefix], []):
                return b.apply("startswith", "bool", *[b.word(self._term(each)) for each in (word, prefix)])
            case ast.Call(ast.Name(name), operands, []):
                return self._call(name, operands)
            case ast.Call(callee):
                raise functions.unknown_function(callee.attr if isinstance(callee, ast.Attribute) else "")
        raise Refused("this is not allowed in a formula")

    def _literal(self, node: ast.Constant) -> int:
        value = node.value
        if isinstance(value, float):
            digits, _, exponent = self._text(node).lower().partition("e")
            if len(digits) > MAX_DIGITS or len(exponent.lstrip("+-0")) > 3:
                raise Refused(f"a number may have at most {MAX_DIGITS} digits")
            return self._b.constant(Fraction(Decimal(self._text(node).replace("_", ""))))
        if isinstance(value, str) and value.strip("01"):
            if NUMBER.fullmatch(value.strip()) or re.match(r"root\d+\(", value):
                raise Refused("this text spells a number; write it without quotes")
            if not value.isprintable():
                raise Refused("a label's text must be printable")
        if value is None or isinstance(value, int | str):
            return self._b.constant(value)
        raise Refused("a literal is a number, True, False, None or text")

    def _call(self, name: str, operands: Sequence[ast.expr]) -> Item:
        if not (function := ZEROS if name == "zeros" and self._builds_words else FUNCTIONS.get(name)):
            raise functions.unknown_function(name)
        if len(operands) not in function.counts:
            raise Refused(f"{name} cannot take {len(operands)} arguments")
        return function.build(self._b, *[self._read(operand, function.neutral) for operand in operands])

    def _conditional(self, condition: int, then: ast.expr, otherwise: ast.expr) -> Item:
        """Here and below, what Python would never reach is not read: x[i - 1] if i > 0 else 0."""
        b = self._b
        if b.is_constant(condition):
            return self._read(then if b.steps[condition].value else otherwise)
        with b.assuming(condition):
            first = self._read(then)
        with b.assuming(b.negation(condition)):
            second = self._read(otherwise)
        return functions.branch(b, condition, first, second)

    def _connected(self, conjunction: bool, operands: Sequence[ast.expr]) -> int:
        b, term = self._b, self._term(operands[0])
        for operand in operands[1:]:
            goes_on = b.truth(term) if conjunction else b.negation(term)
            if goes_on == b.constant(False):
                break
            with b.assuming(goes_on):
                term = b.connect(conjunction, term, self._term(operand))
        return term

    def _comparisons(self, left: Item, relations: Sequence[ast.cmpop], others: Sequence[ast.expr]) -> int:
        b = self._b
        holds = b.constant(True)
        for relation, other in zip(relations, others):
            if isinstance(other, ast.Set) and isinstance(relation, ast.In | ast.NotIn):
                other = ast.copy_location(ast.List(other.elts), other)
            with b.assuming(holds):
                right = self._read(other)
            holds, left = b.connect(True, holds, self._compare(relation, left, right)), right
        return holds

    def _compare(self, relation: ast.cmpop, left: Item, right: Item) -> int:
        b = self._b
        match relation:
            case ast.Eq():
                return functions.equal(b, left, right)
            case ast.In():
                return functions.contains(b, right, left)
            case ast.NotEq() | ast.NotIn():
                return b.negation(
                    self._compare(ast.In() if type(relation) is ast.NotIn else ast.Eq(), left, right)
                )
            case ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE():
                operation, step = _ORDERS[type(relation)]
                return b.compare(operation, *[scalar(left), scalar(right)][::step])
        raise Refused("the comparisons are <, <=, ==, !=, >=, >, in and not in")

    def _comprehension(
        self, element: ast.expr, loops: Sequence[ast.comprehension], tests: list[int], neutral: int | None
    ) -> Iterator[Item]:
        b, outer = self._b, self._names
        if not loops:
            item = self._read(element)
            yield functions.branch(b, b.all(tests), item, b.constant(neutral)) if tests else item
            return
        for item in listed(b, self._read(loops[0].iter)):
            self._names, own = {**outer, **self._bound(loops[0].target, item)}, []
            with ExitStack() as assumptions:
                for test in loops[0].ifs:
                    if (condition := b.truth(self._term(test))) == b.constant(False):
                        break
                    if not b.is_constant(condition):
                        if neutral is None:
                            raise Refused("only in sum, prod, any and all may an `if` depend on a variable")
                        own.append(condition)
                        assumptions.enter_context(b.assuming(condition))
                else:
                    yield from self._comprehension(element, loops[1:], tests + own, neutral)
        self._names = outer

    def _bound(self, target: ast.expr, item: Item) -> dict[str, Item]:
        if isinstance(target, ast.Name):
            return {target.id: item}
        if not (isinstance(target, ast.Tuple) and isinstance(item, list) and len(item) == len(target.elts)):
            raise Refused(f"an entry of the list does not fit {self._text(target)}")
        return {name: part for pair in zip(target.elts, item) for name, part in self._bound(*pair).items()}

    def _chain(self, node: ast.expr) -> Item:
        """A long sum is deep syntax but no nesting, so its left spine is walked in a loop."""
        spine: list[ast.BinOp] = []
        while isinstance(node, ast.BinOp):
            spine.append(node)
            node = node.left
        item = self._read(node)
        for link in reversed(spine):
            with self._blaming(link):
                item = self._binary(link.op, item, self._read(link.right))
        return item

    def _binary(self, operator: ast.operator, left: Item, right: Item) -> Item:
        b = self._b
        if isinstance(operator, ast.MatMult):
            return functions.dot(b, left, right)
        terms = scalar(left), scalar(right)
        match operator:
            case ast.Add() if self._builds_words and {*map(b.sort, terms)} == {"word"}:
                return b.apply("concat", "word", *terms)
            case ast.Add() | ast.Sub() | ast.Mult():
                return b.arithmetic(_ARITHMETIC[type(operator)], *terms)
            case ast.Div() | ast.FloorDiv() | ast.Mod():
                return b.divide(_DIVISIONS[type(operator)], *terms)
            case ast.Pow():
                return b.power(*terms)
        raise Refused("the operators are + - * / // % ** and @; for truth values, use and, or, not and !=")
