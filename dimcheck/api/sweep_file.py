"""A sweep's .csv or .json file, which gathers the depths that any number of runs find for one family.

Such a file holds no proofs and may have been edited, so nothing in it is believed. A run goes on from the
record of what this very code computed for that file, which lies in the cache folder.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path

from dimcheck.api.depths import depths
from dimcheck.api.sweep_members import Members
from dimcheck.classes.catalogue import parse_entry
from dimcheck.classes.family import Value
from dimcheck.dimensions import OWN
from dimcheck.errors import InputError, Undecided
from dimcheck.render.sweeps import sweep_csv
from dimcheck.runtime.cache import code_stamp, read_cached, record_of, write_cached
from dimcheck.runtime.deadline import time_share
from dimcheck.runtime.files import PathLike, write_atomically
from dimcheck.runtime.outputs import Output
from dimcheck.structures.certificate import parse_json, read_evidence
from dimcheck.workbench.sweep_table import (
    Sweep,
    SweepRow,
    contradicted,
    joined,
    sweep_from_csv,
    sweep_from_json,
    unconfirmed,
)

_GLANCE_SECONDS = 2.0
_GLANCE_SHARE = 0.25

_Record = dict[str, Sweep]
"""What each back end has computed."""


class SweepFile:
    """A JSON file names its family, so what was not computed here can stay beside what was.

    A CSV file does not. Lest it mix two families, it is written only once all its values are confirmed.
    """

    def __init__(self, path: PathLike, headings: Sweep, members: Members, backend: str) -> None:
        assert members.maker_at is not None
        self._headings, self._backend = headings, backend
        self._values, self._maker_at = list(members.makers), members.maker_at
        self._name, self._is_json = os.fspath(path), os.fspath(path).lower().endswith(".json")
        version = " as it now stands," * bool(headings.definition)
        self._output = Output(
            path, f"a sweep of {headings.title}{version} over {headings.parameter}", self._read
        )
        self._record_path = record_of(self._output.path, "sweep", code_stamp())
        held = self._output.at_first
        self._record = self._recorded(held)
        if held is not None and not self._is_json:
            self._confirm_quickly(held)
            asked = {(value, kind) for value in self._values for kind in headings.kinds}
            if self._still_unconfirmed(held) - asked:
                raise self._output.refusal(f"has other rows or columns, which may not be of {headings.title}")

    def reusable(self) -> Mapping[Value, SweepRow]:
        """What need not be computed again. A back end that is asked for by name answers by itself."""
        known = self._known() if self._backend == "auto" else self._record.get(self._backend, self._headings)
        return {row.value: row for row in known.rows}

    def add(self, sweep: Sweep) -> None:
        self._learn(self._backend, sweep)
        with self._output.updating() as held:
            for backend, recorded in self._recorded(held).items():  # Another run may have added to it.
                self._record[backend] = joined(recorded, self._record.get(backend, self._headings))
            self._write_record()
            if held is not None and not self._is_json and self._still_unconfirmed(held):
                raise Undecided(
                    f"kept {self._name} as it is, since it has values that this run did not reach"
                )
            whole = self._in_order(joined(self._headings if held is None else held, self._known()))
            write_atomically(
                self._output.path, json.dumps(whole.to_json()) + "\n" if self._is_json else sweep_csv(whole)
            )

    def _read(self, path: Path) -> Sweep:
        text = read_evidence(path)
        held = (
            sweep_from_json(parse_json(text))
            if self._is_json
            else sweep_from_csv(text, self._headings, lambda written: self._maker_at(written)[0])
        )
        if not self._is_this_family(held):
            raise InputError(f"{path} is of another family")
        return held

    def _is_this_family(self, sweep: Sweep) -> bool:
        def meaning(sweep: Sweep) -> tuple[object, ...]:
            if sweep.definition is not None:
                return sweep.definition, sweep.parameter, sweep.dual
            entry = parse_entry(sweep.entry)
            fixed = [
                entry.values.get(p.name, p.default)
                for p in entry.family.parameters
                if p.name != sweep.parameter
            ]
            return entry.name, sweep.parameter, fixed, sweep.dual

        return meaning(sweep) == meaning(self._headings)

    def _recorded(self, held: Sweep | None) -> _Record:
        """Deleting the file starts afresh."""
        if held is None or (stored := read_cached(self._record_path)) is None:
            return {}
        record = {backend: sweep_from_json(part) for backend, part in json.loads(stored).items()}
        if all(map(self._is_this_family, record.values())):
            return record
        if not self._is_json and not unconfirmed(held, other := reduce(joined, record.values())):
            version = "another version of " * (other.title == self._headings.title)
            raise self._output.refusal(f"is a sweep of {version}{other.title}")
        return {}

    def _write_record(self) -> None:
        """A plug-in's definition may change between runs, so its values are left out."""
        document = {backend: sweep.to_json() for backend, sweep in self._record.items()}
        for row in (row for sweep in document.values() for row in sweep["rows"]):
            row["results"] = [result for result in row["results"] if result["kind"] not in OWN]
        write_cached(self._record_path, json.dumps(document).encode())

    def _known(self) -> Sweep:
        return joined(
            reduce(joined, self._record.values(), replace(self._headings, kinds=())), self._headings
        )

    def _learn(self, backend: str, sweep: Sweep) -> None:
        self._record[backend] = joined(self._record.get(backend, self._headings), sweep)

    def _still_unconfirmed(self, held: Sweep) -> set[tuple[Value, str]]:
        if wrong := contradicted(held, known := self._known()):
            value, kind = min(wrong, key=lambda cell: (cell[0] or 0, cell[1]))
            raise self._output.refusal(
                f"disagrees with {known.title} on {kind} at {known.parameter} = {value}"
            )
        return unconfirmed(held, known)

    def _confirm_quickly(self, held: Sweep) -> None:
        """Computes the easy values of a table from elsewhere. Most tables of another family fail at once."""
        values = {value for value, _ in self._still_unconfirmed(held)}
        rows = []
        with suppress(Undecided), time_share(_GLANCE_SHARE, _GLANCE_SECONDS):
            for row in sorted(held.rows, key=lambda row: row.summary.get("concepts", row.value)):
                if row.value in values:
                    try:
                        H = self._maker_at(str(row.value))[1]()
                        H = H.table_for("--dual").dual() if held.dual else H
                        rows.append(SweepRow(row.value, H.summary(), depths(H, row.results, timeout=None)))
                    except InputError:
                        raise self._output.refusal(f"is not a sweep of {held.title}") from None
        if rows:
            self._learn("auto", replace(held, rows=tuple(rows)))

    def _in_order(self, sweep: Sweep) -> Sweep:
        """Rows in the order asked for or, with rows from other runs, by value."""
        place: dict[Value, float] = {value: index for index, value in enumerate(dict.fromkeys(self._values))}
        if not all(row.value in place for row in sweep.rows):
            place = {row.value: row.value or 0 for row in sweep.rows}
        return replace(sweep, rows=tuple(sorted(sweep.rows, key=lambda row: place[row.value])))
