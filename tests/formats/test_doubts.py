"""A file is read as the class that its author meant, or the error's first advice leads to that class."""

import io
import math
import operator
import random
import re
import shlex
from decimal import Decimal
from fractions import Fraction

import click
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import dimcheck
from dimcheck import ConceptClass, InputError, from_functions, load
from dimcheck.cli.reading import reader_options

STEPS = [tuple(int(x >= t) for x in range(5)) for t in range(6)]
FRAME = pd.DataFrame(STEPS, columns=list("pqrst"))
MODELS = FRAME.set_axis(["svm", "knn", "tree", "net", "lasso", "boost"])
SQUARE = [(0, 0), (0, 1), (1, 0), (1, 1)]
GRAPH = nx.relabel_nodes(nx.bull_graph(), lambda v: v + 1)


@click.command()
@reader_options
def _parse(**options):
    return options


def load_as_typed(path, arguments):
    return load(path, **_parse.main(arguments, standalone_mode=False))


def advised(path, *arguments):
    """The class, after giving what each error asks for first; and how many errors there were."""
    arguments = list(arguments)
    for stops in range(4):
        try:
            return load_as_typed(path, arguments), stops
        except InputError as error:
            assert "\n" not in str(error)
            advice = re.findall(
                r"give (--(?:'[^']*'|\S| (?!or |if |to ))+?)[,;]?(?: or | if | to |; |$)", str(error)
            )
            assert advice, error
            arguments += shlex.split(advice[0])
    raise AssertionError(f"still refused with {arguments}")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="t.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def with_line(frame, position, name, cells):
    frame = frame.copy()
    frame.insert(position, name, cells)
    return frame


EXTRA_COLUMNS = {
    "run": range(1, 7),
    "rng": [731, 18, 407, 99, 250, 6],
    "seconds": [0.5, 1.25, 0.5, 3.75, 2.1, 0.8],
    "note": ["first", "rerun", "slow", "best", "old", "new"],
    "errors": FRAME.sum(axis=1).tolist(),
    "share": FRAME.mean(axis=1).tolist(),
    "run_id": [4, 4, 5, 5, 6, 6],
    "batch": [32, 32, 64, 64, 128, 128],
    "C": [0.1, 1, 10, 0.1, 1, 10],
    "Seed": [0, 1, 0, 1, 0, 1],
}


@pytest.mark.parametrize("name", EXTRA_COLUMNS)
@pytest.mark.parametrize("position", [0, 2, 5])
@pytest.mark.parametrize("settings", [{}, {"index": False}, {"index_label": "concept"}], ids=str)
def test_a_column_that_is_no_instance(saved, name, position, settings):
    frame = with_line(MODELS, position, name, list(EXTRA_COLUMNS[name]))
    H, stops = advised(saved(frame.to_csv(**settings)))
    assert (H.rows(), H.instances, stops) == (STEPS, tuple("pqrst"), 1)
    with pytest.raises(InputError, match=f"drop='{name}'"):
        ConceptClass(frame)
    assert ConceptClass(frame, drop=name).rows() == STEPS
    assert name in ConceptClass(frame, as_labels=True).instances


@pytest.mark.parametrize("name", EXTRA_COLUMNS)
@pytest.mark.parametrize("position", [0, 2, 5])
def test_a_row_that_is_no_instance(saved, name, position):
    frame = with_line(MODELS, position, name, list(EXTRA_COLUMNS[name])).T
    assert advised(saved(frame.to_csv()), "--concepts", "columns")[0].rows() == STEPS


def bare(frame):
    return frame.to_csv(header=False, index=False)


def resaved(frame):
    return pd.read_csv(io.StringIO(frame.to_csv()))


def crosstab():
    cells = MODELS.stack().reset_index()
    table = pd.crosstab(cells.level_0, cells.level_1, cells[0], aggfunc="sum", margins=True)
    return table.loc[[*MODELS.index, "All"]].rename_axis(None).to_csv()


TABLES = {
    "numbers last, no header": bare(FRAME.assign(n=range(1, 7))),
    "scores last, no header": bare(FRAME.assign(n=EXTRA_COLUMNS["seconds"])),
    "seed and fold": FRAME.assign(a=[7, 7, 8, 8, 9, 9], b=[7, 8, 9, 7, 8, 9]).to_csv(),
    "a remark": FRAME.assign(remarks="checked").to_csv(),
    "a family of models": FRAME.assign(family=["deep", "deep", "flat", "flat", "flat", "deep"]).to_csv(),
    "saved three times": resaved(resaved(FRAME)).to_csv(),
    "saved again without the index": resaved(FRAME).to_csv(index=False),
    "margins": crosstab(),
    "a total in the middle": pd.concat([MODELS[:3], MODELS.sum().to_frame("overall").T, MODELS[3:]]).to_csv(),
    "appended": FRAME[:3].to_csv() + FRAME[3:].reset_index(drop=True).to_csv(),
    "appended to itself": MODELS.to_csv() * 2,
    "appended, no index": FRAME[:2].to_csv(index=False) + FRAME[2:].to_csv(index=False),
    "appended, numbers for a header": pd.DataFrame(STEPS).to_csv(index=False) * 2,
    "appended under other names": FRAME[:4].to_csv(index=False)
    + FRAME[4:].add_suffix("2").to_csv(index=False),
    "units": MODELS.to_csv().replace("\nsvm", "\nunit,kg,m,s,A,K\nsvm"),
    "a title": "Results of Monday\n\n" + bare(FRAME),
    "a title of two lines": "Results\nof Monday\n" + bare(FRAME),
    "a title in a sheet": "Results,,,,\n" + bare(FRAME),
    "names, no header": MODELS.to_csv(header=False),
    "names under a heading": MODELS.to_csv(index_label="classifier"),
    "names after row numbers": MODELS.reset_index(names="classifier").to_csv(),
    "ticks": MODELS.replace(0, None).to_csv(),
    "ticks and no names": FRAME.replace(0, None).to_csv(index=False),
    "a row that was commented out": MODELS.to_csv() + "# forest,1,0,1,0,1\n",
    "a comment with commas": MODELS.to_csv() + "# to do, one, two, three, four, five\n",
    "names like comments": FRAME.set_axis([f"# {i}" for i in range(6)]).to_csv(index_label="concept"),
    "two levels of names": FRAME.set_axis(
        pd.MultiIndex.from_product([["svm", "knn"], range(3)], names=["model", "rep"])
    ).to_csv(),
    "mean and deviation": pd.concat([MODELS, MODELS.agg(["mean", "std"])]).to_csv(),
    "nothing but names like comments": FRAME.set_axis([f"# {i}" for i in range(6)]).to_csv(),
    "names like comments, no header": FRAME.set_axis(["# 1", "# 2", *"wxyz"]).to_csv(header=False),
    "bits from a series, no index": pd.Series(["".join(map(str, row)) for row in STEPS]).to_csv(index=False),
    "scores": (MODELS * 0.5 + np.random.default_rng(0).random((6, 5)) / 2).to_csv(),
    "scores and row numbers": (FRAME * 0.5 + np.random.default_rng(0).random((6, 5)) / 2)
    .assign(n=range(6))
    .to_csv(),
    "bits": "".join("".join(map(str, row)) + "\n" for row in STEPS),
    "bits from a series": pd.Series(["".join(map(str, row)) for row in STEPS]).to_csv(),
    "bits and names": MODELS.astype(str).sum(axis=1).rename("bits").to_csv(index_label="concept"),
}


@pytest.mark.parametrize("form", TABLES)
def test_advice_leads_to_the_table(saved, form):
    assert advised(saved(TABLES[form]))[0].rows() == STEPS


@pytest.mark.parametrize("heading", ["y_true", "label", "Ground truth", "y", "target", "true_label", "gt"])
def test_true_labels_are_no_concept(saved, heading):
    frame = with_line(MODELS.T, 0, heading, [1, 0, 1, 0, 1])
    H, stops = advised(saved(frame.to_csv()), "--concepts", "columns")
    assert (H.rows(), stops) == (STEPS, 1)


def test_predictions_are_no_true_labels(saved):
    assert load(saved(MODELS.T.add_prefix("y_").to_csv()), concepts="columns").rows() == STEPS


def test_ticks_are_no_marks_for_undefined(saved):
    H = advised(saved(MODELS.replace({0: "", 1: "x"}).to_csv()))[0]
    assert H.rows() == [tuple(y and "x" for y in row) for row in STEPS]


def test_row_numbers_in_an_array(tmp_path):
    np.save(path := tmp_path / "t.npy", np.c_[STEPS, range(6)])
    assert advised(path)[0].rows() == STEPS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "".join(f"{list(row)}\n" for row in STEPS), "list as text"),
        ("t.csv", str(np.array(STEPS)), "list as text"),
        ("t.csv", pd.DataFrame({"predictions": map(list, STEPS)}).to_csv(), "list as text"),
        ("t.csv", "+--\n++-\n+++\n", "list as text"),
        ("t.csv", pd.DataFrame(STEPS).stack().rename_axis(["h", "x"]).to_frame("y").to_csv(), "pivot"),
        ("t.json", str([list(edge) for edge in nx.petersen_graph().edges]), "edge of a graph"),
        ("t.json", FRAME.to_json(), 'orient="split"'),
        ("g.edges", "3\n1 2\n2 3\n", "--skip 1"),
        ("g.edges", bare(pd.DataFrame(nx.to_numpy_array(GRAPH, dtype=int))), "adjacency matrix"),
        ("g.edges", "user,item\n0,0\n0,1\n1,1\n", "--bipartite"),
    ],
    ids=range(10),
)
def test_a_file_of_another_shape_is_named_as_such(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        load(saved(text, name))


@pytest.mark.parametrize(
    "labels",
    [range(3), range(10), (0, 0.25, 0.5, 0.75, 1), "abcdefgh", ("0", "1", "01", "10", "11")],
    ids=str,
)
def test_random_rows_never_stop(labels):
    generator = random.Random(0)
    for _ in range(150):
        width = generator.randint(1, 6)
        rows = [tuple(generator.choices(labels, k=width)) for _ in range(generator.randint(1, 8))]
        assert set(ConceptClass(rows).rows()) == set(rows)


def test_a_declared_instance_may_have_words_of_its_own(saved):
    votes = MODELS.replace({0: "nay", 1: "yea"}).assign(party=["red", "blue"] * 3)
    assert len(load(saved(votes.to_csv(index_label="concept"))).instances) == 6


def test_a_table_appended_with_its_columns_in_another_order(saved):
    with pytest.raises(InputError, match="line 8: the header comes again in another order"):
        load(saved(FRAME.to_csv(index=False) + FRAME.iloc[:, ::-1].to_csv(index=False)), header=True)


def test_signs_beside_zero_are_labels():
    assert ConceptClass([["+", "-"], ["-", 0], [0, 0]]).label_count == 3


@pytest.mark.parametrize("function", [max, math.gcd, operator.mul, operator.floordiv, pow])
def test_a_table_of_functions_as_the_first_release_wrote_it(saved, function):
    frame = pd.DataFrame({x: {a: function(x, a) for a in range(1, 7)} for x in range(5)})
    H = load(saved(frame.to_csv(index_label="concept")))
    assert H.rows() == list(dict.fromkeys(map(tuple, frame.to_numpy().tolist())))


def test_a_long_run_of_dashes_is_no_work(saved):
    assert len(load(saved(f"concept,a\nf,{'-' * 100_000}x-x\ng,y\n"))) == 2


@pytest.mark.parametrize("mark", ["-", ".", "--", "missing", "\\N", "n.a.", "O", "#DIV/0!", "\N{EM DASH}"])
def test_a_word_among_numbers(saved, mark):
    path = saved(f"concept,a,b\nf,0,0\ng,0,1\nh,1,0\nk,1,{mark}\n")
    assert advised(path)[0].rows() == [*SQUARE[:3], (1, None)]
    assert load(path, as_labels=True).rows()[-1] == (1, mark)
    with pytest.raises(InputError, match="undefined="):
        ConceptClass(pd.read_csv(path, keep_default_na=False))


@pytest.mark.parametrize("slip", ["about 1", "inf", "x"])
def test_a_slip_in_a_table_that_dimcheck_wrote(cli, saved, slip):
    with pytest.raises(InputError, match=f"line 4, column 'x0': '{slip}'"):
        load(saved(cli("catalog", "intervals:n=4").out.replace("h2,1", f"h2,{slip}")))


def test_words_that_dimcheck_wrote_among_numbers_are_labels(saved):
    assert load(saved("concept,x0,x1\nh0,0,a\nh1,1,0\nh2,a,1\n")).rows() == [(0, "a"), (1, 0), ("a", 1)]


def test_a_comment_that_could_be_a_concept_is_left_to_its_own_option(saved):
    path = saved("concept,a,b\nf,0,0\n# g,0,1\nh,1,0\n")
    with pytest.raises(InputError, match="--comments or --no-comments"):
        load(path, as_labels=True)
    assert load(path, comments=True).concepts == ("f", "h")
    assert load(path, comments=False).concepts == ("f", "# g", "h")


def test_declared_instances_may_be_categories(saved):
    generator = np.random.default_rng(0)
    traits = pd.DataFrame(generator.integers(0, 2, (60, 8)), columns=list("abcdefgh"))
    traits = traits.assign(
        wheels=generator.choice([2, 3, 4, 6], 60), sort=generator.choice(["car", "van"], 60)
    )
    assert len(load(saved(traits.to_csv(index_label="concept"))).instances) == 10


def test_strings_of_other_digits_are_no_single_instance(saved):
    assert load(saved("012\n210\n112\n")).rows() == [(0, 1, 2), (2, 1, 0), (1, 1, 2)]
    assert load(saved("a\n12\n210\n12\n")).rows() == [(12,), (210,)]


def test_a_mark_among_words_but_not_among_marks(saved):
    assert advised(saved("concept,a\nf,yes\ng,no\nh,-\n"))[0].rows() == [("yes",), ("no",), (None,)]
    assert load(saved("concept,a\nf,+\ng,-\n")).rows() == [("+",), ("-",)]


def test_the_header_of_two_columns(saved):
    rows = [SQUARE[0], *SQUARE[2:]]
    assert advised(saved(pd.DataFrame(rows).to_csv(index=False)))[0].rows() == rows
    assert load(saved(pd.DataFrame(SQUARE).to_csv(index=False))).rows() == [(0, 1), *rows]


def test_a_line_for_each_cell_is_refused(saved):
    with pytest.raises(InputError, match="pivot"):
        load(saved(MODELS.reset_index(names="clf").melt("clf").to_csv(index=False)), header=True)


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (0, 1, None), (1, 2, 3), ("cat", "dog", "owl")], ids=str)
def test_random_frames(saved, labels):
    generator, stopped = random.Random(0), 0
    for _ in range(25):
        rows = [
            [*generator.choices(labels, k=4), generator.choice(labels[:2])]
            for _ in range(generator.randint(5, 9))
        ]
        frame = pd.DataFrame(rows)
        for table in (frame, frame.add_prefix("q").add_prefix("m", axis=0)):
            stopped += advised(saved(table.to_csv()))[1]
            for header, index in ((True, True), (True, False), (False, True), (False, False)):
                assert (
                    advised(saved(table.to_csv(header=header, index=index)))[0].rows()
                    == ConceptClass(rows).rows()
                )
    assert not stopped


def test_drop(saved):
    path = saved(pd.DataFrame(STEPS).to_csv())
    with pytest.raises(InputError, match="--drop row:4 or --drop column:4"):
        load(path, drop=4)
    H = load(path, drop=["column:4", 5])
    assert (H.rows(), H.summary()["dropped"]) == ([row[:4] for row in STEPS[:5]], "column:4 and 5")
    assert load(saved(bare(FRAME)), drop=["x1", "h0"]).instances == ("x0", "x2", "x3", "x4")
    with pytest.raises(InputError, match="no row or column 'z'"):
        load(path, drop="z")


def edge_frame(**more):
    return nx.to_pandas_edgelist(GRAPH).assign(**more)


def edge_lines(form):
    return "".join(form.format(*edge, i=i) + "\n" for i, edge in enumerate(GRAPH.edges))


GRAPHS = {
    "t.csv": [
        edge_frame().to_csv(index=False),
        edge_frame().to_csv(),
        edge_frame(weight=0.5).to_csv(),
        edge_frame().to_csv(sep=";"),
    ],
    "g.edges": [
        edge_frame().to_csv(),
        edge_frame().to_csv(sep="\t"),
        edge_frame().to_csv(header=False),
        edge_frame(kind="road")[["kind", "target", "source"]].to_csv(index=False),
        edge_frame().set_axis([0, 1], axis=1).to_csv(),
        edge_frame().set_axis([0, 1], axis=1).to_csv(index=False),
        edge_frame(w=7).set_axis(["a", "b", "w"], axis=1).to_csv(index=False),
        "gene disease\n" + edge_lines("G{} G{}"),
        "protein1 protein2\n" + edge_lines("P{} P{}"),
        "The bull graph\n" + edge_lines("{} {}"),
        "5 5\n" + edge_lines("{} {}"),
        edge_lines("({}, {})"),
        edge_lines("[{}, {}],"),
        edge_lines("({}, {}, {{'weight': 2}})"),
        edge_lines("(0, {}) (0, {}) {{}}"),
        edge_lines("((0, {}), (0, {}))"),
        edge_lines("{} {} 0.{i}1"),
        edge_lines("Gate no{}\tGate no{}"),
        edge_lines("1.1{:0<0} 1.1{:0<0}").translate(
            str.maketrans({"2": "0", "3": "00", "4": "000", "5": "0000"})
        ),
        "".join(f"{line}\n" for line in nx.generate_adjlist(GRAPH)),
        "".join(f"{line}\n" for line in nx.generate_adjlist(nx.relabel_nodes(GRAPH, "n{}".format))),
        "p edge 5 5\n" + edge_lines("e {} {}"),
    ],
}


@pytest.mark.parametrize(("name", "text"), [(name, text) for name in GRAPHS for text in GRAPHS[name]])
def test_advice_leads_to_the_graph(saved, name, text):
    H = advised(saved(text, name))[0]
    assert nx.is_isomorphic(nx.from_numpy_array(H.codes - np.eye(len(H), dtype=int)), GRAPH)


@pytest.mark.parametrize(
    ("header", "form"), [("", "{},{}"), ("", "ann{},bob{}"), ("u,v,weight\n", "{},{},3")], ids=str
)
def test_an_edge_list_without_the_usual_header_is_no_table(saved, header, form):
    path = saved(header + "".join(form.format(*edge) + "\n" for edge in nx.petersen_graph().edges))
    with pytest.raises(InputError, match="give --format edges"):
        load(path)


@pytest.mark.parametrize("ignore_weights", [False, True])
@pytest.mark.parametrize(
    "text",
    ["Old Mill Quay {}\nOld Mill Dock {}\n", "[(0, 1), (1, 2), (2, 3)]\n", "0 2\n1 {}\n2 {}\n1 1\n2 {}\n"],
)
def test_what_no_option_can_mend_gets_no_such_advice(saved, text, ignore_weights):
    with pytest.raises(InputError) as raised:
        load(saved(text, "g.edges"), ignore_weights=ignore_weights)
    assert "--ignore-weights" not in str(raised.value)


def test_the_sides_of_a_bipartite_graph_stay_apart(saved):
    H = load(saved("% bip unweighted\n1 1\n1 2\n2 2\n", "out.pairs"), open=True)
    assert H.instances == ("left 1", "left 2", "right 1", "right 2")
    assert H.rows() == [(0, 0, 1, 1), (0, 0, 0, 1), (1, 0, 0, 0), (1, 1, 0, 0)]
    assert load(saved("1 1\n1 2\n2 2\n", "g.edges"), open=True, bipartite=True).digest == H.digest


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.sets", "3 3\n1 2\n2 3\n3\n"),
        ("s.sets", "3 3 1\n9 1 2\n9 2 3\n9 3\n"),
        ("s.sets", "p hs 3 3\n1 2\n2 3\n3\n"),
        ("s.sets", "My sets\n1 2\n2 3\n3\n"),
        ("s.dat", "1 1 0\n0 1 1\n0 0 1\n"),
    ],
)
def test_advice_leads_to_the_set_system(saved, name, text):
    assert advised(saved(text, name))[0].rows() == [(1, 1, 0), (0, 1, 1), (0, 0, 1)]


@pytest.mark.parametrize(
    ("rows", "options", "meant"),
    [
        ([[0, "*"], [1, 1]], {"undefined": "*"}, [(0, None), (1, 1)]),
        (["0?", "11"], {"undefined": "?"}, [("0", None), ("1", "1")]),
        (np.array([[0, "-"], [1, 1]]), {"undefined": "-"}, [("0", None), ("1", "1")]),
        ([[0, "missing"], [1, 1]], {"undefined": "missing"}, [(0, None), (1, 1)]),
        ([[0.1, 0.7], [0.6, 0.9]], {"threshold": 0.5}, [(0, 1), (1, 1)]),
        (np.array([[0.1, 0.7], [0.6, 0.9]]), {"threshold": 0.5}, [(0, 1), (1, 1)]),
        (pd.DataFrame({"a": [0.1, 0.6], "b": [0.7, 0.9]}), {"threshold": 0.5}, [(0, 1), (1, 1)]),
        (pd.DataFrame({"a": [1, None], "b": [1, 1]}), {"blank": 0}, [(1, 1), (0, 1)]),
        ([["a", "b"], [0, 1], [1, 1]], {"drop": "h0"}, [(0, 1), (1, 1)]),
        ([[0, 1, 0.9], [1, 1, 0.8]], {"drop": "x2"}, [(0, 1), (1, 1)]),
        ([[1], ["1"]], {"as_labels": True}, [(1,), ("1",)]),
    ],
)
def test_rows_from_python_get_the_checks_of_files(rows, options, meant):
    ((option, value),) = options.items()
    with pytest.raises(InputError, match=re.escape(f"{option}={value!r}")):
        dimcheck.depth(rows)
    assert ConceptClass(rows, **options).rows() == meant


def test_functions_get_them_too():
    with pytest.raises(InputError, match="threshold="):
        from_functions(lambda t, x: x / t, [1, 2, 3], [7, 5])
    assert from_functions(lambda t, x: x / t, [1, 2, 3], [7, 5], threshold=0.4).rows() == [
        (0, 0, 1),
        (0, 1, 1),
    ]


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ("1", "1.00000000000000001", 2),
        ("0.1", "0.10000000000000001", 2),
        ("9007199254740993.5", "9007199254740993", 2),
        ("0", "1e-400", 2),
        ("0.1", "1.000000000000000056e-01", 1),
        ("1.00000000000000001", "100000000000000001.0e-17", 1),
        ("1/2", "0.50", 1),
        ("-1", "\N{MINUS SIGN}1", 1),
        ("\N{MINUS SIGN}1.0", "\N{EN DASH}1", 1),
        ("1/3", "0.3333333333333333", 2),
    ],
)
def test_numbers_are_exact(saved, tmp_path, first, second, labels):
    H = load(saved(f"concept,a\nf,{first}\ng,{second}\n"))
    assert H.label_count == labels
    for name in ("back.csv", "back.json"):
        H.save(tmp_path / name)
        assert load(tmp_path / name).rows() == H.rows()
    dimcheck.certify(H, "lcl").save(tmp_path / "proof.json")
    assert dimcheck.verify(H, tmp_path / "proof.json").result().value == labels - 1


def test_numbers_from_json_and_python_are_exact(saved):
    assert load(saved("[[1], [1.00000000000000001]]", "t.json")).label_count == 2
    assert ConceptClass([[Fraction(1, 10)], [0.1], [Decimal("0.10")]]).rows() == [(0.1,)]
    assert ConceptClass([[Fraction(1, 2**30)], [Fraction("9.313225746154785e-10")]]).label_count == 2
    with pytest.raises(InputError, match="differ only"):
        load(saved("concept,a\nf,1/2\ng,2/4\n"))


@pytest.mark.parametrize("threshold", ["0.3", 0.3, Fraction(3, 10)])
def test_a_threshold_is_exact(saved, threshold):
    path = saved("concept,a,b,c,d\nf,0.29999999999999999,0.3,2.999999999999999889e-01,1/3\n")
    assert load(path, threshold=threshold).rows() == [(0, 1, 1, 1)]
    assert load(path, threshold="0.30000000000000000001").rows() == [(0, 0, 0, 1)]


@pytest.mark.parametrize("extension", ["csv", "tsv", "json"])
@pytest.mark.parametrize(
    "rows",
    [
        FRAME.assign(id=range(6), seconds=EXTRA_COLUMNS["seconds"]),
        np.random.default_rng(0).random((4, 4)),
        [[0, "NA"], ["missing", 1], ["Cat", "None"], ["cat", 1]],
        {"f": [1, None], "Total": [None, 1]},
        pd.DataFrame({"bits": ["0011", "0101"]}),
        edge_frame(),
    ],
    ids=range(6),
)
def test_whatever_is_written_reads_back_with_no_option(tmp_path, rows, extension):
    H = ConceptClass(rows, as_labels=True)
    H.save(tmp_path / f"t.{extension}")
    G = load(tmp_path / f"t.{extension}")
    assert (G.rows(), G.instances, G.concepts) == (H.rows(), H.instances, H.concepts)


@pytest.mark.parametrize("entry", ["prefixes:n=4", "hexagon", "singletons:n=1", "noise:m=5,n=1,labels=12"])
def test_a_printed_catalogue_entry_reads_back(cli, saved, entry):
    assert load(saved(cli("catalog", entry).out)).rows() == load(entry).rows()
