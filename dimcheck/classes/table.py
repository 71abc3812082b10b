"""A finite concept class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from dimcheck.classes.instance_values import InstanceValues
from dimcheck.errors import InputError
from dimcheck.runtime.display import Shown
from dimcheck.tables.cells import UNDEFINED, DenseCells, Ints, SparseCells
from dimcheck.tables.coded_table import CodedTable, checked_names
from dimcheck.tables.labels import LabelNumbers, as_label, code_type

if TYPE_CHECKING:
    from dimcheck.runtime.files import PathLike


class ConceptClass(CodedTable, Shown):
    """A non-empty table: a row per concept, a column per instance, a label per cell.

    `rows` is a list of rows, a mapping from names to rows, a 2-D array or a data frame.
    None, NaN and NA are undefined. Equal rows count once, under the first one's name.
    Rows get the checks that a file gets, and the keywords, which are those of `load`, settle them.

    >>> H = ConceptClass([[0, 0], [0, 1], [1, None], [0, 0]])
    >>> len(H), H.instances, H.label("h1", "x1")
    (3, ('x0', 'x1'), 1)
    """

    _values: InstanceValues | None = None

    def __init__(
        self,
        rows: Any,
        instances: Iterable[Any] | None = None,
        concepts: Iterable[Any] | None = None,
        *,
        as_labels: bool = False,
        as_numbers: bool = False,
        threshold: Any = None,
        undefined: Any = (),
        blank: Any = None,
        drop: Any = (),
    ) -> None:
        # A catalogue entry or a graph needs none of these, and they slow the start.
        from dimcheck.formats.options import PYTHON, Options
        from dimcheck.formats.python_rows import grid_of_rows
        from dimcheck.formats.settling import settled

        options = Options.checked(
            format=PYTHON,
            as_labels=as_labels,
            as_numbers=as_numbers,
            threshold=threshold,
            undefined=undefined,
            blank=blank,
            drop=drop,
        )
        grid = grid_of_rows(rows, options)
        height, width = grid.table.shape
        if instances is not None:
            names = checked_names(points := list(instances), width, "instance", "x")
            grid = grid._replace(column_names=names)
            if not all(type(point) is str for point in points):
                self.with_values(dict(zip(names, points)).__getitem__)
        if concepts is not None:
            grid = grid._replace(row_names=checked_names(concepts, height, "concept", "h"))
        self._fill(settled(grid, options))

    def __repr__(self) -> str:
        return f"<ConceptClass: {len(self)} concepts, {len(self.instances)} instances>"

    def instance_value(self, instance: str | int) -> Any:
        """What the instance is, such as a number or a point. One that was given only a name is that name.

        >>> ConceptClass([[0, 1]], instances=[(0, 0), (0, 5)]).instance_value("(0, 5)")
        (0, 5)
        """
        name = self.instances[self.instance_index(instance)]
        return name if self._values is None else self._values(name)

    def with_values(self, lookup: Callable[[str], Any] | None) -> ConceptClass:
        """For whoever makes a class: sets the function from an instance's name to its value."""
        self._values = (
            lookup if lookup is None or isinstance(lookup, InstanceValues) else InstanceValues(lookup)
        )
        return self

    def _derived(self, *parts: Any) -> ConceptClass:
        """A class on the same instances, or on some of them."""
        return ConceptClass.from_cells(*parts).with_values(self._values)

    def restrict(self, instances: Iterable[Any]) -> ConceptClass:
        """The class on these instances alone, in this order."""
        given = [instances] if isinstance(instances, str | int) else instances
        columns = list(dict.fromkeys(map(self.instance_index, given)))
        names = [self.instances[column] for column in columns]
        if isinstance(self.cells, SparseCells):
            cells = self.cells.transposed.take_rows(np.array(columns, np.int64)).transposed
            return self._derived(cells, None, names, self.concepts)
        labels = [self.labels[column] for column in columns]
        return self._derived(DenseCells(self.cells.columns(columns)), labels, names, self.concepts)

    def take_concepts(self, rows: Ints) -> ConceptClass:
        """The class of these rows."""
        names = [self.concepts[row] for row in rows.tolist()]
        if isinstance(self.cells, SparseCells):
            return self._derived(self.cells.take_rows(rows), None, self.instances, names)
        numbers = LabelNumbers()
        table = numbers.of(self.codes[rows], self.labels)
        return self._derived(*numbers.encoded(table), self.instances, names)

    def version_space(self, examples: Mapping[Any, Any] | Iterable[tuple[Any, Any]]) -> ConceptClass:
        """The concepts that agree with every (instance, label) example."""
        rows: Ints = np.arange(len(self))
        for instance, value in examples.items() if isinstance(examples, Mapping) else examples:
            column, label = self.instance_index(instance), as_label(value)
            if label not in self.labels[column]:
                known = ", ".join(map(repr, self.labels[column][:5]))
                raise InputError(f"no concept labels {instance!r} with {value!r}; its labels include {known}")
            rows = rows[self.cells.at(rows, column) == self.labels[column].index(label)]
            if not len(rows):
                raise InputError(f"no concept agrees with the examples up to ({instance!r}, {value!r})")
        return self.take_concepts(rows)

    def dual(self) -> ConceptClass:
        """The class with concepts and instances exchanged."""
        reading = {key: note for key, note in self.reading.items() if key != "dual"}
        reading |= {} if "dual" in self.reading else {"dual": True}
        if isinstance(self.cells, SparseCells):
            return ConceptClass.from_cells(
                self.cells.transposed, None, self.concepts, self.instances, reading
            )
        numbers = LabelNumbers()
        table = numbers.of(self.codes, self.labels).T
        return ConceptClass.from_cells(*numbers.encoded(table), self.concepts, self.instances, reading)

    def with_undefined_as(self, label: Any) -> ConceptClass:
        """The total class in which every undefined cell has this label, be it a new one or not."""
        if (label := as_label(label)) is None or label == "":
            raise InputError("undefined cells need a label to stand for, such as ? or 0")
        if not self.undefined_cells:
            return self
        numbers = LabelNumbers()
        labels = [(*own, label) for own in self.labels]
        last = np.array(list(map(len, self.labels)), code_type(self.label_count + 1))
        codes = self.codes[list(self.row_of.values())]  # With the repeated rows, whose names still count.
        table = numbers.of(np.where(codes == UNDEFINED, last, codes), labels)
        reading = {**self.reading, "undefined as": str(label)}
        return self._derived(*numbers.encoded(table), self.instances, self.row_of, reading)

    def complete_only(self) -> ConceptClass:
        """The total class of the concepts that are defined everywhere."""
        if not self.undefined_cells:
            return self
        if not len(rows := np.flatnonzero((self.codes != UNDEFINED).all(axis=1))):
            raise InputError("every concept has an undefined cell, so no complete one is left")
        H = self.take_concepts(rows)
        H.reading = {**self.reading, "incomplete concepts left out": len(self) - len(rows)}
        return H

    def table_for(self, what: str, *, counts_instances: bool = False) -> ConceptClass:
        """Itself. A class that is given by a formula has this method too, and may refuse."""
        return self

    def save(self, path: PathLike) -> None:
        """Writes a .csv, .tsv or .json file, gzipped or not, that `load` reads as this class."""
        from dimcheck.formats.writing import write_class

        write_class(self, path)
