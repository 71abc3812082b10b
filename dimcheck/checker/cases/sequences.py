"""The rule "cases/sequences": there is no tree whose instances form one sequence.

A column at which nothing forks can be left out of a sequence. The forest lists each start of a sequence
whose every column forks in some *way* to play the root's role, and no column may finish the tree. A way is
a set of rows that agree so far, or a fork already made: by label, the ways to play each child's role.
"""

from typing import Any, NamedTuple

import numpy as np

from ...clock import check_time
from ...dimensions.shape import fork_positions, position_count
from ...errors import Rejected
from ..envelope import Statement
from . import pairs, size_refuted, topmost
from .counting import LabelCounter, members


class Role(NamedTuple):
    """A subtree, and the first and last turn at which it may fork. Two like children are listed once."""

    leaves: int
    first: int
    last: int
    children: tuple["Role", ...] = ()


def _root_role(kind: Any, shape: tuple[int, ...], turns: int) -> Role:
    roles = [Role(1, turns, turns)] * (1 if kind.has_order else 2 ** sum(shape))
    for height in range(1, sum(shape) + 1):
        if kind.has_order:  # Any turn will do that leaves one for each level below.
            roles = [Role(2**height, 0, turns - height, (roles[0],))]
        else:
            forks = zip(fork_positions(shape)[len(roles) // 2 :], roles[::2], roles[1::2])
            roles = [Role(2**height, turn, turn, (left, right)) for turn, left, right in forks]
    return roles[0]


def _next(counter: LabelCounter, role: Role, ways: list[Any], turn: int) -> tuple[int, int]:
    """The columns after which some way is left, and those at which one forks."""
    left = forks = 0
    for way in ways:
        if isinstance(way, int):
            left |= turn < role.last and counter.columns_with(1, role.leaves, way)
            forks |= role.first <= turn <= role.last and counter.columns_with(2, role.leaves // 2, way)
            continue
        lows = low_forks = highs = high_forks = 0  # What earlier labels offer. Two must share the children.
        for label in way:
            offers = [_next(counter, child, own, turn) for child, own in zip(role.children, label)]
            (low, low_fork), (high, high_fork) = offers[0], offers[-1]
            left |= lows & high | highs & low
            forks |= low_forks & high | lows & high_fork | high_forks & low | highs & low_fork
            lows, highs = lows | low, highs | high
            low_forks, high_forks = low_forks | low_fork, high_forks | high_fork
    return left | forks, forks


def _after(sets: list[int], role: Role, ways: list[Any], turn: int) -> list[Any]:
    """The ways after one more column, whose labels have these sets of rows."""
    after: list[Any] = []
    for way in ways:
        if isinstance(way, int):
            parts = [part for rows in sets if 2 * (part := way & rows).bit_count() >= role.leaves]
            after += [part for part in parts if turn < role.last and part.bit_count() >= role.leaves]
            fork = [[[part]] * len(role.children) for part in parts if role.first <= turn]
        else:
            fork = [[_after(sets, *each, turn) for each in zip(role.children, label)] for label in way]
        if len(fork := list(filter(any, fork))) > 1 and all(map(any, zip(*fork))):
            after.append(fork)
    return after


def check(H: Any, claim: Statement, earlier: object) -> None:
    kind, shape = claim.kind, claim.kind.shape(size_refuted(H, claim))
    cells = getattr(H, "ones", None) or H.codes
    if "kept" in claim.evidence:
        from .reduction import reduced

        cells = reduced(cells, shape[-1], claim.evidence)
    counter, turns = LabelCounter(np.asarray(cells)), position_count(shape)
    turns = min(turns, kind.largest, cells.shape[1]) if kind.has_order else turns
    root = _root_role(kind, shape, turns)
    leaders = None
    if "fixers" in claim.evidence:
        from .symmetries import first_leaders

        leaders = first_leaders(np.asarray(cells), claim.evidence, fix_labels=False)
    waiting = [(0, [2 ** len(cells) - 1], pairs(claim.evidence, "cases"), leaders)]
    while waiting:
        turn, ways, forest, leaders = waiting.pop()
        # At the last turn only leaves can wait, so a column that forks then finishes the tree.
        if (kind.has_order or turn == turns - 1) and _next(counter, root, ways, turns - 1)[1]:
            raise Rejected("a case has a witness")
        cases = topmost(forest)
        for x in members(_next(counter, root, ways, turn)[1] & (leaders.columns if leaders else -1)):
            check_time()
            if x not in cases:
                raise Rejected(f"a case for column {x} at turn {turn} is missing")
            after = _after(counter.sets(x), root, ways, turn)
            waiting.append((turn + 1, after, cases[x], leaders and leaders.after(x)))
