"""The rule "lrat": the clauses that a witness would satisfy have a refutation. They are built here, anew."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from ..errors import Rejected
from ..model.clauses import Clauses
from ..model.fields import field, items, unpack
from ..model.table import Table
from .envelope import Statement
from .lrat import check_proof, dimacs

ENCODING = 1  # A proof fits only the very formula that it was made for.
MOST_CLAUSES = 2_500_000


def refutations(H: Any, claim: Statement) -> Iterator[tuple[Clauses, bytes]]:
    proofs = [claim.evidence, *items({"larger": []} | claim.evidence, "larger", dict)]
    for size in claim.kind.sizes_to_refute(H, claim.size()):
        if not (proofs and isinstance(H, Table) and field(proofs[0], "encoding", int) == ENCODING):
            raise Rejected(f"there is no proof for this class and encoding at size {size}")
        claim.kind.clauses(cnf := Clauses(MOST_CLAUSES), H, size, proofs[0])
        if "fixers" in proofs[0]:
            import_module(".leader_clauses", __package__).add_leader_clauses(
                cnf, H, claim.kind, size, proofs[0]
            )
        yield cnf, unpack(proofs.pop(0), "proof")


def check(H: Any, claim: Statement, earlier: object) -> None:
    for cnf, proof in refutations(H, claim):
        check_proof(cnf, proof)


def proof_files(H: Any, claims: Sequence[Statement]) -> Iterator[tuple[str, bytes]]:
    """Each formula and its refutation, by file name, in the forms that other checkers read."""
    pairs = (pair for claim in claims if claim.rule == "lrat" for pair in refutations(H, claim))
    for number, (cnf, proof) in enumerate(pairs, 1):
        yield f"proof{number}.cnf", dimacs(cnf, cnf.variable_count)
        yield f"proof{number}.lrat", proof
