"""The table of relations between dimensions. Each holds on every class for which both kinds are defined."""

import math
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from itertools import count, pairwise
from typing import Any, NamedTuple

from ..model.dimension import Dimension
from ..model.fields import DEPTH_LIMIT
from ..model.table import Table
from . import FAMILY_OF_CLASS

_Bound = Callable[[Any, Any], Any]


def _if_small(bound: _Bound) -> _Bound:
    return lambda kind, b: bound(kind, b) if b < 64 else math.inf


def _deepest(measure: Callable[[tuple[int, ...]], int]) -> _Bound:
    """The greatest depth at which this measure of the kind's shape is within the bound."""
    return _if_small(
        lambda kind, b: next(d for d in count() if d == kind.largest or measure(kind.shape(d + 1)) > b)
    )


def _exponential(less: int) -> _Bound:
    return _if_small(lambda kind, b: 2 ** (b + 1) - less)


def sauer_bound(rounds: int, lcl_bound: int) -> int:
    """A trie of rank r has 2^r leaves or more, and at most C(T, 0) + ... + C(T, lcl)."""
    return sum(math.comb(rounds, size) for size in range(lcl_bound + 1)).bit_length() - 1


def _binary(H: Any, kind: Any, other: Any) -> bool:
    """Only a binary class has a vc, and for a formula nothing else tells without a solver."""
    return "vc" in (kind.name, other.name) or (isinstance(H, Table) and H.is_binary)


def _total(H: Any, kind: Any, other: Any) -> bool:
    return not (H.undefined_cells if isinstance(H, Table) else H.is_partial)


def _no_finer(H: Any, kind: Any, other: Any) -> bool:
    return bool(kind.scale >= other.scale)


def _no_shorter(H: Any, kind: Any, other: Any) -> bool:
    return bool(getattr(kind, "guesses", 1) >= getattr(other, "guesses", 1))


def _far_apart(H: Any, kind: Any, other: Any) -> bool:
    """Whether any two labels of an instance can be the levels a and b of `other`."""
    from ..model.values import numbers

    return isinstance(H, Table) and all(
        a < b and b - a >= 2 * other.scale for own in set(H.labels) for a, b in pairwise(sorted(numbers(own)))
    )


class Relation(NamedTuple):
    """If the `needs` are met, and one of the `others` is at most b, each of the `kinds` is at most
    bound(kind, b). Here b is a multiple of `step`, and it is enough that the other is below b + step.
    """

    kinds: str
    others: str
    source: str
    bound: _Bound = lambda _, b: b
    needs: tuple[Callable[[Any, Any, Any], bool], ...] = ()
    step: Any = 1
    is_general: bool = True  # Whether every finite b gives a finite bound, however large.

    def least(self, kind: Dimension, bound: Any) -> Any:
        steps = range(DEPTH_LIMIT - 1)
        return self.step * bisect_left(steps, bound, key=lambda n: self.bound(kind, n * self.step))


_ORDERED = "indifferent-littlestone indifferent-lcll indifferent-shape branching mistakes"
_WITH_BLOCKS = "lcl vc lcll shape indifferent-lcll indifferent-shape"
_ALIKE = "vc lcl natarajan graph ds"
_LESSONS = "recursive-teaching no-clash-teaching"
_RANDOMIZED = "randomized-littlestone"

# fmt: off
RELATIONS = (
    # Trees and shattered sets.
    Relation(_ALIKE, _ALIKE, "with two labels the definitions coincide", needs=(_binary,)),
    Relation("natarajan ds", "ds graph lcl branching littlestone",
             "a Natarajan cube is a pseudo-cube, which holds an LCL tree and a graph-shattered set"),
    Relation("lcl", "branching", "a block is a sequence"),
    Relation("mistakes", "lcl", "arXiv:2605.30479", _if_small(lambda kind, b: sauer_bound(kind.largest, b))),
    Relation(f"{_ORDERED} {_WITH_BLOCKS}", "littlestone", "open every block", _deepest(sum)),
    Relation(_ORDERED, "branching", "open every block, and keep the sequence", _deepest(sum)),
    Relation(_WITH_BLOCKS, "lcl", "any one node is an LCL tree", _deepest(max)),
    Relation("indifferent-lcll", "lcll", "an indifferent tree is a tree"),
    Relation("dsl", "lcll lcl ds", "each node holds a pseudo-cube, and that an LCL tree"),
    Relation("dsl", "littlestone", "open every pseudo-cube", lambda _, b: (math.isqrt(8 * b + 1) - 1) // 2),
    Relation("lcll", "dsl", "with two labels an LCL tree is a cube", needs=(_binary,)),
    # Other patterns.
    Relation("vc natarajan graph ds", "star eluder", "a graph-shattered set holds a star"),
    Relation("star", "eluder", "a star is an eluder sequence, in any order"),
    Relation("littlestone lcl", "eluder", "one path of a tree, and a concept that leaves it at each node"),
    Relation("threshold", "eluder", "climb the stairs backwards, with h1 as h0", lambda _, b: b + 1),
    Relation("vc lcl dual-vc", "threshold", "all patterns include the stairs"),
    Relation("threshold", "littlestone branching", "bisect the stairs", _exponential(1)),
    Relation("littlestone", "threshold",
             "in a tree of depth 2d + 1, take a leaf below the root's edge 1. Below that edge it is 0 on a "
             "subtree of depth d, or 1 on one of depth d + 1. Either adds a stair to those of depth d",
             _exponential(2), (_total,)),
    Relation("dual-vc", "vc lcl", "Assouad (1983): 2^d shattered rows shatter d columns", _exponential(1)),
    Relation("vc lcl", "dual-vc", "the same, in the transposed table", _exponential(1)),
    Relation("dual-vc", "star", "each concept but h0 is alone in giving some instance 1", lambda _, b: b + 1),
    # Numbers.
    Relation("fat", "pseudo fat sequential-fat", "a wide gap holds a narrow one, and a set a tree",
             needs=(_no_finer,)),
    Relation("sequential-fat", "sequential-fat", "a wide gap holds a narrow one", needs=(_no_finer,)),
    Relation("natarajan pseudo fat", "pseudo fat sequential-fat", "any two labels can be a set's levels",
             needs=(_far_apart,)),
    Relation("littlestone sequential-fat", "sequential-fat", "any two labels can be a node's levels",
             needs=(_far_apart,)),
    Relation("vc lcl graph ds", "pseudo fat", "the two labels are the levels", needs=(_binary, _far_apart)),
    Relation("pseudo fat", f"{_ALIKE} littlestone", "each side is one label", needs=(_binary,)),
    # Teaching and compression.
    Relation(f"teaching {_LESSONS}", "star eluder", "a minimal teaching set is a star around its concept"),
    Relation(_LESSONS, "teaching", "a teaching set is one in every subclass"),
    Relation("no-clash-teaching", "recursive-teaching",
             "of two concepts, the set of the one that is removed first tells them apart"),
    Relation(_LESSONS, "self-directed",
             "in any subclass, keep taking the second-best part: its instances teach a concept"),
    Relation(f"self-directed {_LESSONS}", "branching littlestone", "the learner may keep to a fixed order"),
    Relation("vc lcl", "compression", "the 2^d labellings of a shattered set need 2^d different subsets"),
    Relation("compression", "littlestone",
             "keep the mistakes of an optimal learner who goes in a fixed order and learns only from those"),
    Relation(f"self-directed {_LESSONS} compression", "vc",
             "at VC dimension 1, the sets of concepts that differ from h0 at an instance are nested or apart",
             lambda _, b: b if b <= 1 else math.inf, is_general=False),
    # Games.
    Relation(f"littlestone {_ALIKE} pseudo fat sequential-fat", "bandit-littlestone",
             "a wrong guess leaves one of two sides whole"),
    Relation("bandit-littlestone sequential-fat", "littlestone", "the parts are the sides", needs=(_binary,)),
    Relation("littlestone list-littlestone", "littlestone list-littlestone",
             "drop children from each node; a list of one is a guess", needs=(_no_shorter,)),
    Relation("list-littlestone", "bandit-littlestone", "K wrong guesses leave one of K + 1 parts whole",
             lambda kind, b: b // kind.guesses),
    Relation(_RANDOMIZED, "littlestone", "a learner need not toss its coins"),
    Relation("littlestone", _RANDOMIZED, "each level of a full tree costs half a mistake",
             lambda _, b: 2 * b, step=Fraction(1, 2)),
    Relation(_RANDOMIZED, "eluder", "each path of a tree is an eluder sequence", lambda _, b: Fraction(b, 2)),
)
# fmt: on


class Link(NamedTuple):
    """The relations by which, on one class, the kind `other` bounds `kind` from above."""

    kind: Dimension
    other: Dimension
    relations: tuple[Relation, ...]

    def at_most(self, bound: Any) -> Any:
        """The bound on `kind` that follows from `other <= bound`. It may be infinite."""
        least = min(each.bound(self.kind, bound // each.step * each.step) for each in self.relations)
        return least if least < DEPTH_LIMIT else math.inf

    @property
    def keeps_finite(self) -> bool:
        """If so, and `kind` is infinite, then so is `other`."""
        return any(each.is_general for each in self.relations)

    def at_least(self, bound: Any) -> Any:
        """The bound on `other` that follows from `kind >= bound`: it is past each b that would deny that."""
        return max(each.least(self.kind, bound) for each in self.relations)


def link(H: Any, kind: Dimension, other: Dimension) -> Link | None:
    """For two kinds that are defined for the class. A plug-in has no relations, whatever its name."""
    family, others = (f" {FAMILY_OF_CLASS.get(type(each).__name__)} " for each in (kind, other))
    listed = (each for each in RELATIONS if family in f" {each.kinds} " and others in f" {each.others} ")
    relations = tuple(each for each in listed if all(need(H, kind, other) for need in each.needs))
    return Link(kind, other, relations) if relations else None
