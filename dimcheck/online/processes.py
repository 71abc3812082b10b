"""Laws of the instance sequence."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Protocol

from dimcheck.errors import InputError


class Process(Protocol):
    """A law over sequences of instances' names."""

    @property
    def support(self) -> Sequence[str]:
        """Every instance that may be drawn."""
        ...

    def draw(self, rng: random.Random, count: int, history: Sequence[str]) -> list[str]:
        """The next `count` instances after this history."""
        ...


class Independent:
    """Independent draws: uniform over a list of instances, or in proportion to a weight for each.

    >>> Independent({"a": 1, "b": 0}).draw(random.Random(0), 3, [])
    ['a', 'a', 'a']
    """

    def __init__(self, weights: Mapping[str, float] | Sequence[str]) -> None:
        given = weights if isinstance(weights, Mapping) else dict.fromkeys(weights, 1.0)
        for instance, weight in given.items():
            if not 0 <= weight < math.inf:
                raise InputError(f"the probability of {instance!r} is {weight}, and must be 0 or more")
        self.support = [str(instance) for instance, weight in given.items() if weight]
        self._cumulative = list(accumulate(float(weight) for weight in given.values() if weight))
        if not self.support or self._cumulative[-1] == math.inf:
            raise InputError("the probabilities of the instances must have a positive, finite sum")

    def draw(self, rng: random.Random, count: int, history: Sequence[str]) -> list[str]:
        return rng.choices(self.support, cum_weights=self._cumulative, k=count)


class Markov:
    """A chain with weights for the step from each instance. By default it starts at a uniform one."""

    def __init__(
        self, transitions: Mapping[str, Mapping[str, float]], initial: Mapping[str, float] | None = None
    ) -> None:
        self._steps = {str(instance): Independent(step) for instance, step in transitions.items()}
        self._initial = Independent(self.support if initial is None else initial)
        for law in (self._initial, *self._steps.values()):
            for instance in law.support:
                self._step_from(instance)

    @classmethod
    def along(cls, instances: Sequence[str]) -> Markov:
        """The walk that stays, or moves to either neighbour in this list, with equal probability."""
        return cls({x: dict.fromkeys(instances[max(i - 1, 0) : i + 2], 1) for i, x in enumerate(instances)})

    @property
    def support(self) -> list[str]:
        return list(self._steps)

    def _step_from(self, instance: str) -> Independent:
        if instance not in self._steps:
            raise InputError(f"the Markov chain reaches {instance!r} and has no step from it")
        return self._steps[instance]

    def draw(self, rng: random.Random, count: int, history: Sequence[str]) -> list[str]:
        drawn = list(history[-1:])
        for _ in range(count):
            drawn += (self._step_from(drawn[-1]) if drawn else self._initial).draw(rng, 1, ())
        return drawn[len(drawn) - count :]
