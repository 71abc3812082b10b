"""Today's dimcheck beside an earlier release, on the same files."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import cases
from measure import DIMCHECK, Timing, print_table, ratio, run, run_once

_HEAVY_SECONDS = 5
_CERTIFY_LIMIT = 540
# A child's peak memory starts at its parent's, so the tables are made in a process of their own.
_SHUFFLE = """
import sys, dimcheck, numpy as np
codes, rng = dimcheck.load(sys.argv[1]).codes, np.random.default_rng(0)
np.save(sys.argv[2], codes[rng.permutation(len(codes))][:, rng.permutation(codes.shape[1])])
"""


def _bounds(timing: Timing) -> tuple[int, int]:
    (result,) = json.loads(timing.output)["results"]
    return result["lower"], result["upper"]


def _value(name: str, theirs: Timing, ours: Timing) -> str:
    lower, upper = _bounds(ours)
    if theirs.status in (0, 3) and not (_bounds(theirs)[0] <= upper and lower <= _bounds(theirs)[1]):
        raise SystemExit(f"{name}: the release says {_bounds(theirs)}, and we say {lower, upper}")
    return str(lower) if lower == upper else f"{lower} to {upper}"


@dataclass(frozen=True)
class Comparison:
    release: Path
    inputs: cases.Inputs

    def _both(self, *arguments: object) -> tuple[Timing, Timing]:
        return run(self.release, *arguments), run(DIMCHECK, *arguments)

    def _certify(self, program: Path, path: Path, kind: str, limit: float = _CERTIFY_LIMIT) -> Timing:
        """A second run would find the first one's file, so there is only one."""
        (proof := self.inputs.scratch / "certificate.json").unlink(missing_ok=True)
        return run_once(
            program, "certify", path, "--kind", kind, "--jobs", 1, "--timeout", limit, "-o", proof
        )

    def _shuffled(self, name: str) -> Path:
        if ":" not in name:
            return self.inputs.table(name)
        subprocess.run(
            [sys.executable, "-c", _SHUFFLE, name, path := self.inputs.scratch / "class.npy"], check=True
        )
        return path

    def warm_up(self) -> None:
        """So that neither program compiles its kernels while it is timed."""
        for program in (self.release, DIMCHECK):
            self._certify(program, self.inputs.table("noise 1000 40 4 1"), "lcl")
            self._certify(program, self.inputs.table("noise 70 22 2 9"), "indifferent-littlestone")

    def report_certificates(self) -> None:
        graphs = [(name, "vc", self.inputs.graph(name)) for name in cases.ALL_GRAPHS]
        rows, heavy = [], []
        for name, kind, path in graphs + [(*case, self.inputs.table(case[0])) for case in cases.ALL_TABLES]:
            theirs, ours = self._both("depth", path, "--kind", kind, "--jobs", 1, "--json")
            old, new = (self._certify(program, path, kind) for program in (self.release, DIMCHECK))
            row = [name, kind, _value(name, theirs, ours), theirs, ours, ratio(theirs, ours)]
            rows.append([*row, old, new, ratio(old, new), f"{new.megabytes:.0f}"])
            heavy += [old.seconds / new.seconds if new.finished else 1] * (old.seconds >= _HEAVY_SECONDS)
        times = [
            text for job in ("depth", "certify") for text in (f"release's {job} (s)", f"{job} (s)", "ratio")
        ]
        print_table(
            "Certified answers, against the release",
            ["case", "kind", "value", *times, "peak MB"],
            rows,
            f"Geometric mean for certify: {geometric_mean(heavy):.3g}, on the {len(heavy)} cases that take "
            f"the release {_HEAVY_SECONDS} s or more. A stopped run counts with the time that it had.",
        )

    def report_structured(self) -> None:
        rows: list[list[object]] = []
        for name, kind in cases.STRUCTURED:
            path = self._shuffled(name)
            theirs, ours = self._both("depth", path, "--kind", kind, "--jobs", 1, "--json")
            certified = self._certify(DIMCHECK, path, kind, 60) if ours.finished else ""
            row = [name, kind, _value(name, theirs, ours), theirs, ours, ratio(theirs, ours)]
            rows.append([*row, certified, f"{ours.megabytes:.0f}"])
        for command, name, *options in cases.STRUCTURED_COMMANDS:
            theirs, ours = self._both(command, self._shuffled(name), *options)
            row = [name, " ".join([command, *options]), "", theirs, ours, ratio(theirs, ours)]
            rows.append([*row, "", f"{ours.megabytes:.0f}"])
        header = ["case", "kind", "value", "release (s)", "dimcheck (s)", "ratio", "certify (s)", "peak MB"]
        print_table("Structured classes, shuffled, against the release", header, rows)
