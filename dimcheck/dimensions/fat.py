from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..errors import InputError
from ..model.constraints import Concept, Model, together
from ..model.exact import decimal_in, exact_value, is_word
from ..model.table import Ints, Label, Table
from .cubes import Cubes


class Fat(Cubes):
    """The fat-shattering dimension at scale G, written fat:G, is the size of the largest shattered set, if
    the sides of an instance are "at most a" and "at least b", for two levels with b - a >= 2G.
    """

    source = "Kearns and Schapire, Journal of Computer and System Sciences 48 (1994)"
    example = ("hexagon", "fat:1", 2)

    def __init__(self, name: str) -> None:
        parts = [exact_value(decimal_in(part)) for part in name.partition(":")[2].split("/")]
        if len(parts) > 2 or not all(part is not None and part > 0 for part in parts):
            raise InputError(f"{name!r} needs a scale above 0, as in fat:0.25 or fat:1/3")
        numbers: list[Any] = [*parts, 1]
        self.scale = numbers[0] / numbers[1]
        self.name = f"fat:{self.scale}"

    def check_class(self, H: Any) -> None:
        for label in {y for labels in H.labels for y in labels} if isinstance(H, Table) else ():
            if is_word(label):
                raise InputError(f"{self.name} needs labels that are numbers, and {label!r} is not one")

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        m.require(together(high)(x) >= together(low)(x) + 2 * self.scale)

    def splits(self, labels: tuple[Label, ...], common: Ints) -> Iterable[Ints]:
        """At most a, and at least a + 2G. Of the levels a with one high side, the greatest serves all."""
        values: list[Any] = list(map(exact_value, labels))
        levels = sorted(values)
        rank = np.array([bisect_left(levels, value) for value in values])
        last_low = {bisect_left(levels, a + 2 * self.scale): low for low, a in enumerate(levels)}
        return (np.select([rank <= low, rank >= high], [0, 1], -1) for high, low in last_low.items())
