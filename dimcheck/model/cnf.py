"""A model on a table, as clauses. A *value* is a column with one of its labels, or with "undefined"."""

from itertools import pairwise
from typing import Any

import numpy as np

from .clauses import Clauses
from .constraints import Condition, Model
from .table import Ints, Table


class Encoding:
    """asks[x, column] and holds[h, row] say which the unknown instance x and concept h are.

    shared(group)[value] says that all the concepts of the group have the value.
    """

    def __init__(self, cnf: Clauses, H: Table, m: Model) -> None:
        self.cnf, self.H = cnf, H
        cnf.expect(len(H) * max(len(H.instances), m.concept_count))
        self.table = np.empty(H.codes.shape, np.int32)
        codes: list[tuple[int, int]] = []
        for x, cells in enumerate(H.codes.T):  # Rare labels come first, and "undefined" last.
            found, first, inverse, counts = np.unique(cells, True, True, True)
            order = np.lexsort((first, counts, found < 0))
            self.table[:, x] = len(codes) + np.argsort(order)[inverse]
            codes += [(x, code) for code in found[order].tolist()]
        self.column, self.code = np.array(codes).T
        self.labels = np.flatnonzero(self.code >= 0)
        self.asks = asks = cnf.variables(
            m.instance_count, len(H.instances), meaning="asks[unknown instance, column]"
        )
        self.has = cnf.variables(m.concept_count, len(codes))
        self._shared: dict[tuple[int, ...], Ints] = {(h,): has for h, has in enumerate(self.has)}
        cnf.add_any(asks)
        cnf.at_most_one(asks, np.zeros(len(H.instances), int))
        for group in m.different:
            cnf.at_most_one(asks[group].T, np.zeros(len(group), int))
            if len(group) > len(H.instances):  # Implied, and spares the solver a pigeonhole argument.
                cnf.add_any(asks[0, :0])
        for condition in m.requirements:
            self._require(condition, [])
        for x, z in (pair for group in m.sorted_instances for pair in pairwise(group)):
            onward = cnf.variables(len(H.instances))  # x is this column or a later one.
            cnf.add(-asks[x], onward)
            cnf.add(-onward[1:], onward[:-1])
            cnf.add(-onward, -asks[z])
        columns = self.column[self.labels]
        lasts, firsts = (self.labels[np.diff(columns, **{end: -1}) != 0] for end in ("append", "prepend"))
        for (group, x, _), end in (each for sides in m.sorted_labels for each in zip(sides, (lasts, firsts))):
            cnf.add(-asks[x, self.column[end]], -self.shared(group)[end])
        self.holds = self._choose_rows()

    def shared(self, group: tuple[int, ...]) -> Ints:
        if group not in self._shared:
            left, right = self.shared(group[: len(group) // 2]), self.shared(group[len(group) // 2 :])
            self._shared[group] = both = self.cnf.variables(len(self.column))
            self.cnf.add(-both, np.stack([left, right]))
            self.cnf.add(both, -left, -right)
        return self._shared[group]

    def agree(self, group: tuple[int, ...], premises: list[Any]) -> None:
        """The group shares a label in each column at which the premises hold."""
        self.cnf.add_implied(premises, self.shared(group)[self.labels], self.column[self.labels])

    def _require(self, condition: Condition, given: list[int]) -> None:
        if condition.relation == "|":
            chosen = self.cnf.variables(len(condition.parts)).tolist()
            self.cnf.add_any(np.array([*(-each for each in given), *chosen], np.int32))
            for part, choice in zip(condition.parts, chosen):
                self._require(part, [choice])
        elif condition.relation == "&":
            for part in condition.parts:
                self._require(part, given)
        else:
            self._compare(condition, given)

    def _compare(self, condition: Condition, given: list[int]) -> None:
        (left, x, _), (right, _, _) = condition.parts
        self.agree(left, [*given, self.asks[x]])
        self.agree(right, [*given, self.asks[x]])
        other = self.shared(right) if condition.relation == "==" else -self.shared(right)
        self.cnf.add(*(-each for each in given), -self.asks[x, self.column], -self.shared(left), other)

    def _choose_rows(self) -> Ints:
        """Makes has[h] the values of some row. Rows that agree on a few columns share a variable for that."""
        height, width, cnf = len(self.H), len(self.H.instances), self.cnf
        cnf.at_most_one(self.has, self.column)
        step, shown = max(1, height.bit_length() - 2), []
        for start in range(0, width, step):
            patterns, which = np.unique(self.table[:, start : start + step], axis=0, return_inverse=True)
            shown.append((self._choose(len(patterns), [(self.has, patterns)]), which.reshape(-1, 1)))
        holds = self._choose(height, shown, "holds[unknown concept, row]")
        cnf.add_any(holds)
        return holds

    def _choose(self, count: int, links: list[tuple[Ints, Ints]], meaning: str = "") -> Ints:
        """wholes[:, i] implies each of parts[:, table[i]], and a part implies some whole that has it."""
        wholes = self.cnf.variables(len(self.has), count, meaning=meaning)
        for parts, table in links:
            self.cnf.add(-wholes[:, :, None], parts[:, table])
            used, owners = parts[:, table.min() : table.max() + 1], np.repeat(wholes, table.shape[1], axis=1)
            self.cnf.add_implied([used], owners, table.ravel() - table.min())
        return wholes

    def read(self, truth: Any) -> tuple[Any, ...]:
        """The instances and the concepts that a satisfying assignment names."""
        columns, rows = truth[self.asks].argmax(axis=1), truth[self.holds].argmax(axis=1)
        return [self.H.instances[x] for x in columns], [self.H.concepts[h] for h in rows]
