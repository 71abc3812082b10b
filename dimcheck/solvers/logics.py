"""The narrowest SMT-LIB logic of a script. Some solvers refuse `ALL`, and most are faster when told more."""

from __future__ import annotations

import re

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass

_DECIMAL = re.compile(r"[ (]\d+\.\d")


def narrowest_logic(H: ConceptClass | SymbolicClass, script: str) -> str:
    """A script holds none of the user's names, so each symbol in it is SMT-LIB's or dimcheck's."""
    if isinstance(H, ConceptClass):
        return "QF_BV"
    symbols = set(re.findall(r"[^\s()]+", script))
    if symbols & {"lambda", "const"}:
        return "ALL"  # No standard logic can build an array.
    has_integers = bool(symbols & {"Int", "to_int", "to_real", "div", "mod"})
    has_reals = bool(symbols & {"Real", "to_int", "to_real"} or _DECIMAL.search(script))
    # The linear logics have neither of these, even with a constant divisor.
    is_linear = not symbols & {"div", "mod"} and _multiplies_only_by_constants(H)
    arithmetic = f"{'L' if is_linear else 'N'}{'I' * has_integers}{'R' * has_reals}A"
    theories = "A" * ("Array" in symbols) + (arithmetic if has_integers or has_reals else "UF")
    return theories if "forall" in symbols else f"QF_{theories}"


def _multiplies_only_by_constants(H: SymbolicClass) -> bool:
    formulas = [H.formula, *(space.where for space in H.spaces if space.where is not None)]
    return all(
        any(formula.steps[factor].operation == "constant" for factor in step.arguments)
        for formula in formulas
        for step in formula.steps
        if step.operation == "*"
    ) and not any("/" in formula.operations for formula in formulas)
