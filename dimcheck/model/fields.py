"""Typed access to a JSON document that nobody vouches for."""

import base64
import zlib
from typing import Any

from ..errors import InputError

Document = dict[str, Any]
MAX_PROOF_BYTES = 128 * 2**20
DEPTH_LIMIT = 2**20  # Every claim's depth is below it.


def malformed(problem: str) -> InputError:
    return InputError(f"malformed certificate: {problem}")


def field(document: Any, key: str, expected: type) -> Any:
    if type(document) is not dict or type(document.get(key)) is not expected:
        raise malformed(f"{key!r} is missing or is not a {expected.__name__}")
    return document[key]


def items(document: Any, key: str, *allowed: type) -> list[Any]:
    if not set(map(type, field(document, key, list))) <= set(allowed):
        raise malformed(f"{key!r} must hold only {' or '.join(kind.__name__ for kind in allowed)}")
    return list(document[key])


def unpack(document: Any, key: str) -> bytes:
    """Bulky evidence is packed with zlib, then base64."""
    inflater, text = zlib.decompressobj(), field(document, key, str)
    try:
        data = inflater.decompress(base64.b64decode(text, validate=True), MAX_PROOF_BYTES)
    except (ValueError, zlib.error):
        raise malformed(f"{key!r} is not packed data") from None
    if not inflater.eof:
        raise malformed(f"{key!r} is cut short, or unpacks to more than {MAX_PROOF_BYTES:,} bytes")
    return data
