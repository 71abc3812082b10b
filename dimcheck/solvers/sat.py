"""The SAT back end: CaDiCaL on a dimension's clauses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dimcheck.checker.clausal import ENCODING, MOST_CLAUSES
from dimcheck.errors import OutOfTime
from dimcheck.limits import MAX_SOLVED_CLAUSES
from dimcheck.model.clauses import Clauses
from dimcheck.model.constraints import TooLarge
from dimcheck.model.fields import Document
from dimcheck.model.table import Table
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.deadline import time_limit, time_share
from dimcheck.solvers.settings import Settings
from dimcheck.solvers.turns import Answer, solve_in_turns
from dimcheck.structures.claim import UNRECORDED, Claim, pack

_TINY_CLAUSES = 20_000
_CLAUSES_TIMES_ROWS = 250_000_000
_SMALL_CLAUSES = 500_000
_SHORT_TURNS = 32
_EASY_CLAUSES, _EASY_TURNS = 50_000, 6

_solved_parts: WeakKeyDictionary[Table, dict[tuple[str, int], tuple[int, Document]]] = WeakKeyDictionary()
"""By kind and part, a size and a piece of witness. For an upper bound it serves larger sizes too."""


class _Problem(NamedTuple):
    options: Document
    cnf: Clauses
    read: Callable[[Any], Document]


def decide(H: Table, kind: Any, size: int, settings: Settings) -> Claim:
    proofs = []
    for each in kind.sizes_to_refute(H, size):
        witness, proof = _settle(H, kind, each, settings.prove)
        if witness:
            return Claim.found(kind, each, witness)
        proofs.append(proof)
    larger = {"larger": proofs[1:]} if len(proofs) > 1 else {}
    return Claim.refuted(kind, size, "lrat" if settings.prove else UNRECORDED, **proofs[0], **larger)


def decide_part(H: Table, kind: Any, size: int, part: Document, prove: bool) -> Claim | Document:
    """Solves the clauses with these options, which may ask for less: a refutation, or a piece of witness."""
    piece, proof = _settle_part(H, kind, size, part, prove, has_implied=False)
    return piece or Claim.refuted(kind, size, "lrat" if prove else UNRECORDED, **proof)


def refute_if_easy(H: Table, kind: Any, size: int, part: Document) -> Claim | None:
    """A short try at an LRAT proof of what is known to be so."""
    with suppress(TooLarge, OutOfTime), time_share(0.5):
        kind.clauses(cnf := Clauses(_EASY_CLAUSES), H, size, part)
        if (answer := on_a_thread(iter([cnf]), True, _EASY_TURNS)) and answer.model is None:
            return Claim.refuted(kind, size, "lrat", encoding=ENCODING, **part, proof=pack(answer.proof))
    return None


def _settle(H: Table, kind: Any, size: int, prove: bool) -> tuple[Document, Document]:
    """A witness, or else the evidence that there is none. A dimension may fall into independent `parts`."""
    if not hasattr(kind, "parts"):
        return _settle_part(H, kind, size, {}, prove)
    solved, pieces = _solved_parts.setdefault(H, {}), []
    for index, part in enumerate(kind.parts(H)):
        known, piece = solved.get((kind.name, index), (-1, {}))
        if known != size and not (piece and kind.witness_side == "at_most" and known < size):
            piece, proof = _settle_part(H, kind, size, part, prove)
            if not piece:
                return piece, proof
            solved[kind.name, index] = size, piece
        pieces.append(piece)
    return {key: [entry for piece in pieces for entry in piece[key]] for key in pieces[0]}, {}


def _settle_part(
    H: Table, kind: Any, size: int, part: Document, prove: bool, has_implied: bool = True
) -> tuple[Document, Document]:
    """Gives a small formula some thousand conflicts here, and anything else a process of its own."""
    problems: list[_Problem] = []

    def formulas(limit: int, **options: Any) -> Iterator[Clauses]:
        """The whole problem, then those that ask for less, as far as they fit."""
        problems.clear()
        relaxations: list[Document] = [{}, *getattr(kind, "relaxations", ())]
        for relaxation in relaxations:
            cnf, asked = Clauses(limit), part | options | relaxation
            try:
                read = kind.clauses(cnf, H, size, asked)
                if "fixers" in asked:
                    from dimcheck.checker.leader_clauses import add_leader_clauses

                    add_leader_clauses(cnf, H, kind, size, asked)
                problems.append(_Problem(asked, cnf, read))
            except TooLarge:
                if relaxation:
                    return
                raise
            yield cnf

    # Each turn starts by guessing, at a cost that no budget bounds and that grows with the table's height.
    answer, small = None, max(_TINY_CLAUSES, min(_SMALL_CLAUSES, _CLAUSES_TIMES_ROWS // len(H)))
    with suppress(TooLarge):
        # Implied clauses are more for a referee to read, so an easy proof goes without them.
        if prove or not has_implied:
            answer = on_a_thread(formulas(small), prove, _SHORT_TURNS // 2)
        if has_implied:
            answer = answer or on_a_thread(formulas(small, implied=True), prove, _SHORT_TURNS)
    if answer is None:
        from dimcheck.solvers.accelerators.by_symmetry import fixers_for_clauses

        limit = MOST_CLAUSES if prove else MAX_SOLVED_CLAUSES
        large = list(formulas(limit, implied=True, **fixers_for_clauses(H, kind)))
        answer = run_in_child(solve_in_turns, large, prove)
    assert answer is not None
    options, cnf, read = problems[answer.formula]
    if answer.model is None:
        return {}, {"encoding": ENCODING, **options, "proof": pack(answer.proof)} if prove else {}
    model, truth = np.array(answer.model, int), np.zeros(cnf.variable_count + 1, bool)
    truth[model[model > 0]] = True
    return read(truth), {}


def on_a_thread(formulas: Iterator[Clauses], prove: bool, turns: int) -> Answer | None:
    """On the main thread PySAT takes over SIGINT and jumps out of the solver, which can crash Python."""
    with ThreadPoolExecutor(1) as thread, time_limit(None) as deadline:
        try:
            return thread.submit(copy_context().run, solve_in_turns, formulas, prove, turns).result()
        finally:
            deadline.cancel()
