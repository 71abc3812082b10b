"""The rule "alternation": z3, which is trusted, finds that no two concepts take opposite sides in turn.

Sort a shattered set by its first variable. One of its concepts takes the sides low, high, low and so on, and
another takes the opposite ones. For functions of bounded variation, these two are already too many.
"""

from typing import Any

from ..dimensions.cubes import Cubes
from ..errors import Rejected
from ..model.constraints import Model
from ..model.formulas.formula_class import FormulaClass
from ..model.pattern import Pattern
from ..model.smt import Problem
from ..runtime.smt import satisfiable
from .envelope import Statement


class _Alternation(Pattern):
    def __init__(self, kind: Cubes) -> None:
        self._kind, self.name = kind, kind.name

    def state(self, m: Model, size: int) -> None:
        concepts, instances = m.concepts(2), m.instances(size, different=False)
        m.sorted_instances.append(instances)
        for x in instances:
            self._kind.separate(m, x, [concepts[x % 2]], [concepts[1 - x % 2]])


def can_alternate(H: FormulaClass, kind: Cubes, size: int) -> bool:
    return satisfiable(Problem(H, _Alternation(kind), size).script)


def check(H: Any, claim: Statement, earlier: object) -> None:
    if not isinstance(H, FormulaClass):
        raise Rejected("z3's word is no proof about a table")
    if can_alternate(H, claim.kind, claim.size()):
        raise Rejected("two concepts do alternate on so many instances")
