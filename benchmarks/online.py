"""`play` and `regret` on large inputs."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile

from measure import DIMCHECK, print_table, run

ROUNDS = 1000
# A child's peak memory starts at its parent's, so the tables are made in a process of their own.
MAKE_CASE = """
import sys, numpy as np
folder, shape, concepts, rounds = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
rng = np.random.default_rng(1)
if shape == "random":
    table = rng.integers(2, size=(concepts, rounds), dtype=np.int8)
else:
    ends = np.sort(rng.integers(rounds + 1, size=(concepts, 2)))
    points = rng.permutation(rounds)
    table = ((ends[:, :1] <= points) & (points < ends[:, 1:])).astype(np.int8)
np.save(f"{folder}/class.npy", table)
with open(f"{folder}/sequence.csv", "w") as file:
    file.write("instance,label\\n" + "".join(f"x{x},{y}\\n" for x, y in enumerate(table[0])))
"""


def report_weight() -> None:
    rows: list[list[object]] = []
    for shape in ("random", "intervals"):
        for concepts in (10_000, 100_000):
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run(
                    [sys.executable, "-c", MAKE_CASE, folder, shape, str(concepts), str(ROUNDS)], check=True
                )
                ways = {"`--sequence`": ["--sequence", f"{folder}/sequence.csv"]}
                if concepts == 10_000:
                    ways["`forcing`, with 3 s of search"] = [
                        "--adversary",
                        "forcing",
                        "--rounds",
                        str(ROUNDS),
                    ]
                for name, way in ways.items():
                    timing = run(
                        DIMCHECK, "play", f"{folder}/class.npy", "--learner", "weight", *way, "--json"
                    )
                    rows.append([f"{concepts:,} {shape}", name, timing, f"{timing.megabytes:.0f}"])
    print_table(f"`weight` over {ROUNDS:,} rounds", ["concepts", "labels from", "seconds", "peak MB"], rows)


def report_regret() -> None:
    rows: list[list[object]] = []
    cases = [("thresholds:n=7", 12), ("thresholds:n=7", 16), ("thresholds:n=15", 10), ("intervals:n=6", 8)]
    multiclass = [("hexagon", 14), ("prefixes:d=4", 6), ("noise:m=20,n=6,labels=3", 10)]
    for entry, rounds in [*cases, ("cube:n=4", 20), *multiclass]:
        timing = run(DIMCHECK, "regret", entry, "--rounds", rounds, "--json")
        rows.append(
            [entry, rounds, json.loads(timing.output)["minimax_regret"], timing, f"{timing.megabytes:.0f}"]
        )
    print_table("`regret`, all quantities", ["class", "rounds", "minimax regret", "seconds", "peak MB"], rows)
