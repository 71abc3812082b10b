"""Orders of the columns in which every row is a box.

The *faces* are the rows that are no intersection of larger ones. A chain of faces gives an order.
"""

from __future__ import annotations

from itertools import count

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.model.fields import Document
from dimcheck.solvers.structure.bits import ones_in, rows_with, some_rows
from dimcheck.tables.cells import Ints

_SAMPLE_ROWS = 1024
_LOPSIDED = 0.6
_MOST_EVEN = 256


class _Chains:
    """The fewest chains that cover some sets, by a largest matching of each set with a larger one."""

    def __init__(self) -> None:
        self.sets: list[int] = []
        self.below: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.sets) - len(self.below)

    def add(self, new: int) -> None:
        """No earlier set is smaller."""
        self.sets.append(new)
        # For each set that is reached, the one that wants its place, and that place.
        wanted: dict[int, tuple[int, int] | None] = {new: None}
        waiting, unseen = [new], set(self.sets)
        for small in waiting:
            check_time()
            for large in sorted(each for each in unseen if each & small == small != each):
                if large not in self.below:
                    move: tuple[int, int] | None = small, large
                    while move:
                        self.below[move[1]], move = move[0], wanted[move[0]]
                    return
                unseen.remove(large)
                wanted[self.below[large]] = small, large
                waiting.append(self.below[large])

    def orders(self, width: int) -> list[list[int]]:
        orders = []
        for top in sorted(set(self.sets) - set(self.below.values())):
            inside, face = np.zeros(width, np.int64), top
            while face >= 0:
                bits = np.frombuffer(face.to_bytes(width // 8 + 1, "little"), np.uint8)
                inside += np.unpackbits(bits, count=width, bitorder="little")
                face = self.below.get(face, -1)
            orders.append(np.argsort(-inside, kind="stable").tolist())
        return orders


def _orders(H: ConceptClass, low: Ints, most: int) -> list[list[int]] | None:
    highs = rows_with(H.codes, 1 - low)
    by_size = np.argsort(-ones_in(highs), kind="stable")
    # By word and row. A low cell stays `unexplained` until a face holds its row and not its column.
    highs, unexplained = (each[by_size].T.copy() for each in (highs, rows_with(H.codes, low)))
    chains = _Chains()
    for step in count():
        check_time()
        if not (is_open := unexplained.any(axis=0)).any():
            break
        if step % 8 == 0 and 2 * np.count_nonzero(is_open) < highs.shape[1]:
            highs, unexplained = (each.compress(is_open, axis=1) for each in (highs, unexplained))
            continue
        face = highs[:, [is_open.argmax()]]
        chains.add(int.from_bytes(face.tobytes(), "little"))
        if len(chains) > most:
            return None
        unexplained &= face | (highs & ~face).any(axis=0) * ~np.uint64(0)
    return chains.orders(len(low))


def _outside(sample: Ints) -> Ints:
    """A guess at the low codes. Most columns are in few boxes, and close columns are in the same ones.

    So from the most lopsided on, each column follows the one before it that is most like it.
    """
    signs = np.subtract(sample.T == 1, sample.T == 0, dtype=np.float32, order="C")
    means = signs.mean(axis=1)
    low: Ints = (means > 0).astype(np.int8)
    order = np.argsort(-abs(means), kind="stable")
    signs = (signs - means[:, None])[order]
    for at in np.flatnonzero(abs(means[order]) < _LOPSIDED)[:_MOST_EVEN].tolist():
        if at:
            likeness = signs[:at] @ signs[at]
            low[order[at]] = low[order[other := abs(likeness).argmax()]] ^ (likeness[other] < 0)
    return low


def find_boxes(H: ConceptClass, most: int) -> Document | None:
    """At most so many orders."""
    guess = _outside(some_rows(H.codes, _SAMPLE_ROWS))
    for low in {each.tobytes(): each for each in (guess, guess * 0, guess * 0 + 1)}.values():
        if (orders := _orders(H, low, most)) is not None:
            return {"low": low.tolist(), "orders": orders}
    return None
