"""A count that often refutes an indifferent tree at once."""

from __future__ import annotations

import numpy as np

from dimcheck.clock import check_time
from dimcheck.dimensions.shape import Shape, fork_positions
from dimcheck.tables.cells import UNDEFINED, Ints


def lacks_close_pairs(codes: Ints, shape: Shape) -> bool:
    """Whether too few rows have near twins for an indifferent tree.

    The leaves below a fork agree on one instance for each position before
    the fork's. So a leaf below a fork of height k needs 2^k - 1 other rows that agree with it that well.
    Leaves hold different rows, so at each height the rows' agreements must cover the leaves' needs.
    """
    levels, positions = sum(shape), fork_positions(shape)
    if len(codes) < 1 << levels:
        return True
    others = [(1 << height) - 1 for height in range(1, levels + 1)]
    agreements = []
    for row in codes:
        check_time()
        same = np.count_nonzero((codes == row) & (row != UNDEFINED), axis=1)
        agreements.append(np.sort(same)[::-1][others])  # The row itself comes first.
    best_first = np.sort(agreements, axis=0)[::-1][: 1 << levels]
    for height in range(1, levels + 1):
        forks = positions[1 << (levels - height) : 2 << (levels - height)]
        if (best_first[:, height - 1] < np.repeat(sorted(forks, reverse=True), 1 << height)).any():
            return True
    return False
