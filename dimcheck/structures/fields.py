"""Typed access to the fields of a JSON document that nobody vouches for."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Mapping
from typing import Any, TypeVar

from dimcheck.errors import InputError
from dimcheck.limits import MAX_PROOF_BYTES

T = TypeVar("T")


def malformed(problem: str) -> InputError:
    return InputError(f"malformed certificate: {problem}")


def field(document: Any, key: str, expected: type[T]) -> T:
    value = document.get(key) if isinstance(document, Mapping) else None
    if type(value) is not expected:
        raise malformed(f"{key!r} is missing or is not a {expected.__name__}")
    return value


def items(document: Any, key: str, *allowed: type, count: int | None = None) -> tuple[Any, ...]:
    """A list whose entries have the allowed types."""
    values = field(document, key, list)
    if not set(map(type, values)) <= set(allowed):
        raise malformed(f"{key!r} must hold only {' or '.join(kind.__name__ for kind in allowed)}")
    if count is not None and len(values) != count:
        raise malformed(f"{key!r} has {len(values)} entries where {count} are needed")
    return tuple(values)


def pack(data: bytes) -> str:
    """Bulky evidence as JSON text: zlib, then base64."""
    return base64.b64encode(zlib.compress(data, 1)).decode()


def unpack(document: Any, key: str) -> bytes:
    inflater = zlib.decompressobj()
    text = field(document, key, str)
    try:
        data = inflater.decompress(base64.b64decode(text, validate=True), MAX_PROOF_BYTES)
    except (ValueError, zlib.error):
        raise malformed(f"{key!r} is not packed data") from None
    if not inflater.eof:
        raise malformed(f"{key!r} is cut short, or unpacks to more than {MAX_PROOF_BYTES:,} bytes")
    return data
