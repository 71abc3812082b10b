"""Algorithm 5's prediction rule: the LCLL game, and Algorithm 6 on the class that the game leaves.

The paper's chooser may read the whole sequence, which a process does not reveal. This one takes the end of a
tree that has the fewest concepts, and the last history among those. That depends on the past alone, and it
wins on a table: the 2^k ends share no concept, so round k divides the number of concepts by 2^k or more.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.online.lcll_game import chosen_ends
from dimcheck.online.processes import Process
from dimcheck.online.protocol import first_highest
from dimcheck.structures.subsequences import Family
from dimcheck.structures.trie import Trie
from dimcheck.tables.cells import UNDEFINED, Ints

DRAWS = 32


def batch_of(position: int) -> int:
    """The batch that holds a position counted from 0. Batch m has m rounds."""
    return (1 + math.isqrt(1 + 8 * position)) // 2


@dataclass(frozen=True, eq=False)
class Anchor:
    """Round k of the game, and its batches, began at this position with these concepts left."""

    k: int
    position: int
    rows: Ints


class Choice(NamedTuple):
    code: int
    chances: Mapping[int, float]
    """For each label, the share of the draws in which it keeps more than half of the shattered sets."""
    triggers: frozenset[int] = frozenset()
    """The labels at which the game advances."""

    def anchor_after(self, anchor: Anchor, position: int, code: int, rows: Ints) -> Anchor:
        return Anchor(anchor.k + 1, position + 1, rows) if code in self.triggers else anchor


def _as_strings(table: Ints) -> Ints:
    return np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}").ravel()


def _still_forking(table: Ints, position: int) -> Ints:
    """The rows whose history before the position parts later. No other is on a tree that ends so late."""
    if not position:
        return np.arange(len(table))
    _, firsts, history = np.unique(_as_strings(table[:, :position]), return_index=True, return_inverse=True)
    parts = (table[:, position:] != table[firsts[history], position:]).any(axis=1)
    return np.flatnonzero(np.bincount(history, parts)[history])


def _shattered_counts(table: Ints, k: int, position: int, rows: Sequence[int]) -> list[dict[int, int]]:
    """For the history of each of these rows, which forks at the position: each label that is no trigger of
    round k, and the number of sets that the class H^g shatters after it. Under UNDEFINED, that before it.

    A concept counts until its first undefined cell. From there on it has a dead history of its own, on
    which no tree may end. The chooser takes such an end first, so that it makes no other end a trigger.
    """
    cells = table.astype(np.int32) + 1
    cells[np.logical_or.accumulate(cells == 0, axis=1)] = 0
    _, firsts, repeats = np.unique(_as_strings(cells), return_index=True, return_counts=True)
    trie = Trie(cells[firsts])
    concepts, places = repeats[trie.rows].tolist(), list(range(trie.leaf_count))
    for children in trie.children[trie.leaf_count :]:
        concepts.append(sum([concepts[child] for child in children]))
        places.append(places[children[0]])
    dead, forks = set(), {}
    for fork in trie.forks_below(trie.root):
        if not trie.code(first := trie.children[fork][0], trie.positions[fork]):
            dead.add(first)
        if trie.positions[fork] == position:
            forks[trie.codes[trie.rows[places[fork]], :position].tobytes()] = fork

    def worth(end: int) -> int:
        return 0 if end in dead else concepts[end] * trie.leaf_count - places[end]

    cut = dead | chosen_ends(trie, trie.root, k, worth) if trie.leaf_count >> k else dead
    sizes, counts = Family(trie, trie.root, cut).sizes, []
    for row in rows:
        fork = forks[cells[row, :position].tobytes()]
        after = {
            code - 1: sizes.get(z, 1) for code, z in trie.options(fork, position).items() if z not in cut
        }
        counts.append({**after, UNDEFINED: sizes[fork]})
    return counts


def _most_common(space: Mapping[int, Ints]) -> Choice:
    """In round 1 a tree is one fork, so all labels but that of the most concepts are triggers."""
    choice = first_highest({code: len(rows) for code, rows in space.items()})
    return Choice(choice, {code: float(code == choice) for code in space}, frozenset(space.keys() - {choice}))


class ProcessRule:
    """Predicts the label least likely to halve the number of sets that H^g shatters on the rest of the batch.

    The rest is drawn from `process`, and no later column is read. With no process, it is the sequence's own.
    """

    def __init__(
        self, H: ConceptClass, columns: Sequence[int], process: Process | None, seed: int, draws: int = DRAWS
    ) -> None:
        self.H, self.columns, self.process = H, columns, process
        self._seed, self._draws = seed, draws
        self.first_anchor = Anchor(1, 0, np.arange(len(H)))

    def _remainders(self, anchor: Anchor, position: int) -> list[Sequence[int]]:
        batch = batch_of(position - anchor.position)
        count = anchor.position + batch * (batch + 1) // 2 - position - 1
        if self.process is None:
            return [self.columns[position + 1 : position + 1 + count]]
        history = [self.H.instances[column] for column in self.columns[: position + 1]]
        rng = random.Random(f"process {self._seed} {position}")
        draws = (self.process.draw(rng, count, history) for _ in range(self._draws))
        return [[self.H.column_of[instance] for instance in draw] for draw in draws]

    def choose(self, anchor: Anchor, position: int, spaces: Sequence[Mapping[int, Ints]]) -> list[Choice]:
        """For some version spaces below one anchor, each split by its two or more labels at the position."""
        if anchor.k == 1:
            return [_most_common(space) for space in spaces]
        draws = self._remainders(anchor, position)
        past = list(dict.fromkeys(self.columns[anchor.position : position + 1]))
        columns = list(dict.fromkeys([*past, *(column for draw in draws for column in draw)]))
        table = self.H.cells.at(anchor.rows[:, np.newaxis], columns)
        forking = _still_forking(table, len(past) - 1)
        table, members = table[forking], [next(iter(space.values()))[0] for space in spaces]
        rows = np.searchsorted(anchor.rows[forking], members).tolist()
        # A column that is repeated or constant makes no fork. Without those, many draws are the same.
        telling = (table != table[0]).any(axis=0) | (table[0] == UNDEFINED)
        shared = np.flatnonzero(telling[: len(past)]).tolist()
        slot_of = {column: slot for slot, column in enumerate(columns) if slot >= len(past) and telling[slot]}
        futures = Counter(tuple(dict.fromkeys(slot_of[x] for x in draw if x in slot_of)) for draw in draws)
        kept: list[Counter[int]] = [Counter() for _ in spaces]
        sets: list[Counter[int]] = [Counter() for _ in spaces]
        for future, times in futures.items():
            check_time()
            found = _shattered_counts(table[:, [*shared, *future]], anchor.k, len(shared) - 1, rows)
            for counts, keeps, total in zip(found, kept, sets):
                whole = counts.pop(UNDEFINED)
                for code, count in counts.items():
                    keeps[code] += times * (2 * count > whole)
                    total[code] += times * count
        return [
            Choice(
                max(total, key=lambda code: (keeps[code], total[code])),
                {code: keeps[code] / len(draws) for code in space},
                frozenset(space.keys() - total.keys()),
            )
            for space, keeps, total in zip(spaces, kept, sets)
        ]
