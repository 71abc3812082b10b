"""Checks a DRAT refutation. The formula is built again from the class, never taken from the certificate.

Every lemma must follow by unit propagation. dratify keeps a literal assigned when the clause that implied
it is deleted, and its RAT rule overlooks such literals, so with that rule any formula could be refuted.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from typing import Any

import dratify
import numpy as np

from dimcheck.classes.cells import Ints
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.encodings.cnf import (
    MOST_PROOF_BYTES,
    MOST_PROVED_CLAUSES,
    VERSION,
    encode,
    proof_weight,
    room_for_proof,
)
from dimcheck.encodings.formula import Formula, TooLarge
from dimcheck.errors import InputError, Rejected
from dimcheck.runtime.child import run_in_child
from dimcheck.structures.fields import field, malformed, unpack
from dimcheck.structures.kinds import Kind

Step = tuple[str, list[int]]
"""Add ("a") or delete ("d") a clause. dratify writes variable v as 2v - 2, and its negation as 2v - 1."""

_SMALL_CLAUSES = 20_000
_SMALL_PROOF_BYTES = 20_000
_PIECE = 1 << 20


def check_refutation(H: ConceptClass, kind: Kind, depth: int, evidence: Mapping[str, Any]) -> None:
    """Raises Rejected unless the proof, in binary DRAT, refutes the CNF for this kind and depth.

    With `"plain": true` it refutes the CNF without indifference or order, which asks for less.
    """
    if (version := field(evidence, "encoding", int)) != VERSION:
        raise InputError(f"the proof is for CNF encoding {version}, and this dimcheck has {VERSION}")
    plain = "plain" in evidence and field(evidence, "plain", bool)
    if kind.rounds is not None or (plain and kind.family == "set"):
        raise Rejected(f"{kind.name} has no such CNF encoding")
    proof = unpack(evidence, "proof", MOST_PROOF_BYTES)
    if len(proof) <= _SMALL_PROOF_BYTES:
        with suppress(TooLarge):
            formula = encode(H, kind, depth, _SMALL_CLAUSES, plain).formula
            # The Python checker takes one step at a time, so the deadline can stop it.
            checker = dratify.DRATChecker(_as_cnf(formula), check_rat=False)
            _accept(checker.check(read_proof(proof, formula.variable_count)))
            return
    run_in_child(_check_large, H, kind, depth, plain, proof)


def _check_large(H: ConceptClass, kind: Kind, depth: int, plain: bool, proof: bytes) -> None:
    with suppress(ImportError):
        dratify.register_native(import_module("cdclkit_native"))
    formula = encode(H, kind, depth, MOST_PROVED_CLAUSES, plain).formula
    if proof_weight(proof) > room_for_proof(formula):
        raise InputError("the DRAT proof is over the limit for its formula")
    steps = read_proof(proof, formula.variable_count)
    try:
        result = dratify.check_proof(_as_cnf(formula), steps, check_rat=False)
    except ValueError as error:
        if isinstance(error, InputError):
            raise
        raise Rejected(f"the DRAT proof does not fit the formula: {error}") from None
    _accept(result)


def _accept(result: dratify.CheckResult) -> None:
    if not (result.ok and result.reached_empty):
        place = f" at step {result.failed_step}" if result.failed_step > 0 else ""
        raise Rejected(f"the DRAT proof fails{place}: {result.reason}")


def _as_cnf(formula: Formula) -> dratify.CNF:
    cnf = dratify.CNF(formula.variable_count)
    numbers = (np.where(piece, 2 * abs(piece) + (piece < 0), 0) for piece in formula.pieces())
    for clause in _clauses(numbers):
        cnf.add(clause)
    return cnf


def read_proof(proof: bytes, variable_count: int) -> Iterator[Step]:
    """The steps of a binary DRAT proof: "a" or "d", then literals in base 128, then a zero byte."""
    for mark, *clause in _clauses(_numbers(proof, 2 * variable_count + 1)):
        check_time()
        yield chr(mark + 2), clause


def _numbers(proof: bytes, largest: int) -> Iterator[Ints]:
    """Marks, literals as 2v or 2v + 1, and closing zeros, a number of whole steps at a time."""
    if proof[-1:] != b"\0":
        raise Rejected("the DRAT proof is cut short")
    start = 0
    while start < len(proof):
        end = proof.index(0, min(start + _PIECE, len(proof) - 1)) + 1
        if end - start > _PIECE + 2 * largest:
            raise Rejected("a step of the DRAT proof is longer than any clause")
        data = np.frombuffer(proof, np.uint8, end - start, start)
        firsts = np.flatnonzero(np.append(True, data[:-1] < 128))
        places = np.arange(len(data)) - np.repeat(firsts, np.diff(firsts, append=len(data)))
        numbers = np.add.reduceat((data & 127).astype(np.int64) << 7 * np.minimum(places, 5), firsts)
        marks = numbers[np.append(True, numbers[:-1] == 0)]
        padded = numbers[-1] != 0 or places.max() > 4
        if padded or not np.isin(marks, list(b"ad")).all() or (numbers == 1).any():
            raise malformed("the proof is not binary DRAT")
        if numbers.max() > max(largest, ord("d")):
            raise Rejected("the DRAT proof has variables that the formula lacks")
        yield numbers
        start = end


def _clauses(pieces: Iterable[Ints]) -> Iterator[list[int]]:
    for numbers in pieces:
        # Equal literals share one Python integer, which saves most of the memory.
        distinct, places = np.unique(numbers, return_inverse=True)
        literals = (distinct - 2).astype(object)[places].tolist()
        for start, end in pairwise([-1, *np.flatnonzero(numbers == 0).tolist()]):
            yield literals[start + 1 : end]
