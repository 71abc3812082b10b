"""The claims that a table's structure gives. Each finder gives up early on a table that has none."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from dimcheck.checker.structure.changes import Changes
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.shape import Shape
from dimcheck.dimensions.trees import Trees
from dimcheck.model.dimension import Dimension
from dimcheck.model.fields import Document
from dimcheck.runtime.deadline import time_share
from dimcheck.solvers.structure.boxes import find_boxes
from dimcheck.solvers.structure.changes import find_order, tree_along
from dimcheck.solvers.structure.factors import find_factors, joined
from dimcheck.solvers.structure.signs import find_vectors
from dimcheck.structures.claim import UNRECORDED, Claim
from dimcheck.structures.witness import Tree

PartSolver = Callable[[ConceptClass, Dimension], list[Claim]]
_MOST_GAME_ROWS = 4  # Times the class's own. A larger game is slow, and says little more than counting.


class _Question:
    """The sizes that are still open for one kind, and the plain tree that a witness of each would contain."""

    def __init__(self, H: ConceptClass, kind: Any, lower: int, upper: int) -> None:
        self.H, self.kind = H, kind
        sizes = range(lower + 1, upper + 1)
        self.shapes: dict[int, Shape] = {
            size: shape for size in sizes if (shape := kind.plain_shape(H, size))
        }

    def _refuted(
        self, lacks: Callable[[Shape], bool], method: str, evidence: Document, basis: str = "structure"
    ) -> Iterator[Claim]:
        """The least size down to which the class lacks every shape."""
        least = None
        while self.shapes and lacks(self.shapes[max(self.shapes)]):
            least, _ = self.shapes.popitem()
        if least is not None:
            stated = {} if basis == UNRECORDED else {"method": method, **evidence}
            yield Claim.refuted(self.kind, least, basis, **stated)

    def _wants(self, shape: Shape) -> bool:
        """Whether a plain tree of this shape would be a new witness."""
        kind = self.kind
        is_plain = isinstance(kind, Trees) and not (kind.has_order or kind.indifferent)
        return is_plain and self.shapes.get(sum(shape)) == shape

    def _found(self, size: int, instances: Sequence[str], concepts: Sequence[str]) -> Claim:
        self.shapes = {larger: shape for larger, shape in self.shapes.items() if larger > size}
        return Claim.found(self.kind, size, self.kind.witness(self.H, size, instances, concepts))

    def _blocks(self) -> list[int]:
        return [max(shape) for shape in self.shapes.values()]

    def _is_one_block(self) -> bool:
        return all(len(shape) == 1 for shape in self.shapes.values())

    def by_factors(self, solve: PartSolver) -> Iterator[Claim]:
        if not (factors := find_factors(self.H)):
            return
        is_block = self._is_one_block()
        adding, parts, trees, total = kind_named("lcl" if is_block else "littlestone"), [], [], 0
        for index, factor in enumerate(factors):
            with time_share(1 / (len(factors) + 1 - index)):
                claims = solve(factor.table, adding)
            check_time()
            trees += [claim.witness for claim in claims if isinstance(claim.witness, Tree)][-1:]
            total += min(int(c.value) for c in claims if (c.kind, c.side) == (adding.name, "at_most"))
            parts.append([claim for claim in claims if claim.side == "at_most"])
        levels = sum(tree.levels for tree in trees)
        if len(trees) == len(factors) and self._wants((levels,) if is_block else (1,) * levels):
            yield self._found(levels, *joined(self.H, factors, trees, is_block))
        stated = [
            {"columns": f.columns, "claims": [c.to_json() for c in own]} for f, own in zip(factors, parts)
        ]
        basis = UNRECORDED if any(c.basis == UNRECORDED for own in parts for c in own) else "structure"
        evidence = {"adding": adding.name, "parts": stated}
        yield from self._refuted(lambda shape: sum(shape) > total, "factors", evidence, basis)

    def by_changes(self) -> Iterator[Claim]:
        H = self.H
        if not (found := find_order(H, sum(self.shapes[max(self.shapes)]) - 1)):
            return
        evidence, columns, most = found
        yield from self._refuted(lambda shape: max(shape) > most, "changes", evidence)
        game = Changes(len(columns), most)
        if self._is_one_block() or game.size(*game.whole) > _MOST_GAME_ROWS * len(H):
            return
        yield from self._refuted(lambda shape: not game.has_tree(game.whole, sum(shape)), "changes", evidence)
        depth = max(self.shapes, default=0)
        if self._wants((1,) * depth) and (tree := tree_along(H, evidence, columns, game, depth)):
            yield self._found(depth, *tree)

    def by_boxes(self) -> Iterator[Claim]:
        if (widest := max(self._blocks())) > 1 and (boxes := find_boxes(self.H, widest - 1)):
            yield from self._refuted(lambda shape: max(shape) > len(boxes["orders"]), "boxes", boxes)

    def by_signs(self) -> Iterator[Claim]:
        if vectors := find_vectors(self.H, min(self._blocks()) - 1, max(self._blocks()) - 1):
            yield from self._refuted(lambda shape: max(shape) > vectors["rank"], "signs", vectors)


def structural_claims(
    H: ConceptClass, kind: Dimension, lower: int, upper: int, solve: PartSolver
) -> Iterator[Claim]:
    """Ever better bounds than these. `solve` gives the best claims about a part of the class."""
    question = _Question(H, kind, lower, upper)
    if question.shapes:
        yield from question.by_factors(solve)
    for way in (question.by_changes, question.by_boxes, question.by_signs):
        if question.shapes and H.is_binary:
            yield from way()
