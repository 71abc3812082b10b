"""Checks a case analysis for an indifferent tree or for `branching`, whose instances form one sequence.

A *role* is what a subtree must be: a vertex of the indifferent tree, or a rank. After a prefix of the
sequence, `Options` holds every way in which the rows could still play a role. The cases are the prefixes
that keep an option, and in which every column forks; a column that forks nowhere can be left out of a
witness. The analysis is complete if no case finishes the tree.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from dimcheck.checker.case_forest import Forest, label_sets
from dimcheck.classes.cells import Cells
from dimcheck.errors import Rejected
from dimcheck.runtime.deadline import check_time
from dimcheck.structures.kinds import Kind
from dimcheck.structures.shape import fork_positions, position_count


class Options(NamedTuple):
    role: int
    cells: list[int]
    """Sets of rows that agree on the prefix, and are large enough to play the role later."""
    forks: list[list[tuple[Options | None, Options | None]]]
    """Forks already made. Each has, by label, the options for its left and for its right subtree."""


class _Rules:
    def __init__(self, cells: Cells, kind: Kind, depth: int) -> None:
        shape = kind.shape(depth)
        self.by_rank, self.levels, self.width = kind.family == "branching", sum(shape), cells.shape[1]
        self.turns = (
            min(position_count(shape), kind.rounds or self.width) if self.by_rank else position_count(shape)
        )
        self.positions = () if self.by_rank else fork_positions(shape)
        self.sets = cache(lambda column: label_sets(cells, column))

    def height(self, role: int) -> int:
        return role if self.by_rank else self.levels + 1 - role.bit_length()

    def playing(self, role: int, cells: list[int], turn: int) -> list[int]:
        """The cells that could still play the role after this turn."""
        height = self.height(role)
        is_late = height > self.turns - turn - 1 if self.by_rank else height and self.positions[role] <= turn
        return [] if is_late else [cell for cell in cells if cell.bit_count() >> height]

    def ask(self, options: Options | None, column: int, turn: int) -> tuple[Options | None, bool]:
        """The options after one more column, and whether one of them forks at it."""
        if options is None:
            return None, False
        role, cells, forks, has_forked = options.role, [], [], False
        splits = self.height(role) > 0 and (self.by_rank or self.positions[role] == turn)
        left, right = (role - 1, role - 1) if self.by_rank else (2 * role, 2 * role + 1)
        for cell in options.cells:
            parts = [part for rows in self.sets(column) if (part := cell & rows)]
            cells += self.playing(role, parts, turn)
            if splits and len(parts) > 1:
                fork = [(self.start(left, part, turn), self.start(right, part, turn)) for part in parts]
                if any(_pairs(fork)):
                    forks.append(fork)
                    has_forked = True
        for old in options.forks:
            fork = []
            for old_left, old_right in old:
                new_left, forked_left = self.ask(old_left, column, turn)
                new_right, forked_right = (
                    (new_left, False) if self.by_rank else self.ask(old_right, column, turn)
                )
                if new_left or new_right:
                    fork.append((new_left, new_right, forked_left, forked_right))
            if pairs := list(_pairs(fork)):
                lefts, rights = {i for i, _ in pairs}, {j for _, j in pairs}
                forks.append(
                    [
                        (b[0] if i in lefts else None, b[1] if i in rights else None)
                        for i, b in enumerate(fork)
                    ]
                )
                has_forked |= any(fork[i][2] or fork[j][3] for i, j in pairs)
        return (Options(role, cells, forks), has_forked) if cells or forks else (None, False)

    def start(self, role: int, cell: int, turn: int) -> Options | None:
        return Options(role, [cell], []) if self.playing(role, [cell], turn) else None

    def is_finished(self, options: Options | None) -> bool:
        if options is None or not self.height(options.role):
            return options is not None
        return any(
            any(_pairs([(self.is_finished(left), self.is_finished(right)) for left, right in fork]))
            for fork in options.forks
        )


def _pairs(fork: Sequence[tuple[object, ...]]) -> Iterator[tuple[int, int]]:
    """The ways to take a left subtree from one label and a right one from another."""
    return ((i, j) for i, j in product(range(len(fork)), repeat=2) if i != j and fork[i][0] and fork[j][1])


def check_order_cases(cells: Cells, kind: Kind, depth: int, forest: Forest) -> None:
    rules = _Rules(cells, kind, depth)
    root = Options(depth if rules.by_rank else 1, [(1 << cells.shape[0]) - 1], [])
    waiting: list[tuple[Options | None, list[int], tuple[int, int]]] = [(root, [], forest.everything)]
    while waiting:
        options, prefix, span = waiting.pop()
        if rules.is_finished(options):
            raise Rejected(f"the case {prefix} has a witness")
        cases = dict(forest.cases(span))
        for column in range(rules.width if len(prefix) < rules.turns else 0):
            check_time()
            if column not in prefix:
                following, has_forked = rules.ask(options, column, len(prefix))
                if has_forked and column not in cases:
                    raise Rejected(f"a case is missing: columns {[*prefix, column]}")
                if has_forked:
                    waiting.append((following, [*prefix, column], cases[column]))
