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
from dimcheck.limits import MAX_CLAUSES, MAX_PROOF_BYTES
from dimcheck.structures.kinds import Kind

VERSION = 1

# What fits in 2 GB of memory: in the solver, and in the proof checker.
MOST_SOLVED_CLAUSES = min(MAX_CLAUSES, 6_000_000)
MOST_PROVED_CLAUSES = min(MAX_CLAUSES, 2_500_000)
MOST_PROOF_BYTES = min(MAX_PROOF_BYTES, 64 * 2**20)
_PROOF_BYTES_PER_CLAUSE = 21
_PROOF_BYTES_PER_STEP = 12


@dataclass(frozen=True)
class Problem:
    formula: Formula
    values: Values
    decode: Decoder


def room_for_proof(formula: Formula) -> int:
    """The `proof_weight` that the checker can hold beside this formula."""
    return MOST_PROOF_BYTES - _PROOF_BYTES_PER_CLAUSE * formula.clause_count


def proof_weight(proof: bytes) -> int:
    """The bytes of a binary DRAT proof, and more for each step, which takes memory however short it is."""
    return len(proof) + _PROOF_BYTES_PER_STEP * proof.count(0)


def encode(H: ConceptClass, kind: Kind, depth: int, limit: int = MAX_CLAUSES, plain: bool = False) -> Problem:
    """The problem for a depth of 1 or more. Raises TooLarge past `limit` clauses.

    With `plain`, it asks only for a tree of the kind's shape, without indifference or order.
    """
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
        indifferent, ordered = kind.indifferent and not plain, kind.family == "branching" and not plain
        decode = encode_tree(formula, values, kind.shape(depth), indifferent, ordered)
    return Problem(formula, values, decode)
