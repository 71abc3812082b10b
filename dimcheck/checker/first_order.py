"""The rule "z3": the solver z3 finds that a class given by a formula has no witness. z3 is trusted."""

from typing import Any

from ..errors import Rejected
from ..model.formulas.formula_class import FormulaClass
from ..model.pattern import Pattern
from ..model.smt import Problem
from ..runtime.smt import satisfiable
from .envelope import Statement


def check(H: Any, claim: Statement, earlier: object) -> None:
    if not isinstance(H, FormulaClass):
        raise Rejected("z3's word is no proof about a table")
    check_no_witness(H, claim.kind, claim.size())


def check_no_witness(H: FormulaClass, kind: Pattern, size: int) -> None:
    for each in kind.sizes_to_refute(H, size):
        if satisfiable(Problem(H, kind, each).script):
            raise Rejected(f"there is a witness of {kind.name} >= {each}")
