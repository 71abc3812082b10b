"""Driving a search kernel: a first look, dives for a witness, then the complete search, split into tasks."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dimcheck.errors import Undecided
from dimcheck.limits import MEMO_BYTES
from dimcheck.model.fields import MAX_PROOF_BYTES
from dimcheck.runtime.native import OUTRUN, Kernel, kernel_mode
from dimcheck.runtime.pool import run_tasks
from dimcheck.solvers.accelerators.kernels import basics, memo
from dimcheck.solvers.settings import Settings
from dimcheck.tables.cells import Ints

_MOST_MEMORY_WORDS = 2**27
_SMALL_MEMO_BYTES = 2**21
_FIRST_LOOK_FUEL = 200_000
_LOADING_FUEL = 10_000  # Interpreting this much takes about as long as loading a compiled kernel,
_COMPILING_FUEL = 300_000  # and this much a small part of what compiling takes.
_FUEL_A_SECOND = 400_000
_TASKS_PER_JOB = 64
CLUSTER_TASKS = 1024

Patch = tuple[tuple[int, ArrayLike], ...]
"""Further words of memory to set, each run of them after its offset."""

_kernels: dict[str, Kernel] = {}
_interpreted_work: Counter[str] = Counter()


def kernel_named(name: str) -> Kernel:
    if name not in _kernels:
        entry = getattr(import_module(f"dimcheck.solvers.accelerators.kernels.{name}"), f"search_{name}")
        _kernels.setdefault(name, Kernel(entry))
    return _kernels[name]


@dataclass(eq=False)
class Problem:
    """One question in the form that a kernel reads."""

    kernel: str
    memory: Ints
    """The start of each task's memory."""
    table: Ints
    spare_words: int
    """A guess at how much more memory a task needs; it grows if that is too little."""
    can_slice: bool
    """Whether a root case has cases of its own, which tasks can share out."""
    _memos: dict[int, Ints] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_memos": {}}

    def shared_memo(self, size: int) -> Ints:
        if size not in self._memos:
            self._memos.setdefault(size, _new_memo(size))
        return self._memos[size]


@dataclass(frozen=True)
class Task:
    """One run of a kernel; `kernels.basics` explains the numbers."""

    fuel: int = basics.UNLIMITED
    width: int = 0
    part: tuple[int, int] = (0, 2**40)
    slices: int = 1
    log_entries: int = 0
    """Room for the proof; 0 if none is wanted."""
    shares_memo: bool = False
    patch: Patch = ()


def _nothing() -> Ints:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class Outcome:
    answer: bool | None
    """None if the fuel ran out."""
    work: int = 0
    root_cases: int = 0
    memory: Ints = field(default_factory=_nothing)
    """After a success, the part of memory that holds the witness."""
    lemmas: Ints = field(default_factory=_nothing)
    cases: Ints = field(default_factory=_nothing)


def _new_memo(size: int) -> Ints:
    """Its pages are touched, and so take memory, only as it grows."""
    buckets = 1 << (size // (8 * memo.BUCKET_WORDS)).bit_length() - 1
    table = np.zeros((buckets + 1) * memo.BUCKET_WORDS, np.int64)
    table[memo.BUCKETS], table[memo.MOST_BUCKETS] = min(buckets, 256), buckets
    return table


def run_task(problem: Problem, task: Task) -> Outcome:
    kernel = kernel_named(problem.kernel)
    if task.fuel == basics.UNLIMITED:
        kernel.compile()
    while True:
        start, spare = len(problem.memory), problem.spare_words
        m = np.empty(start + spare + 2, np.int64)
        m[:start] = problem.memory
        m[basics.FUEL], m[basics.WIDTH], m[basics.SLICES] = task.fuel, task.width, task.slices
        m[basics.START], m[basics.END] = start, len(m) - 2
        m[basics.PART_FROM], m[basics.PART_TO] = task.part
        m[basics.PROVING], m[basics.LOG_BACK] = task.log_entries > 0, task.log_entries
        for index, value in task.patch:
            m[index : index + np.size(value)] = value
        log = np.empty(task.log_entries + 1, np.int32)
        size = MEMO_BYTES if task.fuel == basics.UNLIMITED else _SMALL_MEMO_BYTES
        table = problem.shared_memo(size) if task.shares_memo else _new_memo(size)
        is_brief = task.fuel <= _FIRST_LOOK_FUEL and start + len(problem.table) <= _LOADING_FUEL
        answer = kernel(m, problem.table, table, log, is_brief=is_brief)
        if m[basics.HALT] == basics.OUT_OF_MEMORY:
            if spare >= _MOST_MEMORY_WORDS:
                raise Undecided("the search needs more memory than its limit")
            problem.spare_words = min(8 * spare, _MOST_MEMORY_WORDS)
        elif m[basics.HALT] != OUTRUN:
            break
        if task.shares_memo and task.log_entries:
            raise _LemmasLost
    if m[basics.HALT] == basics.OUT_OF_LOG:
        raise ProofTooLarge
    work, root_cases = max(0, task.fuel - int(m[basics.FUEL])), int(m[basics.ROOT_CASES])
    if m[basics.HALT]:
        return Outcome(None, work, root_cases)
    if answer:
        return Outcome(True, work, root_cases, m[:start].copy())
    cases = log[m[basics.LOG_BACK] : task.log_entries][::-1].copy()
    return Outcome(False, work, root_cases, _nothing(), log[: m[basics.LOG_FRONT]].copy(), cases)


class ProofTooLarge(Undecided):
    def __init__(
        self, message: str = f"the case analysis is over the limit of {MAX_PROOF_BYTES:,} bytes"
    ) -> None:
        super().__init__(message)


class _LemmasLost(Exception):
    """A task started again, and the memo table holds facts that only its lost log proved."""


def _run_limited(problem: Problem, task: Task) -> Outcome:
    """Runs a task with limited fuel, interpreted if that ends sooner than getting the compiled kernel."""
    kernel = kernel_named(problem.kernel)
    # Fuel is spent after the work, so a large table must not even be started on.
    size = len(problem.memory) + len(problem.table)
    spent = _interpreted_work[problem.kernel]
    if not kernel.is_compiled and kernel_mode() == "auto":
        for allowance in (_LOADING_FUEL - spent, max(_COMPILING_FUEL - spent, _LOADING_FUEL)):
            if size <= allowance:
                began = time.process_time()
                outcome = run_task(problem, replace(task, fuel=min(allowance, task.fuel)))
                # By the clock, since a search that finds a witness reports no work.
                _interpreted_work[problem.kernel] += int((time.process_time() - began) * _FUEL_A_SECOND)
                if outcome.answer is not None or task.fuel <= allowance:
                    return outcome
            if kernel.load():
                break
    kernel.compile()
    return run_task(problem, task)


def first_look(problem: Problem, prove: bool, fuel: int = _FIRST_LOOK_FUEL) -> Outcome:
    """The complete search, on one core and limited fuel."""
    return _run_limited(problem, Task(fuel, log_entries=prove * min(4 * fuel, MAX_PROOF_BYTES // 4)))


def dive(problem: Problem, dives: Iterator[Task], fuel: int) -> Outcome:
    """Tries incomplete searches in turn until one finds a witness, or the fuel is gone."""
    for task in dives:
        outcome = _run_limited(problem, replace(task, fuel=min(task.fuel, fuel)))
        fuel -= outcome.work + 100_000
        if outcome.answer or fuel <= 0:
            break
    return outcome if outcome.answer else Outcome(None)


def split(problem: Problem, whole: Task, most: int) -> list[Task]:
    """Shares the root's cases, and if need be their own cases, among tasks."""
    root_cases = run_task(problem, Task(part=(0, 0))).root_cases
    slices = -(-most // max(root_cases, 1)) if problem.can_slice else 1
    total = root_cases * slices
    count = max(1, min(most, total))
    return [
        replace(whole, slices=slices, part=(total * i // count, total * (i + 1) // count))
        for i in range(count)
    ]


def exhaust(problem: Problem, settings: Settings) -> Outcome:
    """The complete search. A refutation's logs are those of all tasks, in order."""
    while True:
        try:
            return _exhaust(problem, settings)
        except _LemmasLost:
            problem = replace(problem, _memos={})


def _whole_task(settings: Settings, parts: int) -> Task:
    # A worker that dies takes its log along, so on a cluster no proof may lean on another task's.
    shares_memo = not (settings.prove and settings.scheduler)
    return Task(log_entries=settings.prove * (MAX_PROOF_BYTES // 4) // parts, shares_memo=shares_memo)


def _exhaust(problem: Problem, settings: Settings) -> Outcome:
    tasks = [_whole_task(settings, 1)]
    if settings.scheduler:
        tasks = split(problem, tasks[0], CLUSTER_TASKS)
    elif settings.jobs > 1:
        tasks = split(problem, _whole_task(settings, settings.jobs), _TASKS_PER_JOB * settings.jobs)
    outcomes = _run_all(problem, tasks, settings)
    return joined(outcomes) if outcomes[0].answer is False else outcomes[0]


def exhaust_each(problem: Problem, patches: Sequence[Patch], settings: Settings) -> list[Outcome]:
    """A complete search for each patch, if the problem needs no lemmas. The outcomes are as in `_run_all`."""
    whole = replace(_whole_task(settings, settings.jobs), shares_memo=False)
    return _run_all(problem, [replace(whole, patch=patch) for patch in patches], settings)


def _run_all(problem: Problem, tasks: list[Task], settings: Settings) -> list[Outcome]:
    """All the refutations, in order, or else just one outcome that is none."""
    room = MAX_PROOF_BYTES // 4
    outcomes: dict[int, Outcome] = {}
    with closing(run_tasks(run_task, problem, tasks, settings.jobs, settings.scheduler)) as finished:
        for index, outcome in finished:
            if outcome.answer is not False:
                return [outcome]
            outcomes[index] = outcome
            room -= len(outcome.lemmas) + len(outcome.cases)
            if room < 0:
                raise ProofTooLarge
    return [outcomes[index] for index in range(len(tasks))]


def joined(refutations: Sequence[Outcome]) -> Outcome:
    return Outcome(
        False,
        sum(outcome.work for outcome in refutations),
        lemmas=np.concatenate([_nothing(), *(outcome.lemmas for outcome in refutations)]),
        cases=np.concatenate([_nothing(), *(outcome.cases for outcome in refutations)]),
    )
