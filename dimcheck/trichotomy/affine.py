"""Looking for thresholds inside a class, among affine maps, guided by counterexamples.

The unknowns are the maps' coefficients and the two labels. z3 fits them to a few of the pattern's points.
The checker then accepts the hint, or names a point at which it fails, and that point is added.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from dimcheck.checker.patterns import Counterexample, check_hint
from dimcheck.checker.rules import Evidence
from dimcheck.classes.formula import Formula, Step
from dimcheck.classes.formula_smt import NO_BITS, Terms, define
from dimcheck.classes.hints import pattern_named
from dimcheck.classes.space import Space
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.errors import Rejected
from dimcheck.runtime.smt import Model, Root, Script, call, joined, numeral, solve

Arguments = tuple[Fraction | int, ...]

_MOST_CANDIDATES = 25
_HALF, _NEAR = Fraction(1, 2), Fraction(1, 8)
# For each pattern: points to put on the diagonal, then pairs of an instance and a concept to begin with.
# Any part of (0, 1) is a dense order too, so nothing is lost by asking for its ends.
_START: dict[str, tuple[list[Arguments], list[tuple[Arguments, Arguments]]]] = {
    "dense": (
        [(0,), (_HALF,), (1,)],
        [((s,), (t,)) for a, b in [(0, 1), (0, _NEAR), (1 - _NEAR, 1)] for s, t in [(a, b), (b, a)]],
    ),
    "naturals": (
        [(0,), (1,), (2,)],
        [((i,), (j,)) for i, j in [(0, 1), (0, 0), (1, 1), (1, 2), (50, 50), (50, 51), (50, 0), (0, 50)]],
    ),
    "fractions": (
        [(1, 2), (1, 3), (2, 5)],
        [
            pair
            for a, b in [((1, 3), (1, 2)), ((3, 4), (2, 3)), ((1, 9), (8, 9))]
            for pair in [(a, b), (b, a)]
        ],
    ),
}


class AffineSearch:
    """With `largest`, coefficients are integers of at most that size. Without, any will do."""

    def __init__(self, H: SymbolicClass, pattern: str, largest: int | None) -> None:
        self._H, self._pattern, self._largest = H, pattern_named(pattern), largest
        self._script, sort = H.script()
        self._labels = [self._script.declare(f"y{bit}", sort) for bit in (0, 1)]
        self._script.require(call("distinct", *self._labels))
        self._coefficients = {
            variable: list(self._unknowns(f"{target.role}.c{index}", variable_sort, source))
            for source, target in zip((self._pattern.instances, self._pattern.concepts), H.spaces)
            for index, (variable, variable_sort) in enumerate(target.sorts.items())
        }
        diagonal, pairs = _START[pattern]
        for pair in pairs:
            self._fit(*pair)
        if largest is None:
            self._follow_a_boundary(diagonal, pairs[0])
        self._candidates = 0

    def __call__(self) -> Evidence:
        """A checked hint, or Rejected. After running out of time it can be called again, and goes on."""
        while self._candidates < _MOST_CANDIDATES and (model := solve(self._script)) is not None:
            if any(isinstance(value, Root) for value in model.values()):
                break
            hint = self._H.hint(self._document(model))
            try:
                check_hint(self._H, hint)
            except Counterexample as failure:
                self._candidates += 1
                points = {name: tuple(point.values()) for name, point in failure.points.items()}
                if not all(isinstance(value, Fraction) for point in points.values() for value in point):
                    break
                self._fit(points.get("x"), points.get("h"))
            else:
                return {"rule": self._pattern.rule, "hint": hint.to_json()}
        raise Rejected("no affine map was found")

    def _unknowns(self, prefix: str, sort: str, source: Space) -> Iterator[str]:
        """The constant term, then a coefficient for each argument. An integer cannot follow a real."""
        count = len(source.sorts) if sort == "real" or "real" not in source.sorts.values() else 0
        smt_sort = "Real" if sort == "real" else "Int"
        for index in range(1 + count):
            yield (name := self._script.declare(f"{prefix}.{index}", smt_sort))
            if self._largest is not None:
                choices = range(-self._largest, self._largest + 1)
                self._script.require(call("or", *[f"(= {name} {numeral(c, smt_sort)})" for c in choices]))

    def _image(self, space: Space, arguments: Arguments) -> Terms:
        terms: list[str] = []
        for variable, sort in space.sorts.items():
            smt_sort = "Real" if sort == "real" else "Int"
            products = zip((1, *arguments), self._coefficients[variable])
            terms += [NO_BITS] * (sort == "word")
            terms.append(joined("+", [f"(* {numeral(a, smt_sort)} {c})" for a, c in products if a], ""))
        return tuple(terms)

    def _both(self, function: str, x: Arguments, h: Arguments) -> str:
        return call(function, *self._image(self._H.instance_space, x), *self._image(self._H.concept_space, h))

    def _fit(self, x: Arguments | None, h: Arguments | None) -> None:
        for space, arguments in zip(self._H.spaces, (x, h)):
            if arguments is not None:
                self._script.require(call(space.role, *self._image(space, arguments)))
        if x is not None and h is not None:
            bit = self._pattern.bit({name: a for (name, _), a in zip(self._pattern.arguments, (*x, *h))})
            self._script.require(f"(= {self._both('label', x, h)} {self._labels[bit]})")

    def _follow_a_boundary(self, diagonal: Sequence[Arguments], apart: tuple[Arguments, Arguments]) -> None:
        """The label flips across the diagonal, so some comparison's two sides keep their distance along it.

        Without this, candidates with free coefficients creep towards the boundary and never reach it.
        """
        options = []
        for index, gap in enumerate(self._gaps()):
            define(self._script, name := f"gap{index}", gap, self._H.sorts.items())
            along = [self._both(name, point, point) for point in diagonal]
            tight = call("=", *along, *["0"] * (self._pattern.rule == "F"))
            options.append(f"(and {tight} (distinct {self._both(name, *apart)} {along[0]}))")
        self._script.require(joined("or", options, "true"))

    def _gaps(self) -> Iterator[Formula]:
        """One side minus the other, for each comparison of the instance with the concept."""
        text, steps = self._H.formula.text, self._H.formula.steps
        for step in steps:
            sorts = {steps[index].sort for index in step.arguments}
            if step.operation in ("<", "<=", "=") and "bool" not in sorts:
                difference = Step("-", "real" if "real" in sorts else "int", step.arguments)
                gap = Formula.ending_at(text, (*steps, difference), len(steps))
                if all(gap.variables.keys() & space.sorts.keys() for space in self._H.spaces):
                    yield gap

    def _document(self, model: Model) -> dict[str, object]:
        document: dict[str, object] = {"pattern": self._pattern.name}
        for source, target in zip((self._pattern.instances, self._pattern.concepts), self._H.spaces):
            images = {}
            for variable, sort in target.sorts.items():
                text = _sum([model[name] for name in self._coefficients[variable]], list(source.sorts))
                images[variable] = f"zeros({text})" if sort == "word" else text
            document[target.role] = images
        return {**document, "labels": [str(model[name] + 0) for name in self._labels]}


def _sum(coefficients: Sequence[Fraction], names: Sequence[str]) -> str:
    constant, *slopes = coefficients
    terms = [{1: "", -1: "-"}.get(c, f"{c}*") + name for c, name in zip(slopes, names) if c]  # type: ignore[call-overload]
    return " + ".join([*terms, *[str(constant)] * bool(constant or not terms)]).replace("+ -", "- ")
