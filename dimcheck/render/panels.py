"""A witness on the line or in the plane: its points once, and then a small panel for each labelling."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product
from string import ascii_uppercase
from textwrap import wrap
from typing import Any

from dimcheck.errors import InputError, Undecided
from dimcheck.model.formulas.sorts import Sort
from dimcheck.render import marks
from dimcheck.render.chart import Exact, chart_for
from dimcheck.render.grids import shortened
from dimcheck.render.marks import Marks
from dimcheck.render.regions import Regions, Shader, rational
from dimcheck.render.scene import RULE, Item, Region, Scene
from dimcheck.runtime.deadline import time_share
from dimcheck.structures.witness import ShatteredSet, Witness
from dimcheck.tables.point_names import Tuples, assignment, entries

MOST_POINTS = len(ascii_uppercase)
_MARGIN = 11
_LINE_MARGIN = 8
_GAP = 7
_KEY_SCALE = 1.6
_SWATCH = (14, 10)
_LEGEND_ROW = 12
_SHADING_SHARE = 0.75
_LONGEST_LINE = 80
_WIDEST_CONCEPT = 1.5


def coordinates(witness: Witness, about: Mapping[str, Any]) -> list[tuple[Fraction, ...]]:
    """Those of each instance; or nothing, unless all are different points of one line or one plane."""
    if not isinstance(witness, ShatteredSet) or not witness.rows or len(witness.instances) > MOST_POINTS:
        return []
    named = list(map(assignment, witness.instances))
    texts = [[entry for value in point.values() for entry in entries(value)] for point in named]
    if len(set(map(tuple, named))) != 1 or set(map(len, texts)) not in ({1}, {2}):
        return []
    flat = [text for point in texts for text in point]
    # A word may look like a number. Without the class, names with nothing but 0 and 1 are doubted.
    are_bits = not "".join(flat).strip("01") and max(map(len, flat)) > 1
    if re.search(r"\w:word", str(about["instance"])) if "instance" in about else are_bits:
        return []
    with suppress(ValueError, Undecided):
        points = [tuple(Fraction(rational(Sort("real").value(t, ""))) for t in point) for point in texts]
        return points if len(set(points)) == len(points) else []
    return []


def lay_out_panels(witness: ShatteredSet, about: Mapping[str, Any], most_panels: int) -> Scene:
    """For a witness that has `coordinates`. `about` is the summary of its class, or empty."""
    return _Panels(witness, about, most_panels).scene.fit()


class _Panels:
    def __init__(self, witness: ShatteredSet, about: Mapping[str, Any], most_panels: int) -> None:
        given, total = coordinates(witness, about), len(witness.rows)
        self._witness, self._is_line = witness, len(given[0]) == 1
        points: list[Exact] = [(point[0], Fraction(0) if self._is_line else point[1]) for point in given]
        self._chart = chart_for(points, self._is_line)
        self._places = [(float(x), float(y)) for x, y in map(self._chart.place, points)]
        count = min(total, most_panels)
        # Spread over all rows, since the first ones share their first labels.
        self._shown = [index * (total - 1) // max(count - 1, 1) for index in range(count)]
        self._marks = Marks([y for index in self._shown for y in witness.rows[index]])
        self._notes = list(filter(None, [self._chart.distortion]))
        self._regions = self._shaded(about)
        self.scene = Scene(is_elided=count < total)
        self._add_panels()
        self._add_key()
        if count < total:
            self._notes.insert(0, f"{count} of the {total:,} labellings are shown.")
        if self.scene.regions:
            self._notes.append("The shading is sampled, and may miss what is very thin.")
        self.scene.with_caption(*self._notes)

    def _shaded(self, about: Mapping[str, Any]) -> dict[int, Regions]:
        """All panels or none, lest a blank one be taken for an empty concept."""
        if "label" not in about or not self._marks.are_shapes:
            return {}
        try:
            with time_share(_SHADING_SHARE):
                shader = Shader(about, self._witness, self._chart, _MARGIN)
                return {index: shader.regions(index, self._marks.is_shaded) for index in self._shown}
        except Undecided:
            self._notes.append("There was no time to shade the concepts.")
        except (InputError, ArithmeticError):  # A certificate's summary is unchecked.
            pass
        return {}

    def _frame(self, x: float, y: float, scale: float = 1) -> Item:
        """The box that is centred here or, for points on the line, the line."""
        width, height = (scale * (side + 2 * _MARGIN) for side in self._chart.size)
        return (
            Item(RULE, (), width, 0.5, x, y) if self._is_line else Item(marks.FRAME, (), width, height, x, y)
        )

    def _at(self, frame: Item, place: tuple[float, float], scale: float = 1) -> tuple[float, float]:
        x, y = (scale * (at - side / 2) for at, side in zip(place, self._chart.size))
        return frame.x + x, frame.y - y * (_LINE_MARGIN / _MARGIN if self._is_line else 1)

    def _add_panels(self) -> None:
        tuples, size = Tuples.for_names(self._witness.concepts), self._frame(0, 0)
        names = [Item.around(marks.CONCEPT, tuples.shown(self._witness.concepts[i])) for i in self._shown]
        widest = max(name.width for name in names)
        has_names = widest <= _WIDEST_CONCEPT * size.width and any(self._witness.concepts)
        if has_names:
            self._notes.append(f"Below each panel is its concept {tuples.heading}".strip() + ".")
        tall = 2 * _LINE_MARGIN if self._is_line else size.height
        width, height = max(size.width, widest * has_names) + _GAP, tall + names[0].height * has_names + _GAP
        columns = _columns(len(names), width / height)
        for turn, (index, name) in enumerate(zip(self._shown, names)):
            frame = self._frame(turn % columns * width, turn // columns * height)
            for label, loops in self._regions.get(index, {}).items():
                moved = [[self._at(frame, place) for place in loop] for loop in loops]
                self.scene.regions.append(Region(self._marks.tint(label), moved))
            self.scene.items.append(frame)
            for label, place in zip(self._witness.rows[index], self._places):
                self.scene.items.append(_moved(self._marks.mark(label), *self._at(frame, place)))
            self.scene.items += [_moved(name, frame.x, frame.y + (tall + name.height) / 2)] * has_names

    def _add_key(self) -> None:
        """Above the panels: the points with their coordinates, and beside them what the marks mean."""
        items, tuples = self.scene.items, Tuples.for_names(self._witness.instances)
        texts = [tuples.shown(x).rpartition("=")[2] for x in self._witness.instances]
        variables = tuples.heading or next(iter(assignment(self._witness.instances[0])))
        frame = self._frame(0, 0, _KEY_SCALE)
        dots = [Item(marks.DOT, (), 3.5, 3.5, *self._at(frame, p, _KEY_SCALE)) for p in self._places]
        tags, crowding = _tags(frame, dots, texts)
        listed = [f"the points {variables}"]
        if crowding:
            # The letters run from left to right.
            order = sorted(range(len(dots)), key=self._places.__getitem__)
            tags, _ = _tags(frame, [dots[i] for i in order], ascii_uppercase)
            lines = (f"{letter} = {texts[i]}" for letter, i in zip(ascii_uppercase, order))
            listed += [part for line in lines for part in wrap(line, _LONGEST_LINE)]
        rows: list[tuple[list[Item], str]] = [*(([], line) for line in listed), *self._legend()]
        key, left = [frame, *dots, *tags], max(item.right for item in (frame, *tags)) + 2 * _GAP
        for turn, (samples, words) in enumerate(rows):
            text, y = Item.around(marks.LEGEND, words), _LEGEND_ROW * (turn - (len(rows) - 1) / 2)
            key += [_moved(sample, left + _SWATCH[0] / 2, y) for sample in samples]
            key.append(_moved(text, left + (_SWATCH[0] + 4) * bool(samples) + text.width / 2, y))
        across = _middle(items) - _middle(key)
        down = min(item.top for item in items) - max(item.bottom for item in key) - 2.5 * _GAP
        items += [_moved(item, item.x + across, item.y + down) for item in key]

    def _legend(self) -> Iterator[tuple[list[Item], str]]:
        shaded = {label for regions in self._regions.values() for label in regions}
        for label in self._marks.explained:
            swatch = [Item(self._marks.tint(label), (), *_SWATCH)] if label in shaded - {None} else []
            words = "undefined" if label is None else f"label {shortened(label, 24)}"
            yield [*swatch, self._marks.mark(label)], words
        if None in shaded:
            yield [Item(self._marks.tint(None), (), *_SWATCH)], "no label, or another"


def _moved(item: Item, x: float, y: float) -> Item:
    item.x, item.y = x, y
    return item


def _middle(items: Sequence[Item]) -> float:
    return (min(item.left for item in items) + max(item.right for item in items)) / 2


def _columns(count: int, aspect: float) -> int:
    """A power of two, so that the labellings of a shattered set line up, for about a slide's shape."""
    return min(count, 1 << max(round(math.log2(2 * count / aspect) / 2 - 0.15), 0))


def _tags(frame: Item, dots: Sequence[Item], texts: Sequence[str]) -> tuple[list[Item], float]:
    """Each dot's text, on the side where it covers least; and how crowded they are, which is 0 if all fit."""

    def shared(a: Item, b: Item) -> float:
        across = min(a.right, b.right) - max(a.left, b.left)
        return max(across, 0) * max(min(a.bottom, b.bottom) - max(a.top, b.top), 0)

    def cost(dot: Item, tag: Item) -> float:
        astride = 0 if frame.style is RULE else max(tag.width * tag.height - shared(tag, frame) - 1e-6, 0)
        # Beside another dot, it could be taken for that one's.
        halos = [Item(other.style, (), 14, 10, other.x, other.y) for other in dots if other is not dot]
        return astride + sum(shared(tag, other) for other in halos + 4 * tags)

    tags: list[Item] = []
    crowding = 0.0
    for dot, text in zip(dots, texts):
        size = Item.around(marks.TAG, text)
        sides = [(0, 1), (0, -1), (1, 0), (-1, 0), *product((1, -1), repeat=2)][
            : 2 if frame.style is RULE else 8
        ]
        offsets = ((x * (size.width / 2 + 2.5), y * (size.height / 2 + 2.5)) for x, y in sides)
        best = min(
            (_moved(Item.around(marks.TAG, text), dot.x + x, dot.y + y) for x, y in offsets),
            key=partial(cost, dot),
        )
        crowding += cost(dot, best) + max(size.width - frame.width / 2, 0)
        tags.append(best)
    return tags, crowding
