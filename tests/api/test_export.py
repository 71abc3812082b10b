"""Exported files, loaded into a solver from the file alone."""

import re

import pytest
import z3
from pysat.formula import CNF
from pysat.solvers import Glucose42
from solving import satisfiable

import dimcheck
from dimcheck import ConceptClass, InputError

THRESHOLDS = 'instance = { x = "real" }\nconcept = { a = "real" }\nlabel = "x >= a"\n'


@pytest.mark.parametrize("name", ["p.cnf", "p.smt2"])
def test_shapes_on_the_command_line(name, cli, tmp_path):
    path = tmp_path / name
    for options, answer in ((["--shape", "1,2"], True), (["--shape", "1,2", "--indifferent"], False)):
        run = cli("export", "cube:n=3", *options, "-o", path, "--json")
        assert (run.status, run.json["depth"], satisfiable(path)) == (0, 2, answer)


def test_a_symbolic_class(tmp_path):
    source, path = tmp_path / "thresholds.toml", tmp_path / "p.smt2"
    source.write_text(THRESHOLDS)
    for depth in (1, 2):
        dimcheck.export(source, "vc", depth, path)
        assert satisfiable(path) == (depth == 1)
    with pytest.raises(InputError, match=r"use \.smt2"):
        dimcheck.export(source, "vc", 1, tmp_path / "p.cnf")


@pytest.mark.parametrize(
    ("instance", "concept", "label", "logic"),
    [
        ("real", "real", "2 * x >= a / 3", "QF_LRA"),
        ("int", "nat", "-2 * x <= a", "QF_LIA"),
        ("real", "int", "x >= a", "QF_LIRA"),
        ("int", "int", "x >= a / 2", "QF_LIRA"),
        ("real", "real", "x * x >= a", "QF_NRA"),
        ("real", "real", "(1 if x > 0 else 2) * x >= a", "QF_LRA"),
        ("int", "int", "x // 2 >= a", "QF_NIA"),
        ("word", "nat", "len(x) >= a", "QF_ALIA"),
        ("word", "word", "x == a", "ALIA"),
    ],
)
def test_the_logic_is_the_narrowest(instance, concept, label, logic, tmp_path):
    source, path = tmp_path / "class.toml", tmp_path / "p.smt2"
    source.write_text(
        f'instance = {{ x = "{instance}" }}\nconcept = {{ a = "{concept}" }}\nlabel = "{label}"\n'
    )
    for depth in (1, 2):
        dimcheck.export(source, "vc", depth, path)
        assert f"\n(set-logic {logic})\n" in path.read_text()
        # Unlike `from_file`, this refuses what the logic does not allow.
        context = z3.Context()
        answer = z3.Z3_eval_smtlib2_string(context.ref(), path.read_text())
        assert answer.split() == ["sat" if depth == 1 else "unsat"]


def test_a_product_in_a_domain_makes_the_logic_nonlinear(tmp_path):
    source, path = tmp_path / "class.toml", tmp_path / "p.smt2"
    source.write_text(THRESHOLDS + 'instance_where = "x * x <= 2"\n')
    dimcheck.export(source, "vc", 1, path)
    assert "(set-logic QF_NRA)" in path.read_text()


@pytest.mark.parametrize("ending", [".cnf", ".smt2"])
@pytest.mark.parametrize(("kind", "depth"), [("star", 1000), ("littlestone", 40)])
def test_a_contradiction_stands_in_far_past_the_counting_bound(kind, depth, ending, tmp_path):
    dimcheck.export("cube:n=3", kind, depth, path := tmp_path / f"p{ending}")
    assert "a plain contradiction" in path.read_text() and not satisfiable(path)


def test_the_header_is_exact_and_the_comments_decode_a_model(tmp_path):
    path, names = tmp_path / "p.cnf", ["same", "a\n1 0\n-1 0", "é\r"]
    dimcheck.export(ConceptClass([[0, 0, None], [0, 0, 1], [0, None, 0]], names), "lcl", 1, path)
    text, formula = path.read_text("ascii"), CNF(from_file=str(path))
    assert f"\np cnf {formula.nv} {len(formula.clauses)}\n" in text
    first = int(re.search(r"(\d+)\.\.\d+ \(1 x 3\) asks", text)[1])
    with Glucose42(formula.clauses) as solver:
        assert solver.solve() and first + 2 in solver.get_model()
    assert 'c column 2: "\\u00e9\\r"\n' in text


@pytest.mark.parametrize(
    ("arguments", "name", "cause"),
    [
        ("cube:n=3 --kind lcl --depth 2", "p.txt", ".cnf or .smt2"),
        ("cube:n=3 --kind ds --depth 2", "p.smt2", "use .cnf"),
        ("cube:n=3 --kind teaching --depth 2", "p.smt2", "no .smt2 encoding"),
        ("cube:n=3 --kind uniform --depth 2", "p.cnf", "no .cnf encoding"),
        ("cube:n=3 --kind lcl --depth -1", "p.cnf", "whole number"),
        ("cube:n=3 --shape 1,2 --depth 3", "p.cnf", "from 0 to 2"),
        ("cube:n=3 --kind lcl", "p.cnf", "--depth"),
        ("cube:n=3 --depth 1", "p.cnf", "--kind"),
        ("hexagon --kind vc --depth 1", "p.cnf", "binary"),
        ("cube:n=14 --kind littlestone --depth 14", "p.cnf", "over the limit"),
        ("cube:n=14 --kind littlestone --depth 14", "p.smt2", "limit"),
    ],
)
def test_bad_input_overwrites_nothing(arguments, name, cause, cli, tmp_path):
    path = tmp_path / name
    path.write_text(earlier := "c Satisfiable exactly when vc >= 1 for the class of an earlier run\n")
    run = cli("export", *arguments.split(), "-o", path)
    assert run.status == 2 and cause in run.err
    assert path.read_text() == earlier and len(list(tmp_path.iterdir())) == 1
