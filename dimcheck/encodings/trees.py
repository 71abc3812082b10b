"""CNF for trees of any shape: plain, indifferent, or with an order as `branching` needs."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.cells import Ints
from dimcheck.encodings.formula import Formula
from dimcheck.encodings.values import Decoder, Truth, Values, choose_concepts
from dimcheck.structures.shape import Shape, fork_positions, leaf_count, leaves_below, nodes, position_count
from dimcheck.structures.witness import Tree, build_tree

# Where implied clauses stop paying for themselves. These are part of the encoding's version.
_MOST_COUNTING_CLAUSES = 300_000
_COUNTED_POSITIONS = 20
_CHAINED_POSITIONS = 8
_MOST_CLOSE_PAIRS = 2000
_MOST_PARTNERS = 64


def encode_tree(formula: Formula, values: Values, shape: Shape, indifferent: bool, ordered: bool) -> Decoder:
    """Satisfiable exactly when the class has a tree of this shape, which must not be empty.

    asks[position, column]   the position's instance is this one
    settled[vertex, value]   every leaf below the vertex has this value
    holds[leaf, concept]     the leaf's concept is this one

    Under a fork, each child settles a label of the instance asked, and the two labels differ.
    """
    tree = _TreeClauses(formula, values, shape)
    tree.split_at_forks()
    tree.break_symmetry(len(shape) - 1 if indifferent else 0, sort_blocks=not ordered)
    tree.count_concepts()
    before = tree.settle_earlier_positions() if indifferent else None
    precedes = tree.order_forks() if ordered else None
    holds = choose_concepts(formula, values, tree.settled[tree.leaves :])
    if before is not None and (agreements := values.agreements()) is not None:
        tree.require_neighbours(holds, agreements)
        tree.chain_close_pairs(holds, before, agreements)

    def decode(truth: Truth) -> Tree:
        instances = values.instances(truth[tree.asks].argmax(axis=1))
        concepts = values.concepts(truth[holds].argmax(axis=1))
        order = None
        if precedes is not None:
            earlier_forks = (truth[abs(precedes)] == (precedes > 0)).sum(axis=0, where=precedes != 0)
            order = list(dict.fromkeys(instances[fork] for fork in np.argsort(earlier_forks)))
        return build_tree(values.H, shape, instances, concepts, indifferent=indifferent, order=order)

    return decode


class _TreeClauses:
    """The families of clauses. Arrays by fork start at fork 1; `settled` has an unused row 0."""

    def __init__(self, formula: Formula, values: Values, shape: Shape) -> None:
        self.formula, self.values, self.shape = formula, values, shape
        self.leaves = leaf_count(shape)
        formula.expect(self.leaves * max(values.height, values.count))
        self.asks = formula.variables(position_count(shape), values.width, meaning="asks[position, column]")
        settled = formula.variables(2 * self.leaves - 1, values.count, meaning="settled[vertex, value]")
        self.settled = np.concatenate([np.zeros_like(settled[:1]), settled])
        self.position = np.array(fork_positions(shape)[1:])
        self.fork_asks = self.asks[self.position]
        self.top = self.settled[1 : self.leaves]
        self.left, self.right = self.settled[2::2], self.settled[3::2]

    def _imply_label(self, premises: list[Ints], settled: Ints) -> None:
        """premises[:, column] imply that some label of the column is settled."""
        labels = self.values.labels
        self.formula.add_implied(premises, settled[:, labels], self.values.column[labels])

    def split_at_forks(self) -> None:
        formula = self.formula
        formula.add_any(self.asks)
        formula.at_most_one(self.asks, np.zeros(self.values.width, int))
        formula.add(-self.top, self.left)
        formula.add(-self.top, self.right)
        formula.add(self.top, -self.left, -self.right)
        self._imply_label([self.fork_asks], self.left)
        self._imply_label([self.fork_asks], self.right)
        formula.add(-self.fork_asks[:, self.values.column], -self.top)

    def break_symmetry(self, depth: int, sort_blocks: bool) -> None:
        """Fixes choices that make no difference, in the nodes from this depth down.

        Swapping the two subtrees of a fork keeps a plain or ordered tree valid. It keeps an indifferent
        tree valid in the deepest nodes, where no node moves in the breadth-first list. So there the
        left label can come before the right: it is not its column's last, and the right is not the first.

        In a binary class a node's exits are all the patterns on its instances, in whatever order they
        are asked. So those same nodes can ask in increasing order; the swaps are done after that.
        """
        formula, values = self.formula, self.values
        forks = slice((1 << sum(self.shape[:depth])) - 1, None)
        columns = values.column[values.labels]
        first = values.labels[np.diff(columns, prepend=-1) != 0]
        last = values.labels[np.diff(columns, append=-1) != 0]
        formula.add(-self.fork_asks[forks], -self.left[forks, last])
        formula.add(-self.fork_asks[forks], -self.right[forks, first])
        if sort_blocks and len(values.labels) == 2 * values.width:
            free = (node for node in nodes(self.shape) if node.fork > forks.start)
            inner = np.array([node.start + i for node in free for i in range(1, node.size)], int)
            formula.increasing(self.asks[inner - 1], self.asks[inner])

    def count_concepts(self) -> None:
        """Implied: labels that too few concepts have, alone or in pairs, cannot be settled high up.

        A vertex of height k has 2^k different concepts below it. What a vertex settles its children
        settle too, so each ban is stated at the lowest height where it holds.
        """
        formula, values = self.formula, self.values
        labels, overlaps = values.labels, values.overlaps(values.labels)
        columns, frequency = values.column[labels], values.frequency[labels]
        allowance = _MOST_COUNTING_CLAUSES
        for height in range(sum(self.shape), -1, -1):
            level = self.settled[self.leaves >> height : 2 * self.leaves >> height, labels]
            fewest, enough = 1 << height >> 1, 1 << height
            formula.add(-level[:, (fewest <= frequency) & (frequency < enough)])
            if overlaps is not None:
                usable = frequency >= enough
                scarce = (fewest <= overlaps) & (overlaps < enough) & (columns[:, None] < columns)
                one, other = np.nonzero(scarce & usable & usable[:, None])
                if (allowance := allowance - len(level) * len(one)) >= 0:
                    formula.add(-level[:, one], -level[:, other])

    def settle_earlier_positions(self) -> Ints:
        """Indifference, through before[position, column]: an earlier position asks this column.

        A fork settles every column before its own position, and no leaf is undefined on a column that is
        asked. Implied: positions ask different columns, so p columns come before position p. Stating that
        with a counter spares the solver a pigeonhole argument.
        """
        formula, values, asks = self.formula, self.values, self.asks
        before = formula.variables(len(asks) + 1, values.width, meaning="before[position, column]")
        formula.add(-before[0])
        formula.add(-asks, before[1:])
        formula.add(-before[:-1], before[1:])
        formula.add(-before[1:], before[:-1], asks)
        formula.add(-before[:-1], -asks)
        self._imply_label([before[self.position]], self.top)
        formula.add(-before[-1, values.column[values.holes]], -self.settled[self.leaves :, values.holes])
        for position in range(max(2, len(asks) + 1 - _COUNTED_POSITIONS), len(asks) + 1):
            if values.width <= 4 * position:
                formula.at_least(before[position], position)
        return before

    def require_neighbours(self, holds: Ints, agreements: Ints) -> None:
        """Implied, in an indifferent tree: the leaves below a fork at position p agree on p columns.

        So a leaf's concept needs enough others that close to it, for each fork above it.
        """
        closest = -np.sort(-agreements, axis=1)
        lonely = np.zeros(holds.shape, bool)
        for height in range(1, min(sum(self.shape) + 1, len(closest).bit_length())):
            above = (np.arange(self.leaves, 2 * self.leaves) >> height) - 1
            lonely |= closest[:, (1 << height) - 2] < self.position[above, None]
        self.formula.add(-holds[lonely])

    def chain_close_pairs(self, holds: Ints, before: Ints, agreements: Ints) -> None:
        """Implied, in an indifferent tree, through pair[p, i]: the i-th pair of concepts that agree on p
        columns sits at the two adjacent leaves that the last fork at position p separates.

        The pair agrees on the columns before p and not on p's. So it shares p agreements with the pair
        for p + 1, and lacks one that the latter has. Late positions have few such pairs.
        """
        formula, values = self.formula, self.values
        later: tuple[Ints, NDArray[np.float32]] | None = None
        for position in range(len(self.asks) - 1, 0, -1)[:_CHAINED_POSITIONS]:
            close = np.triu(agreements >= position)
            if np.count_nonzero(close) > _MOST_CLOSE_PAIRS:
                break
            one, other = np.nonzero(close)
            formula.expect(len(one) * values.width // _CHAINED_POSITIONS)
            same = (values.table[one] == values.table[other]) & (values.code[values.table[one]] >= 0)
            pair = formula.variables(len(one))
            formula.add_any(pair)
            fork = int(np.flatnonzero(self.position == position)[-1]) + 1
            right = leaves_below(2 * fork + 1, sum(self.shape)).start
            formula.add(-pair, holds[right - 1 : right + 1, one], holds[right - 1 : right + 1, other])
            which, column = np.nonzero(~same)
            formula.add(-pair[which], -before[position, column])
            formula.add_implied([pair], self.asks[position, column], which)
            agreed = same.astype(np.float32)
            if later is not None:
                shared = agreed @ later[1].T
                fits = (shared >= position) & (shared < later[1].sum(axis=1))
                self._require_partners(pair, later[0], fits)
                self._require_partners(later[0], pair, fits.T)
            later = pair, agreed

    def _require_partners(self, choices: Ints, partners: Ints, fits: Truth) -> None:
        few = fits.sum(axis=1) <= _MOST_PARTNERS
        choice, partner = np.nonzero(fits[few])
        self.formula.add_implied([choices[few]], partners[partner], choice)

    def order_forks(self) -> Ints:
        """The order of `branching`, through precedes[fork, fork], a total order of the forks.

        Each fork settles or itself asks the instance of every fork that precedes it, and no leaf is
        undefined on an instance that is asked. Listing the instances as they first occur then gives a
        valid order; conversely, sort the forks by a valid order. A fork precedes those below it.
        """
        formula, values, asks = self.formula, self.values, self.asks
        count = len(asks)
        formula.expect(count * (count - 1) * (count - 2) // 3 + count * (count - 1) * values.width)
        one, other = np.triu_indices(count, 1)
        precedes = np.zeros((count, count), np.int32)
        precedes[one, other] = formula.variables(len(one), meaning="precedes[f, g], for forks f < g")
        precedes[other, one] = -precedes[one, other]
        for fork in range(count):
            second, third = one[one > fork], other[one > fork]
            cycle = precedes[fork, second], precedes[second, third], precedes[third, fork]
            formula.add(*cycle)
            formula.add(*(-step for step in cycle))
        children = np.arange(1, count)
        formula.add(precedes[(children - 1) // 2, children])
        due = formula.variables(count, values.width, meaning="due[fork, column]: a preceding fork asks it")
        early, late = np.nonzero(precedes)
        formula.add(-precedes[early, late, None], -asks[early], due[late])
        self._imply_label([due, -asks], self.top)
        used = formula.variables(values.width, meaning="used[column]")
        formula.add(-asks, used)
        formula.add(-used[values.column[values.holes]], -self.settled[self.leaves :, values.holes])
        return precedes
