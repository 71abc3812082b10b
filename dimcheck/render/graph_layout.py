"""Where everything stands in the picture of a one-inclusion graph.

Distances on the page follow those in the graph (stress majorization). Of several starts, the one is kept in
which the fewest lines cross, or pass under a vertex that is not theirs.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.render import scene as styles
from dimcheck.render.grids import shortened
from dimcheck.render.scene import Item, Link, Scene
from dimcheck.structures.one_inclusion import OneInclusionGraph
from dimcheck.tables.point_names import Tuples

_Floats = NDArray[np.float64]
_Pairs = NDArray[np.intp]

_LONGEST_NAME = 24
_STEPS = 120
_MOST_STARTS = 12
_PAIRS_FOR_ALL_STARTS = 200_000
_GAP = 5.0
_PART_GAP = 16.0
_LEAST_WIDTH = 320.0
_LEAST_NODES_IN_A_ROW = 6
_PLACES_FOR_A_LABEL = np.array([0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74])
_GROWTH, _MOST_GROWTHS = 1.12, 12


def lay_out_graph(graph: OneInclusionGraph) -> Scene:
    """An edge of two concepts is a line with a label. A larger one is a label with a line to each concept."""
    concepts, instances = Tuples.for_names(graph.concepts), Tuples.for_names(e.instance for e in graph.edges)
    vertices = {h: _vertex(concepts.shown(h), row) for h, row in zip(graph.concepts, _spelt_rows(graph))}
    scene, labels = Scene(list(vertices.values())), {}
    for edge in graph.edges:
        ends = [vertices[concept] for concept in edge.concepts]
        name = shortened(instances.shown(edge.instance), _LONGEST_NAME)
        if len(ends) == 2:
            scene.links.append(Link(ends[0], ends[1], is_centred=True))
            labels[scene.links[-1]] = Item.around(styles.EDGE_LABEL, name)
        else:
            scene.items.append(Item.around(styles.JUNCTION, name))
            scene.links += [Link(scene.items[-1], end, is_centred=True) for end in ends]
    _pack([_placed(nodes, links, labels) for nodes, links in _components(scene)])
    scene.items += labels.values()
    return scene.with_caption(*instances.legend("instance"), *concepts.legend("concept")).fit()


def _spelt_rows(graph: OneInclusionGraph) -> list[str]:
    """Each concept's labels, if all fit in a vertex."""
    cells = [[shortened(label) for label in row] for row in graph.rows or ()]
    separator = " " * any(cell not in ("0", "1", "*") for row in cells for cell in row)
    rows = list(map(separator.join, cells))
    return rows if rows and max(map(len, rows)) <= _LONGEST_NAME else [""] * len(graph.concepts)


def _vertex(name: str, row: str) -> Item:
    return Item.around(styles.VERTEX, shortened(name, _LONGEST_NAME), *[row] * bool(row))


def _components(scene: Scene) -> Iterator[tuple[list[Item], list[Link]]]:
    part_of = {item: [item] for item in scene.items}
    for a, b, _ in scene.links:
        if (kept := part_of[a]) is not (merged := part_of[b]):
            kept += merged
            part_of.update(dict.fromkeys(merged, kept))
    for part in {id(part): part for part in part_of.values()}.values():
        yield part, [link for link in scene.links if part_of[link.first] is part]


def _placed(nodes: list[Item], links: list[Link], labels: dict[Link, Item]) -> list[Item]:
    """One component with its labels, spread until no two boxes overlap, if a few steps achieve that."""
    if not links:
        return nodes
    index = {node: i for i, node in enumerate(nodes)}
    pairs = np.array([[index[a], index[b]] for a, b, _ in links])
    is_labelled = np.array([link in labels for link in links])
    items = [*nodes, *(labels[link] for link in links if link in labels)]
    sizes = np.array([[item.width, item.height] for item in items]) + _GAP
    reach = float(np.hypot(*sizes[: len(nodes)].max(axis=0)))
    unit = reach + max((sizes[len(nodes) :, 0]), default=reach / 2)
    points = unit * _best_drawing(len(nodes), pairs, np.where(is_labelled, 1, 0.8), reach / unit / 2)
    for _ in range(_MOST_GROWTHS):
        if not any(overlaps for _, overlaps in _boxes(points, pairs[is_labelled], sizes)):
            break
        points = points * _GROWTH
    for item, (centre, _) in zip(items, _boxes(points, pairs[is_labelled], sizes)):
        item.x, item.y = centre.tolist()
    return items


def _best_drawing(count: int, pairs: _Pairs, lengths: _Floats, radius: float) -> _Floats:
    """A point for each node, which needs this radius free. A line is about as long as `lengths` says."""
    distances = np.where(np.eye(count), 0, np.inf)
    distances[pairs[:, 0], pairs[:, 1]] = distances[pairs[:, 1], pairs[:, 0]] = lengths
    for via in range(count):
        check_time()
        np.minimum(distances, distances[:, via, None] + distances[via], out=distances)
    if len(pairs) < count and np.bincount(pairs.ravel()).max() <= 2:
        return _folded_path(distances[distances.max(axis=1).argmax()].argsort().argsort())
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(centring @ distances**2 @ centring / -2)
    axes = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    random = np.random.default_rng(0)
    starts = [axes[:, :2] + random.normal(0, 0.01, (count, 2))]
    for _ in range(min(_MOST_STARTS, _PAIRS_FOR_ALL_STARTS // len(pairs) ** 2)):
        starts.append(axes @ random.normal(size=(count, 2)))
    drawings = [_untangled(_relaxed(start, distances), pairs, radius) for start in starts]
    return min(drawings, key=lambda points: _faults(points, pairs, radius))


def _folded_path(places: NDArray[np.intp]) -> _Floats:
    """A path runs to and fro in rows, as one straight line would soon be wider than a page."""
    width = max(_LEAST_NODES_IN_A_ROW, round(len(places) ** 0.5))
    row, column = np.divmod(places, width)
    return np.stack([np.where(row % 2, width - 1 - column, column), row], axis=1).astype(float)


def _relaxed(points: _Floats, distances: _Floats) -> _Floats:
    """Steps that each lower the stress. Then the longest direction is turned to lie across the page."""
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)  # The 1 pins the centre.
    for _ in range(_STEPS):
        check_time()
        z = points @ [1, 1j]
        pulls = weights * distances / np.abs(z[:, None] - z).clip(1e-9)
        points = inverse @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
    turned: _Floats = points @ np.linalg.svd(points, full_matrices=False)[2].T
    return turned


def _gaps(places: _Floats, lines: _Floats) -> tuple[_Floats, _Floats]:
    """For each place and line, the way from the line's nearest point to the place, and its length."""
    towards, along = places[:, None] - lines[:, 0], lines[:, 1] - lines[:, 0]
    share = ((towards * along).sum(axis=2) / (along**2).sum(axis=1).clip(1e-9)).clip(0, 1)
    offsets = towards - share[..., None] * along
    return offsets, np.hypot(offsets[..., 0], offsets[..., 1])


def _offsets(points: _Floats, pairs: _Pairs) -> tuple[_Floats, _Floats]:
    """The gaps between nodes and lines. A line's own ends do not count."""
    offsets, lengths = _gaps(points, points[pairs])
    lengths[pairs.T, np.arange(len(pairs))] = np.inf
    return offsets, lengths


def _untangled(points: _Floats, pairs: _Pairs, radius: float) -> _Floats:
    """Nudges each node off the nearest line, and spreads the drawing while one is still too close."""
    every = np.arange(len(points))
    for _ in range(min(_STEPS // 2, 10 * _PAIRS_FOR_ALL_STARTS // (len(points) * len(pairs)))):
        check_time()
        offsets, lengths = _offsets(points, pairs)
        nearest = lengths.argmin(axis=1)
        if (gaps := lengths[every, nearest].clip(1e-9, 1.2 * radius)).min() >= radius:
            break
        points = 1.01 * points + offsets[every, nearest] * (0.3 * (1.2 * radius - gaps) / gaps)[:, None]
    return points


def _faults(points: _Floats, pairs: _Pairs, radius: float) -> tuple[int, int, float]:
    """Lines under other nodes, then crossings, then the length of all lines, which is rounded for ties."""
    a, b = (points[ends] @ [1, 1j] for ends in pairs.T)
    sides = [((end - a[:, None]) * (b - a).conj()[:, None]).imag for end in (a, b)]
    parts = sides[0] * sides[1] < -1e-9
    hidden = int((_offsets(points, pairs)[1] < radius).sum())
    return hidden, int((parts & parts.T).sum()), round(float(np.abs(b - a).mean()), 1)


def _boxes(points: _Floats, pairs: _Pairs, sizes: _Floats) -> Iterator[tuple[_Floats, bool]]:
    """The centre of each node and then of each label, and whether its box overlaps an earlier one.

    A label takes the place on its line at which it meets the fewest boxes, and then the fewest other lines.
    """
    centres = np.concatenate([points, np.zeros((len(pairs), 2))])

    def boxes_met(places: _Floats, own: int) -> NDArray[np.intp]:
        met = (2 * np.abs(places[:, None] - centres[:own]) < sizes[own] + sizes[:own]).all(axis=2)
        return np.asarray(met.sum(axis=1))

    for node, point in enumerate(points):
        yield point, bool(boxes_met(point[None], node)[0])
    for line, (a, b) in enumerate(points[pairs]):
        check_time()
        places, own = a + _PLACES_FOR_A_LABEL[:, None] * (b - a), len(points) + line
        boxes = boxes_met(places, own)
        lines = (_gaps(places, points[pairs])[1] < sizes[own].max() / 2).sum(axis=1)
        best = np.lexsort((lines, boxes))[0]
        centres[own] = places[best]
        yield places[best], bool(boxes[best])


def _pack(parts: list[list[Item]]) -> None:
    """Sets the components in rows, the tallest first."""
    boxes = sorted((Scene(part).fit() for part in parts), key=lambda box: -round(box.height))
    area = sum((box.width + _PART_GAP) * (box.height + _PART_GAP) for box in boxes)
    width, x, top, bottom = max(_LEAST_WIDTH, 1.3 * area**0.5, *(box.width for box in boxes)), 0.0, 0.0, 0.0
    for box in boxes:
        if x + box.width > width:
            x, top = 0.0, bottom + _PART_GAP
        for item in box.items:
            item.x, item.y = item.x + x, item.y + top
        x, bottom = x + box.width + _PART_GAP, max(bottom, top + box.height)
