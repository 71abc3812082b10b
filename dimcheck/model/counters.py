"""Clauses that count."""

import numpy as np

from .clauses import Clauses
from .table import Ints


def at_least(cnf: Clauses, literals: Ints, count: int) -> None:
    """reached[j, s] says that j + 1 of the first j + s + 1 literals are true."""
    slack = len(literals) - count
    if slack < 0:
        cnf.add_any(literals[:0])
    elif count > 0:
        reached = cnf.variables(count, slack + 1)
        newest = literals[np.add.outer(np.arange(count), np.arange(slack + 1))]
        cnf.add(reached[-1, -1])
        cnf.add(-reached[1:], reached[:-1])
        cnf.add(-reached[:, 0], newest[:, 0])
        cnf.add(-reached[:, 1:], newest[:, 1:], reached[:, :-1])


def at_most(cnf: Clauses, literals: Ints, count: int) -> None:
    at_least(cnf, -literals, len(literals) - count)
