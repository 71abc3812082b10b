"""Tables in Weka's attribute-relation file format, ARFF: an attribute per instance, a record per concept.

scipy's reader rounds numbers, drops surplus cells, and refuses sparse records, strings and accents.
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator

from dimcheck.errors import InputError
from dimcheck.formats.cell_text import tidy
from dimcheck.formats.grid import Grid, GridBuilder, Origin
from dimcheck.formats.options import Options
from dimcheck.formats.python_rows import without_index
from dimcheck.formats.source import numbered_lines, shown
from dimcheck.model.exact import Label, decimal_in

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def _text(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        token = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return tidy(token)


def _label(token: str) -> Label | None:
    if token == "?":
        return None
    number = decimal_in(_text(token))
    return _text(token) if number is None else number


def _token_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in numbered_lines(text):
        if tokens := [token for token in _TOKEN.findall(line) if token[0] != "%"]:
            yield number, tokens


def _record(number: int, tokens: list[str], defaults: list[str]) -> list[str]:
    """A sparse record lists positions and values in braces. Any record may end in its weight, in braces."""
    if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
        tokens = tokens[:-3]
    if tokens[0] == "{" and tokens[-1] == "}" and len(tokens) % 2 == 0:
        given = dict(zip(tokens[1:-1:2], tokens[2::2]))
        tokens = [given.pop(str(column), default) for column, default in enumerate(defaults)]
        if given:
            raise InputError(f"line {number}: there is no attribute number {shown(min(given))}")
    if len(tokens) != len(defaults):
        raise InputError(f"line {number}: {len(tokens)} values, but there are {len(defaults)} attributes")
    return tokens


def read(text: str, options: Options) -> Grid:
    lines, names, defaults = _token_lines(text), [], []
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute" and len(rest) > 1 and rest[1].lower() != "relational":
            names.append(_text(rest[0]))
            # What a sparse record leaves out is 0, or the first of the values that are listed.
            defaults.append(rest[2] if rest[1] == "{" and len(rest) > 3 else "0")
        elif keyword.lower() != "@relation":
            raise InputError(f"line {number}: expected @relation, @attribute with a plain type, or @data")
    builder, numbers = GridBuilder(_label, options), array("q")
    for number, tokens in lines:
        builder.add(_record(number, tokens, defaults))
        numbers.append(number)
    grid = builder.finish(len(numbers))._replace(
        column_names=names, row_place=lambda row: f"line {numbers[row]}"
    )
    # Its header declares each column, as the heading `concept` does.
    return without_index(grid)._replace(origin=Origin.CONCEPT_TABLE)
