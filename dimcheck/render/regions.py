"""Where a concept gives each label, from the formulas that a class's summary states."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from dimcheck.errors import InputError
from dimcheck.model.formulas.algebraic import Algebraic
from dimcheck.model.formulas.declarations import read_constants
from dimcheck.model.formulas.grid import labels_of
from dimcheck.model.formulas.parser import parse_formula
from dimcheck.model.formulas.space import Space
from dimcheck.render.chart import Chart
from dimcheck.render.contours import Place, outlines
from dimcheck.structures.witness import ShatteredSet

Regions = dict[Any, list[list[Place]]]
"""The outline of each label's region. None stands for wherever there is no label of the witness."""
_CELLS = 20
_CELLS_ON_A_LINE = 100
_ROOT_BITS = 48


def rational(value: Any) -> Any:
    """A root is only approximated, which is enough for a picture."""
    return (
        Fraction(math.floor(value * 2**_ROOT_BITS), 2**_ROOT_BITS) if isinstance(value, Algebraic) else value
    )


def _exact(label: Any) -> Any:
    """A label and the formula's value for it come out alike."""
    return label if label is None or isinstance(label, str) else str(Fraction(str(label + 0)))


class Shader:
    """Raises InputError unless the summary is of a class on the reals that gives the witness's labels."""

    def __init__(self, about: Mapping[str, Any], witness: ShatteredSet, chart: Chart, margin: int) -> None:
        constants = read_constants(dict(re.findall(r"(\w+) = ([^,]+)", str(about.get("constants", "")))))
        self._instances, self._concepts = (_space(role, about, constants) for role in ("instance", "concept"))
        declared = {**self._instances.declared, **self._concepts.declared}
        self._formula = parse_formula(about.get("label"), declared, "label", constants=constants)
        if set(self._instances.sorts.values()) != {"real"} or not self._formula.has_finite_range:
            raise InputError("regions need instances between the points, and finitely many labels")
        self._witness, self._chart = witness, chart
        self._labels = {_exact(y): y for row in witness.rows for y in row}
        self._points = list(map(self._instances.point, witness.instances))
        self._is_line = not chart.size[1]
        # The grid runs through the points, so that each lies in the region of its label.
        places = [chart.place(self._coordinates(point)) for point in self._points]
        self._exact_lines = [{float(place[axis]): place[axis] for place in places} for axis in (0, 1)]
        cells = (_CELLS_ON_A_LINE, 1) if self._is_line else (_CELLS, _CELLS)
        self._xs, self._ys = (
            sorted({*own, *(round(4 * at) / 4 for at in np.linspace(-margin, side + margin, count + 1))})
            for own, side, count in zip(self._exact_lines, chart.size, cells)
        )
        self._point_at = cache(self._point)
        self._nodes = [self._point_at((x, y)) for x in self._xs for y in self._ys]
        if not any(self._nodes):
            raise InputError("the grid misses all instances")

    def _coordinates(self, point: Mapping[str, Any]) -> tuple[Fraction, Fraction]:
        x, y, *_ = *map(rational, point.values()), 0
        return Fraction(x), Fraction(y)

    def _point(self, place: Place) -> dict[str, Any] | None:
        """None outside the class's instances."""
        x, y = (
            own[at] if at in own else Fraction(round(at * 64), 64)
            for at, own in zip(place, self._exact_lines)
        )
        point = dict(zip(self._instances.sorts, self._chart.point((x, y))))
        return point if self._instances.admits(point) else None

    def regions(self, index: int, is_shaded: Callable[[Any], bool]) -> Regions:
        """Those of the witness's concept with this index."""
        concept = self._concepts.point(self._witness.concepts[index])
        given = [self._formula({**concept, **point}) for point in self._points]
        if list(map(_exact, given)) != list(map(_exact, self._witness.rows[index])):
            raise InputError("the witness is of another class")
        concept = {name: rational(value) for name, value in concept.items()}

        @cache
        def label_at(place: Place) -> Any:
            point = self._point_at((place[0], 0.0) if self._is_line else place)
            return point and self._labels.get(_exact(self._formula({**concept, **point})))

        values, codes = labels_of(self._formula, [concept], [x for x in self._nodes if x])
        grid = np.full(len(self._nodes), None)
        labels = np.array([self._labels.get(_exact(value)) for value in values], object)
        grid[list(map(bool, self._nodes))] = labels[codes[0]]
        return {
            y: self._outlines(grid == y, y, label_at) for y in dict.fromkeys(grid.tolist()) if is_shaded(y)
        }

    def _outlines(self, is_in: Any, label: Any, label_at: Callable[[Place], Any]) -> list[list[Place]]:
        shape = len(self._xs), len(self._ys)
        return outlines(self._xs, self._ys, is_in.reshape(shape), lambda place: label_at(place) == label)


def _space(role: str, about: Mapping[str, Any], constants: Mapping[str, Any]) -> Space:
    variables, _, where = str(about.get(role)).partition(" with ")
    pairs: Sequence[tuple[str, str]] = re.findall(r"(\w+):(\S+)", variables)
    return Space.parse(role, dict(pairs), where or None, constants)
