"""Looking for thresholds inside a class, among affine maps, guided by counterexamples.

The unknowns are the maps' coefficients and the two labels. z3 fits them to a few of the pattern's points.
The checker then accepts the hint, or names a point at which it fails, and that point is added.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain

from dimcheck.checker.hints import Counterexample, check_hint
from dimcheck.checker.rates import RULE_OF_PATTERN, Evidence
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.errors import InputError, Rejected
from dimcheck.model.formulas.formula import Formula, Step
from dimcheck.model.formulas.hints import pattern_named
from dimcheck.model.formulas.smt_terms import Terms, converted, define
from dimcheck.model.formulas.space import Space
from dimcheck.runtime.smt import NO_BITS, Model, Root, Script, call, joined, numeral, solve

Arguments = tuple[Fraction | int, ...]
Pair = tuple[Arguments, Arguments]

_MOST_CANDIDATES = 25
_NEAR = Fraction(1, 8)


def outweighing(H: SymbolicClass) -> int:
    """A number that outweighs the shifts and scales in the class's formulas."""
    formulas = [H.formula, *[space.where for space in H.spaces if space.where]]
    constants = (step for f in formulas for step in f.steps if step.operation == "constant")
    numbers = {step.value for step in constants if step.sort not in ("word", "label")}
    return int(1 + sum(max(abs(number.numerator), number.denominator) for number in numbers)) ** 2 + 3


def _both_ways(*pairs: Pair) -> list[Pair]:
    return [pair for x, h in pairs for pair in ((x, h), (h, x))]


# For each pattern: points to put on the diagonal, then pairs of an instance and a concept to begin with.
# Any part of (0, 1) is a dense order too, so nothing is lost by asking for its ends.
_START: dict[str, tuple[list[Arguments], list[Pair]]] = {
    "dense": (
        [(0,), (Fraction(1, 2),), (1,)],
        _both_ways(((0,), (1,)), ((0,), (_NEAR,)), ((1 - _NEAR,), (1,))),
    ),
    "naturals": (
        [(0,), (1,), (2,)],
        [((i,), (j,)) for i, j in [(0, 1), (0, 0), (1, 1), (1, 2), (9, 9), (9, 10), (9, 0), (0, 9)]],
    ),
    "fractions": (
        [(1, 2), (1, 3), (2, 5)],
        _both_ways(((1, 3), (1, 2)), ((3, 4), (2, 3)), ((1, 9), (8, 9))),
    ),
}


class AffineSearch:
    """With `largest`, coefficients are integers of at most that size. Without, any will do.

    In a label with products, it is the linear factors whose coefficients are small, not the variables'.
    That leaves finitely many linear problems, and the same ones however the variables are shifted or scaled.
    With `any_unit` they are small multiples of one unknown, which suits discs that must be tiny or huge.
    """

    def __init__(self, H: SymbolicClass, pattern: str, largest: int | None, any_unit: bool = False) -> None:
        self._H, self._pattern, self._script = H, pattern_named(pattern), Script()
        self._rule = RULE_OF_PATTERN[pattern]
        self._sources = self._pattern.instances, self._pattern.concepts
        self._formula, factors = (
            (H.terms.formula, {}) if largest is None else _without_factors(H.terms.formula)
        )
        self._sorts = {**H.sorts, **{name: factor.sort for name, factor in factors.items()}}
        self._coefficients: dict[str, list[str]] = {}
        for source, target in zip(self._sources, H.spaces):
            target.define(self._script)
            for variable in target.sorts:
                self._declare(variable, len(source.sorts), None if factors else largest)
        self._factors = {n: define(self._script, n, factor, H.sorts.items()) for n, factor in factors.items()}
        if any_unit:
            self._script.require(f"(> {self._script.declare('unit', 'Real')} 0)")
        for name, factor in factors.items():
            self._declare(name, len(self._pattern.arguments), largest, any_unit and factor.sort == "real")
        sort = define(self._script, "label", self._formula, self._sorts.items())
        self._labels = [self._script.declare(f"y{bit}", sort) for bit in (0, 1)]
        self._script.require(call("distinct", *self._labels))
        diagonal, pairs = _START[pattern]
        self._reaches_far = largest is None and pattern == "naturals"
        self._widest = max(10**9, outweighing(H))
        if self._reaches_far:
            # A wrong slope can hide behind a large constant term, unless some points are out of its reach.
            far = self._widest**2
            pairs = [*pairs, *_both_ways(((0,), (far,)), ((far - 1,), (far,)))]
        for pair in pairs:
            self._fit(*pair)
        if largest is None or factors:
            self._follow_a_boundary(diagonal, pairs[0])
        self._candidates = 0

    def __call__(self) -> Evidence:
        """A checked hint, or Rejected. After running out of time it can be called again, and goes on."""
        while self._candidates < _MOST_CANDIDATES and (model := self._candidate()) is not None:
            if any(isinstance(value, Root) for value in model.values()):
                break
            try:
                check_hint(self._H, hint := self._H.hint(self._document(model)))
            except InputError:  # A coefficient has more digits than a formula may hold.
                break
            except Counterexample as failure:
                points = {name: tuple(point.values()) for name, point in failure.points.items()}
                self._candidates += 1
                if not all(isinstance(value, Fraction) for point in points.values() for value in point):
                    break
                self._fit(points.get("x"), points.get("h"))
            else:
                return {"rule": self._rule, "hint": hint.to_json()}
        raise Rejected("no affine map was found")

    def _candidate(self) -> Model | None:
        if not self._reaches_far:
            return solve(self._script)
        for bound in (100, self._widest):
            script = self._script.copy()
            script.require(*[f"(<= (- {bound}) {c} {bound})" for c in chain(*self._coefficients.values())])
            if (model := solve(script)) is not None:
                return model
        return None

    def _smt_sort(self, variable: str) -> str:
        return "Real" if self._sorts[variable] == "real" else "Int"

    def _declare(self, variable: str, arguments: int, largest: int | None, in_units: bool = False) -> None:
        """The constant term, then a coefficient for each argument. An integer cannot follow a real."""
        sort, prefix = self._smt_sort(variable), f"c{len(self._coefficients)}"
        count = 1 + arguments * (sort == "Real" or self._pattern.name != "dense")
        self._coefficients[variable] = [self._script.declare(f"{prefix}.{i}", sort) for i in range(count)]
        if largest is not None:
            small = [numeral(value, sort) for value in range(-largest, largest + 1)]
            small = [f"(* {value} unit)" for value in small] if in_units else small
            for name in self._coefficients[variable]:
                self._script.require(call("or", *[f"(= {name} {value})" for value in small]))

    def _value(self, variable: str, arguments: Arguments) -> str:
        products = zip((1, *arguments), self._coefficients[variable])
        return joined("+", [f"(* {numeral(a, self._smt_sort(variable))} {c})" for a, c in products if a], "")

    def _image(self, space: Space, arguments: Arguments) -> Terms:
        """A word is a run of zeros, of affine length."""
        terms: list[str] = []
        for variable, sort in space.sorts.items():
            terms += [*[NO_BITS] * (sort == "word"), self._value(variable, arguments)]
        return tuple(terms)

    def _variables(self, x: Arguments, h: Arguments) -> Terms:
        return *self._image(self._H.instance_space, x), *self._image(self._H.concept_space, h)

    def _at(self, function: str, x: Arguments, h: Arguments) -> str:
        return call(function, *self._variables(x, h), *[self._value(n, (*x, *h)) for n in self._factors])

    def _fit(self, x: Arguments | None, h: Arguments | None) -> None:
        for space, arguments in zip(self._H.spaces, (x, h)):
            if arguments is not None:
                self._script.require(call(space.role, *self._image(space, arguments)))
        if x is not None and h is not None:
            bit = self._pattern.bit({name: a for (name, _), a in zip(self._pattern.arguments, (*x, *h))})
            self._script.require(f"(= {self._at('label', x, h)} {self._labels[bit]})")
            for name, sort in self._factors.items():
                actual = converted(call(name, *self._variables(x, h)), sort, self._smt_sort(name))
                self._script.require(f"(= {actual} {self._value(name, (*x, *h))})")

    def _follow_a_boundary(self, diagonal: Sequence[Arguments], apart: Pair) -> None:
        """The label flips across the diagonal, so some comparison's two sides keep their distance along it.

        Without this, candidates with free coefficients creep towards the boundary and never reach it.
        """
        options = []
        for index, gap in enumerate(self._gaps()):
            sort = define(self._script, name := f"gap{index}", gap, self._sorts.items())
            along = [self._at(name, point, point) for point in diagonal]
            tight = call("=", *along, *[numeral(0, sort)] * (self._rule == "dense-thresholds"))
            options.append(f"(and {tight} (distinct {self._at(name, *apart)} {along[0]}))")
        self._script.require(joined("or", options, "true"))

    def _gaps(self) -> Iterator[Formula]:
        """One side minus the other, for each comparison that may involve both instance and concept."""
        text, steps = self._formula.text, self._formula.steps
        for step in steps:
            sorts = {steps[index].sort for index in step.arguments}
            if step.operation in ("<", "<=", "=") and "bool" not in sorts:
                difference = Step("-", "real" if "real" in sorts else "int", step.arguments)
                gap = Formula.ending_at(text, (*steps, difference), len(steps))
                if not any(gap.variables.keys() <= space.sorts.keys() for space in self._H.spaces):
                    yield gap

    def _document(self, model: Model) -> dict[str, object]:
        document: dict[str, object] = {"pattern": self._pattern.name}
        for source, target in zip(self._sources, self._H.spaces):
            images = {}
            for variable, sort in target.sorts.items():
                text = _sum([model[name] for name in self._coefficients[variable]], list(source.sorts))
                images[variable] = f"zeros({text})" if sort == "word" else text
            document[target.role] = images
        return {**document, "labels": [str(model[name] + 0) for name in self._labels]}


def _without_factors(formula: Formula) -> tuple[Formula, dict[str, Formula]]:
    """The formula with a new variable for each linear factor of a true product, and those factors."""
    steps, factors = list(formula.steps), {}
    for step in formula.steps:
        parts = {index: formula.part(index) for index in step.arguments if step.operation == "*"}
        if not any(part.has_finite_range for part in parts.values()):
            for index, part in parts.items():
                if part.is_linear:
                    factors[name := f"factor.{index}"] = part
                    steps[index] = Step("variable", part.sort, (), name)
    return Formula.ending_at(formula.text, tuple(steps), len(steps) - 1), factors


def _sum(coefficients: Sequence[Fraction], names: Sequence[str]) -> str:
    constant, *slopes = coefficients
    terms = [
        name if c == 1 else f"-{name}" if c == -1 else f"{c}*{name}" for c, name in zip(slopes, names) if c
    ]
    return " + ".join([*terms, *[str(constant)] * bool(constant or not terms)]).replace("+ -", "- ")
