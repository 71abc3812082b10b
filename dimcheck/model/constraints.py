"""The constraint model: unknown instances and concepts, numbered from 0, and conditions on their labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partialmethod
from typing import Any, NoReturn

from ..clock import check_time
from ..errors import InputError, Undecided

Side = tuple[tuple[int, ...], int, Any]
"""Concepts, an instance and a constant: their labels there plus the constant. With no concepts, just it."""


class TooLarge(Undecided):
    """A problem would be over its size limit."""


@dataclass(eq=False, slots=True)
class Condition:
    """All ("&") or any ("|") of some conditions, or a comparison of two sides, false if a cell is undefined.

    "==" and "!=" say that each side has one label, and compare the two. "<" and "<=" compare every pair.
    """

    relation: str
    parts: tuple[Any, ...]

    def _join(self, word: str, other: Any) -> "Condition":
        return Condition(word, (*(self.parts if self.relation == word else [self]), other))

    def _refuse(self, other: object = None) -> NoReturn:
        raise InputError("a condition is not a truth value; write (a) & (b) or (a) | (b), and m.require it")

    __and__ = __rand__ = partialmethod(_join, "&")
    __or__ = __ror__ = partialmethod(_join, "|")
    __bool__ = __eq__ = __ne__ = _refuse

    def comparisons(self) -> list["Condition"]:
        is_joined = self.relation in ("&", "|")
        return [each for part in self.parts for each in part.comparisons()] if is_joined else [self]

    @property
    def is_plain(self) -> bool:
        """Whether this comparison only asks if labels of one instance are equal, whatever their values."""
        (left, x, shift), (right, z, other_shift) = self.parts
        return bool(self.relation[0] != "<" and left and right and x == z and shift == other_shift == 0)


def _comparison(relation: str, step: int = 1) -> Any:
    """The operator that compares a term with another, or with a constant. A step of -1 swaps the sides."""
    return lambda a, b: Condition(relation, (a.side, b.side if isinstance(b, Term) else ((), 0, b))[::step])


@dataclass(eq=False, slots=True)
class Term:
    side: Side

    __eq__, __ne__, __lt__, __le__ = _comparison("=="), _comparison("!="), _comparison("<"), _comparison("<=")
    __gt__, __ge__ = _comparison("<", step=-1), _comparison("<=", step=-1)
    __bool__ = Condition.__bool__

    def __add__(self, constant: Any) -> "Term":
        return Term((*self.side[:2], self.side[2] + constant))


@dataclass(eq=False, slots=True)
class Concept:
    """An unknown concept, or a group of them. Called with an instance, it gives its labels there."""

    numbers: tuple[int, ...]

    def __call__(self, instance: int) -> Term:
        return Term((self.numbers, instance, 0))


class Model:
    """`room` is the most unknowns. If `is_binary`, no instance has three labels."""

    def __init__(self, room: int, is_binary: bool = False) -> None:
        self.room, self.is_binary = room, is_binary
        self.instance_count = self.concept_count = 0
        self.different: list[Sequence[int]] = []
        self.requirements: list[Condition] = []
        # A witness need not meet these two, but can be rearranged to. Any fixed order will do.
        self.sorted_instances: list[Sequence[int]] = []
        self.sorted_labels: list[tuple[Side, Side]] = []

    def _fresh(self, first: int, count: int) -> range:
        if self.instance_count + self.concept_count > self.room:
            raise TooLarge(f"the problem is over the size limit of {self.room:,} instances and concepts")
        return range(first - count, first)

    def instances(self, count: int, different: bool = True) -> list[int]:
        self.instance_count += count
        fresh = self._fresh(self.instance_count, count)
        self.different += [fresh] * different
        return list(fresh)

    def concepts(self, count: int) -> list[Concept]:
        self.concept_count += count
        return [Concept((number,)) for number in self._fresh(self.concept_count, count)]

    def require(self, condition: Any) -> None:
        self.requirements.append(condition)
        if not len(self.requirements) % 4096:
            check_time()

    def comparisons(self) -> list[Condition]:
        return Condition("&", tuple(self.requirements)).comparisons()
