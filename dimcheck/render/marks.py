"""How a point shows its label. Marks differ in shape and in fill, so that no reader needs the colours."""

from __future__ import annotations

from collections.abc import Iterable

from dimcheck.model.exact import Label
from dimcheck.render.grids import shortened
from dimcheck.render.scene import INK, Item, Style

FRAME = Style("frame", outline="999999")
DOT = Style("dot", fill=INK, form="circle")
TAG = Style("tag", 8, padding=(0.5, 0))
LEGEND = Style("legend", 8, padding=(0, 0), flush_left=True)
CONCEPT = Style("concept", 6, "555555", padding=(0, 1.5))
_WRITTEN = Style("written", 6, fill="FFFFFF", outline=INK, padding=(1, 0))
_UNDEFINED = Style("undefined", 10)
_NO_LABEL = Style("nolabel", fill="E6E6E6", outline="BBBBBB")
# A mark, its size, and the tint of its label's region. The first label is the background.
_SHAPES = [
    (Style("hollow", fill="FFFFFF", outline=INK), 5.0, None),
    (Style("solid", fill="17406D", outline="17406D", form="circle"), 6.0, ("D5E3F5", "5B84B1")),
    (Style("peak", fill="E69F00", outline=INK, form="triangle"), 6.5, ("FCEBC8", "C99A3C")),
    (Style("gem", fill="00614A", outline="00614A", form="diamond"), 7.0, ("CDEBDD", "4E9C80")),
    (Style("ring", fill="F3D9E8", outline=INK, form="circle"), 6.0, ("F8E8F1", "B87C9E")),
    (Style("brick", fill="8C2D04", outline="8C2D04"), 5.0, ("F3D3C4", "B8704F")),
]


class Marks:
    """A shape for each of a few labels. Of more labels, each is written at its points."""

    def __init__(self, labels: Iterable[Label | None]) -> None:
        given = set(labels)
        defined = sorted((y for y in given if y is not None), key=lambda y: (isinstance(y, str), y))
        self._rank = {y: y == 1 if given <= {0, 1, None} else rank for rank, y in enumerate(defined)}
        self.are_shapes = len(defined) <= len(_SHAPES)
        self.explained: list[Label | None] = [*defined * self.are_shapes, *[None] * (None in given)]
        """The labels whose marks need a legend."""

    def mark(self, label: Label | None) -> Item:
        if label is None:
            return Item(_UNDEFINED, ("\N{MULTIPLICATION SIGN}",), 6, 6)
        if not self.are_shapes:
            return Item.around(_WRITTEN, shortened(label, 8))
        style, size, _ = _SHAPES[self._rank[label]]
        return Item(style, (), size, size)

    def is_shaded(self, label: Label | None) -> bool:
        return label is None or self._rank.get(label, 0) > 0

    def tint(self, label: Label | None) -> Style:
        if label is None:
            return _NO_LABEL
        style, _, colours = _SHAPES[self._rank[label]]
        assert colours is not None
        return Style(f"{style.name}tint", fill=colours[0], outline=colours[1])
