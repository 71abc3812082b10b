"""A point's name, such as "x=1, y=2", and the tuple (1, 2) that a reader is shown in its place."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import reduce
from itertools import islice
from typing import NamedTuple

_PLAIN = r"""[^(){}=→>#"`\n]"""
_MOST_NESTING = 10
GROUP = reduce(lambda inner, _: rf"[({{](?:{_PLAIN}|{inner})*+[)}}]", range(_MOST_NESTING), "(?!)")
"""A pattern for a tuple or a set, with all that is nested in it."""
_VALUE = rf"(?:(?!,){_PLAIN}|{GROUP})++"
_PAIR = rf"([^\W\d]\w*+)=({_VALUE})"


def entries(text: str) -> list[str]:
    """Those of a tuple, or else the text itself.

    >>> entries("((1, -2), {0, 3}, 1/2)"), entries("1/2")
    (['(1, -2)', '{0, 3}', '1/2'], ['1/2'])
    """
    is_tuple = text.startswith("(") and re.fullmatch(GROUP, text)
    return [entry.strip() for entry in re.findall(_VALUE, text[1:-1])] if is_tuple else [text]


def assignment(name: str) -> dict[str, str]:
    """Each variable's value as text; or nothing, if this is not the name of a point."""
    if not re.match(r"\w++=", name) or not re.fullmatch(rf"{_PAIR}(?:, {_PAIR})*", name):
        return {}
    return dict(re.findall(_PAIR, name))


def _joined(parts: Iterable[str]) -> str:
    listed = list(parts)
    return f"({', '.join(listed)})" if listed[1:] else "".join(listed)


class Tuples(NamedTuple):
    """How to write some names. With no `variables` they stay as they are.

    >>> tuples = Tuples.for_names(["x=1, y=2", "x=0, y=1/2"])
    >>> tuples.heading, tuples.shown("x=1, y=2"), tuples.name("(0,1/2)")
    ('(x, y)', '(1, 2)', 'x=0, y=1/2')
    """

    variables: tuple[str, ...] = ()

    @classmethod
    def for_names(cls, names: Iterable[str]) -> Tuples:
        """All must be points with the same variables, and with several coordinates."""
        tuples = None
        for name in filter(None, dict.fromkeys(names)):
            own = assignment(name)
            tuples = tuples or cls(tuple(own))
            shown = _joined(own.values())
            if not shown.startswith("(") or tuples.name(shown) != name:
                return cls()
        return tuples or cls()

    @property
    def heading(self) -> str:
        return _joined(self.variables)

    def shown(self, name: str) -> str:
        return _joined(assignment(name).values()) if self.variables else name

    def name(self, shown: str) -> str:
        """Text that is no tuple of the right length stays as it is."""
        values = entries(shown) if self.variables[1:] else [shown]
        if not shown.startswith("(") or len(values) != len(self.variables):
            return shown
        return ", ".join(f"{variable}={value}" for variable, value in zip(self.variables, values))

    def legend(self, role: str) -> list[str]:
        """The line that names the variables, which an outline may have too."""
        return [f"{role}s: {self.heading}"] if self.variables else []


def as_tuple(name: str) -> str:
    """One name, for a sentence."""
    return Tuples.for_names([name]).shown(name)


def name_among(known: Collection[str], typed: str) -> str:
    """The name that a tuple stands for, in a table that was cut from a formula. Other text stays as it is."""
    if typed in known or not typed.startswith("("):
        return typed
    tuples = Tuples.for_names(islice(known, 1))
    name = tuples.name(re.sub(r"\s*,\s*", ", ", typed))
    return name if name in known else typed
