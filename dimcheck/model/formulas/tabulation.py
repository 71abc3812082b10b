"""The table of a formula that has finitely many labellings. Trusted code.

The formula alone fixes its cells and their order, whatever points z3 picks, so that a proof about the table
fits it wherever it is built. Which shape it takes follows from the limits here, so certificates rely on them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import InputError
from ..exact import exact_value
from ..table import Label, Table
from .formula_class import FormulaClass
from .grid import Coded
from .listing import Points, every_point, fewest_points
from .space import Point, Space
from .traces import NoTable, Traces, cells, first_rows, traces_of

MAX_EVALUATED_CELLS = 2**24
MAX_FIXED_POINTS = 1024
MAX_TRACES = 5000
MAX_SOLVED_CELLS = 2**21


class FormulaTable(Table):
    """A row for each labelling, in lexicographic order, and a column for each instance, in order of value.

    If `is_merged`, the instances are too many, and a column stands for all that have its labels. Any name of
    a concept or an instance finds its row or column, by evaluating the formula.
    """

    def __init__(self, H: FormulaClass) -> None:
        self._H, self.digest = H, H.digest
        concepts, instances, (written, codes), self.is_merged = _evaluated(H)
        defined = [y for y in written if y is not None]
        if any((exact_value(y) is None) != isinstance(H.value_of(y), str) for y in defined if type(y) is str):
            raise NoTable("a label is irrational, or too long for a table to hold as a number")
        labels = [None, *sorted(defined, key=lambda y: (isinstance(y, str), y))]
        rank = {label: place for place, label in enumerate(labels)}
        ranks = np.array([rank[y] for y in written], np.min_scalar_type(len(labels)))[codes]
        columns = first_rows(ranks.T) if self.is_merged else list(range(len(instances)))
        rows = first_rows(ranks := ranks[:, columns])
        self._concepts, self._instances = [concepts[h] for h in rows], [instances[x] for x in columns]
        self.codes, self.labels = _by_column(ranks[rows], labels)
        self.concepts = _names(H.concept_space, self._concepts)
        self.instances = _names(H.instance_space, self._instances)

    @cached_property
    def row_of(self) -> Any:
        return _Places(self.concepts, self._row_named)

    @cached_property
    def column_of(self) -> Any:
        return _Places(self.instances, self._column_named)

    def _row_named(self, name: str) -> int:
        (trace,) = traces_of(self._H, [self._H.concept_space.point(name)], self._instances)
        row = [-1 if y is None else own.index(y) for y, own in zip(trace, self.labels)]
        return int(np.flatnonzero((self.codes == row).all(axis=1))[0])

    def _column_named(self, name: str) -> int:
        point = self._H.instance_space.point(name)
        if not self.is_merged:
            return self._instances.index(point)
        (trace,) = traces_of(self._H, [point], self._concepts)
        columns = (
            tuple([*own, None][code] for code in codes) for own, codes in zip(self.labels, self.codes.T)
        )
        return next(x for x, column in enumerate(columns) if column == trace)

    def are_different(self, instances: Sequence[str]) -> bool:
        return len({self.column_of[name] for name in instances}) == len(instances)


class _Places(Mapping[str, int]):
    """Lists the table's own names, and also answers to any other name that the class has."""

    def __init__(self, names: Sequence[str], find: Callable[[str], int]) -> None:
        self._names, self._find, self._known = names, find, {name: at for at, name in enumerate(names)}

    def __getitem__(self, name: str) -> int:
        try:
            return (
                self._known[name] if name in self._known else self._known.setdefault(name, self._find(name))
            )
        except InputError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _evaluated(H: FormulaClass) -> tuple[Sequence[Point], Sequence[Point], Coded, bool]:
    """Concepts and instances that leave out no row and no column; their labels; and whether to merge."""
    instances, concepts = (
        every_point(space, max(MAX_FIXED_POINTS, MAX_EVALUATED_CELLS / fewest_points(other)))
        for space, other in (H.spaces, H.spaces[::-1])
    )
    if instances and concepts and len(instances) * len(concepts) <= MAX_EVALUATED_CELLS:
        concepts = concepts.simplest_first()
        return concepts, instances, cells(H, concepts, instances), False
    if instances and len(instances) <= MAX_FIXED_POINTS:
        found, labels = _one_for_each_trace(H, H.concept_space, instances)
        return found, instances, labels, False
    if concepts and len(concepts) <= MAX_FIXED_POINTS:
        found, labels = _one_for_each_trace(H, H.instance_space, concepts)
        return concepts, found, Coded(labels.values, labels.codes.T), True
    raise NoTable("its instances and its concepts are too many to list")


def _one_for_each_trace(H: FormulaClass, free: Space, fixed: Points) -> tuple[list[Point], Coded]:
    found = Traces(H, free, list(fixed), min(MAX_TRACES, MAX_SOLVED_CELLS // len(fixed))).found
    return list(found.values()), Coded.of(chain.from_iterable(found), (-1, len(fixed)))


def _by_column(ranks: Any, labels: Sequence[Any]) -> tuple[Any, list[tuple[Label, ...]]]:
    """Each column gets codes for its own labels. The rank 0 is that of None."""
    codes, own = np.empty(ranks.shape[::-1], np.min_scalar_type(-len(labels))), []
    for x, column in enumerate(np.ascontiguousarray(ranks.T)):
        check_time()
        used = np.unique(column[column > 0])
        codes[x] = np.searchsorted(used, column, "right") - 1
        own.append(tuple(labels[rank] for rank in used.tolist()))
    return np.ascontiguousarray(codes.T), own


def _names(space: Space, points: Iterable[Point]) -> list[str]:
    names = []
    for point in points:
        check_time()
        names.append(space.name(point))
    return names


class TabulatingClass(FormulaClass):
    """A class given by a formula, which can also be asked for its table."""

    @cached_property
    def _tabulation(self) -> FormulaTable | str:
        try:
            return FormulaTable(self)
        except NoTable as error:
            return str(error)

    def tabulated(self) -> FormulaTable:
        """Raises NoTable if it is past a limit, and Undecided if z3 cannot tell or time runs out."""
        if isinstance(self._tabulation, str):
            raise NoTable(self._tabulation)
        return self._tabulation
