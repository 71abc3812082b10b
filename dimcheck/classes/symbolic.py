"""A concept class given by a formula, and the tables that can be cut from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError, InternalFault
from dimcheck.limits import MAX_RESTRICTED_CONCEPTS, MAX_RESTRICTED_LABELS
from dimcheck.model.formulas.formula_class import FormulaClass
from dimcheck.model.formulas.space import Point
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.display import Shown
from dimcheck.runtime.smt import call, solutions


class SymbolicClass(FormulaClass, Shown):
    """A class of functions with parameters. `FormulaClass` describes the arguments.

    >>> H = SymbolicClass({"x": "real"}, {"a": "real", "b": "real"}, "a <= x <= b", concept_where="a <= b")
    >>> H.label("a=0, b=3", "x=1/2")
    1
    >>> len(H.restrict([1, 2, "5/2"]))
    7
    """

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
            if not self.formula.has_finite_range:
                for name, point in points.items():
                    self._labellings([point], MAX_RESTRICTED_LABELS, f"labels at {name}")
            concepts = self._labellings(list(points.values()), MAX_RESTRICTED_CONCEPTS, "labellings of them")
            rows = {
                self.concept_space.name(concept): [self._label(concept, x) for x in points.values()]
                for concept in concepts
            }
        table = ConceptClass(rows, instances=points, as_labels=True)
        if len(table) != len(concepts):
            raise InternalFault("z3 and the exact evaluation disagree on a label")
        return table.with_values(self.instance_value)

    def summary(self) -> dict[str, Any]:
        """It says "binary" only if the formula's form shows that, since asking z3 may take long."""
        values = self.listed_labels
        return super().summary() | ({"binary": True} if values is not None and len(values) <= 2 else {})

    def instance_value(self, instance: Any) -> Any:
        """The exact value of the instance's variable or, if it has several, a dictionary of their values."""
        point = self.instance_space.values(self.instance_space.point(instance))
        return point if len(point) > 1 else point.popitem()[1]

    def _labellings(self, points: Sequence[Point], most: int, what: str) -> list[Point]:
        script, _ = self.script()
        concept = self.concept_space.declare(script, "h")
        labels = [call("label", *self.instance_space.literal(point), *concept) for point in points]
        if len(models := solutions(script, labels, most + 1)) > most:
            raise InputError(f"these instances give no table: the class has more than {most:,} {what}")
        return [self.concept_space.read(model, "h") for model in models]
