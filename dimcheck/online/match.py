"""A learner against an adversary, round by round."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import EngineDied, InternalFault, Undecided
from dimcheck.model.exact import Label
from dimcheck.online.adversaries import Adversary, Chances
from dimcheck.online.learners import users_code
from dimcheck.online.protocol import Bound, BuiltInLearner, Learner, NoConceptLeft, Prediction
from dimcheck.online.stages import Briefing, Fitting, Stage, Stages, Told
from dimcheck.online.transcript import Match, Round
from dimcheck.runtime.deadline import grace
from dimcheck.runtime.faults import crash_as_death
from dimcheck.runtime.progress import report
from dimcheck.tables.cells import UNDEFINED
from dimcheck.tables.labels import as_label
from dimcheck.tables.point_names import as_tuple

_SLACK = 1e-6
_CHUNK_CELLS = 1 << 22


def chances_of(prediction: Prediction) -> Chances:
    if not isinstance(prediction, Mapping):
        return {as_label(prediction): 1.0}
    chances = {as_label(label): float(chance) for label, chance in prediction.items() if chance}
    if not chances or min(chances.values()) < 0 or not math.isclose(sum(chances.values()), 1, abs_tol=_SLACK):
        raise ValueError(f"a prediction's probabilities must be 0 or more and add up to 1: {prediction}")
    return chances


def blaming(learner: Learner, doing: str) -> AbstractContextManager[None]:
    return nullcontext() if isinstance(learner, BuiltInLearner) else users_code(doing)


def least_loss(H: ConceptClass, rounds: Sequence[Round]) -> int:
    """The fewest mistakes of a concept that is defined in all these rounds; or of any, if there is none."""
    tally = Counter((H.column_of[played.instance], played.label) for played in rounds)
    columns, counts = np.array([column for column, _ in tally]), np.array(list(tally.values()))
    codes = np.array([H.labels[x].index(y) if y in H.labels[x] else len(H.labels[x]) for x, y in tally])
    losses, undefined = np.zeros(len(H), np.int64), np.zeros(len(H), bool)
    step = max(1, _CHUNK_CELLS // len(H))
    for start in range(0, len(columns), step):
        check_time()
        cells = H.cells.columns(columns[start : start + step])
        losses += (cells != codes[start : start + step]) @ counts[start : start + step]
        undefined |= (cells == UNDEFINED).any(axis=1)
    return int((losses if undefined.all() else losses[~undefined]).min())


class _Run:
    def __init__(self, learner: Learner, name: str, adversary: Adversary, seed: int) -> None:
        self.learner, self.name, self.adversary = learner, name, adversary
        self._rng = random.Random(f"draws {seed}")
        self.rounds: list[Round] = []
        self.labels: list[Label] = []
        self.number, self.deterministic = 1, True

    def play(self, stage: Stage, rounds: int | None = None, fitting: Fitting | None = None) -> Told:
        """It ends early at a label that leaves no row of `fitting`."""
        learner, total, before = self.learner, len(self.adversary.sequence), len(self.rounds)
        self.number, was_surprised = before + 1, False
        report(f"{self.name} is looking at the sequence")
        with blaming(learner, f"{self.name}, at its start,"):
            learner.start(stage.H, stage.sequence)
        for instance in stage.sequence[:rounds]:
            check_time()
            number = self.number = len(self.rounds) + 1
            report(f"{self.name}: round {number:,} of {total:,}")
            with blaming(learner, f"{self.name}, predicting in round {number},"):
                chances = chances_of(learner.predict(instance))
                stated = getattr(learner, "weights", None)
                weights = _as_weights(stated) if isinstance(stated, Mapping) else {}
            guess = next(iter(chances))
            if len(chances) > 1:
                self.deterministic = False
                (guess,) = self._rng.choices(list(chances), list(chances.values()))
            label = self.adversary.reveal(number - 1, chances)
            loss = max(0.0, 1 - chances.get(label, 0.0))
            self.rounds.append(Round(number, instance, weights, guess, label, loss))
            self.labels.append(label)
            if was_surprised := fitting is not None and not fitting.observe(instance, label):
                break
            with blaming(learner, f"{self.name}, updating in round {number},"):
                learner.update(instance, label)
            if isinstance(learner, BuiltInLearner) and learner.note:
                self.rounds[-1] = replace(self.rounds[-1], note=learner.note)
        bound = learner.guarantee() if isinstance(learner, BuiltInLearner) and stage.is_whole else None
        return Told(stage, len(self.rounds) - before, bound, was_surprised)


def _as_weights(stated: Mapping[object, object]) -> dict[Label | None, float]:
    """A user's learner may have a `weights` of its own, which is none of the transcript's business."""
    numbers = {label: value for label, value in stated.items() if isinstance(value, int | float | np.number)}
    return {
        as_label(y): w if isinstance(w, int) else float(w) for y, w in numbers.items() if math.isfinite(w)
    }


def run_match(learner: Learner, name: str, stages: Stages, adversary: Adversary, seed: int) -> Match:
    """Plays to the end, or until time runs out or a learner that needs a fitting concept has none."""
    run = _Run(learner, name, adversary, seed)
    try:
        with crash_as_death():
            return _played(run, stages)
    except (Undecided, EngineDied) as error:
        fault = error if isinstance(error, EngineDied) else None
        reason = f"{name} stopped after round {len(run.rounds)}: {error}"
        return Match(name, tuple(run.rounds), run.deterministic, stopped=reason, fault=fault)


def _on_tables(run: _Run, stages: Sequence[Stage]) -> tuple[int, Bound | None]:
    """The best concept's loss, and the learner's bound. Only a single stage can be whole."""
    best = 0
    for stage in stages:
        bound = run.play(stage).bound
        with grace(0.5):
            best += least_loss(stage.H, run.rounds[-len(stage.sequence) :])
    return best, bound


def _on_briefing(run: _Run, briefing: Briefing) -> tuple[int, Bound | None]:
    played = [run.play(stage, rounds, Fitting(stage.H)) for stage, rounds in briefing.stages(run.labels)]
    return 0, briefing.bound(run.learner, played) if isinstance(run.learner, BuiltInLearner) else None


def _played(run: _Run, stages: Stages) -> Match:
    try:
        best, upper = _on_briefing(run, stages) if isinstance(stages, Briefing) else _on_tables(run, stages)
    except NoConceptLeft:
        if isinstance(stages, Briefing):
            is_partial, advice = stages.is_partial, "without a table of the class, every learner needs one to"
        else:
            is_partial, advice = bool(stages[0].H.undefined_cells), "squint learns from any labels"
        which = "no concept that is defined on the sequence" if is_partial else "no concept"
        seen = "".join(f" ({as_tuple(r.instance)} = {r.label!r})" for r in run.rounds[run.number - 1 :])
        reason = f"{run.name} stopped at round {run.number}{seen}: "
        reason += f"{which} agrees with the labels up to it; {advice}"
        return Match(run.name, tuple(run.rounds), run.deterministic, stopped=reason, unrealisable=True)
    lower = run.adversary.guarantee(run.deterministic)
    match = Match(run.name, tuple(run.rounds), run.deterministic, best, lower, upper)
    _check(match)
    return match


def _check(match: Match) -> None:
    """A bound that holds of every single run must hold of this one."""
    lower, upper = match.lower, match.upper
    if lower is not None and lower.measure == "mistakes" and match.mistakes < lower.value:
        raise InternalFault(f"{match.learner} made fewer mistakes than its adversary must force")
    if upper is not None and upper.measure != "average mistakes":
        measured = match.mistakes if upper.measure == "mistakes" else match.expected_regret
        if measured is not None and measured > upper.value + _SLACK:
            raise InternalFault(f"{match.learner} broke its proved bound: {measured} > {upper.value}")
