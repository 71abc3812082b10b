"""Checks a witness against the definitions, for finite and symbolic classes alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from dimcheck.clock import check_time
from dimcheck.errors import Rejected
from dimcheck.model.exact import Label
from dimcheck.structures.kinds import Kind
from dimcheck.structures.shape import fork_positions, leaf_count, leaves_below, path_bits
from dimcheck.structures.witness import Labelling, Row, ShatteredSet, Tree, Witness

_QUICK_LOOKUPS = 1 << 16


def check_witness(H: Labelling, kind: Kind, witness: Witness) -> None:
    """Raises Rejected unless this proves that the depth of `kind` is at least `kind.depth_of(witness)`."""
    if isinstance(witness, ShatteredSet) != (kind.family == "set"):
        raise Rejected(f"this form of witness says nothing about {kind.name}")
    if isinstance(witness, ShatteredSet):
        _check_rows(H, witness.concepts, witness.instances, witness.rows)
        _check_set(kind, witness)
        return
    if witness.shape != kind.shape(kind.depth_of(witness)):
        raise Rejected(f"a tree of shape {witness.shape} is not a {kind.name} tree")
    if kind.indifferent != witness.indifferent or (kind.family == "branching") != (witness.order is not None):
        raise Rejected(f"the tree's indifference or order does not fit {kind.name}")
    if kind.rounds is not None and len(witness.sequence) > kind.rounds:
        raise Rejected(f"the order has more than {kind.rounds} instances")
    check_tree(H, witness)


def check_tree(H: Labelling, tree: Tree) -> None:
    _check_paths(H, tree)
    if tree.indifferent or tree.order is not None:
        rows = tree.rows or ()
        _check_rows(H, tree.concepts, tree.sequence, rows)
        _check_settled(tree, rows)


def describe_path(tree: Tree, vertex: int) -> str:
    steps = [vertex >> up for up in reversed(range(vertex.bit_length() - 1))]
    return ", ".join(f"{tree.instance_at(step >> 1)}={tree.label_into(step)}" for step in steps) or "the root"


def _check_time_if_large(lookups: int) -> None:
    """A small witness is worth checking even if it arrives at the deadline."""
    if lookups > _QUICK_LOOKUPS:
        check_time()


def _labels_at(H: Labelling, concepts: Sequence[str], instances: Sequence[str]) -> list[Label | None]:
    try:
        return H.labels_at(concepts, instances)
    except KeyError as error:
        raise Rejected(f"the class has no instance or concept {error.args[0]!r}") from None


def _check_paths(H: Labelling, tree: Tree) -> None:
    leaves, positions = leaf_count(tree.shape), fork_positions(tree.shape)
    if len(tree.concepts) != leaves or len(tree.labels) != 2 * leaves - 2:
        raise Rejected("the tree is not complete")
    for fork in range(1, leaves):
        if tree.label_into(2 * fork) == tree.label_into(2 * fork + 1):
            raise Rejected(f"both edges of the fork at {describe_path(tree, fork)} carry the same label")
    for up in range(tree.levels):
        _check_time_if_large(leaves * tree.levels)
        vertices = [leaf >> up for leaf in range(leaves, 2 * leaves)]
        found = _labels_at(H, tree.concepts, [tree.instances[positions[vertex >> 1]] for vertex in vertices])
        for leaf, (vertex, label) in enumerate(zip(vertices, found)):
            if label != tree.labels[vertex - 2]:
                raise Rejected(
                    f"concept {tree.concepts[leaf]} does not follow the path "
                    f"{describe_path(tree, leaves + leaf)}: "
                    f"at {tree.instance_at(vertex >> 1)} it is {'undefined' if label is None else label}"
                )


def _check_rows(H: Labelling, concepts: Sequence[str], instances: Sequence[str], rows: Sequence[Row]) -> None:
    if len(rows) != len(concepts) or any(len(row) != len(instances) for row in rows):
        raise Rejected("the witness does not give every concept's label at every instance")
    for concept, row in zip(concepts, rows):
        _check_time_if_large(len(rows) * (len(row) + 16))
        for instance, stated, label in zip(instances, row, _labels_at(H, [concept] * len(row), instances)):
            if label != stated:
                actual = "undefined" if label is None else f"{label}, not {stated},"
                raise Rejected(f"concept {concept} is {actual} at {instance}")


def _check_settled(tree: Tree, rows: Sequence[Row]) -> None:
    """The leaves below each fork agree on every instance that comes before the fork's own.

    Inside a block that follows from the path, so for an indifferent tree this is the definition. An
    order then increases along each path, as the leaves below a fork differ at the fork's instance.
    """
    turns = fork_positions(tree.shape)
    if tree.order is not None:
        turn_of = {instance: turn for turn, instance in enumerate(tree.order)}
        if tree.indifferent or len(turn_of) != len(tree.order) or set(turn_of) != set(tree.instances):
            raise Rejected("the order must list each of the tree's instances once")
        turns = tuple(turn_of[tree.instances[position]] for position in turns) if tree.shape else turns
    for fork in range(1, len(rows)):
        _check_time_if_large(len(rows) * tree.levels)
        turn = turns[fork]
        first, *others = leaves_below(fork, tree.levels)
        for other in others:
            if rows[other][:turn] != rows[first][:turn]:
                instance = next(x for x, y, z in zip(tree.sequence, rows[first], rows[other]) if y != z)
                raise Rejected(
                    f"below the node {path_bits(fork)} ({describe_path(tree, fork)}), concepts "
                    f"{tree.concepts[first]} and {tree.concepts[other]} differ at {instance}, "
                    "which comes earlier"
                )


def _check_set(kind: Kind, witness: ShatteredSet) -> None:
    rows, size = witness.rows, witness.depth
    if not rows:
        raise Rejected("the witness has no concept")
    if kind.name == "ds":
        for i, instance in enumerate(witness.instances):
            _check_time_if_large(len(rows) * size)
            lines = Counter(row[:i] + row[i + 1 :] for row in set(rows))
            for concept, row in zip(witness.concepts, rows):
                if lines[row[:i] + row[i + 1 :]] < 2:
                    raise Rejected(f"no other concept differs from {concept} at {instance} alone")
        return
    if len(rows) != 1 << size:
        raise Rejected(f"{size} instances need {1 << size} concepts, and there are {len(rows)}")
    for pattern, row in enumerate(rows):
        for i, label in enumerate(row):
            differs = bool(pattern >> (size - 1 - i) & 1)
            mixes = kind.name == "graph" or label in (rows[0][i], rows[-1][i])
            if (label != rows[0][i]) != differs or not mixes:
                raise Rejected(
                    f"concept {witness.concepts[pattern]} breaks its pattern at {witness.instances[i]}"
                )
