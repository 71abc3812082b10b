"""A table of zeros and ones that is too large to write out, such as a graph's."""

import hashlib
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from .table import Ints, Table


class Ones:
    """Row r has its ones at members[starts[r]:starts[r + 1]], in increasing order. It acts as an array."""

    def __init__(self, starts: Ints, members: Ints, width: int) -> None:
        self.starts, self.members, self.width, self.shape = starts, members, width, (len(starts) - 1, width)

    @classmethod
    def from_places(cls, places: Ints, height: int, width: int) -> Self:
        """From the increasing values of row * width + column."""
        starts = np.searchsorted(places, np.arange(height + 1) * width)
        return cls(starts, (places % max(width, 1)).astype(np.int32), width)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, row: int) -> Ints:
        codes = np.zeros(self.width, np.int8)
        codes[self.members[self.starts[row] : self.starts[row + 1]]] = 1
        return codes

    @property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def T(self) -> Self:
        return self.from_places(np.sort(self.members * np.int64(len(self)) + self.owners), *self.shape[::-1])

    def compress(self, kept: Any, axis: int = 0) -> Self:
        starts = np.append(0, np.cumsum(np.diff(self.starts)[kept]))
        return type(self)(starts, self.members[kept[self.owners]], self.width)

    def row_keys(self) -> list[bytes]:
        packed, ends = self.members.tobytes(), (self.starts * self.members.itemsize).tolist()
        return [packed[start:end] for start, end in pairwise(ends)]

    @cached_property
    def places(self) -> Ints:
        return np.append(self.owners * self.width + self.members, np.iinfo(np.int64).max)

    def at(self, rows: Any, columns: Any) -> Ints:
        wanted = np.asarray(rows, np.int64) * self.width + np.asarray(columns, np.int64)
        return np.asarray(self.places[np.searchsorted(self.places, wanted)] == wanted, np.int8)

    @property
    def digest(self) -> str:
        ones = self.starts.astype("<i8").tobytes() + self.members.astype("<i4").tobytes()
        return f"sha256:{hashlib.sha256(f'ones {self.shape}'.encode() + ones).hexdigest()}"


class SparseTable(Table):
    undefined_cells = 0
    codes: Any = cached_property(lambda self: np.array(self.ones))

    def __init__(self, starts: Any, members: Any, instances: list[str], concepts: list[str]) -> None:
        places = Ones(np.asarray(starts), np.asarray(members, np.int64), len(instances)).places[:-1]
        self.ones = Ones.from_places(np.unique(places), len(concepts), len(instances))
        self.labels, self.instances, self.concepts = [(0, 1)] * len(instances), instances, concepts
        self.digest = self.ones.digest

    def __len__(self) -> int:
        return len(self.ones)

    def codes_at(self, rows: list[int], columns: list[int]) -> Ints:
        return self.ones.at(rows, columns)
