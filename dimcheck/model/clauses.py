"""A formula in conjunctive normal form (CNF), built a whole family of clauses at a time."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..clock import check_time
from .constraints import TooLarge
from .table import Ints


class Clauses:
    """Variables count from 1, and a literal is one or its negative. There are at most `limit` clauses."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.variable_count = self.count = self._weight = 0
        self.legend: list[tuple[str, Ints]] = []
        self.blocks: list[Ints] = []  # Runs of clauses, each closed by a 0.

    def expect(self, clauses: int) -> None:
        check_time()
        if max(self._weight + clauses, self.variable_count) > self.limit:
            raise TooLarge(f"the CNF would be over the limit of {self.limit:,} clauses")

    def variables(self, *shape: int, meaning: str = "") -> Ints:
        first, self.variable_count = self.variable_count + 1, self.variable_count + math.prod(shape)
        self.expect(0)
        fresh = np.arange(first, self.variable_count + 1, dtype=np.int32).reshape(shape)
        self.legend += [(meaning, fresh)] * bool(meaning)
        return fresh

    def _append(self, count: int, block: Ints) -> None:
        self.count, self._weight = self.count + count, self._weight + max(count, block.size // 5)
        self.expect(0)
        self.blocks.append(block.astype(np.int32, copy=False).ravel())

    def add(self, *literals: Ints | int) -> None:
        """One clause for each entry of the arrays, which broadcast against each other."""
        self.expect(count := math.prod(shape := np.broadcast_shapes(*set(map(np.shape, literals)))))
        block = np.zeros((*shape, len(literals) + 1), np.int32)
        for place, literal in enumerate(literals):
            block[..., place] = literal
        self._append(count, block)

    def add_any(self, options: Ints) -> None:
        """One clause for each line of the last axis."""
        ends = np.zeros((*options.shape[:-1], 1), np.int32)
        self._append(ends.size, np.concatenate([options, ends], axis=-1))

    def add_implied(self, premises: Sequence[Ints | int], options: Ints, groups: Ints) -> None:
        """For each g: the premises[..., g] together imply one of the options[..., j] with groups[j] == g."""
        *given, ends = np.broadcast_arrays(*premises, np.int32(0))
        order = np.argsort(
            np.concatenate([groups, *[np.arange(ends.shape[-1])] * (len(given) + 1)]), kind="stable"
        )
        self._append(
            ends.size, np.concatenate([options, *(-each for each in given), ends], axis=-1)[..., order]
        )

    def at_most_one(self, literals: Ints, groups: Ints) -> None:
        """In each run of equal `groups`. seen[..., j] is true if a literal of j's run, up to the j-th, is."""
        later = np.flatnonzero(groups[1:] == groups[:-1]) + 1
        inner, seen = later[:-1][np.diff(later) == 1], literals.copy()
        seen[..., inner] = self.variables(*literals.shape[:-1], len(inner))
        self.add(-seen[..., later - 1], -literals[..., later])
        self.add(-seen[..., inner - 1], seen[..., inner])
        self.add(-literals[..., inner], seen[..., inner])

    def __iter__(self) -> Iterator[list[int]]:
        for block in self.blocks:
            check_time()
            literals, ends = block.tolist(), np.flatnonzero(block == 0).tolist()
            yield from (literals[start + 1 : end] for start, end in pairwise([-1, *ends]))
