"""A sequence of high rank, found greedily. It proves nothing: its trie says what it forces."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions.trees import Trees
from dimcheck.structures.claim import Claim
from dimcheck.structures.trie import Trie
from dimcheck.tables.cells import UNDEFINED, Ints

_MOST_LABELS = 16
_MOST_GREEDY_CELLS = 30_000_000
_MOST_PLAIN_CELLS = 100_000_000


def _largest_parts(rows: Ints, codes: Ints) -> list[Ints]:
    """The two largest sets of these rows that share a label, the larger first; either may be empty."""
    sizes = np.bincount(codes[codes != UNDEFINED], minlength=2)
    return [rows[codes == code] for code in np.argsort(-sizes, kind="stable")[:2]]


def _bisecting_sequence(table: Ints, rounds: int, label_count: int) -> list[int]:
    """Columns that halve the version spaces of a growing tree, breadth first.

    A version space first meets the columns that were asked for others. It forks at one that parts it
    evenly enough, and at any other keeps its largest part. If it is still whole, it asks a column of its own.
    """
    asked: list[int] = []
    waiting: deque[tuple[Ints, int]] = deque([(np.arange(len(table)), 0)])
    while len(asked) < rounds:
        check_time()
        rows, seen = waiting.popleft()
        fork: list[Ints] = []
        unseen = table[rows[:, np.newaxis], np.array(asked[seen:], np.int64)]
        parting = seen + np.flatnonzero((unseen != unseen[0]).any(axis=0) | (unseen[0] == UNDEFINED))
        for position in parting.tolist():
            larger, smaller = _largest_parts(rows, table[rows, asked[position]])
            if 5 * len(smaller) >= 2 * len(rows) > 0:
                fork, seen = [larger, smaller], position + 1
                break
            rows = larger
        if not fork:
            cells = table[rows]
            sizes = [
                np.count_nonzero(cells == code, axis=0)
                for code in range(min(max(label_count, 2), _MOST_LABELS))
            ]
            second = np.sort(sizes, axis=0)[-2]
            if not second.any():
                break
            asked.append(int(second.argmax()))
            fork, seen = _largest_parts(rows, cells[:, asked[-1]]), len(asked)
        waiting += [(part, seen) for part in fork]
    return asked


def greedy_sequence(H: ConceptClass, rounds: int) -> list[int]:
    """The better of a bisecting sequence and the table's own order, cut down to the columns that fork."""
    candidates: list[Sequence[int]] = []
    if len(H) * len(H.instances) <= _MOST_GREEDY_CELLS:
        candidates.append(_bisecting_sequence(H.codes, rounds, H.label_count))
    candidates.append(range(min(rounds, len(H.instances), _MOST_PLAIN_CELLS // len(H))))
    trie, columns = max(
        ((Trie.of(H, columns), columns) for columns in candidates), key=lambda pair: pair[0].rank
    )
    forks = trie.forcing_tree()[0] if trie.rank else []
    return [columns[position] for position in sorted({trie.positions[fork] for fork in forks})]


def greedy_witness(H: ConceptClass, kind: Trees, least_depth: int) -> Claim | None:
    """The ordered tree in the greedy sequence, if it is deep enough."""
    return witness_in(H, kind, greedy_sequence(H, int(min(kind.largest, len(H.instances)))), least_depth)


def witness_in(H: ConceptClass, kind: Trees, columns: list[int], least_depth: int) -> Claim | None:
    if not columns or (trie := Trie.of(H, columns)).rank < least_depth:
        return None
    forks, leaves = trie.forcing_tree()
    names, turns = [H.instances[column] for column in columns], [trie.positions[fork] for fork in forks]
    concepts = [H.concepts[trie.rows[leaf]] for leaf in leaves]
    order = [names[turn] for turn in sorted(set(turns))]
    asked = [names[turn] for turn in turns]
    return Claim.found(kind, trie.rank, kind.witness(H, trie.rank, asked, concepts, order))
