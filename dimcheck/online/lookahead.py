"""What a learner is told, when one table cannot hold the class on the whole sequence."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.model.exact import Label
from dimcheck.model.formulas.traces import NoTable
from dimcheck.online.protocol import Bound, BuiltInLearner, NoConceptLeft
from dimcheck.online.stages import Briefing, Fitting, Stage, Told
from dimcheck.online.version_spaces import VersionSpaces
from dimcheck.runtime.progress import report

_ROWS_PER_INSTANCE = 4
_SPARE_ROWS = 500


class Lookahead(Briefing):
    """Tells the concepts that fit the labels so far, on the instances up to a horizon.

    Where that table would have too many rows, fewer instances are seen, and half of those are played.
    """

    def __init__(
        self, spaces: VersionSpaces, instance: Callable[[int], str], rounds: int, rows: int = 0
    ) -> None:
        self._spaces, self._instance, self._rounds, self._rows = spaces, instance, rounds, rows
        self._was_cut, self.is_partial = False, isinstance(spaces.H, SymbolicClass) and spaces.H.is_partial

    def horizon(self, position: int) -> tuple[int, int]:
        """After how many rounds a learner is started afresh, and how many it sees."""
        return self._rounds, self._rounds

    def _table(self, labels: Sequence[Label], sequence: tuple[str, ...], rows: int) -> ConceptClass:
        report(f"listing the labellings from round {len(labels) + 1:,}")
        examples = tuple(zip(map(self._instance, range(len(labels))), labels))
        if (table := self._spaces.table(examples, sequence, rows)) is None:
            raise NoConceptLeft
        return table

    def stages(self, labels: Sequence[Label]) -> Iterator[tuple[Stage, int]]:
        reach, rows = math.inf, self._rows
        while (position := len(labels)) < self._rounds:
            end, seen = self.horizon(position)
            sequence = tuple(map(self._instance, range(position, int(min(seen, position + reach)))))
            most = max(rows, _SPARE_ROWS + _ROWS_PER_INSTANCE * len(sequence))
            try:
                table = self._table(labels, sequence, most)
            except NoTable as error:
                if len(sequence) == 1:
                    raise InputError(f"round {position + 1:,} gives no table: {error}") from None
                reach, rows, self._was_cut = math.isqrt(len(sequence)), 0, True
                continue
            if position + len(sequence) < seen:
                end = min(end, position + (len(sequence) + 1) // 2)
            yield Stage(table, sequence), min(end, self._rounds) - (start := position)
            # At worst, twice the instances square the rows. Where they are far from a cube, they seldom do.
            if len(table) <= max(math.isqrt(most), len(sequence)):
                reach *= 2
        if not all(map(Fitting(table).observe, sequence, labels[start:])):
            with suppress(NoTable):  # The last label was a surprise, so nothing has checked it yet.
                self._table(labels, (self._instance(0),), 0)


class WholeSequence(Lookahead):
    """For a sequence that is known to its end."""

    @property
    def note(self) -> str:
        if self._was_cut:
            return (
                "no table holds every labelling, so learners see only some instances ahead, and get no bound"
            )
        note = "the labels have no end, so learners start afresh after a label that their table lacks"
        return note + "; no bound is known on how often" * (self._spaces.most_surprises == math.inf)

    def bound(self, learner: BuiltInLearner, played: Sequence[Told]) -> Bound | None:
        """It is known before the first round."""
        first, surprises, rows = played[0].bound, self._spaces.most_surprises, self._spaces.most_rows
        if self._was_cut or first is None or first.measure != "mistakes" or surprises == math.inf:
            return None
        if not surprises:
            return first
        first_most = min(first.value, len(played[0].stage.H) - 1)
        later = min(learner.most_mistakes(rows.bit_length() - 1, self._rounds), rows - 1)
        new = f"{surprises} new label{'s' * (surprises != 1)}"
        reason = f"{first_most:.4g} on its first table, and {1 + later:.4g} for each of at most {new}"
        return Bound("mistakes", min(first_most + surprises * (1 + later), self._rounds), reason)


class Doubling(Lookahead):
    """For a sequence without end."""

    def horizon(self, position: int) -> tuple[int, int]:
        start = 1 << (position + 1).bit_length() - 1
        return 2 * start - 1, 4 * start - 1

    @property
    def note(self) -> str:
        fewer = ", or fewer where those have too many labellings" * self._was_cut
        return f"learners start afresh in rounds t = 1, 2, 4, 8, ..., and see as far as round 4t - 1{fewer}"

    def bound(self, learner: BuiltInLearner, played: Sequence[Told]) -> Bound | None:
        """A mistake always loses a row. A universal bound may depend on the labels."""
        total = 0.0
        for stage, rounds, bound, was_surprised in played:
            if bound is None or bound.measure != "mistakes":
                return None
            total += min(rounds, min(bound.value, len(stage.H) - 1) + was_surprised)
        return Bound(
            "mistakes", total, "the sum of its bounds at each start, given this run's labels until then"
        )
