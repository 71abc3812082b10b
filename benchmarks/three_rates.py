"""Plots mistakes against T for a constant, a log and a linear class: python benchmarks/three_rates.py FILE"""

import sys
from pathlib import Path

import dimcheck
from dimcheck.render.plots import Series, save_plot

INSTANCES = Path(__file__).resolve().parent.parent / "instances"


def plot(path: str) -> None:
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
    plot(sys.argv[1])
