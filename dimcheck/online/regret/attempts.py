"""Searches that may run out of time or memory, and leave the next one its turn."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress

from dimcheck.errors import EngineDied, OutOfTime
from dimcheck.online.regret.result import Regret
from dimcheck.online.regret.scores import TooLarge
from dimcheck.runtime.deadline import grace, time_share, why_stopped
from dimcheck.runtime.faults import crash_as_death

CHECK_SECONDS = 0.5


class Attempts:
    """A solver whose bounds hold wherever its search stops."""

    def __init__(self) -> None:
        self._too_large: list[Callable[[], None]] = []

    def _search(self) -> None:
        raise NotImplementedError

    def _result(self, why: str) -> Regret:
        raise NotImplementedError

    def solve(self) -> Regret:
        """A crash raises EngineDied, which carries the bounds so far."""
        try:
            with crash_as_death():
                self._search()
        except EngineDied as death:
            with grace(CHECK_SECONDS):
                death.result = self._result(str(death))
            raise
        why = why_stopped()
        with grace(CHECK_SECONDS):
            return self._result(why)

    def _attempt(self, search: Callable[[], None], share: float, seconds: float = math.inf) -> bool:
        """Runs a search for a share of the time that is left, and says whether it finished."""
        if search not in self._too_large:
            try:
                with suppress(OutOfTime), time_share(share, seconds):
                    search()
                    return True
            except TooLarge:
                self._too_large.append(search)
        return False
