"""A class's place in the two trichotomies."""

from __future__ import annotations

from importlib import import_module

from dimcheck.api.sources import Source, as_class
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.engines.engine import Settings
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.trichotomy.result import Classification
from dimcheck.trichotomy.symbolic import classify_symbolic


def classify(
    H: Source | SymbolicClass,
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Classification:
    """Whether mistakes on a known sequence stay constant, grow like log T or grow linearly, with proof.

    The uniform rate has one bound for all sequences; the universal rate's may depend on the sequence.
    Where no rule applies, or time runs out, the result holds the range that was proved.

    >>> print(classify(SymbolicClass({"x": "nat"}, {"a": "nat"}, "x >= a")))
    uniform rate = log; universal rate = constant
    """
    settings = Settings("auto", False, jobs, scheduler)
    with time_limit(timeout):
        loaded = H if isinstance(H, SymbolicClass) else as_class(H)
        if isinstance(loaded, SymbolicClass):
            return classify_symbolic(loaded)
        result: Classification = import_module("dimcheck.trichotomy.finite").classify_finite(loaded, settings)
        return result
