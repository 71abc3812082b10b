"""The default back end: the search, with SAT for what the search is slow at or too small for."""

from __future__ import annotations

from collections.abc import Iterator

from dimcheck.classes.table import ConceptClass
from dimcheck.engines import search
from dimcheck.engines.engine import Settings
from dimcheck.errors import OutOfTime, Undecided
from dimcheck.structures.bounds import implied_bound
from dimcheck.structures.claim import Claim
from dimcheck.structures.kinds import KINDS, Kind

_SEARCH_SHARE = 0.6
_SEARCH_SECONDS = 600.0


def decide(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    return decide_quickly(H, kind, depth, settings) or decide_fully(H, kind, depth, settings)


def decide_quickly(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim | None:
    try:
        return None if kind.family == "set" else search.decide_quickly(H, kind, depth, settings)
    except OutOfTime:
        raise
    except Undecided:
        return None


def easier_questions(kind: Kind, depth: int, binary: bool) -> Iterator[tuple[Kind, int]]:
    """Kinds and depths that are cheaper to ask about, and whose refutation would refute this depth."""
    if kind.asks_in_order:
        for other in (KINDS["littlestone"], KINDS["lcll"], KINDS["lcl"]):
            bounds = [
                (bound, implied_bound(kind, other, bound, binary)) for bound in range(sum(kind.shape(depth)))
            ]
            if enough := [bound for bound, implied in bounds if implied is not None and implied < depth]:
                yield other, max(enough) + 1


def decide_fully(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    if kind.family == "set":
        return search.decide(H, kind, depth, settings)
    return search.decide_fully(H, kind, depth, settings)
