"""The outline of a region that can only be sampled: marching squares, sharpened by bisection."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time

Place = tuple[float, float]
_Node = tuple[int, int]
_TOLERANCE = 0.12
_MOST_SPLITS = 4


def outlines(
    xs: Sequence[float], ys: Sequence[float], is_in: NDArray[np.bool_], contains: Callable[[Place], bool]
) -> list[list[Place]]:
    """Closed loops, a hole's running the other way round. `is_in[i, j]` is `contains((xs[i], ys[j]))`.

    The region is cut off at the grid's edge. A part that holds no node of the grid is missed.
    """

    def is_inside(place: Place) -> bool:
        return xs[0] <= place[0] <= xs[-1] and ys[0] <= place[1] <= ys[-1] and contains(place)

    def place_of(node: _Node) -> Place:
        # A ring of nodes that are outside, and lie on the edge itself, closes every loop.
        return xs[min(max(node[0], 1), len(xs)) - 1], ys[min(max(node[1], 1), len(ys)) - 1]

    following, loops = dict(_steps(np.pad(is_in, 1))), []
    while following:
        edge, loop = next(iter(following)), []
        while edge in following:
            check_time()
            loop.append(_crossing(place_of(edge[0]), place_of(edge[1]), is_inside))
            edge = following.pop(edge)
        closed = pairwise([*loop, loop[0]])
        loops.append(_thinned([p for a, b in closed for p in _sharpened(a, b, is_inside, _MOST_SPLITS)]))
    return loops


def _steps(is_in: NDArray[np.bool_]) -> Iterator[tuple[tuple[_Node, _Node], tuple[_Node, _Node]]]:
    """The way through each cell, with the region on the left. An edge is its inner and its outer node."""
    inside = is_in.tolist()
    for i, j in product(range(len(inside) - 1), range(len(inside[0]) - 1)):
        if inside[i][j] == inside[i + 1][j] == inside[i + 1][j + 1] == inside[i][j + 1]:
            continue
        sides = pairwise([(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1), (i, j)])
        crossed = [(a, b) for a, b in sides if inside[a[0]][a[1]] != inside[b[0]][b[1]]]
        for (a, b), (c, d) in pairwise([*crossed, crossed[0]]):
            if inside[a[0]][a[1]]:
                yield (a, b), (d, c)


def _crossing(inner: Place, outer: Place, is_inside: Callable[[Place], bool]) -> Place:
    while math.dist(inner, outer) > _TOLERANCE:
        middle = (inner[0] + outer[0]) / 2, (inner[1] + outer[1]) / 2
        inner, outer = (middle, outer) if is_inside(middle) else (inner, middle)
    return inner


def _sharpened(a: Place, b: Place, is_inside: Callable[[Place], bool], splits: int) -> list[Place]:
    """The outline from a up to b. Where it leaves the straight line, as at a corner, it is looked for."""
    if not splits or (length := math.dist(a, b)) < 4 * _TOLERANCE:
        return [a]

    def leftwards(distance: float) -> Place:
        share = distance / length
        return (a[0] + b[0]) / 2 - share * (b[1] - a[1]), (a[1] + b[1]) / 2 + share * (b[0] - a[0])

    if is_inside(near := leftwards(-2 * _TOLERANCE)):
        inner, outer = near, leftwards(-2 * length)
    elif not is_inside(near := leftwards(2 * _TOLERANCE)):
        inner, outer = leftwards(2 * length), near
    else:
        return [a]
    if is_inside(outer) or not is_inside(inner):
        return [a]
    middle = _crossing(inner, outer, is_inside)
    return _sharpened(a, middle, is_inside, splits - 1) + _sharpened(middle, b, is_inside, splits - 1)


def _thinned(line: list[Place]) -> list[Place]:
    """Without the places that are on a straight stretch (Ramer, Douglas and Peucker)."""
    (x, y), (last_x, last_y) = line[0], line[-1]
    if not line[2:]:
        return line
    along = complex(last_x - x, last_y - y)

    def distance(index: int) -> float:
        offset = complex(line[index][0] - x, line[index][1] - y)
        return abs(offset - along * min(max((offset / along).real, 0), 1)) if along else abs(offset)

    farthest = max(range(1, len(line) - 1), key=distance)
    if distance(farthest) <= 1.5 * _TOLERANCE:
        return [line[0], line[-1]]
    return _thinned(line[: farthest + 1])[:-1] + _thinned(line[farthest:])
