"""Finite trees and tables inside a proved pattern."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product

from dimcheck.checker.rates import RULE_OF_PATTERN
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions.shape import Shape, position_count
from dimcheck.dimensions.trees import Trees
from dimcheck.model.exact import Label
from dimcheck.model.formulas.formula import OPERATIONS, Formula, Value
from dimcheck.model.formulas.hints import Hint
from dimcheck.model.formulas.space import Space
from dimcheck.structures.claim import Claim

Path = Sequence[int]
"""The bits taken so far, from the root down."""


def is_cube(hint: Hint) -> bool:
    return "w" in hint.pattern.concepts.sorts


def _number(bits: Path) -> int:
    return int("".join(map(str, map(int, bits))) or "0", 2)


class Embedding:
    """An indifferent tree of a shape, whose instances and concepts are worked out when they are asked for.

    In a cube, each position is a coordinate, and a leaf's concept is 0 off its path. Thresholds serve
    only shapes of single forks: the tree is a binary search among the leaves.
    """

    def __init__(self, H: SymbolicClass, hint: Hint, shape: Shape) -> None:
        self._H, self._hint, self.shape = H, hint, shape
        self.rule, self.is_cube = RULE_OF_PATTERN[hint.pattern.name], is_cube(hint)
        self.size, self.levels = position_count(shape), sum(shape)

    @cached_property
    def labels(self) -> tuple[Label, Label]:
        """Those of each fork's edges. The hint must state its labels."""
        first, second = (self._H.label_for(label({})) for label in self._hint.labels)
        return (first, second) if self.is_cube else (second, first)

    def position(self, path: Path) -> int:
        """The position that is asked after a path."""
        start = above = 0
        for size in self.shape:
            if len(path) < above + size:
                return start + _number(path[:above]) * size + len(path) - above
            start, above = start + (size << above), above + size
        raise IndexError("the path ends at a leaf")

    def instance(self, position: int) -> str:
        arguments: dict[str, Value]
        if self.is_cube:
            arguments = {"i": position, "d": self.size, "k": self.size - 1, "p": self._stem()}
        else:
            height = self.levels + 1 - (position + 1).bit_length()
            left = ((2 * position + 3) << (height - 1)) - (1 << self.levels)  # The leaves left of the cut.
            i = 2 * left - 1 if self._hint.pattern.name == "stairs" else left - 1
            arguments = {"i": i, "d": 2 << self.levels, **self._fraction("s", 2 * left)}
        return _image(self._H.instance_space, self._hint.instance, arguments)

    def concept(self, path: Path) -> str:
        """The concept at the end of a path. A short path is continued with zeros."""
        path = [*path, *[0] * (self.levels - len(path))]
        arguments: dict[str, Value]
        if self.is_cube:
            bits = ["0"] * self.size
            for level, bit in enumerate(path):
                bits[self.position(path[:level])] = str(int(bit))
            arguments = {"w": self._stem() + "".join(bits), "d": self.size, "m": self.size}
        else:
            j = _number(path) << (self._hint.pattern.name == "stairs")
            arguments = {"j": j, "d": 2 << self.levels, **self._fraction("t", 2 * _number(path) + 1)}
        return _image(self._H.concept_space, self._hint.concept, arguments)

    def _stem(self) -> str:
        """In an LCLL tree, the path to a node that is a cube of the size needed."""
        is_tree = self.rule in ("indifferent-lcll-tree", "lcll-tree")
        stem: str = OPERATIONS["zeros"](self.size * (self.size - 1) // 2 * is_tree)
        return stem

    def _fraction(self, name: str, numerator: int) -> dict[str, Value]:
        return {name: Fraction(numerator, 2 << self.levels), "p": numerator, "q": 2 << self.levels}

    def points(self) -> tuple[list[str], list[str]]:
        """All its instances, and all its concepts."""
        instances = [self.instance(position) for position in range(self.size)]
        return instances, [self.concept(path) for path in product((0, 1), repeat=self.levels)]

    def claim(self, kind: Trees, depth: int) -> Claim:
        """The whole tree, for a kind that has its shape at this depth. It is not yet checked."""
        instances, concepts = self.points()
        return Claim.found(kind, depth, kind.witness(self._H, depth, instances, concepts, instances))


def table_inside(H: SymbolicClass, hint: Hint, size: int) -> ConceptClass:
    """A part of the class on which the pattern has cubes, thresholds or singletons of at least this size."""
    if RULE_OF_PATTERN[hint.pattern.name] == "singletons":
        step = Fraction(1, size + 4)
        points = [dict.fromkeys("ij", n) | dict.fromkeys("st", (n + 2) * step) for n in range(size + 1)]
        instances = [_image(H.instance_space, hint.instance, {**point, "e": step}) for point in points]
        concepts = [_image(H.concept_space, hint.concept, {**point, "e": step}) for point in points]
    else:
        tree = Embedding(H, hint, (size,) if is_cube(hint) else (1,) * (size + 1).bit_length())
        instances, concepts = tree.points()
    rows = {h: H.labels_at([h] * len(instances), instances) for h in concepts}
    return ConceptClass(rows, instances, as_labels=True)


def _image(space: Space, formulas: Mapping[str, Formula], arguments: Mapping[str, Value]) -> str:
    return space.name({variable: formula(arguments) for variable, formula in formulas.items()})
