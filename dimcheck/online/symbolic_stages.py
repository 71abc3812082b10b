"""Playing a finite sequence on a symbolic class. Labels come from its formula."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import cast

import numpy as np

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import InputError, InternalFault, Undecided
from dimcheck.limits import MAX_CELLS, MAX_RESTRICTED_CONCEPTS
from dimcheck.model.exact import Label
from dimcheck.online.adversaries import Chances, TreeAdversary
from dimcheck.online.lookahead import WholeSequence
from dimcheck.online.plans import Plan
from dimcheck.online.stages import Briefing, Stage, Stages
from dimcheck.online.version_spaces import VersionSpaces
from dimcheck.runtime.deadline import time_share
from dimcheck.runtime.progress import report
from dimcheck.solvers.formulas.shattering import is_linear_on_fixed_points
from dimcheck.tables.cells import DenseCells
from dimcheck.tables.labels import in_order
from dimcheck.trichotomy.embedding import Embedding

BLOCK = 8
ONLY_ITS_CONCEPTS = (
    "; no table of the class was made, so learners are told only the tree's concepts, and get no bound"
)
_GLANCE_SECONDS = 1.0


def symbolic_plan(H: SymbolicClass, pattern: Embedding) -> Plan:
    concept, sequence = lru_cache(1)(pattern.concept), []
    for position in range(pattern.size):
        check_time()
        sequence.append(pattern.instance(position))
    return Plan(
        tuple(sequence),
        pattern.levels,
        pattern.position,
        lambda path: pattern.labels,
        lambda path, position: cast("Label", H.label(concept(tuple(path)), sequence[position])),
        f"the pattern of rule {pattern.rule}",
    )


class PatternAdversary(TreeAdversary):
    """Ends each match by evaluating the formula: one concept must give every label that was revealed."""

    def __init__(self, H: SymbolicClass, pattern: Embedding, rounds: int, forcing: bool, seed: int) -> None:
        super().__init__(symbolic_plan(H, pattern), rounds, forcing, seed)
        self._H, self._concept = H, pattern.concept

    def reveal(self, position: int, chances: Chances) -> Label:
        label = super().reveal(position, chances)
        if position + 1 == len(self._plan.sequence):
            concepts = [self._concept(self.path)] * len(self.revealed)
            if self._H.labels_at(concepts, self._plan.sequence) != self.revealed:
                raise InternalFault("the pattern's concept does not give the labels that were revealed")
        return label


def whole_class(H: SymbolicClass, sequence: Sequence[str]) -> Stages:
    """The table of every labelling of the sequence or, if there is none, tables that follow the labels."""
    report("listing the labellings of the sequence")
    spaces = VersionSpaces(H)
    # Labels that seem to have no end may still be few, on these instances and under the conditions.
    glance = time_share(1, _GLANCE_SECONDS if spaces.most_surprises else math.inf)
    with suppress(InputError, Undecided), glance:
        return [Stage(H.restrict(sequence, timeout=None), tuple(sequence))]
    check_time()
    return WholeSequence(
        spaces, sequence.__getitem__, len(sequence), MAX_RESTRICTED_CONCEPTS * bool(spaces.most_surprises)
    )


def whole_class_in_time(H: SymbolicClass, sequence: Sequence[str], seconds: float) -> Stages | None:
    with suppress(InputError, Undecided), time_share(1 / 4, seconds or math.inf):
        if not isinstance(stages := whole_class(H, sequence), Briefing):
            return stages
        if is_linear_on_fixed_points(H) or "word" in H.sorts.values():
            next(stages.stages([]))
            return stages
    return None


def leaves_table(H: SymbolicClass, concepts: Sequence[str], instances: Sequence[str]) -> ConceptClass:
    names = list(dict.fromkeys(instances))
    rows = {h: H.labels_at([h] * len(names), names) for h in concepts}
    return ConceptClass(rows, names, as_labels=True).with_values(H.instance_value)


def pattern_stages(
    H: SymbolicClass, pattern: Embedding, sequence: Sequence[str], seconds: float
) -> tuple[Stages, str]:
    """What learners are told, and a note if it is less than the whole class.

    No table holds a long cube. But there the past says nothing of what is to come, so a learner that starts
    afresh on each block loses nothing, and each block is a small cube.
    """
    instances = list(dict.fromkeys(sequence))
    if pattern.is_cube and len(sequence) > BLOCK:
        blocks = [tuple(sequence[start : start + BLOCK]) for start in range(0, len(sequence), BLOCK)]
        stages = [
            Stage(_cube(own, pattern.labels).with_values(H.instance_value), own, False) for own in blocks
        ]
        return stages, f"; learners start afresh on each cube of {BLOCK} instances"
    if whole := whole_class_in_time(H, sequence, seconds):
        return whole, ""
    if pattern.is_cube:
        paths = (path[::-1] for path in product((0, 1), repeat=pattern.levels))
        table = leaves_table(H, list(map(pattern.concept, paths)), instances)
    else:
        table = _thresholds(instances, pattern.labels).with_values(H.instance_value)
    return [Stage(table, tuple(sequence), False)], ONLY_ITS_CONCEPTS


def _two_labelled(edges: np.ndarray, instances: Sequence[str], labels: tuple[Label, Label]) -> ConceptClass:
    check_time()
    ordered = tuple(in_order(labels))
    table = np.where(edges, np.int8(ordered.index(labels[1])), np.int8(ordered.index(labels[0])))
    return ConceptClass.from_cells(DenseCells(table), [ordered] * len(instances), instances)


def _cube(instances: Sequence[str], labels: tuple[Label, Label]) -> ConceptClass:
    size = len(instances)
    return _two_labelled(np.arange(1 << size)[:, np.newaxis] >> np.arange(size) & 1, instances, labels)


def _thresholds(instances: Sequence[str], labels: tuple[Label, Label]) -> ConceptClass:
    """A binary search's instances, breadth first: each cuts the leaves where its second edge begins."""
    leaves = len(instances) + 1
    if leaves * len(instances) > MAX_CELLS:
        raise InputError(f"so many rounds need a table of more than {MAX_CELLS:,} cells; ask for fewer")
    cuts = [((2 * fork + 1) * leaves >> fork.bit_length()) - leaves for fork in range(1, leaves)]
    return _two_labelled(np.arange(leaves)[:, np.newaxis] >= np.array(cuts), instances, labels)
