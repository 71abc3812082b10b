"""Leaf concepts from z3, for a hand-written tree on a symbolic class that gives no table."""

from __future__ import annotations

from collections.abc import Sequence

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.dimensions.shape import leaves_below
from dimcheck.errors import Rejected
from dimcheck.runtime.smt import call
from dimcheck.solvers.smt import rational_model
from dimcheck.structures.witness import Tree
from dimcheck.workbench.leaves import asked_at, describe_path


def solved_leaves(H: SymbolicClass, tree: Tree, sequence: Sequence[str] | None) -> list[str]:
    """A concept for each leaf, its own if it has one, not yet checked. Raises Rejected if there is no choice.

    With a sequence, the leaves below each fork also agree on all that comes before the fork's instance.
    """
    leaves, concepts = len(tree.concepts), []
    for leaf in range(leaves, 2 * leaves):
        if (found := _below(H, tree, leaf, ())) is None:
            raise Rejected(f"no concept follows the path {describe_path(tree, leaf)}")
        concepts += found
    if sequence is None:
        return concepts
    if (found := _below(H, tree, 1, sequence)) is None:
        fork = next(fork for fork in range(leaves - 1, 0, -1) if _below(H, tree, fork, sequence) is None)
        raise Rejected(
            f"no concepts below the fork at {describe_path(tree, fork)}, which asks "
            f"{asked_at(tree, fork)}, agree at every fork on all earlier instances"
        )
    return found


def _below(H: SymbolicClass, tree: Tree, top: int, sequence: Sequence[str]) -> list[str] | None:
    script, _ = H.script()
    space, leaves = H.concept_space, len(tree.concepts)
    below = leaves_below(top, tree.levels)
    given = {leaf: space.literal(space.point(tree.concepts[leaf])) for leaf in below if tree.concepts[leaf]}
    unknown = {leaf: space.declare(script, f"h{leaf}") for leaf in below if leaf not in given}

    def label(leaf: int, instance: str) -> str:
        x = H.instance_space.literal(H.instance_space.point(instance))
        return call("label", *x, *(given.get(leaf) or unknown[leaf]))

    for leaf in unknown:
        for vertex in ((leaves + leaf) >> up for up in range(tree.levels)):
            actual = label(leaf, tree.instance_at(vertex >> 1))
            script.require(H.terms.equals(actual, H.value_of(tree.label_into(vertex))))
    for fork in range(top, leaves):
        if (own := leaves_below(fork, tree.levels)).start in below:
            earlier = sequence[: sequence.index(tree.instance_at(fork))]
            script.require(*[call("=", label(own[0], x), label(own[-1], x)) for x in earlier])
    if (model := rational_model(script)) is None:
        return None
    return [tree.concepts[leaf] or space.name(space.read(model, f"h{leaf}")) for leaf in below]
