"""A class's place in the two trichotomies."""

from __future__ import annotations

from dimcheck.api.sources import Source, as_class, form_for
from dimcheck.classes.table import ConceptClass
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.faults import unless_faulty
from dimcheck.solvers.settings import Settings
from dimcheck.trichotomy.finite import classify_finite
from dimcheck.trichotomy.result import Classification


def classify(
    H: Source,
    *,
    prove: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Classification:
    """Whether mistakes on a known sequence stay constant, grow like log T or grow linearly, with proof.

    The uniform rate has one bound for all sequences; the universal rate's may depend on the sequence.
    Where no rule applies, or time runs out, the result holds the range that was proved.

    For a finite class the result also has `mistakes` and `depths`. Its certificate holds the upper bounds
    that take a search only with `prove=True`, which is slower.

    >>> from dimcheck import SymbolicClass
    >>> print(classify(SymbolicClass({"x": "nat"}, {"a": "nat"}, "x >= a")))
    uniform rate = log; universal rate = constant
    """
    settings = Settings("auto", prove, jobs, scheduler, check=prove)
    with time_limit(timeout):
        loaded = form_for(as_class(H))
        if isinstance(loaded, ConceptClass):
            result: Classification = classify_finite(loaded, settings)
        else:
            from dimcheck.trichotomy.symbolic import classify_symbolic

            result = classify_symbolic(loaded)
    return unless_faulty(result, result.fault)
