"""Learners by name: the built-in ones, and users' own."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from operator import attrgetter
from runpy import run_path
from types import SimpleNamespace
from typing import Any

from dimcheck.errors import DimcheckError, InputError
from dimcheck.online.baselines import HalvingLearner, LeaderLearner, StandardOptimalLearner
from dimcheck.online.minimax import MinimaxLearner
from dimcheck.online.process_learner import ProcessLearner
from dimcheck.online.processes import Process
from dimcheck.online.protocol import BuiltInLearner, Learner
from dimcheck.online.squint import SquintLearner
from dimcheck.online.trie_learners import GameLearner, RankLearner, WeightLearner

LearnerSource = str | Learner | Callable[[], Learner]
"""A built-in learner's name, `module:factory`, `file.py:factory`, a factory such as a class, or a learner."""

LEARNERS: dict[str, Callable[[], BuiltInLearner]] = {
    learner.name: learner
    for learner in (
        RankLearner,
        WeightLearner,
        GameLearner,
        ProcessLearner,
        SquintLearner,
        MinimaxLearner,
        StandardOptimalLearner,
        HalvingLearner,
        LeaderLearner,
    )
}


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    """A fault in a user's learner is bad input, not a fault of dimcheck's. Its traceback stays attached."""
    try:
        yield
    except (DimcheckError, MemoryError, BrokenPipeError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{doing} raised {type(error).__name__}: {error}") from error


def _plugged_in(name: str) -> Any:
    place, _, factory = name.rpartition(":")
    if not place or not factory:
        raise InputError(f"unknown learner {name!r}; use {', '.join(LEARNERS)}, human or module:factory")
    folder = os.path.dirname(os.path.abspath(place)) if place.endswith(".py") else os.getcwd()
    sys.path.append(folder)  # An installed command does not look in the working folder by itself.
    try:
        with users_code(f"loading the learner {name}"):
            module = SimpleNamespace(**run_path(place)) if place.endswith(".py") else import_module(place)
            return attrgetter(factory)(module)
    finally:
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(folder)]


def is_built_in(source: object) -> bool:
    return isinstance(source, str) and source.strip().lower() in LEARNERS


def make_learner(
    source: LearnerSource, seed: int = 0, law: Process | None = None, look_ahead: bool = True
) -> Learner:
    """`law` is what `process` is told. Without `look_ahead`, so is `squint`, in place of the sequence."""
    made: Any = source
    if isinstance(source, str):
        key = source.strip().lower()
        if key == "process":
            return ProcessLearner(law, seed)
        if key == "squint":
            return SquintLearner(None if look_ahead else law, seed)
        if key == "human":
            from dimcheck.online.human import HumanLearner

            return HumanLearner()
        made = LEARNERS.get(key) or _plugged_in(source)
    if isinstance(made, BuiltInLearner):
        return made
    if callable(made) and (isinstance(made, type) or not isinstance(made, Learner)):
        with users_code(f"making the learner {name_of(source)}, with no arguments,"):
            made = made()
    if not isinstance(made, Learner):
        raise InputError(
            f"{name_of(source)} is no learner: one has the methods start(H, sequence), predict(instance) "
            "and update(instance, label)"
        )
    return made


def learner_supply(source: LearnerSource) -> Callable[[], Learner]:
    """A learner for each of many runs. A built-in one is kept, with the work that its runs share."""
    found: Any = _plugged_in(source) if isinstance(source, str) and ":" in source else source
    first = make_learner(found)
    return (lambda: first) if first is found or isinstance(found, str) else found


def name_of(source: object) -> str:
    if isinstance(source, str):
        return source
    return str(getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__))
