"""The infinite indifferent trees inside proved patterns, each with its instances in breadth-first order.

A path is the text of the bits that have been taken. An instance is a fork if the path runs through it. At
any other, all concepts that go far enough along the path agree, so the path continued with zeros gives its
label.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.model.formulas.formula import OPERATIONS
from dimcheck.model.formulas.hints import Hint
from dimcheck.model.formulas.space import Point


class EndlessTree:
    """The infinite cube, in which every instance is a fork."""

    origin = "an infinite cube"
    is_cube = True
    most_rounds = math.inf

    def __init__(self, H: SymbolicClass, hint: Hint) -> None:
        self._H, self._hint = H, hint
        self.instance = cache(self._instance)
        self._concept = lru_cache(64)(self._concept_point)

    def _instance(self, position: int) -> Point:
        arguments = self.instance_arguments(position)
        return {name: image(arguments) for name, image in self._hint.instance.items()}

    def _concept_point(self, path: str, level: int) -> Point:
        arguments = self.concept_arguments(path, level)
        return {name: image(arguments) for name, image in self._hint.concept.items()}

    def label(self, path: str, position: int, until: int | None = None) -> Any:
        """What a concept on the path gives there. It is one that is right up to `until`, if that is later."""
        concept = self._concept(path, self.level(position if until is None else until))
        return self._H.label_for(self._H.formula({**self.instance(position), **concept}))

    def level(self, position: int) -> int:
        """Positions of one level are served by one concept."""
        return 0

    def instance_arguments(self, position: int) -> Point:
        return {"i": position}

    def concept_arguments(self, path: str, level: int) -> Point:
        return {"w": path}

    def is_fork(self, path: str, position: int) -> bool:
        return True

    def sure_forks(self, path: str, rounds: int) -> tuple[int, str]:
        """For a path that ends with these rounds: some forks, and which walks all meet so many."""
        return rounds, "half the rounds, over all walks"


class NestedThresholds(EndlessTree):
    """Lemma 4.7, on the thresholds between 0 and 1: the instances are 1/2, 1/4, 3/4, 1/8, ..."""

    origin = "thresholds that nest for ever (Lemma 4.7)"
    is_cube = False

    def level(self, position: int) -> int:
        return (position + 1).bit_length()

    @staticmethod
    def _middle(number: int, level: int) -> Point:
        """Of the interval with this number, among the 2^level equal ones."""
        p, q = 2 * number + 1, 2 << level
        return {"s": Fraction(p, q), "t": Fraction(p, q), "p": p, "q": q}

    def instance_arguments(self, position: int) -> Point:
        level = self.level(position) - 1
        return self._middle(position + 1 - (1 << level), level)

    def concept_arguments(self, path: str, level: int) -> Point:
        return self._middle(int(path.ljust(level, "0"), 2), level)

    def is_fork(self, path: str, position: int) -> bool:
        return position + 1 == int("1" + path, 2)

    def sure_forks(self, path: str, rounds: int) -> tuple[int, str]:
        return (rounds + 1).bit_length() - 1, "half the full levels, over all walks"


def _size(node: int) -> int:
    return 1 << node - 1


@cache
def _first_child(node: int) -> int:
    return 2 if node == 1 else _first_child(node - 1) + (1 << _size(node - 1))


@cache
def _stem(node: int) -> str:
    """The way to a node in the pattern's own tree: past its parent, and then down to a node of its size."""
    if node == 1:
        return ""
    parent = next(above for above in range(1, node) if node < _first_child(above + 1))
    return _padded(_stem(parent) + format(node - _first_child(parent), f"0{_size(parent)}b"), _size(node) - 1)


def _padded(word: str, nodes: int) -> str:
    zeros: str = OPERATIONS["zeros"](nodes * (nodes + 1) // 2)
    return word + zeros[len(word) :]


class DoublingNodes(EndlessTree):
    """Lemma 4.1: node number k has 2^(k-1) instances, and so ends with round 2^k - 1."""

    origin = "an indifferent LCLL tree whose nodes double (Lemma 4.1)"
    most_rounds = 2040  # Node 12 would be named by a word of two million bits.

    def level(self, position: int) -> int:
        return (position + 1).bit_length()

    def instance_arguments(self, position: int) -> Point:
        node = self.level(position)
        return {"p": _stem(node), "k": _size(node) - 1, "i": position + 1 - _size(node)}

    @staticmethod
    def _end(path: str) -> tuple[int, str]:
        """The last node in which the path has bits, and those bits."""
        node = 1
        while len(path) > _size(node):
            node, path = _first_child(node) + int(path[: _size(node)], 2), path[_size(node) :]
        return node, path

    def concept_arguments(self, path: str, level: int) -> Point:
        node, bits = self._end(path)
        return {"w": _padded(_stem(node) + bits, _size(level)), "m": _size(level)}

    def _next_node(self, path: str) -> int:
        """The one that has the path's next fork."""
        node, bits = self._end(path)
        return node if len(bits) < _size(node) else _first_child(node) + int(bits, 2)

    def is_fork(self, path: str, position: int) -> bool:
        return self.level(position) == self._next_node(path)

    def sure_forks(self, path: str, rounds: int) -> tuple[int, str]:
        (node, bits), following = self._end(path), self._next_node(path)
        reason = f"half of rounds {_size(node):,} to {_size(node) - 1 + len(bits):,}"
        reason += f", over all walks that visit node {node}"
        later = f"round 2^{following - 1}" if following < 1000 else "a round far past 2^1000"
        return len(bits), reason + f"; this walk's next node starts in {later}" * (following != node)


def tree_in(H: SymbolicClass, hint: Hint) -> EndlessTree:
    forms = {"cube": EndlessTree, "indifferent-tree": DoublingNodes}
    return forms.get(hint.pattern.name, NestedThresholds)(H, hint)
