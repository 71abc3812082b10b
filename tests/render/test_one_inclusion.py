"""The one-inclusion graph, and its picture."""

from itertools import combinations, product
from xml.etree import ElementTree

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck import ConceptClass
from dimcheck.api.drawing import one_inclusion_graph
from dimcheck.render.graph_layout import lay_out_graph


def test_the_edges_are_those_of_the_definition():
    sizes = set()
    for seed in range(120):
        rows = brute.random_rows(seed, 25, 4)
        expected = set()
        for (i, g), (j, h) in combinations(enumerate(rows), 2):
            x, *more = (x for x in range(len(g)) if g[x] != h[x])
            if not more and None not in (g[x], h[x]):
                expected.add((f"x{x}", f"h{i}", f"h{j}"))
        edges = one_inclusion_graph(rows).edges
        found = [(edge.instance, *pair) for edge in edges for pair in combinations(edge.concepts, 2)]
        assert sorted(found) == sorted(expected), rows
        sizes |= {len(edge.concepts) for edge in edges}
    assert sizes == {2, 3, 4}


def test_differences_far_apart_are_counted_together():
    rows = np.zeros((3, 9000), int)
    rows[1:, 5] = rows[2, 8500] = 1
    assert one_inclusion_graph(rows).edges == (("x5", ("h0", "h1")), ("x8500", ("h1", "h2")))


@pytest.mark.parametrize(
    "source",
    [
        *["cube:n=4", "intervals:n=6", "thresholds:n=20", "warmuth", "singletons:n=30", "sparse:n=12,k=1"],
        list(product(range(3), repeat=2)),
        [[0]],
    ],
)
def test_no_boxes_overlap_and_no_line_passes_under_a_stranger(source):
    graph = one_inclusion_graph(source)
    scene = lay_out_graph(graph)
    assert len(scene.items) == len(graph.concepts) + len(graph.edges)
    for a, b in combinations(scene.items, 2):
        assert a.right <= b.left or b.right <= a.left or a.bottom <= b.top or b.bottom <= a.top
    for link, vertex in product(scene.links, scene.items[: len(graph.concepts)]):
        xs, ys = np.linspace(*link.ends, 60).T
        is_under = (abs(xs - vertex.x) < vertex.width / 2) & (abs(ys - vertex.y) < vertex.height / 2)
        assert is_under.any() == (vertex in link)


def test_each_label_lies_on_the_edge_that_it_names():
    graph = one_inclusion_graph("intervals:n=4")
    scene = lay_out_graph(graph)
    for edge, link, label in zip(graph.edges, scene.links, scene.items[len(graph.concepts) :], strict=True):
        assert ((link.first.lines[0], link.second.lines[0]), label.lines) == (edge.concepts, (edge.instance,))
        a, b, middle = (complex(item.x, item.y) for item in (link.first, link.second, label))
        assert abs(a - middle) + abs(middle - b) == pytest.approx(abs(a - b))


def test_every_format_from_the_command_line(cli, tmp_path):
    ConceptClass({"<f>": [0, 0], "$g$": [0, 1], "h": [1, 1]}, ["a&b", "c"]).save(path := tmp_path / "c.csv")
    for suffix in ("svg", "pdf", "png", "dot", "tex"):
        run = cli("draw", path, "--one-inclusion", "-o", tmp_path / f"g.{suffix}", "--json")
        assert (run.status, run.json["concepts"], run.json["edges"]) == (0, 3, 2)
    shown = {element.text for element in ElementTree.parse(tmp_path / "g.svg").iterfind("{*}text")}
    assert shown == {"<f>", "$g$", "h", "00", "01", "11", "a&b", "c"}
    dimcheck.draw(dimcheck.load(path), tmp_path / "again.svg")
    assert (tmp_path / "again.svg").read_text() == (tmp_path / "g.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("cube:n=9 --one-inclusion", "at most 256 concepts"),
        ("cube:n=2 --one-inclusion --kind vc", "no kind"),
        ("c.toml --one-inclusion", "needs a table"),
        ("cube:n=2", "--one-inclusion"),
        ("c.toml", "--one-inclusion"),
    ],
)
def test_bad_requests(arguments, cause, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.toml").write_text('instance = { x = "real" }\nconcept = { a = "real" }\nlabel = "x > a"')
    run = cli("draw", *arguments.split(), "-o", "g.svg")
    assert (run.status, run.err.count("\n")) == (2, 1) and cause in run.err
    assert not (tmp_path / "g.svg").exists()


def test_merged_columns_give_no_graph(cli, tmp_path):
    """These two thresholds differ on a whole interval, which is one column of their table."""
    file = tmp_path / "two.toml"
    file.write_text('instance = { x = "real" }\nconcept = { a = "1..2" }\nlabel = "x >= a"')
    run = cli("draw", file, "--one-inclusion", "-o", tmp_path / "graph.svg")
    assert run.status == 2 and "too many to list" in run.err
