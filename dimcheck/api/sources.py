"""What the library's functions take as a class."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError
from dimcheck.model.dimension import Dimension
from dimcheck.solvers.ledger import Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass

Source: TypeAlias = "ConceptClass | SymbolicClass | str | os.PathLike[str] | Iterable[Any]"


def form_for(
    H: ConceptClass | SymbolicClass, kinds: Iterable[Dimension] = (), backend: str = "auto"
) -> ConceptClass | SymbolicClass:
    """The class in the form in which to work on these kinds: for a formula, its table if that will serve.

    The table gets a part of the time, or all of it if the back end or a kind cannot do without one.
    """
    if isinstance(H, ConceptClass) or backend == "smt":
        return H
    kinds = list(kinds)
    is_needed = backend != "auto" or not all("z3" in kind.rules for kind in kinds)
    if (table := H.stand_in(is_needed)) is None:
        return H
    unserved = [kind.name for kind in kinds if not table.serves(kind)]
    if unserved and is_needed:
        raise InputError(
            f"{unserved[0]} may count the equal columns that the formula's table has merged; "
            "ask for it by itself, with the back end auto or smt, or export it as .smt2"
        )
    return H if unserved else table


def ledger_for(
    H: ConceptClass | SymbolicClass,
    kinds: Iterable[Dimension],
    settings: Settings,
    verified: Iterable[Claim] = (),
) -> Ledger:
    form = form_for(H, kinds, settings.backend)
    if not isinstance(form, ConceptClass):
        from dimcheck.trichotomy.ledger import SymbolicLedger

        return SymbolicLedger(form, settings, verified)
    if form is not H and settings.backend == "auto":
        from dimcheck.api.tabulated_ledger import TabulatedLedger

        return TabulatedLedger(form, settings, verified)
    return Ledger(form, settings, verified)


def needs_numbers(kinds: Iterable[str | Dimension]) -> bool:
    """Whether one of the kinds compares labels by order. Real-valued scores are then no slip."""
    return any(getattr(kind_named(kind), "needs_numbers", False) for kind in kinds)


def as_class(source: Source, as_numbers: bool = False) -> ConceptClass | SymbolicClass:
    """A class as it is, a file or a catalogue entry loaded, or rows made into a class.

    `as_numbers` says that the labels of a table are real numbers, and not scores to be cut.
    """
    if hasattr(source, "labels_at"):
        return cast("ConceptClass | SymbolicClass", source)
    if isinstance(source, str | os.PathLike):
        from dimcheck.classes.loading import holds_table, load

        return load(source, as_numbers=as_numbers and holds_table(source))
    return ConceptClass(source, as_numbers=as_numbers)
