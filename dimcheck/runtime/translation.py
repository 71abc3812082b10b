"""Translates the methods of one of the checker's walks to LLVM, so that one source runs either way.

Unlike a search kernel, a walk reads what nobody vouches for. So every index and stored number is checked, and
an error or the deadline unwinds all calls. The part of Python that is taken (all else is an InternalFault):

- integers that stay within 64 bits, a module's CONSTANTS, pairs of them, truth values, and `range`s;
- assignments, `if`, `while`, `for` over a range, `return`, and calls of the walk's own methods;
- the walk's fields, which are never assigned to: integers, `Numbers` and `Sets`;
- on members of `Sets`, which are integers of any width: `&`, `^`, `bit_count` and `hash`;
- `check_time()`, and calls back into Python: of a field that is a function, or of one that only raises.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import CodeType
from typing import Any

from llvmlite import ir

from dimcheck.clock import check_time
from dimcheck.errors import InternalFault
from dimcheck.runtime import wide_integers as wide
from dimcheck.runtime.compiler import ENTRY_SYMBOL
from dimcheck.runtime.native import HALT
from dimcheck.runtime.walk_record import BAD_INDEX, CALLBACK, ENDING, HALTED, VECTORS, Layout
from dimcheck.runtime.wide_integers import WORD

_OPERATORS = {"Add": "add", "Sub": "sub", "Mult": "mul", "LShift": "shl", "RShift": "ashr"}
_OPERATORS |= {"BitAnd": "and_", "BitOr": "or_", "BitXor": "xor"}
_RELATIONS = {"Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Eq": "==", "NotEq": "!="}
_RANGE = ir.LiteralStructType([WORD, WORD])
_PAIR = ir.ArrayType(WORD, 2)
_TYPES = {"int": WORD, "bool": WORD, "None": WORD, "range": _RANGE, "tuple[int, int]": _PAIR}


@dataclass
class _Buffer:
    sort: str
    address: Any
    length: Any


def translated(layout: Layout) -> str:
    """A module whose entry point takes a record, runs `check`, and returns 1 if that returns."""
    module = ir.Module()
    entry = ir.Function(module, ir.FunctionType(WORD, [WORD.as_pointer()]), ENTRY_SYMBOL)
    builder = ir.IRBuilder(entry.append_basic_block())
    builder.call(_function(module, layout, layout.walk.check), entry.args)
    ending = builder.load(builder.gep(entry.args[0], [WORD(ENDING)]))
    builder.ret(builder.zext(builder.icmp_signed("==", ending, WORD(0)), WORD))
    return str(module)


def _source_of(code: CodeType) -> Any:
    """It must compile to the code that is loaded, which it will not if its file has changed since."""
    with suppress(OSError, SyntaxError):
        tree = ast.parse("".join(inspect.findsource(code)[0]))
        codes = [compile(tree, code.co_filename, "exec", dont_inherit=True)]
        for each in codes:
            codes += filter(inspect.iscode, each.co_consts)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno and code in codes:
                return node
    raise InternalFault(f"the source of {code.co_name} is missing or has changed")


def _function(module: Any, layout: Layout, method: Any) -> Any:
    if method.__qualname__ not in module.globals:
        source = _source_of(method.__code__)
        types = [_TYPES[ast.unparse(each.annotation)] for each in source.args.args[1:]]
        form = ir.FunctionType(_TYPES[ast.unparse(source.returns)], [WORD.as_pointer(), *types])
        function = ir.Function(module, form, method.__qualname__)
        function.linkage = "internal"
        function.keeps_sets = False  # So a recursive call is taken to change them.
        (translator := _Method(layout, function, method.__globals__)).translate(source)
        function.keeps_sets = translator.keeps_sets
    return module.globals[method.__qualname__]


class _Method:
    def __init__(self, layout: Layout, function: Any, names: dict[str, Any]) -> None:
        self.layout, self.function, self.names, self.record = layout, function, names, function.args[0]
        self.head = ir.IRBuilder(function.append_basic_block())  # Variables and fields, before all else.
        self.code = ir.IRBuilder(function.append_basic_block())
        self.leaving = function.append_basic_block()
        self.variables: dict[str, Any] = {}
        self.views: dict[str, Any] = {}  # Names for buffers and sets. They are bound once, and not copied.
        self.keeps_sets = True
        self.loops: list[tuple[Any, Any]] = []  # Where `continue` and `break` lead.
        self.vectors = WORD(1) if layout.is_short else self.word(VECTORS)

    def translate(self, source: ast.FunctionDef) -> None:
        start = self.code.block
        for parameter, value in zip(source.args.args[1:], self.function.args[1:]):
            self.assign(ast.Name(parameter.arg), value)
        self.run(source.body[ast.get_docstring(source) is not None :])
        self.code.branch(self.leaving)
        self.head.branch(start)
        ir.IRBuilder(self.leaving).ret(self.function.ftype.return_type(None))

    def word(self, place: int) -> Any:
        word = self.head.load(self.head.gep(self.record, [WORD(place)]))
        word.set_metadata("invariant.load", self.function.module.add_metadata([]))
        return word

    def place(self, place: int) -> Any:
        return self.code.gep(self.record, [WORD(place)])

    def jump(self, block: Any) -> None:
        self.code.branch(block)
        self.code.position_at_end(self.function.append_basic_block())

    def leave_if(self, condition: Any, ending: int | None = None) -> None:
        with self.code.if_then(condition, likely=False):
            if ending is not None:
                self.code.store(WORD(ending), self.place(ENDING))
            self.code.branch(self.leaving)

    def run(self, statements: list[ast.stmt]) -> None:
        for node in statements:
            match node:
                case ast.Expr(value):
                    self.value(value)
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                    results = list(map(self.value, values))
                    if sum(map(callable, results)) > 1:  # The first might overwrite the second.
                        raise _unknown(node)
                    for target, each in zip(targets, results, strict=True):
                        self.assign(target, each)
                case ast.Assign([ast.Tuple(targets)], value):
                    for target, each in zip(targets, self.bounds(self.value(value)), strict=True):
                        self.assign(target, each)
                case ast.Assign(targets, value):
                    if callable(result := self.value(value)) and len(targets) > 1:
                        raise _unknown(node)
                    for target in targets:
                        self.assign(target, result)
                case ast.AugAssign(ast.Name() as target, operator, value):
                    self.assign(target, self.value(ast.BinOp(target, operator, value)))
                case ast.If(test, body, otherwise):
                    with self.code.if_else(self.holds(test)) as branches:
                        for branch, own in zip(branches, (body, otherwise)):
                            with branch:
                                self.run(own)
                case ast.While(test, body, otherwise):
                    with self.loop(lambda: self.holds(test), otherwise):
                        self.run(body)
                case ast.For():
                    self.for_loop(node)
                case ast.Continue() | ast.Break():
                    self.jump(self.loops[-1][isinstance(node, ast.Break)])
                case ast.Return(ast.expr() as value):
                    self.code.ret(self.value(value))
                    self.code.position_at_end(self.function.append_basic_block())
                case _:
                    raise _unknown(node)

    @contextmanager
    def loop(self, goes_on: Callable[[], Any], otherwise: list[ast.stmt]) -> Iterator[None]:
        test, body, ended, after = (self.function.append_basic_block() for _ in range(4))
        self.code.branch(test)
        self.code.position_at_end(test)
        self.code.cbranch(goes_on(), body, ended)
        self.code.position_at_end(body)
        self.loops.append((test, after))
        yield
        self.loops.pop()
        self.code.branch(test)
        self.code.position_at_end(ended)
        self.run(otherwise)
        self.code.branch(after)
        self.code.position_at_end(after)

    def for_loop(self, node: ast.For) -> None:
        code, counter, span, step = self.code, self.head.alloca(WORD), node.iter, 1
        match span:
            case ast.Call(ast.Name("range") as name, [start, stop, by]):
                span, step = ast.Call(name, [start, stop], []), self.value(by).constant
                if step <= 0:
                    raise _unknown(node.iter)
        first, end = self.bounds(self.value(span))
        code.store(first, counter)
        with self.loop(lambda: code.icmp_signed("<", code.load(counter), end), node.orelse):
            self.assign(node.target, current := code.load(counter))
            code.store(code.add(current, WORD(step)), counter)
            self.run(node.body)

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name) if name not in self.views and isinstance(value, ir.Value):
                if name not in self.variables:
                    self.variables[name] = self.head.alloca(value.type)
                self.code.store(value, self.variables[name])
            case ast.Name(name) if name not in self.views | self.variables:
                self.views[name] = value
            case ast.Subscript(buffer, index) if callable(value):
                self.change_sets(target)
                wide.store(self.code, self.vectors, value, self.member(self.value(buffer), index))
            case ast.Subscript(buffer, index):
                address = self.member(self.value(buffer), index)
                most = WORD(2 ** min(address.type.pointee.width, 63) - 1)
                self.leave_if(self.code.icmp_unsigned(">", value, most), BAD_INDEX)
                self.code.store(self.code.trunc(value, address.type.pointee), address)
            case _:
                raise _unknown(target)

    def change_sets(self, node: ast.expr) -> None:
        """A set is not copied when it is read, so none that is in use may change."""
        if any(map(callable, self.views.values())):
            raise _unknown(node)
        self.keeps_sets = False

    def member(self, buffer: _Buffer, index: ast.expr) -> Any:
        at = self.value(index)
        self.leave_if(self.code.icmp_unsigned(">=", at, buffer.length), BAD_INDEX)
        return self.code.gep(
            buffer.address, [self.code.mul(at, self.vectors) if buffer.sort == "Sets" else at]
        )

    def field(self, name: str) -> Any:
        sort, place = self.layout.fields[name]
        if sort == "int":
            return self.word(place)
        member = {"Halves": wide.HALF, "Sets": ir.VectorType(WORD, self.layout.lanes)}.get(sort, WORD)
        return _Buffer(sort, self.head.inttoptr(self.word(place), member.as_pointer()), self.word(place + 1))

    def pair(self, sort: Any, first: Any, second: Any) -> Any:
        return self.code.insert_value(self.code.insert_value(sort(None), first, 0), second, 1)

    def bounds(self, span: Any) -> tuple[Any, Any]:
        return self.code.extract_value(span, 0), self.code.extract_value(span, 1)

    def truth(self, value: Any) -> Any:
        if value.type == _RANGE:
            return self.code.icmp_signed("<", *self.bounds(value))
        return self.code.icmp_signed("!=", value, WORD(0))

    def holds(self, test: ast.expr) -> Any:
        """`and` and `or` are taken only here, where just their truth matters."""
        if not isinstance(test, ast.BoolOp):
            return self.truth(self.value(test))
        first = self.holds(test.values[0])
        if not (rest := test.values[1:]):
            return first
        choices = [lambda: self.holds(ast.BoolOp(test.op, rest)), lambda: first]
        return self.either(first, *choices[:: 1 if isinstance(test.op, ast.And) else -1])

    def either(self, condition: Any, *choices: Callable[[], Any]) -> Any:
        results = []
        with self.code.if_else(condition) as branches:
            for branch, choice in zip(branches, choices):
                with branch:
                    results.append((choice(), self.code.block))
        chosen = self.code.phi(results[0][0].type)
        for result in results:
            chosen.add_incoming(*result)
        return chosen

    def value(self, node: ast.expr) -> Any:
        """An integer, a range, a buffer, or a set: the function that gives its vector at an index."""
        code = self.code
        match node:
            case ast.Constant(int(number)):
                return WORD(int(number))
            case ast.Name(name) if name.isupper():
                return WORD(self.names[name])
            case ast.Name(name):
                return self.views[name] if name in self.views else code.load(self.variables[name])
            case ast.Tuple([left, right]):
                return self.pair(_PAIR, self.value(left), self.value(right))
            case ast.NamedExpr(target, value):
                self.assign(target, result := self.value(value))
                return result
            case ast.Attribute(ast.Name("self"), name):
                return self.field(name)
            case ast.Attribute(span, "start" | "stop" as end):
                return self.bounds(self.value(span))[end == "stop"]
            case ast.Subscript(buffer, index):
                address = self.member(owner := self.value(buffer), index)
                if owner.sort == "Sets":
                    return lambda at: code.load(code.gep(address, [at]), align=8)
                return code.zext(code.load(address), WORD)
            case ast.BinOp(left, ast.Mod(), right):
                number, length = self.value(left), self.value(right)
                self.leave_if(
                    code.icmp_signed("<", code.or_(number, code.sub(length, WORD(1))), WORD(0)), BAD_INDEX
                )
                return code.urem(number, length)
            case ast.BinOp(left, operator, right):
                apply = getattr(code, _OPERATORS[type(operator).__name__])
                first, second = self.value(left), self.value(right)
                if callable(first) and isinstance(operator, ast.BitAnd | ast.BitXor):
                    return lambda at: apply(first(at), second(at))
                if isinstance(operator, ast.LShift | ast.RShift):
                    most = WORD(62 if isinstance(operator, ast.LShift) else 63)
                    self.leave_if(code.icmp_unsigned(">", second, most), BAD_INDEX)
                return apply(first, second)
            case ast.UnaryOp(ast.USub(), operand):
                return code.neg(self.value(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                return code.not_(self.value(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return code.zext(code.not_(self.holds(operand)), WORD)
            case ast.Compare(
                left, relations, others
            ):  # All operands are evaluated, so they must have no effect.
                values, holds = list(map(self.value, [left, *others])), ir.IntType(1)(1)
                for relation, *pair in zip(relations, values, values[1:]):
                    holds = code.and_(holds, code.icmp_signed(_RELATIONS[type(relation).__name__], *pair))
                return code.zext(holds, WORD)
            case ast.IfExp(test, body, otherwise):
                condition = self.holds(test)
                return self.either(condition, lambda: self.value(body), lambda: self.value(otherwise))
            case ast.Call(function, arguments, []):
                return self.call(function, arguments)
        raise _unknown(node)

    def call(self, function: ast.expr, arguments: list[ast.expr]) -> Any:
        code = self.code
        values = list(map(self.value, arguments))
        match function, values:
            case ast.Name("range"), [_] | [_, _]:
                return self.pair(_RANGE, *[WORD(0), *values][-2:])
            case ast.Name("len"), [_Buffer(length=length)]:
                return length
            case ast.Name("len"), [span]:
                return code.select(self.truth(span), code.sub(*self.bounds(span)[::-1]), WORD(0))
            case ast.Name("hash"), [rows]:
                return wide.hashed(code, self.vectors, rows, self.layout.lanes)
            case ast.Attribute(number, "bit_count"), []:
                if callable(rows := self.value(number)):
                    return wide.bit_count(code, self.vectors, rows, self.layout.lanes)
                self.leave_if(code.icmp_signed("<", rows, WORD(0)), BAD_INDEX)
                return code.ctpop(rows)
            case ast.Name(name), [] if self.names[name] is check_time:
                self.leave_if(self.truth(code.load_atomic(self.place(HALT), "monotonic", 8)), HALTED)
                return None
            case ast.Name(name), _:
                return self.call_back(self.names[name], values)
            case ast.Attribute(ast.Name("self"), name), _ if name in self.layout.callbacks:
                return self.call_back(name, values)
            case ast.Attribute(ast.Name("self") | ast.Call(ast.Name("super")) as owner, name), _:
                classes = self.layout.walk.__mro__
                if isinstance(owner, ast.Call):
                    own = max(
                        i
                        for i, each in enumerate(classes)
                        if self.function.name.startswith(f"{each.__name__}.")
                    )
                    classes = classes[own + 1 :]
                method = next(vars(each)[name] for each in classes if name in vars(each))
                if not (callee := _function(code.module, self.layout, method)).keeps_sets:
                    self.change_sets(function)
                return self.checked_call(callee, [self.record, *values])
        raise _unknown(function)

    def call_back(self, callback: Any, values: list[Any]) -> Any:
        function = self.code.inttoptr(self.word(CALLBACK), ir.FunctionType(WORD, [WORD] * 3).as_pointer())
        number = WORD(self.layout.callbacks.index(callback))
        return self.checked_call(function, [number, *values, *[WORD(0)] * (2 - len(values))])

    def checked_call(self, function: Any, values: list[Any]) -> Any:
        result = self.code.call(function, values)
        self.leave_if(self.truth(self.code.load(self.place(ENDING))))
        return result


def _unknown(node: ast.AST) -> InternalFault:
    return InternalFault(f"cannot translate {ast.unparse(node)}")
