"""A learner's runs on realisable labels. One that randomises is charged its expected mistakes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.model.exact import Label
from dimcheck.online.adversaries import Chances
from dimcheck.online.match import chances_of
from dimcheck.online.protocol import Learner
from dimcheck.online.transcript import Round
from dimcheck.structures.trie import Trie

ROUNDING = 1e-9
"""How far apart sums of probabilities may be, and count as equal."""


class Run(NamedTuple):
    """What a learner predicted on the labels of the concept in `row`."""

    sequence: tuple[str, ...]
    row: int
    labels: list[Label]
    predictions: list[Chances]

    @property
    def losses(self) -> list[float]:
        return [1 - chances.get(label, 0.0) for chances, label in zip(self.predictions, self.labels)]

    @property
    def mistakes(self) -> float:
        return math.fsum(self.losses)

    @property
    def is_deterministic(self) -> bool:
        return all(len(chances) == 1 for chances in self.predictions)

    def transcript(self) -> tuple[Round, ...]:
        """A round's prediction is the likeliest one."""
        rounds = enumerate(zip(self.sequence, self.predictions, self.labels, self.losses), 1)
        return tuple(
            Round(
                number, x, chances if len(chances) > 1 else {}, max(chances, key=chances.__getitem__), y, loss
            )
            for number, (x, chances, y, loss) in rounds
        )


class Trials:
    """Plays a learner again and again. `learner` is called before each run."""

    def __init__(self, H: ConceptClass, learner: Callable[[], Learner]) -> None:
        self.H, self._learner = H, learner
        self.rounds = 0
        """How many have been played in all."""

    def run(self, columns: Sequence[int], row: int) -> Run:
        """On the labels of one concept, which must be defined on all the columns."""
        codes = self.H.cells.at(row, columns).tolist()
        return self._play(
            self._names(columns), row, [self.H.labels[x][code] for x, code in zip(columns, codes)]
        )

    def every_labelling(self, columns: Sequence[int]) -> Iterator[Run]:
        """A run for each way in which concepts label the whole sequence.

        Labellings come in the trie's order, so each shares its longest start with the one before.
        """
        trie, sequence, previous = Trie.of(self.H, columns), self._names(columns), None
        labels = [(self.H.labels[column], slot) for column, slot in zip(columns, trie.slots)]
        for row in trie.rows.tolist():
            codes = trie.codes[row].tolist()
            run = self._play(sequence, row, [names[codes[slot]] for names, slot in labels])
            if previous is not None:
                _require_same(run, previous)
            yield (previous := run)

    def confirm(self, run: Run) -> None:
        """Raises InputError unless a second run on the same labels goes the same way."""
        _require_same(self._play(run.sequence, run.row, run.labels), run)

    def _names(self, columns: Sequence[int]) -> tuple[str, ...]:
        return tuple([self.H.instances[column] for column in columns])

    def _play(self, sequence: tuple[str, ...], row: int, labels: list[Label]) -> Run:
        player, predictions = self._learner(), []
        player.start(self.H, sequence)
        for instance, label in zip(sequence, labels):
            check_time()
            predictions.append(chances_of(player.predict(instance)))
            player.update(instance, label)
        self.rounds += len(labels)
        return Run(sequence, row, labels, predictions)


def _require_same(run: Run, earlier: Run) -> None:
    """A learner that draws by itself hides its chances, and its runs bound nothing."""
    for number, (now, then) in enumerate(zip(run.predictions, earlier.predictions), 1):
        if now != then and any(abs(now.get(y, 0) - then.get(y, 0)) > ROUNDING for y in {*now, *then}):
            raise InputError(
                f"the learner's prediction in round {number} is not fixed by the labels before it; `start` "
                "must forget the last run, and `predict` must be deterministic or return each label's "
                "probability"
            )
        if run.labels[number - 1] != earlier.labels[number - 1]:
            return
