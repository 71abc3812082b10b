"""`compare`, and the tables that it shares with `sweep`."""

import csv
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt

import dimcheck
from dimcheck import InputError, Result, Undecided
from dimcheck.api.table_file import TableFile
from dimcheck.clock import current_deadline
from dimcheck.render.tables import DepthTable, cells_of
from dimcheck.runtime.deadline import time_left
from dimcheck.solvers.ledger import Ledger

ODD_NAMES = ["a|b *c* <i>&amp; `d` [e](f) $g$ \\", "=1+1", '[x] 50%, "y"_z--#']
ENDINGS = [".csv", ".md", ".tex"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def markdown_rows(text):
    rows = []
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        rows += [[]] * (token.type == "tr_open")
        if token.type == "inline" and token.level > 1:
            assert {child.type for child in token.children} == {"text"}
            rows[-1].append("".join(child.content for child in token.children))
    return rows


def test_the_cells_are_those_of_depth(cli):
    run = cli("compare", "warmuth", "hexagon", "--kind", "vc", "--kind", "td", "-o", "t.csv")
    expected = [
        ["class", "concepts", "instances", "vc", "teaching"],
        ["warmuth", "10", "5", "2", "3"],
        ["hexagon", "6", "2", "n/a", "2"],
    ]
    assert run.status == 0 and list(map(str.split, run.out.splitlines()))[:3] == expected
    assert list(csv.reader(Path("t.csv").read_text().splitlines())) == expected
    assert "no vc for hexagon" in run.err
    rows = cli("compare", "warmuth", "hexagon", "--kind", "vc", "--json").json["rows"]
    assert [(row["name"], [r["upper"] for r in row["results"]]) for row in rows] == [
        ("warmuth", [2]),
        ("hexagon", []),
    ]
    assert "binary" in rows[1]["not_applicable"]["vc"]


def test_from_python():
    formula = dimcheck.SymbolicClass({"x": "nat"}, {"t": "nat"}, "x == t")
    found = dimcheck.compare([formula, [[0, 1], [1, 1], [0, 0]], "cube:2"], ["ldim", "td"])
    assert list(found) == ["class 1", "class 2", "cube:2"] and found["cube:2"]["td"] == 2
    assert str(found).splitlines()[1].split() == ["class", "1", "n/a", "n/a", "1", "n/a"]
    assert ">2</td>" in found._repr_html_()


def test_all_has_no_column_that_is_empty():
    found = dimcheck.compare(["hexagon", "prefixes:2"], "all")
    assert "vc" in found.left_out and "vc" not in found.kinds and found.decided
    assert str(found).split()[:3] == ["class", "hexagon", "prefixes:2"]


def test_a_hard_class_leaves_time_for_those_after_it(cli):
    run = cli("compare", "noise:300,40", "cube:2", "--kind", "star", "--timeout", 1.5, "-o", "t.md")
    hard, easy = (row[-1] for row in markdown_rows(Path("t.md").read_text())[1:])
    assert run.status == 3 and ".." in hard and easy == "2" and "undecided" in run.out


def test_open_classes_get_even_shares(monkeypatch):
    shares = {}

    def never_done(ledger, goals):
        shares[len(ledger.H)] = time_left()
        if len(ledger.H) > 2 and shares[len(ledger.H)] <= 2:
            current_deadline.get().cancel()

    monkeypatch.setattr(Ledger, "pursue", never_done)
    dimcheck.compare(["cube:2", "cube:1", "cube:3"], "vc", timeout=3000)
    # The easy class needs only its first look. The last inherits what the one before it did not use.
    assert [round(shares[size], -2) for size in (4, 2, 8)] == [1500, 0, 3000]


def test_an_option_for_reading_goes_to_the_classes_that_have_it(cli):
    Path("a.csv").write_text("concept,x,y\nf,0,0\ng,0,1\nh,1,1\n")
    Path("b.edges").write_text("1 2\n2 3\n")
    run = cli("compare", "a.csv", "b.edges", "cube:1", "--drop", "y", "--open", "--dual", "--json")
    sizes = [(row["class"]["concepts"], row["class"]["instances"]) for row in run.json["rows"]]
    assert sizes == [(1, 2), (2, 2), (1, 2)]
    assert "does not apply" in cli("compare", "a.csv", "cube:1", "--open").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cube:1 nothing.csv -o t.md", "no file"),
        ("cube:1 -o t.pdf", ".csv, .md or .tex"),
        ("hexagon --kind vc -o t.md", "binary"),
        ("cube:1 --kind teaching --backend smt", "no back end"),
    ],
)
def test_bad_input(arguments, message, cli):
    run = cli("compare", *arguments.split())
    assert (run.status, run.out) == (2, "") and message in run.err and not list(Path().iterdir())


def test_names_stay_text():
    found = dimcheck.compare(dict.fromkeys(ODD_NAMES, "cube:1"), "vc")
    for ending in ENDINGS * 2:
        found.save(f"t{ending}")
    assert [row[0] for row in markdown_rows(Path("t.md").read_text())[1:]] == ODD_NAMES
    names = [row[0] for row in csv.reader(Path("t.csv").read_text().splitlines())]
    assert names[1:] == [ODD_NAMES[0], "'=1+1", ODD_NAMES[2]]
    assert (
        r"{[}x]\ 50\%,\ \texttt{\char34}y\texttt{\char34}\_z-\kern0pt{}-\kern0pt{}\#"
        in Path("t.tex").read_text()
    )
    assert "<i>" not in found._repr_html_()


def table(*results):
    cells = cells_of("abcde", {"concepts": 9, "instances": 3}, dict(zip("abc", results)), "d")
    return DepthTable("class", "abcde", [("H", cells)])


def test_each_sort_of_cell():
    rough = table(Result("a", 4, 6), Result("b", 4, None), Result("c", 2, None, infinite=True))
    assert rough.csv().splitlines()[1] == "H,9,3,4..6,4..,unbounded,n/a,?"
    assert r"& 4--6 & $\geq 4$ & unbounded & n/a &  ? \\" in rough.latex() and rough.key.count(";") == 3


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_a_table_may_replace(ending):
    path, exact, rough = Path(f"t{ending}"), table(Result("a", 4, 4)), table(Result("a", 3, 4))
    TableFile(path, "class").write(rough, is_finished=False)
    TableFile(path, "class").write(exact, is_finished=False)
    written = path.read_text()
    with pytest.raises(Undecided, match="kept"):
        TableFile(path, "class").write(rough, is_finished=False)
    assert path.read_text() == written and "3.." not in written and "3--" not in written
    for text in ("concept,x\nf,0\n", written + "My notes\n", "My notes\n" + written):
        path.write_text(text)
        with pytest.raises(InputError, match="exists and is not a table"):
            TableFile(path, "class")


def test_a_sweep_as_markdown_and_latex(cli):
    for name in ("s.md", "s.tex") * 2:
        assert cli("sweep", "prefixes", "--over", "d=1,2", "--kind", "vc", "-o", name).status == 0
    expected = [["d", "concepts", "instances", "vc"], ["1", "2", "1", "1"]]
    assert markdown_rows(Path("s.md").read_text()) == expected
    assert r"d  & concepts & instances & vc \\" in Path("s.tex").read_text()


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_edit_that_keeps_the_form_is_not_lost(ending, cli):
    path, command = Path(f"t{ending}"), ["compare", "warmuth", "--kind", "vc", "-o"]
    assert cli(*command, path).status == cli(*command, path).status == 0
    path.write_text(edited := path.read_text().replace("warmuth", "Warmuth (1995)"))
    assert cli(*command, path).status == 2 and path.read_text() == edited


def test_names_that_are_not_text_and_one_array_for_a_list():
    assert dimcheck.compare({3: "cube:3"}, "vc")[3]["vc"].value == 3
    assert list(dimcheck.compare(np.eye(3, dtype=int), "vc")) == ["class 1"]
    with pytest.raises(InputError, match="print alike"):
        dimcheck.compare({3: "cube:3", "3": "warmuth"}, "vc")
