"""A sweep's table: its form, reading it back, and joining two."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from dimcheck.classes.family import Value
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, InternalFault
from dimcheck.structures.answers import Answer, Record
from dimcheck.structures.claim import Claim, Number, value_from_json
from dimcheck.structures.result import Result

_SIZES = ("concepts", "instances")


@dataclass(frozen=True)
class SweepRow(Record):
    advice = ".value or .results"
    value: Any
    """The parameter's. A catalogue family and a class file take numbers, and a user's function anything."""
    summary: Mapping[str, Any]
    """The class's sizes."""
    results: Mapping[str, Result]
    not_applicable: Mapping[str, str] = field(default_factory=dict)
    """The kinds that are not defined for this class, each with the reason."""
    certificate: Path | None = None
    """The file that proves the results, if the sweep was given a folder for certificates."""


@dataclass(frozen=True)
class Sweep(Answer):
    """The depths of `entry` for values of `parameter`. It says nothing of other values, or of a rate."""

    advice = ".rows or .decided"
    entry: str
    parameter: str
    kinds: tuple[str, ...]
    rows: tuple[SweepRow, ...] = ()
    skipped: tuple[tuple[Value, str], ...] = ()
    """The values for which the family has no class, each with the reason."""
    unreached: tuple[Value, ...] = ()
    """The values that have no row yet, or for which time ran out."""
    fault: InternalFault | None = field(default=None, repr=False, compare=False)
    """The fault that cut some of the work short, if one did."""
    dual: bool = False
    """Whether each class was replaced by its dual."""
    left_out: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The kinds that "all" gives no column, each with the reason."""
    constants: Mapping[str, str] = field(default_factory=dict)
    """The other constants that were set, if `entry` is a class file."""
    definition: str | None = field(default=None, repr=False)
    """For a class file, a hash of all that decides its classes, by which a saved sweep is recognised."""

    @property
    def title(self) -> str:
        constants = ", ".join(f"{name} = {value}" for name, value in self.constants.items())
        return "the dual of " * self.dual + self.entry + f" with {constants}" * bool(constants)

    @property
    def decided(self) -> bool:
        return not self.unreached and all(r.decided for row in self.rows for r in row.results.values())

    def to_json(self) -> dict[str, Any]:
        return {
            "entry": self.entry,
            "parameter": self.parameter,
            **({"constants": dict(self.constants)} if self.constants else {}),
            **({"definition": self.definition} if self.definition else {}),
            **({"dual": True} if self.dual else {}),
            **({"left_out": dict(self.left_out)} if self.left_out else {}),
            "rows": [
                {
                    self.parameter: _plain(row.value),
                    "class": dict(row.summary),
                    "results": [result.to_json(with_witness=False) for result in row.results.values()],
                    **({"not_applicable": dict(row.not_applicable)} if row.not_applicable else {}),
                    **({"certificate": str(row.certificate)} if row.certificate else {}),
                }
                for row in self.rows
            ],
            "skipped": [{self.parameter: _plain(value), "reason": reason} for value, reason in self.skipped],
            "unreached": list(map(_plain, self.unreached)),
        }


def _plain(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else str(value)


def sweep_from_json(document: Any) -> Sweep:
    """Raises InputError for anything that is not a sweep's JSON."""
    try:
        name = document["parameter"]
        rows = tuple(
            SweepRow(
                _number(row[name]),
                _summary(row["class"]),
                {result["kind"]: _result(**result) for result in row["results"]},
                dict(row.get("not_applicable", {})),
            )
            for row in document["rows"]
        )
        skipped = tuple((_number(item[name]), str(item["reason"])) for item in document["skipped"])
        kinds = tuple(dict.fromkeys(kind for row in rows for kind in row.results))
        unreached, dual = tuple(map(_number, document["unreached"])), document.get("dual") is True
        sweep = Sweep(str(document["entry"]), name, kinds, rows, skipped, unreached, dual=dual)
        return replace(
            sweep, constants=dict(document.get("constants", {})), definition=document.get("definition")
        )
    except (KeyError, TypeError, ValueError, ArithmeticError):
        raise InputError("this is no sweep") from None


def _summary(stated: Any) -> dict[str, Any]:
    return {**stated, **{size: int(stated[size]) for size in _SIZES if "symbolic" not in stated}}


def sweep_from_csv(text: str, family: Sweep, read_value: Callable[[str], Any]) -> Sweep:
    """The table does not name its family, so it is taken to be of this one."""
    try:
        (name, *headings), *lines = filter(None, csv.reader(text.splitlines()))
        kinds = tuple(kind_named(k).name for k in headings[2:])
        if (name.strip().lower(), *headings[:2]) != (family.parameter.lower(), *_SIZES) or not kinds:
            raise InputError("these are not a sweep's headings")
        rows = []
        for value, concepts, instances, *cells in lines:
            bounds = {kind: cell.split("..") for kind, cell in zip(kinds, cells, strict=True) if cell}
            results = {kind: _result(kind, ends[0], ends[-1] or None) for kind, ends in bounds.items()}
            is_formula = family.definition is not None and concepts == instances == "-"
            summary = {"symbolic": True} if is_formula else dict(zip(_SIZES, (concepts, instances)))
            rows.append(SweepRow(read_value(value), _summary(summary), results))
    except (ValueError, csv.Error):
        raise InputError("this is no sweep") from None
    return replace(family, kinds=kinds, rows=tuple(rows), left_out={})


def _number(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str) and re.fullmatch(r"-?\d+/\d+", value):
        return Fraction(value)
    raise TypeError


def _result(
    kind: str,
    lower: Any,
    upper: Any,
    upper_basis: str | None = None,
    obstacle: str | None = None,
    infinite: bool = False,
) -> Result:
    """The kind may be that of a plug-in which is not loaded."""
    if lower == upper and lower in ("unbounded", "infinite"):
        lower, upper, infinite = 0, None, True
    lower, upper = _bound(lower), None if upper is None else _bound(upper)
    claim = None if upper_basis is None else Claim(kind, "at_most", upper, upper_basis)
    with suppress(InputError):
        kind = kind_named(kind).name
    return Result(kind, lower, upper, None, claim, infinite is True, obstacle)


def _bound(written: Any) -> Number:
    number = value_from_json(written.strip()) if isinstance(written, str) else int(written)
    return int(number) if isinstance(number, str) else number


def _lower(result: Result) -> Number:
    return math.inf if result.infinite else result.lower


def _upper(result: Result) -> Number:
    return math.inf if result.upper is None else result.upper


def tightest(old: Result, new: Result) -> Result:
    low, high = max(new, old, key=_lower), min(new, old, key=_upper)
    witness = next((c.witness for c in (low.lower_claim, high.upper_claim) if c and c.witness), None)
    obstacle = None if _lower(low) == _upper(high) else new.obstacle
    return replace(low, upper=high.upper, upper_claim=high.upper_claim, witness=witness, obstacle=obstacle)


def _beside(sweep: Sweep, known: Sweep) -> Iterator[tuple[tuple[Value, str], Result, Result | None, bool]]:
    """Each cell with its bounds, the known bounds, and whether the sizes of the two classes differ."""
    known_rows = {row.value: row for row in known.rows}
    for row in sweep.rows:
        other = known_rows.get(row.value, replace(row, results={}))
        sizes = row.summary.keys() & other.summary.keys() & set(_SIZES)  # A formula may have none.
        differ = any(row.summary[size] != other.summary[size] for size in sizes)
        for kind, result in row.results.items():
            yield (row.value, kind), result, other.results.get(kind), differ


def contradicted(sweep: Sweep, known: Sweep) -> set[tuple[Value, str]]:
    """The cells of the sweep that cannot be right if `known` is."""
    return {
        cell
        for cell, stated, true, differ in _beside(sweep, known)
        if differ or (true is not None and (_lower(stated) > _upper(true) or _lower(true) > _upper(stated)))
    }


def unconfirmed(sweep: Sweep, known: Sweep) -> set[tuple[Value, str]]:
    """The cells of the sweep that do not follow from `known`."""
    return {
        cell
        for cell, stated, true, differ in _beside(sweep, known)
        if differ or true is None or not true.settles(_lower(stated), stated.upper)
    }


def joined(old: Sweep, new: Sweep) -> Sweep:
    """All that either holds. Where they contradict each other, `new` is taken to be right."""
    wrong, kinds = contradicted(old, new), tuple(dict.fromkeys(old.kinds + new.kinds))
    rows = {
        row.value: replace(row, results={k: r for k, r in row.results.items() if (row.value, k) not in wrong})
        for row in old.rows
    }
    for row in new.rows:
        results = dict(rows[row.value].results) if row.value in rows else {}
        results |= {kind: tightest(results.get(kind, result), result) for kind, result in row.results.items()}
        rows[row.value] = replace(row, results={kind: results[kind] for kind in kinds if kind in results})
    skipped = {value: reason for value, reason in old.skipped + new.skipped if value not in rows}
    unreached = [
        value for value in old.unreached + new.unreached if value not in rows and value not in skipped
    ]
    return replace(
        new,
        kinds=kinds,
        rows=tuple(rows.values()),
        skipped=tuple(skipped.items()),
        unreached=tuple(dict.fromkeys(unreached)),
    )
