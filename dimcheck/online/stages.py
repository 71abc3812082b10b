"""What a learner is told: a table and a sequence, once or several times in a match."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.model.exact import Label
from dimcheck.online.protocol import Bound, BuiltInLearner
from dimcheck.tables.cells import UNDEFINED


class Stage(NamedTuple):
    """What a learner is started on."""

    H: ConceptClass
    sequence: tuple[str, ...]
    is_whole: bool = True
    """Whether the table has all that the class can do there, so that a learner's bound holds for it."""


class Told(NamedTuple):
    """A stage that was played: for how long, what the learner promised, and whether it met a surprise."""

    stage: Stage
    rounds: int
    bound: Bound | None
    was_surprised: bool


class Briefing:
    """Stages that depend on the labels so far. Some concept must give those."""

    is_partial = False

    @property
    def note(self) -> str:
        """What learners were told."""
        raise NotImplementedError

    def stages(self, labels: Sequence[Label]) -> Iterator[tuple[Stage, int]]:
        """Each with the most rounds to play on it. `labels` grows as they are played."""
        raise NotImplementedError

    def bound(self, learner: BuiltInLearner, played: Sequence[Told]) -> Bound | None:
        return None


Stages = Sequence[Stage] | Briefing


class Fitting:
    """The rows of a table that agree with some labels."""

    def __init__(self, H: ConceptClass) -> None:
        self._H, self.rows = H, np.arange(len(H))

    def labels(self, instance: str) -> list[Label]:
        column = self._H.column_of[instance]
        codes = np.unique(self._H.cells.at(self.rows, column)).tolist()
        return [self._H.labels[column][code] for code in codes if code != UNDEFINED]

    def observe(self, instance: str, label: Label) -> bool:
        """Returns whether any row is left."""
        labels = self._H.labels[column := self._H.column_of[instance]]
        code = labels.index(label) if label in labels else len(labels)
        self.rows = self.rows[self._H.cells.at(self.rows, column) == code]
        return bool(len(self.rows))
