"""The rule "cases/pairs": too few rows have near twins for an indifferent tree.

The 2^k leaves below a fork of height k hold different rows, and agree on the p different instances at the
positions before the fork's. So each has 2^k rows, itself among them, that agree with it on p instances. The
claim holds if, for some k and p, more leaves need that than there are rows that have it.
"""

from typing import Any

import numpy as np

from ...clock import check_time
from ...dimensions.shape import fork_positions
from ...errors import Rejected
from ..envelope import Statement
from . import size_refuted


def check(H: Any, claim: Statement, earlier: object) -> None:
    shape = claim.kind.shape(size_refuted(H, claim))
    levels, positions = sum(shape), fork_positions(shape)
    group_sizes = 2 ** np.arange(1, levels + 1)
    reach = []  # By row and height k, the most instances on which each of 2^k rows agrees with it.
    for row in H.codes:
        check_time()
        reach.append(np.sort(np.count_nonzero((H.codes == row) & (row >= 0), axis=1))[-group_sizes])
    for group, having in zip(group_sizes.tolist(), np.transpose(reach)):
        forks = positions[2**levels // group : 2 * 2**levels // group]
        for count, position in enumerate(sorted(forks, reverse=True), 1):
            check_time()
            if np.count_nonzero(having >= position) < count * group:
                return
    raise Rejected("enough concepts have near twins")
