"""The clauses for comparisons in which the labels' values count."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from .cnf import Encoding
from .constraints import Condition, Side
from .table import Ints
from .values import values_of


class ValueEncoding(Encoding):
    def _takes(self, side: Side, given: list[int], by_order: bool) -> tuple[list[Any], Ints]:
        """What the side may be worth, in order, and for each a variable that is true if a concept has it."""
        (group, x, _), cnf, columns = side, self.cnf, self.column[self.labels]
        labels = [self.H.labels[column][code] for column, code in zip(columns, self.code[self.labels])]
        place = {label: index for index, label in enumerate(dict.fromkeys(labels))}
        keys = [(isinstance(value, str), value) for value in values_of(self.H, side, place, by_order)]
        takes = cnf.variables(len(ordered := sorted(set(keys))))
        if not group:
            cnf.add(takes)
            return ordered, takes
        taken = takes[[bisect_left(ordered, key) for key in keys]][[place[label] for label in labels]]
        cnf.add(-self.asks[x, columns], -self.has[list(group)][:, self.labels], taken)
        for defined in [(h,) for h in group] if by_order else [group]:
            self.agree(defined, [*given, self.asks[x]])
        return ordered, takes

    def _compare(self, condition: Condition, given: list[int]) -> None:
        if condition.is_plain:
            return super()._compare(condition, given)
        relation, cnf, unless = condition.relation, self.cnf, [-each for each in given]
        sides = [self._takes(side, given, relation[0] == "<") for side in condition.parts]
        if relation == "!=":
            left, right = (dict(zip(values, takes.tolist())) for values, takes in sides)
            clashes = np.array([(left[value], right[value]) for value in left if value in right], np.int32)
            return cnf.add(*unless, *-clashes.reshape(-1, 2).T)
        for (lows, low), (highs, high) in [sides, sides[::-1]] if relation == "==" else [sides]:
            below = cnf.variables(len(highs) + 1)  # The higher side has one of its first i values.
            cnf.add(-high, below[1:])
            cnf.add(-below[:-1], below[1:])
            too_low = [(bisect_right if relation == "<" else bisect_left)(highs, value) for value in lows]
            cnf.add(*unless, -low, -below[too_low])
