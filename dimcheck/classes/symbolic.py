"""A concept class given by a formula, and the tables that can be made from it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from dimcheck.checker.tabulated import stands_for
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import EngineDied, InputError, Undecided
from dimcheck.limits import MAX_RESTRICTED_CONCEPTS
from dimcheck.model.dimension import Dimension
from dimcheck.model.formulas.tabulation import TabulatingClass
from dimcheck.model.formulas.traces import NoTable, Traces
from dimcheck.model.table import Label
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, grace, time_left, time_limit, time_share
from dimcheck.runtime.display import Shown
from dimcheck.runtime.progress import report
from dimcheck.tables.cells import DenseCells

T = TypeVar("T", bound=ConceptClass)

_TABLE_SHARE = 0.4
_TABLE_SECONDS = 5.0
_SIZES = ("concepts", "instances", "labels", "undefined_cells")


class SymbolicClass(TabulatingClass, Shown):
    """A class of functions with parameters. `FormulaClass` describes the arguments.

    >>> H = SymbolicClass({"x": "real"}, {"a": "real", "b": "real"}, "a <= x <= b", concept_where="a <= b")
    >>> H.label("a=0, b=3", "x=1/2")
    1
    >>> len(H.restrict([1, 2, "5/2"]))
    7
    """

    _seconds_in_vain = 0.0

    def table(self, *, timeout: float | None = DEFAULT_TIMEOUT) -> ConceptClass:
        """The whole class as a table. Raises InputError unless it has finitely many labellings, and few.

        >>> SymbolicClass({"x": "bool[3]"}, {"s": "bool[3]"}, "dot(s, x) % 2").table()
        <ConceptClass: 8 concepts, 8 instances>
        """
        with time_limit(timeout):
            return self.table_for("this")

    def table_for(self, what: str, *, counts_instances: bool = False) -> ConceptClass:
        """The same, under the ambient deadline. `what` needs it, and is named in the error: say, "--dual".

        If it `counts_instances`, a column may not stand for several.
        """
        try:
            if counts_instances and self.tabulated().is_merged:
                raise NoTable("its instances are too many to list")
            return self._table
        except NoTable as error:
            advice = "restrict the class to some instances"
            raise InputError(f"{what} needs a table, and the formula gives none: {error}; {advice}") from None

    def stand_in(self, is_needed: bool = False) -> StandIn | None:
        """None if there is no table or, unless it is needed, if it takes more than a part of the time."""
        seconds = min(time_left() * _TABLE_SHARE, _TABLE_SECONDS)
        with suppress(NoTable):
            if is_needed or self.is_tabulated:
                return self._stand_in
            if seconds > 2 * self._seconds_in_vain:
                with suppress(Undecided, EngineDied), time_share(1, seconds):
                    return self._stand_in
                self._seconds_in_vain = seconds
        return None

    def name_in_table(self, instance: Any) -> str:
        """The name of the instance's column."""
        table, space = self.tabulated(), self.instance_space
        return str(table.instances[table.column_of[space.name(space.point(instance))]])

    @cached_property
    def _table(self) -> ConceptClass:
        return self._as_table(ConceptClass)

    @cached_property
    def _stand_in(self) -> StandIn:
        table, own = self._as_table(StandIn), self.tabulated()
        table.source, table.digest, table.row_of, table.column_of = (
            self,
            own.digest,
            own.row_of,
            own.column_of,
        )
        return table

    def _as_table(self, form: type[T]) -> T:
        report("looking for the formula's table")
        try:
            own = self.tabulated()
        except Undecided as error:
            raise type(error)(f"{error} while making the formula's table") from None
        reading = {"equal instances merged": True} if own.is_merged else {}
        with grace(_TABLE_SECONDS):  # So that a class that is tabulated has its sizes at any time.
            table = form.from_cells(DenseCells(own.codes), own.labels, own.instances, own.concepts, reading)
        table.with_values(self.instance_value)
        return table

    @property
    def is_tabulated(self) -> bool:
        """Whether its table has been made."""
        return not isinstance(vars(self).get("_tabulation", ""), str)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.table())

    @property
    def concepts(self) -> tuple[str, ...]:
        return self.table().concepts

    @property
    def instances(self) -> tuple[str, ...]:
        return self.table().instances

    def rows(self) -> list[tuple[Label | None, ...]]:
        return self.table().rows()

    def save(self, path: Any) -> None:
        """Writes its table, as `ConceptClass.save` does."""
        self.table().save(path)

    def restrict(self, instances: Iterable[Any], *, timeout: float | None = DEFAULT_TIMEOUT) -> ConceptClass:
        """The table of every labelling of these instances, each under the name of a concept that gives it.

        Raises InputError if there are too many labellings, as when a label can be any real number.
        """
        space = self.instance_space
        given = [instances] if isinstance(instances, str) else instances
        points = {space.name(point): point for point in map(space.point, given)}
        if not points:
            raise InputError("the class has no instance")
        with time_limit(timeout):
            try:
                found = Traces(self, self.concept_space, [*points.values()], MAX_RESTRICTED_CONCEPTS).found
            except NoTable as error:
                raise InputError(f"these instances give no table: {error}") from None
        rows = {self.concept_space.name(concept): trace for trace, concept in found.items()}
        return ConceptClass(rows, instances=points, as_labels=True).with_values(self.instance_value)

    def summary(self) -> dict[str, Any]:
        """It starts no work. So it has the sizes only once the table is made, and until then says "binary"
        only if the formula's form shows that.
        """
        summary, values = super().summary(), self.listed_labels
        is_binary = values is not None and len(values) <= 2
        if self.is_tabulated:
            sizes, is_binary = self._table.summary(), self._table.is_binary
            summary |= {key: sizes[key] for key in _SIZES}
            summary |= {"equal_instances_merged": True} if self.tabulated().is_merged else {}
        return summary | ({"binary": True} if is_binary else {})

    def instance_value(self, instance: Any) -> Any:
        """The exact value of the instance's variable or, if it has several, a dictionary of their values."""
        point = self.instance_space.values(self.instance_space.point(instance))
        return point if len(point) > 1 else point.popitem()[1]


class StandIn(ConceptClass):
    """A formula's table, for solvers. It has the formula's hash, and knows all the formula's names."""

    source: SymbolicClass

    def summary(self) -> dict[str, Any]:
        return self.source.summary()

    def serves(self, kind: Dimension) -> bool:
        return stands_for(self.source.tabulated(), kind)
