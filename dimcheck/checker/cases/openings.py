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


def check_no_set(codes: Any, size: int, evidence: Document) -> None:
    known, walk = read_symmetries(codes, evidence), BinaryWalk(codes)
    if known.shape[2] > 2:
        raise Rejected("openings are for a table with two labels")
    moves, cases, used = known[:, :, 0] // 2, pairs(evidence, "cases"), 0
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
        own, used = cases[used : used + 2 * count], used + 2 * count
        if rest := next(
            walk.sets_from(start, size, 2 ** len(codes) - 1, np.flatnonzero(~out).tolist(), own), None
        ):
            raise Rejected(f"the columns {start + rest} are left open")

    refute([], [])
