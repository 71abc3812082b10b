"""The sorts of variables, and how their values are written. Trusted code."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from typing import Any, NamedTuple

from ...limits import MAX_WORD_LENGTH
from .algebraic import algebraic_named
from .formula import Value, simplest

SCALARS = ("real", "int", "nat", "bool", "word")
NUMBER = re.compile(r"[-+]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)", re.ASCII)
_RUN = re.compile(r"([01])\{(\d{1,7})\}", re.ASCII)
_LONG_RUN = re.compile(r"0{24,}|1{24,}")
_WANTED = {"real": "a number", "int": "an integer", "nat": "a natural number", "bool": "0 or 1"}


class Sort(NamedTuple):
    """A scalar, or an array of them. A set is held as the word whose ones are its members."""

    base: str
    """One of SCALARS, or "set"."""
    within: range | None = None
    """The values of an int, or the possible members of a set, if they are limited."""
    shape: tuple[int, ...] = ()

    def __str__(self) -> str:
        span = self.within and f"{self.within[0]}..{self.within[-1]}"
        base = f"set[{span or 'nat'}]" if self.base == "set" else span or self.base
        return (f"({base})" if base == span and self.shape else base) + "".join(f"[{n}]" for n in self.shape)

    @property
    def held_as(self) -> str:
        return "word" if self.base == "set" else self.base

    def entries(self, name: str) -> list[str]:
        """The names of a variable's scalars, such as w[0] and w[1]."""
        return [name + "".join(f"[{i}]" for i in at) for at in itertools.product(*map(range, self.shape))]

    def nested(self, entries: Sequence[Any], group: Any = tuple) -> Any:
        """Something for each of the entries, in the variable's shape."""
        for size in reversed(self.shape):
            entries = [group(entries[start : start + size]) for start in range(0, len(entries), size)]
        return entries[0]

    def shown(self, value: Value) -> Any:
        """One entry as a user's code gets it."""
        return frozenset(members(value)) if self.base == "set" else value

    def text(self, value: Value) -> str:
        """One entry as a name has it."""
        if self.base == "set":
            return f"{{{', '.join(map(str, members(value)))}}}"
        if self.base == "word":
            return _LONG_RUN.sub(lambda run: f"{run[0][0]}{{{len(run[0])}}}", value) or "''"
        return str(int(value) if isinstance(value, bool) else value)

    def value(self, given: Any, name: str) -> Value:
        """One entry, from text or from Python. Raises ValueError if it is not of this sort."""
        if self.base == "set":
            return self._set(given, name)
        # Going through text reads a float as the decimal that was typed.
        text = str(given).strip()
        text = {"true": "1", "false": "0"}.get(text.lower(), text)
        if self.base == "word":
            return _word(text.strip("'\""), name)
        if self.base == "real" and text.startswith("root"):
            return algebraic_named(text)
        number = simplest(Fraction(text)) if len(text) <= 4000 and NUMBER.fullmatch(text) else None
        if number is None or not self.holds(number):
            raise ValueError(
                f"{name} must be {f'in {Sort(*self[:2])}' if self.within else _WANTED[self.base]}"
            )
        return bool(number) if self.base == "bool" else number

    def holds(self, number: Fraction | int) -> bool:
        if not isinstance(number, int):
            return self.base == "real"
        within = range(2) if self.base == "bool" else self.within
        return number in within if within else number >= 0 or self.base != "nat"

    def _set(self, given: Any, name: str) -> str:
        if isinstance(given, str) and (match := re.fullmatch(r"\s*\{(.*)\}\s*", given)):
            given = {*match[1].split(",")} if match[1].strip() else set()
        if not isinstance(given, Set):
            raise ValueError(f"{name} must be a set, such as {{0, 2}}")
        member = Sort("int", self.within or range(MAX_WORD_LENGTH))
        ones = {member.value(each, f"a member of {name}") for each in given}
        return "".join("01"[place in ones] for place in range(max(ones, default=-1) + 1))


def members(word: str) -> Iterator[int]:
    return (one.start() for one in re.finditer("1", word))


def _word(text: str, name: str) -> str:
    if len(text) + sum(int(count) for _, count in _RUN.findall(text)) > 2 * MAX_WORD_LENGTH:
        raise ValueError(f"{name} is too long")
    if _RUN.sub("", text).strip("01"):
        raise ValueError(f"{name} must be a word of 0 and 1")
    return _RUN.sub(lambda run: run[1] * int(run[2]), text)


def scalars_in(given: Any) -> list[Any]:
    """The entries of nested sequences, or of text such as "(1, 2), {0, 3}", from left to right."""
    if isinstance(given, str):
        pieces = re.findall(r"(?:^|,)((?:\{[^{}]*\}|[^,])*)", given)
        bare = [piece.lstrip("([ \t").rstrip(")] \t") for piece in pieces]
        return [piece + ")" * piece.startswith("root") for piece in bare]
    given = given.tolist() if hasattr(given, "tolist") else given
    return [each for part in given for each in scalars_in(part)] if isinstance(given, Sequence) else [given]
