"""Assertions for users' own tests. A claim that is left undecided fails.

The library is imported only when an assertion runs, so that importing this module costs nothing.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from dimcheck.api.sources import Source
    from dimcheck.model.dimension import Dimension
    from dimcheck.online.learners import LearnerSource
    from dimcheck.online.worst_case import Run
    from dimcheck.structures.claim import Number

__all__ = ["assert_depth", "assert_mistake_bound", "assert_rate"]
_INFINITE = float("inf")
_MOST_REPLAYED_ROUNDS = 200


def _replay(H: Source, command: str, options: str, call: str) -> str:
    import os
    import shlex

    if isinstance(H, str | os.PathLike):
        return f"To replay: dimcheck {command} {shlex.quote(os.fspath(H))} {options}".rstrip()
    return f"To replay: dimcheck.{command}(H{call})"


def assert_depth(
    H: Source,
    kind: str | Dimension,
    value: Number | float | None = None,
    *,
    at_least: Number | None = None,
    at_most: Number | None = None,
    backend: str = "auto",
    timeout: float | None = 60,
) -> None:
    """Asserts that a depth equals `value`, which may be `math.inf`, or that it lies within the bounds.

    Only what the claim needs is searched for: `at_least` alone refutes nothing.

    >>> assert_depth("thresholds:n=7", "littlestone", 3)
    >>> assert_depth("intervals:n=9", "lcl", at_most=2)
    """
    __tracebackhide__ = True
    from numbers import Rational

    from dimcheck.api.sources import as_class, ledger_for, needs_numbers
    from dimcheck.dimensions import OWN, kind_named
    from dimcheck.errors import InputError
    from dimcheck.runtime.deadline import time_limit
    from dimcheck.solvers.ledger import Goal
    from dimcheck.solvers.settings import Settings

    claims = {"=": value, ">=": at_least, "<=": at_most}
    stated = {sign: depth for sign, depth in claims.items() if depth is not None}
    if not stated or (value is not None and len(stated) > 1):
        raise InputError("give the depth, or else at_least, at_most or both")
    for depth in stated.values():
        if not (
            depth >= 0 and (isinstance(depth, Rational) or depth == _INFINITE == value or depth % 1 == 0)
        ):
            raise InputError(f"a depth is a whole number or a Fraction, from 0 up, and the claim has {depth}")
    if value is not None and value != _INFINITE:
        at_least = at_most = value
    asked = kind_named(kind)
    goals = [Goal(asked, at_least), Goal(asked, at_most, must_pass=True)]
    with time_limit(timeout):
        ledger = ledger_for(as_class(H, needs_numbers([asked])), [asked], Settings(backend))
        for goal in [goal for goal in goals if goal.threshold is not None] or [Goal(asked)]:
            ledger.pursue([goal])
            result = ledger.result(asked)
            if value == _INFINITE:
                holds = result.infinite or (None if result.upper is None else False)
            else:
                holds = result.settles(at_least, at_most)
            if holds is False:
                break
    if holds:
        return
    from dimcheck.render.text import basis_text, class_line, result_line
    from dimcheck.render.tree_text import witness_text

    expected = f"expected {asked.name} {' and '.join(f'{sign} {depth}' for sign, depth in stated.items())}"
    if holds is None:
        lines = [f"{expected}, but {result_line(result)}"]
    elif result.infinite:
        lines = [f"{expected}, but it is unbounded"]
    elif at_most is not None and result.lower > at_most:
        witness = result.lower_claim and result.lower_claim.witness
        lines = [f"{expected}, but it is at least {result.lower}" + ", by this witness:" * bool(witness)]
        lines += [witness_text(witness)] if witness else []
    else:
        basis = f", by {basis_text(result.upper_claim)}" if result.upper_claim else ""
        witness = result.upper_claim and result.upper_claim.witness
        lines = [f"{expected}, but it is at most {result.upper}{basis}" + ":" * bool(witness)]
        lines += [witness_text(witness)] if witness else []
    chosen = backend != "auto"
    options = f"--kind {asked.name}" + f" --backend {backend}" * chosen
    call = f", {asked.name!r}" + f", backend={backend!r}" * chosen
    replay = _replay(H, "depth", options + " --plugin FILE.py" * (asked.name in OWN), call)
    raise AssertionError("\n".join([*lines, class_line(ledger.H.summary()), replay]))


def assert_rate(
    H: Source,
    rate: str | None = None,
    *,
    uniform: str | None = None,
    universal: str | None = None,
    timeout: float | None = 60,
) -> None:
    """Asserts a class's rates: "constant", "log" or "linear". `rate` claims both the uniform and the
    universal one, except where one is given by name.

    >>> assert_rate("thresholds:n=3", "constant")
    """
    __tracebackhide__ = True
    from dimcheck.api.classification import classify
    from dimcheck.api.sources import as_class, form_for
    from dimcheck.classes.table import ConceptClass
    from dimcheck.dimensions.rates import RATES
    from dimcheck.errors import InputError
    from dimcheck.runtime.deadline import time_limit

    claims = {"uniform": uniform or rate, "universal": universal or rate}
    stated = {setting: claim for setting, claim in claims.items() if claim is not None}
    if not stated or not {rate, uniform, universal} <= {*RATES, None}:
        raise InputError(f"give a rate, which is one of {', '.join(RATES)}")
    with time_limit(timeout):
        C = form_for(as_class(H))
        # A finite class's rates are known at once; the rest of the time would go to its curve.
        found = classify(C, timeout=1e-6 if isinstance(C, ConceptClass) else None)
    lines = []
    for setting, claim in stated.items():
        proved = getattr(found, setting)
        if proved.possible != (claim,):
            lines += [
                f"expected {setting} rate = {claim}, but {proved}",
                *(f"  {why}" for why in proved.reasons),
            ]
    if lines:
        notes = [*found.hint_failures, *([found.obstacle] if found.obstacle and not found.decided else [])]
        raise AssertionError("\n".join([*lines, *notes, _replay(H, "classify", "", "")]))


def assert_mistake_bound(
    H: Source,
    learner: LearnerSource,
    at_most: float,
    sequence: Iterable[Any] | None = None,
    *,
    samples: int | None = None,
    seed: int = 0,
    timeout: float | None = 60,
) -> None:
    """Asserts that a learner keeps to a bound on every realisable labelling of every order of the instances.

    An order asks all or some of the instances, each at most once. If there are too many to try, and a hunt
    finds no bad one, the claim is undecided. Then claim less: a `sequence`, or a number of `samples`.
    A learner that predicts probabilities is charged its expected mistakes.

    >>> assert_mistake_bound("thresholds:n=4", "halving", at_most=2)
    >>> assert_mistake_bound("thresholds:n=15", "halving", at_most=4, samples=20)
    """
    __tracebackhide__ = True
    from dimcheck.api.sources import as_class
    from dimcheck.classes.table import ConceptClass
    from dimcheck.errors import InputError, Undecided
    from dimcheck.online.contests import instance_name, table_on
    from dimcheck.online.learners import learner_supply, name_of
    from dimcheck.online.mistake_bounds import BoundCheck
    from dimcheck.online.worst_case import Trials
    from dimcheck.runtime.deadline import time_limit

    if not at_most >= 0:
        raise InputError(f"at_most must be 0 or more, not {at_most}")
    if samples is not None and (sequence is not None or not samples >= 1 or samples % 1):
        raise InputError("`samples` is a number of orders, from 1 up, and does not go with `sequence`")
    supply, check, expected = learner_supply(learner), None, f"expected at most {at_most} mistakes"
    try:
        with time_limit(timeout):
            C = as_class(H)
            if sequence is not None:
                names = [instance_name(C, x) for x in ([sequence] if isinstance(sequence, str) else sequence)]
                if not names:
                    raise InputError("the sequence is empty")
                C = table_on(C, names)
            if not isinstance(C, ConceptClass):
                # A learner may tell apart the instances that one column stands for.
                if C.stand_in(is_needed=True) is None or C.tabulated().is_merged:
                    raise InputError("a symbolic class needs `sequence`, unless its instances are few")
                C = C.table(timeout=None)
            check = BoundCheck(Trials(C, supply), at_most)
            if sequence is not None:
                broken = check.on_sequence([C.column_of[name] for name in names])
            else:
                broken = (
                    check.on_every_order(seed) if samples is None else check.on_samples(int(samples), seed)
                )
    except Undecided as error:
        lines = [f"{expected}, but that is undecided: {error}"]
        if check and check.worst and sequence is None:
            lines.append(f"The most in {check.runs:,} runs was {check.worst.mistakes:.10g}.")
        if sequence is None and samples is None:
            lines.append("To claim less, pass samples=100 for that many orders, or sequence=[...] for one.")
        raise AssertionError("\n".join(lines)) from None
    if broken:
        story = _story(broken, name_of(learner), C.concepts[broken.row], is_given=sequence is not None)
        raise AssertionError(f"{expected}, but {story}")


def _story(run: Run, learner: str, concept: str, is_given: bool) -> str:
    from dimcheck.render.text import printable
    from dimcheck.render.transcripts import rounds_text

    examples = repr(list(zip(run.sequence, run.labels)))
    if is_given and len(run.sequence) > _MOST_REPLAYED_ROUNDS:
        examples = f"[(x, H.label({concept!r}, x)) for x in sequence]"
    made = f"{run.mistakes:.10g}" + " in expectation" * (not run.is_deterministic)
    headline = printable(f"{learner} makes {made} on the labels of {concept}:")
    replay = f"To replay: dimcheck.play(H, learner, sequence={examples})"
    return "\n".join([headline, rounds_text(run.transcript()), replay])
