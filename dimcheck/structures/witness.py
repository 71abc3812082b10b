"""Witnesses. They hold names and labels, so they can be drawn without the class."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from types import NoneType
from typing import Any

from dimcheck.dimensions.shape import MAX_TREE_FORKS_PER_PATH, Shape, fork_positions, position_count
from dimcheck.model.fields import Document, field, items, malformed
from dimcheck.model.table import Label
from dimcheck.runtime.display import Drawn
from dimcheck.structures.cube_tree import CubeTree
from dimcheck.structures.decoder import Decoder
from dimcheck.tables.point_names import Tuples

Row = tuple[Label, ...]
Grid = tuple[list[str], list[list[Label | None]]]
"""A header and rows. Every witness but a tree is shown as one, which its `as_table` gives."""
_LABEL_TYPES = (int, float, str, NoneType)


@dataclass(frozen=True)
class _Witness(Drawn):
    def to_json(self) -> Document:
        """The form that stands in certificates and in `--json` output, and that the checker reads."""
        stated = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}
        nested = {key: list(map(list, stated[key])) for key in stated.keys() & {"rows", "sets"}}
        return {key: value is True or list(value) for key, value in stated.items()} | nested


@dataclass(frozen=True)
class Tree(_Witness):
    """A tree of any shape; `dimensions.shape` explains forks and positions."""

    shape: Shape
    instances: tuple[str, ...]
    """The instance at each position."""
    labels: tuple[Label, ...]
    """The label on the edge into each vertex, from vertex 2 on."""
    concepts: tuple[str, ...]
    """The concept at each leaf, from left to right."""
    indifferent: bool = False
    order: tuple[str, ...] | None = None
    """For `branching`: the instances used, each once, in the order that they are asked."""
    rows: tuple[Row, ...] | None = None
    """For an indifferent or ordered tree: each leaf concept's labels along `sequence`."""

    @property
    def depth(self) -> int:
        """The number of blocks on a path or, for a single block, its size, as for `lcl`."""
        return self.shape[0] if len(self.shape) == 1 else len(self.shape)

    @property
    def levels(self) -> int:
        """The number of forks on a path."""
        return sum(self.shape)

    @property
    def sequence(self) -> tuple[str, ...]:
        return self.instances if self.order is None else self.order

    def instance_at(self, fork: int) -> str:
        return self.instances[fork_positions(self.shape)[fork]]

    def label_into(self, vertex: int) -> Label:
        return self.labels[vertex - 2]


@dataclass(frozen=True)
class ShatteredSet(_Witness):
    """The instances and concepts of any pattern but a tree, and the concepts' `rows` on those instances.

    They stand in the order in which the dimension's definition introduces them.
    """

    instances: tuple[str, ...]
    concepts: tuple[str, ...]
    rows: tuple[Row, ...]

    @property
    def depth(self) -> int:
        """The number of instances or, if it is they that shatter the concepts, as for `dual-vc`, of those."""
        count = len(self.instances)
        is_dual = count == 1 << len(self.concepts) == len(set(zip(*self.rows)))
        return len(self.concepts) if is_dual else count

    def as_table(self) -> Grid:
        return ["concept", *self.instances], [[h, *row] for h, row in zip(self.concepts, self.rows)]


@dataclass(frozen=True)
class ConceptSets(_Witness):
    """A set of instances for each concept, such as its teaching set."""

    concepts: tuple[str, ...]
    sets: tuple[tuple[str, ...], ...]

    @property
    def depth(self) -> int:
        return max(map(len, self.sets), default=0)

    def as_table(self) -> Grid:
        return ["concept", "set"], [[h, f"{{{', '.join(own)}}}"] for h, own in zip(self.concepts, self.sets)]


Witness = Tree | ShatteredSet | ConceptSets | Decoder | CubeTree


def with_tuples(witness: Witness) -> tuple[Witness, list[str]]:
    """The witness for a reader, with (1, 2) in place of "x=1, y=2"; and the lines that name the variables."""
    sets = getattr(witness, "sets", ())
    lists = {key: names for key in ("instances", "order") if (names := getattr(witness, key, None))}
    instances = Tuples.for_names(x for names in (*lists.values(), *sets) for x in names)
    concepts = Tuples.for_names(witness.concepts)
    shown: dict[str, Any] = {key: tuple(map(instances.shown, names)) for key, names in lists.items()}
    shown |= {"sets": tuple(tuple(map(instances.shown, own)) for own in sets)} if sets else {}
    legend = instances.legend("instance") + concepts.legend("concept")
    return replace(witness, concepts=tuple(map(concepts.shown, witness.concepts)), **shown), legend


def _listed(document: Any, key: str, count: int | None, *allowed: type) -> tuple[Any, ...]:
    values = items(document, key, *allowed)
    if count not in (None, len(values)):
        raise malformed(f"{key!r} has {len(values)} entries where {count} are needed")
    return tuple(values)


def _nested(document: Any, key: str, height: int, width: int | None, *allowed: type) -> tuple[Any, ...]:
    return tuple(_listed({key: row}, key, width, *allowed) for row in _listed(document, key, height, list))


def witness_from_json(document: Document) -> Witness:
    """Checks its form only."""
    if "shape" in document:
        return tree_from_json(document)
    if "decodings" in document:
        instances, count = _listed(document, "instances", None, str), len(items(document, "sets", list))
        decodings = _nested(document, "decodings", count, len(instances), *_LABEL_TYPES)
        return Decoder(instances, _nested(document, "sets", count, None, str), decodings)
    concepts = _listed(document, "concepts", None, str)
    if "sets" in document:
        return ConceptSets(concepts, _nested(document, "sets", len(concepts), None, str))
    instances = _listed(document, "instances", None, str)
    if "paths" in document:
        length = len(instances) // max(len(concepts), 1)
        return CubeTree(instances, concepts, _nested(document, "paths", len(concepts), length, *_LABEL_TYPES))
    return ShatteredSet(
        instances, concepts, _nested(document, "rows", len(concepts), len(instances), *_LABEL_TYPES)
    )


def tree_from_json(document: Document) -> Tree:
    shape = _listed(document, "shape", None, int)
    if any(size < 1 for size in shape) or sum(shape) > MAX_TREE_FORKS_PER_PATH:
        raise malformed(f"block sizes must be positive and add up to at most {MAX_TREE_FORKS_PER_PATH}")
    leaves = 1 << sum(shape)
    instances = _listed(document, "instances", position_count(shape), str)
    labels = _listed(document, "labels", 2 * leaves - 2, *_LABEL_TYPES)
    concepts = _listed(document, "concepts", leaves, str)
    indifferent = "indifferent" in document and field(document, "indifferent", bool)
    order = _listed(document, "order", None, str) if "order" in document else None
    rows = None
    if indifferent or order is not None:
        rows = _nested(document, "rows", leaves, len(instances if order is None else order), *_LABEL_TYPES)
    return Tree(shape, instances, labels, concepts, indifferent, order, rows)
