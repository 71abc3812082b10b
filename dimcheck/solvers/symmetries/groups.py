"""Groups of permutations. Each permutation remembers how it was made, so that a proof can say so."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np

from dimcheck.checker.cases.symmetries import orbits
from dimcheck.clock import check_time
from dimcheck.tables.cells import Ints

_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 32
_serials = count()


@dataclass(eq=False)
class Permutation:
    image: Ints
    parents: tuple[Permutation, ...] = ()
    serial: int = field(default_factory=lambda: next(_serials))

    @cached_property
    def inverse(self) -> Ints:
        inverse = np.empty_like(self.image)
        inverse[self.image] = np.arange(len(inverse))
        return inverse

    def undone_after(self, other: Permutation) -> Permutation:
        return Permutation(self.inverse[other.image], (self, other))


def derivation(given: Sequence[Permutation], wanted: Iterable[Permutation]) -> dict[Permutation, int]:
    """A number for the given ones, and then for the wanted ones and their ancestors, parents first."""
    needed, waiting = set(given), list(wanted)
    while waiting:
        if (each := waiting.pop()) not in needed:
            needed.add(each)
            waiting += each.parents
    made = sorted(needed.difference(given), key=lambda each: each.serial)
    return {each: number for number, each in enumerate([*given, *made])}


class Group:
    """What some permutations generate."""

    def __init__(self, identity: Permutation, generators: Iterable[Permutation], stirs: int = 3) -> None:
        """`stirs` is about how many products make a generator into a random element."""
        distinct = {each.image.tobytes(): each for each in generators}
        distinct.pop(identity.image.tobytes(), None)
        self.identity, self.generators, self._stirs = identity, list(distinct.values()), stirs
        self._trees: dict[int, dict[int, tuple[Permutation, int] | Permutation]] = {}

    @cached_property
    def moves(self) -> Ints:
        return np.reshape([each.image for each in self.generators], (-1, len(self.identity.image))).astype(
            int
        )

    @cached_property
    def orbits(self) -> Ints:
        """For each point, the least of its orbit."""
        least: Ints = orbits(self.moves)
        return least

    def permutations_made(self) -> int:
        """At least as many as have been made since the identity was."""
        return next(_serials) - self.identity.serial

    def carrier(self, start: int, end: int) -> Permutation:
        """An element that takes one point to another of its orbit."""
        if start not in self._trees:
            self._trees[start] = self._tree(start)
        tree, path = self._trees[start], []
        while isinstance(found := tree[end], tuple):
            path.append((end, found[0]))
            end = found[1]
        for point, generator in reversed(path):
            tree[point] = found = generator.undone_after(found)
        return found

    def _tree(self, start: int) -> dict[int, tuple[Permutation, int] | Permutation]:
        """By point of the orbit: an element that takes it to a point nearer the start, and that point."""
        tree: dict[int, tuple[Permutation, int] | Permutation] = {start: self.identity}
        steps, queue = [(each, each.inverse.tolist()) for each in self._samples], [start]
        for point in queue:
            for each, inverse in steps:
                if inverse[point] not in tree:
                    tree[inverse[point]] = each, point
                    queue.append(inverse[point])
        return tree

    @cached_property
    def _samples(self) -> list[Permutation]:
        """Nearly random elements, by product replacement. They generate the same group."""
        if len(self.generators) < 2 and all((each.inverse == each.image).all() for each in self.generators):
            return self.generators
        size = max(min(len(self.generators) + 2, _MOST_SAMPLES), len(self.generators), _FEWEST_SAMPLES)
        samples, generator = (self.generators * size)[:size], random.Random(0)
        for turn in range(self._stirs * size):
            other = (turn + generator.randrange(1, size)) % size
            samples[turn % size] = samples[other].undone_after(samples[turn % size])
        return samples

    def fixing(self, point: int) -> Group:
        """Elements that fix a point. With a small chance they generate only a part of its stabiliser."""
        check_time()
        if (self.moves[:, point] == point).all():
            return self
        fixers = (self.carrier(point, int(each.image[point])).undone_after(each) for each in self._samples)
        return Group(self.identity, fixers, 1)
