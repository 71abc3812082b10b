"""The table of kinds."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from dimcheck.errors import InputError
from dimcheck.limits import MAX_TREE_FORKS_PER_PATH
from dimcheck.structures.shape import Shape
from dimcheck.structures.witness import Tree, Witness

BACKENDS = ("auto", "search", "sat", "smt")


@dataclass(frozen=True)
class Kind:
    """A dimension: the largest depth at which the class has a witness of this kind.

    A "tree" kind's witness is a tree of `shape(depth)`. A "branching" witness is such a tree with an
    order of its instances. A "set" kind's is a shattered set; its shape only counts what it needs.
    """

    name: str
    family: Literal["tree", "branching", "set"] = field(compare=False)
    shape: Callable[[int], Shape] = field(compare=False, repr=False)
    indifferent: bool = field(default=False, compare=False)
    backends: tuple[str, ...] = field(default=BACKENDS, compare=False)
    deepest: int | None = field(default=None, compare=False)
    """For a kind given by one shape, that shape's length."""
    rounds: int | None = field(default=None, compare=False)
    """For M(T), which is `branching` with an order of at most T instances: T."""

    def __reduce__(self) -> tuple[Callable[[str], Kind], tuple[str]]:
        return kind_named, (self.name,)

    @property
    def asks_in_order(self) -> bool:
        """Whether all of a witness's instances form one sequence, which couples its subtrees."""
        return self.indifferent or self.family == "branching"

    def depth_of(self, witness: Witness) -> int:
        """The depth that a witness of this kind proves."""
        return len(witness.shape) if self.deepest is not None and isinstance(witness, Tree) else witness.depth

    def check_labels(self, is_binary: Callable[[], bool]) -> None:
        """`is_binary` is asked only if it matters: for a symbolic class it may take a solver."""
        if self.name == "vc" and not is_binary():
            raise InputError("vc is for binary classes; with more labels use lcl, natarajan, graph or ds")

    def check_backend(self, backend: str) -> None:
        if backend not in self.backends:
            raise InputError(f"{self.name} has no back end {backend!r}; use {', '.join(self.backends)}")


def _single_forks(depth: int) -> Shape:
    return (1,) * depth


def _one_block(depth: int) -> Shape:
    return (depth,) if depth else ()


def _growing_blocks(depth: int) -> Shape:
    return tuple(range(1, depth + 1))


_NO_SMT = ("auto", "search", "sat")
KINDS = {
    kind.name: kind
    for kind in (
        Kind("littlestone", "tree", _single_forks),
        Kind("lcl", "tree", _one_block),
        Kind("lcll", "tree", _growing_blocks),
        Kind("indifferent-littlestone", "tree", _single_forks, indifferent=True),
        Kind("indifferent-lcll", "tree", _growing_blocks, indifferent=True),
        Kind("branching", "branching", _single_forks),
        Kind("vc", "tree", _one_block),
        Kind("natarajan", "set", _one_block, backends=_NO_SMT),
        Kind("graph", "set", _one_block, backends=_NO_SMT),
        Kind("ds", "set", _one_block, backends=_NO_SMT),
    )
}
TREE_KINDS = ("littlestone", "lcl", "lcll", "indifferent-littlestone", "indifferent-lcll")


def shape_kind(shape: Sequence[int], indifferent: bool = False) -> Kind:
    """The kind whose depth is the length of the longest start of `shape` that has a tree."""
    blocks = tuple(shape)
    if not blocks or min(blocks) < 1 or sum(blocks) > MAX_TREE_FORKS_PER_PATH:
        raise InputError(
            f"a shape is block sizes of 1 or more that add up to at most {MAX_TREE_FORKS_PER_PATH}"
        )
    name = f"{'indifferent-' * indifferent}shape:{','.join(map(str, blocks))}"
    return Kind(name, "tree", lambda depth: blocks[:depth], indifferent, deepest=len(blocks))


def mistakes_kind(rounds: int) -> Kind:
    """The kind whose depth is M(rounds), the minimax number of mistakes on a known sequence."""
    backends = ("auto", "search")
    return Kind(f"mistakes:{rounds}", "branching", _single_forks, False, backends, rounds, rounds)


def kind_named(name: str | Kind) -> Kind:
    if isinstance(name, Kind):
        return name
    key = str(name).strip().lower().replace("_", "-")
    if key in KINDS:
        return KINDS[key]
    if match := re.fullmatch(r"mistakes:(\d{1,9})", key):
        return mistakes_kind(int(match[1]))
    if match := re.fullmatch(r"(indifferent-)?shape:(\d{1,4}(?:,\d{1,4})*)", key.replace(" ", "")):
        return shape_kind([int(size) for size in match[2].split(",")], bool(match[1]))
    raise InputError(f"unknown kind {name!r}; the kinds are {', '.join(KINDS)}, and shapes such as shape:2,2")


def kinds_for(names: Iterable[str | Kind], backend: str) -> list[Kind]:
    """The named kinds, each once, provided that the back end serves them all."""
    kinds = list(dict.fromkeys(map(kind_named, names)))
    for kind in kinds:
        kind.check_backend(backend)
    return kinds
