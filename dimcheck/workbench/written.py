"""Telling JSON from an outline. A certificate needs no more of this package."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from dimcheck.errors import InputError

Written = str | Mapping[str, Any]

_MARKDOWN_FENCE = re.compile(r"^[ \t]*```\w*[ \t\r]*$", re.MULTILINE)
# An instance may be named like a set or a list, so a bracket alone does not tell.
_JSON_START = re.compile(r"""\s*+(?:\[\s*+)?(?:\{\s*+(?:["']|\}?\s*+\Z)|\]\s*+\Z)""")


def parse_written(text: Written) -> Any:
    """An outline's Draft, or else the JSON document."""
    if not isinstance(text, str):
        return text
    text = _MARKDOWN_FENCE.sub("", text.removeprefix("\N{BYTE ORDER MARK}"))
    if not _JSON_START.match(text):
        from dimcheck.workbench.outline import parse_outline

        return parse_outline(text)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} of the tree: it is not JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise InputError("the tree's JSON is nested too deeply, or has a huge number") from None
