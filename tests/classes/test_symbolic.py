"""Symbolic classes: formulas, names, tables and depths."""

import math
import pickle
import random
from fractions import Fraction
from pathlib import Path

import pytest
from fuzz.fuzz_formulas import check

import dimcheck
from dimcheck import InputError, Rejected, SymbolicClass
from dimcheck.dimensions import kind_named
from dimcheck.model.formulas.parser import parse_formula
from dimcheck.model.formulas.smt_terms import define, literal
from dimcheck.runtime.smt import Script, call, solve
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.solvers.smt import witness_through
from dimcheck.structures.claim import check_tree

INSTANCES = Path(__file__).parents[2] / "instances"
SORTS = {"x": "real", "n": "int", "w": "word", "p": "word"}
FORMS = [
    *[f"({{}} {op} {{}})" for op in ("+", "-", "*", "<", "<=", "==", "!=", ">", ">=", "and", "or")],
    *[f"({{}} {op} {c})" for op in ("//", "%") for c in (3, -2)],
    *["({} * ONE / -4)", "({} < {} <= {})", "({} if {} else {})", "(not {})", "(-{})", "({})**2"],
    *["abs({})", "min({}, {})", "max({}, {}, {})"],
]


def example(name):
    return dimcheck.load(INSTANCES / f"{name}.toml")


def random_formula(r, depth, leaves):
    if not depth:
        return r.choice(leaves)
    return r.choice(FORMS).format(*[random_formula(r, r.randrange(depth), leaves) for _ in range(3)])


@pytest.mark.parametrize(
    "leaves",
    [["x", "x", "2", "True"], ["n", "n", "3", "0"], ["x", "n", "len(w)", "w.startswith(p)", "(w == p)", "1"]],
)
def test_python_the_evaluator_and_z3_agree(leaves):
    r, script, expected = random.Random(len(leaves)), Script(), {}
    for case in range(250):
        text = random_formula(r, 4, leaves)
        words = {name: "".join(r.choices("01", k=r.randrange(3))) for name in "wp"}
        point = {"x": Fraction(r.randint(-9, 9), r.choice((1, 2, 3))), "n": r.randint(-5, 5), **words}
        formula = parse_formula(text.replace("ONE", "1"), SORTS, "test")
        value = eval(text, {"ONE": Fraction(1)}, point)
        assert formula(point) == value, (text, point)
        assert formula.values is None or value in formula.values
        sort = define(script, f"f{case}", formula, SORTS.items())
        arguments = [term for name in SORTS for term in literal(point[name], SORTS[name])]
        script.require(f"(= {script.declare(f'y{case}', sort)} {call(f'f{case}', *arguments)})")
        expected[f"y{case}"] = value
    assert solve(script) == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("x // 0.5", -3),
        ("x % -0.75", Fraction(-1, 2)),
        ("1e-2 * 1_0.0 + 2**-1", Fraction(3, 5)),
        ("w[-1] + w[3] + w[n]", 1),
        ("x  # one\n + 1  # two", Fraction(-1, 4)),
        (" + ".join(["n"] * 500), 1000),
    ],
)
def test_exact_values(text, value):
    assert parse_formula(text, SORTS, "test")({"x": Fraction(-5, 4), "n": 2, "w": "101"}) == value


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("x / a", "label, column 1, at 'x / a': the divisor is 0 at a=0"),
        ("1 + x % (2 - 2)", "column 5, at 'x % (2 - 2)': division by zero"),
        ("x >= b", "column 6, at 'b': unknown name"),
        ("x.real", "not allowed"),
        ("(lambda: 1)()", "only calls allowed"),
        ("[x for x in a]", "needs a list"),
        ("x is a", "the comparisons are"),
        ("x ^ a", "the operators are"),
        ("2 ** x", "constant whole number"),
        ("(x**8)**8", "degree"),
        ("9**9**9", "exponent"),
        ("1e999999999", "digits"),
        ("b'yes'", "a literal is a number"),
        ("len(zeros(3))", "only calls allowed"),
        ("x[0]", "needs a word"),
        ("x >=", "label, column 4: invalid syntax"),
        ("", "empty"),
        ("(" * 500 + "x" + ")" * 500, "nested"),
        ("-" * 5000 + "x", "nested"),
        ("not " * 150 + "x", "nested"),
        ("x+" * 9000 + "x", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_formula_gets_one_line(label, message, tmp_path, cli):
    path = tmp_path / "bad.toml"
    path.write_text(f'instance = {{ x = "real" }}\nconcept = {{ a = "real" }}\nlabel = "{label}"\n')
    run = cli("classify", path)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert "bad.toml: label" in run.err and message in run.err
    check(label.encode())


def test_nothing_in_a_file_is_run(tmp_path):
    marker = tmp_path / "ran"
    with pytest.raises(InputError):
        SymbolicClass({"x": "int"}, {"a": "int"}, f"open({str(marker)!r}, 'w').write('')")
    assert not marker.exists()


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
