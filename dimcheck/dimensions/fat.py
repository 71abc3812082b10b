import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from ..errors import InputError
from ..model.constraints import Concept, Model
from ..model.table import Ints, Label, Table
from ..model.values import numbers
from .cubes import Cubes, together

_NUMBER = r"\d*\.?\d+(e-?\d\d?)?|\d+/[1-9]\d*"


class Pseudo(Cubes):
    """The pseudo-dimension is the size of the largest shattered set, if the sides of an instance are
    "at most a" and "at least b", for two levels a < b.
    """

    source = "Pollard, Convergence of Stochastic Processes (1984)"
    example = ("hexagon", "pseudo", 2)
    rules = (*Cubes.rules, "convex/levels")
    needs_numbers, scale = True, Fraction(0)

    def check_class(self, H: Any) -> None:
        if not isinstance(H, Table) and H.terms.has_text:
            raise InputError(
                f"{self.name} needs labels that are numbers, and the formula gives text or words"
            )
        for labels in set(H.labels) if isinstance(H, Table) else ():
            numbers(y for y in labels if isinstance(y, str))

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        m.require(together(high)(x) > together(low)(x))

    def is_apart(self, a: Any, b: Any) -> bool:
        return bool(a < b and b - a >= 2 * self.scale)

    def splits(self, labels: tuple[Label, ...], common: Ints) -> Iterable[Ints]:
        """Of the levels a that have the same least b, the greatest serves all."""
        values = numbers(labels)
        order = sorted(range(len(values)), key=values.__getitem__)
        last_low, high, rank = {}, 0, np.argsort(order)
        for low, code in enumerate(order):
            while high < len(order) and not self.is_apart(values[code], values[order[high]]):
                high += 1
            last_low[high] = low
        return (sides_at(rank, low, high) for high, low in last_low.items())


def sides_at(rank: Ints, low: int, high: int) -> Ints:
    return np.where(rank >= high, 1, (rank <= low) - 1)


class Fat(Pseudo):
    """The fat-shattering dimension at scale G, written fat:G, is the size of the largest shattered set, if
    the sides of an instance are "at most a" and "at least b", for two levels with b - a >= 2G.
    """

    source = "Kearns and Schapire, Journal of Computer and System Sciences 48 (1994)"
    example = ("hexagon", "fat:1", 2)

    def __init__(self, name: str) -> None:
        scale = name.partition(":")[2]
        if len(scale) > 200 or not re.fullmatch(_NUMBER, scale) or not Fraction(scale):
            raise InputError(f"{name!r} needs a scale above 0, as in fat:0.25 or fat:1/3")
        self.name, self.scale = f"fat:{Fraction(scale)}", Fraction(scale)

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        m.require(together(high)(x) >= together(low)(x) + 2 * self.scale)
