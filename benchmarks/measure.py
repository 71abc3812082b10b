"""Timing whole processes."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

DIMCHECK = Path(sys.executable).with_name("dimcheck")
_REPEAT_BELOW_SECONDS = 2
_REPEATS = 3
_CRASHED = 70


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    status: int
    output: str

    @property
    def finished(self) -> bool:
        return self.status == 0

    def __str__(self) -> str:
        return {0: f"{self.seconds:.2f}", _CRASHED: "crashes"}.get(self.status, f"over {self.seconds:.0f}")


def run_once(*command: object, limit: float = 600, stdin: Path | None = None, **environment: str) -> Timing:
    with tempfile.TemporaryFile("w+") as output, open(stdin or os.devnull) as source:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=source,
            stdout=output,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **environment},
        )
        timer = threading.Timer(limit, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Timing(seconds, usage.ru_maxrss / 1024, process.returncode, output.read())


def run(*command: object, limit: float = 600, stdin: Path | None = None) -> Timing:
    """One run or, if it is short, the median of three."""
    timings = [run_once(*command, limit=limit, stdin=stdin)]
    if timings[0].finished and timings[0].seconds < _REPEAT_BELOW_SECONDS:
        timings += [run_once(*command, limit=limit, stdin=stdin) for _ in range(_REPEATS - 1)]
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]


def ratio(peer: Timing, ours: Timing) -> str:
    return (
        f"{'' if peer.finished else 'over '}{peer.seconds / ours.seconds:.3g}"
        if ours.finished and peer.status != _CRASHED
        else ""
    )


def library_seconds(setup: str, statement: str, repeats: int = 1) -> float:
    """The mean time of a statement in a fresh interpreter, imports and set-up aside."""
    setup = f"import dimcheck; {setup}"
    program = f"import timeit; print(timeit.timeit({statement!r}, {setup!r}, number={repeats}))"
    return float(run_once(sys.executable, "-c", program).output) / repeats


def print_table(title: str, header: list[str], rows: list[list[object]], *notes: str) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"### {title}\n", *("| " + " | ".join(map(str, line)) + " |" for line in lines), sep="\n")
    print("".join(f"\n{note}\n" for note in notes), flush=True)
