"""Tables saved by `numpy.save`. The bytes are viewed as an array and never unpickled."""

from __future__ import annotations

import io
import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.errors import DimcheckError, InputError
from dimcheck.formats.grid import Grid, refuse_cells
from dimcheck.formats.options import Options
from dimcheck.formats.python_rows import grid_of_array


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


def read(data: bytes, options: Options) -> Grid:
    return grid_of_array(_array_in(data), options)
