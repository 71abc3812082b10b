"""A class as a first-order structure: instances, concepts and labels, and an interpreted label function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.model.formulas.smt_terms import Terms, parameters, slots
from dimcheck.runtime.smt import Model, Script, call, joined, numeral


class Theory(Protocol):
    label_sort: str
    binary: bool
    partial: bool
    concept_cost: int
    label_cost: int
    """Rough sizes, once the solver has expanded them, of one concept and of one use of `label`."""

    def script(self) -> Script:
        """A new script with the class's definitions."""

    def instance(self, script: Script, name: str) -> Terms: ...

    def concept(self, script: Script, name: str) -> Terms: ...

    def label(self, concept: Terms, instance: Terms) -> str: ...

    def defined(self, label: str) -> str: ...

    def less(self, first: str, second: str, sort: str) -> str:
        """A strict total order on labels, or on turns."""

    def in_order(self, first: Terms, second: Terms) -> str:
        """A relation by which any different instances can be sorted."""

    def turn_sort(self, count: int) -> str:
        """A sort with at least this many values."""

    def instance_name(self, model: Model, name: str) -> str: ...

    def concept_name(self, model: Model, name: str) -> str: ...


def theory_of(H: ConceptClass | SymbolicClass) -> Theory:
    return FormulaTheory(H) if isinstance(H, SymbolicClass) else TableTheory(H)


def _vector(width: int) -> str:
    return f"(_ BitVec {width})"


class TableTheory:
    """In bit-vectors. An instance is a column's number, and a concept is its row, first column lowest.

    `label` shifts a cell out of a row. A cell is its label's code, or all ones if it is undefined.
    """

    def __init__(self, H: ConceptClass) -> None:
        self._H, self.binary, self.partial = H, H.is_binary, bool(H.undefined_cells)
        needed = max(1, (H.label_count + self.partial - 1).bit_length())
        self._shift = (needed - 1).bit_length()
        self._cell = 1 << self._shift  # A power of two, so that no multiplication finds a cell.
        self._index = len(H.instances).bit_length()
        self._row = len(H.instances) * self._cell
        self.label_sort = _vector(self._cell)
        self.concept_cost, self.label_cost = len(H) * self._row // 8, self._row
        self._rows: list[str] = []

    def script(self) -> Script:
        digits = {code: format(code % (1 << self._cell), f"0{self._cell}b") for code in self._codes()}
        self._rows = []
        for row in self._H.codes:
            check_time()
            self._rows.append("".join(map(digits.__getitem__, row[::-1].tolist())))
        x, h = f"(x {_vector(self._index)})", f"(h {_vector(self._row)})"
        offset = f"(concat x #b{'0' * self._shift})" if self._shift else "x"
        offset = f"((_ zero_extend {self._row - self._index - self._shift}) {offset})"
        return Script(
            f"(define-fun instance ({x}) Bool (bvult x (_ bv{len(self._H.instances)} {self._index})))",
            f"(define-fun concept ({h}) Bool {joined('or', [f'(= h #b{row})' for row in self._rows], '')})",
            f"(define-fun label ({x} {h}) {self.label_sort} "
            f"((_ extract {self._cell - 1} 0) (bvlshr h {offset})))",
        )

    def _codes(self) -> range:
        return range(-1, self._H.label_count)

    def instance(self, script: Script, name: str) -> Terms:
        script.require(call("instance", script.declare(name, _vector(self._index))))
        return (name,)

    def concept(self, script: Script, name: str) -> Terms:
        script.require(call("concept", script.declare(name, _vector(self._row))))
        return (name,)

    def label(self, concept: Terms, instance: Terms) -> str:
        return call("label", *instance, *concept)

    def defined(self, label: str) -> str:
        return f"(distinct {label} #b{'1' * self._cell})"

    def less(self, first: str, second: str, sort: str) -> str:
        return f"(bvult {first} {second})"

    def in_order(self, first: Terms, second: Terms) -> str:
        return call("bvult", *first, *second)

    def turn_sort(self, count: int) -> str:
        return _vector(min(count, len(self._H.instances)).bit_length())

    def instance_name(self, model: Model, name: str) -> str:
        return self._H.instances[int(model[name])]

    def concept_name(self, model: Model, name: str) -> str:
        return self._H.concepts[self._rows.index(format(model[name], f"0{self._row}b"))]


class FormulaTheory:
    """In arithmetic. Instances and concepts are their variables, and `label` is the class's formula.

    A formula that visibly has at most two values is read as the truth value "it is the higher one".
    """

    partial = False

    def __init__(self, H: SymbolicClass) -> None:
        self._H = H
        self._script, self.label_sort = H.script()
        self._function = "label"
        values = H.formula.values
        self.binary = values is not None and len(values) <= 2
        if values and self.binary and self.label_sort != "Bool":
            named = slots("v", H.sorts.values())
            test = call("=", call("label", *[n for n, _ in named]), numeral(max(values), self.label_sort))
            self._script.commands.append(f"(define-fun high {parameters(named)} Bool {test})")
            self._function, self.label_sort = "high", "Bool"
        self.concept_cost = 20 * len(H.concept_space.sorts)
        self.label_cost = 20 * len(H.formula.steps)

    def script(self) -> Script:
        return self._script.copy()

    def instance(self, script: Script, name: str) -> Terms:
        return self._H.instance_space.declare(script, name)

    def concept(self, script: Script, name: str) -> Terms:
        return self._H.concept_space.declare(script, name)

    def label(self, concept: Terms, instance: Terms) -> str:
        return call(self._function, *instance, *concept)

    def defined(self, label: str) -> str:
        return "true"

    def less(self, first: str, second: str, sort: str) -> str:
        return f"(and (not {first}) {second})" if sort == "Bool" else f"(< {first} {second})"

    def in_order(self, first: Sequence[str], second: Sequence[str]) -> str:
        return call("<=", *[self._H.instance_space.numbers(terms)[0] for terms in (first, second)])

    def turn_sort(self, count: int) -> str:
        return "Real" if "real" in self._H.sorts.values() else "Int"

    def instance_name(self, model: Model, name: str) -> str:
        return self._H.instance_space.name(self._H.instance_space.read(model, name))

    def concept_name(self, model: Model, name: str) -> str:
        return self._H.concept_space.name(self._H.concept_space.read(model, name))
