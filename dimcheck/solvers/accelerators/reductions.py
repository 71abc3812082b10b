"""The Natarajan and graph dimensions as the VC dimension of a derived partial binary class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dimcheck.classes.cells import UNDEFINED, DenseCells, Ints
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.model.dimension import Dimension
from dimcheck.solvers.accelerators.values import Values

_MOST_CELLS = 1 << 26
_MOST_LABELS_TO_PAIR = 1024


@dataclass(frozen=True)
class Reduction:
    """A set of the wanted size that `derived` shatters gives one for the kind."""

    derived: ConceptClass | None
    """None if it has too few columns for such a set. Its concepts keep their names."""
    instances: tuple[str, ...]
    """The instance that each derived column comes from."""
    complete: bool
    """Whether the converse holds too. It does unless columns were left out for lack of room."""


def reduce_to_vc(H: ConceptClass, kind: Dimension, size: int, most_columns: int | None = None) -> Reduction:
    """For `natarajan`, a column for each instance and pair of its labels: 0 for one, 1 for the other,
    and undefined elsewhere. For `graph`, a column for each instance and label: 0 for that label, and 1
    for any other. No two columns of one instance are shattered together, so the shattered sets
    correspond, with f the concept that is 0 throughout.

    Each side of a shattered column has 2^(size - 1) concepts, so rarer labels get no column.
    """
    values = Values.of(H)
    common = values.labels[values.frequency[values.labels] >= 1 << (size - 1)]
    room = most_columns or max(_MOST_CELLS // len(H), size)
    if kind.name == "natarajan":
        zeros, ones, complete = _label_pairs(values, common, size, room)
    else:
        zeros = ones = _single_labels(values, common, size)
        complete = True
    if len(zeros) < size:
        return Reduction(None, (), complete)
    kept = np.sort(np.argsort(-values.frequency[zeros], kind="stable")[:room])
    codes = np.empty((len(kept), len(H)), np.int8)
    for derived_column, zero, one in zip(codes, zeros[kept], ones[kept]):
        check_time()
        cells = values.table[:, values.column[zero]]
        is_one = cells == one if kind.name == "natarajan" else values.code[cells] >= 0
        derived_column[:] = np.where(cells == zero, 0, np.where(is_one, 1, UNDEFINED))
    derived = ConceptClass.from_cells(DenseCells(codes.T), concepts=H.concepts)
    instances = tuple(values.instances(values.column[zeros[kept]]))
    return Reduction(derived, instances, complete and len(kept) == len(zeros))


def _single_labels(values: Values, common: Ints, size: int) -> Ints:
    columns = values.column[values.labels]
    defined = np.bincount(columns, values.frequency[values.labels], values.width)
    others = defined[values.column[common]] - values.frequency[common]
    # Where an instance has just two labels, the second one's column would mirror the first's.
    has_two = np.bincount(columns, minlength=values.width) == 2
    second = np.diff(columns, prepend=-1) == 0
    mirrors = np.isin(common, values.labels[second & has_two[columns]])
    return common[(others >= 1 << (size - 1)) & ~mirrors]


def _label_pairs(values: Values, common: Ints, size: int, room: int) -> tuple[Ints, Ints, bool]:
    """The pairs, and whether they are all there.

    Both labels of a pair meet each of the set's 2 (size - 1) other labels in 2^(size - 2) concepts.
    """
    overlaps = values.overlaps(common) if size > 1 else None
    columns = values.column[common]
    pairs, found, complete = [np.zeros((0, 2), int)], 0, True
    for group in np.split(np.arange(len(common)), np.flatnonzero(np.diff(columns)) + 1):
        check_time()
        labels = group[-_MOST_LABELS_TO_PAIR:]
        if found > room:
            complete = False
            break
        fits = np.ones((len(labels), len(labels)), bool)
        if overlaps is not None:
            meets = (overlaps[labels] >= 1 << (size - 2)).astype(np.float32)
            fits = meets @ meets.T >= 2 * (size - 1)
        pairs.append(common[labels[np.argwhere(np.triu(fits, 1))]])
        found += len(pairs[-1])
        complete &= len(labels) == len(group)
    zeros, ones = np.concatenate(pairs).T
    return zeros, ones, complete
