"""A tree as someone wrote it, before it meets a class."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dimcheck.dimensions import kind_named
from dimcheck.dimensions.shape import Shape, fork_positions
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import InputError
from dimcheck.model.exact import Label
from dimcheck.model.fields import field, items
from dimcheck.structures.witness import Tree, tree_from_json


def kind_of_tree(name: str) -> Trees:
    if not isinstance(kind := kind_named(name), Trees):
        raise InputError(f"a witness of {kind.name} is not a tree; for a set of instances, use shatter")
    return kind


@dataclass(frozen=True)
class Draft:
    """A complete binary tree, numbered as in `dimensions.shape`. Its leaves may lack concepts."""

    shape: Shape
    """The blocks as they were written."""
    asked: tuple[str, ...]
    """The instance at each fork, from fork 1 on."""
    labels: tuple[Label, ...]
    concepts: tuple[str | None, ...]
    kind: Trees | None = None
    indifferent: bool = False
    order: tuple[str, ...] | None = None

    def clash(self, shape: Shape) -> tuple[int, int] | None:
        """Two forks that share a position of this shape and ask different instances, if there are any."""
        first_fork: dict[int, int] = {}
        for fork, position in enumerate(fork_positions(shape)[1:], 1):
            first = first_fork.setdefault(position, fork)
            if self.asked[first - 1] != self.asked[fork - 1]:
                return first, fork
        return None

    def fits(self, shape: Shape) -> bool:
        return sum(shape) == sum(self.shape) and self.clash(shape) is None

    def shape_for(self, kind: Trees) -> Shape | None:
        """The kind's shape that has as many forks on a path as this tree."""
        levels = sum(self.shape)
        return next((s for s in map(kind.shape, range(levels + 1)) if sum(s) == levels), None)

    @property
    def blocks(self) -> Shape:
        """The shape of the stated kind if it fits, else the written one if it fits, else single forks."""
        stated = self.shape_for(self.kind) if self.kind else None
        return next((s for s in (stated, self.shape) if s and self.fits(s)), (1,) * sum(self.shape))

    @property
    def opened(self) -> Tree:
        """With a node for each fork."""
        return self.as_tree((1,) * sum(self.shape))

    def as_tree(self, shape: Shape) -> Tree:
        """The plain tree of a shape that fits, with empty names for missing concepts."""
        instances = dict(sorted(zip(fork_positions(shape)[1:], self.asked)))
        return Tree(shape, tuple(instances.values()), self.labels, tuple(h or "" for h in self.concepts))


def witness_documents(document: Any) -> list[dict[str, Any]]:
    """The witnesses in a document, each with the "kind" and "size" that it is stated for, if any.

    A document is a witness, an object that holds one, or one with a list of such "claims" or "results".
    """
    if not isinstance(document, Mapping):
        raise InputError('a tree in JSON is an object with "shape", "instances" and "labels"')
    listing = next((key for key in ("claims", "results") if key in document), None)
    holders = [h for h in items(document, listing, dict) if "witness" in h] if listing else [document]
    if not holders:
        raise InputError(f"none of the {listing} has a witness")
    return [
        {
            "kind": holder.get("kind"),
            "size": holder.get("lower", holder.get("at_least")),
            **field(holder, "witness", dict),
        }
        if "witness" in holder
        else dict(holder)
        for holder in holders
    ]


def draft_from_json(document: Mapping[str, Any]) -> Draft:
    """The JSON form of a witness, where the leaf concepts may be left out."""
    labels = items(document, "labels", int, float, str, bool)
    named = items(document, "concepts", str, int, type(None)) if document.get("concepts") else []
    concepts = tuple(None if h is None else str(h) for h in named) or (None,) * (len(labels) // 2 + 1)
    skeleton = {
        "shape": field(document, "shape", list),
        "instances": list(map(str, items(document, "instances", str, int))),
        "labels": [int(label) if isinstance(label, bool) else label for label in labels],
        "concepts": [""] * len(concepts),
    }
    tree = tree_from_json(skeleton)
    return Draft(
        tree.shape,
        tuple(tree.instances[position] for position in fork_positions(tree.shape)[1:]),
        tree.labels,
        concepts,
        None if document.get("kind") is None else kind_of_tree(field(document, "kind", str)),
        "indifferent" in document and field(document, "indifferent", bool),
        tuple(map(str, items(document, "order", str, int))) if "order" in document else None,
    )
