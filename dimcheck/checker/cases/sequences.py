"""The rule "cases/sequences": there is no tree whose instances form one sequence.

A column at which nothing forks can be left out of a sequence. The forest lists each start of a sequence
whose every column forks in some *way* to play the root's role, and no column may finish the tree. A way is
a set of rows that agree so far, or a fork already made: by label, the ways to play each child's role.
"""

from array import array
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from ...clock import check_time
from ...dimensions.shape import fork_positions, position_count
from ...errors import Rejected, Undecided
from ..envelope import Statement
from . import pairs, size_refuted
from .counting import SPAN, CountingWalk
from .walk import Numbers, joined, runner, zeros

_MOST_TURNS = 500


def finishes(turn: int) -> NoReturn:
    raise Rejected(f"a case of {turn} columns has a witness")


class SequenceWalk(CountingWalk):
    """A *role* is a subtree. The root's is 1. In an ordered tree two children are alike, and are listed once.

    Ways lie one after another. A fork has a slot of size 0, then for each label a slot and two lists of ways.
    """

    leaves: Numbers  # By role,
    opens: Numbers  # the first turn at which it may fork,
    closes: Numbers  # and the first at which that is too late.
    stops: Numbers  # By the slot of a way or a label, where all that it holds ends.
    middles: Numbers  # By the slot of a label, where its second list starts.

    def read_roles(self, is_ordered: bool, shape: tuple[int, ...], turns: int) -> None:
        if is_ordered:  # Any turn will do that leaves one for each level below.
            roles = [(2**height, 0, max(turns - height + 1, 0)) for height in range(sum(shape), 0, -1)]
        else:
            forks = enumerate(fork_positions(shape)[1:], 1)
            roles = [(2 ** (sum(shape) + 1 - role.bit_length()), turn, turn + 1) for role, turn in forks]
        roles += [(1, turns, turns + 1)] * (1 if is_ordered else 2 ** sum(shape))
        self.leaves, self.opens, self.closes = (array("I", [0, *each]) for each in zip(*roles))
        self.stops, self.middles = zeros(len(self.parts)), zeros(len(self.parts))
        self.is_ordered, self.turns = int(is_ordered), turns

    def children(self, role: int) -> tuple[int, int]:
        return (role + 1, role + 1) if self.is_ordered else (2 * role, 2 * role + 1)

    def walk(self, level: int, slot: int, cases: range) -> None:
        self.stops[slot] = slot + 1
        self.extend(level, range(slot, slot + 1), cases)

    def extend(self, turn: int, ways: range, cases: range) -> None:
        self.list_cases(turn, cases)
        for start in range(0, self.width, SPAN):
            # At the last turn only leaves can wait, so a column that forks then finishes the tree.
            if self.is_ordered or turn == self.turns - 1:
                _, forks = self.next(1, ways, self.turns - 1, start)
                if forks:
                    finishes(turn)
            _, forks = self.next(1, ways, turn, start)
            while forks:
                check_time()
                x, forks = start + ((forks & -forks) - 1).bit_count(), forks & forks - 1
                if not self.skips(turn, x):
                    below = self.below(turn, x, cases)
                    if self.takes(below.start - 2, turn == 1):
                        top = self.after(1, ways, turn, x, ways.stop)
                        self.extend(turn + 1, range(ways.stop, top), below)

    def next(self, role: int, ways: range, turn: int, start: int) -> tuple[int, int]:
        """Of the columns from `start`, those after which some way is left, and those at which one forks."""
        left, forks, way, leaves = 0, 0, ways.start, self.leaves[role]
        while way < ways.stop:
            if self.sizes[way] and turn + 1 < self.closes[role]:
                left |= self.having(1, leaves, way, start, ~left)
            if self.sizes[way] and self.opens[role] <= turn < self.closes[role]:
                forks |= self.having(2, leaves >> 1, way, start, ~forks)
            # What earlier labels offer. Two must share the children.
            lows, low_forks, highs, high_forks, label = 0, 0, 0, 0, way + 1
            while label < self.stops[way]:
                one, two = self.children(role)
                upper = range(self.middles[label], self.stops[label])
                low, low_fork = self.next(one, range(label + 1, upper.start), turn, start)
                high, high_fork = (low, low_fork) if self.is_ordered else self.next(two, upper, turn, start)
                left |= lows & high | highs & low
                forks |= low_forks & high | lows & high_fork | high_forks & low | highs & low_fork
                lows, highs, label = lows | low, highs | high, upper.stop
                low_forks, high_forks = low_forks | low_fork, high_forks | high_fork
            way = self.stops[way]
        return left | forks, forks

    def after(self, role: int, ways: range, turn: int, x: int, top: int) -> int:
        """Stacks the ways after one more column, and returns where they end."""
        way = ways.start
        while way < ways.stop:
            if not self.sizes[way]:
                top = self.carry_fork(role, way, turn, x, top)
            else:
                for label in range(self.first[x], self.first[x + 1] if turn + 1 < self.closes[role] else 0):
                    top = self.stack_part(way, label, self.leaves[role], top)
                top = self.make_fork(role, way, x, top) if self.opens[role] <= turn else top
            way = self.stops[way]
        return top

    def stack_part(self, way: int, label: int, need: int, top: int) -> int:
        self.parts[top], self.stops[top] = self.parts[way] & self.sets[label], top + 1
        self.sizes[top] = self.parts[top].bit_count()
        return top + (self.sizes[top] >= need)

    def make_fork(self, role: int, way: int, x: int, fork: int) -> int:
        top, labels, need = fork + 1, 0, self.leaves[role] >> 1
        for label in range(self.first[x], self.first[x + 1]):
            if (middle := self.stack_part(way, label, need, top + 1)) > top + 1:
                stop = middle if self.is_ordered else self.stack_part(way, label, need, middle)
                self.middles[top], self.stops[top], top, labels = middle, stop, stop, labels + 1
        self.sizes[fork], self.stops[fork] = 0, top
        return top if labels > 1 else fork

    def carry_fork(self, role: int, way: int, turn: int, x: int, fork: int) -> int:
        first, second = self.children(role)
        top, label, labels, has_low, has_high = fork + 1, way + 1, 0, 0, self.is_ordered
        while label < self.stops[way]:
            middle = self.after(first, range(label + 1, self.middles[label]), turn, x, top + 1)
            stop = self.after(second, range(self.middles[label], self.stops[label]), turn, x, middle)
            if stop > top + 1:
                has_low, has_high = has_low | (middle > top + 1), has_high | (stop > middle)
                self.middles[top], self.stops[top], top, labels = middle, stop, stop, labels + 1
            label = self.stops[label]
        self.sizes[fork], self.stops[fork] = 0, top
        return top if labels > 1 and has_low and has_high else fork


def check(H: Any, claim: Statement, earlier: object) -> None:
    kind, shape = claim.kind, claim.kind.shape(size_refuted(H, claim))
    cells = getattr(H, "ones", None) or H.codes
    if "kept" in claim.evidence:
        from .reduction import reduced

        cells = reduced(cells, shape[-1], claim.evidence)
    cells, cases, turns = np.asarray(cells), pairs(claim.evidence, "cases"), position_count(shape)
    turns = min(turns, kind.largest, cells.shape[1]) if kind.has_order else turns
    depth = min(turns, int(np.max(cases[::2], initial=0)) + 1, _MOST_TURNS) + 1
    parts: list[type] = [SequenceWalk]
    if "fixers" in claim.evidence:
        from .guided import Guided

        parts.insert(0, Guided)
    for slots in (2**12, 2**17, 2**22):  # There is no telling how many ways there will be.
        walk = joined(*parts)(cells, (depth,), cases.tobytes(), slots)
        walk.read_roles(kind.has_order, shape, turns)
        if "fixers" in claim.evidence:
            walk.follow(cells, claim.evidence, has_order=True, fix_labels=False)
        with suppress(IndexError):
            return runner.get()(walk)
    raise Undecided("the case analysis needs more memory than its limit")
