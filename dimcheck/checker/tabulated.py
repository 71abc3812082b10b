"""A formula with finitely many labellings is also a table. Both are one class, so a proof may use either."""

from collections.abc import Callable
from typing import Any

from ..dimensions import OWN
from ..errors import InputError, Rejected
from ..model.formulas.tabulation import FormulaTable
from ..model.formulas.traces import NoTable
from ..model.pattern import Pattern
from .envelope import Statement

ONLY_FOR_TABLES = ("lrat", "cases", "structure", "values", "core")
_MAY_NEED_THE_TABLE = ("counting", "relation")


def stands_for(table: FormulaTable, kind: Any) -> bool:
    """Whether the kind has the same value on the table as on its formula.

    No built-in kind or game changes if a column is repeated. A user's pattern may count equal columns.
    """
    return not (table.is_merged and kind.name in OWN and isinstance(kind, Pattern))


def check_in_either_form(
    H: Any, claim: Statement, earlier: list[Statement], check_on: Callable[..., None]
) -> None:
    """The table is built only for a claim that the formula cannot settle."""
    try:
        if claim.rule.partition("/")[0] not in ONLY_FOR_TABLES:
            return check_on(H, claim, earlier)
        failure = None
    except Rejected as error:
        if claim.rule not in _MAY_NEED_THE_TABLE and _applies(claim.kind, H):
            raise
        failure = error
    try:
        table = H.tabulated()
    except NoTable as error:
        raise failure or Rejected(
            f"its proof is about a table, and the formula gives none: {error}"
        ) from None
    if not stands_for(table, claim.kind):
        raise failure or Rejected(f"{claim.kind.name} may count the equal columns that the table has merged")
    check_on(table, claim, earlier)


def _applies(kind: Any, H: Any) -> bool:
    try:
        kind.check_class(H)
    except InputError:
        return False
    return True
