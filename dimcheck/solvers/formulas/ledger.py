"""Finite bounds on the depths of a class that is given by a formula."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.errors import InputError
from dimcheck.solvers.ledger import Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim


class FormulaLedger(Ledger):
    def __init__(self, H: SymbolicClass, settings: Settings, verified: Iterable[Claim] = ()) -> None:
        if settings.backend not in ("auto", "smt"):
            raise InputError(f"a symbolic class has no back end {settings.backend!r}; use auto or smt")
        super().__init__(H, replace(settings, backend="smt"), verified)
