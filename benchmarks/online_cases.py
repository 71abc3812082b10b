"""Times `play` and `regret` as whole processes, and draws the three rates.

python benchmarks/online_cases.py               the table in docs/online.md and docs/regret.md
python benchmarks/online_cases.py --plot FILE   mistakes against T for a constant, a log and a linear class
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

ROUNDS = 1000
INSTANCES = Path(__file__).resolve().parent.parent / "instances"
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


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    answer: dict[str, Any]


def timed(*arguments: object) -> Run:
    command = [sys.executable, "-m", "dimcheck", *map(str, arguments), "--json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    megabytes = usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, json.loads(output))


def row(case: str, run: Run, outcome: str) -> None:
    print(f"| {case} | {run.seconds:.2f} | {run.cpu:.2f} | {run.megabytes:.0f} | {outcome} |", flush=True)


def measure() -> None:
    print("| case | seconds | CPU seconds | MB | outcome |\n|---|---|---|---|---|")
    for shape in ("random", "intervals"):
        runs: list[Run] = []
        for concepts in (10_000, 100_000):
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run(
                    [sys.executable, "-c", MAKE_CASE, folder, shape, str(concepts), str(ROUNDS)], check=True
                )
                play = ("play", f"{folder}/class.npy", "--learner", "weight")
                runs.append(run := timed(*play, "--sequence", f"{folder}/sequence.csv"))
                case = f"`weight`, {concepts:,} {shape} concepts"
                row(case, run, f"{run.answer['mistakes']} mistakes; {run.cpu / runs[0].cpu:.1f}x the CPU")
                if concepts == 10_000:
                    run = timed(*play, "--adversary", "forcing", "--rounds", ROUNDS)
                    row("the same against `forcing`", run, f"{run.answer['mistakes']} mistakes")
    for entry, rounds in (
        ("thresholds:n=7", 12),
        ("thresholds:n=7", 16),
        ("thresholds:n=15", 10),
        ("intervals:n=6", 8),
        ("cube:n=4", 20),
    ):
        run = timed("regret", entry, "--rounds", rounds)
        row(f"`regret {entry} --rounds {rounds}`", run, f"minimax regret {run.answer['minimax_regret']}")


def plot(path: str) -> None:
    import dimcheck
    from dimcheck.render.plots import Series, check_plot, save_plot

    check_plot(path)
    lengths = [1, 2, 3, 5, 7, 11, 15, 23, 31, 47, 63, 95, 127]
    series = []
    for name, file in (
        ("finite subsets of the naturals (linear)", "finite-subsets.toml"),
        ("thresholds on the reals (log)", "real-thresholds.toml"),
        ("singletons on the reals (constant)", "real-singletons.toml"),
    ):
        H = dimcheck.load(INSTANCES / file)
        mistakes = [dimcheck.play(H, "rank", "forcing", rounds=rounds).mistakes for rounds in lengths]
        series.append(Series(name, lengths, mistakes))
    save_plot(
        path, series, x_label="rounds T", y_label="mistakes of rank against forcing", log_x=True, log_y=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--plot", metavar="FILE")
    options = parser.parse_args()
    plot(options.plot) if options.plot else measure()
