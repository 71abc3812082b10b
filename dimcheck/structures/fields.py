"""Typed access to the fields of a JSON document that nobody vouches for."""

from __future__ import annotations

import base64
import io
import zlib
from collections.abc import Mapping
from typing import Any, TypeVar

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.limits import MAX_PROOF_BYTES

T = TypeVar("T")

_PIECE = 1 << 15  # zlib expands at most about a thousandfold.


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


def unpack(document: Any, key: str, most: int = MAX_PROOF_BYTES) -> bytes:
    inflater, data = zlib.decompressobj(), io.BytesIO()
    text = field(document, key, str)
    try:
        packed = base64.b64decode(text, validate=True)
        for start in range(0, len(packed), _PIECE):
            if inflater.eof or data.tell() > most:
                break
            check_time()
            data.write(inflater.decompress(packed[start : start + _PIECE]))
    except (ValueError, zlib.error):
        raise malformed(f"{key!r} is not packed data") from None
    if not inflater.eof or data.tell() > most:
        raise malformed(f"{key!r} is cut short, or unpacks to more than {most:,} bytes")
    return data.getvalue()
