"""The adversaries. Each announces its sequence first, and never sees a randomised learner's draw."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import Protocol

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.model.exact import Label
from dimcheck.online.plans import Plan
from dimcheck.online.processes import Independent, Process
from dimcheck.online.protocol import Bound
from dimcheck.tables.cells import UNDEFINED
from dimcheck.tables.point_names import as_tuple

ADVERSARIES = ("forcing", "walk", "coin", "alternating", "random")
Chances = Mapping[Label | None, float]
"""The probability of each prediction."""


class Adversary(Protocol):
    sequence: tuple[str, ...]
    description: str

    def reveal(self, position: int, chances: Chances) -> Label:
        """The label of a round. Position 0 starts a new match."""
        ...

    def guarantee(self, deterministic: bool) -> Bound | None: ...


def least_likely(labels: Sequence[Label], chances: Chances) -> int:
    """The index of the label that is predicted least; the last on a tie."""
    return min(reversed(range(len(labels))), key=lambda index: chances.get(labels[index], 0))


class TreeAdversary:
    """Descends a plan: `forcing` against the prediction at each fork, `walk` to a uniformly random leaf.

    If there are more rounds than the plan has instances, it asks them again.
    """

    def __init__(self, plan: Plan, rounds: int | None, forcing: bool, seed: int = 0) -> None:
        self._plan, self._forcing = plan, forcing
        self.sequence = tuple(islice(cycle(plan.sequence), rounds or len(plan.sequence)))
        forks = f"{plan.forks:,} fork{'s' * (plan.forks != 1)}"
        self.description = f"{'forcing' if forcing else 'walk'}, through {forks} of {plan.origin}"
        self.leaf = random.Random(f"walk {seed}").getrandbits(plan.forks)

    def reveal(self, position: int, chances: Chances) -> Label:
        plan = self._plan
        if not position:
            self.path: list[int] = []
            self.revealed: list[Label] = []
        if position >= len(plan.sequence):
            return self.revealed[position % len(plan.sequence)]
        if len(self.path) < plan.forks and plan.turn(self.path) == position:
            labels = plan.labels(self.path)
            self.path.append(
                least_likely(labels, chances) if self._forcing else self.leaf >> len(self.path) & 1
            )
            self.revealed.append(labels[self.path[-1]])
        else:
            self.revealed.append(plan.settled(self.path, position))
        return self.revealed[-1]

    def guarantee(self, deterministic: bool) -> Bound:
        fewest, mean = self._plan.forks_within(len(self.sequence))
        if not self._forcing:
            return Bound(
                "average mistakes", mean / 2, "half the forks, over all walks; one run may have fewer"
            )
        if deterministic:
            return Bound("mistakes", fewest, "one at every fork")
        return Bound("expected mistakes", fewest / 2, "half of one at every fork")


class RepeatingAdversary:
    """One instance in every round, and two of its labels: by a fair `coin`, or `alternating`."""

    def __init__(
        self, instance: str, labels: tuple[Label, Label], rounds: int, coin: bool, seed: int
    ) -> None:
        self.sequence, self._labels, self._coin, self._seed = (instance,) * rounds, labels, coin, seed
        self.description = (
            f"{'coin' if coin else 'alternating'}, {labels[0]} or {labels[1]} at {as_tuple(instance)}"
        )

    def reveal(self, position: int, chances: Chances) -> Label:
        if not position:
            self._rng, self._first = random.Random(f"coin {self._seed}"), least_likely(self._labels, chances)
        return self._labels[self._rng.getrandbits(1) if self._coin else (self._first + position) % 2]

    def guarantee(self, deterministic: bool) -> Bound | None:
        if not self._coin:
            return None
        return Bound(
            "average regret",
            math.sqrt(len(self.sequence) / 8),
            "sqrt(T/8), over all coin flips; one run may have less",
        )


def disputed_instance(H: ConceptClass) -> tuple[str, tuple[Label, Label]]:
    """The first instance at which concepts differ, and its first two labels."""
    for column, labels in enumerate(H.labels):
        check_time()
        if len(labels) > 1 and np.ptp(H.cells.columns([column])):
            return H.instances[column], (labels[0], labels[1])
    raise InputError("this adversary needs an instance with two labels, and the class has none")


class ScriptedAdversary:
    """Labels that are fixed in advance."""

    def __init__(self, examples: Sequence[tuple[str, Label]], description: str) -> None:
        self.sequence, self.description = tuple(instance for instance, _ in examples), description
        self._labels = [label for _, label in examples]

    def reveal(self, position: int, chances: Chances) -> Label:
        return self._labels[position]

    def guarantee(self, deterministic: bool) -> None:
        return None


def random_script(
    H: ConceptClass, rounds: int, process: Process | None, target: str | int | None, noise: float, seed: int
) -> tuple[ScriptedAdversary, Process]:
    """Instances from a process, and the target's labels, each replaced by another with probability `noise`.

    By default the target is random, and the draws are uniform over the instances where it is defined.
    """
    if not 0 <= noise <= 1:
        raise InputError(f"noise is a probability from 0 to 1, not {noise}")
    rng, everywhere = random.Random(f"random {seed}"), np.arange(len(H.instances))
    rows = np.arange(len(H)) if target is None else np.array([H.concept_index(target)])
    if H.undefined_cells:
        support = everywhere if process is None else [H.column_of[instance] for instance in process.support]
        defined = H.cells.at(rows[:, np.newaxis], support) != UNDEFINED
        rows = rows[defined.any(axis=1) if process is None else defined.all(axis=1)]
        if not len(rows):
            who = "no concept is" if target is None else f"the target {target!r} is not"
            raise InputError(f"{who} defined at every instance that may be drawn")
    row = int(rows[rng.randrange(len(rows))])
    codes = H.cells.at(row, everywhere).tolist()
    process = process or Independent([x for x, code in zip(H.instances, codes) if code != UNDEFINED])
    examples = []
    for instance in process.draw(rng, rounds, ()):
        column = H.column_of[instance]
        labels, code = H.labels[column], codes[column]
        if rng.random() < noise and len(labels) > 1:
            code = (code + rng.randrange(1, len(labels))) % len(labels)
        examples.append((instance, labels[code]))
    noisy = f", with noise {noise:g}" if noise else ""
    description = f"random instances, labelled by {as_tuple(H.concepts[row])}{noisy}"
    return ScriptedAdversary(examples, description), process
