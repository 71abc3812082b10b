"""Formulas as SMT-LIB functions. Trusted code.

A number is one term. A word is two: an array of bits, and a length. Bits outside the length are never
read, so they may be anything. As a label, a word is one term of the datatype Label, and those bits are 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ...runtime.smt import BITS, NO_BITS, Script, call, numeral
from .algebraic import Algebraic
from .formula import ROUNDING, Formula, Step, Value

Terms = tuple[str, ...]
"""The terms for a list of variables, in order."""
Lengths = Mapping[str, int]

_LIGHT_DEGREE = 3
_SORTS = {"bool": "Bool", "int": "Int", "nat": "Int", "real": "Real", "word": BITS, "label": "Label"}
_LABEL = f"(declare-datatypes ((Label 0)) (((coded (code Real)) (word (bits {BITS}) (length Int)))))"


def slots(prefix: str, sorts: Iterable[str]) -> list[tuple[str, str]]:
    """A name and an SMT sort for each term of variables of these sorts."""
    named: list[tuple[str, str]] = []
    for index, sort in enumerate(sorts):
        name = f"{prefix}.{index}"
        named += [(name, BITS), (f"{name}.len", "Int")] if sort == "word" else [(name, _SORTS[sort])]
    return named


def parameters(named: Iterable[tuple[str, str]]) -> str:
    return f"({' '.join(f'({name} {sort})' for name, sort in named)})"


def literal(value: Value, sort: str) -> Terms:
    """The terms for a value of a variable's sort."""
    if sort == "bool":
        return ("true" if value else "false",)
    if sort != "word":
        return (numeral(value.root if isinstance(value, Algebraic) else value, _SORTS[sort]),)
    ones = [index for index, bit in enumerate(value) if bit == "1"]
    return "(store " * len(ones) + NO_BITS + "".join(f" {index} true)" for index in ones), str(len(value))


def converted(term: str, sort: str, target: str) -> str:
    """A term in another SMT sort. From Real to Int it rounds down; from a number to Bool it tests for 0."""
    if sort == target:
        return term
    if sort == "Bool":
        return f"(ite {term} {numeral(1, target)} {numeral(0, target)})"
    if target == "Bool":
        return f"(distinct {term} {numeral(0, sort)})"
    return f"(to_{target.lower()} {term})"


def smt_sort(formula: Formula) -> str:
    return _Writer(formula, {}).sort(formula.steps[-1])


def is_erratic(formula: Formula) -> bool:
    return not formula.is_linear or bool(formula.operations & {"startswith", "floor", "word label"})


def define(
    script: Script,
    name: str,
    formula: Formula,
    sorts: Iterable[tuple[str, str]],
    short: Lengths | None = None,
) -> str:
    """Defines a function of these variables, given by name and sort, and returns its SMT sort.

    For a formula whose value is a word, `name` gives the bits and `name.len` the length. If the
    function is only applied to words as `short` as these, their prefixes need no quantifier.
    """
    listed = list(sorts)
    writer = _Writer(formula, {variable: f"v.{index}" for index, (variable, _) in enumerate(listed)}, short)
    signature = parameters(slots("v", [sort for _, sort in listed]))
    result, last = writer.sort(formula.steps[-1]), f"s{len(formula.steps) - 1}"
    lets = [
        f"(let ({' '.join(f'(s{index}{part} {term})' for part, term in zip(('', '.len'), terms))}) "
        for index, terms in enumerate(map(writer.terms, formula.steps))
    ]
    if result == "Label" and _LABEL not in script.commands:
        script.commands.append(_LABEL)
    for part, sort in [("", result), (".len", "Int")][: 1 + (result == BITS)]:
        body = "".join(lets) + last + part + ")" * len(lets)
        script.commands.append(f"(define-fun {name}{part} {signature} {sort} {body})")
    script.erratic |= is_erratic(formula)
    script.heavy |= any(step.degree > _LIGHT_DEGREE for step in formula.steps)
    return result


class _Writer:
    """Writes a step in terms of the earlier ones: step i is bound to si, and a word's length to si.len."""

    def __init__(self, formula: Formula, names: Mapping[str, str], short: Lengths | None = None) -> None:
        self._steps, self._names, self._short = formula.steps, names, short or {}
        # z3 has a decision procedure for polynomials over the reals, but not once an integer occurs.
        self._all_real = not formula.operations & ROUNDING and not any(
            step.sort == "word" or (step.operation, step.sort) == ("variable", "int") for step in self._steps
        )

    def sort(self, step: Step) -> str:
        return "Real" if step.sort == "int" and self._all_real else _SORTS[step.sort]

    def _as(self, index: int, sort: str) -> str:
        step = self._steps[index]
        if step.operation == "constant" and sort in ("Int", "Real"):
            return numeral(step.value, sort)
        return converted(f"s{index}", self.sort(step), sort)

    def terms(self, step: Step) -> Terms:
        operation, arguments, sort = step.operation, step.arguments, self.sort(step)
        a, b, c = [f"s{index}" for index in arguments] + [""] * (3 - len(arguments))
        match operation:
            case "constant":
                return literal(step.value, "real" if sort == "Real" else step.sort)
            case "variable":
                name = self._names[step.value]
                return (name, f"{name}.len") if sort == BITS else (name,)
            case "ite" if sort == BITS:
                return f"(ite {a} {b} {c})", f"(ite {a} {b}.len {c}.len)"
            case "ite":
                return (call("ite", a, *[self._as(index, sort) for index in arguments[1:]]),)
            case "<" | "<=" | "=":
                sorts = [self.sort(self._steps[index]) for index in arguments]
                shared = "Real" if "Real" in sorts else sorts[0]
                return (call(operation, *[self._as(index, shared) for index in arguments]),)
            case "exact/":
                return (f"(div {a} {b})",)
            case "/":
                a, b = (self._as(index, "Real") for index in arguments)
                return (f"(ite (= {b} 0.0) 0.0 (/ {a} {b}))",)
            case "//":
                return (f"(ite (= {b} 0) 0 (ite (> {b} 0) (div {a} {b}) (div (- {a}) (- {b}))))",)
            case "%":
                return (f"(ite (= {b} 0) 0 (ite (> {b} 0) (mod {a} {b}) (- (mod (- {a}) (- {b})))))",)
            case "coded label":
                return (f"(coded {self._as(arguments[0], 'Real')})",)
            case "word label":
                return (f"(word {a} {a}.len)",)
            case "floor":
                return (f"(to_int {a})",)
            case "len":
                return (f"{a}.len",)
            case "bit":
                return (f"(and (<= 0 {b}) (< {b} {a}.len) (select {a} {b}))",)
            case "startswith":
                agree = f"(=> (and (<= 0 {{j}}) (< {{j}} {b}.len)) (= (select {a} {{j}}) (select {b} {{j}})))"
                every = [f"(forall ((j Int)) {agree.format(j='j')})"]
                for word in (self._steps[index] for index in arguments):
                    if word.operation == "variable" and word.value in self._short:
                        every = [agree.format(j=j) for j in range(self._short[word.value])]
                return (call("and", f"(<= {b}.len {a}.len)", *every),)
            case "concat":
                bit = f"(ite (< j {a}.len) (select {a} j) (select {b} (- j {a}.len)))"
                return f"(lambda ((j Int)) {bit})", f"(+ {a}.len {b}.len)"
            case "zeros":
                return NO_BITS, a
        return (call(operation, *[self._as(index, sort) for index in arguments]),)
