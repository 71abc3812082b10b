"""The LCLL game on a trie.

In round k the proposer picks, below the anchor, k shattered positions and the 2^k nodes in which their
tree ends. The chooser picks one of these as the next anchor. value(a, k) is 0 when there is no such tree,
and else 1 + the best tree's least value(end, k + 1). A run of single children changes neither the trees
nor the value, so an end is stood for by the fork or leaf that its run leads to.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dimcheck.clock import check_time
from dimcheck.structures.trie import Trie

Positions = tuple[int, ...]


class Game:
    """The values of the game, and the chooser's strategy: the end of least value, then of lowest number."""

    def __init__(self, trie: Trie) -> None:
        self.trie = trie
        last = 0
        while (last + 1) * (last + 2) // 2 <= trie.rank:  # Rounds 1 to k open into that many forks.
            last += 1
        self._last_round = last + 1
        self._values = {last + 2: [0] * len(trie.children)}
        for k in range(last + 1, 0, -1):
            self._values[k] = self._solve_round(k)

    def value(self, node: int, k: int) -> int:
        """Exact at the root and at every end that the chooser takes. Higher values may be cut short."""
        return self._values[k][node] if k <= self._last_round else 0

    def _solve_round(self, k: int) -> list[int]:
        trie, after = self.trie, self._values[k + 1]
        values = [0] * len(trie.children)
        tables: dict[int, dict[Positions, int]] = {}
        for fork in trie.forks_below(trie.root):
            if not fork % 256:
                check_time()
            children = trie.children[fork]
            values[fork] = max([values[child] for child in children])
            tables[fork], joined = _join([_table(tables, child, after[child]) for child in children])
            for rest, least in joined.items():
                if len(rest) + 1 == k:
                    values[fork] = max(values[fork], least + 1)
                else:
                    tables[fork][(trie.positions[fork], *rest)] = least
        return values

    def triggers(self, anchor: int, k: int) -> set[int]:
        """The nodes that the chooser takes in some tree of round k below the anchor."""
        if not self.value(anchor, k):
            return set()
        return chosen_ends(self.trie, anchor, k, lambda end: self.value(end, k + 1))

    def induced_leaves(self, anchor: int, k: int) -> list[int]:
        """The partial class H^g: the leaves below the anchor that are below no trigger.

        The chooser never takes a fork's last-ranked child, so every node that is left keeps a leaf.
        """
        triggers, leaves, waiting = self.triggers(anchor, k), [], [anchor]
        while waiting:
            children = self.trie.children[node := waiting.pop()]
            waiting += [child for child in children if child not in triggers]
            if not children:
                leaves.append(node)
        return leaves


def chosen_ends(trie: Trie, anchor: int, k: int, worth: Callable[[int], int]) -> set[int]:
    """The nodes that are the end of least worth, and then of lowest number, in some tree on k positions."""
    count = len(trie.children)
    found: set[int] = set()
    # A key orders the ends as the chooser does. For each set of positions, `tables` has the best
    # tree's least key, and `chosen` the keys that are least in some tree and not yet known triggers.
    tables: dict[int, dict[Positions, int]] = {}
    chosen: dict[int, dict[Positions, list[int]]] = {}
    for fork in trie.forks_below(anchor):
        if not fork % 64:
            check_time()
        children = trie.children[fork]
        keys = [worth(child) * count + child for child in children]
        below = [_table(tables, child, key) for child, key in zip(children, keys)]
        ends = [chosen.pop(child, {}) for child in children]
        for lists, key in zip(ends, keys):
            lists[()] = [key]
        tables[fork], joined = _join(below)
        # An end stays least if another child has a tree with no lesser end.
        longer = {
            rest: [key for lists in ends for key in lists.get(rest, ()) if key <= least and key not in found]
            for rest, least in joined.items()
        }
        chosen[fork] = _concatenate(ends)
        for rest, keys in longer.items():
            if len(rest) + 1 == k:
                found.update(keys)
            else:
                positions = (trie.positions[fork], *rest)
                tables[fork][positions], chosen[fork][positions] = joined[rest], keys
    return {key % count for key in found}


def _table(tables: dict[int, dict[Positions, int]], node: int, own: int) -> dict[Positions, int]:
    """A child's table, with the tree on no positions, whose one end is the child itself."""
    table = tables.pop(node, {})
    table[()] = own
    return table


def _join(tables: Sequence[dict[Positions, int]]) -> tuple[dict[Positions, int], dict[Positions, int]]:
    """Each set's highest entry, and the second highest where two tables have it. Spends the largest table."""
    *smaller, highest = sorted(tables, key=len)
    second: dict[Positions, int] = {}
    for table in smaller:
        for positions, entry in table.items():
            if (other := highest.get(positions)) is None:
                highest[positions] = entry
                continue
            if entry > other:
                highest[positions], entry = entry, other
            second[positions] = max(entry, second.get(positions, entry))
    return highest, second


def _concatenate(tables: Sequence[dict[Positions, list[int]]]) -> dict[Positions, list[int]]:
    *smaller, merged = sorted(tables, key=len)
    for table in smaller:
        for positions, keys in table.items():
            merged.setdefault(positions, []).extend(keys)
    return merged
