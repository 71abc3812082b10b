"""The formats of other programs, as their own libraries write them and as their specifications allow."""

import gzip
import random
import sys
from decimal import Decimal

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from dimcheck import ConceptClass, InputError, load
from dimcheck.tables.cells import SparseCells

PARTIAL = pd.DataFrame({"a": [0, 1, 1], "b": ["red", None, "blue"], "c": [True, False, True]}, list("fgh"))
ROWS = [(0, "red", 1), (1, None, 0), (1, "blue", 1)]
SETS = [(1, 1, 0, 0), (0, 1, 1, 0), (0, 0, 1, 0)]


@pytest.fixture
def read(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, **options)

    return run


def lines_of(graph, first, edge):
    return first.format(len(graph), graph.size()) + "".join(edge.format(u + 1, v + 1) for u, v in graph.edges)


GRAPH_WRITERS = {
    "g6": nx.write_graph6,
    "bare.g6": lambda graph, path: nx.write_graph6(graph, path, header=False),
    "gml": nx.write_gml,
    "graphml": nx.write_graphml,
    "both-ways.graphml": lambda graph, path: nx.write_graphml(graph.to_directed(), path),
    "adjlist": nx.write_adjlist,
    "mtx": lambda graph, path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph), symmetry="symmetric"),
    "dense.mtx": lambda graph, path: scipy.io.mmwrite(path, nx.to_numpy_array(graph), symmetry="symmetric"),
    "col": lambda graph, path: path.write_text(lines_of(graph, "c made up\nc\np edge {} {}\n", "e {} {}\n")),
    "twice.col": lambda graph, path: path.write_text(
        lines_of(graph, "p col {} {}\n", "e {0} {1}\ne {1} {0}\n")
    ),
    "clq": lambda graph, path: path.write_text(lines_of(graph, "p edge {} {}\r\nn 1 7\r\n", "e {} {} 3\r\n")),
    "gr": lambda graph, path: path.write_text(lines_of(graph, "p ds {} {}\n", "{} {}\nc a remark\n")),
    "roads.gr": lambda graph, path: path.write_text(
        lines_of(graph, "p sp {} {}\n", "a {0} {1} 9\na {1} {0} 9\n")
    ),
}


@pytest.mark.parametrize("extension", GRAPH_WRITERS)
def test_graphs_keep_their_edges_and_their_lone_vertices(tmp_path, extension):
    for seed in range(4):
        graph, path = nx.gnp_random_graph(12, 0.15, seed), tmp_path / f"g.{extension}"
        GRAPH_WRITERS[extension](graph, path)
        for is_open in (False, True):
            H = load(path, open=is_open)
            assert H.rows() == ConceptClass(nx.to_numpy_array(graph) + np.eye(12) * (not is_open)).rows()
            assert isinstance(H.cells, SparseCells)


@pytest.mark.parametrize("extension", ["g6", "gml", "graphml", "mtx", "col", "gr"])
@pytest.mark.parametrize(
    ("name", "options"),
    [("g.txt", {}), ("g.csv", {}), ("g.sets", {}), ("g.gz", {"format": "edges", "ignore_weights": True})],
)
def test_a_file_that_announces_its_format_is_read_as_no_other(tmp_path, read, extension, name, options):
    GRAPH_WRITERS[extension](nx.petersen_graph(), path := tmp_path / f"own.{extension}")
    content = gzip.compress(path.read_bytes()) if name == "g.gz" else path.read_bytes()
    assert read(name, content, **options).digest == load(path).digest


def test_gml_with_names_and_a_repeated_edge(read):
    nodes = 'node [ id 0 label "Zoë" ] node [ id 1 label "1.10" ] node [ id 2 label "1.1" ]'
    H = read(
        "g.gml", f'Creator "x"\ngraph\n[\n{nodes}\n' + "edge [ source 0 target 1 ]\n" * 2 + "]\n", open=True
    )
    assert (H.instances, H.rows()) == (("1.1", "1.10", "Zoë"), [(0, 0, 0), (0, 0, 1), (0, 1, 0)])


def test_attributes_in_graphml_need_not_convert(read):
    key = '<key id="k" for="node" attr.name="old" attr.type="boolean"/>'
    graph = '<node id="a"><data key="k"> true </data></node><node id="b"/><edge source="a" target="b"/>'
    assert read("g.graphml", f"<graphml>{key}<graph>{graph}</graph></graphml>").rows() == [(1, 1)]


def test_an_archive_of_arrays_is_no_workbook(tmp_path):
    np.savez(tmp_path / "t.npz", SETS)
    with pytest.raises(InputError, match="archive of numpy arrays"):
        load(tmp_path / "t.npz")


def test_a_directed_graph_is_not_silently_undirected(tmp_path):
    nx.write_graphml(nx.DiGraph([(0, 1), (1, 2)]), path := tmp_path / "g.graphml")
    with pytest.raises(InputError, match="--undirected"):
        load(path)
    assert load(path, undirected=True).rows() == [(1, 1, 0), (1, 1, 1), (0, 1, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "% three nets\n3 4\n1 2\n2 3\n3\n",
        "3 4 1\n7 1 2\n7 2 3\n7 3\n",
        "3 4 10\n1 2\n2 3\n3\n5\n5\n5\n5\n",
        "3 4 11\n7 1 2\n7 2 3\n7 3\n5\n5\n5\n5\n",
        "c three sets\np hs 4 3\n1 2\n\n2 3\nc last\n3\n",
        "p htd 4 3\n1 1 2\n2 2 3\n3 3\n",
    ],
)
@pytest.mark.parametrize("format", [None, "sets"])
def test_hypergraphs(read, text, format):
    assert read("h.hgr", text, format=format).rows() == SETS


def test_transactions(read):
    assert read("t.dat", "10 25 \n25 31 \n31 \n").rows() == [row[:3] for row in SETS]


@pytest.mark.parametrize("extension", ["xlsx", "ods", "parquet"])
def test_data_frames(tmp_path, extension):
    path = tmp_path / f"t.{extension}"
    write = getattr(pd.DataFrame, "to_parquet" if extension == "parquet" else "to_excel")
    for frame, index in ((PARTIAL, True), (PARTIAL.reset_index(names="concept"), False)):
        write(frame, path, index=index)
        H = load(path)
        assert (H.rows(), H.instances, H.concepts) == (ROWS, tuple("abc"), tuple("fgh"))
    write(PARTIAL.assign(accuracy=[0.9, 0.8, 0.7]), path)
    with pytest.raises(InputError, match="--drop accuracy"):
        load(path)
    assert load(path, drop="accuracy").rows() == ROWS


def test_parquet_keeps_every_digit(tmp_path):
    large, long = (
        pd.array([2**60, 2**60 + 1, None], "Int64"),
        [Decimal(1), Decimal("1.00000000000000001"), None],
    )
    pd.DataFrame({"a": large, "b": long}).to_parquet(tmp_path / "t.parquet")
    assert load(tmp_path / "t.parquet").rows()[:2] == [(2**60, 1), (2**60 + 1, "1.00000000000000001")]


def test_sheets(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in (["Results"], [], [None, "concept", "a", "b"], [None, "# 1", 0, 1], [None, "g", 1, "#DIV/0!"]):
        book.active.append(row)
    book.active["A1"], book.active["B1"] = None, "Results"
    book.create_sheet("empty")
    book.save(path)
    with pytest.raises(InputError, match="line 5, column 'b': '#DIV/0!'"):
        load(path)
    book.create_sheet("second try").append([1, 1, 0])
    book.save(path)
    with pytest.raises(InputError, match="--sheet Sheet or --sheet 'second try'"):
        load(path)
    assert load(path, sheet="Sheet", undefined="#DIV/0!").rows() == [(0, 1), (1, None)]
    book.active["D5"] = "=1-C5"
    book.save(path)
    with pytest.raises(InputError, match="formula in D5"):
        load(path, sheet="Sheet")


ARFF = """% A remark
@RELATION 'a test'
@attribute concept string
@Attribute 'is, it' { 'no', yes}
@attribute n NUMERIC

@data
f, 'yes',1 % another
'g\\'s',?,1.00000000000000001, {3}
{0 "é", 2 2}
"""


def test_arff(read):
    H = read("t.arff", ARFF)
    assert (H.instances, H.concepts) == (("is, it", "n"), ("f", "g's", "é"))
    assert H.rows() == [("yes", 1), (None, "1.00000000000000001"), ("no", 2)]


@pytest.mark.parametrize("labels", [(0, 1), (0, 0, 2, -1), (0, 0.5, 1)])
@pytest.mark.parametrize("storage", [np.array, scipy.sparse.coo_array])
def test_matrix_market_tables(tmp_path, labels, storage):
    generator = random.Random(1)
    rows = [generator.choices(labels, k=5) for _ in range(7)]
    scipy.io.mmwrite(path := tmp_path / "t.mtx", storage(np.array(rows)))
    assert load(path).rows() == ConceptClass(rows).rows()
    assert load(path, concepts="columns").rows() == ConceptClass(list(zip(*rows))).rows()


def test_a_symmetric_matrix_with_weights_could_be_either(read):
    text = "%%MatrixMarket matrix coordinate integer symmetric\n2 2 1\n2 1 5\n"
    with pytest.raises(InputError, match=r"--ignore-weights.*--as-labels"):
        read("m.mtx", text)
    assert read("m.mtx", text, ignore_weights=True, open=True).rows() == [(0, 1), (1, 0)]
    assert read("m.mtx", text, as_labels=True).rows() == [(0, 5), (5, 0)]


GENERAL = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.col", "p edge 3 2\ne 1 2\ne 2 4\n", "line 3: '4' is not a number from 1 to 3"),
        ("g.col", "p edge 9 7\ne 1 2\n", "promises 7 edges, and it has 1"),
        ("g.col", "p edge 99999999999 1\ne 1 2\n", "limit"),
        ("g.gr", "1 2\n2 3\n", "line 1: expected `p edge"),
        ("g.edges", "p cnf 2 1\n1 -2 0\n", "line 1: expected"),
        ("g.edges", "*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n", "Pajek"),
        ("h.hgr", "3 4\n1 2\n", "promises 3 sets, and 1 lines"),
        ("g.g6", "A_\nA?\n", "2 graphs"),
        ("g.g6", "Ih\n", "not valid graph6"),
        ("g.gml", "graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "not valid gml"),
        ("g.graphml", "<graphml><graph/><graph/></graphml>", "2 graphs"),
        ("g.graphml", "<graphml><graph>", "not valid graphml"),
        ("t.mtx", GENERAL + "2 2 2\n1 1 1\n", "not valid Matrix Market"),
        ("t.mtx", GENERAL + "2 2 2\n1 1 3\n1 1 4\n", "listed twice"),
        ("t.mtx", GENERAL + "2 1 2\n1 1 1\n2 1 1.00000000000000001\n", "rounded"),
        ("t.mtx", GENERAL + "2 2 9000000000\n1 1 1\n", "cannot hold a class"),
        ("t.mtx", "%%MatrixMarket matrix array real symmetric\n1000000 1000000\n1\n", "cannot hold a class"),
        ("t.arff", ARFF + "h,no\n", "line 11: 2 values, but there are 3"),
        ("t.arff", ARFF + "{3 1}\n", "line 11: there is no attribute number '3'"),
        ("t.parquet", "PAR1", "not valid Parquet"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_missing_library_is_named_with_the_command_that_installs_it(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "networkx", None)
    with pytest.raises(InputError, match=r'networkx: run pip install "\.\[formats\]"'):
        read("g.g6", "A_\n")
