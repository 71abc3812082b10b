"""Where the order of the columns matters: which columns to try after which, up to symmetry.

A guide has a *state* for each group that fixes some columns. A state is a line with an entry for each column:
SKIPPED unless the column is the least of its orbit, else the number of the next state, or 0 if there is none.
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from dimcheck.checker.cases.symmetries import orbits
from dimcheck.solvers.accelerators.kernels.basics import SKIPPED
from dimcheck.solvers.symmetries.groups import Group, Permutation
from dimcheck.tables.cells import Ints

_MOST_STABILISERS = 1500
_MOST_ENTRIES = 2**18


class Guide(NamedTuple):
    states: Ints
    """The first is state 1, for the start."""
    fixers: list[Permutation]
    """Generators for all the states."""


def guide_for(group: Group, width: int, most_permutations: int) -> Guide:
    """The group moves the columns, or else their values, which a state then fixes too."""
    labels = len(group.identity.image) // width
    groups: list[Group] = []
    states: list[Ints] = []
    numbers: dict[bytes, int] = {}
    waiting: list[tuple[int, int, int]] = []

    def number_of(group: Group) -> int:
        fixed = (group.moves == group.identity.image).all(axis=0)
        if (key := fixed.tobytes()) not in numbers:
            is_leader = orbits(group.moves[:, ::labels] // labels) == np.arange(width)
            if is_leader.all() or len(states) * width > _MOST_ENTRIES:
                return 0
            groups.append(group)
            states.append(np.where(is_leader, 0, SKIPPED))
            numbers[key] = len(states)
            for x in np.flatnonzero(is_leader).tolist():
                if fixed[x * labels : (x + 1) * labels].all():
                    states[-1][x] = len(states)
                else:  # The groups with the fewest orbits come first.
                    heapq.heappush(waiting, (int(is_leader.sum()), len(states) - 1, x))
        return numbers[key]

    number_of(group)
    for _ in range(_MOST_STABILISERS):
        if not waiting:
            break
        _, index, x = heapq.heappop(waiting)
        fixing = groups[index]
        for value in range(x * labels, (x + 1) * labels):
            fixing = fixing.fixing(value)
        if group.permutations_made() > most_permutations:
            break
        states[index][x] = number_of(fixing)
    return Guide(np.reshape(states, (-1, width)), [each for group in groups for each in group.generators])
