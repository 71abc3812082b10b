"""Users' patterns, through the library and the command line."""

import json
import pickle
from itertools import combinations, permutations, product
from pathlib import Path

import brute
import pytest
from pysat.formula import CNF
from pysat.solvers import Glucose42

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected, SymbolicClass
from dimcheck.dimensions import OWN, kind_named
from dimcheck.testing import assert_depth

STAR = """import dimcheck

@dimcheck.dimension("my-star")
def my_star(m, d):
    xs, centre, others = m.instances(d), m.concept(), m.concepts(d)
    for i, h in enumerate(others):
        for j, x in enumerate(xs):
            m.require(h(x) != centre(x) if i == j else h(x) == centre(x))
"""


def my_star(m, d):
    xs, centre, others = m.instances(d), m.concept(), m.concepts(d)
    for i, h in enumerate(others):
        for x in xs:
            m.require(h(x) != centre(x) if x == xs[i] else h(x) == centre(x))


def staircase(m, d):
    xs = m.instances(d)
    for i, h in enumerate(m.concepts(d)):
        for j, x in enumerate(xs):
            m.require(h(x) >= 1 if i <= j else h(x) < 0.5)


def cube(m, d):
    xs = m.instances(d)
    for bits in product((False, True), repeat=d):
        h = m.concept()
        m.require(*[h(x) == bit for x, bit in zip(xs, bits)])


def rising(m, d):
    h, xs = m.concept(), m.instances(d)
    m.require(m.all_of((h(x) < h(z)) | ((h(x) == 0) & (h(z) == 0)) for x, z in combinations(xs, 2)))


def even_ones(m, d):
    """Not monotone: no odd size can be met."""
    h = m.concept()
    m.require(d % 2 == 0, *[h(x) == 1 for x in m.instances(d)])


def lone_one(m, d):
    """Not monotone: a larger size has more places for the 1."""
    h, xs = m.concept(), m.instances(d)
    m.require(m.any_of(h(x) == 1 for x in xs[1:]), *[h(x) != 2 for x in xs])


def on_some_sequence(holds):
    def value(rows):
        columns = range(len(rows[0]))
        sequences = (xs for d in range(1, len(columns) + 1) for xs in permutations(columns, d))
        return max((len(xs) for xs in sequences if holds(brute.defined_on(rows, xs), len(xs))), default=0)

    return value


def flips(p, q):
    return [i for i in range(len(p)) if p[i] != q[i]]


DEFINITIONS = {
    my_star: lambda P, d: any(all(any(flips(p, c) == [i] for p in P) for i in range(d)) for c in P),
    staircase: lambda P, d: all(
        any([y >= 1 for y in p] == [i <= j for j in range(d)] for p in P) for i in range(d)
    ),
    cube: lambda P, d: set(product((0, 1), repeat=d)) <= P,
    rising: lambda P, d: d == 1 or any(all(a < b or a == b == 0 for a, b in combinations(p, 2)) for p in P),
    even_ones: lambda P, d: d % 2 == 0 and (1,) * d in P,
    lone_one: lambda P, d: any(1 in p[1:] and 2 not in p for p in P),
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("star.py").write_text(STAR)


@pytest.mark.parametrize("function", DEFINITIONS)
def test_values_and_certificates_agree_with_the_definition(function):
    dimcheck.dimension("mine")(function)
    for seed in range(24):
        rows = brute.random_rows(seed, 10, 4)
        H, truth = ConceptClass(rows, as_labels=True), on_some_sequence(DEFINITIONS[function])(rows)
        assert dimcheck.verify(H, dimcheck.certify(H, "mine")).result() == truth, seed
        assert seed % 5 or dimcheck.depth(H, "mine", backend="smt") == truth, seed


def test_only_true_symmetries_and_nestings_are_found():
    kinds = {function: dimcheck.dimension("mine")(function) for function in DEFINITIONS}
    assert {f for f, kind in kinds.items() if kind.model(4).sorted_instances} == {my_star, cube, even_ones}
    assert {f for f, kind in kinds.items() if not kind.is_monotone} == {even_ones, lone_one}


def test_a_pattern_that_is_not_monotone_needs_a_proof_for_each_size():
    dimcheck.dimension("mine")(even_ones)
    H = ConceptClass([[1, 1, 1, 0, 0, 0, 1], [0, 0, 0, 0, 0, 0, 0]], as_labels=True)
    document = dimcheck.certify(H, "mine").to_json()
    upper = document["claims"][-1]
    assert upper["at_most"] == 4 and len(upper["evidence"]["larger"]) == 1
    del upper["evidence"]["larger"]
    with pytest.raises(Rejected, match="size 6"):
        dimcheck.verify(H, document)
    with pytest.raises(InputError, match="no one problem"):
        dimcheck.export(H, "mine", 3, "three.cnf")


def test_a_gap_past_the_first_sizes_is_noticed():
    @dimcheck.dimension("mine")
    def gap(m, d):
        my_star(m, d)
        m.require(d != 20)

    assert dimcheck.depth("sparse:n=22,k=1", "mine") == 22


def test_a_larger_size_may_have_fewer_instances():
    @dimcheck.dimension("mine")
    def mine(m, d):
        m.instances(d if d % 2 else 2 * d)
        m.require(d not in (2, 3))

    result = dimcheck.depth("singletons:n=5", "mine")
    assert (result.lower, result.upper) == (5, None) and "monotone=True" in result.obstacle


@pytest.mark.parametrize("text", ["1", "0.50"])
def test_a_number_in_quotes_is_refused_unless_it_is_a_label(text):
    @dimcheck.dimension("mine")
    def mine(m, d):
        h = m.concept()
        m.require(*[h(x) == text for x in m.instances(d)])

    assert dimcheck.depth(ConceptClass([[text, text, 1, 0.5]], as_labels=True), "mine") == 2
    for H in (ConceptClass([[1, 0.5]], as_labels=True), SymbolicClass({"x": "real"}, {"a": "real"}, "x > a")):
        with pytest.raises(InputError, match="without quotes"):
            dimcheck.depth(H, "mine")


def test_on_formulas():
    intervals = SymbolicClass({"x": "real"}, {"a": "real", "b": "real"}, "a <= x <= b")
    thresholds = SymbolicClass({"x": "real"}, {"a": "real"}, "x >= a")
    for name, function in {"my-star": my_star, "cube": cube, "even": even_ones}.items():
        dimcheck.dimension(name)(function)
    assert dimcheck.verify(intervals, dimcheck.certify(intervals, "cube")).result() == 2
    assert dimcheck.verify(thresholds, dimcheck.certify(thresholds, "my-star")).result() == 2
    assert_depth(intervals, "my-star", at_least=5)
    # Nothing bounds the sizes of a pattern that is not monotone.
    result = dimcheck.depth(SymbolicClass({"x": "int"}, {"a": "int"}, "a <= x <= a + 1"), "even")
    assert (result.lower, result.upper) == (2, None) and "monotone=True" in result.obstacle


def test_one_point_under_two_names_is_not_two_instances():
    dimcheck.dimension("even")(even_ones)
    H = SymbolicClass({"x": "real"}, {"a": "real"}, "x == a")
    forged = {
        "kind": "even",
        "at_least": 2,
        "basis": "witness",
        "definition": kind_named("even").fingerprint("at_least", 2),
        "witness": {"instances": ["x=1/2", "x=0.5"], "concepts": ["a=1/2"], "rows": [[1, 1]]},
    }
    document = dimcheck.certify(H, "lcl").to_json() | {"claims": [forged]}
    with pytest.raises(Rejected, match="repeats an instance"):
        dimcheck.verify(H, document)


def test_every_command_takes_a_plug_in(cli):
    own = "--plugin", "star.py"
    asked = *own, "--kind", "my-star"
    assert cli("depth", "singletons:n=12", *asked, "--json").json["results"][0]["upper"] == 11
    assert cli(*own, "certify", "singletons:n=5", "--kind", "my-star", "-o", "c.json").status == 0
    assert cli("verify", "singletons:n=5", "c.json", *own, "--exactly", 4).status == 0
    assert cli("draw", "c.json", "-o", "star.svg").status == 0
    assert cli("shatter", "singletons:n=5", "x3", "x0", *asked).status == 0
    assert cli("shatter", "thresholds:n=5", "x0", "x1", "x2", *asked).status == 1
    for depth in (4, 5):
        assert cli("export", "singletons:n=5", *asked, "--depth", depth, "-o", "star.cnf").status == 0
        assert Glucose42(CNF(from_file="star.cnf").clauses).solve() == (depth == 4)
    assert "upper" in cli("sweep", "singletons", "--over", "n=2..4", *asked, "--json").out
    found = cli("find", *own, "--instances", 3, "--where", "my-star > vc + 1", "--json").json
    assert (found["status"], found["class"]["concepts"]) == ("smallest", 4)
    without = cli("verify", "singletons:n=5", "c.json")
    assert without.status == 2 and "--plugin" in without.err


@pytest.mark.parametrize("bound", [(), ("--at-least", 2), ("--at-most", 4)])
def test_a_changed_definition_is_refused(cli, bound):
    own = "--plugin", "star.py"
    cli("certify", "singletons:n=5", *own, "--kind", "my-star", *bound, "-o", "c.json")
    saved = Path("c.json").read_text()
    assert "star.py" not in saved
    Path("star.py").write_text(STAR.replace("centre", "middle") + "# Only the names have changed.\n")
    assert cli("verify", "singletons:n=5", "c.json", *own).status == 0
    Path("star.py").write_text(STAR.replace("i == j", "i <= j"))
    run = cli("verify", "singletons:n=5", "c.json", *own)
    assert run.status == 1 and "another definition" in run.err
    assert cli("certify", "singletons:n=5", *own, "--kind", "my-star", "-o", "c.json").status == 2
    assert Path("c.json").read_text() == saved


def test_a_stored_certificate_of_a_plug_in_verifies(cli):
    files = (
        Path(__file__).parents[1] / "frozen/v2" / name
        for name in ("thresholds.csv", "thresholds--my-star.json")
    )
    assert cli("verify", *files, "--plugin", "star.py", "--exactly", 2).status == 0


def test_a_saved_sweep_is_not_reused_for_a_changed_definition(cli):
    command = "sweep", "singletons", "--over", "n=4", "--plugin", "star.py", "--kind", "my-star", "--json"
    before, _ = (cli(*command, "-o", name).json for name in ("s.csv", "s.json"))
    Path("star.py").write_text(STAR.replace("i == j", "i <= j"))
    assert cli(*command, "-o", "s.json").json == cli(*command).json != before
    assert "disagrees" in cli(*command, "-o", "s.csv").err


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("m.require(h(x) == 1 and g(x) == 1)", "(a) & (b)"),
        ("m.require(0 < h(x) < 2)", "(a) & (b)"),
        ("m.require(any(f(x) == 1 for f in (g, h)))", "(a) & (b)"),
        ("m.require(not h(x))", "(a) & (b)"),
        ("m.require((h(x) != g(x)) == (d > 1))", "(a) & (b)"),
        ("m.require((h(x) == 1) != (g(x) == 1))", "(a) & (b)"),
        ("m.require(h(x) == 1 & g(x) == 0)", "in brackets"),
        ("m.require(~(h(x) == 1))", "in brackets"),
        ("m.require(h != g)", "comparisons of labels"),
        ("m.require((h != g) | (h(x) == 1))", "comparisons of labels"),
        ("m.require(h(x))", "comparisons of labels"),
        ("m.require(h(0) == 1)", "m.instances"),
        ("m.require(h(x) == None)", "not with None"),
        ("m.require(h(x) == float('nan'))", "nan"),
        ("m.concepts(d / 2)", "whole number"),
        ("m.require(h(x) == 1 / 0)", "ZeroDivisionError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_slip_gets_one_line_that_says_where(cli, body, advice):
    start = "import dimcheck\n@dimcheck.dimension('mine')\ndef mine(m, d):\n"
    Path("p.py").write_text(f"{start}    (x, *_), (g, h) = m.instances(d), m.concepts(2)\n    {body}\n")
    run = cli("depth", "cube:n=2", "--plugin", "p.py", "--kind", "mine")
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert advice in run.err and "p.py, line 5" in run.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("x = 1", "defines no dimension"),
        (STAR.replace("my-star", "star"), "built-in"),
        (STAR.replace('("my-star")', ""), "needs a name"),
        (STAR.replace("m.require(", "return ("), "pass each condition"),
    ],
)
def test_a_bad_plug_in_is_refused(cli, text, cause):
    Path("p.py").write_text(text)
    run = cli("depth", "cube:n=2", "--plugin", "p.py", "--kind", "my-star")
    assert (run.status, run.err.count("\n")) == (2, 1) and cause in run.err


def test_what_a_plug_in_prints_stays_out_of_the_json(cli):
    Path("star.py").write_text(STAR + "    print('size', d)\nprint('loaded')\n")
    run = cli("depth", "cube:n=2", "--plugin", "star.py", "--kind", "my-star", "--json")
    assert json.loads(run.out)["results"][0]["lower"] == 2 and "loaded" in run.err


def test_order_needs_numbers():
    dimcheck.dimension("mine")(staircase)
    for backend in ("sat", "smt"):
        with pytest.raises(InputError, match="'red' is not one"):
            dimcheck.depth(ConceptClass([["red"]]), "mine", backend=backend)


def test_a_kind_that_reaches_a_worker_is_known_there():
    sent = pickle.dumps(dimcheck.dimension("mine")(my_star))
    OWN.clear()
    assert dimcheck.depth("singletons:n=5", pickle.loads(sent)) == 4


def test_a_forgotten_require_or_return_gives_no_answer():
    @dimcheck.dimension("mine")
    def mine(m, d):
        m.all_of(m.concept()(x) == 1 for x in m.instances(d))

    def rule(parts, value):
        if len(parts) > 1:
            min(map(value, parts.values()))

    with pytest.raises(InputError, match=r"never calls m\.require"):
        dimcheck.depth("cube:n=2", "mine")
    with pytest.raises(InputError, match="returns nothing"):
        dimcheck.game("mine")(rule)
    dimcheck.game("mine")(lambda parts, value: 1 if len(parts) > 2 else None)
    assert dimcheck.depth("hexagon", "mine") == 1


@pytest.mark.parametrize(
    "state",
    [
        lambda m, h, g, xs: m.require(h(x) + 0.1 + 0.2 <= g(x) for x in xs),
        lambda m, h, g, xs: m.require([h(x) <= g(x) - 0.3 for x in xs]),
        lambda m, h, g, xs: m.require(m.all_of(*[m.any_of(0.3 + h(x) == g(x), h(x) == 7) for x in xs])),
    ],
)
def test_conditions_come_in_any_container_and_constants_are_exact(state):
    dimcheck.dimension("mine")(lambda m, d: state(m, *m.concepts(2), m.instances(d)))
    assert dimcheck.depth([[0, 0, 0], [0.3, 0.3, 0.25]], "mine") == 2


def test_a_pattern_may_ask_for_a_total_class():
    dimcheck.dimension("mine", total=True)(my_star)
    assert dimcheck.depth([[0, 1], [1, 1]], "mine") == 1
    assert dimcheck.depth(SymbolicClass({"x": "real"}, {"a": "real"}, "x >= a"), "mine") == 2
    with pytest.raises(InputError, match="total classes only"):
        dimcheck.depth([[0, None], [1, 1]], "mine")


def test_drawing_needs_no_plug_in_and_a_replay_does(cli):
    cli("certify", "cube:n=2", "--plugin", "star.py", "--kind", "my-star", "-o", "c.json")
    assert cli("draw", "c.json", "--kind", "my-star", "-o", "c.svg").status == 0
    dimcheck.dimension("mine")(my_star)
    with pytest.raises(AssertionError, match="--kind mine --plugin"):
        assert_depth("cube:n=2", "mine", 1)
