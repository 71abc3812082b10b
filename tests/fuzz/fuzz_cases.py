"""Feeds numbers to the checkers of case analyses, as proofs of false claims."""

import sys
from contextlib import suppress
from importlib import import_module
from pkgutil import walk_packages

import numpy as np

import dimcheck
from dimcheck.checker import cases
from dimcheck.dimensions import kind_named
from dimcheck.structures import claim
from dimcheck.structures.claim import Claim, pack

ENTRIES = "intervals:n=5", "noise:m=20,n=4,labels=3,seed=1", "noise:m=24,n=5,seed=1,holes=0.15"
NAMES = "littlestone lcl lcll indifferent-littlestone indifferent-lcll branching natarajan graph ds fat:1/2"
TRUE = [
    (H, kind, dimcheck.depth(H, kind).value, rule.removeprefix("cases/"))
    for H in map(dimcheck.load, ENTRIES)
    for kind in map(kind_named, NAMES.split())
    for rule in kind.rules
    if rule.startswith("cases/")
]


def check(data: bytes) -> None:
    if len(data) < 3:
        return
    H, kind, depth, method = TRUE[data[0] % len(TRUE)]
    numbers = np.frombuffer(data[3:], np.int8).astype("<i4")
    forest, rest = (pack(part.tobytes()) for part in np.split(numbers, [data[2]]))
    evidence = {"method": method, "version": 2, "cases": forest, "lemmas": rest, "columns": rest}
    if data[1] % 2:
        columns = bytes(data[1] >> x & 2 for x in range(len(H.instances)))
        evidence["kept"] = [{"columns": pack(columns), "rows": pack(data[-len(H) :])}]
    with suppress(dimcheck.InputError, dimcheck.Rejected):
        claim.check(H, [Claim.refuted(kind, depth, "cases", **evidence)])
        raise AssertionError(f"a false bound on {kind.name} was accepted")


if __name__ == "__main__":
    import atheris

    for module in walk_packages(cases.__path__, f"{cases.__name__}."):  # Only loaded code is instrumented.
        import_module(module.name)
    atheris.instrument_all()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
