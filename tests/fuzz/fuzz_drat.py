"""Feeds bytes to the checkers of DRAT proofs and of peeling cases, as proofs of false claims."""

import sys
from contextlib import suppress
from itertools import product

from dimcheck.checker import drat, set_cases
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import DimcheckError
from dimcheck.structures.fields import pack
from dimcheck.structures.kinds import KINDS

# Two of its instances are shattered, in every sense.
H = ConceptClass([(a, b, (a + b) % 3, a * b) for a, b in product(range(3), range(2))])


def check(data: bytes) -> None:
    packed = pack(data[:2000])
    for checker, kind, evidence in (
        (drat, "lcl", {"encoding": 1, "proof": packed}),
        (set_cases, "ds", {"version": 1, "method": "peeling", "columns": packed}),
    ):
        with suppress(DimcheckError):
            checker.check_refutation(H, KINDS[kind], 2, evidence)
            raise AssertionError(f"a false bound on {kind} was accepted")


if __name__ == "__main__":
    import atheris

    atheris.instrument_all()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
