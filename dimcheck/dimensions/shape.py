"""The geometry of a tree. Its *shape* gives the number of instances that a node asks, depth by depth.

Each instance is a fork. The root is vertex 1, and fork f has the children 2f and 2f + 1.
The *positions* are the places for instances, node by node, breadth first.
"""

from functools import lru_cache

Shape = tuple[int, ...]
MAX_TREE_FORKS_PER_PATH = 24


def position_count(shape: Shape) -> int:
    return sum(size << sum(shape[:depth]) for depth, size in enumerate(shape))


@lru_cache(maxsize=32)
def fork_positions(shape: Shape) -> tuple[int, ...]:
    """The position that each fork asks. Entry 0 is unused."""
    positions = [0]
    for depth, size in enumerate(shape):
        start, nodes = position_count(shape[:depth]), len(positions)
        for level in range(size):
            positions += [start + (fork >> level) * size + level for fork in range(nodes << level)]
    return tuple(positions)


def leaves_below(vertex: int, levels: int) -> range:
    """The leaves, counted from 0, below a vertex of a tree with this many levels."""
    height = levels + 1 - vertex.bit_length()
    return range((vertex << height) - (1 << levels), (vertex + 1 << height) - (1 << levels))
