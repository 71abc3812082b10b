"""The values that a user gives to the constants of a class file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from dimcheck.errors import InputError
from dimcheck.formats.source import shown

Constants: TypeAlias = "Mapping[str, Any] | str | Iterable[str] | None"


def named_values(given: Constants) -> dict[str, Any]:
    """From a mapping, or from what follows each `--set`.

    >>> named_values(["n=3", "k = 2, margin=1/4"])
    {'n': '3', 'k': '2', 'margin': '1/4'}
    """
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    values: dict[str, Any] = {}
    for text in map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]):
        for item in text.split(","):
            name, _, value = map(str.strip, item.partition("="))
            if not name or not value:
                raise InputError(f"--set takes a name and one number, as in n=3 or n=0.5, not {shown(text)}")
            if values.setdefault(name, value) != value:
                raise InputError(f"--set gives {shown(name)} two values")
    return values


def stated_in(text: str) -> dict[str, Any]:
    """A class file's keys and values. If it is not TOML, reading the class will say why."""
    import tomllib

    with suppress(ValueError, RecursionError):
        return tomllib.loads(text, parse_float=str)
    return {}


class SharedConstants(dict[str, Any]):
    """Constants for several classes, of which each takes those that it has."""

    def __init__(self, given: Constants) -> None:
        super().__init__(named_values(given))
        self._taken: set[str] = set()

    def taken_by(self, text: str) -> dict[str, Any]:
        own = self.keys() & stated_in(text).keys()
        self._taken |= own
        return {name: value for name, value in self.items() if name in own}

    def check_all_taken(self) -> None:
        if spare := [name for name in self if name not in self._taken]:
            raise InputError(f"none of the classes has a constant {shown(spare[0])}")
