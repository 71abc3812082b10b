"""A formula in conjunctive normal form, built a whole family of clauses at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from dimcheck.classes.cells import Ints
from dimcheck.clock import check_time
from dimcheck.errors import Undecided

_LITERALS_PER_CLAUSE = 4
_PIECE = 1 << 18


class TooLarge(Undecided):
    """The formula would be over its limit."""


class Formula:
    """Variables are numbered from 1, and a literal is a variable or its negative, as in DIMACS.

    `limit` bounds the clauses and the variables, and four times it the literals.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.variable_count = self.clause_count = self._literal_count = 0
        self.legend: list[str] = []
        """What the named variables mean."""
        self._blocks: list[Ints] = []

    def expect(self, clauses: int, literals: int = 0) -> None:
        """Raises TooLarge unless this much more fits. Call it before making a large array."""
        check_time()
        too_long = self._literal_count + literals > _LITERALS_PER_CLAUSE * self.limit
        if too_long or max(self.clause_count + clauses, self.variable_count) > self.limit:
            raise TooLarge(f"the CNF would be over the limit of {self.limit:,} clauses")

    def variables(self, *shape: int, meaning: str | None = None) -> Ints:
        first = self.variable_count + 1
        self.variable_count += math.prod(shape)
        self.expect(0)
        if meaning and self.variable_count >= first:
            self.legend.append(f"{first}..{self.variable_count} ({' x '.join(map(str, shape))}) {meaning}")
        return np.arange(first, self.variable_count + 1, dtype=np.int32).reshape(shape)

    def add(self, *literals: Ints) -> None:
        """One clause for each entry of the arrays, which broadcast against each other."""
        shape = np.broadcast(*literals).shape
        self._count(math.prod(shape), math.prod(shape) * len(literals))
        block = np.zeros((*shape, len(literals) + 1), np.int32)
        for place, literal in enumerate(literals):
            block[..., place] = literal
        self._blocks.append(block.ravel())

    def add_any(self, options: Ints) -> None:
        """One clause for each line of the last axis."""
        self._count(math.prod(options.shape[:-1]), options.size)
        block = np.zeros((*options.shape[:-1], options.shape[-1] + 1), np.int32)
        block[..., :-1] = options
        self._blocks.append(block.ravel())

    def add_implied(self, premises: Sequence[Ints], options: Ints, groups: Ints) -> None:
        """For each g: the premises[..., g] together imply one of the options[..., j] with groups[j] == g."""
        ends = np.zeros_like(premises[0])
        self._count(ends.size, ends.size * len(premises) + options.size)
        each = np.arange(ends.shape[-1])
        order = np.argsort(np.concatenate([*[each] * len(premises), groups, each]), kind="stable")
        literals = np.concatenate([*(-premise for premise in premises), options, ends], axis=-1)
        self._blocks.append(literals[..., order].ravel())

    def at_most_one(self, literals: Ints, groups: Ints) -> None:
        """At most one literals[..., j] is true for each value of the sorted `groups`.

        A ladder: seen[..., j] is true if a literal of j's group, up to the j-th, is.
        """
        later = np.flatnonzero(groups[1:] == groups[:-1]) + 1
        inner = later[:-1][np.diff(later) == 1]
        seen = literals.copy()
        seen[..., inner] = self.variables(*literals.shape[:-1], len(inner))
        self.add(-seen[..., later - 1], -literals[..., later])
        self.add(-seen[..., inner - 1], seen[..., inner])
        self.add(-literals[..., inner], seen[..., inner])

    def at_least(self, literals: Ints, count: int) -> None:
        """A counter: reached[j, s] says that j + 1 of the first j + s + 1 literals are true."""
        slack = len(literals) - count
        if slack < 0:
            self.add_any(literals[:0])
        elif count:
            reached = self.variables(count, slack + 1)
            newest = literals[np.add.outer(np.arange(count), np.arange(slack + 1))]
            self.add(reached[-1, -1])
            self.add(-reached[1:], reached[:-1])
            self.add(-reached[:, 0], newest[:, 0])
            self.add(-reached[:, 1:], newest[:, 1:], reached[:, :-1])

    def increasing(self, first: Ints, second: Ints) -> None:
        """Each true literal of second[..., :] lies to the right of every true one of first[..., :]."""
        pending = self.variables(*first.shape)
        self.add(-first, pending)
        self.add(-pending[..., 1:], pending[..., :-1])
        self.add(-pending, -second)

    def pieces(self) -> Iterator[Ints]:
        """The clauses, each closed by a 0, in arrays of moderate size."""
        if self._literal_count < _PIECE:
            yield np.concatenate([np.zeros(0, np.int32), *self._blocks])
            return
        for block in self._blocks:
            cuts = np.flatnonzero(block == 0) + 1
            cuts = cuts[np.diff(cuts // _PIECE, prepend=0) > 0]
            for piece in np.split(block, cuts):
                check_time()
                yield piece

    def clauses(self) -> Iterator[list[int]]:
        for piece in self.pieces():
            literals = piece.tolist()
            for start, end in pairwise([-1, *np.flatnonzero(piece == 0).tolist()]):
                yield literals[start + 1 : end]

    def dimacs(self) -> Iterator[str]:
        yield f"p cnf {self.variable_count} {self.clause_count}\n"
        for piece in self.pieces():
            yield "".join([f"{literal} " if literal else "0\n" for literal in piece.tolist()])

    def _count(self, clauses: int, literals: int) -> None:
        self.expect(clauses, literals)
        self.clause_count += clauses
        self._literal_count += literals
