"""A class as a first-order structure: instances, concepts and labels, and an interpreted label function.

The two theories have the same methods. Their `concept_cost` and `label_cost` are the rough sizes, once the
solver has expanded them, of one concept and of one use of `label`.
"""

from collections.abc import Sequence

from ..clock import check_time
from ..errors import InputError
from ..runtime.smt import BITS, Model, Script, call, joined, numeral
from .constraints import Condition, Side
from .formulas.formula_class import FormulaClass
from .formulas.smt_terms import Terms, parameters, slots
from .table import Table
from .values import values_of

Points = Sequence[tuple[Sequence[Terms], Terms]]
"""For each side of a comparison, its concepts and its instance."""
_OPERATORS = {"==": "=", "!=": "distinct", "<": "<", "<=": "<="}


def _vector(width: int) -> str:
    return f"(_ BitVec {width})"


class TableTheory:
    """In bit-vectors. An instance is a column's number, and a concept is its row, first column lowest.

    `label` shifts a cell out of a row. A cell is its label's code, or all ones if it is undefined.
    """

    def __init__(self, H: Table) -> None:
        self._H, self.binary, self.partial = H, H.is_binary, bool(H.undefined_cells)
        self._label_count = max(map(len, H.labels))
        needed = max(1, (self._label_count + self.partial - 1).bit_length())
        self._shift = (needed - 1).bit_length()
        self._cell = 1 << self._shift  # A power of two, so that no multiplication finds a cell.
        self._index = len(H.instances).bit_length()
        self._row = len(H.instances) * self._cell
        self.label_sort = _vector(self._cell)
        self.concept_cost, self.label_cost = len(H) * self._row // 8, self._row
        self._rows: list[str] = []
        self._rankings: dict[object, str] = {}

    def script(self) -> Script:
        """A new script with the class's definitions."""
        digits = {
            code: format(code % (1 << self._cell), f"0{self._cell}b") for code in range(-1, self._label_count)
        }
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
        """A strict total order on labels, or on turns."""
        return f"(bvult {first} {second})"

    def in_order(self, first: Terms, second: Terms) -> str:
        """A relation by which any different instances can be sorted."""
        return call("bvult", *first, *second)

    def differ(self, script: Script, first: Terms, second: Terms) -> str:
        return call("distinct", *first, *second)

    def compare_values(self, script: Script, comparison: Condition, points: Points) -> list[str]:
        """The comparison, for each concept of one side with each of the other.

        A value is replaced by its rank among all that the two sides can have.
        """
        by_order = comparison.relation[0] == "<"
        key = by_order, *[(bool(group), constant) for group, _, constant in comparison.parts]
        if key not in self._rankings:
            self._rankings[key] = f"rank{len(self._rankings)}"
            self._define_ranks(script, self._rankings[key], comparison.parts, by_order)
        lefts, rights = (
            [call(f"{self._rankings[key]}.{side}", *x, self.label(h, x)) for h in concepts]
            or [f"{self._rankings[key]}.{side}"]
            for side, (concepts, x) in enumerate(points)
        )
        operator = {"<": "bvult", "<=": "bvule"}.get(comparison.relation) or _OPERATORS[comparison.relation]
        return [call(operator, left, right) for left in lefts for right in rights]

    def _define_ranks(self, script: Script, name: str, sides: Sequence[Side], by_order: bool) -> None:
        cells = [(x, code, y) for x, labels in enumerate(self._H.labels) for code, y in enumerate(labels)]
        labels = [y for _, _, y in cells]
        worth = [
            [(isinstance(v, str), v) for v in values_of(self._H, side, labels, by_order)] for side in sides
        ]
        ordered = sorted({value for values in worth for value in values})
        width = max(1, len(ordered).bit_length())
        rank = {value: f"(_ bv{index} {width})" for index, value in enumerate(ordered)}
        for index, ((group, _, _), values) in enumerate(zip(sides, worth)):
            zero, signature = (
                f"(_ bv0 {width})",
                f"(x {_vector(self._index)}) (y {self.label_sort})" * bool(group),
            )
            cases = [
                call(
                    "ite",
                    f"(and (= x (_ bv{x} {self._index})) (= y (_ bv{code} {self._cell})))",
                    rank[value],
                    zero,
                )
                for (x, code, _), value in zip(cells, values)
            ]
            body = joined("bvor", cases, zero) if group else rank[values[0]]
            script.commands.append(f"(define-fun {name}.{index} ({signature}) {_vector(width)} {body})")

    def turn_sort(self, count: int) -> str:
        """A sort with at least this many values."""
        return _vector(min(count, len(self._H.instances)).bit_length())

    def instance_name(self, model: Model, name: str) -> str:
        return self._H.instances[int(model[name])]

    def concept_name(self, model: Model, name: str) -> str:
        return self._H.concepts[self._rows.index(format(model[name], f"0{self._row}b"))]


class FormulaTheory:
    """In arithmetic. Instances and concepts are their variables, and `label` is the class's formula.

    A total formula that visibly has at most two values is read as the truth value "it is the higher one".
    """

    def __init__(self, H: FormulaClass) -> None:
        self._H, self.partial, labels = H, H.is_partial, H.listed_labels
        self._script, self.label_sort = H.script()
        self._function = "label"
        self.binary = labels is not None and len(labels) <= 2
        if labels and self.binary and not self.partial and self.label_sort != "Bool":
            named = slots("v", H.sorts.values())
            test = H.terms.equals(call("label", *[name for name, _ in named]), labels[-1])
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
        return self._H.terms.defined(label)

    def less(self, first: str, second: str, sort: str) -> str:
        if sort == "Label":
            return "true"  # Words have no order here, so none is asked for.
        return f"(and (not {first}) {second})" if sort == "Bool" else f"(< {first} {second})"

    def in_order(self, first: Sequence[str], second: Sequence[str]) -> str:
        return call("<=", *[self._H.instance_space.numbers(terms)[0] for terms in (first, second)])

    def differ(self, script: Script, first: Terms, second: Terms) -> str:
        """Words differ in length, or else at some place within it."""
        ways = []
        for a, b in zip(first, second):
            if script.constants[a] == BITS:
                at = script.declare(f"place{len(script.constants)}", "Int")
                ways.append(
                    f"(and (<= 0 {at}) (< {at} {a}.len) (distinct (select {a} {at}) (select {b} {at})))"
                )
            else:
                ways.append(call("distinct", a, b))
        return joined("or", ways, "false")

    def compare_values(self, script: Script, comparison: Condition, points: Points) -> list[str]:
        terms, by_order = self._H.terms, comparison.relation[0] == "<"
        # A label that is 0 stands for the side's constant.
        constants = [values_of(self._H, side, [0], by_order)[0] for side in comparison.parts]
        sides = [[call("label", *x, *h) for h in concepts] for concepts, x in points]
        if not (by_order or any(labels and constant for labels, constant in zip(sides, constants))):
            (first, *_), others = sorted(sides, key=len, reverse=True)
            same = call("=", first, others[0]) if others else terms.equals(first, constants[sides.index([])])
            return [same if comparison.relation == "==" else f"(not {same})"]
        if terms.has_text:
            raise InputError(
                "this dimension needs labels that are numbers, and the formula gives text or words"
            )
        if any(isinstance(constant, str) for constant in constants):
            return ["true" if comparison.relation == "!=" else "false"]
        is_whole = terms.sort != "Real" and all(constant.denominator == 1 for constant in constants)
        sort = "Int" if is_whole and "real" not in self._H.sorts.values() else "Real"
        lefts, rights = (
            [call("+", terms.number(label, sort), numeral(constant, sort)) for label in labels]
            or [numeral(constant, sort)]
            for labels, constant in zip(sides, constants)
        )
        return [call(_OPERATORS[comparison.relation], left, right) for left in lefts for right in rights]

    def turn_sort(self, count: int) -> str:
        return "Real" if "real" in self._H.sorts.values() else "Int"

    def instance_name(self, model: Model, name: str) -> str:
        return self._H.instance_space.name(self._H.instance_space.read(model, name))

    def concept_name(self, model: Model, name: str) -> str:
        return self._H.concept_space.name(self._H.concept_space.read(model, name))


def theory_of(H: Table | FormulaClass) -> TableTheory | FormulaTheory:
    return FormulaTheory(H) if isinstance(H, FormulaClass) else TableTheory(H)
