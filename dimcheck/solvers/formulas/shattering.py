"""Shattering with one small query for each labelling, in place of one query with 2^d concepts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from dimcheck.checker.labellings import MOST_LABELS, with_labellings
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.dimensions.cubes import Cubes
from dimcheck.dimensions.shape import fork_positions
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import Undecided
from dimcheck.model.formulas.formula import BY_A_VARIABLE, Value
from dimcheck.model.formulas.space import Point
from dimcheck.runtime.deadline import time_share
from dimcheck.runtime.smt import Model, Script, call
from dimcheck.solvers.formulas.wandering import is_rational, wander
from dimcheck.solvers.smt import rational_model
from dimcheck.structures.claim import Claim

MOST_POINTS = 16
"""No larger set is shattered, as its witness would take too long to check."""
_AT_ONCE = 16
_FEWEST_TO_WANDER = 4
_TRIED_ON_LARGE_SETS = 64


class Cube(NamedTuple):
    """How a set with all labellings by two labels makes a witness."""

    points: int
    asked: Sequence[int]
    """For each instance of the witness, which of the points it is."""


def cube_for(kind: Any, size: int) -> Cube | None:
    """None if the kind's witnesses are not of that sort. A tree asks one point on each level."""
    if isinstance(kind, Cubes):
        return Cube(size, range(size))
    if not isinstance(kind, Trees) or kind.indifferent or kind.has_order:
        return None
    if len(shape := kind.shape(size)) == 1:
        return Cube(shape[0], range(shape[0]))
    if sum(shape) > MOST_POINTS:
        return None
    level_of = {at: fork.bit_length() - 1 for fork, at in enumerate(fork_positions(shape)) if fork}
    return Cube(sum(shape), [level_of[at] for at in sorted(level_of)])


def label_pairs(H: SymbolicClass, kind: Any) -> list[tuple[Value, Value]]:
    """Likely labels for the two sides, the lower first."""
    gap, labels = 2 * getattr(kind, "scale", 0), H.listed_labels
    if labels is None:
        return [(-gap / 2, gap / 2), (0, gap)] if gap else [(0, 1)]
    pairs = dict.fromkeys((labels[0], high) for high in labels[:0:-1][:2])
    return [(low, high) for low, high in pairs if not gap or high - low >= gap]


def is_linear_on_fixed_points(H: SymbolicClass) -> bool:
    varies: list[bool] = []
    for operation, _, arguments, value, *_ in H.formula.steps:
        own = [varies[i] for i in arguments]
        if (operation == "*" and all(own)) or (operation in BY_A_VARIABLE and own[1]):
            return False
        varies.append(any(own) or (operation == "variable" and value in H.concept_space.sorts))
    where = H.concept_space.where
    return where is None or where.is_linear


def _model(script: Script, seconds: float) -> Model | None:
    with time_share(1, seconds):
        return rational_model(script)


class Labeller:
    """Finds a concept for each labelling of some points. It can go on after running out of time."""

    def __init__(self, H: SymbolicClass, points: Sequence[Point], labels: Sequence[Value]) -> None:
        self._H, self._points, self._labels = H, points, labels
        self._script, _ = H.script()
        self._concepts: dict[str, Point] = {}
        # Independent linear problems are solved faster together.
        self._at_once = _AT_ONCE if (is_linear := is_linear_on_fixed_points(H)) else 1
        self._wanders = (
            not is_linear
            and all(map(is_rational, points))
            and _FEWEST_TO_WANDER <= len(points) <= MOST_POINTS
        )

    def _labellings(self) -> Iterator[str]:
        """Those that change most often come first, since they are the likeliest to be missed."""
        size = len(self._points)
        alternating = int(("01" * size)[:size], 2)
        order = chain([alternating], (alternating ^ (1 << size) - 1 ^ flips for flips in range(1 << size)))
        every = (format(number, f"0{size}b") for number in order)
        return every if size <= MOST_POINTS else islice(every, _TRIED_ON_LARGE_SETS)

    def missed(self, seconds: float) -> str | None:
        """A labelling that no concept gives. Each query has so many seconds."""
        if self._wanders:
            wander(self._H, self._points, self._labels, self._concepts)
        waiting = (bits for bits in self._labellings() if bits not in self._concepts)
        while group := list(islice(waiting, self._at_once if len(self._concepts) > 1 else 1)):
            if not self._solve(group, seconds):
                return next(bits for bits in group if not (group[1:] and self._solve([bits], seconds)))
        return None

    def _solve(self, labellings: Sequence[str], seconds: float) -> bool:
        H, script = self._H, self._script.copy()
        instances = list(map(H.instance_space.literal, self._points))
        for number, bits in enumerate(labellings):
            h = H.concept_space.declare(script, f"h{number}")
            for x, bit in zip(instances, bits):
                script.require(H.terms.equals(call("label", *x, *h), self._labels[int(bit)]))
        if (model := _model(script, seconds)) is not None:
            for number, bits in enumerate(labellings):
                self._concepts[bits] = H.concept_space.read(model, f"h{number}")
        return model is not None

    def claim(self, kind: Any, size: int, cube: Cube) -> Claim:
        """Once nothing is missed. It is not yet checked."""
        if cube.points > MOST_POINTS:
            raise Undecided(f"a witness with 2^{cube.points} concepts is over the size limit")
        names = list(map(self._H.instance_space.name, self._points))
        concepts = [self._H.concept_space.name(self._concepts[bits]) for bits in sorted(self._concepts)]
        return Claim.found(kind, size, kind.witness(self._H, size, [names[x] for x in cube.asked], concepts))


class HardLabellings:
    """For two labels. z3 places points that get a few labellings, and one that they miss joins the few."""

    def __init__(self, H: SymbolicClass, kind: Any, size: int) -> None:
        self._H, self._kind, self._size = H, kind, size
        self._hard = [("10" * size)[:size], ("01" * size)[:size]]
        self._labeller: Labeller | None = None

    def __call__(self, seconds: float) -> Claim | None:
        H, size = self._H, self._size
        while size * len(self._hard) <= MOST_LABELS:
            if self._labeller is None:
                if (model := _model(with_labellings(H, size, self._hard), seconds)) is None:
                    return Claim.refuted(self._kind, size, "labellings", labellings=self._hard)
                points = [H.instance_space.read(model, f"x{i}") for i in range(size)]
                self._labeller = Labeller(H, points, H.listed_labels or ())
            if (missed := self._labeller.missed(seconds)) is None:
                return self._labeller.claim(self._kind, size, Cube(size, range(size)))
            self._hard.append(missed)
            self._labeller = None
        return None
