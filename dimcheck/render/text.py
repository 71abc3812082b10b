"""Classes, claims and results as plain text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from dimcheck.dimensions import kind_named
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.errors import InputError
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.claim import Claim
from dimcheck.structures.result import Result

Summary = Mapping[str, Any]
"""How a class was read."""

_COUNTS = ("concepts", "instances", "labels", "undefined_cells", "repeated_rows")
_FLAGS = ("symbolic", "binary", "equal_instances_merged")
_BASES = {
    "witness": "a checked witness",
    "counting": "counting",
    "cases": "a case analysis",
    "structure": "the table's structure",
    "unrecorded": "a complete search",
    "z3": "z3's unsat answer",
    "core": "a hard core of the class",
    "lrat": "an LRAT proof",
    "values": "a table of the game's values",
    "rank": "the ranks of the label's polynomial tests",
    "scaled-rank": "the ranks of the label's polynomial tests, each scaled by a coefficient that is never 0",
    "convex": "the convexity of the concepts that give an instance a label",
    "alternation": "z3's finding that no two concepts take opposite sides in turn",
    "order-types": "z3's search through the order types of points in the plane",
    "labellings": "z3's finding that no instances get all of some listed labellings",
}


def printable(text: object) -> str:
    """Users' text with control characters escaped, so that it cannot drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def formulas_of(summary: Summary) -> list[tuple[str, Any]]:
    return [(key, value) for key, value in summary.items() if key not in (*_FLAGS, *_COUNTS)]


def class_line(summary: Summary) -> str:
    """How the class was read; every text result opens with it."""
    sizes = [counted(summary[key], key[:-1].replace("_", " ")) for key in _COUNTS if key in summary]
    if summary.get("symbolic"):
        merged = " (instances with the same labels count once)" * ("equal_instances_merged" in summary)
        parts = ["symbolic", *(f"{key} {value}" for key, value in formulas_of(summary))]
        return printable(f"class: {'; '.join([', '.join(sizes) + merged] * bool(sizes) + parts)}")
    notes = [
        key if value is True else f"no {key}" if value is False else f"{key} {value}"
        for key, value in summary.items()
        if key not in _COUNTS
    ]
    return printable(f"class: {', '.join(sizes)}" + (f" ({', '.join(notes)})" if notes else ""))


def basis_text(claim: Claim) -> str:
    if claim.basis == "relation":
        return f"its relation to {claim.evidence['from']}"
    if claim.basis == "rule":
        from dimcheck.trichotomy.reasons import rule_text

        return rule_text(claim.evidence)
    return _BASES.get(claim.basis, claim.basis)


def proof_text(result: Result) -> str:
    """How the bounds were proved, and why they differ if they do. A lower bound's witness goes unsaid."""
    if result.infinite_claim:
        return f"by {basis_text(result.infinite_claim)}"
    upper = result.upper_claim and basis_text(result.upper_claim)
    notes = [f"upper bound by {upper}"] if upper else []
    if result.lower_claim and result.lower_claim.basis not in ("witness", "counting"):
        lower = basis_text(result.lower_claim)
        notes.append("lower bound likewise" if lower == upper else f"lower bound by {lower}")
    return "; ".join(filter(None, [*notes, result.obstacle]))


def result_line(result: Result, as_formula: bool = False, width: int = 0) -> str:
    stated, proof = result.summary if as_formula else str(result), proof_text(result)
    return printable(f"{stated:{width}}  ({proof})" if proof else stated)


def result_lines(results: Sequence[Result], summary: Summary, as_formulas: bool = False) -> list[str]:
    """A line for each result, with the proofs in one column, and then what the abbreviations stand for."""
    width = max((len(str(result)) for result in results if result.decided), default=0)
    lines = [result_line(result, as_formulas, width) for result in results]
    return lines + glossary(kinds_named_in(results), summary)


def kinds_named_in(results: Iterable[Result]) -> Iterator[str]:
    """The results' own kinds, and those from which their bounds follow."""
    for result in results:
        claims = filter(None, (result.upper_claim, result.lower_claim, result.infinite_claim))
        yield result.kind
        yield from (str(claim.evidence["from"]) for claim in claims if claim.basis == "relation")


def meanings(kinds: Iterable[str], *summaries: Summary) -> Iterator[str]:
    """A sentence for each kind that states a `title`, as those do whose names are abbreviations."""
    for name in dict.fromkeys(kinds):
        with suppress(InputError):  # A plug-in's kind need not be loaded.
            stated = vars(type(kind_named(name)))  # A subclass is another dimension, and inherits no title.
            if title := stated.get("title"):
                alias, classes = stated.get("title_if_binary"), _binary_ones(summaries)
                yield f"{name} is {title}" + (f"; on {classes} it is {alias}" if alias and classes else "")


def _binary_ones(summaries: Sequence[Summary]) -> str:
    """How to speak of the binary ones among these classes. Empty if there is surely none."""
    if summaries and all(each.get("binary") or each.get("labels") in (0, 1, 2) for each in summaries):
        return "these binary classes" if summaries[1:] else "this binary class"
    is_none = summaries and all(each.get("labels") not in (None, 0, 1, 2) for each in summaries)
    return "" if is_none else "a binary class"


def glossary(kinds: Iterable[str], summary: Summary) -> list[str]:
    """The meanings, to stand below some results."""
    return [f"{'' if place else 'where':5} {line}" for place, line in enumerate(meanings(kinds, summary))]


def certificate_text(summary: Summary, certificate: Certificate, results: Sequence[Result]) -> str:
    """What a verified certificate proves, and what that rests on."""
    from dimcheck.trichotomy.result import Rate

    claims, again = certificate.claims, " that was made anew, as the file's proof has a retired form"
    lines = [
        f"  {claim}, by {basis_text(claim)}{again * (claim in certificate.proved_again)}" for claim in claims
    ]
    rates = [Rate.from_claims(name, claims) for name in RATE_KINDS if any(c.kind == name for c in claims)]
    proved = "; ".join([*map(str, rates), *(result.summary for result in results)])
    key = glossary(certificate.kinds, summary)
    return "\n".join([class_line(summary), *map(printable, [f"verified: {proved}", *lines]), *key])
