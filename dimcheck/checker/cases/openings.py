"""No set of columns of a binary table is shattered, by symmetry. An *opening* is the start of a set.

A column is *out* at an opening if no shattered set holds both. It is out if a symmetry takes it to one that
is out at a shorter opening, which lies within this one's image. It is out if the opening with it has been
refuted, and so is its orbit under the symmetries that keep the opening. A walk deals with the rest.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.fields import Document
from . import pairs
from .binary_walk import BinaryWalk
from .symmetries import orbits, read_symmetries
from .walk import Numbers, zeros


class Opened(BinaryWalk):
    plan: Numbers  # For each opening: its length, the pool's, where its cases end, its columns, the pool.
    shared = (*BinaryWalk.shared, "plan")

    def __init__(self, codes: Any, shape: tuple[int, ...], evidence: Document, slots: int) -> None:
        super().__init__(codes, shape, pairs(evidence, "cases").tobytes(), slots)
        self.plan = _plan(codes, shape[0], evidence, len(self.proof))

    def check(self) -> None:
        at, cases = 0, range(0)
        while at < len(self.plan):
            start, cases = range(at + 3, at + 3 + self.plan[at]), range(cases.stop, self.plan[at + 2])
            pool = range(start.stop, start.stop + self.plan[at + 1])
            self.walk_from(start, pool, cases)
            at = pool.stop

    def walk_from(self, start: range, pool: range, cases: range) -> None:
        check_time()
        self.parts[0], self.sizes[0], self.order[0] = self.sets[self.first[self.width]], self.height, 0
        parts, level = range(1), len(start)
        for at in start:
            top = parts.stop
            for part in parts:
                top = self.cut(part, self.plan[at], self.need(at - start.start), top).stop
            parts = range(parts.stop, top)
        if len(parts) == 1 << level:  # Or else the opening itself fails the count.
            passing = range((3 * level + 1) * self.width, (3 * level + 1) * self.width + len(pool))
            for at in passing:
                self.columns[at] = self.plan[pool.start + at - passing.start]
            for part in parts:
                passing = self.narrow(level, part, passing)
            self.extend(level, parts, passing, cases)


def _plan(codes: Any, size: int, evidence: Document, most: int) -> Numbers:
    """The proof's cases have `most` numbers."""
    known, plan = read_symmetries(codes, evidence), zeros(0)
    if known.shape[2] > 2:
        raise Rejected("openings are for a table with two labels")
    moves, used = known[:, :, 0] // 2, 0
    numbers = iter(pairs(evidence, "openings"))

    def take(count: int, *limits: int) -> Iterator[tuple[int, ...]]:
        for _ in range(count):
            if len(pair := tuple(islice(numbers, 2))) < 2 or pair[0] >= limits[0] or pair[1] >= limits[1]:
                raise Rejected("an opening is cut short, or names what does not exist")
            yield pair

    def refute(start: list[int], outs: list[Any]) -> None:
        nonlocal used
        check_time()
        ((images, children),) = take(1, 2**32, 2**32 if len(start) < size - 1 else 1)
        out, keepers = np.isin(np.arange(codes.shape[1]), start), []
        for symmetry, length in take(images, len(moves), len(start) + 1):
            if not set(start[:length]) <= set(moves[symmetry, start].tolist()):
                raise Rejected(f"a symmetry does not take the opening {start} to one that it starts with")
            if length < len(start):
                out |= outs[length][moves[symmetry]]
            else:
                keepers.append(symmetry)
        orbit = orbits(moves[keepers])
        out = np.isin(orbit, orbit[out])
        for x, _ in take(children, len(out), 1):
            refute([*start, x], [*outs, out])
            out = out | (orbit == orbit[x])
        ((count, _),) = take(1, 2**32, 1)
        used, pool = min(used + 2 * count, most), np.flatnonzero(~out).tolist()
        plan.extend([len(start), len(pool), used, *start, *pool])

    refute([], [])
    return plan
