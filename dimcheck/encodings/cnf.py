"""The CNF that is satisfiable exactly when a finite class has a witness of some kind and depth.

A DRAT proof fits only the very formula that it was made for, so any change to a clause, or to the
numbering of the variables, needs a new VERSION, with the old encoder kept for old certificates.
"""

from __future__ import annotations

from dataclasses import dataclass

from dimcheck.classes.table import ConceptClass
from dimcheck.encodings.formula import Formula
from dimcheck.encodings.sets import encode_cube, encode_pseudo_cube
from dimcheck.encodings.trees import encode_tree
from dimcheck.encodings.values import Decoder, Values
from dimcheck.errors import InputError
from dimcheck.limits import MAX_CLAUSES
from dimcheck.structures.kinds import Kind

VERSION = 1


@dataclass(frozen=True)
class Problem:
    formula: Formula
    values: Values
    decode: Decoder


def encode(H: ConceptClass, kind: Kind, depth: int, limit: int = MAX_CLAUSES) -> Problem:
    """The problem for a depth from 1 to the counting bound. Raises TooLarge past `limit` clauses."""
    if kind.rounds is not None:
        raise InputError(f"{kind.name} has no CNF encoding")
    formula = Formula(limit)
    formula.expect(len(H) * len(H.instances))
    values = Values.of(H)
    if kind.name == "ds":
        decode = encode_pseudo_cube(formula, values, depth)
    elif kind.family == "set":
        decode = encode_cube(formula, values, depth, two_labels=kind.name == "natarajan")
    else:
        decode = encode_tree(formula, values, kind.shape(depth), kind.indifferent, kind.family == "branching")
    return Problem(formula, values, decode)
