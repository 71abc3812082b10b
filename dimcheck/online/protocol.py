"""What a learner is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from dimcheck.classes.table import ConceptClass
from dimcheck.model.exact import Label
from dimcheck.structures.answers import Record

Prediction = Label | None | Mapping[Label | None, float]
"""A label, None to abstain (always a mistake), or for a randomised learner each label's probability."""


@runtime_checkable
class Learner(Protocol):
    """Is told the class and the sequence; then, round by round, predicts and only then sees the label.

    An instance comes as its name, and `H.instance_value(name)` is what it stands for.
    After `predict`, a learner may hold in `weights` a number for each label, for the transcript.
    """

    def start(self, H: ConceptClass, sequence: Sequence[str]) -> None:
        """Forgets any earlier run. `sequence` names the instances of all rounds."""
        ...

    def predict(self, instance: str) -> Prediction: ...

    def update(self, instance: str, label: Label) -> None: ...


Measure = Literal["mistakes", "expected mistakes", "expected regret", "average mistakes", "average regret"]
"""An expected number is a mean over the learner's own draws, on the labels of this run. An average is a
mean over all the runs that a random adversary or process may bring, and does not bound any one of them."""


@dataclass(frozen=True)
class Bound(Record):
    """A proved bound on a match."""

    advice = ".value"
    measure: Measure
    value: float
    reason: str


class NoConceptLeft(Exception):
    """A learner that needs a concept to fit the labels has none."""


class BuiltInLearner:
    """The part of a learner that speaks names and labels. Subclasses work with columns and codes."""

    name: str
    weights: Mapping[Label | None, float]
    note = ""
    """What else happened in the last round."""
    _told: tuple[ConceptClass, Sequence[str]] | None = None

    def start(self, H: ConceptClass, sequence: Sequence[str]) -> None:
        if self._told != (H, sequence := tuple(sequence)):
            self._told = None
            self.H, self.columns = H, [H.column_of[instance] for instance in sequence]
            self._prepare()
            self._told = H, sequence
        self.position = 0
        self._reset()

    def predict(self, instance: str) -> Prediction:
        column = self.H.column_of[instance]
        choice, weights = self._choose(column)
        self.weights = {self.H.decode(column, code): weight for code, weight in weights.items()}
        if choice is None:
            return self.weights
        return self.H.decode(column, choice)

    def update(self, instance: str, label: Label) -> None:
        column = self.H.column_of[instance]
        labels = self.H.labels[column]
        self.note = ""
        self._observe(column, labels.index(label) if label in labels else len(labels))
        self.position += 1

    def guarantee(self) -> Bound | None:
        """What is proved of a whole run on this sequence. Ask after the last round."""
        return None

    def most_mistakes(self, levels: int, rounds: int) -> float:
        """If `guarantee` is about mistakes, its most for a table with fewer than 2^(levels + 1) rows.

        A learner whose guarantee can exceed log2 of the rows must override this.
        """
        return levels

    def _prepare(self) -> None:
        """The work that depends on the class and the sequence alone, which later runs on them share."""

    def _reset(self) -> None:
        raise NotImplementedError

    def _choose(self, column: int) -> tuple[int | None, Mapping[int, float]]:
        """The predicted code and each code's weight; or None, and the probabilities to predict by."""
        raise NotImplementedError

    def _observe(self, column: int, code: int) -> None:
        """A label that no concept has at this column comes as a code past the column's last."""
        raise NotImplementedError


def first_highest(weights: Mapping[int, float]) -> int:
    """The code of the highest weight; ties go to the lowest code."""
    if not weights:
        raise NoConceptLeft
    return max(sorted(weights), key=weights.__getitem__)
