"""The calls to igraph. They take no time limit, so they run in a child process, which needs no numpy."""

from __future__ import annotations

import sys
from array import array
from typing import Any, NamedTuple


class Graph(NamedTuple):
    colours: list[int]
    ends: bytes
    """Two 32-bit vertices for each edge."""
    points: int
    """Only the first so many vertices are of interest."""


def _built(graph: Graph) -> Any:
    # igraph would take longer to import its plotting library than to answer.
    sys.modules.setdefault("matplotlib", None)  # type: ignore[arg-type]
    import igraph

    ends = array("i", graph.ends)
    return igraph.Graph(len(graph.colours), list(zip(ends[::2], ends[1::2])))


def automorphisms(graph: Graph) -> list[list[int]]:
    """Generators of the graph's group."""
    return [image[: graph.points] for image in _built(graph).automorphism_group("fsm", graph.colours)]


def isomorphisms(graphs: list[Graph], target: Graph) -> list[list[int]] | None:
    """A map from each graph onto the target, if all have one."""
    goal, images = _built(target), []
    for graph in graphs:
        is_found, image, _ = _built(graph).isomorphic_bliss(
            goal, return_mapping_12=True, color1=graph.colours, color2=target.colours
        )
        if not is_found:
            return None
        images.append(image[: graph.points])
    return images
