"""A deterministic learner's worst labelling of a sequence, by playing every realisable one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dimcheck.classes.labels import Label
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.online.match import chances_of
from dimcheck.online.protocol import Learner
from dimcheck.online.transcript import Round
from dimcheck.runtime.deadline import check_time
from dimcheck.structures.trie import Trie


@dataclass(frozen=True)
class Labelling:
    concept: str
    transcript: tuple[Round, ...]

    @property
    def mistakes(self) -> int:
        return sum(played.mistake for played in self.transcript)


def labellings_played(
    H: ConceptClass, learner: Callable[[], Learner], sequence: Sequence[str]
) -> Iterator[Labelling]:
    """A run for each way in which concepts label the whole sequence. `learner` is called before each.

    Labellings come in the trie's order, so each shares its longest start with the one before. On that
    start a deterministic learner must predict as it did then.
    """
    columns = [H.column_of[instance] for instance in sequence]
    trie = Trie.of(H, columns)
    previous: list[Round] = []
    for leaf in range(trie.leaf_count):
        player, rounds, retracing = learner(), [], bool(previous)
        player.start(H, tuple(sequence))
        for position, (instance, column) in enumerate(zip(sequence, columns)):
            check_time()
            guess, *others = chances_of(player.predict(instance))
            if others or (retracing and guess != previous[position].prediction):
                raise InputError(
                    f"the learner's prediction in round {position + 1} is not fixed by the labels before it; "
                    "it must be deterministic, and `start` must forget the last run"
                )
            label: Label = H.labels[column][trie.code(leaf, position)]
            retracing = retracing and label == previous[position].label
            rounds.append(Round(position + 1, instance, {}, guess, label, float(guess != label)))
            player.update(instance, label)
        previous = rounds
        yield Labelling(H.concepts[trie.rows[leaf]], tuple(rounds))
