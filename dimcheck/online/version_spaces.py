"""The concepts that agree with the labels so far, as a table on the instances to come.

A formula may have no end of labels, as `b if x >= a else 0` has. Its *outline* has a mark in place of each
such value, here of b, and so gives a sequence finitely many labellings. The table then has one concept for
each of those. A label that none of its concepts has is a *surprise*, and calls for a new table.

If the values are affine in k functions of the concept, there are at most k surprises. For the table had a
concept with the true one's outline and with all the earlier labels. It differs at the surprise, so this label
is a linear equation in those k functions that does not follow from the earlier ones.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from dimcheck.checker.formula_rules import has_finite_sort
from dimcheck.checker.polynomials import Polynomials
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.model.exact import Label
from dimcheck.model.formulas.builder import Builder
from dimcheck.model.formulas.listing import Points
from dimcheck.model.formulas.smt_terms import Terms, define
from dimcheck.model.formulas.space import Point
from dimcheck.model.formulas.traces import Traces, cells, short_words, traces_of
from dimcheck.online.stages import Fitting
from dimcheck.runtime.smt import Script, call
from dimcheck.tables.cells import UNDEFINED

Example = tuple[Point, Label]
Named = tuple[tuple[str, Label], ...]


class _FittingTraces(Traces):
    """The traces by `outline` of the concepts that give H these examples."""

    def __init__(
        self, H: SymbolicClass, outline: Any, examples: Sequence[Example], fixed: Sequence[Point], most: int
    ) -> None:
        self._true, self._examples, self._seen = H, examples, [x for x, _ in examples]
        super().__init__(outline, H.concept_space, fixed, most)

    def _marks(self) -> Sequence[Point]:
        return [*self._fixed, *self._seen]

    def _add_simplest(self, points: Points) -> int:
        # The first labels rule out most points, and make the others cheap to try.
        start = 0
        while points and (some := self._examples[start : (start := 4 * start + 16)]):
            labels, codes = cells(self._true, points, Points.of([x for x, _ in some]))
            code_of = {label: code for code, label in enumerate(labels)}
            points = points.take((codes == [code_of.get(y, -1) for _, y in some]).all(axis=1))
        return super()._add_simplest(points) if points else 0

    def _declare(self, script: Script) -> Terms:
        H, concept = self._true, super()._declare(script)
        define(script, "given", H.terms.formula, H.sorts.items(), short_words(H.instance_space, self._seen))
        for x, y in self._examples:
            script.require(
                H.terms.equals(call("given", *H.instance_space.literal(x), *concept), H.value_of(y))
            )
        return concept


def _outline(H: SymbolicClass) -> tuple[SymbolicClass, float]:
    """The class with marks, and the most surprises that it allows."""
    b, polynomials, marked = Builder(H.formula.steps), Polynomials(H), list[int]()
    steps = H.formula.steps
    endless = {name for name in H.concept_space.scalars if not has_finite_sort(H.concept_space, name)}
    leaves, new = {len(steps) - 1}, dict[int, int]()
    for index in reversed(range(len(steps))):
        if index in leaves and steps[index].operation == "ite":
            leaves.update(steps[index].arguments[1:])
    for index in sorted(leaves):
        if steps[index].operation == "ite":
            condition, *branches = steps[index].arguments
            new[index] = b.branch(condition, *[new[each] for each in branches])
        elif (part := H.formula.part(index)).has_finite_range or not endless & part.variables.keys():
            new[index] = index
        else:
            marked.append(index)
            new[index] = b.constant(f"\0 value {index}")  # No formula's text holds this character.
    if not marked:
        return H, 0
    is_affine = all(polynomials.plain[index] for index in marked)
    most = polynomials.rank(polynomials.difference([index]) for index in marked) if is_affine else math.inf
    return H.with_label(b.formula(H.formula.text, new[len(steps) - 1])), most


class VersionSpaces:
    """`table` gives the concepts that fit some examples and are defined on some instances, or None.

    For a formula it raises NoTable if they are more than `most`.
    """

    def __init__(self, H: ConceptClass | SymbolicClass) -> None:
        self.H, self.table = H, lru_cache(32)(self._table)
        self.most_surprises: float = 0
        self.most_rows = 0
        """The most outlines that a table has had."""
        if isinstance(H, SymbolicClass):
            self._outline, self.most_surprises = _outline(H)
            self._point = cache(H.instance_space.point)

    def _table(self, examples: Named, instances: tuple[str, ...], most: int) -> ConceptClass | None:
        names = list(dict.fromkeys(instances))
        if isinstance(H := self.H, SymbolicClass):
            return self._table_of_formula(H, examples, names, most)
        fitting = Fitting(H)
        for example in {*examples}:
            fitting.observe(*example)
        codes = H.cells.at(fitting.rows[:, np.newaxis], [H.column_of[name] for name in names])
        rows = fitting.rows[(codes != UNDEFINED).all(axis=1)]
        return H.take_concepts(rows) if len(rows) else None

    def _table_of_formula(
        self, H: SymbolicClass, examples: Named, names: Sequence[str], most: int
    ) -> ConceptClass | None:
        given, points = [(self._point(x), y) for x, y in dict.fromkeys(examples)], [*map(self._point, names)]
        # An earlier label may have come from any branch, and the count of surprises needs the true one.
        earlier = [x for x, _ in given] if self.most_surprises else []
        concepts = [*_FittingTraces(H, self._outline, given, points + earlier, most).found.values()]
        self.most_rows = max(self.most_rows, len(concepts))
        rows = dict(zip(traces_of(H, concepts, points), concepts)) if concepts else {}
        # In the order of the labels, a run does not depend on which concepts z3 finds first.
        table = {H.concept_space.name(rows[row]): row for row in sorted(rows, key=repr) if None not in row}
        return ConceptClass(table, names, as_labels=True).with_values(H.instance_value) if table else None
