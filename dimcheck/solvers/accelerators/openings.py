"""The starts of sets of columns, up to symmetry. `checker.cases.openings` has the argument."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.solvers.symmetries.groups import Group, Permutation
from dimcheck.tables.cells import Ints

_LARGE_ORBITS = 3
_TALL_CELLS = 2**18  # From here on, a case costs the kernel as much as an opening costs us.
_MOST_OPENINGS = 4096
_MOST_IMAGES = 64  # Of each shorter opening.


@dataclass(eq=False)
class Opening:
    start: tuple[int, ...]
    group: Group
    """It keeps the start as a set."""
    out: NDArray[np.bool_]
    images: list[tuple[Permutation, int]]
    """Each takes some of the start to its first so many columns."""
    children: list[Opening] = field(default_factory=list)
    needs_search: bool = True

    def all(self) -> Iterator[Opening]:
        """Each after its children."""
        for child in self.children:
            yield from child.all()
        yield self


class Planner:
    """Takes it that every opening will be refuted, so the searches that follow may run in any order."""

    def __init__(self, codes: Ints, size: int) -> None:
        self._columns, self._size, self._count = np.ascontiguousarray(codes.T), size, 0
        self._is_tall = codes.size >= _TALL_CELLS and len(codes) > 16 * codes.shape[1]

    def plan(self, group: Group) -> Opening:
        width, height = self._columns.shape
        root = Opening((), group, np.zeros(width, bool), [(each, 0) for each in group.generators])
        self._expand([root], np.zeros(height, np.int64), is_asked=True)
        return root

    def _expand(self, path: list[Opening], cells: Ints, is_asked: bool) -> None:
        """`cells` numbers the rows by their labels on the start, and is negative where one is undefined."""
        node = path[-1]
        orbit, left = node.group.orbits, self._size - len(node.start)
        leaders = np.unique(orbit[~node.out]).tolist()
        # Even where no symmetry keeps an opening, those that are finished rule out some of its columns.
        has_large_orbits = _LARGE_ORBITS * len(leaders) <= int(np.count_nonzero(~node.out))
        if left < 2 or not (is_asked or has_large_orbits) or self._count >= _MOST_OPENINGS:
            return
        room = {x: self._room(cells, x, len(node.start)) for x in leaders}
        passing = sorted((x for x in leaders if room[x] >= 1 << left - 1), key=room.__getitem__)
        is_passing, node.needs_search = np.isin(orbit, passing), False
        for x in passing:
            if np.count_nonzero(is_passing & ~node.out) < left:
                break
            node.children.append(child := self._child(path, x))
            goes_on = has_large_orbits or (self._is_tall and len(path[0].group.generators) > 1)
            self._expand([*path, child], self._cut(cells, x), goes_on)
            node.out |= orbit == x

    def _cut(self, cells: Ints, x: int) -> Ints:
        return np.where((cells < 0) | (self._columns[x] < 0), -1, 2 * cells + self._columns[x])

    def _room(self, cells: Ints, x: int, depth: int) -> int:
        """The size of the smallest cell, once the column has cut them."""
        check_time()
        return int(np.bincount(self._cut(cells, x) + 1, minlength=(2 << depth) + 1)[1:].min())

    def _child(self, path: list[Opening], x: int) -> Opening:
        self._count += 1
        start, identity = (*path[-1].start, x), path[0].group.identity
        out, images = np.isin(identity.image, start), []
        # For each part of the start that looks like its first `length` columns, a symmetry that shows so.
        parts: dict[frozenset[int], Permutation] = {frozenset(): identity}
        keepers = list(path[-1].group.fixing(x).generators)
        for length, shorter in enumerate(path):
            orbit, longer = shorter.group.orbits, {frozenset(start[: length + 1]): identity}
            for part, symmetry in parts.items():
                check_time()
                if (shorter.out[symmetry.image] & ~out).any():
                    out |= shorter.out[symmetry.image]
                    images.append((symmetry, length))
                for y in start:
                    is_last, image = length + 1 == len(start), int(symmetry.image[y])
                    is_new = is_last or (part | {y} not in longer and len(longer) < _MOST_IMAGES)
                    if y not in part and is_new and orbit[image] == orbit[start[length]]:
                        further = shorter.group.carrier(start[length], image).undone_after(symmetry)
                        keepers += [further] * is_last
                        longer[part | {y}] = further
            parts = longer
        group = Group(identity, keepers)
        images += [(each, len(start)) for each in group.generators]
        return Opening(start, group, np.isin(group.orbits, group.orbits[out]), images)
