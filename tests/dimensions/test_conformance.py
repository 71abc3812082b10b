"""What every built-in dimension must do on each back end. A new one is picked up by its `example`."""

import copy
import json
import math
import random
from fractions import Fraction
from functools import cache
from itertools import count, islice, product

import brute
import pytest
from small_classes import definition
from solving import satisfiable, witness_by_clauses

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected, SymbolicClass
from dimcheck.checker.formula_proofs import FORMULA_PROOFS
from dimcheck.checker.rules import RULES, check_claims
from dimcheck.dimensions import BUILT_IN, kind_named
from dimcheck.dimensions.rates import RATE_KINDS, RATES, UNBOUNDED_IN_CUBES, UNBOUNDED_IN_THRESHOLDS
from dimcheck.solvers.choice import _SOLVERS


def backends(name):
    return list(dict.fromkeys(_SOLVERS[rule][0] for rule in kind_named(name).rules if rule in _SOLVERS))


LISTED = [listed for listed in BUILT_IN if listed not in RATE_KINDS]
EXAMPLES = [definition(listed).example[1] for listed in LISTED]
MORE_PARAMETERS = "shape:1,1,2 shape:1 indifferent-shape:1,2 indifferent-shape:3 mistakes:1 fat:1/3 fat:3/4"
MORE_PARAMETERS += " list-littlestone:1 sequential-fat:1/3"
KINDS = [*EXAMPLES, *MORE_PARAMETERS.split(), "mistakes:0", "mistakes:2"]
WAYS = [(name, backend) for name in KINDS for backend in backends(name)]
MAIN_WAYS = [(name, backend) for name, backend in WAYS if name in EXAMPLES]
PROVING_WAYS = [(name, backend) for name, backend in MAIN_WAYS if backend != "smt"]
NUMBERS = (-2, "-1/3", 0, "1/3", 0.5, 1, 1.5, "0.66666666666666666666", "8/3")


def relabelled(rows, r, labels):
    """Each column's labels are replaced, one for one."""
    new = [dict(zip(dict.fromkeys(column), r.sample(labels, len(labels)))) for column in zip(*rows)]
    return tuple(tuple(None if y is None else own[y] for y, own in zip(row, new)) for row in rows)


@cache
def sample(seed):
    """Binary, multiclass and partial classes in turn. Some are dense, so that their values are high."""
    if seed == 1:
        return ((0, 1),)
    r, rows = random.Random(seed), brute.random_rows(seed, 18, 5)
    if seed % 3 == 0:
        labels = [0, 1, 0, 1, 0, 1] + [2, 2] * (seed % 2) + [None] * (seed % 4 >= 2)
        rows = dict.fromkeys(tuple(r.choices(labels, k=4)) for _ in range(r.randint(12, 24)))
    return relabelled(rows, r, NUMBERS) if seed % 5 < 3 else tuple(rows)


@cache
def table(rows):
    return ConceptClass(rows, as_labels=True)


@cache
def truth(rows, name):
    """None if the dimension is not defined for the class."""
    return brute.depth(rows, name) if brute.applies(rows, name) else None


def cases(name, how_many):
    """Rows, class and true value."""
    suitable = (rows for rows in map(sample, count()) if brute.applies(rows, name))
    return [(rows, table(rows), truth(rows, name)) for rows in islice(suitable, how_many)]


def has_witness(kind, size, value):
    return size <= value if kind.witness_side == "at_least" else size >= value


def sizes_around(kind, value):
    return [size for size in (value - 1, value, value + 1) if 0 <= size <= kind.largest]


@pytest.mark.parametrize("listed", LISTED)
def test_it_has_a_definition_a_source_and_an_example(listed):
    entry, name, value = definition(listed).example
    kind, family = kind_named(name), listed.partition(":")[0]
    assert type(kind) is definition(listed) and kind.name == name
    assert any(len((base.__doc__ or "").split()) > 8 for base in type(kind).__mro__[:2])
    assert kind.source.strip() and backends(name) and set(kind.rules) <= set(RULES | FORMULA_PROOFS)
    assert family in brute.DEFINITIONS, "tests/brute needs a brute force for it"
    assert brute.depth(dimcheck.load(entry).rows(), name) == dimcheck.depth(entry, name).value == value


@pytest.mark.parametrize("name", RATE_KINDS)
def test_a_rate_is_no_depth_and_is_constant_on_a_table(name):
    H = dimcheck.load("cube:n=2")
    assert kind_named(name).__doc__ and kind_named(name).source
    with pytest.raises(InputError, match="use classify"):
        dimcheck.depth(H, name)
    for side, value, basis in product(
        ("at_least", "at_most"), (*RATES, 0, 1, "infinite"), RULES | FORMULA_PROOFS
    ):
        claim = {"kind": name, side: value, "basis": basis, "witness": {}}
        assert passes(H, [claim]) == ((side, value, basis) == ("at_most", "constant", "counting"))


@pytest.mark.parametrize(("name", "backend"), WAYS)
def test_it_agrees_with_brute_force(name, backend):
    found = cases(name, (12 if name in EXAMPLES else 6) if backend == "smt" else 28)
    for rows, H, value in found:
        assert dimcheck.depth(H, name, backend=backend).value == value, rows
    assert len({value for _, _, value in found}) > min(kind_named(name).largest, 1), (
        "the samples are too alike"
    )


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_refuses_exactly_the_classes_to_which_it_does_not_apply(name, tmp_path):
    binary = ((0, 0), (0, 1), (1, 1))
    claim = {"kind": name, "at_most": 1000, "basis": "counting"}
    for rows in (binary, (*binary, (2, 0)), (*binary, (1, None)), (("no", 0), ("yes", 1)), ((None,),)):
        if (value := truth(rows, name)) is not None:
            assert {dimcheck.depth(table(rows), name, backend=b).value for b in backends(name)} == {value}
            continue
        for backend in backends(name):
            with pytest.raises(InputError, match=r"binary classes|total classes|numbers|0 and 1"):
                dimcheck.certify(table(rows), name, backend=backend)
        with pytest.raises(InputError):
            dimcheck.export(table(rows), name, 1, tmp_path / "p.cnf")
        assert not passes(table(rows), [claim])
    for backend in {own for own, _ in _SOLVERS.values()} - set(backends(name)):
        with pytest.raises(InputError, match="no back end"):
            dimcheck.depth(table(binary), name, backend=backend)
    if "z3" not in kind_named(name).rules:
        with pytest.raises(InputError, match="needs a table"):
            dimcheck.depth(formula("thresholds"), name)


@pytest.mark.parametrize("name", KINDS)
def test_it_ignores_the_order_of_rows_and_columns_and_repeated_ones(name):
    r = random.Random(name)
    for rows, _, value in cases(name, 10):
        columns = r.sample([*range(len(rows[0])), 0], len(rows[0]) + 1)
        changed = [[row[x] for x in columns] for row in r.sample(rows * 2, 2 * len(rows))]
        assert dimcheck.depth(ConceptClass(changed, as_labels=True), name).value == value, changed


@pytest.mark.parametrize("name", [name for name in EXAMPLES if brute.applies([["word"]], name)])
def test_where_words_are_labels_their_spelling_does_not_count(name):
    for rows, _, value in cases(name, 12):
        changed = relabelled(rows, random.Random(name), ["red", "blue", "a b", 7, -1.5])
        assert dimcheck.depth(table(changed), name).value == value, changed


@pytest.mark.parametrize("name", KINDS)
def test_the_counting_bound_holds(name):
    kind = kind_named(name)
    for rows, H, value in cases(name, 60):
        assert value <= min(kind.counting_bound(H), kind.largest), rows
        assert not kind.follows_by_counting(H, "at_most", value - 1)
        assert not kind.follows_by_counting(H, "at_least", value + 1)


@pytest.mark.parametrize(
    ("entries", "names"),
    [
        (("thresholds:n=3", "thresholds:n=15"), UNBOUNDED_IN_THRESHOLDS),
        (("cube:n=2", "cube:n=7"), UNBOUNDED_IN_CUBES),
    ],
)
def test_what_is_called_unbounded_in_a_family_grows_with_it(entries, names):
    small, large = (dimcheck.depths(entry, names) for entry in entries)
    assert all(small[name].value < large[name].value for name in names)


@pytest.mark.parametrize("name", [name for name in KINDS if "lrat" in kind_named(name).rules])
def test_each_variant_of_the_clauses_has_a_solution_exactly_when_it_should(name):
    """Counting does not step in here, so the clauses alone must refute what is too deep."""
    kind = kind_named(name)
    for (rows, H, value), implied in product(cases(name, 16), (False, True)):
        for size in (size for size in sizes_around(kind, value) if size or kind.witness_side == "at_most"):
            if size > kind.counting_bound(H) and (len(H) > 6 or size > 2):
                continue
            expected = has_witness(kind, size, value)
            witness = witness_by_clauses(H, kind, size, implied=implied)
            assert (witness is not None) == expected, (rows, size, implied)
            if expected:
                kind.check_witness(H, size, witness)
            if hasattr(kind, "parts"):
                assert all(witness_by_clauses(H, kind, size, **part) for part in kind.parts(H)) == expected
            for options in getattr(kind, "relaxations", ()):
                assert options == {"plain": True}, "say here what this relaxation means"
                plain = truth(rows, f"shape:{','.join(map(str, kind.shape(size)))}") == len(kind.shape(size))
                assert (witness_by_clauses(H, kind, size, implied=implied, **options) is not None) == plain
                assert plain or not expected


@pytest.mark.parametrize(("name", "backend"), [way for way in MAIN_WAYS if way[1] in ("sat", "smt")])
def test_an_exported_problem_is_satisfiable_on_one_side_of_the_value(name, backend, tmp_path):
    kind, path = kind_named(name), tmp_path / ("p.cnf" if backend == "sat" else "p.smt2")
    blank = [(rows, table(rows), 0) for rows in [((0, None),), ((0,),)] if brute.applies(rows, name)]
    for rows, H, value in [*cases(name, 4), *blank[:1]]:
        far = [size for size in (4, 40) if size <= kind.largest and backend == "sat" and len(H) == 1]
        for size in {0, *sizes_around(kind, value), *far}:
            if backend == "sat" or size <= max(1, kind.counting_bound(H)):
                dimcheck.export(H, name, size, path)
                assert satisfiable(path) == has_witness(kind, size, value), (rows, size)


@cache
def certificates(name, backend):
    """Rows, true value and certificate, for classes on which both bounds take work where there are such."""
    kind = kind_named(name)
    positive = [(rows, H, value) for rows, H, value in cases(name, 60) if value]
    found = sorted(positive, key=lambda case: case[2] == kind.counting_bound(case[1]))[:3]
    return [(rows, value, dimcheck.certify(H, name, backend=backend).to_json()) for rows, H, value in found]


def passes(H, claims):
    """By the trusted checker alone. Any exception but a refusal fails the test."""
    try:
        check_claims(H, claims)
    except (Rejected, InputError):
        return False
    return True


def side_of(claim):
    return "at_least" if "at_least" in claim else "at_most"


def is_true(rows, claim):
    value, stated = truth(rows, claim["kind"]), Fraction(claim[side_of(claim)])
    return value is not None and (value >= stated if "at_least" in claim else value <= stated)


def falsified(rows, claim):
    """The claim with the nearest bound that is false, if there is one."""
    if (value := truth(rows, claim["kind"])) is None:
        return claim
    step = Fraction(1, value.denominator)
    false = value + (step if "at_least" in claim else -step)
    return claim | {side_of(claim): int(false) if false.denominator == 1 else str(false)}


@pytest.mark.parametrize(("name", "backend"), MAIN_WAYS)
def test_a_certificate_verifies_to_the_value_and_to_no_other(name, backend):
    for rows, value, document in certificates(name, backend):
        verified = dimcheck.verify(table(rows), json.loads(json.dumps(document)), exactly=value)
        assert verified.to_json() == document and not verified.proved_again
        for index, claim in enumerate(document["claims"]):
            moved = [*document["claims"][:index], falsified(rows, claim)]
            with pytest.raises(Rejected if claim["basis"] != "cases" else (Rejected, InputError)):
                dimcheck.verify(table(rows), document | {"claims": moved})


@pytest.mark.parametrize(("name", "backend"), PROVING_WAYS)
def test_evidence_proves_nothing_false_of_another_kind_or_side_or_by_another_rule(name, backend):
    for rows, _, document in certificates(name, backend):
        for index, claim in enumerate(document["claims"]):
            earlier, side = document["claims"][:index], side_of(claim)
            flipped = {{"at_least": "at_most", "at_most": "at_least"}.get(k, k): v for k, v in claim.items()}
            altered = [claim | {"kind": other} for other in KINDS] + [flipped]
            for rule in RULES | FORMULA_PROOFS:
                basis, _, method = rule.partition("/")
                evidence = {k: v for k, v in claim.get("evidence", {}).items() if k != "method"}
                evidence |= {"method": method} if method else {}
                altered += [own | {"basis": basis, "evidence": evidence} for own in (claim, flipped)]
            for each in altered:
                assert not passes(table(rows), [*earlier, falsified(rows, each)]), (rows, each)
                assert is_true(rows, each) or not passes(table(rows), [*earlier, each]), (rows, each)
            for value in ("infinite", "log", "100/3", 100) if side == "at_least" else ("constant", "-1/2"):
                assert not passes(table(rows), [*earlier, claim | {side: value}]), (rows, claim, value)


@pytest.mark.parametrize(("name", "backend"), PROVING_WAYS)
def test_a_certificate_does_not_carry_over_to_a_class_with_another_value(name, backend):
    """The hash tells the classes apart. With the hash put right, the evidence itself must fail."""
    r, false_claims = random.Random(name), 0
    for rows, _, document in certificates(name, backend):
        for step in range(8):
            changed = [list(row) for row in rows]
            for _ in range(1 + step):
                x = r.randrange(len(rows[0]))
                r.choice(changed)[x] = r.choice([row[x] for row in rows])
            more = [[r.choice(column) for column in zip(*rows)] for _ in range(step * 2)]
            changed = changed[: r.randint(1, len(rows))] if step % 3 == 2 else changed + more
            other = relabelled(rows, r, NUMBERS) if step % 4 == 0 else tuple(map(tuple, changed))
            if table(other).rows() != table(rows).rows():
                with pytest.raises(Rejected, match="another class"):
                    dimcheck.verify(table(other), document)
            for index, claim in enumerate(document["claims"]):
                if not is_true(other, claim):
                    false_claims += 1
                    assert not passes(table(other), [claim]), (rows, other, claim)
                    assert not passes(table(other), document["claims"][: index + 1]), (rows, other, claim)
    assert false_claims


def places(node):
    for key in range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ():
        yield node, key
        yield from places(node[key])


@pytest.mark.parametrize("name", [name for name in EXAMPLES if "lrat" in kind_named(name).rules])
def test_a_mutated_witness_is_refused_or_is_still_a_witness(name):
    """If it passes, the concepts and instances that it names have the value that it claims."""
    r, refused = random.Random(name), 0
    for rows, _, document in certificates(name, "sat"):
        H, original = table(rows), next(claim for claim in document["claims"] if "witness" in claim)
        for _ in range(60):
            claim = copy.deepcopy(original)
            node, key = r.choice(list(places(claim["witness"])))
            choices = [*H.concepts, *H.instances, *NUMBERS, None, True, [], {}, "nobody"]
            if r.random() < 0.2:
                del node[key]
            else:
                node[key] = r.choice(
                    [y for y in choices if type(y) is type(node[key]) or r.random() < 0.2] or [0]
                )
            if not passes(H, [claim]):
                refused += 1
            elif "sets" in (witness := claim["witness"]):
                assert brute.lessons.is_witness(H, name, claim["at_most"], witness)
            else:
                xs = dict.fromkeys(witness["instances"])
                assert is_true(tuple(tuple(H.label(h, x) for x in xs) for h in witness["concepts"]), claim)
    assert refused > 90


@pytest.mark.parametrize("name", [name for name in EXAMPLES if "lrat" in kind_named(name).rules])
def test_true_labels_do_not_make_a_witness(name):
    """Instances and concepts that are drawn at random, with their labels filled in rightly."""
    r, kind, refused = random.Random(name), kind_named(name), 0
    for rows, value, document in certificates(name, "sat") if hasattr(kind, "witness") else ():
        H, good = table(rows), next(claim for claim in document["claims"] if "witness" in claim)["witness"]
        for _ in range(40):
            xs, hs, order = list(good["instances"]), list(good["concepts"]), good.get("order", [])
            changed, names = r.choice([(xs, H.instances), (hs, H.concepts)])
            changed[r.randrange(len(changed))] = r.choice(names)
            witness = kind.witness(H, value, xs, hs, r.sample(order, len(order)))
            claim = {"kind": name, "at_least": value, "basis": "witness", "witness": witness}
            if not is_true(tuple(tuple(H.label(h, x) for x in dict.fromkeys(xs)) for h in hs), claim):
                refused += 1
                assert not passes(H, [claim]), (rows, claim)
    assert refused or not hasattr(kind, "witness")


FORMULAS = {
    "thresholds": ("a", "x >= a"),
    "intervals": ("ab", "a <= x <= b"),
    "lines": ("ab", "a*x + b"),
    "steps": ("a", "3/2 if x >= a else -1/2"),
    "ramps": ("a", "min(max(x - a, 0), 1)"),
}
ON_THE_REALS = {
    "thresholds": {
        "vc": 1,
        "lcl": 1,
        "lcll": 1,
        "natarajan": 1,
        "graph": 1,
        "star": 2,
        "fat:1/2": 1,
        "fat:1": 0,
    }
    | {"mistakes:0": 0, "mistakes:2": 1, "mistakes:3": 2, "shape:1,2": 1, "indifferent-shape:1,1,2": 2},
    "intervals": {"vc": 2, "natarajan": 2, "graph": 2, "fat:1/2": 2, "fat:0.51": 0, "mistakes:2": 2}
    | {"shape:2,1": 2, "indifferent-shape:2,1": 2},
    "lines": {"littlestone": 2, "lcl": 2, "natarajan": 2, "graph": 2, "fat:5": 2, "star": 2},
    "steps": {"fat:1": 1, "fat:1.001": 0, "star": 2},
    "ramps": {"fat:1/2": 1, "fat:1/8": 1, "fat:2/3": 0, "natarajan": 1},
}


def formula(title):
    variables, label = FORMULAS[title]
    return SymbolicClass({"x": "real"}, dict.fromkeys(variables, "real"), label)


@pytest.mark.parametrize(
    ("title", "name"), [(t, name) for t, known in ON_THE_REALS.items() for name in known]
)
def test_known_values_on_the_reals(title, name):
    H, value = formula(title), ON_THE_REALS[title][name]
    claims = dimcheck.verify(H, dimcheck.certify(H, name), exactly=value).to_json()["claims"]
    for index, claim in enumerate(claims):
        moved = claim | {side_of(claim): value + (1 if "at_least" in claim else -1)}
        assert claim["kind"] != name or not passes(H, [*claims[:index], moved])


def test_the_rules_for_rates_make_nothing_infinite_that_is_not():
    H = formula("thresholds")
    (claim,) = (c.to_json() for c in dimcheck.certify(H, "littlestone").claims if c.value == "infinite")
    infinite = {name for name in KINDS if passes(H, [claim | {"kind": name}])}
    assert infinite == {"littlestone", "branching", "indifferent-littlestone", "threshold", "eluder"}
    assert dimcheck.depth(H, "branching").value == math.inf


@pytest.mark.parametrize("name", [name for name in KINDS if "z3" in kind_named(name).rules])
@pytest.mark.parametrize("label", ["(a <= x) != (x == b)", "b/2 - 1 if x >= a else (x == 1)/3"])
def test_a_formula_on_a_finite_domain_has_the_value_of_its_table(name, label):
    where = {"instance_where": "x < 3", "concept_where": "a < 3 and b < 3"}
    H = SymbolicClass({"x": "nat"}, {"a": "nat", "b": "nat"}, label, **where)
    rows = tuple(tuple(H.label(h, x) for x in range(3)) for h in product(range(3), repeat=2))
    if (value := truth(rows, name)) is None:
        with pytest.raises(InputError):
            dimcheck.depth(H, name)
    else:
        dimcheck.verify(H, dimcheck.certify(H, name), exactly=value)


def rotations(*words):
    return [list(map(int, word[i:] + word[:i])) for word in words for i in range(len(word))]


ORDER = ("star", "teaching", "fat:1", "bandit-littlestone")
BY_EXHAUSTIVE_SEARCH = [
    ("thresholds:n=5", (2, 2)),
    ("singletons:n=5", (4, 1)),
    ("sparse:n=5,k=1", (5, 5)),
    ("intervals:n=5", (5, 5)),
    ("cube:n=3", (3, 3)),
    ("paley:p=7", (3, 2)),
    ("orders:n=4", (4, 3)),
    (rotations("00011", "01011"), (3, 3)),
    ("hexagon", (2, 2, 2, 3)),
    ("prefixes:d=3", (1, 1, 1, 7)),
    (list(product(range(3), repeat=2)), (2, 2, 2, 4)),
    ("noise:m=12,n=4,labels=3,seed=1", (3, 3, 2, 4)),
    ("noise:m=20,n=4,labels=5,seed=2", (3, 3, 2, 6)),
]


@pytest.mark.parametrize(("source", "values"), BY_EXHAUSTIVE_SEARCH)
def test_values_that_a_separate_search_found(source, values):
    H = dimcheck.load(source) if isinstance(source, str) else ConceptClass(source)
    for name, value in zip(ORDER, values):
        assert brute.depth(H.rows(), name) == value
        for backend in backends(name) if name in EXAMPLES else ():
            dimcheck.verify(H, dimcheck.certify(H, name, backend=backend), exactly=value)
