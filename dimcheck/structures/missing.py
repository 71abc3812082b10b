"""Why some instances are not shattered: a pattern of labels that no concept has."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InternalFault
from dimcheck.model.exact import exact_value
from dimcheck.model.table import Label
from dimcheck.tables.point_names import as_tuple

_MOST_SPELT_OUT = 32
_WORDS = {"==": "", "!=": "a label other than ", "<=": "at most ", ">=": "at least "}


class Need(NamedTuple):
    """One condition of a pattern. A concept that is undefined at the instance meets none."""

    instance: str
    relation: str
    """One of "==", "!=", "<=" and ">="."""
    label: Label | None
    """With "!=", None asks for any label."""

    def is_met_by(self, label: Label) -> bool:
        if self.relation in ("==", "!="):
            return (label == self.label) == (self.relation == "==")
        value, level = exact_value(label), None if self.label is None else exact_value(self.label)
        assert value is not None and level is not None
        return value <= level if self.relation == "<=" else value >= level

    def __str__(self) -> str:
        wanted = "a label" if self.label is None else f"{_WORDS[self.relation]}{self.label}"
        return f"{wanted} at {as_tuple(self.instance)}"


class Missing(NamedTuple):
    """A pattern that is the whole reason, or else is an example of `reason`. Some failures have none."""

    pattern: tuple[Need, ...] = ()
    reason: str = ""
    start: str = ""
    """The concept from which the example was built up, if the pattern depends on it."""

    def __str__(self) -> str:
        if not self.pattern:
            return self.reason
        needs = list(map(str, self.pattern[:_MOST_SPELT_OUT]))
        if more := len(self.pattern) - len(needs):
            needs.append(f"and the {more:,} more that missing_pattern lists")
        example = f"{self.reason}; for example, " if self.reason else ""
        start = f"starting from {as_tuple(self.start)}, " if self.start else ""
        return f"{example}{start}no concept has {', '.join(needs)}"


def pattern_of(H: ConceptClass, allowed: Iterable[tuple[int, Collection[int]]]) -> tuple[Need, ...]:
    """Each of these columns has one of its codes, in the fewest words."""
    needs = (need for x, codes in allowed for need in _needs(H.instances[x], H.labels[x], set(codes)))
    return tuple(dict.fromkeys(needs))


def _needs(instance: str, labels: Sequence[Label], codes: set[int]) -> list[Need]:
    if len(codes) == 1:
        return [Need(instance, "==", labels[min(codes)])]
    barred = [y for code, y in enumerate(labels) if code not in codes]
    if not barred:
        return [Need(instance, "!=", None)]
    values = [value for value in map(exact_value, labels) if value is not None]
    if codes and len(barred) > 1 and len(values) == len(labels):
        for relation, extreme in (("<=", max), (">=", min)):
            need = Need(instance, relation, labels[extreme(codes, key=values.__getitem__)])
            if not any(map(need.is_met_by, barred)):
                return [need]
    return [Need(instance, "!=", y) for y in barred]


def check_missing(H: ConceptClass, missing: Missing) -> None:
    """Looks at every concept, and goes by the pattern as it will be shown."""
    rows = np.arange(len(H))
    for need in missing.pattern:
        x = H.column_of[need.instance]
        meets = np.array([*map(need.is_met_by, H.labels[x]), False])  # The last is for the code -1.
        rows = rows[meets[H.cells.at(rows, x)]]
    if missing.pattern and len(rows):
        raise InternalFault(f"a pattern is said to be missing, and {H.concepts[rows[0]]} has it")
