"""The search for a smallest class that meets a condition.

It is split into boxes, by instances, labels and depths. Every open box gets a little effort, then four times
as much, and so on. So a hard small box does not hide an easy larger example, and an example closes every box
that cannot beat it. For a condition that has no boxes, every class is tried.
"""

from __future__ import annotations

import math
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions import OWN
from dimcheck.errors import InternalFault, Undecided
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.deadline import grace
from dimcheck.runtime.faults import crash_as_death
from dimcheck.runtime.pool import run_tasks
from dimcheck.runtime.progress import report
from dimcheck.structures.answers import Answer
from dimcheck.structures.claim import Number, value_to_json
from dimcheck.workbench.boxes import Box, NoBoxes, covering_boxes, depth_count, depth_vectors, is_plain
from dimcheck.workbench.conditions import Condition
from dimcheck.workbench.enumeration import all_tables, class_of, is_in_reach
from dimcheck.workbench.refinement import Example, Outcome, attempt, measured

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
    depths: dict[str, Number]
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
            "depths": {kind: value_to_json(depth) for kind, depth in self.depths.items()},
            "table": None
            if H is None
            else {"instances": list(H.instances), "concepts": dict(zip(H.concepts, map(list, H.rows())))},
        }


class _Task(NamedTuple):
    case: Box
    most_concepts: int
    steps: int
    in_child: bool


def _run(condition: Condition, task: _Task) -> Outcome:
    arguments = condition, task.case, task.most_concepts, task.steps
    return run_in_child(attempt, *arguments) if task.in_child else attempt(*arguments)


def _cell_variables(case: Box) -> int:
    return case.unknowns[1] * case.instances * case.labels


def _ignores_values(kind: Any, instances: int, labels: int) -> bool:
    with suppress(NoBoxes):
        count = depth_count(kind, instances, labels)
        return count < math.inf and all(is_plain(kind, size) for size in range(1, count))
    return bool(kind.ignores_values)


class Search:
    def __init__(
        self, condition: Condition, instances: int, labels: int, jobs: int, scheduler: str | None
    ) -> None:
        self._condition, self._instances, self._labels = condition, instances, labels
        self._jobs, self._scheduler = jobs, scheduler
        self._open: list[Box] = []
        self._listed = 0
        """The cases of up to this many instances have been made."""
        self._best: Example | None = None
        self._candidates = 0

    def run(self) -> Finding:
        obstacle, fault = None, None
        try:
            with crash_as_death():
                try:
                    self._close_all_cases()
                except NoBoxes:
                    self._try_all_classes()
        except Undecided as error:
            obstacle = str(error)
        except InternalFault as error:
            obstacle, fault = str(error), error
        best = self._best
        unsettled = [case.instances for case in self._open] + ([best.size[0]] if best else [])
        with grace(_CLOSING_SECONDS):
            H = class_of(best.rows) if best else None
        return Finding(
            self._condition.text,
            self._instances,
            self._labels,
            H,
            best.depths if best else {},
            min([*unsettled, self._listed + 1]) - 1,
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

    def _try_all_classes(self) -> None:
        """In order of size. Where there are too many, those with fewer labels may still give an example."""
        self._open, self._listed, self._best, most = [], 0, None, self._labels
        for instances in range(1, self._instances + 1):
            if not (reach := [labels for labels in range(2, most + 1) if is_in_reach(instances, labels)]):
                break
            renames = all(_ignores_values(kind, instances, reach[-1]) for kind in self._condition.kinds)
            for rows in all_tables(instances, reach[-1], renames):
                if self._best and (len(rows) > self._best.size[1] or self._best.size[2] == 2):
                    break
                self._candidates += 1
                report(f"trying {instances} instances and {len(rows)} concepts")
                example = measured(self._condition, list(map(tuple, rows.tolist())))
                if self._condition.holds(example.depths) and (
                    not self._best or example.size < self._best.size
                ):
                    self._best = example
            self._listed = instances if reach[-1] == most else self._listed
            if self._best:
                break
        if self._listed < (self._best.size[0] if self._best else self._instances):
            raise Undecided("these kinds need every class to be tried, and there are too many")

    def _may_list_more(self, most_vectors: float) -> bool:
        wanted = self._best is None and self._listed < self._instances
        return wanted and depth_vectors(self._condition, self._listed + 1, self._labels) <= most_vectors

    def _cases(self, instances: int) -> list[Box]:
        boxes = covering_boxes(self._condition, instances, self._labels)
        cases = (replace(box, labels=labels) for labels in range(2, self._labels + 1) for box in boxes)
        return [case for case in cases if instances <= case.unknowns[0] and self._may_improve(case)]

    def _most_concepts(self, case: Box) -> int:
        """The most concepts with which a class of this case may beat the best so far."""
        if self._best is None or case.instances < self._best.size[0]:
            return case.unknowns[1]
        instances, concepts, labels = self._best.size
        return 0 if case.instances > instances else concepts - (case.labels >= labels)

    def _may_improve(self, case: Box) -> bool:
        # A class uses no more labels than it has concepts. If any will do, a box with fewer labels holds it.
        most = self._most_concepts(case)
        return most >= case.fewest_concepts and (case.labels <= max(2, most) or not case.ignores_values)

    def _work_on(self, cases: list[Box], steps: int) -> None:
        check_time()
        room = min(steps * _VARIABLES_PER_STEP, _MAX_CELL_VARIABLES)
        cases = [case for case in cases if _cell_variables(case) <= room]
        # Threads share the GIL, so local tasks run side by side only once each is worth a process.
        in_child = self._scheduler is None and min(self._jobs, len(cases)) > 1 and steps > _STEPS_IN_PROCESS
        # A fresh process cannot import a user's function.
        in_child = in_child and not any(kind.name in OWN for kind in self._condition.kinds)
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
            fewer_labels = (replace(case, labels=labels) for labels in range(2, case.labels))
            closed = {case, *(other for other in fewer_labels if self._most_concepts(other) <= excluded)}
            self._open = [other for other in self._open if other not in closed]
        self._open = list(filter(self._may_improve, self._open))
