"""The search for a smallest class that meets a condition.

It is split into cases, by instances, labels and box. Every open case gets a little effort, then four times as
much, and so on. So a hard small case does not hide an easy larger example, and an example closes every case
that cannot beat it.
"""

from __future__ import annotations

import math
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import InternalFault, Undecided
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.deadline import grace
from dimcheck.runtime.faults import crash_as_death
from dimcheck.runtime.pool import run_tasks
from dimcheck.runtime.progress import report
from dimcheck.structures.answers import Answer
from dimcheck.workbench.boxes import covering_boxes, depth_vectors
from dimcheck.workbench.conditions import Condition
from dimcheck.workbench.refinement import Case, Example, Outcome, attempt

_FIRST_STEPS = 64
_STEPS_IN_PROCESS = 1024
_VARIABLES_PER_STEP = 16
_CLOSING_SECONDS = 0.5
_VECTORS_PER_STEP = 64
_MAX_DEPTH_VECTORS = 1_000_000
_MAX_CELL_VARIABLES = 200_000


@dataclass(frozen=True)
class Finding(Answer):
    """What `find` learnt about the total classes with at most `instances` instances and `labels` labels."""

    advice = ".example or .status"
    condition: str
    instances: int
    labels: int
    best: ConceptClass | None
    """The smallest class found that meets the condition."""
    depths: dict[str, int]
    """Its depths, for the kinds that the condition names."""
    none_up_to: int
    """No class with this many instances, or fewer, meets the condition."""
    candidates: int = field(repr=False)
    obstacle: str | None = None
    """Why the search is unfinished, if it is."""
    fault: InternalFault | None = field(default=None, repr=False, compare=False)

    @property
    def decided(self) -> bool:
        """Whether `best` is proved smallest or, if it is None, there is proved to be no such class."""
        return self.obstacle is None

    @property
    def status(self) -> str:
        if self.best is None:
            return "none" if self.decided else "undecided"
        return "smallest" if self.decided else "found"

    @property
    def example(self) -> ConceptClass | None:
        """A class that meets the condition, or None if there is none. Raises Undecided if that is open."""
        if self.status == "undecided":
            raise Undecided(str(self))
        return self.best

    def __str__(self) -> str:
        scope = f"at most {self.labels} labels"
        if self.status == "none":
            return f"there is none: no total class with {self._excluded} and {scope} has {self.condition}"
        if self.status == "smallest":
            order = "the fewest instances, then concepts, then labels"
            return f"smallest: {order}, of all total classes with {scope} that have {self.condition}"
        verdict = "undecided" if self.best is None else "found, but not proved smallest"
        known = f"no total class with {self._excluded} and {scope} has {self.condition}"
        return f"{verdict} ({self.obstacle}): {known if self.none_up_to else 'no size is excluded yet'}"

    @property
    def _excluded(self) -> str:
        return f"at most {self.none_up_to} instance{'s' * (self.none_up_to != 1)}"

    def to_json(self) -> dict[str, Any]:
        H = self.best
        return {
            "where": self.condition,
            "searched": {"instances": self.instances, "labels": self.labels},
            "status": self.status,
            "none_up_to_instances": self.none_up_to,
            "candidates": self.candidates,
            "obstacle": self.obstacle,
            "class": None if H is None else H.summary(),
            "depths": self.depths,
            "table": None
            if H is None
            else {"instances": list(H.instances), "concepts": dict(zip(H.concepts, map(list, H.rows())))},
        }


class _Task(NamedTuple):
    case: Case
    most_concepts: int
    steps: int
    in_child: bool


def _run(condition: Condition, task: _Task) -> Outcome:
    arguments = condition, task.case, task.most_concepts, task.steps
    return run_in_child(attempt, *arguments) if task.in_child else attempt(*arguments)


def _cell_variables(case: Case) -> int:
    return case.box.witness_rows(case.labels) * case.instances * case.labels


class Search:
    def __init__(
        self, condition: Condition, instances: int, labels: int, jobs: int, scheduler: str | None
    ) -> None:
        self._condition, self._instances, self._labels = condition, instances, labels
        self._jobs, self._scheduler = jobs, scheduler
        self._open: list[Case] = []
        self._listed = 0
        """The cases of up to this many instances have been made."""
        self._best: Example | None = None
        self._candidates = 0

    def run(self) -> Finding:
        obstacle, fault = None, None
        try:
            with crash_as_death():
                self._close_all_cases()
        except Undecided as error:
            obstacle = str(error)
        except InternalFault as error:
            obstacle, fault = str(error), error
        best = self._best
        unsettled = [case.instances for case in self._open] + ([best.size[0]] if best else [])
        with grace(_CLOSING_SECONDS):
            H = ConceptClass(best.rows, as_labels=True) if best else None
        return Finding(
            self._condition.text,
            self._instances,
            self._labels,
            H,
            best.depths if best else {},
            min(unsettled, default=self._listed + 1) - 1,
            self._candidates,
            obstacle,
            fault,
        )

    def _close_all_cases(self) -> None:
        steps = _FIRST_STEPS
        while True:
            while self._may_list_more(min(steps * _VECTORS_PER_STEP, _MAX_DEPTH_VECTORS)):
                cases = self._cases(self._listed + 1)
                self._open += cases
                self._listed += 1
                self._work_on(cases, steps)
            if not self._open and not self._may_list_more(math.inf):
                return
            too_large = all(_cell_variables(case) > _MAX_CELL_VARIABLES for case in self._open)
            if too_large and not self._may_list_more(_MAX_DEPTH_VECTORS):
                raise Undecided("the cases that remain are too large")
            steps *= 4
            self._work_on(self._open, steps)

    def _may_list_more(self, most_vectors: float) -> bool:
        wanted = self._best is None and self._listed < self._instances
        return wanted and depth_vectors(self._condition, self._listed + 1) <= most_vectors

    def _cases(self, instances: int) -> list[Case]:
        boxes = [box for box in covering_boxes(self._condition, instances) if instances <= box.most_instances]
        cases = (Case(instances, labels, box) for labels in range(2, self._labels + 1) for box in boxes)
        return list(filter(self._may_improve, cases))

    def _most_concepts(self, case: Case) -> int:
        """The most concepts with which a class of this case may beat the best so far."""
        if self._best is None or case.instances < self._best.size[0]:
            return case.box.witness_rows(case.labels)
        instances, concepts, labels = self._best.size
        return 0 if case.instances > instances else concepts - (case.labels >= labels)

    def _may_improve(self, case: Case) -> bool:
        # A class has no more labels than concepts; the cases with fewer labels cover the rest.
        return self._most_concepts(case) >= max(case.box.fewest_concepts, case.labels * (case.labels > 2))

    def _work_on(self, cases: list[Case], steps: int) -> None:
        check_time()
        room = min(steps * _VARIABLES_PER_STEP, _MAX_CELL_VARIABLES)
        cases = [case for case in cases if _cell_variables(case) <= room]
        # Threads share the GIL, so local tasks run side by side only once each is worth a process.
        in_child = self._scheduler is None and min(self._jobs, len(cases)) > 1 and steps > _STEPS_IN_PROCESS
        for batch in [cases] if in_child or self._scheduler else [[case] for case in cases]:
            tasks = [_Task(c, self._most_concepts(c), steps, in_child) for c in batch if c in self._open]
            if tasks:
                self._run_batch(tasks)

    def _run_batch(self, tasks: list[_Task]) -> None:
        report(f"searching from {tasks[0].case.instances} instances; {self._candidates:,} candidates so far")
        with closing(run_tasks(_run, self._condition, tasks, self._jobs, self._scheduler)) as outcomes:
            for index, outcome in outcomes:
                self._record(tasks[index], outcome)
                if {task.case for task in tasks}.isdisjoint(self._open):
                    break

    def _record(self, task: _Task, outcome: Outcome) -> None:
        self._candidates += outcome.candidates
        if outcome.best and (self._best is None or outcome.best.size < self._best.size):
            self._best = outcome.best
        if outcome.exhausted:
            case, excluded = task.case, len(outcome.best.rows) - 1 if outcome.best else task.most_concepts
            fewer_labels = (Case(case.instances, labels, case.box) for labels in range(2, case.labels))
            closed = {case, *(other for other in fewer_labels if self._most_concepts(other) <= excluded)}
            self._open = [other for other in self._open if other not in closed]
        self._open = list(filter(self._may_improve, self._open))
