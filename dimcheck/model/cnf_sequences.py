"""The clauses for a pattern whose instances form one sequence."""

from typing import Any

import numpy as np

from .cnf import Encoding
from .counters import at_most
from .sequences import SequencePattern
from .table import Ints


def encode_sequence(e: Encoding, pattern: SequencePattern, size: int) -> Ints:
    """Returns precedes[x, z] if there is an order, and else before[x, column]: an earlier instance is it."""
    cnf, asks, (count, width) = e.cnf, e.asks, e.asks.shape
    before = cnf.variables(count + 1, width, meaning="before[instance, column]")
    cnf.add(-before[0])
    cnf.add(np.stack([-asks, -before[:-1]]), before[1:])
    cnf.add(-before[1:], before[:-1], asks)
    cnf.add(-before[-1, e.column[e.code < 0]], -e.has[:, e.code < 0])
    if not pattern.has_order:
        cnf.add(-before[:-1], -asks)
        for group, x in pattern.agreements(size):
            e.agree(group, [before[x]])
        return before
    # Sort the unknowns by a witness's order. Conversely, list the columns as they first occur.
    cnf.expect(count**3 // 3 + count**2 * width)
    one, other = np.triu_indices(count, 1)
    precedes = np.zeros((count, count), np.int32)
    precedes[one, other] = cnf.variables(len(one), meaning="precedes[x, z], for instances x < z")
    precedes -= precedes.T
    for x in range(count):
        y, z = one[one > x], other[one > x]
        cnf.add(*(np.outer([1, -1], step) for step in (precedes[x, y], precedes[y, z], precedes[z, x])))
    due = cnf.variables(count, width, meaning="due[instance, column]: a preceding instance is it")
    early, late = np.nonzero(precedes)
    cnf.add(-precedes[early, late, None], -asks[early], due[late])
    for group, x in pattern.agreements(size):
        e.agree(group, [due[x], -asks[x]])
    at_most(cnf, before[-1], int(min(pattern.largest, width)))
    return precedes


def read_order(e: Encoding, pattern: SequencePattern, precedes: Ints, truth: Any) -> list[str] | None:
    if not pattern.has_order:
        return None
    instances, _ = e.read(truth)
    earlier = (truth[abs(precedes)] == (precedes > 0)).sum(axis=0, where=precedes != 0)
    return list(dict.fromkeys(instances[x] for x in np.argsort(earlier)))
