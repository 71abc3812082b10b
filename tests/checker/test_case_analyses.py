"""The five rules for case analyses, on true, altered and misplaced evidence."""

import random
from contextlib import suppress
from dataclasses import replace
from functools import cache

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected
from dimcheck.dimensions import kind_named
from dimcheck.model.fields import unpack
from dimcheck.model.sparse import SparseTable
from dimcheck.model.table import Table
from dimcheck.solvers.accelerators import shattered_sets, trees
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim, check, pack
from dimcheck.tables.cells import SparseCells

PROVE = Settings("search", prove=True)
RULES = [
    *(("blocks", name) for name in ("littlestone", "lcl", "lcll", "shape:2,1")),
    *(("sequences", name) for name in ("indifferent-littlestone", "branching", "mistakes:3")),
    ("pairs", "indifferent-littlestone"),
    *(("splits", name) for name in ("natarajan", "graph", "fat:1/2")),
    ("peeling", "ds"),
]
each_rule = pytest.mark.parametrize(("method", "name"), RULES)


def decide(H, kind, size, method):
    if method == "pairs":
        with suppress(Rejected):
            check(H, [claim := Claim.refuted(kind, size, "cases", method=method, version=2)])
            return claim
        return None
    search = shattered_sets.decide if method in ("splits", "peeling") else trees.decide_fully
    return search(H, kind, size, PROVE)


@cache
def refutations(method, name):
    """Bare tables, some with twin columns, each with the refutation of the least size that it lacks."""
    kind, found = kind_named(name), []
    for seed in range(3000):
        rows = [row + row[: seed % 3] for row in brute.random_rows(seed, 8 if method == "pairs" else 24, 4)]
        H = ConceptClass(rows, as_labels=True)
        claims = (decide(H, kind, size, method) for size in range(1, kind.counting_bound(H) + 1))
        claim = next((claim for claim in claims if claim and not claim.witness), None)
        if claim and claim.evidence["method"] == method and (depth := brute.depth(rows, name)):
            found.append((Table(H.codes, H.labels, H.instances, H.concepts), claim, depth))
        if len(found) == 12:
            return found
    raise AssertionError("too few classes need this rule")


def altered_numbers(text, r):
    numbers = list(np.frombuffer(unpack({"": text}, ""), "<i4"))
    for _ in range(r.randint(1, 3)):
        at = r.randint(0, len(numbers))
        width = r.choice([1, 2])
        numbers[at : at + r.choice([0, width])] = r.choices([0, 0, 1, 1, 2, 3, 5, -1, 2**31 - 1], k=width)
    return pack(np.array(numbers, "<i4").tobytes())


def altered_flags(flags, r):
    key = r.choice(["rows", "columns"])
    data = bytes(flag and r.random() < 0.8 for flag in unpack(flags, key))
    return {**flags, key: pack(data[r.random() < 0.1 :])}


@each_rule
def test_a_proof_holds_on_a_bare_table_and_for_no_size_that_exists(method, name):
    for H, claim, depth in refutations(method, name):
        check(H, [claim])
        for value in range(depth):
            with pytest.raises(Rejected):
                check(H, [replace(claim, value=value)])


def every_sequence(columns, depth=0):
    for x in columns:
        yield from (depth, x, *every_sequence([y for y in columns if y != x], depth + 1))


@pytest.mark.parametrize(
    ("method", "name"), [rule for rule in RULES if rule[0] in ("blocks", "sequences", "peeling")]
)
def test_listing_every_case_does_not_hide_a_witness(method, name):
    for H, claim, depth in refutations(method, name):
        cases = pack(np.fromiter(every_sequence(range(len(H.instances))), "<i4").tobytes())
        evidence = {"method": method, "version": 2, "cases": cases, "lemmas": pack(b"")}
        with pytest.raises(Rejected, match=r"witness|left open|no case covers"):
            check(H, [replace(claim, value=depth - 1, evidence=evidence)])


@each_rule
def test_altered_evidence_proves_nothing_false_and_never_crashes(method, name):
    r = random.Random(name)
    for H, claim, depth in refutations(method, name):
        for _ in range(25):
            evidence = dict(claim.evidence)
            key = r.choice(list(evidence))
            if key == "kept":
                evidence[key] = [altered_flags(flags, r) for flags in evidence[key]]
            elif key in ("cases", "lemmas", "columns"):
                evidence[key] = altered_numbers(evidence[key], r)
            with suppress(Rejected, InputError):  # A change to a true claim's proof may be harmless.
                check(H, [replace(claim, evidence=evidence)])
            with pytest.raises((Rejected, InputError)):
                check(H, [replace(claim, value=depth - 1, evidence=evidence)])


@each_rule
def test_evidence_of_the_wrong_form_is_refused(method, name):
    for H, claim, _ in refutations(method, name)[:4]:
        for key in claim.evidence:
            for value in (None, 1, "?", pack(b"abc"), [{}], [[]], {}):
                with pytest.raises((Rejected, InputError)):
                    check(H, [replace(claim, evidence={**claim.evidence, key: value})])


@each_rule
def test_a_formula_class_is_refused(method, name):
    claim = refutations(method, name)[0][1]
    with pytest.raises(Rejected, match="table"):
        check(dimcheck.SymbolicClass({"x": "real"}, {"a": "real"}, "a <= x"), [claim])


@pytest.mark.parametrize(
    ("entry", "name", "key"),
    [
        ("intervals:n=26", "littlestone", "lemmas"),
        ("paley:p=41", "lcl", "cases"),
        ("noise:m=70,n=8,labels=3,seed=1", "lcl", "cases"),
        ("paley:p=19", "indifferent-littlestone", "cases"),
        ("noise:m=40,n=6,labels=3,seed=1", "natarajan", "columns"),
    ],
)
def test_half_a_proof_is_rejected(entry, name, key):
    H = dimcheck.load(entry)
    claim = dimcheck.certify(H, name, backend="search").claims[-1]
    data = unpack(claim.evidence, key)
    with pytest.raises((Rejected, InputError)):
        check(H, [replace(claim, evidence={**claim.evidence, key: pack(data[: len(data) // 16 * 8])})])


@pytest.mark.parametrize("name", ["lcl", "littlestone", "branching"])
def test_a_sparse_table_checks_what_the_search_proves(name):
    kind, sides = kind_named(name), set()
    for seed in range(12):
        ones = np.random.default_rng(seed).random((40, 7)) < 0.15
        H = ConceptClass.from_cells(SparseCells.from_pairs(*np.nonzero(ones[:, [0, *range(7)]]), (40, 8)))
        bare = SparseTable(H.cells.starts, H.cells.members, H.instances, H.concepts)
        assert bare.digest == H.cells.digest and np.array_equal(bare.codes, H.codes)
        for size in range(1, kind.counting_bound(H) + 1):
            check(bare, [claim := trees.decide_fully(H, kind, size, PROVE)])
            sides.add(claim.side)
    assert sides == {"at_least", "at_most"}
