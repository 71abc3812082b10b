"""Fuzzes symbolic classes' text: formulas, the names of points, and whole .toml files."""

import sys
from contextlib import suppress
from fractions import Fraction

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.errors import DimcheckError
from dimcheck.model.formulas.parser import parse_formula
from dimcheck.model.formulas.smt_terms import define
from dimcheck.model.formulas.space import Space
from dimcheck.runtime.deadline import time_limit
from dimcheck.runtime.smt import Script

SPACE = Space.parse("instance", {"x": "real", "n": "int", "w": "word"})
POINT = {"x": Fraction(-7, 3), "n": 4, "w": "0110"}


def check(data: bytes) -> None:
    text = data.decode(errors="surrogateescape")
    with time_limit(2):
        with suppress(DimcheckError):
            formula = parse_formula(text, SPACE.sorts, "formula", builds_words=True)
            define(Script(), "f", formula, SPACE.sorts.items())
            value = formula(POINT)
            assert formula.values is None or value in formula.values
        with suppress(DimcheckError):
            point = SPACE.point(text)
            assert SPACE.point(SPACE.name(point)) == point
        with suppress(DimcheckError):
            assert SymbolicClass.from_toml(text, "class.toml").digest


if __name__ == "__main__":
    import atheris

    atheris.instrument_all()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
