"""Looking for a pattern of numbers inside a class, among affine maps, guided by counterexamples.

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
from dimcheck.clock import check_time
from dimcheck.errors import InputError, Rejected
from dimcheck.model.formulas.formula import Formula, Step
from dimcheck.model.formulas.hints import pattern_named
from dimcheck.model.formulas.smt_terms import Terms, converted, define
from dimcheck.model.formulas.space import Space
from dimcheck.runtime.smt import NO_BITS, Model, Root, Script, call, joined, numeral, solve
from dimcheck.trichotomy.samples import hint_from

Arguments = tuple[Fraction | int, ...]
Pair = tuple[Arguments, Arguments]

_MOST_CANDIDATES = 25
_NEAR, _HALF = Fraction(1, 8), Fraction(1, 2)
_FEWEST_BITS, _MOST_BITS = 8, 64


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
        [(0,), (_HALF,), (1,)],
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
    "singletons": (
        [(0,), (1,), (2,), (3,), (4,)],
        [
            *_both_ways(((0,), (1,)), ((1,), (2,)), ((8,), (9,)), ((0,), (9,))),
            *[((i,), (i,)) for i in (0, 1, 9)],
        ],
    ),
    "spaced-singletons": (
        [],  # An open interval's ends keep no fixed distance from its point.
        [
            ((s, e), (s + steps * e, e))
            for s, e in [(_HALF, _NEAR), (2 * _NEAR**3, _NEAR**4), (1 - 2 * _NEAR**3, _NEAR**4)]
            for steps in (1, 0, -1)
        ],
    ),
}


class AffineSearch:
    """With `largest`, coefficients are integers of at most that size. Without, any will do.

    In a label with products, it is the linear factors whose coefficients are small, not the variables'.
    That leaves finitely many linear problems, and the same ones however the variables are shifted or scaled.
    With `any_unit` they are small multiples of one unknown, which suits discs that must be tiny or huge.
    With `squares` the maps are affine in the arguments and their squares, as a parabola and its tangents are.

    A truth value, a range and a set are constants. A word is some constant bits, then an affine run of zeros.
    """

    def __init__(
        self,
        H: SymbolicClass,
        pattern: str,
        largest: int | None,
        any_unit: bool = False,
        squares: bool = False,
    ) -> None:
        self._powers = (1, 2) if squares else (1,)
        self._H, self._pattern, self._script = H, pattern_named(pattern), Script()
        self._rule = RULE_OF_PATTERN[pattern]
        self._sources = self._pattern.instances, self._pattern.concepts
        self._formula, factors = (
            (H.terms.formula, {}) if largest is None else _without_factors(H.terms.formula)
        )
        self._sorts = {**H.sorts, **{name: factor.sort for name, factor in factors.items()}}
        self._coefficients: dict[str, list[str]] = {}
        self._bits: dict[str, list[str]] = {}
        for source, target in zip(self._sources, H.spaces):
            target.define(self._script)
            for variable, own in target.scalars.items():
                is_fixed = own.base in ("bool", "set") or own.within is not None
                is_free = factors or is_fixed or own.base == "word"
                self._declare(variable, len(source.sorts) * (not is_fixed), None if is_free else largest)
        self._factors = {n: define(self._script, n, factor, H.sorts.items()) for n, factor in factors.items()}
        if any_unit:
            self._script.require(f"(> {self._script.declare('unit', 'Real')} 0)")
        for name, factor in factors.items():
            self._declare(name, len(self._pattern.arguments), largest, any_unit and factor.sort == "real")
        sort = define(self._script, "label", self._formula, self._sorts.items())
        self._labels = ["y0", "y1"]  # These are codes, so the hint's labels are not read from them.
        self._script.commands += [f"(declare-const {label} {sort})" for label in self._labels]
        self._script.require(call("distinct", *self._labels), *map(H.terms.defined, self._labels))
        diagonal, pairs = _START[pattern]
        self._reaches_far = largest is None and pattern in ("naturals", "singletons")
        self._widest = max(10**9, outweighing(H))
        if self._reaches_far:
            # A wrong slope can hide behind a large constant term, unless some points are out of its reach.
            far = self._widest**2
            pairs = [*pairs, *_both_ways(((0,), (far,)), ((far - 1,), (far,)))]
        for pair in pairs:
            self._fit(*pair)
        if diagonal and (largest is None or factors):
            self._follow_a_boundary(diagonal, pairs[0])
        self._candidates = 0

    def __call__(self) -> Evidence:
        """A checked hint, or Rejected. After running out of time it can be called again, and goes on."""
        while self._candidates < _MOST_CANDIDATES and (model := self._candidate()) is not None:
            if any(isinstance(value, Root) for value in model.values()):
                break
            try:
                check_hint(self._H, hint := hint_from(self._H, self._pattern, self._texts(model)))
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
        numbers = [c for c in chain(*self._coefficients.values()) if self._script.constants[c] != "Bool"]
        for bound in (100, self._widest):
            script = self._script.copy()
            script.require(*[f"(<= (- {bound}) {c} {bound})" for c in numbers])
            if (model := solve(script)) is not None:
                return model
        return None

    def _smt_sort(self, variable: str) -> str:
        return {"real": "Real", "bool": "Bool"}.get(self._sorts[variable], "Int")

    def _declare(self, variable: str, arguments: int, largest: int | None, in_units: bool = False) -> None:
        """The constant term, then a coefficient for each argument. An integer cannot follow a real."""
        sort, prefix = self._smt_sort(variable), f"c{len(self._coefficients)}"
        follows = sort == "Real" or "real" not in self._pattern.instances.sorts.values()
        count = 1 + arguments * len(self._powers) * follows
        self._coefficients[variable] = [self._script.declare(f"{prefix}.{i}", sort) for i in range(count)]
        if self._sorts[variable] == "word":
            self._bits[variable] = [
                self._script.declare(f"{prefix}.bit{at}", "Bool")
                for at in range(_bits_read(self._H, variable))
            ]
        if largest is not None:
            small = [numeral(value, sort) for value in range(-largest, largest + 1)]
            small = [f"(* {value} unit)" for value in small] if in_units else small
            for name in self._coefficients[variable]:
                self._script.require(call("or", *[f"(= {name} {value})" for value in small]))

    def _value(self, variable: str, arguments: Arguments) -> str:
        check_time()
        if self._sorts[variable] == "bool":
            return self._coefficients[variable][0]
        products = zip((1, *[a**n for n in self._powers for a in arguments]), self._coefficients[variable])
        return joined("+", [f"(* {numeral(a, self._smt_sort(variable))} {c})" for a, c in products if a], "")

    def _image(self, space: Space, arguments: Arguments) -> Terms:
        terms: list[str] = []
        for variable, sort in space.sorts.items():
            if sort == "word":
                bits, start = self._bits[variable], self._coefficients[variable][0]
                stored = "".join(f" {at} (and (< {at} {start}) {bit}))" for at, bit in enumerate(bits))
                terms.append("(store " * len(bits) + NO_BITS + stored)
            terms.append(self._value(variable, arguments))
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
            check_time()
            sorts = {steps[index].sort for index in step.arguments}
            if step.operation in ("<", "<=", "=") and "bool" not in sorts:
                difference = Step("-", "real" if "real" in sorts else "int", step.arguments)
                gap = Formula.ending_at(text, (*steps, difference), len(steps))
                if not any(gap.variables.keys() <= space.sorts.keys() for space in self._H.spaces):
                    yield gap

    def _texts(self, model: Model) -> dict[str, str]:
        texts = {}
        for source, target in zip(self._sources, self._H.spaces):
            names = ["*".join([name] * n) for n in self._powers for name in source.sorts]
            for variable, sort in target.sorts.items():
                start, *slopes = (model[name] + 0 for name in self._coefficients[variable])
                chosen = enumerate(self._bits.get(variable, ()))
                bits = "".join("01"[model[bit]] for at, bit in chosen if at < start)
                text = _sum([start - len(bits), *slopes], names)
                parts = [*[repr(bits)] * (bool(bits) or text == "0"), *[f"zeros({text})"] * (text != "0")]
                texts[variable] = " + ".join(parts) if sort == "word" else text
        return texts


def _bits_read(H: SymbolicClass, word: str) -> int:
    """How many of a word's first bits are worth choosing: some more than the formulas name."""
    places = [
        formula.steps[step.arguments[1]].value
        for formula in filter(None, [H.formula, *[space.where for space in H.spaces]])
        for step in formula.steps
        if step.operation == "bit" and formula.steps[step.arguments[0]].value == word
    ]
    return min(_MOST_BITS, max([_FEWEST_BITS, *[at + 1 for at in places if isinstance(at, int)]]))


def _without_factors(formula: Formula) -> tuple[Formula, dict[str, Formula]]:
    """The formula with a new variable for each linear factor of a true product, and those factors."""
    steps, factors = list(formula.steps), {}
    for step in formula.steps:
        check_time()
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
