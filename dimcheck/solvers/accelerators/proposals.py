"""What `find` knows of particular kinds beyond their models: symmetries of trees, and pseudo-cubes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from dimcheck.dimensions.ds import Ds
from dimcheck.dimensions.shape import leaves_below, position_count
from dimcheck.dimensions.trees import Trees
from dimcheck.model.clauses import Clauses
from dimcheck.model.constraints import Model
from dimcheck.model.dimension import Dimension
from dimcheck.model.table import Ints
from dimcheck.structures.witness import Row

Pairs = list[tuple[int, int]]


def exchanges(kind: Dimension, size: int) -> tuple[Pairs, Pairs]:
    """Pairs of unknown concepts, and pairs of unknown instances, that can trade places in any witness.

    Only later unknowns move with a pair, and no instance moves with a pair of concepts.
    """
    if not isinstance(kind, Trees):
        return [], []
    shape = kind.shape(size)
    levels, concepts, instances = sum(shape), Pairs(), Pairs()
    for fork in range(1 << levels - shape[-1], 1 << levels):  # The last block has only leaves below it.
        concepts.append((leaves_below(2 * fork, levels).start, leaves_below(2 * fork + 1, levels).start))
    for depth in () if kind.indifferent else range(1, len(shape)):  # Sibling nodes.
        starts = range(position_count(shape[:depth]), position_count(shape[: depth + 1]), shape[depth])
        instances += zip(starts[::2], starts[1::2])
    return concepts, instances


class PseudoCubes:
    """Stands in for a model where the number of concepts is open. It ignores the labels' values.

    The witness lies on the first instances, and has a row, present or not, for each labelling of them.
    """

    @staticmethod
    def serves(kind: Dimension) -> bool:
        return type(kind) is Ds

    @staticmethod
    def require(cnf: Clauses, cell: Ints, present: Ints, size: int) -> Iterator[Ints]:
        """Yields, for each of those instances, the `present` of each label, which renaming permutes."""
        labels = cell.shape[-1]
        labellings = np.array(list(product(range(labels), repeat=size)))
        cnf.add(np.take_along_axis(cell[:, :size], labellings[..., None], axis=2))
        cnf.add_any(present)
        for x in range(size):
            lines = np.moveaxis(present.reshape((labels,) * size), x, 0).reshape(labels, -1)
            cnf.add_any(lines.T[:, None] * (1 - 2 * np.eye(labels, dtype=int)))  # No row is alone in a line.
            yield lines

    @staticmethod
    def model_of(witness: Any) -> Model:
        """Conditions that this pseudo-cube meets and that make one: a neighbour for each row and instance."""
        m = Model(len(witness.instances) + len(witness.concepts))
        instances, concepts = m.instances(len(witness.instances)), m.concepts(len(witness.concepts))
        for x in instances:
            lines: dict[Row, dict[Row, Any]] = {}
            for concept, row in zip(concepts, witness.rows):
                lines.setdefault(row[:x] + row[x + 1 :], {}).setdefault(row, concept)
            for first, *others in (line.values() for line in lines.values()):
                for other, z in product(others, instances):
                    m.require(first(z) != other(z) if z == x else first(z) == other(z))
        return m
