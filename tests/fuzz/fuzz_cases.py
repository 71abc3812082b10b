"""Feeds numbers to the checkers of case analyses, as proofs of false claims."""

import sys
from contextlib import suppress

import numpy as np

import dimcheck
from dimcheck.checker import block_cases, cases, order_cases, set_cases  # noqa: F401  (instrumented)
from dimcheck.structures.claim import pack

ENTRIES = "intervals:n=5", "noise:m=20,n=4,labels=3,seed=1", "noise:m=24,n=5,seed=1,holes=0.15"
NAMES = "littlestone", "lcl", "lcll", "indifferent-littlestone", "indifferent-lcll", "branching"
TRUE = [(H, KINDS[k], dimcheck.depth(H, k).value) for H in map(dimcheck.load, ENTRIES) for k in NAMES]


def check(data: bytes) -> None:
    if len(data) < 3:
        return
    H, kind, depth = TRUE[data[0] % len(TRUE)]
    numbers = np.frombuffer(data[3:], np.int8).astype("<i4")
    logs = {"cases": numbers[: data[2]], "lemmas": numbers[data[2] :]}
    evidence = {"version": 1, "reduced": data[1] % 2 == 0, **{k: pack(v.tobytes()) for k, v in logs.items()}}
    with suppress(dimcheck.InputError, dimcheck.Rejected):
        cases.check_refutation(H, kind, depth, evidence)
        raise AssertionError(f"a false bound on {kind.name} was accepted")


if __name__ == "__main__":
    import atheris

    atheris.instrument_all()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
