"""The one form of a certificate: the hash of a class, and claims about it."""

from typing import Any, NamedTuple

from ..dimensions import kind_named
from ..errors import Rejected
from ..model.fields import Document, field, malformed

FORMAT, VERSION = "dimcheck-certificate", 2


class Statement(NamedTuple):
    """The dimension `kind` is "at_least" or "at_most" `value`, by the proof rule of this name."""

    kind: Any
    side: str
    value: int | str
    rule: str
    evidence: Document

    def __str__(self) -> str:
        return f"{self.kind.name} {'>=' if self.side == 'at_least' else '<='} {self.value}"

    def size(self, of_witness: bool = False) -> int:
        """The size at which there must be a witness, or else none, for the claim to hold."""
        if not isinstance(self.value, int) or of_witness != (self.side == self.kind.witness_side):
            raise Rejected(f"the rule {self.rule} proves no such bound")
        return self.value if of_witness else self.value + (1 if self.side == "at_most" else -1)


def read_bound(claim: Document) -> tuple[str, int | str]:
    value = claim.get(side := "at_least" if "at_least" in claim else "at_most")
    if {"at_least", "at_most"} <= claim.keys() or not (
        type(value) is str or (type(value) is int and 0 <= value < 2**20)
    ):
        raise malformed(
            "a claim has either 'at_least' or 'at_most', and a depth is a whole number below 2^20"
        )
    return side, value


def read_claim(claim: Document) -> Statement:
    kind, (side, value), rule = (
        kind_named(field(claim, "kind", str)),
        read_bound(claim),
        field(claim, "basis", str),
    )
    evidence = field({"evidence": {}} | claim, "witness" if rule == "witness" else "evidence", dict)
    if claim.get("definition") != kind.fingerprint(value):
        raise Rejected(f"the certificate is for another definition of {kind.name}")
    return Statement(
        kind, side, value, f"{rule}/{evidence['method']}" if "method" in evidence else rule, evidence
    )
