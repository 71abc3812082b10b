"""Exact, certified combinatorial dimensions of concept classes."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dimcheck.runtime import display

if TYPE_CHECKING:
    from dimcheck.api.bundling import bundle as bundle
    from dimcheck.api.catalogue import catalog as catalog
    from dimcheck.api.certificates import certify as certify
    from dimcheck.api.certificates import verify as verify
    from dimcheck.api.classification import classify as classify
    from dimcheck.api.comparing import compare as compare
    from dimcheck.api.depths import depth as depth
    from dimcheck.api.depths import depths as depths
    from dimcheck.api.drawing import draw as draw
    from dimcheck.api.drawing import one_inclusion_graph as one_inclusion_graph
    from dimcheck.api.exporting import export as export
    from dimcheck.api.finding import find as find
    from dimcheck.api.games import play as play
    from dimcheck.api.games import weights as weights
    from dimcheck.api.plugins import dimension as dimension
    from dimcheck.api.plugins import game as game
    from dimcheck.api.regrets import regret as regret
    from dimcheck.api.shattering import shatter as shatter
    from dimcheck.api.sweeping import sweep as sweep
    from dimcheck.classes.loading import load as load
    from dimcheck.classes.models import from_functions as from_functions
    from dimcheck.classes.operations import dual as dual
    from dimcheck.classes.operations import product as product
    from dimcheck.classes.operations import restrict as restrict
    from dimcheck.classes.operations import union as union
    from dimcheck.classes.operations import version_space as version_space
    from dimcheck.classes.symbolic import SymbolicClass as SymbolicClass
    from dimcheck.classes.table import ConceptClass as ConceptClass
    from dimcheck.errors import DimcheckError as DimcheckError
    from dimcheck.errors import InputError as InputError
    from dimcheck.errors import InternalFault as InternalFault
    from dimcheck.errors import Rejected as Rejected
    from dimcheck.errors import Undecided as Undecided
    from dimcheck.online.protocol import Learner as Learner
    from dimcheck.online.regret.law import Law as Law
    from dimcheck.structures.certificate import Certificate as Certificate
    from dimcheck.structures.decoder import Decoder as Decoder
    from dimcheck.structures.result import Result as Result
    from dimcheck.structures.witness import ConceptSets as ConceptSets
    from dimcheck.structures.witness import ShatteredSet as ShatteredSet
    from dimcheck.structures.witness import Tree as Tree
    from dimcheck.workbench.enumeration import all_classes as all_classes

__version__ = "0.1.0"

# Imported on first use, so that `dimcheck --help` and `import dimcheck` cost nothing.
_EXPORTS = {
    "api.bundling": ("bundle",),
    "api.catalogue": ("catalog",),
    "api.certificates": ("certify", "verify"),
    "api.classification": ("classify",),
    "api.comparing": ("compare",),
    "api.depths": ("depth", "depths"),
    "api.drawing": ("draw", "one_inclusion_graph"),
    "api.exporting": ("export",),
    "api.finding": ("find",),
    "api.games": ("play", "weights"),
    "api.plugins": ("dimension", "game"),
    "api.regrets": ("regret",),
    "api.shattering": ("shatter",),
    "api.sweeping": ("sweep",),
    "classes.loading": ("load",),
    "classes.models": ("from_functions",),
    "classes.operations": ("dual", "product", "restrict", "union", "version_space"),
    "classes.symbolic": ("SymbolicClass",),
    "classes.table": ("ConceptClass",),
    "errors": ("DimcheckError", "InputError", "InternalFault", "Rejected", "Undecided"),
    "online.protocol": ("Learner",),
    "online.regret.law": ("Law",),
    "structures.certificate": ("Certificate",),
    "structures.result": ("Result",),
    "structures.decoder": ("Decoder",),
    "structures.witness": ("ConceptSets", "ShatteredSet", "Tree"),
    "workbench.enumeration": ("all_classes",),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dimcheck' has no attribute {name!r}")
    return getattr(import_module(f"dimcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def _markup(shown: Any) -> str:
    from dimcheck.render.notebook import markup

    return markup(shown)


display.markup = _markup
