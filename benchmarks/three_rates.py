"""Plots the three universal rates, each on one infinite sequence: python benchmarks/three_rates.py FILE"""

import math
import sys
import time
from itertools import accumulate
from pathlib import Path

import dimcheck
from dimcheck.render.plots import Series, save_plot

INSTANCES = Path(__file__).resolve().parent.parent / "instances"
CURVES = [
    ("Example 3.3, expected", "example-3-3", {"learner": "minimax"}),
    ("real thresholds", "real-thresholds", {"adversary": "forcing"}),
    ("Example 3.1", "example-3-1", {"target": "w=101101, m=3"}),
    ("natural thresholds", "natural-thresholds", {"target": 20}),
]


def plot(path: str, rounds: int = 1000) -> None:
    series, numbers = [], range(1, rounds + 1)
    for name, file, options in CURVES:
        start = time.perf_counter()
        play = dimcheck.play(INSTANCES / f"{file}.toml", universal=True, rounds=rounds, **options)
        curve = list(accumulate(played.expected_loss for played in play.transcript))
        print(
            f"{name}: {curve[-1]:.4g} mistakes in {play.rounds:,} rounds, {time.perf_counter() - start:.1f} s"
        )
        series.append(Series(name, numbers, [total or math.nan for total in curve], steps=True))
    series.append(Series("T / 4", numbers, [t / 4 for t in numbers], dashed=True, colour=0))
    series.append(Series("log2 (T + 1)", numbers, [math.log2(t + 1) for t in numbers], dashed=True, colour=1))
    save_plot(path, series, x_label="round T", y_label="mistakes so far", log_x=True, log_y=True)


if __name__ == "__main__":
    plot(sys.argv[1])
