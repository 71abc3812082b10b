"""Lines of truth values as lines of words."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.tables.cells import Ints, row_blocks

Bits = NDArray[np.uint64]


def as_words(truths: Any) -> Bits:
    packed = np.packbits(np.ascontiguousarray(truths), axis=-1, bitorder="little")
    words = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def rows_with(codes: Ints, wanted: Any) -> Bits:
    """By row, the columns that have their wanted code."""
    return np.concatenate([as_words(codes[block] == wanted) for block in row_blocks(*codes.shape)])


def columns_with(codes: Ints, wanted: Any) -> Bits:
    """By column, the rows that have its wanted code."""
    bytes_down = np.zeros((-(-len(codes) // 64) * 8, codes.shape[1]), np.uint8)
    for bit in range(8):  # To turn the table over only once it is packed is several times faster.
        check_time()
        has_it = (codes[bit::8] == wanted).view(np.uint8)
        bytes_down[: len(has_it)] += has_it * np.uint8(1 << bit)
    return np.ascontiguousarray(bytes_down.T).view(np.uint64)


def ones_in(words: Bits, axis: int = -1) -> Ints:
    counts: Ints = np.bitwise_count(words).sum(axis=axis, dtype=np.int64)
    return counts


def some_rows(codes: Ints, count: int) -> Ints:
    """A fixed sample, which is spread by the golden ratio so that it follows no period of the table."""
    if count >= len(codes):
        return codes
    return codes[np.unique((np.arange(count) * 0.6180339887498949 % 1 * len(codes)).astype(np.int64))]
