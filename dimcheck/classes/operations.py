"""New classes from old ones."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from dimcheck.classes.loading import load
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.limits import MAX_CELLS
from dimcheck.tables.cells import SparseCells
from dimcheck.tables.labels import LabelNumbers


def _loaded(source: Any) -> Any:
    return load(source) if isinstance(source, str | os.PathLike) else source


def _finite(source: Any) -> ConceptClass:
    H = _loaded(source)
    table: ConceptClass = H.table_for("this operation") if hasattr(H, "table_for") else ConceptClass(H)
    return table


def refuse_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(f"the result would have {height:,} x {width:,} cells; the limit is {MAX_CELLS:,}")


def _kept_apart(groups: Sequence[Sequence[str]]) -> list[str]:
    """The names in all groups; if two are equal, each gets its group's number in front, as in `2.h0`."""
    names = [name for group in groups for name in group]
    if len(set(names)) == len(names):
        return names
    return [f"{number}.{name}" for number, group in enumerate(groups, 1) for name in group]


def restrict(H: Any, instances: Iterable[Any]) -> ConceptClass:
    """The class on these instances alone, in this order. A symbolic class becomes a table.

    >>> restrict("thresholds:n=7", ["x1", "x4"]).rows()
    [(1, 1), (0, 1), (0, 0)]
    """
    H = _loaded(H)
    table: ConceptClass = (H if hasattr(H, "restrict") else ConceptClass(H)).restrict(instances)
    return table


def version_space(H: Any, examples: Mapping[Any, Any] | Iterable[tuple[Any, Any]]) -> ConceptClass:
    """The concepts that give each example's instance its label. An undefined cell matches no label.

    >>> version_space("thresholds:n=3", {"x0": 0, "x2": 1}).concepts
    ('h1', 'h2')
    """
    return _finite(H).version_space(examples)


def dual(H: Any) -> ConceptClass:
    """The class with concepts and instances exchanged. Labels are then compared along the old rows.

    >>> dual([[0, 1, 1], [0, 0, 1]]).rows()
    [(0, 0), (1, 0), (1, 1)]
    """
    return _finite(H).dual()


def union(first: Any, *others: Any) -> Any:
    """The concepts of all these classes, which must have the same instances: for tables, in any order.

    A union of symbolic classes is a symbolic class, whose concept has the further variable `part`.

    >>> len(union("thresholds:n=3", "singletons:n=3"))
    6
    """
    sources = [_loaded(source) for source in (first, *others)]
    if all(hasattr(H, "formula") for H in sources):
        from dimcheck.model.formulas.union import united

        return united(sources)
    classes = list(map(_finite, sources))
    instances = classes[0].instances
    for H in classes:
        if odd := set(instances).symmetric_difference(H.instances):
            raise InputError(f"a union needs the same instances in every class, and one lacks {min(odd)!r}")
    names = _kept_apart([H.concepts for H in classes])
    places = [np.array([classes[0].column_of[name] for name in H.instances]) for H in classes]
    sparse = [H.cells for H in classes if isinstance(H.cells, SparseCells)]
    if len(sparse) == len(classes):
        offsets = itertools.accumulate(map(len, classes), initial=0)
        rows = np.concatenate([cells.owners + offset for cells, offset in zip(sparse, offsets)])
        columns = np.concatenate([place[cells.members] for cells, place in zip(sparse, places)])
        joined = SparseCells.from_pairs(rows, columns, (len(names), len(instances)))
        return ConceptClass.from_cells(joined, None, instances, names).with_values(classes[0]._values)
    refuse_size(len(names), len(instances))
    numbers = LabelNumbers()
    parts = [numbers.of(H.codes, H.labels)[:, np.argsort(place)] for H, place in zip(classes, places)]
    whole = ConceptClass.from_cells(*numbers.encoded(np.concatenate(parts)), instances, names)
    return whole.with_values(classes[0]._values)


def product(first: Any, *others: Any) -> ConceptClass:
    """The classes side by side: a concept picks one concept of each, and the instances are kept apart.

    >>> product("thresholds:n=2", "cube:n=1").instances
    ('1.x0', '1.x1', '2.x0')
    """
    classes = [_finite(source) for source in (first, *others)]
    instances = _kept_apart([H.instances for H in classes])
    height = math.prod(map(len, classes))
    refuse_size(height, len(instances))
    numbers = LabelNumbers()
    parts, repeats = [], height
    for H in classes:
        repeats //= len(H)
        parts.append(numbers.of(H.codes, H.labels)[np.arange(height) // repeats % len(H)])
    names = (f"({', '.join(chosen)})" for chosen in itertools.product(*(H.concepts for H in classes)))
    origins = dict(zip(instances, [(H._values, name) for H in classes for name in H.instances]))
    whole = ConceptClass.from_cells(*numbers.encoded(np.hstack(parts)), instances, names)
    return whole.with_values(partial(_value_in_factor, origins))


def _value_in_factor(origins: Mapping[str, tuple[Any, str]], instance: str) -> Any:
    values, name = origins[instance]
    return name if values is None else values(name)
