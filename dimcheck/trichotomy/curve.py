"""The minimax mistake curve M(T) of a finite class.

M rises by at most 1 a round, so the curve is given by the least T at which it reaches each value.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import count

from dimcheck.dimensions import kind_named
from dimcheck.dimensions.relations import sauer_bound
from dimcheck.runtime.deadline import time_left, time_share
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.structures.answers import Bounded
from dimcheck.structures.witness import Tree

_MOST_ROUNDS_SHOWN = 1023
_GLANCE_SECONDS = 0.3


@dataclass(frozen=True)
class Point(Bounded):
    """Proved bounds on M(rounds)."""

    advice = ".lower or .upper"
    rounds: int
    lower: int
    upper: int

    def _ends(self) -> tuple[int, int]:
        return self.lower, self.upper


@dataclass
class _Step:
    """Bounds on the least T with M(T) >= mistakes. `latest` is None while no T is known to do."""

    mistakes: int
    earliest: int
    latest: int | None


def _rounds_for(tree: Tree, mistakes: int) -> int:
    """The fewest instances in a subtree of this depth. It is a `branching` witness too."""
    return min(
        len(
            {
                tree.instance_at(fork)
                for level in range(mistakes)
                for fork in range(top << level, top + 1 << level)
            }
        )
        for top in range(1, 2 << (tree.levels - mistakes))
    )


def mistake_curve(ledger: Ledger) -> tuple[Point, ...]:
    """M(1), M(2), ... up to the number of instances, from the ledger's bounds on `lcl` and `branching`."""
    lcl, branching = ledger.result(kind_named("lcl")), ledger.result(kind_named("branching"))
    assert lcl.upper is not None and branching.upper is not None and isinstance(branching.witness, Tree)
    width, steps = len(ledger.H.instances), []
    for mistakes in range(1, branching.upper + 1):
        earliest = next(T for T in count(mistakes) if sauer_bound(T, lcl.upper) >= mistakes or width < T)
        latest = _rounds_for(branching.witness, mistakes) if mistakes <= branching.lower else None
        steps.append(_Step(mistakes, earliest, mistakes if mistakes <= lcl.lower else latest))
    for share, most_seconds in ((0.05, _GLANCE_SECONDS), (1.0, math.inf)):
        unsettled = [step for step in steps if step.earliest != step.latest]
        for index, step in enumerate(unsettled):
            if step.mistakes > 1:
                step.earliest = max(step.earliest, steps[step.mistakes - 2].earliest + 1)
            with time_share(share / (len(unsettled) - index), most_seconds):
                _narrow(ledger, step, width, from_above=share < 1)
    last = min(width, max(_MOST_ROUNDS_SHOWN, *(step.latest or 0 for step in steps), 0))
    return tuple(
        Point(
            rounds,
            max(
                (step.mistakes for step in steps if step.latest is not None and step.latest <= rounds),
                default=0,
            ),
            next((step.mistakes - 1 for step in steps if step.earliest > rounds), len(steps)),
        )
        for rounds in range(1, last + 1)
    )


def _narrow(ledger: Ledger, step: _Step, width: int, from_above: bool) -> None:
    """Witnesses come easily from above, and refutations from below."""
    while time_left() and step.earliest < (step.latest or width + 1):
        rounds = (step.latest or width + 1) - 1 if from_above else step.earliest
        kind = kind_named(f"mistakes:{rounds}")
        ledger.pursue([Goal(kind, step.mistakes)])
        result = ledger.result(kind)
        reached = result.settles(at_least=step.mistakes)
        if reached is None:
            return
        if reached:
            assert isinstance(result.witness, Tree)
            step.latest = _rounds_for(result.witness, step.mistakes)
        else:
            step.earliest = rounds + 1
