"""The checker's walks give the same verdicts as machine code, and only a finished walk proves anything."""

import importlib
import random
import sys
from dataclasses import replace

import numpy as np
import pytest

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected, Undecided
from dimcheck.checker.cases.counting import SPAN, CountingWalk
from dimcheck.dimensions import kind_named
from dimcheck.errors import InternalFault
from dimcheck.model.fields import unpack
from dimcheck.model.table import as_bits
from dimcheck.runtime import walks
from dimcheck.runtime.deadline import time_limit
from dimcheck.runtime.translation import translated
from dimcheck.runtime.walk_record import Layout
from dimcheck.solvers.accelerators import trees
from dimcheck.solvers.accelerators.evidence import packed
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim, check


@pytest.fixture(autouse=True)
def _compiled(monkeypatch):
    monkeypatch.setenv("DIMCHECK_KERNELS", "compiled")


class Probe(CountingWalk):
    """Reports what each operation on sets gives."""

    def check(self) -> None:
        for label in range(self.first[1]):
            self.parts[0] = self.sets[label] & self.sets[self.first[self.width]]
            self.parts[1] = self.sets[label] ^ self.sets[self.first[1]]
            self.report(self.parts[1].bit_count())
            self.sizes[0] = size = self.parts[0].bit_count()
            for start in range(0, self.width, SPAN):
                need = 1
                while need <= 2 * size:
                    self.report(self.having(1, need, 0, start, -1))
                    self.report(self.having(2, need, 0, start, -1))
                    need += 1 + (need >> 2)


@pytest.mark.parametrize(
    ("height", "width", "labels"), [(9, 3, 2), (128, 64, 5), (200, 21, 30), (1500, 130, 3), (140_000, 2, 2)]
)
def test_operations_on_sets(height, width, labels):
    cells = np.random.default_rng(0).integers(-1, labels, (height, width), np.int8)
    cells[: height * 3 // 4, 0] = 0
    cells[: height // 2, 1] = 1
    reports = []
    for run in (Probe.check, lambda walk: walks.run_walk(walk, 1)):
        reports.append([])
        walk = Probe(cells, (1,), b"", 2)
        walk.report = lambda number: reports[-1].append(number) or 0
        run(walk)
    assert reports[0] == reports[1] and len(set(reports[0])) > 3
    assert walks._kernels[Layout(walk).key].is_compiled


@pytest.mark.parametrize("cases", [b"", bytes(64)], ids=["one place", "many"])
def test_remembered_counts_are_the_true_ones(cases):
    r, cells = random.Random(0), np.random.default_rng(0).integers(-1, 3, (12, SPAN + 5), np.int8)
    walk = CountingWalk(cells, (1,), cases, 2)
    for _ in range(1000):
        labels, need, start, code = r.randint(1, 2), r.randint(1, 2), r.choice([0, SPAN]), r.randrange(3)
        rows, wanted = cells[cells[:, 0] == code, start:], r.getrandbits(SPAN)
        walk.parts[0], walk.sizes[0] = walk.sets[code], len(rows)
        passes = sum((rows == label).sum(axis=0) >= need for label in range(3)) >= labels
        assert walk.having(labels, need, 0, start, wanted) == as_bits(passes) & wanted


class Stray(CountingWalk):
    def check(self) -> None:
        self.sizes[self.place] = 1 << self.shift


@pytest.mark.parametrize(("place", "shift"), [(-1, 0), (6, 0), (0, 63), (0, 32)])
def test_a_stray_index_shift_or_number_stops_the_walk(place, shift):
    walk = Stray(np.eye(3, dtype=np.int8), (1,), b"", 2)
    walk.place, walk.shift = 5, 0
    walks.run_walk(walk, 1)
    walk.place, walk.shift = place, shift
    with pytest.raises(IndexError):
        walks.run_walk(walk, 1)


class Aliasing(CountingWalk):
    def check(self) -> None:
        rows = self.parts[0]
        self.parts[0] = self.sets[0]
        self.sizes[0] = rows.bit_count()


class AliasingByCall(CountingWalk):
    def check(self) -> None:
        rows = self.parts[0]
        self.fill()
        self.sizes[0] = rows.bit_count()

    def fill(self) -> None:
        self.parts[0] = self.sets[0]


class Swapping(CountingWalk):
    def check(self) -> None:
        self.parts[1] = self.sets[0]
        self.parts[0], self.parts[1] = self.parts[1], self.parts[0]
        self.sizes[0] = self.parts[1].bit_count()


class ValueOfOr(CountingWalk):
    def check(self) -> None:
        self.parts[0] = self.sets[0]
        self.sizes[0] = (self.width or 1) - 3


@pytest.mark.parametrize("sort", [Aliasing, AliasingByCall, Swapping, ValueOfOr])
def test_what_would_mean_something_else_is_not_translated(sort):
    walk = sort(np.eye(3, dtype=np.int8), (1,), b"", 2)
    with pytest.raises(InternalFault, match="cannot translate"):
        translated(Layout(walk))
    with pytest.warns(RuntimeWarning, match="interpreted"):
        walks.run_walk(walk, 1)
    assert walk.parts[0] and not walk.sizes[0]


class Reporting(CountingWalk):
    def check(self) -> None:
        self.report(self.number())

    def number(self) -> int:
        return self.width


def reported(sort, **fields):
    walk, numbers = sort(np.eye(3, 5, dtype=np.int8), (1,), b"", 2), []
    vars(walk).update(fields, report=lambda number: numbers.append(number) or 0)
    walks.run_walk(walk, 1)
    return numbers


def test_code_is_not_used_for_a_walk_with_other_fields():
    assert reported(Reporting) == reported(Reporting, weight=9) == [5]


def test_code_follows_the_source_that_is_loaded(tmp_path, monkeypatch):
    def write(number):
        lines = [f"from {__name__} import Reporting", "class Own(Reporting):", " def number(self) -> int:"]
        (tmp_path / "own_walk.py").write_text("\n".join([*lines, f"  return {number}\n"]))
        monkeypatch.setattr(walks, "_kernels", {})

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("DIMCHECK_CACHE", str(tmp_path / "cache"))
    write(1)
    monkeypatch.setitem(sys.modules, "own_walk", module := importlib.import_module("own_walk"))
    assert reported(module.Own) == [1]
    write(22)
    with pytest.warns(RuntimeWarning, match="has changed"):
        assert reported(module.Own) == [1]
    write(22)
    assert reported(importlib.reload(module).Own) == [22]


def verdict(H, claim, jobs):
    try:
        check(H, [claim], jobs)
    except (Rejected, InputError) as error:
        return str(error)
    return None


@pytest.mark.parametrize("name", ["littlestone", "lcl", "lcll", "branching", "indifferent-littlestone"])
def test_true_false_and_altered_proofs_get_the_same_verdict(name, monkeypatch):
    kind, r, outcomes = kind_named(name), random.Random(name), set()
    width, most = (8, 10) if kind.indifferent else (5, 30)
    for seed in range(30):
        cells = [*range(2 + seed % 2)] * 6 + [None] * (seed % 3 == 0)
        H = ConceptClass([r.choices(cells, k=width) for _ in range(r.randint(8, most))], as_labels=True)
        monkeypatch.setenv("DIMCHECK_KERNELS", "interpreted")
        sizes = range(1, kind.counting_bound(H) + 1)
        claims = (trees.decide_fully(H, kind, size, Settings("search", prove=True)) for size in sizes)
        if (true := next((claim for claim in claims if not claim.witness), None)) is None:
            continue
        tried = [true, replace(true, value=true.value - 1)]
        for key in sorted({"cases", "lemmas"} & set(true.evidence)) * 3:
            if len(numbers := np.frombuffer(unpack(true.evidence, key), "<i4").copy()):
                numbers[r.randrange(len(numbers))] = r.choice([0, 1, 2, 5, -1, 2**31 - 1])
                tried += [
                    replace(each, evidence=true.evidence | {key: packed(numbers)}) for each in tried[:2]
                ]
        expected = [verdict(H, claim, 1) for claim in tried]
        monkeypatch.setenv("DIMCHECK_KERNELS", "compiled")
        assert [verdict(H, claim, 1) for claim in tried] == expected
        assert [not verdict(H, claim, 3) for claim in tried] == [not each for each in expected]
        assert expected[0] is None and all(expected[1::2])
        outcomes.update(map(bool, expected))
    assert outcomes == {False, True}


def unguided(entry, size):
    """A binary block needs no cases, so this proof holds just if its claim does."""
    evidence = {"method": "blocks", "version": 2, "cases": packed([])}
    return dimcheck.load(entry), Claim.refuted(kind_named("lcl"), size, "cases", **evidence)


@pytest.mark.parametrize("mode", ["auto", "compiled", "interpreted"])
def test_a_check_that_runs_out_of_time_proves_nothing(mode, monkeypatch):
    monkeypatch.setenv("DIMCHECK_KERNELS", mode)
    H, claim = unguided("paley:p=401", 8)
    with pytest.raises(Undecided), time_limit(0.3):
        check(H, [claim], 2)


def test_a_copy_that_fails_fails_the_check(monkeypatch):
    H, claim = unguided("paley:p=41", 5)
    check(H, [claim], 2)
    for outcome in ([1, 0], [0, 1]):
        monkeypatch.setattr(walks._TranslatedWalk, "__call__", lambda *_, left=outcome: left.pop())
        with pytest.raises(InternalFault, match="before its end"):
            check(H, [claim], 2)


class Interrupted(CountingWalk):
    def check(self) -> None:
        if self.takes(0, True):
            self.see_to_it(0)


def test_what_an_unfinished_attempt_took_is_taken_again(monkeypatch):
    monkeypatch.setenv("DIMCHECK_KERNELS", "auto")
    errors = [Rejected("the case fails"), walks.OutOfTime("time ran out")]

    def see_to_it(_):
        raise errors.pop()

    walk = Interrupted(np.eye(3, dtype=np.int8), (1,), bytes(8), 2)
    walk.see_to_it = see_to_it
    with pytest.raises(Rejected, match="the case fails"):
        walks.run_walk(walk, 2)


def test_verify_takes_jobs(cli, tmp_path):
    dimcheck.certify("noise:m=70,n=8,labels=3,seed=1", "lcl", output=(path := tmp_path / "c.json"), jobs=2)
    assert cli("verify", "noise:m=70,n=8,labels=3,seed=1", path, "--jobs", 2).status == 0
    with pytest.raises(InputError, match="jobs"):
        dimcheck.verify("noise:m=70,n=8,labels=3,seed=1", path, jobs=0)
