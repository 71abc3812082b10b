"""A user's pattern as data.

A condition is [relation, parts...], and a side [concept, instance, constant].
"""

import hashlib
import json
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ..errors import Rejected
from ..model.constraints import Condition, Model
from ..model.fields import Document
from ..model.pattern import Pattern

_DEFINING = ("instances", "concepts", "conditions")


def renamed(condition: Any, concepts: Sequence[int], instances: Sequence[int]) -> Any:
    """The condition on other unknowns, in a form that ignores the order of parts where that is free."""
    relation, *parts = condition
    if relation in ("&", "|"):
        return relation, frozenset(renamed(part, concepts, instances) for part in parts)
    sides = [str([c]) if h is None else (concepts[h], instances[x], str(c)) for h, x, c in parts]
    return relation, tuple(sides) if relation[0] == "<" else frozenset(sides)


def shuffles(count: int, group: Sequence[int]) -> list[list[int]]:
    """A swap and a rotation of the group among all instances. Together they yield each order of the group."""
    orders = [*group[1::-1], *group[2:]], [*group[1:], group[0]]
    return [[*range(group[0]), *order, *range(group[-1] + 1, count)] for order in orders]


def _condition(relation: str, *parts: Any) -> Condition:
    if relation in ("&", "|"):
        return Condition(relation, tuple(_condition(*part) for part in parts))
    sides = [(() if h is None else (h,), x, Fraction(*c) if isinstance(c, list) else c) for h, x, c in parts]
    return Condition(relation, tuple(sides))


class Recorded(Pattern):
    def __init__(self, name: str, records: Document) -> None:
        self.name, self.records = name, records

    def record(self, size: int) -> Any:
        return self.records[str(size)]

    def state(self, m: Model, size: int) -> None:
        record = self.record(size)
        groups, conditions = list(map(m.instances, record["instances"])), record["conditions"]
        same = range(len(m.concepts(record["concepts"]))), range(m.instance_count)
        for condition in conditions:
            m.require(_condition(*condition))
        for group, images in zip(groups, record["symmetries"]):
            for concepts, instances in zip(
                images, shuffles(m.instance_count, group) if images else (), strict=True
            ):
                if {renamed(c, concepts, instances) for c in conditions} - {
                    renamed(c, *same) for c in conditions
                }:
                    raise Rejected("a stated symmetry does not keep the conditions")
            m.sorted_instances += [group] * bool(images)

    def sizes_to_refute(self, H: Any, size: int) -> Any:
        return [size, *self.record(size).get("larger", ())]

    def fingerprint(self, side: str, value: Any) -> str | None:
        size = value + (side == "at_most") if isinstance(value, int) else 0
        stated = [[self.record(n)[key] for key in _DEFINING] for n in (1, 2, size or 1)]
        return f"sha256:{hashlib.sha256(json.dumps(stated).encode()).hexdigest()}"
