"""Looking for a pattern inside a class, by matching the class's scalars to guesses.

A *map* picks a guess for each scalar of one side. Many maps, and then many pairs of them, are evaluated at
once on samples of the pattern. The checker gets the few that survive. Its counterexamples thin out the rest.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dimcheck.checker.hints import Counterexample, check_hint
from dimcheck.checker.rates import RULE_OF_PATTERN, Evidence
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.clock import check_time
from dimcheck.errors import OutOfTime, Rejected
from dimcheck.model.formulas.formula import Formula, Value
from dimcheck.model.formulas.grid import Coded, evaluate
from dimcheck.model.formulas.hints import pattern_named
from dimcheck.model.formulas.space import Point, Space
from dimcheck.trichotomy.guesses import Guesser
from dimcheck.trichotomy.samples import Column, column_at, columns_of, hint_from

_MOST_CHECKS = 5
_PAIRS_PER_MAP = 16
_MOST_PAIRED_MAPS = 4000
_MOST_CELLS = 2_000_000  # Of maps times scalars, and a hundredth of that of pairs times steps.


def _cheapest(first: Any, second: Any, most: int) -> tuple[Any, Any]:
    """The places of the pairs of costs with the least sums, in order."""
    sums = np.add.outer(first, second).astype(np.int16)
    rows, columns = np.divmod(np.argsort(sums, axis=None, kind="stable")[:most], max(1, len(second)))
    return rows, columns


def _conjuncts(formula: Formula) -> Iterator[Formula]:
    waiting, seen = [len(formula.steps) - 1], set()
    while waiting:
        if (at := waiting.pop()) not in seen:
            seen.add(at)
            if formula.steps[at].operation == "and":
                waiting += formula.steps[at].arguments
            else:
                yield formula.part(at)


class _Maps:
    """The cheapest maps of one side that meet its condition on the samples: a column of picks per scalar."""

    def __init__(
        self, H: SymbolicClass, target: Space, guesser: Guesser, points: list[Point], most: int
    ) -> None:
        conditions = list(_conjuncts(target.where)) if target.where else []
        bound = {scalar for condition in conditions for scalar in condition.variables}
        most = min(most, _MOST_CELLS // len(target.scalars))
        self.guesses = {}
        self.picks: dict[str, Any] = {}
        self.costs = np.zeros(1, np.int16)
        for scalar in sorted(target.scalars, key=lambda scalar: scalar not in bound):
            check_time()
            guesses = guesser.guesses(target.scalars[scalar]._replace(shape=()))
            self.guesses[scalar] = (
                guesses if scalar in bound or scalar in H.formula.variables else guesses[:1]
            )
            costs = np.array([guess.cost for guess in self.guesses[scalar]], np.int16)
            rows, picks = _cheapest(self.costs, costs, most)
            self._keep(rows)
            self.picks[scalar], self.costs = picks, self.costs + costs[picks]
            for condition in conditions:
                if scalar in condition.variables and condition.variables.keys() <= self.picks.keys():
                    self._meet(condition, points)
        self._keep(np.arange(min(len(self.costs), _MOST_PAIRED_MAPS)))

    def _keep(self, rows: Any) -> None:
        self.picks, self.costs = {name: own[rows] for name, own in self.picks.items()}, self.costs[rows]

    def _meet(self, condition: Formula, points: Sequence[Point]) -> None:
        for point in points:
            if len(self.costs):
                values, codes = evaluate(condition, self.images(condition, point, slice(None)))
                self._keep(np.array(list(map(bool, values)))[codes])

    def images(self, formula: Formula, point: Point, rows: Any) -> dict[str, Coded]:
        """Where these maps take a point, for each of this side's scalars that the formula mentions."""
        images = {}
        for scalar in self.picks.keys() & formula.variables.keys():
            check_time()
            used, places = np.unique(self.picks[scalar][rows], return_inverse=True)
            values, codes = Coded.of(self.guesses[scalar][pick].formula(point) for pick in used.tolist())
            images[scalar] = Coded(values, codes[places])
        return images

    def texts(self, row: int) -> dict[str, str]:
        return {scalar: self.guesses[scalar][own[row]].formula.text for scalar, own in self.picks.items()}


class Matching:
    """Tries up to `most` maps of each side. With a `gap`, the labels must be constants that far apart."""

    def __init__(self, H: SymbolicClass, pattern: str, most: int, gap: Value = 0) -> None:
        self._H, self._pattern, self._gap = H, pattern_named(pattern), gap
        self._codes: dict[Value, int] = {None: 0}
        self._columns = list(columns_of(pattern))
        instances = [column.instance for column in self._columns]
        concepts = list({str(h): h for column in self._columns for h, _ in column.concepts}.values())
        sides = zip((self._pattern.instances, self._pattern.concepts), H.spaces, (instances, concepts))
        self._sides = [
            _Maps(H, target, Guesser(H, source, points, gap), points, most)
            for source, target, points in sides
        ]
        pairs = min(most * _PAIRS_PER_MAP, 100 * _MOST_CELLS // len(H.formula.steps))
        self._pairs = np.array(_cheapest(self._sides[0].costs, self._sides[1].costs, pairs))
        self._labels = np.zeros((0, self._pairs.shape[1]), int)
        """For each pair, the codes of its two labels at the first sample, then whether they ever change."""
        self._checks = 0

    def __call__(self) -> Evidence:
        """A checked hint, or Rejected. After running out of time it can be called again, and goes on."""
        while self._checks < _MOST_CHECKS:
            while self._columns:
                self._thin_out(self._columns[0])
                del self._columns[0]
            if not self._pairs.size:
                break
            best = int(np.argmin(self._labels[2]))  # Learners and `fat` need constant labels.
            x, h = (side.texts(row) for side, row in zip(self._sides, self._pairs[:, best]))
            others = np.delete(np.arange(self._pairs.shape[1]), best)
            try:
                check_hint(self._H, hint := hint_from(self._H, self._pattern, x | h))
            except OutOfTime:
                self._keep(np.append(others, best))
                raise
            except Rejected as failure:
                self._checks += 1
                self._keep(others)
                self._learn(failure.points if isinstance(failure, Counterexample) else {})
            else:
                return {"rule": RULE_OF_PATTERN[self._pattern.name], "hint": hint.to_json()}
        raise Rejected("no match was found")

    def _keep(self, places: Any) -> None:
        self._pairs, self._labels = self._pairs[:, places], self._labels[:, places]

    def _learn(self, points: Any) -> None:
        if "x" in points and "h" in points:
            known = [h for column in columns_of(self._pattern.name) for h, _ in column.concepts]
            concepts = [points[name] for name in "hg" if name in points]
            if all(
                isinstance(v, str) or hasattr(v, "denominator") for p in points.values() for v in p.values()
            ):
                self._columns.append(column_at(self._pattern, points["x"], [*concepts, *known[:8]]))

    def _thin_out(self, column: Column) -> None:
        """Keeps the pairs under which the column's concepts have the same label just if they have one bit."""
        places, formula = np.arange(self._pairs.shape[1]), self._H.formula
        first: dict[bool, Any] = {}
        for concept, bit in column.concepts:
            if not places.size:
                break
            points = zip(self._sides, (column.instance, concept), self._pairs[:, places])
            x, h = (side.images(formula, point, rows) for side, point, rows in points)
            values, codes = evaluate(formula, x | h)
            own = np.array([self._codes.setdefault(value, len(self._codes)) for value in values])
            labels = np.broadcast_to(own[codes], places.shape)
            fits = (labels != 0) & (labels != first.get(not bit, 0))
            fits &= (labels == first.setdefault(bit, labels)) | (bit and self._pattern.is_one_sided)
            places, first = places[fits], {bit: each[fits] for bit, each in first.items()}
        self._keep(places)
        if len(first) == 2:
            self._note_labels(np.array([first[False], first[True]]))

    def _note_labels(self, labels: Any) -> None:
        if len(self._labels):
            self._labels[2] |= (self._labels[:2] != labels).any(axis=0)
        else:
            self._labels = np.vstack([labels, np.zeros_like(labels[0])])
        if self._gap:
            values = np.array([value or 0 for value in self._codes], object)
            self._keep((abs(values[labels[0]] - values[labels[1]]) >= self._gap) & (self._labels[2] == 0))
