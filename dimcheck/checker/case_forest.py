"""What the checkers of case analyses share: the forest of cases, and sets of rows as integers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from dimcheck.classes.cells import Cells, SparseCells
from dimcheck.clock import check_time
from dimcheck.errors import Undecided
from dimcheck.model.fields import malformed

_MOST_BITS = 2**31


@dataclass(frozen=True)
class Forest:
    """Cases in preorder. A span of them is a range of indices: a case's descendants, or all cases."""

    columns: Sequence[int]
    ends: Sequence[int]
    """For each case, the index after its last descendant."""

    @property
    def everything(self) -> tuple[int, int]:
        return 0, len(self.columns)

    def cases(self, span: tuple[int, int]) -> dict[int, tuple[int, int]]:
        """The column of each topmost case in the span, with the span of its descendants."""
        at, stop = span
        cases = {}
        while at < stop:
            if self.columns[at] in cases:
                raise malformed("a case is listed twice")
            cases[self.columns[at]] = at + 1, self.ends[at]
            at = self.ends[at]
        return cases


def read_forest(numbers: memoryview[int], width: int) -> Forest:
    """From pairs of a depth and a column."""
    if len(numbers) % 2:
        raise malformed("a case lacks its column")
    depths, columns = numbers[::2], numbers[1::2]
    ends = np.full(len(depths), len(depths), np.int32).data
    ancestors: list[int] = []
    for index, depth in enumerate(depths):
        if not (0 <= depth <= len(ancestors) and depth < width and 0 <= columns[index] < width):
            raise malformed("a case has an impossible depth or column")
        while len(ancestors) > depth:
            ends[ancestors.pop()] = index
        ancestors.append(index)
        if not index & 0xFFFF:
            check_time()
    return Forest(columns, ends)


def as_integer(bits: np.ndarray) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def label_sets(cells: Cells, column: int) -> list[int]:
    """By code, the rows with that label in the column, as the bits of an integer. At least two."""
    check_time()
    if isinstance(cells, SparseCells):
        codes = np.zeros(cells.shape[0], np.int8)
        by_column = cells.transposed
        codes[by_column.members[by_column.starts[column] : by_column.starts[column + 1]]] = 1
    else:
        codes = cells.codes[:, column]
    return [as_integer(codes == code) for code in range(max(int(codes.max()) + 1, 2))]


def cached_label_sets(cells: Cells) -> Callable[[int], list[int]]:
    """`label_sets` by column. Those of a large graph would not all fit in memory."""
    return lru_cache(2 * _MOST_BITS // cells.shape[0])(partial(label_sets, cells))


class Census:
    """Counts a set of rows by label in all columns at once. Sets of columns are integers too."""

    def __init__(self, cells: Cells) -> None:
        height, width = cells.shape
        is_sparse = isinstance(cells, SparseCells)
        if height * (2 * width if is_sparse else int(cells.codes.max(axis=0).sum()) + width) > _MOST_BITS:
            raise Undecided("the class has too many concepts times labels for a case analysis")
        sets = [label_sets(cells, column) for column in range(cells.shape[1])]
        self._bytes = 8 * -(-cells.shape[0] // 64)
        planes = b"".join(rows.to_bytes(self._bytes, "little") for labels in sets for rows in labels)
        self._planes = np.frombuffer(planes, np.uint64).reshape(-1, self._bytes // 8).T.copy()
        self._starts = np.cumsum([0, *map(len, sets)])[:-1]
        # The same rows come up again for every order of the columns that lead to them.
        self.columns_with = lru_cache(2**28 // (300 + self._bytes))(self._columns_with)

    def _columns_with(self, rows: int, need: int, labels: int) -> int:
        """The columns in which so many labels have `need` of the rows each."""
        check_time()
        words = np.frombuffer(rows.to_bytes(self._bytes, "little"), np.uint64)
        counts = np.bitwise_count(self._planes & words[:, None]).sum(axis=0, dtype=np.int32)
        return as_integer(np.add.reduceat(counts >= need, self._starts, dtype=np.int32) >= labels)


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
