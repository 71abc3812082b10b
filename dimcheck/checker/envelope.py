"""The one form of a certificate: the hash of a class, and claims about it."""

from typing import Any, NamedTuple

from ..dimensions import kind_named
from ..errors import Rejected
from ..model.fields import DEPTH_LIMIT, Document, field, malformed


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


def read_bound(claim: Document) -> tuple[str, Any]:
    sides = [side for side in ("at_least", "at_most") if side in claim]
    if len(sides) != 1:
        raise malformed("a claim needs either 'at_least' or 'at_most'")
    if type(value := claim[sides[0]]) is not str and not (type(value) is int and 0 <= value < DEPTH_LIMIT):
        raise malformed("a depth must be a whole number from 0 up, below 2^20")
    return sides[0], value


def read_claim(claim: Document) -> Statement:
    kind, rule = kind_named(field(claim, "kind", str)), field(claim, "basis", str)
    if claim.get("definition") != kind.fingerprint(*read_bound(claim)):
        raise Rejected(f"the certificate is for another definition of {kind.name}")
    evidence = field({"evidence": {}} | claim, "witness" if rule == "witness" else "evidence", dict)
    rule += f"/{evidence['method']}" if "method" in evidence else ""
    return Statement(kind, *read_bound(claim), rule, evidence)
