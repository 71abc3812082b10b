"""Classes, claims and results as plain text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.claim import Claim
from dimcheck.structures.result import Result

_BASES = {
    "witness": "a checked witness",
    "counting": "counting",
    "cases": "a case analysis",
    "unrecorded": "a complete search",
    "z3": "z3's unsat answer",
    "lrat": "an LRAT proof",
    "values": "a table of the game's values",
}


def printable(text: object) -> str:
    """Users' text with control characters escaped, so that it cannot drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def class_line(summary: Mapping[str, Any]) -> str:
    """How the class was read; every text result opens with it."""
    if summary.get("symbolic"):
        parts = (f"{key} {value}" for key, value in summary.items() if key != "symbolic")
        return printable(f"class: symbolic; {'; '.join(parts)}")
    counts = ("concepts", "instances", "labels", "undefined_cells", "repeated_rows")
    sizes = [counted(summary[key], key[:-1].replace("_", " ")) for key in counts if key in summary]
    notes = [
        key if value is True else f"no {key}" if value is False else f"{key} {value}"
        for key, value in summary.items()
        if key not in counts
    ]
    return printable(f"class: {', '.join(sizes)}" + (f" ({', '.join(notes)})" if notes else ""))


def basis_text(claim: Claim) -> str:
    if claim.basis == "relation":
        return f"its relation to {claim.evidence['from']}"
    if claim.basis == "rule":
        from dimcheck.trichotomy.reasons import rule_text

        return rule_text(claim.evidence)
    return _BASES.get(claim.basis, claim.basis)


def result_line(result: Result, as_formula: bool = False) -> str:
    notes = [f"upper bound by {basis_text(result.upper_claim)}"] if result.upper_claim else []
    if result.lower_claim and result.lower_claim.basis not in ("witness", "counting"):
        notes.append(f"lower bound by {basis_text(result.lower_claim)}")
    notes += [result.obstacle] if result.obstacle else []
    return printable(
        f"{result.summary if as_formula else result}" + (f"  ({'; '.join(notes)})" if notes else "")
    )


def certificate_text(summary: Mapping[str, Any], certificate: Certificate, results: Sequence[Result]) -> str:
    """What a verified certificate proves, and what that rests on."""
    from dimcheck.trichotomy.result import Rate

    claims, again = certificate.claims, " that was made anew, as the file's proof has a retired form"
    lines = [
        f"  {claim}, by {basis_text(claim)}{again * (claim in certificate.proved_again)}" for claim in claims
    ]
    rates = [Rate.from_claims(name, claims) for name in RATE_KINDS if any(c.kind == name for c in claims)]
    proved = "; ".join([*map(str, rates), *(result.summary for result in results)])
    return "\n".join([class_line(summary), *map(printable, [f"verified: {proved}", *lines])])
