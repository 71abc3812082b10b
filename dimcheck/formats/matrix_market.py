"""Matrix Market files, read by scipy. A symmetric matrix is a graph, and any other a table."""

from __future__ import annotations

import io
import re
from decimal import Decimal

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.graphs import class_of_graph
from dimcheck.formats.grid import Grid, refuse_cells
from dimcheck.formats.options import Options
from dimcheck.formats.python_rows import grid_of_array
from dimcheck.formats.source import through_library
from dimcheck.tables.cells import SparseCells, refuse_width
from dimcheck.tables.coded_table import Parts

_COMMENT = re.compile(r"^%.*", re.MULTILINE)
_REAL = re.compile(r"(?<!\S)[+-]?[\d.]++(?:[eE][+-]?\d{1,4})?(?!\S)")
_LONG_REAL = re.compile(r"[\d.]{17}|[eE]-3\d\d")


def _refuse_rounding(text: str) -> None:
    """scipy reads reals as floats, which must not make two numbers one."""
    if _LONG_REAL.search(text):
        first: dict[float, str] = {}
        for number in set(_REAL.findall(_COMMENT.sub("", text))):
            if Decimal(other := first.setdefault(float(number), number)) != Decimal(number):
                raise InputError(
                    f"{number:.40} and {other:.40} would be rounded to one number; save the table as CSV"
                )


def read(text: str, options: Options) -> Grid | Parts:
    data = text.strip().encode() + b"\n"
    with through_library("scipy.io", "Matrix Market") as scipy_io:
        height, width, entries, storage, field, symmetry = scipy_io.mminfo(io.BytesIO(data))
        refuse_width(max(height, width))
        if field == "complex" or entries > 2 * len(data) + height or not height * width:
            raise InputError(
                f"it cannot hold a class: a {field} {height:,} x {width:,} matrix of {entries:,} entries"
            )
        matrix = scipy_io.mmread(io.BytesIO(data))
    if field == "real" and not options.ignore_weights:
        _refuse_rounding(text)
    if storage == "array":
        rows, columns = np.nonzero(matrix)
        is_bits = bool(np.isin(matrix, (0, 1)).all())
    else:
        rows, columns = matrix.row[matrix.data != 0], matrix.col[matrix.data != 0]
        is_bits = bool(np.isin(matrix.data, (0, 1)).all())
    is_table = (
        options.as_labels
        or (options.as_numbers and not is_bits)
        or options.threshold is not None
        or options.concepts == "columns"
        or options.drop
        or options.undefined
    )
    if symmetry == "symmetric" and not is_table:
        if not is_bits and not options.ignore_weights:
            raise InputError(
                "a symmetric matrix is read as a graph, and this one has weights: give --ignore-weights, "
                "or --as-labels if it is a table"
            )
        return class_of_graph(np.stack([rows, columns], axis=1).ravel(), range(1, height + 1), options)
    if options.open:
        raise InputError(f"--open does not apply to a {symmetry} matrix that is read as a table")
    if is_bits and storage != "array" and not is_table:
        return Parts(SparseCells.from_pairs(rows, columns, (height, width)))
    refuse_cells(height * width)
    if storage != "array":
        listed = matrix.nnz
        matrix.sum_duplicates()
        if matrix.nnz < listed and not is_bits:
            raise InputError("a cell is listed twice")
        matrix = np.minimum(matrix.toarray(), 1) if is_bits else matrix.toarray()
    return grid_of_array(matrix, options)
