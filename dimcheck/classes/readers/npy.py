"""Tables saved by `numpy.save`. The bytes are viewed as an array and never unpickled."""

from __future__ import annotations

import io
import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.cells import row_blocks
from dimcheck.classes.labels import Label, as_label, index_array
from dimcheck.classes.readers.cell_text import cell_label
from dimcheck.classes.readers.grid import class_of_grid, label_rule, refuse_cells
from dimcheck.classes.readers.options import Options
from dimcheck.classes.readers.vetting import refuse_scores
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import DimcheckError, InputError


def _array_in(data: bytes) -> NDArray[Any]:
    stream, npy = io.BytesIO(data), np.lib.format
    try:
        with warnings.catch_warnings(action="ignore"):
            read_header = (
                npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
            )
            shape, fortran_order, dtype = read_header(stream)
    except DimcheckError:
        raise
    except Exception:  # numpy lets the errors of Python's tokenizer and parser through
        raise InputError("not a .npy file as numpy.save writes them") from None
    if dtype.kind not in "biufU" or not dtype.itemsize or dtype.char == "g":  # g differs between machines
        raise InputError(
            f"an array of type {dtype.name} is not read, and nothing is ever unpickled; "
            "save numbers, with NaN for undefined, or strings"
        )
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(f"a class is a 2-D array with rows and columns, and this one has shape {shape}")
    count = math.prod(shape)
    refuse_cells(count)
    if len(data) - stream.tell() < count * dtype.itemsize:
        raise InputError("the array is cut short")
    flat = np.frombuffer(data, dtype, count, stream.tell())
    if dtype.kind == "U":
        points = flat.view(np.dtype(np.uint32).newbyteorder(dtype.byteorder))
        if ((points > 0x10FFFF) | ((points >= 0xD800) & (points <= 0xDFFF))).any():
            raise InputError("the array's strings are not valid Unicode")
    return flat.reshape(shape[::-1]).T if fortran_order else flat.reshape(shape)


@np.errstate(over="ignore")
def read(data: bytes, options: Options) -> ConceptClass:
    array = _array_in(data)
    values: list[Label | None]
    if options.threshold is not None and array.dtype.kind == "f":
        marks = [y for y in map(cell_label, options.undefined) if isinstance(y, int | float)]
        table, values = np.empty(array.shape, np.int8), [0, 1, None]
        for block in row_blocks(*array.shape):
            scores = array[block]
            undefined = np.isnan(scores) | np.isin(scores, np.array(marks, scores.dtype))
            table[block] = np.where(undefined, 2, scores >= options.threshold)
        return class_of_grid(table, values, None, None, _row_place, options, {})
    if array.dtype.kind == "f" and not options.as_labels:
        refuse_scores(map(as_label, array[:40, :40].flat), array.size)
    positions, values = index_array(array)
    return class_of_grid(
        positions, list(map(label_rule(options), values)), None, None, _row_place, options, {}
    )


def _row_place(row: int) -> str:
    return f"row {row + 1}"
