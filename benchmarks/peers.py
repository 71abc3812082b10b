"""dimcheck beside the peer programs, on the same files."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import cases
from measure import DIMCHECK, Timing, print_table, ratio, run


@dataclass(frozen=True)
class Race:
    name: str
    kind: str
    path: Path
    ours: Timing
    peer: Timing

    @property
    def value(self) -> str:
        (result,) = json.loads(self.ours.output)["results"]
        if self.peer.finished and not result["lower"] <= int(self.peer.output) <= result["upper"]:
            raise SystemExit(
                f"{self.name}, {self.kind}: the peer says {self.peer.output}, and we say {result}"
            )
        return str(result["lower"]) if self.ours.finished else f"{result['lower']} to {result['upper']}"


def depth(path: Path, kind: str, *options: object) -> Timing:
    return run(DIMCHECK, "depth", path, "--kind", kind, "--json", "--jobs", 1, *options)


def report(title: str, peer: str, races: Sequence[Race]) -> None:
    both = [
        race.peer.seconds / race.ours.seconds for race in races if race.peer.finished and race.ours.finished
    ]
    beyond = [race.ours.finished for race in races if not race.peer.finished]
    notes = [f"Geometric mean where both finish: {geometric_mean(both):.3g}."] if both else []
    notes += [f"Settled {sum(beyond)} of the {len(beyond)} that the peer does not finish."] if beyond else []
    print_table(
        title,
        ["case", "kind", "value", f"{peer} (s)", "dimcheck (s)", "ratio", "peak MB"],
        [
            [r.name, r.kind, r.value, r.peer, r.ours, ratio(r.peer, r.ours), f"{r.ours.megabytes:.0f}"]
            for r in races
        ],
        " ".join(notes),
    )


def race_graphs(inputs: cases.Inputs, names: Sequence[str], limit: float) -> list[Race]:
    program = inputs.scratch / "vc"
    subprocess.run(["g++", "-O3", "-march=native", "-o", program, inputs.baseline("vc.cc")], check=True)
    paths = {name: inputs.graph(name) for name in names}
    return [
        Race(name, "vc", path, depth(path, "vc"), run(program, "closed", stdin=path, limit=limit))
        for name, path in paths.items()
    ]


def race_tables(
    inputs: cases.Inputs, peer: str, named: Sequence[tuple[str, str]], limit: float
) -> list[Race]:
    races = []
    for name, kind in named:
        path = inputs.table(name)
        theirs = run(sys.executable, inputs.baseline(peer), path, kind, limit=limit)
        races.append(Race(name, kind, path, depth(path, kind), theirs))
    return races


def report_sat(races: Sequence[Race], limit: float) -> None:
    ours = [depth(race.path, race.kind, "--backend", "sat", "--timeout", limit) for race in races]
    report(
        "`--backend sat` by itself",
        "plain_sat.py",
        [Race(race.name, race.kind, race.path, timing, race.peer) for race, timing in zip(races, ours)],
    )


def report_backends(races: Sequence[Race]) -> None:
    """Each named back end gets only the time in which it could beat `auto`."""
    worst, where = 0.0, ""
    for race in (race for race in races if race.ours.finished):
        for backend in ("search", "sat", "smt"):
            named = depth(race.path, race.kind, "--backend", backend, "--timeout", 1.1 * race.ours.seconds)
            if named.finished and race.ours.seconds / named.seconds > worst:
                worst, where = (
                    race.ours.seconds / named.seconds,
                    f"{race.name}, {race.kind}, against {backend}",
                )
    print("### `auto` against the named back ends\n")
    print(f"At worst {worst:.2f} times the best one's time ({where}).\n")
