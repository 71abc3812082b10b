"""The files that `play` reads: a labelled sequence, and the law of a process."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.formats.cell_text import cell_label, cell_name
from dimcheck.formats.records import Record, read_records
from dimcheck.formats.source import errors_about, shown
from dimcheck.model.exact import Label
from dimcheck.online.processes import Independent, Markov, Process
from dimcheck.runtime.files import PathLike

Naming = Callable[[str], str]
"""From an instance as it was typed to its name in the class. Raises InputError if it has none."""

_MOST_TITLE_ROWS = 10


def _header(records: Sequence[Record], names: Sequence[str]) -> tuple[int, list[int]] | None:
    """The header's row, and the column of each name."""
    for row, (line, cells) in enumerate(records[:_MOST_TITLE_ROWS]):
        headings = [cell.strip().lower().removesuffix("s") for cell in cells]
        if set(names) <= set(headings):
            if repeated := [name for name in names if headings.count(name) > 1]:
                raise InputError(f"line {line}: two columns are headed {repeated[0]}")
            return row, [headings.index(name) for name in names]
    return None


def _fields(records: Sequence[Record], names: Sequence[str]) -> Iterator[Record]:
    """Each row's cells under these headings. A table with no header has just these columns."""
    row, columns = _header(records, names) or (-1, list(range(len(names))))
    if row + 1 == len(records):
        raise InputError(f"it has no rows of {','.join(names)}")
    width = len(records[row][1]) if row >= 0 else len(names)
    for line, cells in records[row + 1 :]:
        check_time()
        if len(cells) <= max(columns) or "".join(cells[width:]).strip():
            raise InputError(f"line {line}: {len(cells)} cells, where {','.join(names)} is expected")
        yield line, [cells[column] for column in columns]


def _instance(line: int, cell: str, naming: Naming) -> str:
    try:
        return naming(cell_name(cell))
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None


def read_sequence(
    path: PathLike, naming: Naming, labels_at: Callable[[str], Sequence[Label]]
) -> list[tuple[str, Label]]:
    """The rows of an `instance,label` table. `labels_at` gives the labels known at an instance."""
    records, examples = read_records(path), []
    with errors_about(path):
        for line, (typed, cell) in _fields(records, ("instance", "label")):
            instance, label = _instance(line, typed, naming), cell_label(cell)
            if label is None:
                raise InputError(f"line {line}: the label is missing")
            if isinstance(label, str) and label not in (known := labels_at(instance)):
                if (number := cell_label(cell, decimal_comma=True)) is not None and number in known:
                    label = number
                elif like := [y for y in known if str(y).casefold() == label.casefold()]:
                    raise InputError(
                        f"line {line}: the label {shown(label)} is {shown(like[0])} in the class"
                    )
            examples.append((instance, label))
    return examples


def _probability(line: int, cell: str) -> float:
    value = cell_label(cell.strip().removesuffix("%"), decimal_comma=True)
    try:
        if isinstance(value, str) and "/" in value:
            value = float(Fraction(value))
    except (ValueError, ZeroDivisionError, OverflowError):
        value = None
    if not isinstance(value, int | float) or value < 0:
        raise InputError(f"line {line}: {shown(cell)} is not a probability")
    return float(value) / (100 if cell.strip().endswith("%") else 1)


def read_process(path: PathLike, naming: Naming) -> Process:
    """Independent draws from an `instance,probability` table, or a chain from a `from,to,probability` one."""
    records = read_records(path)
    draws, steps = ("instance", "probability"), ("from", "to", "probability")
    with errors_about(path):
        if not _header(records, steps) and not _header(records, draws):
            raise InputError(f"it needs the header {','.join(draws)} or {','.join(steps)}")
        is_chain = _header(records, steps) is not None
        laws: dict[str, dict[str, float]] = {}
        for line, (*typed, chance) in _fields(records, steps if is_chain else draws):
            *source, instance = (_instance(line, cell, naming) for cell in typed)
            law = laws.setdefault("".join(source), {})
            if instance in law:
                raise InputError(f"line {line}: the probability of {shown(instance)} is given twice")
            law[instance] = _probability(line, chance)
        return Markov(laws) if is_chain else Independent(laws[""])
