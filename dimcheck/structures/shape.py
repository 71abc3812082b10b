"""The geometry of a tree.

A shape is a tuple of block sizes, one per depth. Opening every node's block gives a complete binary
tree of sum(shape) levels. Its vertices are numbered as in a heap: the root is 1, and fork f has the
children 2f and 2f + 1. The *positions* are the tree's instance slots, node by node, breadth first.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

Shape = tuple[int, ...]


class Node(NamedTuple):
    fork: int
    """The node's top fork; the bits after its leading one spell the path to the node."""
    start: int
    """The position of the node's first instance."""
    size: int


def nodes(shape: Shape) -> Iterator[Node]:
    """The inner nodes, breadth first."""
    start, width = 0, 1
    for size in shape:
        for fork in range(width, 2 * width):
            yield Node(fork, start, size)
            start += size
        width <<= size


def leaf_count(shape: Shape) -> int:
    return 1 << sum(shape)


def position_count(shape: Shape) -> int:
    return sum(size << sum(shape[:depth]) for depth, size in enumerate(shape))


@lru_cache(maxsize=32)
def fork_positions(shape: Shape) -> tuple[int, ...]:
    """The position that each fork asks, indexed by fork; entry 0 is unused."""
    positions = [0] * leaf_count(shape)
    for fork, start, size in nodes(shape):
        for level in range(size):
            positions[fork << level : (fork + 1) << level] = [start + level] * (1 << level)
    return tuple(positions)


def leaves_below(vertex: int, levels: int) -> range:
    """The leaves, counted from 0, below a vertex of a tree with this many levels."""
    height = levels + 1 - vertex.bit_length()
    first = (vertex << height) - (1 << levels)
    return range(first, first + (1 << height))


def path_bits(vertex: int) -> str:
    return bin(vertex)[3:]
