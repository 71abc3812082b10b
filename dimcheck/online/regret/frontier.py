"""The states of the next round, gathered a chunk at a time."""

from __future__ import annotations

import numpy as np

from dimcheck.clock import check_time
from dimcheck.online.regret.scores import TooLarge, unique_rows
from dimcheck.tables.cells import Ints

_MOST_STATES = 6_000_000


class Frontier:
    """Holds at most `room` bytes of states."""

    def __init__(self, room: int) -> None:
        self._room, self._size = room, 0
        self._found: list[Ints] = []
        self._numbers: list[Ints] = []

    def add(self, states: Ints, places: Ints) -> Ints:
        """The numbers of `states[places]`. They are rewritten in place whenever equal states are merged."""
        self._numbers.append(places + self._size)
        self._found.append(states)
        self._size += len(states)
        most = min(_MOST_STATES, self._room // states[0].nbytes)
        if self._size > most and 3 * len(self.merged()) > 2 * most:
            raise TooLarge
        return self._numbers[-1]

    def merged(self) -> Ints:
        """The distinct states, in the order of their numbers."""
        distinct, places = unique_rows(np.concatenate(self._found))
        for numbers in self._numbers:
            check_time()
            numbers[...] = places[numbers]
        self._found, self._size = [distinct], len(distinct)
        return distinct
