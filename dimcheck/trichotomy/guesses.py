"""The formulas worth trying for one of a class's scalars, in terms of a pattern's arguments.

Each has a cost, so that the plain ones are tried first. The class gives only its sorts and its literals.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.model.formulas.formula import Formula, Value, simplest
from dimcheck.model.formulas.parser import parse_formula
from dimcheck.model.formulas.sorts import Sort
from dimcheck.model.formulas.space import Point, Space

Costs = Mapping[Value, int]

_MOST_GUESSES = 250
_MOST_LITERALS = 6
_LONGEST_RUN = 5000
_LARGEST_LITERAL = 10**100
# By the names of a side's arguments: the numbers and the words that mean something in its pattern. Below
# d*(d-1)//2 bits of a path in an LCLL tree lies a node that is a cube of size d.
_NUMBERS: Mapping[str, Costs] = {
    "d i": {"i": 1, "d": 1, "d - 1 - i": 2, "d*(d-1)//2": 2, "d*(d-1)//2 + i": 2, "d*(d+1)//2": 3},
    "d j": {"j": 1, "d": 1, "d - j": 2},
    "d w": {"d": 1, "d*(d-1)//2": 2, "d*(d+1)//2": 2},
    "p q": {"p": 1, "q": 1, "q - p": 2, "p/q": 1},
    "p k i": {"k": 1, "i": 1, "len(p)": 1, "len(p) + i": 1, "k - i": 2},
    "w m": {"m": 1, "len(w)": 1},
    "w": {"len(w)": 1},
}
_WORDS: Mapping[str, Costs] = {"d j": {"zeros(j) + '1' + zeros(d - j)": 1}}


class Guess(NamedTuple):
    formula: Formula
    cost: int


class Guesser:
    """For one side of a pattern. Two guesses that agree on all the `points` count as one."""

    def __init__(self, H: SymbolicClass, source: Space, points: Sequence[Point], gap: Value = 0) -> None:
        self._source, self._points = source, points
        formulas = filter(None, [H.formula, *[space.where for space in H.spaces]])
        constants = [step for formula in formulas for step in formula.steps if step.operation == "constant"]
        sizes = [gap, *[abs(step.value) for step in constants if step.sort in ("int", "real")]]
        sizes = [c for c in sizes if c not in (0, 1) and max(c.numerator, c.denominator) < _LARGEST_LITERAL]
        self._literals = list(dict.fromkeys(sizes))[:_MOST_LITERALS]
        self._words = [step.value for step in constants if step.sort == "word"][:_MOST_LITERALS]
        self._numbers = sorted(self._all_numbers(), key=lambda each: each[1])
        self.guesses = cache(self._guesses)

    def _guesses(self, sort: Sort) -> list[Guess]:
        """The cheapest whose values are of the sort, which is not an array's."""
        offered = self._numbers + [(str(value), 1) for value in (sort.within or ())[:_MOST_LITERALS]]
        kept: dict[tuple[Value, ...], Guess] = {}
        for text, cost in sorted(
            self._all_words() if sort.held_as == "word" else offered, key=lambda e: e[1]
        ):
            values = tuple(map(formula := self._parsed(text), self._points))
            if all(_fits(sort, value) for value in values):
                kept.setdefault(values, Guess(formula, cost))
            if len(kept) == _MOST_GUESSES:
                break
        return list(kept.values())

    def _parsed(self, text: str) -> Formula:
        return _parsed(text, tuple(self._source.sorts.items()))

    def _all_numbers(self) -> Iterator[tuple[str, int]]:
        shifts = {0: 0} | {sign * c: 1 for c in (1, *self._literals) for sign in (1, -1)}
        near = {shift + step: 2 for shift in shifts for step in (1, -1)}
        scales = {1: 0, -1: 1, 2: 1, -2: 2} | {c: 2 for c in self._literals if c != 2}
        yield from ((str(c), cost) for c, cost in ({Fraction(1, 2): 2} | near | shifts).items())
        own = {"*".join([name] * power): power for name in self._source.sorts for power in (1, 2)}
        for atom, cost in _NUMBERS.get(" ".join(self._source.sorts), own).items():
            for scale, more in scales.items():
                factor = f"({atom})" if " " in atom or "/" in atom else atom
                term = atom if scale == 1 else f"-{factor}" if scale == -1 else f"{scale}*{factor}"
                for shift, most in ((near if scale == 1 else {}) | shifts).items():
                    text = f"{term} {'+-'[shift < 0]} {abs(shift)}" if shift else term
                    yield text, cost + more + most

    def _all_words(self) -> Iterator[tuple[str, int]]:
        lengths = self.guesses(Sort("int", range(_LONGEST_RUN)))[: _MOST_GUESSES // 8]
        runs = {f"zeros({each.formula.text})": each.cost for each in lengths if each.formula.text != "0"}
        short = {repr(word): 1 for word in ("1", *self._words)} | {"'01'": 2, "'10'": 2, "'11'": 2}
        own = {name: 1 for name, sort in self._source.sorts.items() if sort == "word"}
        yield from ({"''": 0} | short).items()
        for start, cost in runs.items():
            yield from [(start, cost), (f"{start} + '1'", cost + 1)]
        for word, cost in (own | dict(_WORDS.get(" ".join(self._source.sorts), {}))).items():
            for start, more in {"": 0, **{f"{text} + ": c for text, c in (short | runs).items()}}.items():
                for end, most in {"": 0, " + '1'": 1, " + '0'": 2}.items():
                    yield start + word + end, cost + more + most


@cache
def _parsed(text: str, sorts: tuple[tuple[str, str], ...]) -> Formula:
    return parse_formula(text, dict(sorts), "a guess", builds_words=True)


def _fits(sort: Sort, value: Value) -> bool:
    if sort.held_as == "word":
        return sort.base == "word" or not value.endswith("0")
    return sort.holds(simplest(value))
