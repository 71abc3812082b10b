"""Where everything stands in the picture of a witness. All formats share it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from typing import Any, cast

from dimcheck.dimensions import kind_named
from dimcheck.dimensions.shape import fork_positions, leaves_below
from dimcheck.errors import InputError
from dimcheck.limits import MAX_PICTURE_LEAVES
from dimcheck.render import scene as styles
from dimcheck.render.grids import excerpt
from dimcheck.render.scene import Item, Link, Scene
from dimcheck.structures.witness import ShatteredSet, Tree, Witness, with_tuples
from dimcheck.tables.point_names import assignment

DEFAULT_MAX_LEAVES = 32
_SIBLING_GAP = 6.0
_LEVEL_GAP = 28.0
_BLOCK_PADDING = 5.0
_TRIANGLE = (22.0, 18.0)
_MOST_NAMED_LABELS = 4
_MOST_SETTLED_LABELS = 32
_SETTLED_CHARACTERS = 14

Contour = list[tuple[float, float]]
"""For each level from a vertex down, how far its subtree reaches to the left and to the right of it."""


def pictured(witness: Witness, kind: str | None, is_set: bool = False) -> Witness:
    """What to show of a witness: a tree that only stands for a shattered set becomes that set's table."""
    with suppress(InputError):  # A plug-in's kind need not be loaded, and a rate is no dimension.
        is_set |= kind is not None and getattr(kind_named(kind), "tree_is_a_set", False)
    # A hand-written tree may name no concepts.
    if not (is_set and isinstance(witness, Tree) and len(witness.shape) == 1 and all(witness.concepts)):
        return witness
    leaves = len(witness.concepts)
    rows = [
        tuple(witness.label_into(leaf >> up) for up in reversed(range(witness.levels)))
        for leaf in range(leaves, 2 * leaves)
    ]
    return ShatteredSet(witness.instances, witness.concepts, tuple(rows))


def lay_out(
    witness: Witness,
    max_leaves: int = DEFAULT_MAX_LEAVES,
    about: Mapping[str, Any] | None = None,
    points: bool | None = None,
) -> Scene:
    """`about` is the class's summary. Unless `points` says otherwise, what can be drawn as points is."""
    if not 2 <= max_leaves <= MAX_PICTURE_LEAVES:
        raise InputError(f"a picture shows from 2 to {MAX_PICTURE_LEAVES} leaves in full, not {max_leaves}")
    if points is not False and is_on_points(witness, about or {}):
        from dimcheck.render.panels import lay_out_panels

        return lay_out_panels(cast(ShatteredSet, witness), about or {}, max_leaves)
    if points:
        raise InputError(
            "--points needs a set of up to 26 instances, each with one or two numeric coordinates"
        )
    witness, legend = with_tuples(witness)
    if isinstance(witness, Tree):
        scene = _TreeLayout(witness, max_leaves).scene
    else:
        scene = _table(*excerpt(*witness.as_table(), max_leaves), isinstance(witness, ShatteredSet))
    return scene.with_caption(*legend).fit()


def is_on_points(witness: Witness, about: Mapping[str, Any]) -> bool:
    if not isinstance(witness, ShatteredSet) or not all(map(assignment, witness.instances)):
        return False
    from dimcheck.render.panels import coordinates  # Slow to import, and a table's witness needs none.

    return bool(coordinates(witness, about))


@dataclass
class _Vertex:
    body: Item
    above: Item | None = None
    below: Item | None = None
    edge_label: Item | None = None
    spread: float = 0
    """The distance to each child, or 0 if none is shown."""
    block: tuple[float, float, int] | None = None
    """For the top fork of a boxed node: the box's left and right, and how many levels it holds."""

    @property
    def width(self) -> float:
        return max(item.width for item in (self.body, self.above, self.below, self.edge_label) if item)


class _TreeLayout:
    """Each parent is centred over its children, which stand as close as their subtrees allow.

    A tree with too many leaves shows its top levels and its first path, with triangles for the rest.
    """

    def __init__(self, tree: Tree, max_leaves: int) -> None:
        self._tree = tree
        whole = len(tree.concepts) <= max_leaves
        self._full_levels = tree.levels if whole else max(1, max_leaves.bit_length() - 3)
        self._block_sizes = dict(zip(accumulate(tree.shape, initial=0), tree.shape))
        self._boxed = any(size > 1 for size in tree.shape)
        self._turn_of = {instance: turn for turn, instance in enumerate(tree.sequence)}
        forks = [fork for fork in self._shown(1) if self._is_open(fork)]
        self._by_name = all(len(self._settled_elsewhere(fork)) <= _MOST_NAMED_LABELS for fork in forks)
        self._vertices = {vertex: self._vertex(vertex) for vertex in self._shown(1)}
        self.scene = Scene(is_elided=not whole)
        self._measure(1)
        self._level_y = self._level_heights()
        self._place(1, 0)
        self._add_caption()

    def _is_open(self, vertex: int) -> bool:
        level = vertex.bit_length() - 1
        return level < self._tree.levels and (level < self._full_levels or vertex == 1 << level)

    def _shown(self, vertex: int) -> list[int]:
        if not self._is_open(vertex):
            return [vertex]
        return [vertex, *self._shown(2 * vertex), *self._shown(2 * vertex + 1)]

    def _vertex(self, vertex: int) -> _Vertex:
        tree, leaves = self._tree, leaves_below(vertex, self._tree.levels)
        if self._is_open(vertex):
            shown = _Vertex(Item.around(styles.FORK, tree.instance_at(vertex)), self._settled_note(vertex))
            shown.body.width = max(shown.body.width, shown.body.height)
        elif len(leaves) > 1:
            count = Item.around(styles.NOTE, f"{len(leaves):,} leaves")
            shown = _Vertex(Item(styles.ELIDED, (), *_TRIANGLE), below=count)
        elif name := tree.concepts[leaves.start]:
            shown = _Vertex(Item.around(styles.LEAF, name))
        else:
            shown = _Vertex(Item(styles.LEAF, (), 7, 7))
        shown.edge_label = Item.around(styles.EDGE_LABEL, tree.label_into(vertex)) if vertex > 1 else None
        return shown

    def _settled_elsewhere(self, fork: int) -> list[int]:
        """The turns before a node's own that are not on its path. Its leaves agree there all the same."""
        tree = self._tree
        if tree.rows is None or fork.bit_length() - 1 not in self._block_sizes:
            return []
        own, *on_path = (self._turn(fork >> up) for up in range(fork.bit_length()))
        return [turn for turn in range(own) if turn not in on_path]

    def _turn(self, fork: int) -> int:
        if self._tree.order is None:
            return fork_positions(self._tree.shape)[fork]
        return self._turn_of.get(self._tree.instance_at(fork), 0)

    def _settled_note(self, fork: int) -> Item | None:
        turns, tree = self._settled_elsewhere(fork), self._tree
        if not turns or tree.rows is None:
            return None
        row = tree.rows[leaves_below(fork, tree.levels).start]
        if self._by_name:
            return Item.around(styles.SETTLED, *(f"{tree.sequence[turn]} = {row[turn]}" for turn in turns))
        words = _cut([str(label) for label in row[: self._turn(fork)]])
        return Item.around(styles.SETTLED, *_wrapped(words, " ", _SETTLED_CHARACTERS))

    def _measure(self, vertex: int) -> Contour:
        shown = self._vertices[vertex]
        contour = [(-shown.width / 2, shown.width / 2)]
        if not self._is_open(vertex):
            return contour
        left, right = self._measure(2 * vertex), self._measure(2 * vertex + 1)
        # The two labels sit half way along their edges, so half as far apart as the children.
        labels = [self._vertices[child].edge_label for child in (2 * vertex, 2 * vertex + 1)]
        for_labels = sum(label.width for label in labels if label) + 4
        shown.spread = max(for_labels, max(a[1] - b[0] for a, b in zip(left, right)) + _SIBLING_GAP) / 2
        for a, b in zip_longest(left, right):
            ends = [end - shown.spread for end in a or ()] + [end + shown.spread for end in b or ()]
            contour.append((min(ends), max(ends)))
        if self._boxed and (size := self._block_sizes.get(vertex.bit_length() - 1)):
            size = min(size, len(contour))
            ends = [end for level in contour[:size] for end in level]
            shown.block = (min(ends) - _BLOCK_PADDING, max(ends) + _BLOCK_PADDING, size)
            contour[:size] = [shown.block[:2]] * size
        return contour

    def _level_heights(self) -> list[tuple[float, float, float]]:
        """For each level, the y of its top, of the top of its vertices' bodies, and of its bottom."""
        heights, y = [], 0.0
        for level in range(max(self._vertices).bit_length()):
            row = [shown for vertex, shown in self._vertices.items() if vertex.bit_length() == level + 1]
            start = y + max(shown.above.height if shown.above else 0 for shown in row)
            end = start + max(shown.body.height + (shown.below.height if shown.below else 0) for shown in row)
            heights.append((y, start, end))
            if self._leaves_a_box(level):
                y = end + _BLOCK_PADDING + _LEVEL_GAP
            else:
                y = start + min(shown.body.height for shown in row) + _LEVEL_GAP
        return heights

    def _place(self, vertex: int, x: float) -> Item:
        """Adds a subtree to the scene, and returns the item at which the edge into it ends."""
        shown, level = self._vertices[vertex], vertex.bit_length() - 1
        body, (level_top, start, level_bottom) = shown.body, self._level_y[level]
        body.x, body.y = x, start + body.height / 2
        self.scene.items.append(body)
        for note, side in ((shown.above, -1), (shown.below, 1)):
            if note:
                note.x, note.y = x, body.y + side * (body.height + note.height) / 2
                self.scene.items.append(note)
        if shown.block:
            left, right, size = shown.block
            top, bottom = level_top - _BLOCK_PADDING, self._level_y[level + size - 1][2] + _BLOCK_PADDING
            centre = x + (left + right) / 2, (top + bottom) / 2
            self.scene.items.append(Item(styles.BLOCK, (), right - left, bottom - top, *centre))
        if shown.spread:
            next_top = self._level_y[level + 1][0]
            clear_of_box = level_bottom + _BLOCK_PADDING if self._leaves_a_box(level) else body.bottom
            along = ((clear_of_box + next_top) / 2 - body.bottom) / (next_top - body.bottom)
            for child, offset in ((2 * vertex, -shown.spread), (2 * vertex + 1, shown.spread)):
                self.scene.links.append(Link(body, self._place(child, x + offset)))
                if label := self._vertices[child].edge_label:
                    label.x, label.y = x + offset * along, body.bottom + (next_top - body.bottom) * along
                    self.scene.items.append(label)
        entry = shown.above or body
        if (stem := entry.top - level_top) > 1:
            # Taller notes beside it push this vertex down. Its edge ends level with theirs, and drops.
            entry = Item(styles.RULE, (), styles.LINE_WIDTH, stem, x, level_top + stem / 2)
            self.scene.items.append(entry)
        return entry

    def _leaves_a_box(self, level: int) -> bool:
        return self._boxed and (level + 1 in self._block_sizes or level + 1 == self._tree.levels)

    def _add_caption(self) -> None:
        tree, items = self._tree, self.scene.items
        if tree.order is None and self._by_name:
            return
        words = _cut(list(tree.sequence))
        words[:1] = [("order: " if self._by_name else "settled labels, in the order ") + "".join(words[:1])]
        left, right = min(item.left for item in items), max(item.right for item in items)
        caption = Item.around(styles.NOTE, *_wrapped(words, ", ", max(40, int((right - left) / 5))))
        caption.x, caption.y = (left + right) / 2, self._level_y[-1][2] + 8 + caption.height / 2
        items.append(caption)


def _cut(words: list[str]) -> list[str]:
    return words if len(words) <= _MOST_SETTLED_LABELS else [*words[: _MOST_SETTLED_LABELS - 1], "..."]


def _wrapped(words: list[str], separator: str, width: int) -> list[str]:
    lines = words[:1]
    for word in words[1:]:
        if len(lines[-1] + separator + word) <= width:
            lines[-1] += separator + word
        else:
            lines[-1:] = [lines[-1] + separator.rstrip(), word]
    return lines


def _table(texts: list[list[str]], rest: str, is_shaded: bool) -> Scene:
    """In a table of labels, a cell is shaded where it differs from the first concept's."""
    header, *rows = texts
    grid = [[Item.around(styles.CELL, name) for name in header]]
    for name, *row in rows:
        marks = [
            styles.MARKED_CELL if is_shaded and a != b else styles.CELL for a, b in zip(row, rows[0][1:])
        ]
        grid.append([Item.around(styles.CELL, name), *map(Item.around, marks, row)])
    widths, height = [max(cell.width for cell in column) for column in zip(*grid)], grid[0][0].height
    for r, cells in enumerate(grid):
        for cell, right, width in zip(cells, accumulate(widths), widths):
            cell.x, cell.y, cell.width = right - width / 2, (r + 0.5) * height, width
    items, centre = [cell for cells in grid for cell in cells], sum(widths) / 2
    for r, thickness in ((0, 0.8), (1, 0.4), (len(grid), 0.8)):
        items.append(Item(styles.RULE, (), sum(widths), thickness, centre, r * height))
    if rest:
        items.append(Item.around(styles.NOTE, rest))
        items[-1].x, items[-1].y = centre, (len(grid) + 0.6) * height
    return Scene(items, is_elided=bool(rest))
