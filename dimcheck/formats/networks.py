"""Graphs in graph6, GML and GraphML, read by networkx."""

from __future__ import annotations

import re
from itertools import chain
from typing import Any

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.graphs import class_of_graph
from dimcheck.formats.members import Members
from dimcheck.formats.options import Options
from dimcheck.formats.source import through_library
from dimcheck.tables.coded_table import Parts


def _require_one(graphs: int) -> None:
    if graphs != 1:
        raise InputError(f"it holds {graphs:,} graphs, and a class is one")


def _graph(text: str, format: str) -> Any:
    with through_library("networkx", format) as networkx:
        if format == "graph6":
            lines = text.split()
            _require_one(len(lines))
            return networkx.from_graph6_bytes(lines[0].encode("ascii"))
        if format == "graphml":
            # networkx would take the first graph, and pass over those nested in a node.
            _require_one(
                len(re.findall(r"<(?:\w+:)?graph[\s>/]", re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)))
            )
            # Attributes mean nothing here, so none may fail to convert.
            return networkx.parse_graphml(re.sub(r'attr\.type="\w*"', 'attr.type="string"', text.lstrip()))
        # Public files repeat edges, which networkx allows only in a multigraph.
        text = re.sub(r"(?m)^[ \t]*multigraph\s+\d", "", text)
        graph = networkx.parse_gml(
            re.sub(r"(?m)^[ \t]*graph\s*\[", "graph [ multigraph 1", text, count=1), label=None
        )
        labels = {vertex: str(label) for vertex, label in graph.nodes(data="label") if label is not None}
        return networkx.relabel_nodes(graph, labels) if len(set(labels.values())) == len(graph) else graph


def read(text: str, options: Options) -> Parts:
    graph, members = _graph(text, options.format), Members()
    members.add(list(map(str, graph)))
    columns, vertices = members.finish(merges_spellings=False)
    column_of = dict(zip(graph, columns.tolist()))
    if len(vertices) < len(graph):
        raise InputError("two vertices have the same name")
    ends = np.fromiter(map(column_of.__getitem__, chain.from_iterable(graph.edges())), np.int32)
    return class_of_graph(ends, vertices, options, graph.is_directed())
