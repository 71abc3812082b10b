"""What a user can tell the readers, and how a message asks for it."""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from typing import Any, NamedTuple

from dimcheck.errors import InputError
from dimcheck.formats.cell_text import cell_label
from dimcheck.model.exact import Label, decimal_in, exact_value
from dimcheck.tables.labels import as_label

PYTHON = "python"
"""The format of rows that are given to `ConceptClass`."""
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Options(NamedTuple):
    """The keyword arguments of `load`, which explains each."""

    format: str = "csv"
    header: bool | None = None
    names: bool | None = None
    comments: bool | None = None
    concepts: str = "rows"
    open: bool = False
    threshold: Label | None = None
    as_labels: bool = False
    as_numbers: bool = False
    undefined: tuple[str, ...] = ()
    blank: Any = None
    drop: tuple[str, ...] = ()
    delimiter: str | None = None
    skip: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    ignore_weights: bool = False
    bipartite: bool = False
    undirected: bool = False

    @classmethod
    def checked(
        cls, undefined: Any, drop: Any, threshold: Any, delimiter: Any = None, **rest: Any
    ) -> Options:
        """The options as a user gave them, in their one form."""
        options = cls(
            undefined=_texts(undefined),
            drop=_texts(drop),
            threshold=None if threshold is None else _number(threshold),
            delimiter=_DELIMITERS.get(delimiter, delimiter),
            **rest,
        )
        if options.concepts not in ("rows", "columns"):
            raise InputError(f"--concepts is rows or columns, not {options.concepts!r}")
        if options.delimiter is not None and (len(options.delimiter) != 1 or options.delimiter in '"\r\n\0'):
            raise InputError(f"--delimiter is one character, tab or space, not {options.delimiter!r}")
        if (options.skip or 0) < 0:
            raise InputError("--skip must be 0 or more")
        return options

    @property
    def blank_label(self) -> Label | None:
        """What an empty cell stands for. Text means what it would in a cell."""
        return cell_label(self.blank) if isinstance(self.blank, str) else as_label(self.blank)

    def advice(self, option: str, *values: Any) -> str:
        """An option as this user would type it.

        >>> Options().advice("drop", "id", "run 2"), Options(PYTHON).advice("as_labels")
        ("--drop id --drop 'run 2'", 'as_labels=True')
        """
        if self.format == PYTHON:
            return f"{option}={(list(values) if values[1:] else values[0]) if values else True!r}"
        flag = f"--{option.replace('_', '-')}"
        typed = (shlex.quote(text) if text.isprintable() else repr(text) for text in map(str, values))
        return " ".join(f"{flag} {text}" for text in typed) or flag


def _texts(given: Any) -> tuple[str, ...]:
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _number(given: Any) -> Label:
    number = decimal_in(given.strip()) if isinstance(given, str) else None
    number = as_label(given) if number is None else number
    if number is None or exact_value(number) is None:
        raise InputError(f"--threshold must be a finite number, not {given!r}")
    return number
