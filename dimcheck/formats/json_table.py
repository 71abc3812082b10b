"""Tables in JSON, read a row at a time so that memory stays small and every row has its line."""

from __future__ import annotations

import json
import re
from array import array
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.formats.grid import Grid, GridBuilder
from dimcheck.formats.options import Options
from dimcheck.formats.python_rows import without_index
from dimcheck.formats.source import shown
from dimcheck.tables.labels import as_label

_FORMS = 'a class is {"instances": [...], "concepts": {"name": [...]}} or a list of rows'
_FORMS += '; from pandas, use to_json(orient="split")'
# The second spellings are those of pandas' to_json(orient="split").
_ROWS, _COLUMN_NAMES, _ROW_NAMES = ("concepts", "data"), ("instances", "columns"), ("index",)
_TOKEN = re.compile(r"[^ \t\n]|\Z")


class _Cursor:
    """Steps through the outer objects and lists, and leaves the values inside them to `json`."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self._decoder = json.JSONDecoder(parse_float=Decimal)

    def place(self, position: int) -> str:
        line = self.text.count("\n", 0, position) + 1
        return f"line {line}"

    def fault(self, message: str, position: int | None = None) -> InputError:
        return InputError(f"{self.place(self.at if position is None else position)}: {message}")

    def peek(self) -> str:
        token = _TOKEN.search(self.text, self.at)
        assert token
        self.at = token.start()
        return token[0]

    def _expect(self, mark: str, wanted: str) -> None:
        if self.peek() != mark:
            raise self.fault(f"not valid JSON: expected {wanted}")
        self.at += 1

    def value(self) -> Any:
        self.peek()
        try:
            found, self.at = self._decoder.raw_decode(self.text, self.at)
        except json.JSONDecodeError as error:
            raise self.fault(f"not valid JSON: {error.msg.lower()}", error.pos) from None
        except (RecursionError, ValueError, ArithmeticError):
            raise self.fault("a value is nested too deeply, or a number is too long") from None
        return found

    def members(self) -> Iterator[str | None]:
        """The keys of the object here, or None for each item of the list. The caller reads each value."""
        closer = {"{": "}", "[": "]"}.get(self.peek())
        if closer is None:
            raise self.fault(f"found {shown(self.text[self.at : self.at + 10])}, but {_FORMS}")
        self.at += 1
        keys: set[str] = set()
        more = self.peek() != closer
        while more:
            check_time()
            key = None
            if self.peek() == closer:
                raise self.fault("not valid JSON: a comma after the last item")
            if closer == "}":
                if self.peek() != '"':
                    raise self.fault("not valid JSON: expected a key in double quotes")
                key = self.value()
                if key in keys:
                    raise self.fault(f"the key {shown(key)} is repeated")
                keys.add(key)
                self._expect(":", "':'")
            self.peek()
            yield key
            more = self.peek() == ","
            self.at += more
        self._expect(closer, f"',' or '{closer}'")


def _read_rows(cursor: _Cursor, builder: GridBuilder) -> tuple[array[int], list[str]]:
    """Gives the labels to the builder, and returns each row's position and name."""
    positions, names, width = array("q"), [], None
    for name in cursor.members():
        positions.append(cursor.at)
        row = cursor.value()
        if not isinstance(row, list):
            raise cursor.fault(f"a row must be a list of labels; {_FORMS}", positions[-1])
        if width is not None and len(row) != width:
            message = f"row {len(positions)} has {len(row)} labels, but row 1 has {width}"
            raise cursor.fault(message, positions[-1])
        width = len(row)
        try:
            builder.add(row)
        except TypeError:
            raise cursor.fault(
                "a label must be a number, a string, true, false or null", positions[-1]
            ) from None
        if name is not None:
            names.append(name)
    return positions, names


def _listed_names(cursor: _Cursor, field: tuple[int, Any] | None, count: int) -> Sequence[str] | None:
    if field is None:
        return None
    position, names = field
    if not isinstance(names, list) or not all(isinstance(name, str | int | Decimal) for name in names):
        raise cursor.fault("names must be a list of strings or numbers", position)
    if len(names) != count:
        raise cursor.fault(f"{len(names)} names, but the table needs {count}", position)
    return [str(float(name) if isinstance(name, Decimal) else name) for name in names]


def read(text: str, options: Options) -> Grid:
    cursor = _Cursor(text)
    if not cursor.peek():
        raise InputError("there is no table in it")
    # A key after the rows may still declare them labels, so scores are looked for at the end.
    builder = GridBuilder(as_label, options._replace(as_labels=True))
    rows = None
    fields: dict[str | None, tuple[int, Any]] = {}
    if cursor.peek() == "[":
        rows = _read_rows(cursor, builder)
    else:
        for key in cursor.members():
            if key in _ROWS and rows is None:
                rows = _read_rows(cursor, builder)
            elif key in _ROWS:
                raise cursor.fault('the rows are given twice, as "concepts" and as "data"')
            else:
                fields[key] = cursor.at, cursor.value()
    if cursor.peek():
        raise cursor.fault("not valid JSON: more text after the end")
    if rows is None:
        raise InputError(f'there is no key "concepts"; {_FORMS}')
    positions, keys = rows
    grid = builder.finish(len(positions))

    def listed(spellings: Sequence[str], count: int) -> Sequence[str] | None:
        return _listed_names(cursor, next((fields[key] for key in spellings if key in fields), None), count)

    def place(row: int) -> str:
        return cursor.place(positions[row])

    if options.concepts == "columns" and (keys or "instances" in fields):
        raise InputError("it names its concepts or instances itself, so --concepts columns does not apply")
    row_names = keys or listed(_ROW_NAMES, len(positions))
    column_names = listed(_COLUMN_NAMES, grid.table.shape[1])
    for word in [*(row_names or ()), *(column_names or ()), *grid.values]:
        if isinstance(word, str) and not word.isascii() and re.search("[\ud800-\udfff]", word):
            raise InputError(f"the string {shown(word)} has half of a surrogate pair")
    as_labels = fields.get("as_labels", (0, False))[1] is True
    grid = grid._replace(row_names=row_names, column_names=column_names, row_place=place, as_labels=as_labels)
    return without_index(grid) if "columns" in fields else grid
