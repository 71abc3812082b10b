"""From a file's rows of values to a class: the steps that every table format shares."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from dimcheck.classes.cells import DenseCells, Ints
from dimcheck.classes.labels import Encoded, Label, code_type, encode_indexed
from dimcheck.classes.readers import vetting
from dimcheck.classes.readers.cell_text import cell_label
from dimcheck.classes.readers.options import Options
from dimcheck.classes.readers.source import shown
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.limits import MAX_CELLS, MAX_LABELS
from dimcheck.runtime.deadline import check_time

_BLOCK_CELLS = 2**16
_REMEMBERED_CELLS = 2**18


def refuse_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"the table has more than the limit of {MAX_CELLS:,} cells")


def label_rule(options: Options) -> Callable[[Label | None], Label | None]:
    """What --undefined and --threshold do to a label."""
    marks = {*options.undefined, *map(cell_label, options.undefined)}

    def rule(label: Label | None) -> Label | None:
        if label is None or label in marks:
            return None
        if options.threshold is None or isinstance(label, str):
            return label
        return int(label >= options.threshold)

    return rule


class GridBuilder(dict[Any, int]):
    """Collects rows compactly. As a dict, it maps each cell as typed to its label's place in `labels`."""

    def __init__(self, parse: Callable[[Any], Label | None], options: Options) -> None:
        self.labels: dict[Label | None, int] = {0: 0, 1: 1}
        self._parse, self._rule = parse, label_rule(options)
        self._watch_scores = options.threshold is None and not options.as_labels
        self._threshold = None if options.undefined else options.threshold
        self._pending: list[int] = []
        self._blocks: list[Ints] = []
        self._cells = 0

    def __missing__(self, cell: Any) -> int:
        index = self.labels.setdefault(self._rule(self._parse(cell)), len(self.labels))
        if len(self) < _REMEMBERED_CELLS:
            self[cell] = index
        return index

    def _cut(self, row: Sequence[Any]) -> list[bool] | None:
        """The labels of a row of plain scores, which seldom repeat and so gain nothing from the dict."""
        if self._threshold is not None:
            with suppress(ValueError, TypeError, OverflowError):
                scores = list(map(float, row))
                if math.isfinite(sum(scores)):
                    return [score >= self._threshold for score in scores]
        return None

    def add(self, row: Sequence[Any]) -> None:
        self._pending.extend(self._cut(row) or map(self.__getitem__, row))
        if len(self._pending) >= _BLOCK_CELLS:
            self._flush()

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
        if self._watch_scores and len(self._blocks) == 1:
            vetting.refuse_scores(self.labels, self._cells)

    def finish(self, height: int) -> tuple[Ints, list[Label | None]]:
        """The table, and the label that each number in it stands for."""
        if not height:
            raise InputError("the table has no rows of labels")
        self._flush()
        table = np.concatenate(self._blocks).reshape(height, self._cells // height)
        self._blocks.clear()
        return table, list(self.labels)


def checked_names(names: Sequence[str], place: Callable[[int], str]) -> Sequence[str]:
    """The names, if none is empty or repeated."""
    distinct = set(names)
    if len(distinct) < len(names) or "" in distinct:
        first_at: dict[str, int] = {}
        for index, name in enumerate(names):
            if not name:
                raise InputError(f"{place(index)}: a name is missing")
            if first_at.setdefault(name, index) != index:
                raise InputError(f"{place(index)}: the name {shown(name)} repeats {place(first_at[name])}")
    return names


def _missing_words(encoded: Encoded, values: Sequence[Label | None]) -> set[Label | None]:
    """Words such as NA that stand in no column with other words, and so cannot be meant as labels."""
    missing: set[Label | None] = {value for value in values if value in vetting.MISSING_WORDS}
    for labels in set(encoded[1]) if missing else ():
        if any(isinstance(label, str) and label not in vetting.MISSING_WORDS for label in labels):
            missing -= set(labels)
    return missing


def class_of_grid(
    table: Ints,
    values: Sequence[Label | None],
    row_names: Sequence[str] | None,
    column_names: Sequence[str] | None,
    row_place: Callable[[int], str],
    options: Options,
    reading: Mapping[str, Any],
) -> ConceptClass:
    """The class of a table as the file has it, in which cell i stands for `values[i]`."""
    transposed, cut = options.concepts == "columns", options.threshold is not None
    if not table.size:
        raise InputError("the table has no labels")

    def place(row: int, column: int) -> str:
        row, column = (column, row) if transposed else (row, column)
        return f"{row_place(row)}, column {shown(column_names[column]) if column_names else column + 1}"

    oriented = table.T if transposed else table
    encoded = encode_indexed(oriented, values)
    if options.is_delimited and (missing := _missing_words(encoded, values)):
        values = [None if value in missing else value for value in values]
        encoded = encode_indexed(oriented, values)
    if not options.as_labels:
        vetting.refuse_scores(values, table.size)
        last_name = row_names[-1] if row_names else values[table[-1, 0]]
        vetting.vet_summary(table, values, last_name, row_place(len(table) - 1))
        if column_names:
            vetting.vet_summary(table.T, values, column_names[-1], "the last column")
        vetting.vet_labels(encoded, place, options)
        if any(isinstance(value, str) for value in values):
            vetting.vet_first_row(encode_indexed(table[:1000, :50], values), lambda row, _: row_place(row))
    notes = {**reading, **({"transposed": True} if transposed else {})}
    notes |= {"threshold": options.threshold} if cut else {}
    instances, concepts = (row_names, column_names) if transposed else (column_names, row_names)
    return ConceptClass.from_cells(DenseCells(encoded[0]), encoded[1], instances, concepts, notes)
