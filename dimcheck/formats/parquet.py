"""Tables in Parquet, read by pyarrow."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.formats.grid import Grid, refuse_cells
from dimcheck.formats.options import Options
from dimcheck.formats.python_rows import grid_of_columns
from dimcheck.formats.source import through_library


def _values(column: Any) -> NDArray[Any]:
    # Beside a null, to_numpy would turn whole numbers into floats, which rounds large ones.
    values: NDArray[Any] = (
        np.fromiter(column.to_pylist(), object, len(column)) if column.null_count else column.to_numpy()
    )
    return values


def read(data: bytes, options: Options) -> Grid:
    with through_library("pyarrow.parquet", "Parquet") as parquet:
        file = parquet.ParquetFile(io.BytesIO(data))
        refuse_cells(file.metadata.num_rows * file.metadata.num_columns)
        table = file.read(use_threads=False)
        # pandas stores an index as columns, and a plain row count as a description.
        indexes = [
            name
            for name in (table.schema.pandas_metadata or {}).get("index_columns", ())
            if isinstance(name, str)
        ]
        levels = [table[name].to_pylist() for name in indexes]
        table = table.drop_columns(indexes)
        columns = list(map(_values, table.columns))
    index = levels[0] if len(levels) == 1 else list(zip(*levels))
    return grid_of_columns(table.column_names, columns, index, next(iter(indexes), None), options)
