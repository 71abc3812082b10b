"""Complexities as text."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from dimcheck.online.regret.result import Interval, Regret
from dimcheck.render.grids import aligned
from dimcheck.render.text import counted, printable
from dimcheck.tables.point_names import as_tuple

_TITLES = {
    "sequential_rademacher": "sequential Rademacher complexity",
    "fixed_rademacher": "fixed-sequence Rademacher complexity",
    "loss_rademacher": "complexity of the loss class",
    "minimax_regret": "minimax regret",
}
_LEVELS_SHOWN = 4
_PLACES = 10**6


def _interval(bounds: Interval) -> str:
    if bounds.decided:
        return f"{bounds.lower}" + (f"  ({float(bounds.lower):.6g})" if bounds.lower.denominator > 1 else "")
    ends = math.floor(bounds.lower * _PLACES), math.ceil(bounds.upper * _PLACES)  # Rounded outwards.
    return "undecided, between {} and {}".format(*(float(Fraction(end, _PLACES)) for end in ends))


def _levels(title: str, nodes: Sequence[str], rounds: int) -> Iterator[str]:
    yield f"{title} (a line for each round, sign -1 to the left):"
    for level in range(min(rounds, _LEVELS_SHOWN)):
        yield printable("  " + "  ".join(nodes[(1 << level) - 1 : (2 << level) - 1]))
    if rounds > _LEVELS_SHOWN:
        yield f"  ... and {counted(rounds - _LEVELS_SHOWN, 'more level')}, which --json lists"


def regret_text(result: Regret) -> str:
    rows = [[_TITLES[name], _interval(bounds)] for name, bounds in result.quantities.items()]
    lines = list(aligned([["rounds", str(result.rounds)], *rows]))
    if result.obstacle:
        lines.append(f"({result.obstacle})")
    if result.sequence:
        runs = [(instance, len(list(run))) for instance, run in groupby(result.sequence)]
        spelled = [as_tuple(instance) + f" ({count} times)" * (count > 1) for instance, count in runs]
        lines += ["", printable(f"sequence: {', '.join(spelled)}")]
    if result.loss_tree:
        labelled = [f"{as_tuple(instance)}:{label:+}" for instance, label in result.loss_tree]
        lines += ["", *_levels("the loss class's tree", labelled, result.rounds)]
    if result.tree:
        title = "relabelled, the class's tree" if result.loss_tree else "tree"
        lines += ["", *_levels(title, list(map(as_tuple, result.tree[: 1 << _LEVELS_SHOWN])), result.rounds)]
    return "\n".join(lines)
