"""The CNF whose models are candidate classes for `find`.

The unknown table has a block of rows for each witness that a box requires, and the class is the set of its
present rows. Rows of different blocks may be equal. The variables:

    cell[r][x][y]   row r has label y at instance x
    asks[p][x]      position p, counted through all the witnesses, holds instance x
    present[r]      row r is in the class; open only for `ds`, whose block has a row for every pattern
                    on the first instances

Every instance is asked by some position, as the others could be dropped.

Symmetry is broken by lexicographic constraints. Of all the tables that reordering instances, renaming labels
and swapping the sides of forks make of one solution, take those with the greatest `asks`, of these the ones
with the greatest `present`, and of these the one with the greatest `cell`. Each constraint says that one such
change does not increase the first of the three that it alters, so that table meets them all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, pairwise, permutations, product

from pysat.card import CardEnc, EncType

from dimcheck.clock import check_time
from dimcheck.dimensions.shape import leaf_count, leaves_below, nodes
from dimcheck.model.dimension import Dimension
from dimcheck.structures.witness import Witness
from dimcheck.workbench.boxes import Box
from dimcheck.workbench.demands import (
    Demand,
    Pattern,
    demands_of_depth,
    demands_of_witness,
    patterns_of_witness,
)


class Candidates:
    """Hands `add` clauses that hold of tables with the box's required witnesses."""

    def __init__(self, box: Box, instances: int, labels: int, add: Callable[[list[int]], object]) -> None:
        self._add, self._top, self._labels = add, 0, labels
        self._instances = range(instances)
        self._true = self._fresh()
        add([self._true])
        self._cell: list[list[list[int]]] = []
        self._asks: list[list[int]] = []
        self._present: list[int] = []
        self._blocks: list[range] = []
        self._agreement: dict[tuple[int, int], list[int]] = {}
        self._met: dict[Demand, int] = {}
        self._occurring: dict[Pattern, int] = {}
        self._counted: list[int] = []

        required = sorted(box.required, key=lambda pair: -leaf_count(pair[0].shape(pair[1])))
        cube_depth = sum(depth for kind, depth in required if kind.name == "ds")
        for x in range(cube_depth):
            add([self._position()[x]])
        for kind, depth in required:
            if kind.name != "ds":
                self._require(kind, depth)
        if not required:
            self._block([self._true])
            self._position()
        for x in self._instances[cube_depth:]:
            self._descending([row[x][y] for row in self._cell] for y in range(labels))
        self._descending([position[x] for position in self._asks] for x in self._instances)
        add([position[-1] for position in self._asks])
        if cube_depth:
            self._require_pseudo_cube(cube_depth)

    def table(self, model: Sequence[int]) -> dict[tuple[int, ...], int]:
        """A model's concepts, each with the first row that holds it."""
        concepts: dict[tuple[int, ...], int] = {}
        for r, row in enumerate(self._cell):
            if model[self._present[r] - 1] > 0:
                labels = tuple([y for cell in row for y, holds in enumerate(cell) if model[holds - 1] > 0])
                concepts.setdefault(labels, r)
        return concepts

    def forbid(self, kind: Dimension, witness: Witness) -> None:
        """Rules out a witness whose concepts and instances are named by their numbers, in two ways.

        The same rows may not form it on any instances, and no rows may form it on the same instances.
        """
        rows = list(map(int, witness.concepts))
        demands = demands_of_witness(kind, witness, rows)
        self._add([*(-self._present[r] for r in rows), *(-self._met_somewhere(d) for d in demands)])
        self._add([-self._occurs(pattern) for pattern in patterns_of_witness(witness)])

    def limit_concepts(self, most: int) -> None:
        if most >= len(self._cell):
            return
        self._counted = self._counted or [self._counts(r, block) for block in self._blocks for r in block]
        formula = CardEnc.atmost(self._counted, most, self._top, encoding=EncType.kmtotalizer)
        self._top = max(self._top, formula.nv)
        for clause in formula.clauses:
            self._add(clause)

    def _fresh(self) -> int:
        self._top += 1
        return self._top

    def _one_of(self, count: int) -> list[int]:
        options = [self._fresh() for _ in range(count)]
        self._add(options)
        for a, b in combinations(options, 2):
            self._add([-a, -b])
        return options

    def _position(self) -> list[int]:
        self._asks.append(self._one_of(len(self._instances)))
        return self._asks[-1]

    def _block(self, present: list[int]) -> range:
        self._blocks.append(range(len(self._cell), len(self._cell) + len(present)))
        self._present += present
        for _ in present:
            check_time()
            self._cell.append([self._one_of(self._labels) for _ in self._instances])
        return self._blocks[-1]

    def _descending(self, vectors: Iterable[list[int]]) -> None:
        """Each vector of literals is lexicographically at least the next."""
        for greater, lesser in pairwise(vectors):
            check_time()
            tied = self._true
            for a, b in zip(greater, lesser):
                was_tied, tied = tied, self._fresh()
                for clause in ([-was_tied, a, -b], [-was_tied, a, tied], [-was_tied, -b, tied]):
                    self._add(clause)

    def _agree(self, r: int, s: int) -> list[int]:
        """For each instance, a variable that is true exactly if the two rows agree there."""
        if (r, s) not in self._agreement:
            check_time()
            self._agreement[r, s] = [self._fresh() for _ in self._instances]
            for same, first, second in zip(self._agreement[r, s], self._cell[r], self._cell[s]):
                for a, b in zip(first, second):
                    for clause in ([-a, -b, same], [-same, -a, b], [-same, a, -b]):
                        self._add(clause)
        return self._agreement[r, s]

    def _literals(self, demand: Demand) -> Iterable[tuple[int, ...]]:
        """For each instance, the literals that all hold exactly if it meets the demand."""
        agree = [self._agree(*pair) for pair in sorted(demand.agree)]
        return zip(*agree, *([-same for same in self._agree(*pair)] for pair in sorted(demand.differ)))

    def _met_somewhere(self, demand: Demand) -> int:
        if demand not in self._met:
            self._met[demand] = met = self._fresh()
            for literals in self._literals(demand):
                self._add([met, *[-literal for literal in literals]])
        return self._met[demand]

    def _occurs(self, pattern: Pattern) -> int:
        if pattern not in self._occurring:
            self._occurring[pattern] = occurs = self._fresh()
            cells = [(int(x), int(y)) for x, y in pattern]
            for present, row in zip(self._present, self._cell):
                self._add([occurs, -present, *[-row[x][y] for x, y in cells]])
        return self._occurring[pattern]

    def _counts(self, r: int, block: range) -> int:
        """A variable that is true if the row is present and equals no row of an earlier block."""
        counts, repeats = self._fresh(), [self._fresh() for _ in range(block.start)]
        for earlier, repeat in enumerate(repeats):
            for same in self._agree(earlier, r):
                self._add([-repeat, same])
        self._add([counts, -self._present[r], *repeats])
        return counts

    def _require(self, kind: Dimension, depth: int) -> None:
        shape = kind.shape(depth)
        rows, asks = self._block([self._true] * 2 ** sum(shape)), []
        for demand in demands_of_depth(kind, depth, rows):
            asks.append(self._position())
            for asked, literals in zip(asks[-1], self._literals(demand)):
                for literal in literals:
                    self._add([-asked, literal])
        if kind.family == "set":
            return
        if kind.family == "branching":
            self._require_order(asks, rows)
        levels = sum(shape)
        # Swapping the sides of a fork in the last block moves leaves only.
        for fork in range(len(rows) >> shape[-1], len(rows)):
            firsts = (rows[leaves_below(2 * fork + side, levels).start] for side in (0, 1))
            self._descending([holds for cell in self._cell[r] for holds in cell] for r in firsts)
        # Sibling nodes may swap too, unless indifference makes their order matter.
        if not kind.indifferent:
            below_root = list(nodes(shape))[1:]
            for left, right in zip(below_root[::2], below_root[1::2]):
                self._descending([asks[left.start], asks[right.start]])

    def _require_order(self, asks: list[list[int]], rows: range) -> None:
        """The instances are totally ordered, and a fork's leaves agree on all that precede its own."""
        before = {pair: self._fresh() for pair in combinations(self._instances, 2)}
        before |= {(z, x): -variable for (x, z), variable in before.items()}
        for x, y, z in permutations(self._instances, 3):
            self._add([-before[x, y], -before[y, z], before[x, z]])
        levels = len(rows).bit_length() - 1
        for fork, asked in enumerate(asks, 1):
            first, *others = (rows[leaf] for leaf in leaves_below(fork, levels))
            for x in self._instances:
                settled = self._fresh()
                for z in self._instances:
                    if z != x:
                        self._add([-asked[z], -before[x, z], settled])
                for other in others:
                    self._add([-settled, self._agree(first, other)[x]])

    def _require_pseudo_cube(self, depth: int) -> None:
        present = {pattern: self._fresh() for pattern in product(range(self._labels), repeat=depth)}
        self._add([present[(0,) * depth]])
        for r, pattern in zip(self._block(list(present.values())), present):
            for x, label in enumerate(pattern):
                self._add([self._cell[r][x][label]])
                line = [(*pattern[:x], y, *pattern[x + 1 :]) for y in range(self._labels) if y != label]
                self._add([-present[pattern], *(present[neighbour] for neighbour in line)])
        for x in range(depth):
            self._descending([v for p, v in present.items() if p[x] == y] for y in range(self._labels))
