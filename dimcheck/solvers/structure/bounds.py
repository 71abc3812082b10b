"""The claims that a table's structure gives. Each finder gives up early on a table that has none."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from dimcheck.checker.structure.changes import Changes
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions.shape import Shape
from dimcheck.dimensions.trees import Trees
from dimcheck.solvers.structure.boxes import find_boxes
from dimcheck.solvers.structure.changes import find_order, tree_along
from dimcheck.solvers.structure.signs import find_vectors
from dimcheck.structures.claim import Claim

_MOST_GAME_ROWS = 4  # Times the class's own. A larger game is slow, and says little more than counting.


def structural_claims(H: ConceptClass, kind: Any, lower: int, upper: int) -> Iterator[Claim]:
    """Ever better bounds than these."""
    shapes: dict[int, Shape] = {
        size: shape for size in range(lower + 1, upper + 1) if (shape := kind.plain_shape(H, size))
    }
    if not (shapes and H.is_binary):
        return

    def widest() -> int:
        """The block that is worth ruling out."""
        return max(map(max, shapes.values()), default=0)

    def refuted(size: int, method: str, evidence: dict[str, object]) -> Claim:
        for larger in range(size, upper + 1):
            shapes.pop(larger, None)
        return Claim.refuted(kind, size, "structure", method=method, **evidence)

    def without_blocks(most: int, method: str, evidence: dict[str, object]) -> Iterator[Claim]:
        if sizes := [size for size, shape in shapes.items() if max(shape) > most]:
            yield refuted(sizes[0], method, evidence)

    if found := find_order(H, sum(shapes[max(shapes)]) - 1):
        evidence, columns, changes = found
        yield from without_blocks(changes, "changes", evidence)
        game = Changes(len(columns), changes)
        deep = [size for size, shape in shapes.items() if len(shape) > 1]
        if deep and game.size(*game.whole) <= _MOST_GAME_ROWS * len(H):
            while deep and not game.has_tree(game.whole, sum(shapes[deep[-1]])):
                deep.pop()
            if (size := max(deep, default=lower)) + 1 in shapes:
                yield refuted(size + 1, "changes", evidence)
            is_plain = isinstance(kind, Trees) and not (kind.has_order or kind.indifferent)
            if (
                is_plain
                and shapes.get(size) == (1,) * size
                and (tree := tree_along(H, evidence, columns, game, size))
            ):
                instances, concepts = (
                    [H.instances[x] for x in tree[0].tolist()],
                    [H.concepts[h] for h in tree[1].tolist()],
                )
                yield Claim.found(kind, size, kind.witness(H, size, instances, concepts))
    if widest() > 1 and (boxes := find_boxes(H, widest() - 1)):
        yield from without_blocks(len(boxes["orders"]), "boxes", boxes)
    if widest() > 1 and (vectors := find_vectors(H, min(map(max, shapes.values())) - 1, widest() - 1)):
        yield from without_blocks(vectors["rank"], "signs", vectors)
