"""A picture as boxes of text, straight links and shaded regions, in points, with y growing downwards."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dimcheck.render.text import printable

INK = "222222"
POINTS_PER_INCH = 72
LINE_WIDTH = 0.6
CORNER_RADIUS = 4.0
_LINE_SPACING = 1.25
_MARGIN = 4.0


@dataclass(frozen=True)
class Style:
    """Colours are RRGGBB. They differ in lightness too, so that a picture prints in grey."""

    name: str
    font_size: float = 10
    ink: str = INK
    fill: str | None = None
    outline: str | None = None
    form: Literal["square", "rounded", "triangle", "diamond", "circle"] = "square"
    padding: tuple[float, float] = (4, 2)
    behind: bool = False
    """Whether links pass over it."""
    flush_left: bool = False

    @property
    def is_painted(self) -> bool:
        return bool(self.fill or self.outline)


FORK = Style("fork", fill="FFFFFF", outline=INK, form="rounded", padding=(5, 2.5))
LEAF = Style("leaf", 9, fill="F2F2F2", outline="999999", padding=(3, 2))
EDGE_LABEL = Style("edge", 8, fill="FFFFFF", form="rounded", padding=(2, 0.5))
SETTLED = Style("settled", 7, "7A3E00", "FFF3DC", padding=(3, 1.5))
BLOCK = Style("block", fill="EAF1FA", outline="5B84B1", form="rounded", behind=True)
ELIDED = Style("elided", fill="F2F2F2", outline="999999", form="triangle")
NOTE = Style("note", 7, "555555", padding=(1, 1))
CELL = Style("cell", padding=(6, 1.5))
MARKED_CELL = Style("marked", fill="D5E3F5", padding=(6, 1.5))
VERTEX = Style("vertex", 9, fill="F2F2F2", outline=INK, form="rounded", padding=(4, 2))
JUNCTION = Style("junction", 8, fill="D5E3F5", outline="5B84B1", form="rounded", padding=(3, 1))
RULE = Style("rule", fill=INK)


@dataclass(eq=False)
class Item:
    """A shape centred on (x, y), with lines of text."""

    style: Style
    lines: tuple[str, ...]
    width: float
    height: float
    x: float = 0
    y: float = 0

    @classmethod
    def around(cls, style: Style, *texts: object) -> Item:
        lines = tuple(map(printable, texts))
        width = max(sum(map(_advance, line)) for line in lines) * style.font_size
        height = len(lines) * style.font_size * _LINE_SPACING
        return cls(style, lines, width + 2 * style.padding[0], height + 2 * style.padding[1])

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        return self.x + self.width / 2

    @property
    def top(self) -> float:
        return self.y - self.height / 2

    @property
    def bottom(self) -> float:
        return self.y + self.height / 2

    @property
    def polygon(self) -> list[tuple[float, float]]:
        """The corners of a triangle or a diamond. Other forms have none."""
        if self.style.form == "diamond":
            return [(self.x, self.top), (self.right, self.y), (self.x, self.bottom), (self.left, self.y)]
        triangle = [(self.x, self.top), (self.right, self.bottom), (self.left, self.bottom)]
        return triangle if self.style.form == "triangle" else []

    @property
    def text_x(self) -> float:
        return self.left if self.style.flush_left else self.x

    def baselines(self) -> Iterator[tuple[float, str]]:
        size = self.style.font_size
        for index, line in enumerate(self.lines):
            if line:
                yield self.y + size * (0.33 + _LINE_SPACING * (index - (len(self.lines) - 1) / 2)), line


def _advance(character: str) -> float:
    """A width in ems that the usual fonts do not exceed by much; no font is at hand to ask."""
    if unicodedata.combining(character):
        return 0
    if character in "mwMW@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in "ijlfrtI.,:;!|'()[]/\\ ":
        return 0.38
    return 0.8 if character.isupper() or character in "<=>+&#~^" else 0.63


class Link(NamedTuple):
    """A line from the bottom of one item to the top of another, or else between their centres."""

    first: Item
    second: Item
    is_centred: bool = False

    @property
    def ends(self) -> tuple[tuple[float, float], tuple[float, float]]:
        a, b = self.first, self.second
        return ((a.x, a.y), (b.x, b.y)) if self.is_centred else ((a.x, a.bottom), (b.x, b.top))


class Region(NamedTuple):
    """An area under all else, within closed loops. That of a hole runs the other way round."""

    style: Style
    loops: list[list[tuple[float, float]]]


@dataclass
class Scene:
    items: list[Item] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    width: float = 0
    height: float = 0
    is_elided: bool = False
    """Whether part of the subject is left out."""
    regions: list[Region] = field(default_factory=list)

    def with_caption(self, *lines: str) -> Scene:
        """Adds the lines below all else."""
        if lines:
            caption = Item.around(NOTE, *lines)
            caption.x = (min(item.left for item in self.items) + max(item.right for item in self.items)) / 2
            caption.y = max(item.bottom for item in self.items) + 6 + caption.height / 2
            self.items.append(caption)
        return self

    def fit(self) -> Scene:
        """Moves the picture to the top left corner, and sets its size."""
        left, top = min(item.left for item in self.items), min(item.top for item in self.items)
        for item in self.items:
            item.x += _MARGIN - left
            item.y += _MARGIN - top
        for loop in (loop for region in self.regions for loop in region.loops):
            loop[:] = [(x + _MARGIN - left, y + _MARGIN - top) for x, y in loop]
        self.width = max(item.right for item in self.items) + _MARGIN
        self.height = max(item.bottom for item in self.items) + _MARGIN
        return self

    def in_painting_order(self) -> Iterator[Item | Link]:
        yield from (item for item in self.items if item.style.behind)
        yield from self.links
        yield from (item for item in self.items if not item.style.behind)
