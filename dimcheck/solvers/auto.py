"""The default back end: the search, with SAT for what the search is slow at or too small for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import OutOfTime, Undecided
from dimcheck.runtime.deadline import time_share
from dimcheck.solvers.accelerators import search
from dimcheck.solvers.engine import Settings
from dimcheck.structures.bounds import implied_bound
from dimcheck.structures.claim import Claim
from dimcheck.structures.kinds import KINDS, Kind
from dimcheck.structures.witness import Tree, build_tree

_SEARCH_SHARE = 0.8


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


def borrowed_witness(H: ConceptClass, kind: Kind, depth: int, trees: Iterable[Tree]) -> Tree | None:
    """A witness deeper than `depth`, made of another kind's tree by opening its blocks.

    Any tree gives a Littlestone tree, and one whose instances form a single sequence a `branching` witness.
    """
    if kind.name == "branching":
        trees = (tree for tree in trees if tree.rows is not None or len(tree.shape) == 1)
    elif kind.name != "littlestone":
        return None
    tree = max(trees, key=lambda tree: tree.levels, default=None)
    if tree is None or tree.levels <= depth:
        return None
    asked = [tree.instance_at(fork) for fork in range(1, len(tree.concepts))]
    order = tree.sequence if kind.name == "branching" else None
    return build_tree(H, (1,) * tree.levels, asked, tree.concepts, order=order)


def decide_fully(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    """The search is nearly always the faster. Where subtrees are coupled, SAT gets the end of the time."""
    if kind.family == "set":
        return search.decide(H, kind, depth, settings)
    if not kind.asks_in_order or "sat" not in kind.backends:
        return search.decide_fully(H, kind, depth, settings)
    try:
        with time_share(_SEARCH_SHARE):
            return search.decide_fully(H, kind, depth, settings)
    except Undecided as error:
        check_time()
        from dimcheck.solvers import sat

        try:
            return sat.decide(H, kind, depth, settings)
        except OutOfTime:
            raise
        except Undecided:
            raise error from None
