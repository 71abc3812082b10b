"""Hand-written trees in the JSON form of a witness, where the leaf concepts may be left out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dimcheck.dimensions import kind_named
from dimcheck.dimensions.shape import fork_positions
from dimcheck.errors import InputError
from dimcheck.model.fields import field, items
from dimcheck.structures.witness import Tree, witness_from_json
from dimcheck.workbench.drafts import Draft


def witness_documents(document: Any) -> list[dict[str, Any]]:
    """The witnesses in a document, each with the "kind" that it is stated for, if any.

    A document is a witness, an object that holds one, or one with a list of such "claims" or "results".
    """
    if not isinstance(document, Mapping):
        raise InputError('a tree in JSON is an object with "shape", "instances" and "labels"')
    listing = next((key for key in ("claims", "results") if key in document), None)
    holders = [h for h in items(document, listing, dict) if "witness" in h] if listing else [document]
    if not holders:
        raise InputError(f"none of the {listing} has a witness")
    return [
        {"kind": holder.get("kind"), **field(holder, "witness", dict)}
        if "witness" in holder
        else dict(holder)
        for holder in holders
    ]


def draft_from_json(document: Mapping[str, Any]) -> Draft:
    labels = items(document, "labels", int, float, str, bool)
    skeleton = {
        "shape": field(document, "shape", list),
        "instances": list(map(str, items(document, "instances", str, int))),
        "labels": [int(label) if isinstance(label, bool) else label for label in labels],
        "concepts": [""] * (len(labels) // 2 + 1),
    }
    tree = witness_from_json(skeleton)
    assert isinstance(tree, Tree)
    concepts: tuple[str | int | None, ...] = (None,) * 2 ** sum(tree.shape)
    if document.get("concepts"):
        concepts = items(document, "concepts", str, int, type(None), count=len(concepts))
    return Draft(
        tree.shape,
        tuple(tree.instances[position] for position in fork_positions(tree.shape)[1:]),
        tree.labels,
        tuple(None if concept is None else str(concept) for concept in concepts),
        None if document.get("kind") is None else kind_named(field(document, "kind", str)),
        "indifferent" in document and field(document, "indifferent", bool),
        tuple(map(str, items(document, "order", str, int))) if "order" in document else None,
    )
