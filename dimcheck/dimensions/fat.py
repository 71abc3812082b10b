import re
from bisect import bisect_left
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


class Fat(Cubes):
    """The fat-shattering dimension at scale G, written fat:G, is the size of the largest shattered set, if
    the sides of an instance are "at most a" and "at least b", for two levels with b - a >= 2G.
    """

    source = "Kearns and Schapire, Journal of Computer and System Sciences 48 (1994)"
    example = ("hexagon", "fat:1", 2)
    needs_numbers = True

    def __init__(self, name: str) -> None:
        scale = name.partition(":")[2]
        if len(scale) > 200 or not re.fullmatch(_NUMBER, scale) or not Fraction(scale):
            raise InputError(f"{name!r} needs a scale above 0, as in fat:0.25 or fat:1/3")
        self.name, self.scale = f"fat:{Fraction(scale)}", Fraction(scale)

    def check_class(self, H: Any) -> None:
        for labels in set(H.labels) if isinstance(H, Table) else ():
            numbers(labels)

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        m.require(together(high)(x) >= together(low)(x) + 2 * self.scale)

    def splits(self, labels: tuple[Label, ...], common: Ints) -> Iterable[Ints]:
        """At most a, and at least a + 2G. Of the levels a with one high side, the greatest serves all."""
        values = numbers(labels)
        levels = sorted(values)
        rank = np.array([bisect_left(levels, value) for value in values])
        last_low = {bisect_left(levels, a + 2 * self.scale): low for low, a in enumerate(levels)}
        return (np.select([rank <= low, rank >= high], [0, 1], -1) for high, low in last_low.items())
