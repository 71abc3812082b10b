"""JSON, .npy, graphs and set systems; the choice of reader; limits and the deadline."""

import gzip
import io
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dimcheck import ConceptClass, InputError, Undecided, load
from dimcheck.api.migration import _first_hash
from dimcheck.formats import grid, sets, source
from dimcheck.runtime.deadline import time_limit
from dimcheck.tables import cells

FROZEN = Path(__file__).parents[1] / "frozen" / "v1"
PARTIAL = [(0, "red", None), (1, "red", 0.5), (1, "01", 2)]
PATH = [(1, 1, 0, 0), (1, 1, 1, 0), (0, 1, 1, 1), (0, 0, 1, 1)]
SETS = [(1, 1, 0), (0, 0, 0), (0, 1, 1)]


@pytest.fixture
def read(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(str(tmp_path / name), **options)

    return run


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "rows", "digest"),
    [
        ("class.csv", PARTIAL, "12c157c101c5b0c4"),
        ("class.csv.gz", PARTIAL, "12c157c101c5b0c4"),
        ("class.tsv", PARTIAL, "12c157c101c5b0c4"),
        ("class.json", PARTIAL, "12c157c101c5b0c4"),
        ("class.npy", [(0, 1, None), (1, 1, 2)], "672c312cea38a039"),
        ("class.edges", PATH, "d5f669f54277108c"),
        ("class.sets", SETS, "c694b494b338431e"),
    ],
)
def test_frozen_samples_keep_their_rows_and_the_hash_that_certificates_carry(name, rows, digest):
    H = load(FROZEN / name)
    assert H.rows() == rows and _first_hash(H).startswith(f"sha256:{digest}")


def test_json_forms(read):
    named = read("c.json", json.dumps({"concepts": dict(zip("fgh", PARTIAL)), "instances": [1, "b", "c"]}))
    assert (named.rows(), named.instances, named.concepts) == (PARTIAL, ("1", "b", "c"), ("f", "g", "h"))
    assert read("c.json", "\ufeff" + json.dumps(PARTIAL, indent=2).replace("\n", "\r\n")).rows() == PARTIAL
    assert read("c.json", "[[true, NaN], [1.0, null], [false, 1]]").rows() == [(1, None), (0, 1)]
    assert read("c.json", pd.DataFrame(SETS).to_json(orient="split")).rows() == SETS
    assert read("c.json", "[[0, 1], [0, 0]]", concepts="columns").rows() == [(0, 0), (1, 0)]
    assert read("c.json", "[[0.2, 0.7]]", threshold=0.5).rows() == [(0, 1)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.json", '{"concepts": {\n"f": [0],\n"f": [1]}}', "line 3: the key 'f' is repeated"),
        ("c.json", "[\n[0, 1],\n[0]]", "line 3: row 2 has 1 labels"),
        ("c.json", "[[0],\n[[1]]]", "line 2: a label must be"),
        ("c.json", "[[0],\n[1],]", "line 2: .*comma"),
        ("c.json", "[[0]]\n[[1]]", "line 2: .*after the end"),
        ("c.json", '[{"a": 1}]', "a row must be a list"),
        ("c.json", '{"a": [1]}', 'no key "concepts"'),
        ("c.json", '{"instances": ["a", "a"], "concepts": [[0, 1]]}', "'a' repeats"),
        ("c.json", '{"instances": ["a"], "concepts": [[0, 1]]}', "1 names"),
        ("c.json", '[[1], ["1"]]', "differ only"),
        ("c.json", '[[1], ["*"]]', "--undefined"),
        ("c.json", '[["a", "b"], [0, 1], [1, 1]]', "--drop h0"),
        ("c.json", '[["\\ud800"]]', "surrogate"),
        pytest.param("c.json", "[" * 100_000, "nested too deeply", id="nesting"),
        ("c.json", "[[0.1, 0.2], [0.3, 0.4]]", "--threshold"),
        ("c.json", "[]", "no rows"),
        ("c.npy", saved(np.array([[None]])), "unpickled"),
        ("c.npy", saved(np.zeros(3)), "2-D"),
        ("c.npy", saved(np.zeros((1, 1), np.complex64)), "complex64 is not read"),
        ("c.npy", saved(np.zeros((3, 3)))[:-1], "cut short"),
        ("c.npy", saved(np.zeros((3, 3))).replace(b"(3, 3), }" + b" " * 10, b"(300000, 300000), }"), "limit"),
        ("c.npy", saved(np.linspace(0, 1, 20).reshape(4, 5)), "--threshold"),
        ("c.npy", b"0,1\n", "not a .npy file"),
        ("g.edges", "1 2\n\n3\n", "line 3: .*has 1"),
        ("g.edges", "1 2\n2 3 4\n", "line 2: .*--ignore-weights"),
        ("g.edges", "left right\n1 2\n", "line 1: .*--header or --no-header"),
        ("g.edges", "5 4\n1 2\n2 3\n3 4\n4 5\n", "line 1: .*--header or --no-header"),
        ("g.edges", "1 2\n,{}\n", "line 2: .*has 0 words"),
        ("g.edges", "# nothing\n", "no edge"),
        ("s.sets", "{1} {2}\n", "line 1: write one set per line"),
        ("s.sets", "{}\n{1, 2\n", "line 2"),
        ("s.sets", "New York, Boston\n", "--delimiter"),
        ("s.sets", "A: 1\n2\n", "line 2: either every set"),
        ("s.sets", "A: 1\nA: 2\n", "line 2: the name 'A' repeats"),
        ("s.sets", "{1, ..., 5}\n", "dots"),
        ("s.sets", "{}\n", "no instance"),
        ("c.txt", "0 1\n", "--format"),
        ("c.xlsx", "PK", "not valid XLSX"),
    ],
)
def test_bad_files_are_refused_with_their_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "u8", "f2", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_npy(read, dtype, order):
    assert read("c.npy", saved(np.array(PATH[:3], dtype, order=order))).rows() == PATH[:3]


def test_values_that_overflow_give_no_warning(read, recwarn):
    read("c.npy", saved(np.zeros((1, 1), np.float16)), threshold=1e300, undefined=1e300)
    read("c.csv", "concept,a\nf,1e308\ng,1e308\nh,0\nTotal,0\n")
    assert not recwarn


def test_npy_options(read):
    scores = np.array([[0.7, np.nan], [0.1, -1]], np.float32)
    assert read("c.npy", saved(scores), threshold=0.7, undefined=-1).rows() == [(1, None), (0, None)]
    assert read("c.npy", saved([[0, -1], [1, 5]]), undefined=-1, concepts="columns").rows() == [
        (0, 1),
        (None, 5),
    ]
    assert read("c.npy", saved([["a", "b"], ["a", "a"]])).rows() == [("a", "b"), ("a", "a")]


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 4",
        "# nodes: 4\n% sym\n4\t3\r\n\r\n 2  1 \r\n3 2\n2 3\n2 2\n",
        "source,target\n1,2\n2,3\n3,4\n",
        '"from";"to"\n"a";"b"\n"b";"c"\n"c";"d"\n',
        "1.0e+00 2 # first\n2.0 3\n3 4\n",
        "1 2 {}\n2 3 {'weight': 7}\n3 4 {}\n",
        "v1 v2\nv2 v3\nv3 v4\n",
        "C# D\nD F#\nF# Ж\n",
        'Aix en Provence,Bern\nBern,"Le Mans"\nLe Mans,Oslo\n',
        "7 007\n007 07\n07 x\n",
        "5 9000000000\n9000000000 100000000000000000\n100000000000000000 100000000000000001\n",
        "1 2\n2 3\n3 99999999999999999999999\n",
    ],
)
def test_edge_lists(read, text):
    H = read("g.edges", text)
    assert H.rows() == PATH and isinstance(H.cells, cells.SparseCells)


def test_edge_options(read):
    assert read("g.edges", "1 2 0.5\n2 3 1\n3 4 2\n", ignore_weights=True).rows() == PATH
    assert read("g.edges", "4 3\n1 2\n2 3\n3 4\n", header=True).rows() == PATH
    assert read("g.edges", "a a\tb\nb\tc\nc\td\n", delimiter="tab").instances == ("a a", "b", "c", "d")
    assert read("g.txt.gz", gzip.compress(b"1 2\n2 3\n3 4\n"), format="edges").rows() == PATH


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("name", [lambda v: v, lambda v: v * 10**9, lambda v: f"n{v:02}"])
def test_random_graphs_match_the_definition(read, monkeypatch, is_open, name):
    monkeypatch.setattr(source, "_CHUNK", 16)
    generator = random.Random(1)
    for _ in range(20):
        edges = [(name(generator.randrange(12)), name(generator.randrange(12))) for _ in range(15)]
        vertices = sorted({v for edge in edges for v in edge})
        adjacent = {*edges, *((v, u) for u, v in edges)}
        rows = [[not is_open if u == v else (u, v) in adjacent for v in vertices] for u in vertices]
        H = read("g.edges", "".join(f"{u} {v}\n" for u, v in edges), open=is_open)
        assert H.rows() == ConceptClass(rows).rows() and H.instances == tuple(map(str, vertices))


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n{}\n\n3 2 2\n",
        "# sets\n{1, 2},\n{ }\n{2,3}  # last\n",
        "{'a b', 'c'}\nset()\n{'c', 'd'}\n",
        "A: a b\nB:\nC = {b, c}\n",
        "[1.0, 2]\n∅\n2;10\n",
    ],
)
def test_set_systems(read, text):
    H = read("s.sets", text)
    assert H.rows() == SETS and isinstance(H.cells, cells.SparseCells)


def test_sources(read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read("C.TSV", "1\t0\n1\t1\n").rows() == [(1, 0), (1, 1)]
    (tmp_path / "hexagon").write_text("1,1\n")
    assert load("hexagon").rows() == [(1, 1)]
    symbolic = read("c.toml", 'instance = { x = "int" }\nconcept = { t = "int" }\nlabel = "x >= t"\n')
    assert len(symbolic.restrict([1, 2])) == 3
    for name, options, message in [
        ("missing.csv", {}, "no file 'missing.csv'"),
        (tmp_path / "missing.csv", {}, "no such file"),
        (".", {}, "folder"),
        ("treshold:n=3", {}, "did you mean thresholds:n=N"),
        ("C.TSV", {"open": True}, "--open does not apply"),
        ("cube:3", {"concepts": "columns"}, "--concepts does not apply"),
        ("C.TSV", {"format": "xml"}, "no format 'xml'"),
        ("C.TSV", {"encoding": "zip"}, "no text encoding"),
        ("C.TSV", {"threshold": float("nan")}, "finite"),
    ]:
        with pytest.raises(InputError, match=message):
            load(name, **options)


@pytest.mark.parametrize(
    ("module", "limit", "name", "content"),
    [
        (source, "MAX_FILE_BYTES", "c.csv", "0,1\n" * 30),
        (source, "MAX_UNPACKED_BYTES", "c.csv.gz", gzip.compress(b"0,1\n" * 30)),
        (source, "MAX_UNPACKED_BYTES", "c.csv.gz", gzip.compress(b"0,1\n") * 30),
        (source, "MAX_LINES", "g.edges", "0 1\n" * 30),
        (source, "MAX_LINE_CHARACTERS", "c.csv", "0," * 30),
        (grid, "MAX_CELLS", "c.csv", "0,1\n" * 30),
        (grid, "MAX_LABELS", "c.json", str([list(range(30))])),
        (cells, "MAX_INSTANCES", "c.csv", "0," * 30),
        (sets, "MAX_SET_MEMBERS", "s.sets", "0 1\n" * 30),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "",
)
def test_limits(read, monkeypatch, module, limit, name, content):
    assert len(read(name, content)) == 1
    monkeypatch.setattr(module, limit, 20)
    with pytest.raises(InputError, match="limit"):
        read(name, content)


def test_a_gzip_whose_start_packs_far_better_than_its_end_is_read(tmp_path, monkeypatch):
    content = bytes(2**20) + random.Random(0).randbytes(2**20)
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", len(content))
    (tmp_path / "f.gz").write_bytes(gzip.compress(content))
    assert source.read_bytes(tmp_path / "f.gz") == content


@pytest.mark.parametrize("name", ["class.csv", "class.json", "class.edges", "class.sets", "class.npy"])
def test_the_deadline_applies_while_reading(name):
    with time_limit(60) as deadline, pytest.raises(Undecided):
        deadline.cancel()
        load(FROZEN / name)


def test_a_title_above_sets_of_numbers_is_not_a_set(tmp_path):
    path = tmp_path / "t.sets"
    path.write_text("My sets\n1 2\n2 3\n")
    with pytest.raises(InputError, match=r"line 1: .*--skip 1"):
        load(path)
    assert load(path, skip=1).instances == ("1", "2", "3")
    for text in ("{a b}\n1 2\n", "a b\n1 a\n"):
        path.write_text(text)
        assert len(load(path)) == 2
