"""Exact, certified combinatorial dimensions of concept classes."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dimcheck.api.certificates import certify as certify
    from dimcheck.api.certificates import verify as verify
    from dimcheck.api.depths import depth as depth
    from dimcheck.api.depths import depths as depths
    from dimcheck.classes.loading import load as load
    from dimcheck.classes.table import ConceptClass as ConceptClass
    from dimcheck.errors import DimcheckError as DimcheckError
    from dimcheck.errors import InputError as InputError
    from dimcheck.errors import InternalFault as InternalFault
    from dimcheck.errors import Rejected as Rejected
    from dimcheck.errors import Undecided as Undecided
    from dimcheck.structures.certificate import Certificate as Certificate
    from dimcheck.structures.result import Result as Result
    from dimcheck.structures.witness import ShatteredSet as ShatteredSet
    from dimcheck.structures.witness import Tree as Tree

__version__ = "0.1.0"

# Imported on first use, so that `dimcheck --help` and `import dimcheck` cost nothing.
_EXPORTS = {
    "api.certificates": ("certify", "verify"),
    "api.depths": ("depth", "depths"),
    "classes.loading": ("load",),
    "classes.table": ("ConceptClass",),
    "errors": ("DimcheckError", "InputError", "InternalFault", "Rejected", "Undecided"),
    "structures.certificate": ("Certificate",),
    "structures.result": ("Result",),
    "structures.witness": ("ShatteredSet", "Tree"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dimcheck' has no attribute {name!r}")
    return getattr(import_module(f"dimcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
