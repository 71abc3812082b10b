"""Certificates and their file format. Reading one checks its form only; the checker checks its truth."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as attribute
from typing import Any

from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, Undecided
from dimcheck.limits import MAX_CERTIFICATE_BYTES
from dimcheck.model.fields import field, items, malformed
from dimcheck.runtime.files import PathLike, write_atomically
from dimcheck.structures.answers import Record
from dimcheck.structures.claim import Claim
from dimcheck.structures.result import Result

FORMAT, VERSION = "dimcheck-certificate", 2
_MAX_CLAIMS = 5000
_MAX_PARSED_BYTES = 2**30
_PARSED_BYTES = {b"[": 96, b"{": 192, b'"': 24, b",": 40}


@dataclass(frozen=True)
class Certificate(Record):
    """Claims about the class with this hash. A claim may rest on those before it."""

    advice = ".result()"
    class_hash: str
    reading: Mapping[str, Any] = attribute(repr=False)
    claims: tuple[Claim, ...]
    version: int = VERSION
    proved_again: tuple[Claim, ...] = attribute(default=(), compare=False, repr=False)
    """The claims for which `verify` made and checked a new proof, as theirs had a retired form."""

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(claim.kind for claim in self.claims))

    def result(self, kind: str | None = None) -> Result:
        """The bounds stated for a kind; by default for that of the last claim, which is the subject."""
        return Result.from_claims(kind_named(kind).name if kind else self.claims[-1].kind, self.claims)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": self.version,
            "class_hash": self.class_hash,
            "class": dict(self.reading),
            "claims": [claim.to_json() for claim in self.claims],
        }

    @classmethod
    def from_json(cls, document: Any) -> Certificate:
        if field(document, "format", str) != FORMAT:
            raise malformed(f"'format' is not {FORMAT!r}")
        if (version := field(document, "version", int)) not in range(1, VERSION + 1):
            raise InputError(
                f"the certificate has format version {version}, and this dimcheck reads 1 to {VERSION}"
            )
        entries = items(document, "claims", dict)
        if not 0 < len(entries) <= _MAX_CLAIMS:
            raise malformed(f"it must have from 1 to {_MAX_CLAIMS:,} claims")
        claims = tuple(map(Claim.from_json, entries))
        return cls(field(document, "class_hash", str), field(document, "class", dict), claims, version)

    def save(self, path: PathLike) -> None:
        content = (json.dumps(self.to_json(), ensure_ascii=False) + "\n").encode(errors="backslashreplace")
        if limit := _limit_passed(content):
            raise Undecided(f"the certificate would be over the limit of {limit}")
        write_atomically(path, content)

    @classmethod
    def load(cls, path: PathLike) -> Certificate:
        return cls.from_json(parse_json(read_evidence(path)))


def with_support(claim: Claim, claims: Sequence[Claim]) -> list[Claim]:
    """One of the claims, after those among them that it rests on."""
    if claim.basis not in ("relation", "rule") or "from" not in claim.evidence:
        return [claim]
    earlier = claims[: claims.index(claim)]
    known = Result.from_claims(str(claim.evidence.get("from")), earlier)
    lower = known.infinite_claim if claim.value == "infinite" else known.lower_claim
    source = lower if claim.side == "at_least" else known.upper_claim
    return [claim] if source is None else [*with_support(source, earlier), claim]


def _limit_passed(content: bytes) -> str | None:
    if len(content) > MAX_CERTIFICATE_BYTES:
        return f"{MAX_CERTIFICATE_BYTES:,} bytes"
    # Parsing cannot be interrupted, and "[]," alone takes a hundred bytes of memory.
    if sum(size * content.count(mark) for mark, size in _PARSED_BYTES.items()) > _MAX_PARSED_BYTES:
        return f"{_MAX_PARSED_BYTES:,} bytes of memory for its entries"
    return None


def read_evidence(path: PathLike) -> str:
    """The text of a certificate or a hand-written tree."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_CERTIFICATE_BYTES + 1)
        if limit := _limit_passed(data):
            raise InputError(f"{path} is over the limit of {limit}")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text") from None


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise malformed(f"it is not JSON ({error})") from None
