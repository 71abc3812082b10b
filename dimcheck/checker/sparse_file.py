"""Reads a bundle's sparse class: after the instances, a line for each concept with those that it labels 1."""

import csv
from pathlib import Path

from ..errors import Rejected
from ..model.sparse import SparseTable
from .referee import read_cell


def read_ones(folder: Path) -> SparseTable:
    with open(folder / "class.csv", encoding="utf-8", newline="") as file:
        (_, *instances), *lines = ([str(read_cell(cell)) for cell in line] for line in csv.reader(file))
    column_of, starts, members = {name: x for x, name in enumerate(instances)}, [0], list[int]()
    for _, *ones in lines:
        members += [column_of[name] for name in ones]
        starts.append(len(members))
    if len({frozenset(ones) for _, *ones in lines}) < len(lines):
        raise Rejected("two concepts are equal")
    return SparseTable(starts, members, instances, [line[0] for line in lines])
