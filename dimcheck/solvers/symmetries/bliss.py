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


def maps_onto_last(families: list[list[Graph]]) -> list[list[list[int]]]:
    """For each family, an isomorphism from each other graph to its last. It stops where there is none."""
    maps: list[list[list[int]]] = []
    for *graphs, last in families:
        target = _built(last)
        maps.append([])
        for graph in graphs:
            is_found, image, _ = _built(graph).isomorphic_bliss(
                target, return_mapping_12=True, color1=graph.colours, color2=last.colours
            )
            if not is_found:
                return maps
            maps[-1].append(image[: graph.points])
    return maps
