"""Points are shown as tuples, and what is shown reads back."""

from io import StringIO

import pytest

import dimcheck
from dimcheck.render.tree_text import witness_text
from dimcheck.structures.witness import Tree
from dimcheck.tables.point_names import Tuples
from dimcheck.workbench.outline import parse_outline

CORNERS = """instance = { x = "real", y = "real" }
concept = { c = "real[2]" }
label = "x >= c[0] and y >= c[1]"
"""


@pytest.mark.parametrize(
    ("sorts", "given", "shown"),
    [
        ({"x": "real", "y": "int"}, ["-1/2", 3], "(-1/2, 3)"),
        ({"x": "real[2]"}, [1, 2], "(1, 2)"),
        ({"x": "bool[2][2]", "β": "nat"}, [1, 0, 0, 1, 7], "(((1, 0), (0, 1)), 7)"),
        ({"x": "word", "u": "word"}, ["", "1" + "0" * 30], "('', 10{30})"),
        ({"S": "set[nat]", "T": "set[nat]"}, [{0, 3}, set()], "({0, 3}, {})"),
        ({"x": "real", "y": "real"}, [0, "root2(1 0 -2)"], "(0, root2(1 0 -2))"),
        ({"x": "real"}, ["1/2"], "x=1/2"),
    ],
)
def test_a_point_of_each_sort_reads_back(sorts, given, shown):
    space = dimcheck.SymbolicClass(sorts, {"t": "real"}, "t > 0").instance_space
    name = space.name(space.point(given))
    assert Tuples.for_names([name]).shown(name) == shown and space.name(space.point(shown)) == name
    tree = Tree((1,), (name,), (0, 1), (name, name), order=(name,))
    read = parse_outline(witness_text(tree))
    assert (read.asked, read.concepts, read.order) == ((name,), (name, name), (name,))


@pytest.mark.parametrize(
    "names",
    [
        ("x=1, y=2", "y=1, x=2"),
        ("x=1, x=2", "x=2, x=1"),
        ("x=1, y=2", "z"),
        ("(a", "b)"),
        ("(1, 2)", "{3, 4}"),
    ],
)
def test_other_names_stay_as_they_are(names):
    tree = Tree((2,), names, (names[0], 1) * 3, (*names, *names))
    assert Tuples.for_names(names) == Tuples()
    read = parse_outline(witness_text(tree))
    assert (set(read.asked), read.labels, read.concepts) == (set(names), tree.labels, tree.concepts)


def test_what_is_printed_is_accepted_for_the_formula_and_for_a_table_of_it(cli, tmp_path):
    (formula := tmp_path / "corners.toml").write_text(CORNERS)
    dimcheck.load(formula).restrict([(0, 1), (1, 0), (2, 2)]).save(table := tmp_path / "corners.json")
    for source in (formula, table):
        run = cli("shatter", source, "(0, 1)", "(1,0)")
        outline = run.out[run.out.index("instances: (x, y)\nconcepts: c\n(0, 1) = ") :]
        assert "x=" not in run.out and "c=" not in run.out
        (tree := tmp_path / "tree.txt").write_text(outline)
        assert cli("verify", source, tree, "--kind", "lcl", "--at-least", 2).status == 0
        assert "1 at (0, 1), 0 at (2, 2)" in cli("shatter", source, "(0, 1)", "(2, 2)").out
    tree.write_text(outline.split("\n", 2)[2])
    assert cli("verify", formula, tree, "--kind", "lcl", "--at-least", 2).status == 0
    assert cli("shatter", formula, "(0, 1)", "(1, 0)", "--json").json["instances"] == ["x=0, y=1", "x=1, y=0"]


def test_transcripts_and_pictures_name_the_variables_once(cli, tmp_path):
    (formula := tmp_path / "corners.toml").write_text(CORNERS)
    H = dimcheck.load(formula).restrict([(0, 1), (1, 0)])
    H.save(table := tmp_path / "corners.json")
    played = cli("play", table, "--learner", "weight", "--adversary", "forcing").out
    assert "instance (x, y)" in played and "(0, 1)" in played and "x=" not in played
    for picture in (dimcheck.depth(H).witness._repr_svg_(), dimcheck.one_inclusion_graph(H)._repr_svg_()):
        assert picture.count("(x, y)") == 1 and ">(0, 1)<" in picture and ">x=" not in picture


def test_sentences_have_tuples_and_every_command_takes_them(cli, tmp_path, monkeypatch):
    (formula := tmp_path / "bits.toml").write_text(CORNERS.replace("real", "bool"))
    dimcheck.load(formula).restrict([(0, 0), (0, 1), (1, 0), (1, 1)]).save(table := tmp_path / "bits.json")
    (tree := tmp_path / "tree.txt").write_text("(0,0) = 0 -> (0,0)\n(0,0) = 1\n")
    (sequence := tmp_path / "sequence.csv").write_text('instance,label\n"(0, 0)",1\n"(0, 1)",0\n')
    for source in (formula, table):
        monkeypatch.setattr("sys.stdin", StringIO("0\n"))
        runs = {
            "the path (0, 0)=0: at (0, 0) it is 1": cli("verify", source, tree),
            "sequence: (": cli("regret", source, "--rounds", 2),
            "(0, 1)\n  (1, 0)  (1, 0)": cli("regret", source, "--tree", "(0, 1), (1,0),(1, 0)"),
            "labelled by (0, 0)": cli(
                "play", source, "--learner", "human", "--target", "(0, 0)", "--rounds", 1
            ),
            "((0, 1) = 0)": cli("play", source, "--learner", "soa", "--sequence", sequence),
        }
        for expected, run in runs.items():
            said = (run.out + run.err).split("\n", 1)[1]
            assert expected in said and "x=" not in said and "c=" not in said
