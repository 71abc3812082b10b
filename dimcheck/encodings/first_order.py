"""The statement "there is a tree of this kind and depth" in first-order form. Trusted code.

The constants are an instance x<p> for each position, a concept h<l> for each leaf, a label y<v> for the
edge into each vertex and, for `branching`, a turn t<f> for each fork. `structures.shape` numbers them.
The script is satisfiable exactly when the class has such a tree.

Two symmetries are broken.

- A fork's smaller label comes first. Swapping the two halves below a fork gives another tree, unless
  that reorders the nodes of an indifferent tree. There, only the deepest nodes' forks are ordered.
- In a plain tree of a binary class, each block's instances are sorted. A block's exits are then all the
  labellings of its instances, so any order of them has the same exits, and each keeps its subtree.
"""

from __future__ import annotations

from itertools import combinations, pairwise, permutations

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.encodings.logics import narrowest_logic
from dimcheck.encodings.theories import theory_of
from dimcheck.errors import InputError, Undecided
from dimcheck.limits import MAX_CLAUSES, MAX_TREE_FORKS_PER_PATH
from dimcheck.runtime.smt import Model, call, joined
from dimcheck.structures.kinds import Kind
from dimcheck.structures.shape import fork_positions, leaf_count, leaves_below, nodes, position_count
from dimcheck.structures.witness import Tree, build_tree

_ASSERTION_COST = 20


class TreeProblem:
    """Raises Undecided, before any work, if the problem is too large.

    A caller that adds constraints of its own must not let symmetries be broken.
    """

    def __init__(
        self, H: ConceptClass | SymbolicClass, kind: Kind, depth: int, break_symmetry: bool = True
    ) -> None:
        kind.check_backend("smt")
        if depth < 0 or (kind.deepest is not None and depth > kind.deepest):
            raise InputError(f"{kind.name} has no depth {depth}")
        self.H, self.kind, self.theory = H, kind, theory_of(H)
        self.shape = kind.shape(min(depth, MAX_TREE_FORKS_PER_PATH + 1))
        self._levels = sum(self.shape)
        if self._levels > MAX_TREE_FORKS_PER_PATH or self._size() > MAX_CLAUSES:
            raise Undecided(f"the SMT problem for {kind.name} at depth {depth} is over the size limit")
        self.script = self.theory.script()
        self.instances = [
            self.theory.instance(self.script, f"x{p}") for p in range(position_count(self.shape))
        ]
        self.concepts = [self.theory.concept(self.script, f"h{n}") for n in range(leaf_count(self.shape))]
        self._positions = fork_positions(self.shape)
        self._forks = range(1, len(self.concepts))
        self._follow_paths()
        if break_symmetry:
            self._break_symmetry()
        if kind.indifferent:
            self._be_indifferent()
        if kind.family == "branching":
            self._take_turns()
        if self.theory.partial and (kind.indifferent or kind.family == "branching"):
            for concept in self.concepts:
                check_time()
                labels = [self.theory.label(concept, instance) for instance in self.instances]
                self.script.require(*map(self.theory.defined, labels))

    def _size(self) -> int:
        coupled = self.kind.indifferent or self.kind.family == "branching"
        labels = position_count(self.shape) if coupled else self._levels
        per_leaf = self.theory.concept_cost + labels * (self.theory.label_cost + _ASSERTION_COST)
        return leaf_count(self.shape) * per_leaf

    def _follow_paths(self) -> None:
        """A fork's edges carry different labels, and each leaf's concept gives every label on its path."""
        script, theory, sort = self.script, self.theory, self.theory.label_sort
        for fork in self._forks:
            check_time()
            instance = self.instances[self._positions[fork]]
            edges = [script.declare(f"y{vertex}", sort) for vertex in (2 * fork, 2 * fork + 1)]
            script.require(call("distinct", *edges))
            for vertex, edge in enumerate(edges, 2 * fork):
                if theory.partial:
                    script.require(theory.defined(edge))
                for leaf in leaves_below(vertex, self._levels):
                    script.require(f"(= {theory.label(self.concepts[leaf], instance)} {edge})")

    def _halves_agree(self, fork: int, position: int) -> str:
        """The first leaves of the fork's two halves have the same label at a position.

        The forks below come later, so the same is asked of them: by induction, all the leaves agree.
        """
        firsts = [self.concepts[leaves_below(half, self._levels).start] for half in (2 * fork, 2 * fork + 1)]
        return call("=", *[self.theory.label(concept, self.instances[position]) for concept in firsts])

    def _be_indifferent(self) -> None:
        for fork in self._forks:
            check_time()
            self.script.require(*[self._halves_agree(fork, p) for p in range(self._positions[fork])])

    def _take_turns(self) -> None:
        """Turns increase along paths, a turn asks one instance, and leaves agree on all earlier turns."""
        script, theory, sort = self.script, self.theory, self.theory.turn_sort(len(self._forks))
        turns = {fork: script.declare(f"t{fork}", sort) for fork in self._forks}
        script.require(*[theory.less(turns[fork >> 1], turns[fork], sort) for fork in self._forks[1:]])
        for fork, other in permutations(self._forks, 2):
            check_time()
            earlier = theory.less(turns[other], turns[fork], sort)
            script.require(f"(=> {earlier} {self._halves_agree(fork, self._positions[other])})")
        for fork, other in combinations(self._forks, 2):
            pairs = zip(self.instances[self._positions[fork]], self.instances[self._positions[other]])
            same = joined("and", [call("=", *pair) for pair in pairs], "true")
            script.require(f"(=> (= {turns[fork]} {turns[other]}) {same})")

    def _break_symmetry(self) -> None:
        first = leaf_count(self.shape[:-1]) if self.kind.indifferent else 1
        for fork in range(first, len(self.concepts)):
            self.script.require(self.theory.less(f"y{2 * fork}", f"y{2 * fork + 1}", self.theory.label_sort))
        if self.theory.binary and not self.kind.indifferent:
            for _, start, size in nodes(self.shape):
                block = self.instances[start : start + size]
                self.script.require(*[self.theory.in_order(*pair) for pair in pairwise(block)])

    def tree(self, model: Model) -> Tree:
        """The tree that a model describes, with its labels read off the class. It is not yet checked."""
        instances = [self.theory.instance_name(model, f"x{p}") for p in range(len(self.instances))]
        concepts = [self.theory.concept_name(model, f"h{leaf}") for leaf in range(len(self.concepts))]
        order = None
        if self.kind.family == "branching":
            by_turn = sorted(self._forks, key=lambda fork: model[f"t{fork}"])
            order = list(dict.fromkeys(instances[self._positions[fork]] for fork in by_turn))
        indifferent = self.kind.indifferent
        return build_tree(self.H, self.shape, instances, concepts, indifferent=indifferent, order=order)


def smtlib_problem(H: ConceptClass | SymbolicClass, kind: Kind, depth: int) -> str:
    """A whole SMT-LIB script that is satisfiable exactly when the depth of `kind` is at least `depth`."""
    script = str(TreeProblem(H, kind, depth).script)
    header = [
        f"; Satisfiable exactly when {kind.name} >= {depth} for the class {H.digest}.",
        "; x: the instance at a position. h: the concept at a leaf. y: the label into a vertex. t: a turn.",
        f"(set-logic {narrowest_logic(H, script)})",
    ]
    return "\n".join(header) + f"\n{script}(check-sat)\n"
