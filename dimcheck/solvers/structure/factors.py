"""Splitting a product into its factors, and joining their trees."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from dimcheck.checker.structure.factors import projection
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.solvers.structure.bits import columns_with, ones_in
from dimcheck.structures.witness import Tree
from dimcheck.tables.cells import DenseCells, Ints


class Factor(NamedTuple):
    columns: list[int]
    table: ConceptClass
    places: Ints
    """For each row of the product, its row in `table`."""


def _groups(H: ConceptClass) -> list[list[int]]:
    """Columns of different factors are independent. These are the groups that dependence connects."""
    marks = columns_with(H.codes, H.codes[0])
    counts, groups = ones_in(marks), []
    constant, left = np.flatnonzero(counts == len(H)).tolist(), np.flatnonzero(counts < len(H))
    while len(left):
        group, left = left[:1].tolist(), left[1:]
        for x in group:
            check_time()
            depends = ones_in(marks[left] & marks[x]) * len(H) != counts[left] * counts[x]
            group += left[depends].tolist()
            if not len(left := left[~depends]):
                break
        groups.append(group)
        # Each factor doubles the rows. Columns such as parities are independent in pairs only.
        if 2 ** len(groups) > len(H):
            return []
    return [groups[0] + constant, *groups[1:]] if len(groups) > 1 else []


def find_factors(H: ConceptClass) -> list[Factor]:
    """Two or more of which the class is the product, or none."""
    factors = []
    for columns in map(sorted, _groups(H)):
        part, places = projection(H, columns)
        table = ConceptClass.from_cells(DenseCells(part.codes), part.labels, part.instances, part.concepts)
        factors.append(Factor(columns, table, places))
    return factors if prod(len(factor.table) for factor in factors) == len(H) > 1 else []


def joined(
    H: ConceptClass, factors: Sequence[Factor], trees: Sequence[Tree], is_block: bool
) -> tuple[list[str], list[str]]:
    """The instances and concepts of a tree, with each factor's below every leaf of those before."""
    keys, leaves, instances = np.zeros(len(H), np.int64), np.zeros(1, np.int64), []
    for (_, table, places), tree in zip(factors, trees):
        for level in range(0 if is_block else tree.levels):
            instances += [*tree.instances[2**level - 1 : 2 ** (level + 1) - 1]] * len(leaves)
        instances += [*tree.instances] * is_block
        keys = keys * len(table) + places
        leaves = np.add.outer(leaves * len(table), [table.row_of[h] for h in tree.concepts]).ravel()
    return instances, [H.concepts[h] for h in np.argsort(keys)[leaves].tolist()]
