"""A joint law of labelled instances: a strategy of the adversary in the dual game."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.model.exact import Label
from dimcheck.online.regret.payoffs import Level, expected_maximum
from dimcheck.online.regret.scores import unique_rows
from dimcheck.tables.labels import as_label, code_type

History = tuple[Label, ...]
_MOST_LISTED = 1 << 16
_MOST_WEIGHT = 10**12


class Draw(NamedTuple):
    """One round: the instance, and the chance of each label."""

    instance: str
    chances: dict[Label, Fraction]


class Law:
    """In each round, the labels so far fix the instance and the chances of its labels.

    >>> copy = Law.from_rule(2, lambda past: ("x0", past or [0, 1]))
    >>> copy.paths()
    {(0, 0): Fraction(1, 2), (1, 1): Fraction(1, 2)}
    """

    def __init__(self, levels: Sequence[Level], instances: Sequence[str], labels: Sequence[History]) -> None:
        """The levels' instances and codes are places in `instances` and in their `labels`."""
        used = np.unique(np.concatenate([level.instances for level in levels]))
        self._levels = [level._replace(instances=np.searchsorted(used, level.instances)) for level in levels]
        self._instances = [instances[x] for x in used.tolist()]
        self._labels = [labels[x] for x in used.tolist()]
        self.rounds = len(levels)

    @classmethod
    def from_rule(cls, rounds: int, rule: Callable[[History], tuple[Any, Iterable[Any]]]) -> Law:
        """`rule(labels so far)` gives an instance's name, and equally likely labels or a weight for each."""
        if rounds < 1:
            raise InputError(f"a law needs at least one round, not {rounds}")
        known: dict[str, tuple[int, dict[Label, int]]] = {}
        histories: list[History] = [()]
        levels = []
        for _ in range(rounds):
            steps, outcomes, longer = [], [], list[History]()
            for past in histories:
                instance, offered = rule(past)
                place, codes = known.setdefault(str(instance), (len(known), {}))
                weights = _whole_weights(offered)
                steps.append((place, len(weights)))
                for label, weight in weights.items():
                    outcomes.append((codes.setdefault(label, len(codes)), weight, len(longer)))
                    longer.append((*past, label))
                _refuse_long_list(len(longer))
            levels.append(Level(*np.array(steps).T, *np.array(outcomes).T))
            histories = longer
        return cls(levels, list(known), [tuple(codes) for _, codes in known.values()])

    def __repr__(self) -> str:
        return f"<Law: {self.rounds} round{'s' * (self.rounds > 1)}>"

    def _step(self, level: Level, step: int, start: int) -> tuple[Draw, list[int]]:
        x, run = int(level.instances[step]), slice(start, start + int(level.sizes[step]))
        weights = level.weights[run].tolist()
        total = sum(weights)
        chances = {self._labels[x][y]: Fraction(w, total) for y, w in zip(level.codes[run].tolist(), weights)}
        return Draw(self._instances[x], chances), level.following[run].tolist()

    def after(self, *labels: Any) -> Draw:
        """The round that follows these labels."""
        if len(labels) >= self.rounds:
            raise InputError(f"the law ends with round {self.rounds}")
        step = 0
        for level, label in zip(self._levels, labels):
            draw, following = self._step(level, step, int(level.sizes[:step].sum()))
            if (label := as_label(label)) not in draw.chances:
                raise InputError(f"the law never gives the labels {labels}")
            step = following[list(draw.chances).index(label)]
        level = self._levels[len(labels)]
        return self._step(level, step, int(level.sizes[:step].sum()))[0]

    def _paths(self) -> list[tuple[History, Fraction, tuple[Draw, ...]]]:
        paths: list[tuple[History, Fraction, tuple[Draw, ...], int]] = [((), Fraction(1), (), 0)]
        for level in self._levels:
            _refuse_long_list(int(level.sizes[[path[-1] for path in paths]].sum()))
            starts, shorter, paths = level.starts.tolist(), paths, []
            for past, chance, draws, step in shorter:
                draw, following = self._step(level, step, starts[step])
                for (label, p), then in zip(draw.chances.items(), following):
                    paths.append(((*past, label), chance * p, (*draws, draw), then))
        return [path[:3] for path in paths]

    def paths(self) -> dict[History, Fraction]:
        """The chance of each sequence of labels."""
        return {labels: chance for labels, chance, _ in self._paths()}

    def with_ghosts(self) -> dict[tuple[History, History], Fraction]:
        """The joint law of the labels and their ghosts. A ghost is a second draw, given the real past."""
        paths = self._paths()
        _refuse_long_list(sum(math.prod(len(draw.chances) for draw in draws) for *_, draws in paths))
        return {
            (labels, ghosts): chance * math.prod(draw.chances[y] for draw, y in zip(draws, ghosts))
            for labels, chance, draws in paths
            for ghosts in product(*(draw.chances for draw in draws))
        }

    def regret_per_round(self, H: ConceptClass) -> Fraction:
        """The dual game's payoff: the expected regret of predicting the likeliest label, over the rounds."""
        return self._mean(H, centred=False)

    def martingale_term_per_round(self, H: ConceptClass) -> Fraction:
        """E max_h sum_t (h's risk given the past - h's loss), over the rounds."""
        return self._mean(H, centred=True)

    def _mean(self, H: ConceptClass, centred: bool) -> Fraction:
        if not isinstance(H, ConceptClass):
            raise InputError("a law is evaluated on a table; make one with dimcheck.load or ConceptClass")
        columns = list(map(H.instance_index, self._instances))
        table = np.empty((len(columns), len(H)), code_type(max(map(len, self._labels))))
        for row, codes, column, labels in zip(table, H.cells.columns(columns).T, columns, self._labels):
            code_of = {label: code for code, label in enumerate(labels)}
            # The last entry is that of an undefined cell, which is always wrong.
            row[:] = np.array([*(code_of.get(label, -1) for label in H.labels[column]), -1])[codes]
        return expected_maximum(self._levels, table, centred) / self.rounds

    def to_json(self) -> list[dict[str, Any]] | None:
        """The steps, the first round's first; `next` is a place in the list. None if they are too many."""
        ends = list(accumulate(len(level.sizes) for level in self._levels))
        if ends[-1] > _MOST_LISTED:
            return None
        listed = []
        for turn, (level, end) in enumerate(zip(self._levels, ends), 1):
            for step, start in enumerate(level.starts.tolist()):
                draw, following = self._step(level, step, start)
                outcomes = [
                    {"label": label, "chance": str(p), "next": end + then if turn < self.rounds else None}
                    for (label, p), then in zip(draw.chances.items(), following)
                ]
                listed.append({"round": turn, "instance": draw.instance, "outcomes": outcomes})
        return listed


def fair_coins(H: ConceptClass, tree: Sequence[int]) -> Law:
    """The law that descends a tree of a binary class's columns. Equal subtrees share their steps."""
    nodes, levels = np.asarray(tree), []
    below = np.zeros(len(tree) + 1, np.int64)
    for depth in reversed(range(len(tree).bit_length())):
        columns = nodes[(1 << depth) - 1 : (2 << depth) - 1]
        steps, below = unique_rows(np.column_stack([columns, below.reshape(-1, 2)]))
        sizes = np.array([len(H.labels[column]) for column in steps[:, 0].tolist()])
        owners, codes = np.nonzero(np.arange(2) < sizes[:, np.newaxis])
        levels.append(Level(steps[:, 0], sizes, codes, np.ones_like(codes), steps[owners, 1 + codes]))
    return Law(levels[::-1], H.instances, H.labels)


def _refuse_long_list(count: int) -> None:
    if count > _MOST_LISTED:
        raise InputError(f"the law has more than {_MOST_LISTED:,} paths, which are too many to list")


def _whole_weights(offered: Iterable[Any]) -> dict[Label, int]:
    weights: dict[Label, Fraction] = {}
    for value, given in offered.items() if isinstance(offered, Mapping) else ((y, 1) for y in offered):
        try:
            weight = Fraction(str(given))
        except (ValueError, ZeroDivisionError):
            raise InputError(f"the weight {given!r} is not a rational number") from None
        if (label := as_label(value)) is None or weight < 0:
            raise InputError(f"a law cannot give the label {value!r} the weight {given}")
        if weight:
            weights[label] = weights.get(label, 0) + weight
    if not (total := sum(weights.values())):
        raise InputError("a law needs a label of positive weight in every round")
    scale = math.lcm(*((weight / total).denominator for weight in weights.values()))
    if scale > _MOST_WEIGHT:
        raise InputError("the chances have too many digits for exact arithmetic; give them as Fractions")
    return {label: int(weight / total * scale) for label, weight in weights.items()}
