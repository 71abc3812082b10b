"""Classes, claims and results as plain text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dimcheck.structures.claim import Claim
from dimcheck.structures.result import Result

_BASES = {
    "witness": "a checked witness",
    "counting": "counting",
    "cases": "a case analysis",
    "drat": "a DRAT proof",
}


def printable(text: object) -> str:
    """Users' text with control characters escaped, so that it cannot drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def class_line(summary: Mapping[str, Any]) -> str:
    """How the class was read; every text result opens with it."""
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
    return str(claim.evidence.get("by", _BASES.get(claim.basis, claim.basis)))


def result_line(result: Result) -> str:
    notes = [f"upper bound by {basis_text(result.upper_claim)}"] if result.upper_claim else []
    notes += [result.obstacle] if result.obstacle else []
    return printable(f"{result}" + (f"  ({'; '.join(notes)})" if notes else ""))
