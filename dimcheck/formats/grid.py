"""A table as its source has it, before anything is dropped, checked or transposed."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.formats.cell_text import cell_label
from dimcheck.formats.options import Options
from dimcheck.limits import MAX_CELLS, MAX_LABELS
from dimcheck.model.exact import Label, exact_value, is_fractional
from dimcheck.tables.cells import Ints
from dimcheck.tables.labels import code_type

_BLOCK_CELLS = 2**16
_REMEMBERED_CELLS = 2**18
LOW_SCORE, HIGH_SCORE = -math.inf, math.inf
"""Under a threshold, these stand for all the fractions on either side of it."""


class Origin(Enum):
    """How far a source says that all of its rows and columns belong to the class."""

    ANY_TABLE = auto()
    """A spreadsheet or a data frame, which may have been kept for another purpose."""
    CONCEPT_TABLE = auto()
    """The same with the heading `concept`."""
    ARRAY = auto()
    """Bare values, as in JSON or a list of rows."""


class Grid(NamedTuple):
    """Cell i of `table` stands for `values[i]`."""

    table: Ints
    values: Sequence[Label | None]
    origin: Origin = Origin.ARRAY
    row_names: Sequence[str] | None = None
    column_names: Sequence[str] | None = None
    row_place: Callable[[int], str] = lambda row: f"row {row + 1}"
    reading: Mapping[str, Any] = MappingProxyType({})
    """The reader's decisions, for the class's summary."""
    doubts: tuple[str, ...] = ()
    """`header` or `names`, if the way the first row or column is spelt leaves that open."""
    has_blanks: bool = False
    marked_as_text: frozenset[Label | None] = frozenset()
    """The labels that an apostrophe vouches for."""
    as_labels: bool = False
    """Whether the source itself says that every value is a label."""


def refuse_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"the table has more than the limit of {MAX_CELLS:,} cells")


def scores_error(examples: str, options: Options) -> InputError:
    return InputError(
        f"the cells look like scores, not labels ({examples}, ...): give {options.advice('threshold', 0.5)}, "
        f"or another number, to cut them into 0 and 1; or {options.advice('as_labels')} to keep each value"
    )


def undefined_marks(options: Options) -> set[Label | None]:
    return {*options.undefined, *map(cell_label, options.undefined)}


def reaches(score: Label, threshold: Label) -> bool | None:
    """Whether the score is the threshold or more, exactly; None for a word."""
    if score in (LOW_SCORE, HIGH_SCORE):
        return score == HIGH_SCORE
    if isinstance(score, float) and isinstance(threshold, float):
        return score >= threshold
    value, least = exact_value(score), exact_value(threshold)
    return None if value is None or least is None else value >= least


class GridBuilder(dict[Any, int]):
    """Collects rows compactly. As a dict, it maps each cell as typed to its label's place in `labels`."""

    def __init__(self, parse: Callable[[Any], Label | None], options: Options) -> None:
        self.labels: dict[Label | None, int] = {0: 0, 1: 1}
        self._parse, self._options, self._marks = parse, options, undefined_marks(options)
        self._rough_threshold: float | None = None
        if options.threshold is not None:
            self.labels |= {LOW_SCORE: 2, HIGH_SCORE: 3}
            with suppress(OverflowError):
                self._rough_threshold = None if self._marks else float(exact_value(options.threshold) or 0)
        self._pending: list[int] = []
        self._blocks: list[Ints] = []
        self._cells = 0

    def __missing__(self, cell: Any) -> int:
        label, threshold = self._parse(cell), self._options.threshold
        if label is not None and threshold is not None and is_fractional(label) and label not in self._marks:
            label = HIGH_SCORE if reaches(label, threshold) else LOW_SCORE
        index = self.labels.setdefault(label, len(self.labels))
        if len(self) < _REMEMBERED_CELLS:
            self[cell] = index
        return index

    def _cut(self, row: Sequence[Any]) -> list[int] | None:
        """A row of plain scores, which seldom repeat and so gain nothing from the dict.

        Rounding keeps the order of a score and the threshold, unless it makes them equal.
        """
        if (threshold := self._rough_threshold) is not None:
            with suppress(ValueError, TypeError, OverflowError):
                scores = list(map(float, row))
                if math.isfinite(sum(scores)) and threshold not in scores:
                    return [2 + (y > threshold) if y % 1 else self[cell] for y, cell in zip(scores, row)]
        return None

    def add(self, row: Sequence[Any]) -> None:
        self._pending.extend(self._cut(row) or map(self.__getitem__, row))
        if len(self._pending) >= _BLOCK_CELLS:
            self._flush()
            if len(self._blocks) == 1 and not (self._options.as_labels or self._options.as_numbers):
                # Known by now, and a large table of scores would first run into a limit.
                scores = [str(y) for y in self.labels if is_fractional(y)]
                if 2 * len(scores) > self._cells:
                    raise scores_error(", ".join(scores[:2]), self._options)

    def _flush(self) -> None:
        check_time()
        if len(self.labels) <= 127:
            self._blocks.append(np.frombuffer(bytes(self._pending), np.int8))
        else:
            self._blocks.append(np.array(self._pending, code_type(len(self.labels))))
        self._cells += len(self._pending)
        self._pending.clear()
        refuse_cells(self._cells)
        if len(self.labels) > MAX_LABELS:
            raise InputError(f"the table has more than the limit of {MAX_LABELS:,} different labels")

    def finish(self, height: int) -> Grid:
        if not height:
            raise InputError("the class has no concept: the table has no rows of labels")
        self._flush()
        table = np.concatenate(self._blocks).reshape(height, self._cells // height)
        self._blocks.clear()
        return Grid(table, list(self.labels))
