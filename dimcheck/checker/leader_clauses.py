"""Clauses that break a table's symmetries, for the rule "lrat".

Among the images of a tree, take one whose first instances are least in dictionary order. Each of these is the
least of its orbit under the symmetries that fix those before it, or another image would be less still. That
holds however its blocks are reordered, so the encoding may still ask for sorted blocks. Then it may swap the
halves of forks, which moves no instance of the root's block, and none of an indifferent tree.
"""

from collections import deque
from typing import Any

import numpy as np

from ..dimensions.trees import Trees
from ..errors import Rejected
from ..model.clauses import Clauses
from ..model.fields import Document
from .cases.symmetries import first_leaders

_MOST_CLAUSES = 20_000  # This is part of the encoding's version.


def add_leader_clauses(cnf: Clauses, H: Any, kind: Any, size: int, options: Document) -> None:
    if not isinstance(kind, Trees):
        raise Rejected(f"the clauses for {kind.name} cannot use symmetries")
    asks = dict(cnf.legend)["asks[unknown instance, column]"]
    if not kind.indifferent or options.get("plain"):
        asks = asks[: kind.shape(size)[0]]
    most = cnf.count + _MOST_CLAUSES
    waiting: deque[tuple[list[int], Any]] = deque([([], first_leaders(H.codes, options, fix_labels=False))])
    while waiting and cnf.count < most:
        start, leaders = waiting.popleft()
        if leaders:
            is_leader = np.array([leaders.columns >> x & 1 for x in range(asks.shape[1])], bool)
            cnf.add(*-asks[range(len(start)), start], -asks[len(start), ~is_leader])
            later = np.flatnonzero(is_leader).tolist() if len(start) + 1 < len(asks) else []
            waiting += [([*start, x], leaders.after(x)) for x in later if x not in start]
