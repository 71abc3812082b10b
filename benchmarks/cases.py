"""The benchmark inputs. A name with spaces is a call of a peer's generator; one without is a data set."""

from __future__ import annotations

import gzip
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

GRAPH_DATA = ["karate", "football", "alue7065", "gnutella09", "oregon2", "biogrid-rna", "facebook"]
GRAPHS = [
    "ca-hepph",
    "epinions",
    "random_graph 256 0.5 1",
    "ball_graph 1500 0.25 1",
    "random_graph 200 0.5 1",
]
OTHER_GRAPHS = ["random_graph 400 0.2 7", "ball_graph 2500 0.2 5"]

TABLE_DATA = [(name, kind) for name in ("zoo", "vote") for kind in ("littlestone", "lcl", "lcll")] + [
    ("mushroom", "littlestone"),
    ("mushroom", "lcll"),
    ("splice", "lcll"),
]
PLAIN = [
    ("intervals 22 2", "littlestone"),
    ("intervals 110", "littlestone"),
    ("noise 200 70 2 1", "lcl"),
    ("noise 1000 40 4 1", "lcl"),
    ("rectangles 10", "lcl"),
    ("orders 8", "littlestone"),
    ("noise 4000 60 2 1 0.2", "littlestone"),
    ("splice", "littlestone"),
    ("paley 101", "lcl"),
    ("noise 600 36 3 1", "lcl"),
    ("mushroom", "lcl"),
    ("splice", "lcl"),
    ("intervals 24 2", "lcll"),
    ("noise 1100 24 2 1", "lcll"),
]
OTHER_PLAIN = [("rectangles 8", "littlestone"), ("noise 300 50 2 5 None 0.1", "lcl"), ("paley 83", "lcl")]

INDIFFERENT = [
    ("thresholds 31", "indifferent-littlestone"),
    ("paley 19", "indifferent-littlestone"),
    ("example_3_1 3", "indifferent-lcll"),
    ("example_3_3 3", "indifferent-lcll"),
    ("noise 40 16 2 1", "indifferent-littlestone"),
    ("thresholds 63", "indifferent-littlestone"),
    ("paley 31", "indifferent-littlestone"),
    ("noise 60 20 2 1", "indifferent-littlestone"),
    ("sparse 16 3", "indifferent-littlestone"),
    ("noise 500 30 2 1", "indifferent-lcll"),
]
OTHER_INDIFFERENT = [("paley 23", "indifferent-littlestone"), ("noise 80 18 3 4", "indifferent-littlestone")]

ALL_GRAPHS = GRAPHS + OTHER_GRAPHS + GRAPH_DATA
ALL_TABLES = PLAIN + OTHER_PLAIN + TABLE_DATA + INDIFFERENT + OTHER_INDIFFERENT

# A name with a colon is an entry of the catalogue.
STRUCTURED = [
    ("paley:p=233", "vc"),
    ("paley:p=401", "vc"),
    ("paley:p=101", "indifferent-littlestone"),
    ("parities:n=6", "indifferent-littlestone"),
    ("halfspaces:n=6", "vc"),
    ("halfspaces:n=6", "littlestone"),
    ("orders:n=9", "vc"),
    ("intervals:n=30,k=3", "littlestone"),
    ("rectangles:k=24", "vc"),
    ("splice", "ds"),
    ("intervals:n=400", "littlestone"),
    ("intervals:n=400", "vc"),
    ("intervals:n=30,k=3", "vc"),
    ("vote", "branching"),
]
STRUCTURED_COMMANDS = [
    ("classify", "intervals:n=20", "--jobs", "1"),
    ("regret", "thresholds:n=31", "--rounds", "12"),
]

_BINARY = ["noise 24 7 2 11", "rectangles 5", "noise 400 22 2 12"]
_MULTICLASS = ["noise 30 5 4 11", "noise 120 8 3 13", "noise 800 14 6 12"]
_FOR_BINARY = (
    "star threshold eluder dual-vc teaching recursive-teaching no-clash-teaching compression self-directed "
    "randomized-littlestone"
)
_FOR_MULTICLASS = "pseudo fat:1 sequential-fat:1 bandit-littlestone list-littlestone:2 dsl"
OTHER_KINDS = [
    (name, kind)
    for kinds, names in ((_FOR_BINARY, _BINARY), (_FOR_MULTICLASS, _MULTICLASS))
    for kind in kinds.split()
    for name in names
]

LONG = [
    ("noise 800 42 3 2", "lcl"),
    ("noise 215 200 2 1", "lcl"),
]


@dataclass(frozen=True)
class Inputs:
    """Makes each case's file in a scratch folder. `peers` holds baselines/ and data/."""

    peers: Path
    scratch: Path

    def baseline(self, name: str) -> Path:
        return self.peers / "baselines" / name

    def table(self, name: str) -> Path:
        if " " not in name:
            return self.peers / "data" / "tables" / f"{name}.csv"
        return self._generated("classes.py", name, "csv")

    def graph(self, name: str) -> Path:
        if " " in name:
            return self._generated("graphs.py", name, "edges")
        path = self.scratch / f"{name}.edges"
        path.write_bytes(gzip.decompress((self.peers / "data" / "graphs" / f"{name}.edges.gz").read_bytes()))
        return path

    def _generated(self, generator: str, name: str, extension: str) -> Path:
        path = self.scratch / f"{name.replace(' ', '_')}.{extension}"
        if not path.exists():
            path.write_bytes(
                subprocess.check_output([sys.executable, self.baseline(generator), *name.split()])
            )
        return path
