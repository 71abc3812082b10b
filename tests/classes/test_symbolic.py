"""Symbolic classes: formulas, names, tables and depths."""

import math
import pickle
from fractions import Fraction
from pathlib import Path

import pytest
from fuzz.fuzz_formulas import check

import dimcheck
from dimcheck import InputError, Rejected, SymbolicClass
from dimcheck.dimensions import kind_named
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.solvers.smt import witness_through
from dimcheck.structures.claim import check_tree

INSTANCES = Path(__file__).parents[2] / "instances"


def example(name):
    return dimcheck.load(INSTANCES / f"{name}.toml")


HEAD = 'instance = { x = "nat" }\nconcept = { a = "int" }\nlabel = "x > a"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + 'instance_where = "x < 0"', "instance_where: nothing meets it, so the class has no instance"),
        (HEAD + 'concept_where = "2*a == 7"', "the class has no concept"),
        (HEAD + 'concept_where = "a < x"', "concept_where, column 5, at 'x': unknown name"),
        (HEAD + 'where = "a > 0"', "unknown key 'where'"),
        (HEAD + "[[hint]]\npattern = 'cube'", "hint 1: a hint has exactly the keys"),
        (HEAD.replace('"nat"', '"float"'), "instance.x: unknown sort 'float'"),
        (HEAD.replace("a =", "x ="), "concept.x: the instance has a variable of this name too"),
        (HEAD.replace("a =", '"a b" ='), "cannot be the name"),
        (HEAD.replace("label", "#"), "'label' is missing"),
        (HEAD + "label", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deep"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_names_the_place(text, message):
    with pytest.raises(InputError, match=f"^a.toml.*{message}"):
        SymbolicClass.from_toml(text, "a.toml")
    check(text.encode())


def test_names_are_exact_and_checked():
    H = SymbolicClass({"x": "real"}, {"a": "nat", "w": "word"}, "x*a + w[30]", concept_where="a != 1")
    for instance in ("x=1/10", " x = 0.1 ", "1e-1", 0.1, Fraction(1, 10), [0.1], {"x": "1/10"}):
        assert H.label("a=3, w=''", instance) == "3/10"
    assert H.labels_at(["w=0{30}1, a=5", "(20, 1)"], ["x=0.1", "x=2/20"]) == [1.5, 2]
    for concept in ("a=1, w=0", "a=-2, w=0", "a=1/2, w=0", "a=2, w=2", "a=2", "a=2, a=2, w=0", "a=1/0, w=0"):
        with pytest.raises(KeyError):
            H.labels_at([concept], ["x=0"])
    assert pickle.loads(pickle.dumps(H)).digest == H.digest


def test_the_hash_ignores_only_spacing_and_hints():
    def digest(text):
        return SymbolicClass.from_toml(text, "a.toml").digest

    hint = '[[hint]]\npattern = "naturals"\ninstance = { x = "i" }\nconcept = { a = "j" }\nlabels = [0, 1]'
    assert digest(HEAD.replace("x > a", "x>a") + hint) == digest(HEAD)
    changed = [HEAD.replace(">", ">="), HEAD.replace("nat", "int"), HEAD + 'concept_where = "a > 0"']
    assert len({digest(text) for text in (HEAD, *changed)}) == 4


def test_restriction_lists_every_labelling():
    H = example("real-intervals")
    table = H.restrict([1, "3/2", 2.5, "x=4", "1.0"])
    assert table.instances == ("x=1", "x=3/2", "x=5/2", "x=4")
    assert set(table.rows()) == set(dimcheck.load("intervals:n=4").rows())
    assert table.rows() == [tuple(H.label(h, x) for x in table.instances) for h in table.concepts]
    assert len(example("real-halfplanes").restrict([(0, 0), (0, 1), (1, 0), (1, 1)])) == 14
    assert len(example("example-3-3").restrict(["p='', k=0, i=0", ("0", 1, 0), ("1", 1, 1)])) == 4


def test_real_labels_give_no_table_but_still_a_tree():
    H = example("affine-functions")
    with pytest.raises(InputError, match="no table"):
        H.restrict([1, 2])
    tree = witness_through(H, kind_named("lcl"), 2, [2, "1/2"], False).witness
    check_tree(H, tree)
    assert tree.instances == ("x=2", "x=1/2")
    assert witness_through(H, kind_named("lcl"), 3, [1, 2, 3], False) is None


@pytest.mark.parametrize(("name", "vc"), [("thresholds", 1), ("intervals", 2), ("rectangles", 4)])
def test_vc_dimension_over_the_reals(name, vc):
    H = example(f"real-{name}")
    certificate = dimcheck.verify(H, dimcheck.certify(H, "vc", backend="smt"), exactly=vc)
    assert certificate.result().upper_claim.basis == "z3"


def test_real_thresholds_have_infinite_littlestone_depth(cli):
    run = cli("depth", INSTANCES / "real-thresholds.toml", "--json")
    results = {result["kind"]: result for result in run.json["results"]}
    assert run.status == 0
    assert (results["littlestone"]["infinite"], results["littlestone"]["upper"]) == (True, None)
    assert [results[kind]["upper"] for kind in ("lcl", "lcll", "indifferent-lcll")] == [1, 1, 1]


@pytest.mark.parametrize("name", ["disjoint-cubes", "finite-subsets", "example-3-1", "example-3-3"])
def test_cubes_make_every_depth_infinite(name):
    results = dimcheck.depths(example(name), [*TREE_KINDS, "branching", "indifferent-shape:2,2"])
    assert [result.value for result in results.values()] == [math.inf] * 6 + [2]


def test_a_bound_below_an_infinite_depth_gets_a_tree_of_that_depth():
    H = example("natural-halfplanes")
    assert dimcheck.certify(H, "branching", at_least=5).result().witness.depth == 5
    with pytest.raises(Rejected):
        dimcheck.certify(H, "littlestone", at_most=40)


@pytest.mark.parametrize(
    ("name", "kind", "backend"),
    [("real-steps", "vc", "auto"), ("real-thresholds", "ds", "auto"), ("real-thresholds", "lcl", "sat")],
)
def test_unsupported_requests_are_refused(name, kind, backend):
    with pytest.raises(InputError):
        dimcheck.depth(example(name), kind, backend=backend)


def test_two_labels_at_each_instance_is_binary():
    assert dimcheck.depth(SymbolicClass({"x": "real"}, {"a": "real"}, "x if x > a else 0"), "vc").value == 1


def test_an_irrational_witness_is_written_exactly():
    H = SymbolicClass(
        {"x": "real"}, {"a": "real"}, "a*x + a", instance_where="x*x == 2", concept_where="a*a == 3"
    )
    certificate = dimcheck.certify(H, "littlestone")
    assert dimcheck.verify(H, certificate, exactly=1).result().witness.instances[0].endswith("(1 0 -2)")
    assert H.label("root2(1 0 -3)", "root2(1 0 -2)") == H.label("root2(2 0 -6)", "root3(1 0 -2 0)")
    for instance in ("x=1.4142135623730951", "x=root3(1 0 -2)", "x=root1(1 0 2)", "x=root2(1 0 -3)"):
        with pytest.raises(KeyError):
            H.labels_at(["a=root1(1 0 -3)"], [instance])
    assert SymbolicClass({"x": "real"}, {"a": "int"}, "x // 1").label(0, "root1(1 0 -2)") == -2


def test_an_irrational_witness_is_avoided_where_a_rational_one_is_near():
    H = SymbolicClass({"x": "real", "y": "real"}, {"a": "real"}, "x >= a", instance_where="x*x == y + 2")
    witness = dimcheck.depth(H, "lcl").witness
    assert "root" not in str(witness)
