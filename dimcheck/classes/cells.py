"""What the code that works on a class needs to know of its cells."""

from dimcheck.tables.cells import UNDEFINED, Cells, DenseCells, Ints, SparseCells, distinct_rows, row_blocks

__all__ = ["UNDEFINED", "Cells", "DenseCells", "Ints", "SparseCells", "distinct_rows", "row_blocks"]
