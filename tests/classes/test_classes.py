"""Classes built in Python, the operations on them, and writing them."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimcheck import (
    ConceptClass,
    InputError,
    dual,
    from_functions,
    load,
    product,
    restrict,
    union,
    version_space,
)
from dimcheck.formats.writing import to_csv
from dimcheck.tables.cells import DenseCells, SparseCells, distinct_rows


def random_class(generator, width=4):
    """Binary, multiclass, partial or sparse."""
    height = generator.randint(1, 9)
    pool = generator.choice([[0, 1], [0, 1, 2, "a"], [0, 1, None], None])
    rows = [generator.choices(pool or [0, 1], k=width) for _ in range(height)]
    if pool:
        return ConceptClass(rows)
    return ConceptClass.from_cells(SparseCells.from_pairs(*np.nonzero(rows), (height, width)))


def assert_is(H, rows):
    """The rows are right, and a dense class has the hash of a class built from them."""
    expected = ConceptClass(rows)
    assert H.rows() == expected.rows()
    assert isinstance(H.cells, SparseCells) or H.digest == expected.digest


@pytest.mark.parametrize("seed", range(60))
def test_operations_match_their_definitions(seed):
    generator = random.Random(seed)
    H, G = random_class(generator), random_class(generator)
    assert_is(H.restrict(["x2", 0]), [(row[2], row[0]) for row in H.rows()])
    assert_is(H.dual(), zip(*H.rows()))
    assert_is(union(H, G.restrict([2, 0, 3, 1])), H.rows() + G.rows())
    assert_is(product(H, G), [f + g for f in H.rows() for g in G.rows()])
    examples = {x: y for x, y in enumerate(generator.choice(H.rows())[:2]) if y is not None}
    assert_is(H.version_space(examples), [r for r in H.rows() if all(r[x] == y for x, y in examples.items())])


def test_operations_keep_names_and_sparseness():
    H = ConceptClass.from_cells(SparseCells.from_pairs([0, 1], [0, 1], (2, 2)), None, "ab", "fg")
    assert (dual(H).instances, dual(H).concepts) == (("f", "g"), ("a", "b"))
    assert union(H, ConceptClass([[1, 1]], "ba", "f")).concepts == ("1.f", "1.g", "2.f")
    assert product(H, [[0]]).concepts == ("(f, h0)", "(g, h0)")
    for G in (dual(H), restrict(H, "a"), union(H, H), version_space(H, [("a", True)])):
        assert isinstance(G.cells, SparseCells)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: restrict("cube:2", ["y"]), "no instance 'y'"),
        (lambda: restrict("cube:2", []), "no instance"),
        (lambda: version_space("cube:2", {"x0": "1"}), "its labels include 0, 1"),
        (lambda: version_space([[0], [None]], {"x0": None}), "no concept labels"),
        (lambda: version_space("thresholds:2", [("x0", 1), ("x1", 0)]), "no concept agrees"),
        (lambda: union("cube:2", "cube:3"), "lacks 'x2'"),
        (lambda: product(*["cube:10"] * 3), "limit"),
        (lambda: from_functions(range(3), [abs]), "functions first"),
        (lambda: ConceptClass([{1, 2}, {2, 3}]), "cannot be a set"),
        (lambda: ConceptClass([[0, 1], [0]]), "row 2"),
        (lambda: ConceptClass([[0, 1]], "aa"), "repeated"),
        (lambda: ConceptClass(np.zeros((0, 3))), "no concept"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_from_functions():
    H = from_functions({"sign": lambda x: x > 0 if x else None, "size": abs}, [-2, 0, 1])
    assert (H.rows(), H.instances, H.concepts) == (
        [(0, None, 1), (2, 0, 1)],
        ("-2", "0", "1"),
        ("sign", "size"),
    )
    assert from_functions(lambda t, x: x >= t, range(7), range(8)).digest == load("thresholds:7").digest


def test_data_frames():
    frame = pd.DataFrame(
        {"a": pd.array([1, None], "Int64"), "b": ["u", None], "c": [np.nan, 2.0]}, ["f", "g"]
    )
    for H in (ConceptClass(frame), ConceptClass(frame.reset_index(names="Concept"))):
        assert (H.rows(), H.instances, H.concepts) == (
            [(1, "u", None), (None, None, 2)],
            tuple("abc"),
            ("f", "g"),
        )


@pytest.mark.parametrize(
    "values",
    [
        [False, True],
        [-128, 127],
        range(127),
        range(128),
        range(300),
        [-(2**62), 0, 2**62],
        [0.5, 1, np.nan],
        "ab",
    ],
)
@pytest.mark.parametrize("shape", [(1, 3), (2, 400), (900, 2)])
def test_an_array_is_encoded_as_its_rows_are(values, shape):
    array = np.random.default_rng(0).choice(list(values), shape)
    H, G = ConceptClass(array), ConceptClass(array.tolist())
    assert (H.digest, H.labels) == (G.digest, G.labels)


def test_repeated_rows_keep_their_names():
    H = ConceptClass({"f": [0], "g": [1], "h": [0], "i": [2], "j": [1]})
    assert (H.concepts, dict(H.row_of)) == (("f", "g", "i"), {"f": 0, "g": 1, "h": 0, "i": 2, "j": 1})
    assert H.summary()["repeated_rows"] == 2


def test_rows_that_share_a_hash_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(DenseCells, "row_hashes", lambda self: np.zeros(4, np.uint64))
    cells, first = distinct_rows(DenseCells(np.array([[0], [1], [0], [2]], np.int8)))
    assert (cells.codes.tolist(), first.tolist()) == ([[0], [1], [2]], [0, 1, 0, 3])


def test_a_class_shows_itself_in_a_notebook():
    assert "&lt;b&gt;" in ConceptClass([["<b>"]])._repr_html_()


def test_text_stays_text_in_csv(tmp_path):
    words = ["=1+1", "-x", "@a", "'=b", "'c'", "1", "true", "*", "", 'a,"b"\nc', "# d", "é;|"]
    H = ConceptClass(
        [range(len(words)), words, [None] * len(words)],
        [w or "e" for w in words],
        ["# f", "+g", "-1"],
        as_labels=True,
    )
    H.save(tmp_path / "c.csv")
    G = load(tmp_path / "c.csv")
    assert (G.rows(), G.instances, G.concepts) == (H.rows(), H.instances, H.concepts)
    cells = [cell for row in csv.reader(io.StringIO(to_csv(H))) for cell in row]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == ["-1"]


TEXT = st.text("aA1 .,\"'#*=\n\té", max_size=3) | st.sampled_from(["NA", "Total", "concept", "nan"])


@settings(max_examples=80)
@given(
    st.lists(
        st.tuples(*[TEXT | st.none() | st.integers(-2, 2) | st.floats(-2, 2)] * 2), min_size=1, max_size=4
    ),
    st.lists(TEXT.filter(bool), min_size=6, max_size=6, unique=True),
    st.sampled_from(["csv", "tsv", "json"]),
)
def test_a_saved_class_reads_back_or_is_not_written(tmp_path_factory, rows, names, extension):
    H, path = (
        ConceptClass(rows, names[:2], names[2 : 2 + len(rows)], as_labels=True),
        tmp_path_factory.mktemp("saved") / f"c.{extension}",
    )
    try:
        H.save(path)
    except InputError as error:
        assert extension != "json" and ".json" in str(error) and not path.exists()
    else:
        G = load(path)
        assert (G.rows(), G.instances, G.concepts) == (H.rows(), H.instances, H.concepts)


def test_a_frame_read_from_a_class_file_is_that_class_or_is_refused():
    text = ",a,b\nf,0,*\ng,1,1\n"
    with pytest.raises(InputError, match=r"undefined='\*'"):
        ConceptClass(pd.read_csv(io.StringIO(text)))
    for saved in (text, ",concept,a,b\n0,f,0,*\n1,g,1,1\n"):
        H = ConceptClass(pd.read_csv(io.StringIO(saved), na_values=["*", "?"]))
        assert (H.concepts, H.instances, H.rows()) == (("f", "g"), ("a", "b"), [(0, None), (1, 1)])


def test_restrict_takes_one_position_but_no_mask():
    assert restrict("thresholds:n=3", 2).instances == ("x2",)
    with pytest.raises(InputError, match="no instance True"):
        restrict("thresholds:n=3", [True, False, True])
