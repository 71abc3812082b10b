"""The data of a finite class, and how to look things up in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.limits import MAX_BUNDLED_CELLS
from dimcheck.model.table import Label, Table
from dimcheck.tables.cells import UNDEFINED, Cells, DenseCells, Ints, SparseCells, distinct_rows, refuse_width
from dimcheck.tables.labels import code_type
from dimcheck.tables.point_names import name_among


class Parts(NamedTuple):
    """What a reader finds: the arguments of `CodedTable.from_cells`."""

    cells: Cells
    labels: Sequence[tuple[Label, ...]] | None = None
    instances: Iterable[Any] | None = None
    concepts: Iterable[Any] | None = None
    reading: Mapping[str, Any] | None = None


class CodedTable(Table):
    """A non-empty table of codes with distinct rows, the labels of its codes, and its names."""

    cells: Cells
    instances: tuple[str, ...]
    labels: tuple[tuple[Label, ...], ...]
    """For each column, the label that each code stands for."""
    reading: Mapping[str, Any]
    """The reader's decisions, such as {"header": True}; empty for a class built in Python."""

    @classmethod
    def from_cells(
        cls,
        cells: Cells,
        labels: Sequence[tuple[Label, ...]] | None = None,
        instances: Iterable[Any] | None = None,
        concepts: Iterable[Any] | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> Self:
        """A class from codes. Dense columns must use each of their labels, in the order of `in_order`.

        Sparse cells take no `labels`: every column has 0 and 1.
        """
        self = cls.__new__(cls)
        self._fill(Parts(cells, labels, instances, concepts, reading))
        return self

    def _fill(self, parts: Parts) -> None:
        cells, labels, instances, concepts, reading = parts
        height, width = cells.shape
        refuse_width(width)
        if not height or not width:
            raise InputError(f"the class has no {'instance' if height else 'concept'}")
        self.labels, self.reading = tuple(labels or [(0, 1)] * width), reading or {}
        if isinstance(cells, DenseCells):
            cells = DenseCells(np.ascontiguousarray(cells.codes, code_type(self.label_count)))
        check_time()
        self.instances = checked_names(instances, width, "instance", "x")
        if concepts is not None:
            shared = concepts is instances and height == width
            self._given_names = self.instances if shared else checked_names(concepts, height, "concept", "h")
        self.cells, self._first_equal = distinct_rows(cells)

    @cached_property
    def _given_names(self) -> tuple[str, ...]:
        # Made on first use: for a tall table, default names would outweigh the cells.
        return checked_names(None, len(self._first_equal), "concept", "h")

    @property
    def _is_first(self) -> Any:
        return self._first_equal == np.arange(len(self._first_equal))

    @cached_property
    def concepts(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(compress(self._given_names, self._is_first.tobytes()))

    def __len__(self) -> int:
        return self.cells.shape[0]

    @cached_property
    def codes(self) -> Ints:  # type: ignore[override]
        """The whole table of codes. A large sparse class refuses; use `cells.at` or `cells.columns`."""
        return self.cells.codes

    @property
    def ones(self) -> SparseCells | None:
        """What the checker reads in place of `codes`, as in a SparseTable."""
        return self.cells if isinstance(self.cells, SparseCells) else None

    @cached_property
    def label_count(self) -> int:
        """The most labels that any one column has."""
        return max(map(len, self.labels))

    @cached_property
    def undefined_cells(self) -> int:
        return 0 if isinstance(self.cells, SparseCells) else super().undefined_cells

    @cached_property
    def digest(self) -> str:
        """A sparse class has the hash of its full table, unless that is too large to write out."""
        if not isinstance(cells := self.cells, SparseCells):
            return super().digest
        if len(self) * cells.width > MAX_BUNDLED_CELLS:
            return cells.digest
        codes = cells.columns(np.arange(cells.width))
        labels = [tuple(range(low, high + 1)) for low, high in zip(codes.min(axis=0), codes.max(axis=0))]
        return Table(codes - codes.min(axis=0), labels, self.instances, ()).digest

    def summary(self) -> dict[str, Any]:
        """How the class was read."""
        return {
            "concepts": len(self),
            "instances": len(self.instances),
            "labels": self.label_count,
            "undefined_cells": self.undefined_cells,
            "repeated_rows": len(self._first_equal) - len(self),
            **self.reading,
        }

    @cached_property
    def row_of(self) -> dict[str, int]:
        """The row of each concept's name, the names of repeated rows included."""
        return dict(zip(self._given_names, (np.cumsum(self._is_first) - 1)[self._first_equal].tolist()))

    def instance_index(self, instance: str | int) -> int:
        """The column with this name. An integer that is nobody's name counts columns from 0."""
        return _index(instance, self.column_of, len(self.instances), "instance")

    def concept_index(self, concept: str | int) -> int:
        return _index(concept, self.row_of, len(self), "concept")

    def decode(self, column: int, code: int) -> Label | None:
        return None if code == UNDEFINED else self.labels[column][code]

    def label(self, concept: str | int, instance: str | int) -> Label | None:
        column = self.instance_index(instance)
        return self.decode(column, int(self.cells.at(self.concept_index(concept), column)))

    def codes_at(self, rows: list[int], columns: list[int]) -> Ints:
        return self.cells.at(rows, columns)

    def rows(self) -> list[tuple[Label | None, ...]]:
        return [tuple(self.decode(x, code) for x, code in enumerate(row)) for row in self.codes.tolist()]


def checked_names(given: Iterable[Any] | None, count: int, role: str, prefix: str) -> tuple[str, ...]:
    if given is None:
        return tuple([f"{prefix}{i}" for i in range(count)])
    names = tuple(map(str, given))
    if len(names) != count:
        raise InputError(f"there are {len(names)} names for {count} {role}s")
    if len(set(names)) != count:
        raise InputError(f"the {role} name {Counter(names).most_common(1)[0][0]!r} is repeated")
    return names


def _index(key: str | int, by_name: Mapping[str, int], count: int, role: str) -> int:
    if (name := name_among(by_name, str(key))) in by_name:
        return by_name[name]
    if isinstance(key, int | np.integer) and not isinstance(key, bool) and 0 <= key < count:
        return int(key)
    examples = ", ".join(name for name, _ in zip(by_name, range(3)))
    raise InputError(f"the class has no {role} {key!r}; its {role}s are named like {examples}")
