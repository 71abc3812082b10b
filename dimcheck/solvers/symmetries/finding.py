"""The symmetries of a table, as `checker.cases.symmetries` defines them. To miss one costs only time."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import numpy as np

from dimcheck.checker.cases.symmetries import label_count, row_set
from dimcheck.errors import EngineDied, OutOfTime
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.deadline import time_share, whole_time
from dimcheck.solvers.symmetries import bliss
from dimcheck.tables.cells import Cells, Ints, SparseCells, row_blocks

_MOST_CELLS = 2**25
_MOST_VALUES = 2**13
_MOST_EDGES = 2**21
_MOST_PAIRED_VALUES = 512
_FEW_EDGES = 2**16
_ROUNDS = 2
_SHARE = 0.25


@contextmanager
def search_time() -> Iterator[None]:
    """Leaves the block if igraph is slow or fails. What it finds is kept for later questions, so it is not
    charged to this one's time alone.
    """
    with suppress(OutOfTime, EngineDied), whole_time(), time_share(_SHARE):
        yield


def is_within_reach(shape: tuple[int, int]) -> bool:
    return (
        0 < shape[0] * shape[1] <= _MOST_CELLS and 2 * shape[1] <= _MOST_VALUES and bool(find_spec("igraph"))
    )


def _entries(cells: Cells, labels: int) -> Iterator[tuple[Ints, Ints]]:
    """Block by block, each cell's row and value. Of a sparse table only the ones are listed.

    An undefined cell gets the number after the last value.
    """
    if isinstance(cells, SparseCells):
        yield cells.owners, 2 * cells.members + 1
        return
    width = cells.shape[1]
    for block in row_blocks(*cells.shape):
        codes = cells.codes[block]
        values = np.where(codes < 0, width * labels, codes + np.arange(width) * labels)
        yield np.arange(len(codes)).repeat(width), values.ravel()


def _scrambled(numbers: Ints) -> Ints:
    """Of 24 bits, so that sums of them are exact as floats."""
    mixed = (numbers.astype(np.int64) + 1) * 0x61C8864680B583EB
    scrambled: Ints = (mixed ^ mixed >> 29) * 0x3C79AC492BA7B653 >> 40
    return scrambled


def may_have_few_orbits(cells: Cells, most: float) -> bool:
    """False if counts tell more than so many columns apart. That is cheap, and so for most tables."""
    labels, width = 2 if isinstance(cells, SparseCells) else label_count(cells.codes), cells.shape[1]
    if width * labels > _MOST_VALUES:
        return False
    colours = np.zeros(width * labels + 1, np.int64)
    for done in range(_ROUNDS + 1):
        sums = np.zeros(len(colours))
        for rows, values in _entries(cells, labels):
            weights = _scrambled(np.bincount(rows, colours[values]).astype(np.int64))[rows] if done else None
            sums += np.bincount(values, weights, len(colours))
        finer = _scrambled(sums.astype(np.int64) + 31 * colours)
        if len(np.unique(finer[:-1].reshape(width, labels).sum(axis=1))) > most:
            return False
        if len(np.unique(finer)) == len(np.unique(colours)):
            break
        colours = finer
    return True


def _graph(counts: Ints, labels: int, colours: Ints, lefts: Ints, rights: Ints) -> bliss.Graph:
    """The values, each joined to its column. The edges join values to further vertices, of these colours."""
    size, is_unused = len(counts), counts.reshape(-1, labels) == 0
    own = np.arange(size)
    # Labels that no row has get colours of their own, or swapping them would count as a symmetry.
    first = [1 + (is_unused * is_unused.cumsum(axis=1)).ravel(), np.zeros(size // labels, np.int64)]
    ends = [np.append(own, lefts), size + np.append(own // labels, size // labels + rights)]
    edges = np.stack(ends, axis=1).astype(np.int32).tobytes()
    return bliss.Graph(np.concatenate([*first, labels + 2 + colours]).tolist(), edges, size)


def table_graph(codes: Ints, labels: int) -> bliss.Graph:
    """A vertex for each row, joined to its values."""
    rows, columns = np.nonzero(codes >= 0)
    values = columns * labels + codes[rows, columns]
    counts = np.bincount(values, minlength=codes.shape[1] * labels)
    return _graph(counts, labels, np.zeros(len(codes), np.int64), values, rows)


def _pair_graph(codes: Ints, labels: int) -> bliss.Graph:
    """A vertex for each pair of values, coloured by the number of rows with both. It is small even if the
    table is tall. It has all the table's symmetries, and may have more.
    """
    size = codes.shape[1] * labels
    shared = np.zeros((size, size))
    for block in row_blocks(len(codes), 8 * size):
        has = (codes[block, :, None] == np.arange(labels, dtype=codes.dtype)).reshape(-1, size)
        shared += (ones := has.astype(np.float32)).T @ ones
    first, second = np.triu_indices(size)
    colours = np.unique(shared[first, second], return_inverse=True)[1]
    is_kept = first // labels != second // labels
    values, pairs = np.append(first[is_kept], second[is_kept]), np.tile(np.arange(is_kept.sum()), 2)
    return _graph(shared.diagonal().astype(np.int64), labels, colours[is_kept], values, pairs)


def _graphs(codes: Ints, labels: int) -> Iterator[bliss.Graph]:
    size = codes.shape[1] * labels
    if codes.size > max(_FEW_EDGES, 4 * size**2) and size <= _MOST_PAIRED_VALUES:
        yield _pair_graph(codes, labels)
    if codes.size <= _MOST_EDGES:
        yield table_graph(codes, labels)


def symmetries(codes: Ints) -> Ints:
    """Generators, a line each, that have been tried on the table. Its rows must all differ."""
    labels, found = label_count(codes), []
    if is_within_reach((len(codes), codes.shape[1])) and codes.shape[1] * labels <= _MOST_VALUES:
        with search_time():
            rows = row_set(by_column := np.asfortranarray(codes), labels)
            for graph in _graphs(codes, labels):
                images = [
                    np.reshape(image, (-1, labels)) for image in run_in_child(bliss.automorphisms, graph)
                ]
                found = [image for image in images if row_set(by_column, labels, image) == rows]
                if len(found) == len(images):
                    break
    return np.array(found, np.int32).reshape(-1, codes.shape[1] * labels)
