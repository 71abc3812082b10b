"""Checks a case analysis for an indifferent tree or for `branching`, whose instances form one sequence.

A *role* is what a subtree must be: a vertex of the indifferent tree, or a rank. After a prefix of the
sequence, `Options` holds every way in which the rows could still play a role. The cases are the prefixes
that keep an option, and in which every column forks; a column that forks nowhere can be left out of a
witness. The analysis is complete if no case finishes the tree.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dimcheck.checker.case_forest import Census, Forest, cached_label_sets, members
from dimcheck.classes.cells import Cells
from dimcheck.clock import check_time
from dimcheck.dimensions.shape import fork_positions, position_count
from dimcheck.errors import Rejected
from dimcheck.model.dimension import Dimension


class Options(NamedTuple):
    role: int
    cells: list[int]
    """Sets of rows that agree on the prefix, and are large enough to play the role later."""
    forks: list[list[Sides]]
    """Forks already made. Each has, by label, the options for its left and for its right subtree."""


Sides = tuple[Options | None, Options | None]


class _Rules:
    def __init__(self, cells: Cells, kind: Dimension, depth: int) -> None:
        shape = kind.shape(depth)
        self.by_rank, self.levels = kind.has_order, sum(shape)
        self.turns = position_count(shape)
        if self.by_rank:
            self.turns = min(self.turns, kind.largest, cells.shape[1])
        self.positions = () if self.by_rank else fork_positions(shape)
        self.sets = cached_label_sets(cells)
        self.census = Census(cells)

    def height(self, role: int) -> int:
        return role if self.by_rank else self.levels + 1 - role.bit_length()

    def can_wait(self, role: int, turn: int) -> bool:
        """Whether the role can still be played if it has not forked by the end of this turn."""
        if self.by_rank:
            return role < self.turns - turn
        return not self.height(role) or self.positions[role] > turn

    def can_fork(self, role: int, turn: int) -> bool:
        if self.by_rank:
            return role > 0 and self.can_wait(role - 1, turn)
        return self.height(role) > 0 and self.positions[role] == turn

    def next_columns(self, options: Options | None, turn: int) -> tuple[int, int]:
        """The columns after which some option is left, and those at which one of them forks."""
        if options is None:
            return 0, 0
        left, forked, need = 0, 0, 1 << self.height(options.role)
        for cell in options.cells:
            if self.can_wait(options.role, turn):
                left |= self.census.columns_with(cell, need, 1)
            if self.can_fork(options.role, turn):
                forked |= self.census.columns_with(cell, need // 2, 2)
        for fork in options.forks:
            firsts = [self.next_columns(first, turn) for first, _ in fork]
            seconds = firsts if self.by_rank else [self.next_columns(second, turn) for _, second in fork]
            # Each label offers the second subtree to those before it, and then to those after it.
            for step in (1, -1):
                earlier = earlier_forked = 0
                for first, second in zip(firsts[::step], seconds[::step]):
                    left |= earlier & second[0]
                    forked |= earlier_forked & second[0] | earlier & second[1]
                    earlier, earlier_forked = earlier | first[0], earlier_forked | first[1]
        return left | forked, forked

    def ask(self, options: Options | None, column: int, turn: int) -> Options | None:
        """The options after one more column."""
        if options is None:
            return None
        role, cells = options.role, []
        forks: list[list[Sides]] = []
        for cell in options.cells:
            check_time()
            parts = [cell & rows for rows in self.sets(column)]
            if self.can_wait(role, turn):
                cells += [part for part in parts if part.bit_count() >> self.height(role)]
            if self.can_fork(role, turn):
                first, second = (role - 1, role - 1) if self.by_rank else (2 * role, 2 * role + 1)
                parts = [part for part in parts if part.bit_count() >> self.height(first)]
                forks.append([(Options(first, [part], []), Options(second, [part], [])) for part in parts])
        for fork in options.forks:
            firsts = [self.ask(first, column, turn) for first, _ in fork]
            seconds = firsts if self.by_rank else [self.ask(second, column, turn) for _, second in fork]
            forks.append([sides for sides in zip(firsts, seconds) if any(sides)])
        forks = [fork for fork in forks if _has_both_sides(fork)]
        return Options(role, cells, forks) if cells or forks else None

    def is_finished(self, options: Options | None) -> bool:
        if options is None or not self.height(options.role):
            return options is not None
        return any(
            _has_both_sides([(self.is_finished(first), self.is_finished(second)) for first, second in fork])
            for fork in options.forks
        )


def _has_both_sides(fork: Sequence[tuple[object, object]]) -> bool:
    """Whether one label offers the first subtree, and another the second."""
    offering = [sides for sides in fork if any(sides)]
    return len(offering) > 1 and all(map(any, zip(*offering)))


def check_order_cases(cells: Cells, kind: Dimension, depth: int, forest: Forest) -> None:
    rules = _Rules(cells, kind, depth)
    root = Options(depth if rules.by_rank else 1, [(1 << cells.shape[0]) - 1], [])
    waiting: list[tuple[Options | None, list[int], tuple[int, int]]] = [(root, [], forest.everything)]
    while waiting:
        options, prefix, span = waiting.pop()
        turn, cases = len(prefix), forest.cases(span)
        if (rules.by_rank or turn == rules.turns) and rules.is_finished(options):
            raise Rejected(f"the case {prefix} has a witness")
        for column in members(rules.next_columns(options, turn)[1] if turn < rules.turns else 0):
            check_time()
            if column not in cases:
                raise Rejected(f"a case is missing: columns {[*prefix, column]}")
            waiting.append((rules.ask(options, column, turn), [*prefix, column], cases[column]))
