"""Witnesses as they stand in certificates and in `--json` output."""

from __future__ import annotations

from typing import Any

from dimcheck.limits import MAX_TREE_FORKS_PER_PATH
from dimcheck.structures.fields import field, items, malformed
from dimcheck.structures.shape import leaf_count, position_count
from dimcheck.structures.witness import Row, ShatteredSet, Tree, Witness

_LABEL_TYPES = (int, float, str)


def witness_to_json(witness: Witness) -> dict[str, Any]:
    document: dict[str, Any] = {"instances": list(witness.instances), "concepts": list(witness.concepts)}
    if isinstance(witness, Tree):
        document = {"shape": list(witness.shape), **document, "labels": list(witness.labels)}
        if witness.indifferent:
            document["indifferent"] = True
        if witness.order is not None:
            document["order"] = list(witness.order)
    if witness.rows is not None:
        document["rows"] = [list(row) for row in witness.rows]
    return document


def _rows(document: Any, height: int, width: int) -> tuple[Row, ...]:
    rows = items(document, "rows", list, count=height)
    return tuple(items({"rows": row}, "rows", *_LABEL_TYPES, count=width) for row in rows)


def witness_from_json(document: dict[str, Any]) -> Witness:
    if "shape" not in document:
        instances, concepts = items(document, "instances", str), items(document, "concepts", str)
        return ShatteredSet(instances, concepts, _rows(document, len(concepts), len(instances)))
    shape = items(document, "shape", int)
    if any(size < 1 for size in shape) or sum(shape) > MAX_TREE_FORKS_PER_PATH:
        raise malformed(f"block sizes must be positive and add up to at most {MAX_TREE_FORKS_PER_PATH}")
    leaves = leaf_count(shape)
    instances = items(document, "instances", str, count=position_count(shape))
    labels = items(document, "labels", *_LABEL_TYPES, count=2 * leaves - 2)
    concepts = items(document, "concepts", str, count=leaves)
    indifferent = "indifferent" in document and field(document, "indifferent", bool)
    order = items(document, "order", str) if "order" in document else None
    rows = None
    if indifferent or order is not None:
        rows = _rows(document, leaves, len(instances if order is None else order))
    return Tree(shape, instances, labels, concepts, indifferent, order, rows)
