"""The subsequences that a trie shatters, and the weights that they give its nodes.

F(z) holds the empty set, every set in a child's F, and {t} + S for each S that is in the F of two
children, where z forks at t. It has at most as many sets as z has leaves, so no subset is ever tried.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from fractions import Fraction
from itertools import chain

from dimcheck.clock import check_time
from dimcheck.structures.trie import Trie

_EMPTY = 0
_ROUNDING = 1e-9


class Family:
    """F(node). Each set is a number, which stands for its first position and the number of its rest.

    The nodes in `without` are cut off, with all below them. Each fork must keep a child.
    """

    def __init__(self, trie: Trie, node: int, without: Container[int] = ()) -> None:
        self._first, self._rest, self._last, self._size = [-1], [_EMPTY], [-1], [0]
        self._numbers: dict[tuple[int, int], int] = {}
        self.surplus: dict[int, list[int]] = {}
        """For a fork, the last position of a non-empty set, once for each child past two that has it."""
        self.sizes: dict[int, int] = {}
        """The size of F at each fork below the node."""
        families: dict[int, set[int]] = {}
        for fork in trie.forks_below(node):
            if not fork % 1024:
                check_time()
            below = [families.pop(child, {_EMPTY}) for child in trie.children[fork] if child not in without]
            families[fork] = self._merge(fork, trie.positions[fork], sorted(below, key=len))
            self.sizes[fork] = len(families[fork])
        self._members = families.get(node, {_EMPTY})

    def _merge(self, fork: int, position: int, below: list[set[int]]) -> set[int]:
        # The smaller families move into the largest, so a set moves O(log leaves) times in all.
        merged = below.pop()
        shared: set[int] = set()
        for family in below:
            if shared and (surplus := (family & shared) - {_EMPTY}):
                self.surplus.setdefault(fork, []).extend([self._last[rest] for rest in surplus])
            shared |= family & merged
            merged |= family
        for rest in shared:
            number = self._numbers.setdefault((position, rest), len(self._first))
            if number == len(self._first):
                self._first.append(position)
                self._rest.append(rest)
                self._last.append(max(position, self._last[rest]))
                self._size.append(self._size[rest] + 1)
            merged.add(number)
        return merged

    def __len__(self) -> int:
        return len(self._members)

    @property
    def largest(self) -> int:
        """The size of the largest set."""
        return max(self._size)

    def sets(self) -> list[tuple[int, ...]]:
        """Each set as its positions in increasing order, the shortest sets first."""
        spelled: list[tuple[int, ...]] = [()]
        for first, rest in zip(self._first[1:], self._rest[1:]):
            spelled.append((first, *spelled[rest]))
        return sorted([spelled[number] for number in self._members], key=lambda s: (len(s), s))


class NodeWeights:
    """w(z), the sum of 1 / max(S)^(d+1) over the non-empty S in F(z), with positions counted from 1.

    A fork at t adds {t}, and keeps up to two sets for each non-empty S of its children, both ending where
    S does. So the ends of the sets in F(z) are the positions of the forks below z, less the surplus.
    By default d is the size of the largest set in F(root).
    """

    def __init__(self, trie: Trie, d: int | None = None) -> None:
        family = Family(trie, trie.root)
        self.trie, self._surplus = trie, family.surplus
        self.d = family.largest if d is None else d
        term = [float(position) ** -(self.d + 1) for position in range(1, len(trie.slots) + 1)]
        self._gross, self._lost = [0.0] * trie.leaf_count, [0.0] * trie.leaf_count
        for fork in trie.forks_below(trie.root):
            children = trie.children[fork]
            self._gross.append(term[trie.positions[fork]] + sum([self._gross[child] for child in children]))
            self._lost.append(
                sum([term[last] for last in self._surplus.get(fork, ())])
                + sum([self._lost[child] for child in children])
                if self._surplus
                else 0.0
            )

    def approximate(self, node: int) -> float:
        return self._gross[node] - self._lost[node]

    def exact(self, node: int) -> Fraction:
        return Fraction(*self._total(self._ends(node)))

    def heaviest(self, nodes: Iterable[int]) -> int:
        """The first node of the highest weight. Floats decide unless they are close; integers do then."""
        best, *others = nodes
        for node in others:
            lead = self.approximate(node) - self.approximate(best)
            if abs(lead) <= _ROUNDING * (self._gross[node] + self._gross[best]):
                ends = self._ends(node)
                ends.subtract(self._ends(best))
                heavier = self._total(ends)[0] > 0
            else:
                heavier = lead > 0
            best = node if heavier else best
        return best

    def _ends(self, node: int) -> Counter[int]:
        forks = self.trie.forks_below(node)
        ends = Counter(self.trie.positions[forks.start : forks.stop])
        if self._surplus:
            ends.subtract(chain.from_iterable(self._surplus.get(fork, ()) for fork in forks))
        return ends

    def _total(self, ends: Mapping[int, int]) -> tuple[int, int]:
        """The weight of these ends as a numerator and a positive denominator, summed in pairs for speed."""
        parts = [(count, (last + 1) ** (self.d + 1)) for last, count in ends.items() if count] or [(0, 1)]
        while len(parts) > 1:
            check_time()
            sums = parts[len(parts) & ~1 :]
            for (a, b), (c, d) in zip(parts[::2], parts[1::2]):
                common = math.gcd(b, d)
                sums.append((a * (d // common) + c * (b // common), b // common * d))
            parts = sums
        return parts[0]
