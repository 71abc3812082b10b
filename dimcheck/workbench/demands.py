"""What a witness asks of a total class, in two forms that each forget something.

*Demands* forget the instances and labels: given concepts form a witness exactly when each demand is met by
some instance. *Patterns* forget the concepts: the witness is there if each pattern is part of some concept.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dimcheck.dimensions.shape import fork_positions, leaves_below
from dimcheck.model.dimension import Dimension
from dimcheck.model.exact import Label
from dimcheck.structures.witness import Row, ShatteredSet, Witness

Pair = tuple[int, int]
Pattern = tuple[tuple[str, Label], ...]


class Demand(NamedTuple):
    """Pairs of concepts that must agree at an instance, and pairs that must differ there."""

    agree: frozenset[Pair]
    differ: frozenset[Pair]


def _demand(groups: Iterable[Sequence[int]], differ: Iterable[Pair]) -> Demand:
    agree = frozenset((first, other) for first, *others in map(sorted, groups) for other in others)
    return Demand(agree, frozenset((min(pair), max(pair)) for pair in differ))


def demands_of_depth(kind: Dimension, depth: int, concepts: Sequence[int]) -> list[Demand]:
    """A demand for each position. For `branching` the order is left out, and `ds` has no fixed form."""
    if kind.family != "set":
        return _tree_demands(fork_positions(kind.shape(depth)), kind.indifferent, concepts)
    demands = []
    for bit in reversed(range(depth)):
        same = [concept for pattern, concept in enumerate(concepts) if not pattern >> bit & 1]
        other = [concept for pattern, concept in enumerate(concepts) if pattern >> bit & 1]
        if kind.name == "graph":
            demands.append(_demand([same], [(min(same), concept) for concept in other]))
        else:
            demands.append(_demand([same, other], [(min(same), min(other))]))
    return demands


def demands_of_witness(kind: Dimension, witness: Witness, concepts: Sequence[int]) -> list[Demand]:
    """The demands that this witness meets, with `concepts` standing for its own."""
    if isinstance(witness, ShatteredSet):
        if kind.name == "ds":
            return _pseudo_cube_demands(witness.rows, concepts)
    elif witness.order is not None:
        # If one instance meets two of these, the sequence repeats it, which never raises a rank.
        turns = [0, *(witness.order.index(witness.instance_at(f)) for f in range(1, len(concepts)))]
        return _tree_demands(turns, True, concepts)
    return demands_of_depth(kind, kind.depth_of(witness), concepts)


def _tree_demands(turns: Sequence[int], settled: bool, concepts: Sequence[int]) -> list[Demand]:
    """Fork f asks the instance of turn `turns[f]`. If `settled`, its leaves agree on all earlier turns."""
    levels, count = len(concepts).bit_length() - 1, max(turns) + 1
    groups: list[list[list[int]]] = [[] for _ in range(count)]
    differ: list[list[Pair]] = [[] for _ in range(count)]
    for fork in range(1, len(concepts)):
        left, right = ([concepts[i] for i in leaves_below(2 * fork + side, levels)] for side in (0, 1))
        groups[turns[fork]] += [left, right]
        differ[turns[fork]].append((min(left), min(right)))
        if settled:
            for skipped in range(turns[fork >> 1] + 1 if fork > 1 else 0, turns[fork]):
                groups[skipped].append(left + right)
    return list(map(_demand, groups, differ))


def _pseudo_cube_demands(rows: Sequence[Row], concepts: Sequence[int]) -> list[Demand]:
    """Gives each concept one neighbour in each direction."""
    directions = range(len(rows[0]))
    neighbours: list[list[Pair]] = [[] for _ in directions]
    for i in directions:
        lines: dict[Row, dict[Row, int]] = {}
        for concept, row in zip(concepts, rows):
            lines.setdefault(row[:i] + row[i + 1 :], {}).setdefault(row, concept)
        for line in lines.values():
            first, *others = line.values()
            neighbours[i] += [(first, other) for other in others]
    return [
        _demand([pair for j in directions if j != i for pair in neighbours[j]], neighbours[i])
        for i in directions
    ]


def patterns_of_witness(witness: Witness) -> Iterator[Pattern]:
    """For each of the witness's concepts, the labels that matter, by instance."""
    for index in range(len(witness.concepts)):
        leaf = len(witness.concepts) + index
        if isinstance(witness, ShatteredSet):
            pattern = zip(witness.instances, witness.rows[index])
        elif witness.rows is not None:
            last_turn = witness.sequence.index(witness.instance_at(leaf >> 1))
            pattern = zip(witness.sequence[: last_turn + 1], witness.rows[index])
        else:
            path = [leaf >> up for up in range(witness.levels)]
            pattern = zip(
                [witness.instance_at(vertex >> 1) for vertex in path], map(witness.label_into, path)
            )
        yield tuple(sorted(pattern))
