"""Whether a learner keeps to a mistake bound: on a given sequence, on some orders, or on all."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from dimcheck.errors import InputError, OutOfTime, Undecided
from dimcheck.online.orders import OBVIOUS_ORDERS, BadOrderSearch, domains, instance_sets, orders_of
from dimcheck.online.worst_case import ROUNDING, Run, Trials
from dimcheck.runtime.deadline import time_left, time_share

_HUNTED_ORDERS = 2000
_HUNTED_ROUNDS = 200_000
_WORSENING_SECONDS = 1.0
_TIMING_SECONDS = 1.0


class BoundCheck:
    """Each check returns a run that breaks the bound, or None. One that cannot finish raises Undecided."""

    def __init__(self, trials: Trials, bound: float) -> None:
        self._trials, self._bound = trials, bound
        self.runs = 0
        self.worst: Run | None = None
        self._most = 0.0

    def on_sequence(self, columns: Sequence[int]) -> Run | None:
        broken = self._breach(self._trials.every_labelling(columns))
        if self.worst is None:
            raise InputError("no concept is defined on the whole sequence, so there is nothing to check")
        return broken

    def on_samples(self, samples: int, seed: int) -> Run | None:
        return self._hunt(self._domains(), seed, samples, math.inf)

    def on_every_order(self, seed: int) -> Run | None:
        known = self._domains()
        # A shorter order has too few rounds to break the bound.
        sets = instance_sets(known, math.floor(min(self._bound, len(known[0]))) + 1)
        total = math.inf if sets is None else sum(math.factorial(len(columns)) for columns in sets)
        if broken := self._hunt(known, seed, int(min(1 + total / 10, _HUNTED_ORDERS)), _HUNTED_ROUNDS):
            return broken
        if sets is None:
            raise Undecided("there are too many orders to try them all")
        began = time.monotonic()
        for done, columns in enumerate(orders_of(sets), 1):
            if broken := self._breach(self._trials.every_labelling(columns)):
                return broken
            # The short orders come first, so this is an underestimate.
            spent = time.monotonic() - began
            if spent > _TIMING_SECONDS and (needed := spent * (total / done - 1)) > 2 * time_left():
                raise Undecided(f"trying all {total:,} orders would take about {needed:,.0f} s or more")
        return None

    def _domains(self) -> list[list[int]]:
        known = domains(self._trials.H)
        if not known:
            raise InputError("no concept is defined at any instance, so there is nothing to check")
        return known

    def _hunt(self, known: list[list[int]], seed: int, orders: int, rounds: float) -> Run | None:
        hunt = BadOrderSearch(self._trials, known, seed)
        if broken := self._breach(hunt.greedy_runs()):
            return broken
        rounds += self._trials.rounds
        for tried, runs in enumerate(islice(hunt.runs_by_order(), orders), 1):
            if (broken := self._breach(runs)) or (self._trials.rounds > rounds and tried >= OBVIOUS_ORDERS):
                return broken
        return None

    def _breach(self, runs: Iterable[Run]) -> Run | None:
        """If a run breaks the bound, the worst that a little more time finds among the rest."""
        waiting = iter(runs)
        if not any(map(self._is_breach, waiting)):
            return None
        with suppress(OutOfTime), time_share(1, _WORSENING_SECONDS):
            for run in waiting:
                self._is_breach(run)
        return self.worst

    def _is_breach(self, run: Run) -> bool:
        mistakes, self.runs = run.mistakes, self.runs + 1
        if self.worst is None or mistakes > self._most:
            self._trials.confirm(run)
            self.worst, self._most = run, mistakes
        return mistakes > self._bound + ROUNDING
