"""Spreadsheets, read by calamine. A sheet follows the rules of the CSV file that it would be saved as."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from typing import Any

from dimcheck.errors import EngineDied, InputError
from dimcheck.formats import delimited
from dimcheck.formats.grid import Grid, refuse_cells
from dimcheck.formats.options import Options
from dimcheck.formats.source import shown, through_library
from dimcheck.limits import MAX_UNPACKED_BYTES
from dimcheck.runtime.child import run_in_child

# calamine gives such a cell as an empty one.
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MiB; save it as CSV"
            )
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and (
                cell := _FORMULA_WITHOUT_VALUE.search(archive.read(name))
            ):
                raise InputError(
                    f"the formula in {cell[1].decode()} has never been worked out; "
                    "open the file in a spreadsheet program and save it"
                )


def _text(cell: Any) -> str:
    # An error, such as #DIV/0!, has its text as `value`.
    return str(getattr(cell, "value", cell)).replace("\r", "")


def _sheet_as_csv(data: bytes, options: Options) -> str:
    with through_library("python_calamine", "XLSX or ODS") as calamine:
        _check_archive(data)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if options.sheet not in (None, *workbook.sheet_names):
            raise InputError(
                f"its sheets are {', '.join(map(shown, workbook.sheet_names))}, not {shown(options.sheet)}"
            )
        names = workbook.sheet_names if options.sheet is None else [options.sheet]
        sheets = [sheet for sheet in map(workbook.get_sheet_by_name, names) if sheet.height]
        if len(sheets) > 1:
            choices = " or ".join(options.advice("sheet", sheet.name) for sheet in sheets[:5])
            raise InputError(f"{len(sheets)} sheets have cells: give {choices}")
        text = io.StringIO()
        for sheet in sheets:
            refuse_cells(sheet.height * sheet.width)
            rows = sheet.iter_rows(preserve_errors=True)
            # Quoted, so that no cell starts a comment. Whole numbers are floats in a sheet.
            writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
            writer.writerows(
                [_text(y).removesuffix(".0" * isinstance(y, float)) for y in row] for row in rows
            )
        return text.getvalue()


def read(data: bytes, options: Options) -> Grid:
    try:
        # calamine cannot be interrupted, and aborts its process if two cells lie very far apart.
        text = run_in_child(_sheet_as_csv, data, options)
    except EngineDied:
        raise InputError("the sheet is damaged, or has a cell very far from the others") from None
    return delimited.read(text, options._replace(delimiter=","))
