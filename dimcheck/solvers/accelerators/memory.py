"""Laying a question out in memory for a kernel."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from dimcheck.clock import check_time
from dimcheck.dimensions.shape import Shape, fork_positions, position_count
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import Undecided
from dimcheck.solvers.accelerators.kernels import basics, frames, schedules
from dimcheck.solvers.accelerators.subtable import least_minority
from dimcheck.solvers.accelerators.tasks import Problem
from dimcheck.tables.cells import UNDEFINED, Cells, Ints, SparseCells

_MOST_PLANE_WORDS = 2**25


class _Memory:
    """A header, and arrays that are appended after it."""

    def __init__(self, header_words: int) -> None:
        self.header = np.zeros(header_words, np.int64)
        self._parts: list[Ints] = [self.header]
        self._length = header_words

    def add(self, values: ArrayLike) -> int:
        self._parts.append(np.asarray(values, np.int64).ravel())
        self._length += len(self._parts[-1])
        return self._length - len(self._parts[-1])

    def reserve(self, words: int) -> int:
        return self.add(np.zeros(words, np.int64))

    def joined(self) -> Ints:
        return np.concatenate(self._parts)


def _bitsets(bits: ArrayLike) -> Ints:
    """Rows of truth values as rows of words."""
    packed = np.packbits(np.asarray(bits), axis=-1, bitorder="little")
    padded = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8) * 8), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view("<i8")


class TreeLayout:
    """A table as the kernel for plain trees reads it. It serves every shape."""

    def __init__(self, cells: Cells) -> None:
        height, width = cells.shape
        words = -(-height // 64)
        memory = _Memory(frames.HEADER_WORDS + frames.FRAME_WORDS)
        header, frame = memory.header, memory.header[frames.HEADER_WORDS :]
        header[frames.ROOT_FRAME], header[frames.ROWS] = frames.HEADER_WORDS, height
        frame[frames.WORDS], frame[frames.COLUMNS], frame[frames.ORIGIN_WORDS] = words, width, words
        frame[frames.IDS] = memory.add(np.arange(width))
        frame[frames.ORIGIN] = memory.add(
            np.stack([np.arange(words), _bitsets(np.ones(height, bool))], axis=1)
        )
        if isinstance(cells, SparseCells):
            header[frames.TOTAL] = header[frames.BINARY] = 1
            frame[frames.FIRST_PLANE] = memory.add(2 * np.arange(width + 1))
            header[frames.COLUMN_SCRATCH], header[frames.ROW_SCRATCH] = (
                memory.reserve(width),
                memory.reserve(height),
            )
            header[frames.COLUMN_STARTS], lists = height + 1, height + width + 2
            by_column = cells.transposed
            parts = (
                cells.starts + lists,
                by_column.starts + lists + len(cells.members),
                cells.members,
                by_column.members,
            )
            self._table: Ints = np.concatenate(parts, dtype=np.int32)
        else:
            columns = np.ascontiguousarray(cells.codes.T)
            labels = np.maximum(columns.max(axis=1, initial=0).astype(np.int64) + 1, 2)
            first = np.concatenate([[0], np.cumsum(labels)])
            if first[-1] * words > _MOST_PLANE_WORDS:
                raise Undecided("the class has too many concepts times labels for the search")
            planes = np.empty((first[-1], words), np.int64)
            for code in range(labels.max(initial=0)):
                check_time()
                having = np.flatnonzero(labels > code)
                planes[first[having] + code] = _bitsets(columns[having] == code)
            header[frames.TOTAL], header[frames.BINARY] = UNDEFINED not in columns, labels.max(initial=2) == 2
            frame[frames.FIRST_PLANE], frame[frames.PLANES] = memory.add(first), memory.add(planes)
            self._table = np.zeros(1, np.int32)
        self._memory = memory.joined()

    def problem(self, shape: Shape) -> Problem:
        m = np.concatenate([self._memory, np.zeros(2 * 2 ** sum(shape), np.int64)])
        m[basics.LEVELS], m[basics.WITNESS] = sum(shape), len(self._memory)
        m[frames.LEAST] = least_minority(shape) if m[frames.BINARY] else 1
        m[frames.BLOCKS + np.cumsum((0, *shape[:-1]))] = shape
        return Problem("trees", m, self._table, 2**14 + 8 * len(m) + 4 * len(self._table), shape[0] > 1)


@lru_cache(maxsize=64)
def _tree_roles(shape: Shape) -> tuple[Ints, Ints]:
    levels, turns = sum(shape), position_count(shape)
    vertices = np.arange(2 << levels)
    own_turn = np.concatenate([fork_positions(shape), np.full(1 << levels, turns)])
    parent_turn = np.where(vertices > 1, own_turn[vertices >> 1], turns)
    height = levels + 1 - np.frexp(vertices)[1]
    turn = np.arange(turns)[:, None]
    is_open = _bitsets((parent_turn <= turn) & (turn < own_turn))
    fits = _bitsets(height <= np.arange(levels + 1)[:, None])
    return is_open[:, None, :] & fits, _bitsets(parent_turn == turn)


def _rank_roles(rank: int, turns: int) -> tuple[Ints, Ints]:
    highest = np.minimum(np.arange(rank + 1), np.arange(turns)[::-1, None])
    return ((2 << highest) - 1)[:, :, None], np.full((turns, 1), (1 << rank) - 1)


def schedule_problem(codes: Ints, kind: Trees, depth: int) -> Problem:
    shape, (height, width) = kind.shape(depth), codes.shape
    turns = int(min(position_count(shape), kind.largest, width)) if kind.has_order else position_count(shape)
    cell_roles, shared_roles = _rank_roles(depth, turns) if kind.has_order else _tree_roles(shape)
    memory, labels = _Memory(schedules.HEADER_WORDS), int(codes.max(initial=0)) + 2
    header = memory.header
    header[basics.LEVELS], header[schedules.BY_RANK] = sum(shape), kind.has_order
    header[schedules.ROWS], header[schedules.COLUMNS], header[schedules.TURNS] = height, width, turns
    header[schedules.ROLE_WORDS], header[schedules.LABELS] = shared_roles.shape[1], labels
    header[schedules.CELL_ROLES], header[schedules.SHARED_ROLES] = (
        memory.add(cell_roles),
        memory.add(shared_roles),
    )
    header[schedules.TALLY], header[schedules.USED] = memory.reserve(2 * labels), memory.reserve(width)
    header[schedules.SEQUENCE], header[basics.WITNESS] = (
        memory.reserve(turns),
        memory.reserve(2 * 2 ** sum(shape)),
    )
    table = np.ascontiguousarray(codes.T, np.int32).ravel()
    return Problem(
        "schedules", memory.joined(), table, 2**14 + min(2**24, 8 * turns * (height + width)), True
    )
