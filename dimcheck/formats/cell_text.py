"""What the text of one cell means, and the text that means a given label."""

from __future__ import annotations

import re
import unicodedata

from dimcheck.model.exact import Label, decimal_in, is_long_decimal

_KEYWORDS: dict[str, Label | None] = {
    **dict.fromkeys(("", "*", "?", "nan", "-nan", "<na>", "#n/a")),
    "true": 1,
    "false": 0,
}
MISSING_WORDS = frozenset(("NA", "na", "N/A", "n/a", "NULL", "null", "None"))
"""What R, databases and Python write for a missing value. Among words, each may as well be a label."""
MARK = re.compile(r"[\W_]*+(|n\W?[ad]|nan|null|none|nil|missing|unknown|undefined)[\W_]*+", re.IGNORECASE)
"""What people write for a missing value."""
AS_LABELS_CORNER = "concept (as labels)"
"""The first cell of a table that says, as --as-labels does, that all of it is meant."""
OWN_NAME = re.compile(r"[xh]\d+")
"""How dimcheck names instances and concepts. Nobody names a total or a row number so."""
NAME_HEADING = re.compile(r"concepts?|instance|names?|id|index|model|hypothesis", re.IGNORECASE)
# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")


def tidy(text: str) -> str:
    """Without the spaces round it, and with accents in their composed form."""
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _name_needs_mark(text: str) -> bool:
    bare = text.lstrip("'")
    return bare.startswith(_FORMULA_STARTS) and decimal_in(bare) is None


def _label_needs_mark(text: str) -> bool:
    bare = text.lstrip("'")
    return bare.startswith(_FORMULA_STARTS) or bare.lower() in _KEYWORDS or decimal_in(bare) is not None


def cell_name(text: str) -> str:
    """The name of an instance or a concept."""
    text = tidy(text)
    return text[1:] if text.startswith("'") and _name_needs_mark(text) else text


def cell_label(text: str, decimal_comma: bool = False) -> Label | None:
    """A cell's label, or None if it is undefined. As in a spreadsheet, a leading apostrophe marks text.

    >>> [cell_label(text) for text in (" 1.0 ", "TRUE", "01", "0.5", "?", "red", "'1")]
    [1, 1, '01', 0.5, None, 'red', '1']
    """
    text = tidy(text)
    number = decimal_in(text.replace(",", ".") if decimal_comma else text)
    if number is not None:
        return number
    if text.startswith("'") and _label_needs_mark(text):
        return text[1:]
    return _KEYWORDS.get(text.lower(), text)


def name_text(name: str) -> str:
    """The inverse of `cell_name`."""
    return f"'{name}" if _name_needs_mark(name) else name


def label_text(label: Label | None) -> str:
    """The inverse of `cell_label`."""
    if isinstance(label, str) and not is_long_decimal(label):
        return f"'{label}" if _label_needs_mark(label) else label
    return "*" if label is None else str(label)
