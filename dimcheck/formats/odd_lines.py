"""Rows and columns that are unlike all the others: headers, row numbers, totals, scores, true labels.

Read as a concept or an instance, such a line changes the answer without a trace. So it is an error,
which names the option for either reading.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.cell_text import MARK, NAME_HEADING, OWN_NAME
from dimcheck.formats.grid import Grid, Origin
from dimcheck.formats.options import Options
from dimcheck.formats.source import shown
from dimcheck.model.exact import Label, decimal_in, is_fractional, is_word
from dimcheck.tables.cells import Ints

_TOTAL = re.compile(r"(\w+[ _.])?(acc(uracy)?|score|loss|totals?|sum|mean|average)|(over)?all", re.I)
_BOOKKEEPING = re.compile(r"(\w+[ _.])?(id|index|seed|fold|run|rep|trial|epoch|random_state)|model", re.I)
_TRUTH = re.compile(
    r"(\w+[ _.]?)?(true|truth|actual|label)(s|[ _.]\w+)?|y(_test)?|target|gold|gt|class", re.I
)
_END_LINES, _END_CELLS, _SUMMED_CELLS = 500, 100, 20


class _Line(NamedTuple):
    position: int
    cells: list[Label]
    labels: set[Label]
    own: set[Label]
    """Its labels that the other lines lack. 0 and 1 are everybody's."""
    is_total: bool
    """Whether it is the sum or the mean of the others."""

    @property
    def is_distinct(self) -> bool:
        return len(self.labels) == len(self.cells) > 1

    @property
    def has_names(self) -> bool:
        return self.is_distinct and all(map(is_word, self.labels))

    @property
    def counts_up(self) -> bool:
        """Such as 0,1,2 or a,b,c or 10,20,30,40."""
        numbers = [ord(y) if isinstance(y, str) and len(y) == 1 else y for y in self.cells[:_END_CELLS]]
        steps = {0 if isinstance(a, str) or isinstance(b, str) else b - a for a, b in pairwise(numbers)}
        return len(steps) == 1 and len(numbers) > (2 if steps == {1} else 3) and min(steps) >= 1

    def __str__(self) -> str:
        return f"({', '.join(map(shown, self.cells[:3]))}, ...)"


def _ends(count: int, most: int) -> Ints:
    return np.arange(count) if count <= 2 * most else np.r_[:most, count - most : count]


def _meant(label: Label | None) -> Label | None:
    """A mark or a number in quotes is a slip in one cell, and says nothing of its line."""
    if not isinstance(label, str):
        return label
    return None if MARK.fullmatch(label) else label if (number := decimal_in(label)) is None else number


def _lines(table: Ints, values: Sequence[Label | None]) -> list[_Line]:
    """The rows at both ends of a table, each by the cells at both of its ends."""
    positions = _ends(len(table), _END_LINES)
    sample = table[np.ix_(positions, _ends(table.shape[1], _END_CELLS))]
    meant = {i: _meant(values[i]) for i in sorted(set(sample.ravel().tolist()))}
    lines = [[y for i in line if (y := meant[i]) is not None] for line in sample.tolist()]
    # A few long lines, such as a seed and a fold, may share what the rest lack. Short ones do so by chance.
    most = min(max((len(lines) - 1) // 2, 1), 3) if table.shape[1] > 5 else 1
    holders = Counter(chain(*map(set, set(map(tuple, lines)))))
    rare = {y for y, count in holders.items() if count <= most} - {0, 1}
    numbers = np.array([y if isinstance(y, int | float) and abs(y) < 2**32 else 0 for y in values], float)
    sums = np.array([numbers[column].sum() for column in table.T[:_SUMMED_CELLS]])
    own_numbers = numbers[table[positions, :_SUMMED_CELLS]]
    is_total = np.isclose(2 * own_numbers, sums).all(1) | np.isclose(len(table) * own_numbers, sums).all(1)
    return [
        _Line(position, cells, set(cells), rare.intersection(cells), total)
        for position, cells, total in zip(positions.tolist(), lines, is_total & sums.any())
    ]


def _few(lines: list[_Line], test: Callable[[_Line], object]) -> list[_Line]:
    """The lines that pass a test. None if half do, since that is then just what the table is like."""
    found = list(filter(test, lines))
    return found if 2 * len(found) < len(lines) else []


def _unlike(lines: list[_Line], origin: Origin, are_concepts: bool, options: Options) -> Iterator[_Line]:
    """The doubtful lines. The more a source says about itself, the fewer rules apply."""
    usual = sorted(len(line.labels) for line in lines)[(len(lines) - 1) // 2]
    is_open = origin is Origin.ANY_TABLE
    is_suspect = is_open or (origin is Origin.CONCEPT_TABLE and not are_concepts)
    for line in _few(lines, lambda line: any(map(is_fractional, line.labels)) and not options.as_numbers):
        # Halves and quarters are common labels.
        if sum(is_fractional(y) and bool(4 * float(y) % 1) for y in line.labels) > 1:
            yield line
    for line in _few(lines, lambda line: any(map(is_word, line.labels))):
        if line.has_names and (len(line.cells) > 2 or not line.position):
            yield line
    for line in _few(lines, lambda line: line.own):
        is_foreign = 2 * sum(y in line.own for y in line.cells) > len(line.cells) > 2
        # A constant concept is common, and a constant instance is a remark.
        is_foreign &= len(line.labels) > 1 or (is_open and not are_concepts)
        # A declared instance may be a category, as a party is among votes, or a count of legs among traits.
        is_category = all(map(is_word, line.labels)) or 4 * len(line.labels) < len(line.cells)
        is_meant = not is_open and is_category and not line.is_distinct
        if is_suspect and not is_meant and (is_foreign or (line.counts_up and len(line.own) > 1)):
            yield line
    for line in _few(lines, lambda line: line.counts_up and line.cells[0] in (0, 1)):
        if is_open and (line.own or len(line.cells) > 4):
            yield line
    for line in _few(lines, lambda line: line.is_total):
        if is_suspect and line.own and len(lines) > 3 and len(line.cells) > 2:
            yield line
    for line in filter(lambda line: line.own and len(lines) > 2, lines):
        is_varied = 5 * len(line.labels) >= 4 * len(line.cells) and len(line.labels) > 2 * max(usual, 2)
        if is_varied and (is_suspect or line.has_names or (line.counts_up and not are_concepts)):
            yield line


def _named(lines: list[_Line], names: Sequence[str], origin: Origin, are_concepts: bool) -> list[_Line]:
    """The lines whose names say that they belong to no class. A concept may well be called `id` or `all`."""

    def matching(pattern: re.Pattern[str]) -> list[_Line]:
        return _few(lines, lambda line: pattern.fullmatch(names[line.position][:50]))

    if origin is Origin.ANY_TABLE:
        is_coordinate = "x" in names
        return (
            matching(_TOTAL)
            + matching(_BOOKKEEPING)
            + matching(_TRUTH) * (are_concepts and not is_coordinate)
        )
    totals = [line for line in matching(_TOTAL) if line.own or (line.is_total and line.labels - {0, 1})]
    return [] if origin is Origin.ARRAY else totals + matching(_BOOKKEEPING) * (not are_concepts)


def _refuse_first_lines(grid: Grid, options: Options) -> None:
    """Where no header or no names were found, the first row or column needs less to be doubtful."""
    corner = grid.column_names[0] if grid.column_names else str(grid.values[grid.table[0, 0]])
    table, doubts = grid.table, []
    for axis, option, given in (("column", "names", options.names), ("row", "header", options.header)):
        table = table.T
        if grid.reading.get(option) is False and given is None and table.size:
            first, *others = _lines(table, grid.values)
            is_strange = first.own and 2 * sum(bool(line.own) for line in others) <= len(others)
            if (
                option in grid.doubts
                or first.counts_up
                or (first.has_names and (axis == "column" or first.own))
                or (first.is_distinct and (is_strange or NAME_HEADING.fullmatch(corner)))
            ):
                doubts.append(
                    f"the first {axis} {first} could be names or labels: give --{option} or --no-{option}"
                )
                table = table[1:]
    if doubts and corner.lower() == "instance" and options.concepts == "rows":
        doubts = ["if each row is an instance, give --concepts columns; if not, give --names or --no-names"]
    if doubts:
        raise InputError(f"{grid.row_place(0)}: {'; '.join(reversed(doubts))}")


def refuse_odd_lines(grid: Grid, options: Options) -> None:
    _refuse_first_lines(grid, options)
    if options.as_labels or (grid.origin is Origin.ARRAY and {0, 1, None}.issuperset(grid.values)):
        return
    causes, dropped = [], []
    for axis, table, given, others, is_decided in (
        ("column", grid.table.T, grid.column_names, grid.row_names, options.names is False),
        ("row", grid.table, grid.row_names, grid.column_names, options.header is False),
    ):
        lines, are_concepts = _lines(table, grid.values), (axis == "row") == (options.concepts == "rows")
        found = [*_unlike(lines, grid.origin, are_concepts, options)]
        found += _named(lines, given, grid.origin, are_concepts) if given else []
        for position, line in sorted({line.position: line for line in found}.items()):
            name = given[position] if given else f"{'xh'[are_concepts]}{position}"
            place = f"{grid.row_place(position)}: " if axis == "row" else ""
            if place and line.has_names and line.labels == set(others or ()) and line.cells != others:
                raise InputError(f"{place}the header comes again in another order; make the columns agree")
            # `from_functions` names lines by numbers.
            is_own = OWN_NAME.fullmatch(name) or (
                grid.origin is not Origin.ANY_TABLE and decimal_in(name) is not None
            )
            if (position or not is_decided) and not (given and is_own):
                causes.append(f"{place}the {axis} {shown(name)} {line}")
                dropped.append(f"{axis}:{name}" if name in (others or ()) else name)
    if dropped:
        raise InputError(
            f"{causes[0]} is unlike the others, and may not belong to the class: give "
            f"{options.advice('drop', *dropped[:10])} if it does not, or {options.advice('as_labels')}"
        )
