"""Where points of the line or the plane stand in a small panel, so that no two run together."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

Exact = tuple[Fraction, Fraction]
LEAST_GAP = 9
_PLANE_SIDE = 48
_LINE_LENGTH = 120


@dataclass(frozen=True)
class _Axis:
    """The piecewise linear map that takes each of the values to its place."""

    values: Sequence[Fraction]
    places: Sequence[Fraction]

    @classmethod
    def to_scale(cls, values: Sequence[Fraction], length: int, span: Fraction | None = None) -> _Axis:
        middle, span = (min(values) + max(values)) / 2, span or max(values) - min(values) or Fraction(1)
        return cls([middle - span / 2, middle + span / 2], [Fraction(0), Fraction(length)])

    @classmethod
    def evenly(cls, values: Sequence[Fraction], length: int) -> _Axis:
        if len(ordered := sorted(set(values))) == 1:
            return cls.to_scale(values, length)
        return cls(ordered, [Fraction(length * rank, len(ordered) - 1) for rank in range(len(ordered))])

    def __call__(self, value: Fraction) -> Fraction:
        at = bisect(self.values, value, 1, len(self.values) - 1)
        (low, high), (start, end) = self.values[at - 1 : at + 1], self.places[at - 1 : at + 1]
        return start + (value - low) * (end - start) / (high - low)

    def inverse(self, place: Fraction) -> Fraction:
        return _Axis(self.places, self.values)(place)


@dataclass(frozen=True)
class Chart:
    """An exact, invertible map from coordinates to places. The points fill a box from (0, 0) to `size`."""

    size: tuple[int, int]
    across: _Axis
    up: _Axis
    distortion: str = ""
    """What a reader has to be told, if the picture is not to scale."""
    shear: Fraction = Fraction(0)

    def place(self, point: Exact) -> Exact:
        return self.across(point[0]), self.up(point[1] - self.shear * point[0])

    def point(self, place: Exact) -> Exact:
        x = self.across.inverse(place[0])
        return x, self.up.inverse(place[1]) + self.shear * x


def chart_for(points: Sequence[Exact], is_line: bool) -> Chart:
    """The most faithful chart that keeps these different points apart. On the line, each has y = 0."""

    def is_legible(chart: Chart) -> bool:
        return all(math.dist(a, b) >= LEAST_GAP for a, b in combinations(map(chart.place, points), 2))

    *charts, last = _charts(points, is_line)
    return next(filter(is_legible, charts), last)


def _charts(points: Sequence[Exact], is_line: bool) -> Iterator[Chart]:
    xs, ys = zip(*points)
    side = max(_LINE_LENGTH if is_line else _PLANE_SIDE, LEAST_GAP * (max(len({*xs}), len({*ys})) - 1))
    size, across = (side, 0 if is_line else side), _Axis.to_scale(xs, side)
    if is_line:
        up = _Axis([Fraction(0), Fraction(1)], [Fraction(0), Fraction(1)])
        yield Chart(size, across, up)
        yield Chart(size, _Axis.evenly(xs, side), up, "Not to scale: only the order of the points is kept.")
        return
    span = max(max(xs) - min(xs), max(ys) - min(ys))
    yield Chart(size, _Axis.to_scale(xs, side, span), _Axis.to_scale(ys, side, span))
    (left, low), (right, high) = min(points), max(points)
    shear = (high - low) / (right - left or 1) * (left != right)
    heights = [y - shear * x for x, y in points]
    stretched = Chart(size, across, _Axis.to_scale(ys, side), "The two axes have different scales.")
    note = "The plane is sheared and stretched; straight lines stay straight."
    sheared = Chart(size, across, _Axis.to_scale(heights, side), note, shear)
    # Points that hug a diagonal, as those of a parabola do, leave no room for what lies between them.
    is_thin = 0 < 3 * (max(heights) - min(heights)) <= max(ys) - min(ys)
    yield from (sheared, stretched) if is_thin else (stretched, sheared)
    order = "Not to scale: only the order along each axis is kept, so straight lines may bend."
    yield Chart(size, _Axis.evenly(xs, side), _Axis.evenly(ys, side), order)
