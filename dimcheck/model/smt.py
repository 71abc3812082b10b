"""A model in first-order form, for tables and for classes that are given by a formula.

The constants are an instance x<i> and a concept h<j> for each unknown and, if the pattern has an order,
a turn t<i> for each instance. The script is satisfiable exactly when the class has a witness.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any

from ..clock import check_time
from ..limits import MAX_CLAUSES
from ..runtime.smt import Model as Solution
from ..runtime.smt import call, joined
from .constraints import Condition, Side, TooLarge
from .fields import Document
from .pattern import Pattern
from .sequences import SequencePattern
from .theories import theory_of

_ASSERTION_COST = 20


class Problem:
    """Raises TooLarge before much work. A caller that adds constraints must not let symmetry be broken."""

    def __init__(self, H: Any, kind: Pattern, size: int, break_symmetry: bool = True) -> None:
        self.H, self.kind, self.size = H, kind, size
        self.theory = theory = theory_of(H)
        m = kind.model(size, theory.binary)
        sides = (side for comparison in m.comparisons() for side in comparison.parts)
        labels = sum(len(group) for group, _, _ in sides)
        labels += isinstance(kind, SequencePattern) * m.concept_count * m.instance_count
        if (
            m.concept_count * theory.concept_cost + labels * (theory.label_cost + _ASSERTION_COST)
            > MAX_CLAUSES
        ):
            raise TooLarge(f"the SMT problem for {kind.name} at depth {size} is over the size limit")
        self.script = script = theory.script()
        self.instances = [theory.instance(script, f"x{i}") for i in range(m.instance_count)]
        self.concepts = [theory.concept(script, f"h{j}") for j in range(m.concept_count)]
        script.require(*map(self._text, m.requirements))
        for x, z in (pair for group in m.different for pair in combinations(group, 2)):
            script.require(theory.differ(script, self.instances[x], self.instances[z]))
        for x, z in (pair for group in m.sorted_instances for pair in pairwise(group) if break_symmetry):
            script.require(theory.in_order(self.instances[x], self.instances[z]))
        for left, right in m.sorted_labels if break_symmetry else ():
            script.require(theory.less(self._labels(left)[0], self._labels(right)[0], theory.label_sort))
        self._turns: list[str] = []
        if isinstance(kind, SequencePattern):
            self._follow_sequence(kind)

    def _labels(self, side: Side) -> list[str]:
        return [self.theory.label(self.concepts[h], self.instances[side[1]]) for h in side[0]]

    def _text(self, condition: Condition) -> str:
        check_time()
        relation, theory = condition.relation, self.theory
        if relation in ("&", "|"):
            word, empty = ("and", "true") if relation == "&" else ("or", "false")
            return joined(word, map(self._text, condition.parts), empty)
        left, right = map(self._labels, condition.parts)
        facts = [theory.defined(label) for label in left + right if theory.partial]
        if relation[0] != "<":
            facts += [call("=", *labels) for labels in (left, right) if len(labels) > 1]
        if condition.is_plain:
            facts.append(call("=" if relation == "==" else "distinct", left[0], right[0]))
        else:
            points = [
                ([self.concepts[h] for h in hs], self.instances[x] if hs else ())
                for hs, x, _ in condition.parts
            ]
            facts += theory.compare_values(self.script, condition, points)
        return joined("and", facts, "true")

    def _follow_sequence(self, kind: SequencePattern) -> None:
        script, theory, numbers = self.script, self.theory, range(len(self.instances))
        for x in numbers if theory.partial else ():
            script.require(*map(theory.defined, self._labels((tuple(range(len(self.concepts))), x, 0))))
        if not kind.has_order:
            agreements = (
                each
                for group, x in kind.agreements(self.size)
                for z in range(x)
                for each in self._same(group, z)
            )
            script.require(*dict.fromkeys(agreements))
            return
        sort = theory.turn_sort(len(numbers))
        self._turns = turns = [script.declare(f"t{x}", sort) for x in numbers]
        for group, x in kind.agreements(self.size):
            for z in numbers:
                agree = joined("and", self._same(group, z), "true")
                script.require(f"(=> {theory.less(turns[z], turns[x], sort)} {agree})")
        for x, z in combinations(numbers, 2):
            same = joined("and", [call("=", *pair) for pair in zip(self.instances[x], self.instances[z])], "")
            script.require(f"(=> (= {turns[x]} {turns[z]}) {same})")
        if kind.largest < len(turns):
            rounds = [script.declare(f"round{i}", sort) for i in range(int(kind.largest))]
            script.require(
                *[joined("or", [call("=", turn, each) for each in rounds], "false") for turn in turns]
            )

    def _same(self, group: tuple[int, ...], x: int) -> Iterator[str]:
        """Equations by which a group agrees at x. Those of its halves are among them, so that they repeat."""
        check_time()
        if half := len(group) // 2:
            yield call("=", *self._labels(((group[0], group[half]), x, 0)))
            yield from self._same(group[:half], x)
            yield from self._same(group[half:], x)

    def witness(self, solution: Solution) -> Document:
        """It is not yet checked."""
        instances = [self.theory.instance_name(solution, f"x{i}") for i in range(len(self.instances))]
        concepts = [self.theory.concept_name(solution, f"h{j}") for j in range(len(self.concepts))]
        by_turn = sorted(range(len(self._turns)), key=lambda x: solution[self._turns[x]])
        return self.kind.witness(
            self.H, self.size, instances, concepts, [*dict.fromkeys(instances[x] for x in by_turn)]
        )
