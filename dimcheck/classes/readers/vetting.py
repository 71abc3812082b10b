"""Values that a table seldom means as labels. Each is an error, which --as-labels lifts."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from dimcheck.classes.cells import Ints
from dimcheck.classes.labels import Encoded, Label
from dimcheck.classes.readers.options import Options
from dimcheck.classes.readers.source import shown
from dimcheck.errors import InputError
from dimcheck.runtime.deadline import check_time

Place = Callable[[int, int], str]
"""Says where the cell in a given row and column of the file is, as in `line 4`."""

MISSING_WORDS = frozenset(("NA", "na", "N/A", "n/a", "NULL", "null", "None"))
"""What R, databases and Python write for a missing value. Among words, each may as well be a label."""
_DOUBTFUL_WORDS = MISSING_WORDS - {"None", "na"}
_SPREADSHEET_ERROR = re.compile(r"#(?:DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|###+)")
_FRACTION_AS_TEXT = re.compile(r"[+-]?\d+(?:\.\d+%?|,\d\d+%?|%)")
_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average):?", re.IGNORECASE)
_MANY_FRACTIONS, _SEVERAL_FRACTIONS = 8, 4
_KEEP = "or give --as-labels to keep it as it is"


def refuse_scores(values: Iterable[Label | None], cells: int) -> None:
    """Refuses many different fractions, or several that fill most of a small table."""
    fractions = {
        y for y in values if isinstance(y, float) or (isinstance(y, str) and _FRACTION_AS_TEXT.fullmatch(y))
    }
    if len(fractions) >= _MANY_FRACTIONS or len(fractions) >= max(_SEVERAL_FRACTIONS, cells * 0.75):
        examples = ", ".join(sorted(map(shown, fractions))[:2])
        raise InputError(
            f"the cells look like scores, not labels ({examples}, ...): give --threshold T "
            "to cut them into 0 and 1, or --as-labels to take each value as a label"
        )


def _folded(label: Label) -> str:
    text = unicodedata.normalize("NFKC", str(label)).casefold().strip()
    return "".join(filter(str.isprintable, text)).rstrip(".") or text


def _first_row(codes: Ints, column: int, code: int) -> int:
    return int(np.argmax(codes[:, column] == code))


def vet_labels(encoded: Encoded, place: Place, options: Options) -> None:
    """Refuses near twins in a column, and words that may mean `undefined`; with a threshold, all words."""
    codes, labels = encoded
    # Delimited text gives these as labels only where an apostrophe asks for it.
    doubtful = _DOUBTFUL_WORDS if options.is_delimited else _DOUBTFUL_WORDS | {"*", "?", ""}
    vetted: set[tuple[Label, ...]] = set()
    for column, own in enumerate(labels):
        if not own or not isinstance(own[-1], str) or own in vetted:
            continue
        check_time()
        vetted.add(own)
        code_of_folded: dict[str, int] = {}
        for code, label in enumerate(own):
            twin = code_of_folded.setdefault(_folded(label), code)
            if twin != code:
                (early, first), (row, second) = sorted(
                    (_first_row(codes, column, c), c) for c in (twin, code)
                )
                raise InputError(
                    f"{place(row, column)}: {shown(own[second])} and {shown(own[first])} "
                    f"({place(early, column)}) differ only in letter case or form; make them one, "
                    "or give --as-labels to keep them apart"
                )
            if not isinstance(label, str):
                continue
            if options.threshold is not None:
                fault = "is not a number, which --threshold needs; for a missing value, give --undefined"
            elif label in doubtful:
                fault = f"could be a label or undefined; give --undefined {label!r} or --as-labels"
            elif _SPREADSHEET_ERROR.fullmatch(label):
                fault = f"is a spreadsheet's error; correct it, give --undefined {label!r}, {_KEEP}"
            else:
                continue
            raise InputError(f"{place(_first_row(codes, column, code), column)}: {shown(label)} {fault}")


def vet_first_row(encoded: Encoded, place: Place) -> None:
    """Refuses a row of different words above columns of numbers: units, or a second line of header."""
    codes, labels = encoded
    if len(codes) < 3:
        return
    top = [(x, code) for x, code in enumerate(codes[0, :50].tolist()) if code >= 0]
    top = [(x, code) for x, code in top if not isinstance(labels[x][0], str)]
    words = {labels[x][code] for x, code in top}
    if len(words) > 1 and all(
        isinstance(labels[x][code], str)
        and sum(isinstance(label, str) for label in labels[x]) == 1
        and not (codes[1:, x] == code).any()
        for x, code in top
    ):
        raise InputError(
            f"{place(0, 0)}: words above columns of numbers look like units or a header; "
            f"remove the row, {_KEEP}"
        )


@np.errstate(all="ignore")
def vet_summary(table: Ints, values: Sequence[Label | None], name: object, where: str) -> None:
    """Refuses a last row that is called a total or a mean, and is one. Cell i stands for `values[i]`."""
    if len(table) < 3 or not _SUMMARY.fullmatch(str(name)):
        return
    numbers = np.array([np.nan if y is None or isinstance(y, str) else y for y in values], np.float64)
    sample = numbers[table[:, :50]]
    body, last = sample[:-1], sample[-1]
    has_number = ~np.isnan(last)
    is_sum = np.isclose(np.nansum(body, axis=0), last)
    is_new = ~(body == last).any(axis=0) & ~np.isin(last, body)
    if has_number.any() and (is_sum[has_number].all() or is_new[has_number].any()):
        raise InputError(f"{where}: {shown(name)} looks like a summary of the table; remove it, {_KEEP}")
