"""Every way in which a formula labels some instances, or in which some concepts label one. Trusted code.

One space is free, and some points of the other are fixed. The trace of a free point is its labels with these.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import InputError, InternalFault
from ...limits import MAX_RESTRICTED_LABELS
from ...runtime.smt import Script, call, solutions
from ..table import Label
from .algebraic import Algebraic
from .formula import Value
from .formula_class import FormulaClass
from .grid import Coded, evaluate
from .listing import Points, every_point, some_points
from .smt_terms import Lengths, Terms
from .space import Point, Space

Trace = tuple[Label | None, ...]

_BLOCK_CELLS = 2**21
_MOST_LISTED_CELLS = 2**20
_FLAT_STRETCH = 16
_SAMPLED_SIZES = (0, 1, 2, 3, 6)
_SHORT_WORDS = (4, 16, 64)


class NoTable(InputError):
    """The message says why, as in "the class has more than 100 labels at x=1"."""


def cells(H: FormulaClass, rows: Points, columns: Points) -> Coded:
    """The label for each point of one space with each point of the other."""
    code_of: dict[Value, int] = {}
    codes, step = np.empty((len(rows), len(columns)), np.int32), max(1, _BLOCK_CELLS // len(columns))
    for block in (slice(start, start + step) for start in range(0, len(rows), step)):
        found = evaluate(H.formula, {**rows.take((block, None)).scalars, **columns.scalars})
        used = np.flatnonzero(np.bincount(np.ravel(found.codes))).tolist()
        renamed = np.zeros(len(found.values), np.int32)
        renamed[used] = [code_of.setdefault(found.values[code], len(code_of)) for code in used]
        codes[block] = renamed[found.codes]
    return Coded([None if value is None else H.label_for(value) for value in code_of], codes)


def first_rows(codes: Any) -> list[int]:
    """Where each different row first occurs, in the rows' lexicographic order. No code is negative."""
    rows = np.ascontiguousarray(codes, np.min_scalar_type(codes.max()).newbyteorder(">"))
    first = {rows[at].tobytes(): at for at in reversed(range(len(rows)))}
    return [first[row] for row in sorted(first)]


def traces_of(H: FormulaClass, points: Sequence[Point], fixed: Sequence[Point]) -> list[Trace]:
    if not _are_rational([*points, *fixed]):
        return [tuple(H._label(point, other) for other in fixed) for point in points]
    labels, codes = cells(H, Points.of(points), Points.of(fixed))
    return list(map(tuple, np.array(labels, object)[codes].tolist()))


def short_words(space: Space, points: Sequence[Point]) -> Lengths:
    """For each variable whose words are all short at these points, the greatest length."""
    words = (name for name, sort in space.sorts.items() if sort == "word")
    longest = {name: max((len(point[name]) for point in points), default=0) for name in words}
    return {name: length for name, length in longest.items() if length <= _SHORT_WORDS[-1]}


def _are_rational(points: Sequence[Point]) -> bool:
    return not any(isinstance(value, Algebraic) for point in points for value in point.values())


class Traces:
    """`found` has every trace, each with a point that gives it. Raises NoTable if they are over `most`.

    Few points are all tried. Of many, small ones give most traces. z3 finds the rest, and that none is left.
    """

    def __init__(self, H: FormulaClass, free: Space, fixed: Sequence[Point], most: int) -> None:
        self._H, self._free, self._fixed, self._most = H, free, fixed, most
        self._other = H.instance_space if free is H.concept_space else H.concept_space
        self.found: dict[Trace, Point] = {}
        if _are_rational(self._marks()):
            if points := every_point(free, _MOST_LISTED_CELLS // len(fixed)):
                self._add_simplest(points)
                return
            self._sample()
        script, sort = H.script(short_words(self._other, fixed))
        script.clausal = True
        unknown, labels = self._declare(script), [f"y{i}" for i in range(len(fixed))]
        for name, known in zip(labels, map(self._other.literal, fixed)):
            script.commands.append(f"(declare-const {name} {sort})")
            arguments = known + unknown if free is H.concept_space else unknown + known
            script.require(call("=", name, call("label", *arguments)))
        for length in _SHORT_WORDS if "word" in free.sorts.values() else ():
            self._solve(script.with_short_words(length), labels)
        self._solve(script, labels)

    def _marks(self) -> Sequence[Point]:
        """The points at which the formula is evaluated."""
        return self._fixed

    def _declare(self, script: Script) -> Terms:
        return self._free.declare(script, "p")

    def _add(self, points: Sequence[Point]) -> int:
        """Returns how many of their traces are new."""
        H, before = self._H, len(self.found)
        for trace, point in zip(traces_of(H, points, self._fixed), points):
            self.found.setdefault(trace, point)
        for point, labels in zip(self._fixed, zip(*self.found)) if not H.formula.has_finite_range else ():
            if len(set(labels)) > MAX_RESTRICTED_LABELS:
                place = self._other.name(point)
                raise NoTable(f"the class has more than {MAX_RESTRICTED_LABELS} labels at {place}")
        if len(self.found) > self._most:
            what = "labellings of them" if self._free is H.concept_space else "ways to label an instance"
            raise NoTable(f"the class has more than {self._most:,} {what}")
        return len(self.found) - before

    def _add_simplest(self, points: Points) -> int:
        points = points.simplest_first()
        different = sorted(first_rows(cells(self._H, points, Points.of(self._fixed)).codes))
        return self._add(points.take(different[: self._most + 1]))

    def _sample(self) -> None:
        random = np.random.default_rng(0)
        numbers = sorted({y + 0 for point in self._marks() for y in point.values() if not isinstance(y, str)})
        for size, near in [(size, []) for size in _SAMPLED_SIZES] + [(2, numbers)]:
            while points := some_points(self._free, size, count := 64 + 8 * len(self.found), random, near):
                if self._add_simplest(points) <= count // 1000:
                    break

    def _solve(self, script: Script, labels: Sequence[str]) -> None:
        """It ends only when z3 finds no point at all outside the traces that were evaluated."""
        while True:
            (rest := script.copy()).commands += self._excluding_found(labels)
            wanted = min(128 + 3 * len(self.found), self._most + 1 - len(self.found))
            if not (points := [self._free.read(model, "p") for model in solutions(rest, labels, wanted)]):
                return
            if not self._add(points):
                raise InternalFault("z3 and the exact evaluation disagree on a label")

    def _excluding_found(self, labels: Sequence[str]) -> list[str]:
        """The truth value is.i.j says that the i-th label is the j-th of those found there. A truth value
        has.n holds if a stretch of labels is as in some trace. Traces share most of their stretches, once the
        fixed points are in order.
        """
        order = list(range(len(labels)))
        if _are_rational(self._fixed):
            order.sort(key=lambda i: tuple(self._fixed[i].values()))
        commands, atoms, stretches = [], [], dict[tuple[str, ...], str]()
        for i, column in enumerate(zip(*self.found)):
            atoms.append({y: f"is.{i}.{j}" for j, y in enumerate(dict.fromkeys(column))})
            for y, name in atoms[i].items():
                value = None if y is None else self._H.value_of(y)
                commands.append(f"(define-fun {name} () Bool {self._H.terms.equals(labels[i], value)})")

        def whole(stretch: tuple[str, ...]) -> str:
            half = len(stretch) // 2
            return call(
                "and", *(stretch if half < _FLAT_STRETCH else map(named, (stretch[:half], stretch[half:])))
            )

        def named(stretch: tuple[str, ...]) -> str:
            if (name := stretches.get(stretch)) is None:
                holds = whole(stretch)
                name = stretches[stretch] = f"has.{len(stretches)}"
                commands.append(f"(declare-const {name} Bool) (assert (=> {holds} {name}))")
            return name

        for trace in self.found:
            check_time()
            commands.append(f"(assert (not {whole(tuple([atoms[i][trace[i]] for i in order]))}))")
        return commands
