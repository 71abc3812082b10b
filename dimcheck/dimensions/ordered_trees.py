"""Trees whose instances form one sequence."""

from collections.abc import Sequence
from typing import Any

from ..model.fields import Document
from ..model.pattern import Names, Pattern
from ..model.sequences import SequencePattern
from .shape import fork_positions, leaves_below
from .trees import Trees


class OrderedTrees(SequencePattern, Trees):
    """The tree's instances form a sequence, on all of which every leaf concept is defined. The leaves below
    a fork agree on every instance that comes before the fork's own.
    """

    rules: tuple[str, ...] = ("cases/sequences", "cases/blocks", "lrat", "z3")
    relaxations = ({"plain": True},)  # A plain tree of the same shape is often easier to refute.

    def agreements(self, size: int) -> Sequence[tuple[tuple[int, ...], int]]:
        levels, positions = sum(self.shape(size)), fork_positions(self.shape(size))
        return [(tuple(leaves_below(fork, levels)), positions[fork]) for fork in range(1, len(positions))]

    def witness(self, H: Any, size: int, instances: Names, concepts: Names, order: Any = None) -> Document:
        form = {"order": list(order or ())} if self.has_order else {"indifferent": True}
        rows = Pattern.witness(self, H, size, order or () if self.has_order else instances, concepts)["rows"]
        return {**super().witness(H, size, instances, concepts), **form, "rows": rows}

    def clauses(self, cnf: Any, H: Any, size: int, options: Document) -> Any:
        from .ordered_clauses import encode_ordered_tree

        return encode_ordered_tree(cnf, H, self, size, options)
