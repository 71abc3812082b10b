"""Complexities as text."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, islice

from dimcheck.online.regret.law import Draw, History, Law
from dimcheck.online.regret.result import Chain, Interval, Regret
from dimcheck.render.grids import aligned, shortened
from dimcheck.render.text import counted, printable
from dimcheck.tables.point_names import as_tuple

_TITLES = {
    "sequential_rademacher": "sequential Rademacher complexity",
    "fixed_rademacher": "fixed-sequence Rademacher complexity",
    "loss_rademacher": "complexity of the loss class",
    "minimax_regret": "minimax regret",
}
_LINKS = {
    "game": "   value of the game",
    "dual_game": " = value of the dual game",
    "martingale_term": "<= martingale term of the worst-case law",
    "twice_loss_rademacher": "<= twice the complexity of the loss class",
}
_LEVELS_SHOWN = 4
_DRAWS_SHOWN = 15
_LABELS_SHOWN = 8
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


def _chain(chain: Chain, rounds: int) -> Iterator[str]:
    yield f"per round, under 0-1 loss (the minimax regret above is the total of {counted(rounds, 'round')}):"
    yield from aligned([[f"  {_LINKS[name]}", _interval(link)] for name, link in chain.quantities.items()])
    bound = math.ceil(chain.finite_class_bound * _PLACES) / _PLACES
    sizes = f"K = {counted(chain.concepts, 'concept')}, n = {counted(rounds, 'round')}"
    yield f"  and martingale term <= sqrt(ln K / 2n) = {bound:.7g}  ({sizes})"


def _chances(draw: Draw) -> str:
    shown = [f"{shortened(y)}: {p}" for y, p in islice(draw.chances.items(), _LABELS_SHOWN)]
    rest = len(draw.chances) - len(shown)
    return "  ".join(shown) + f"  ... and {counted(rest, 'more label')}" * (rest > 0)


def _law(law: Law, is_worst: bool) -> Iterator[str]:
    """As many whole rounds as fit."""
    yield "worst-case law:" if is_worst else "the worst law found, which forces the lower bound:"
    rows, shown = [["  round", "labels so far", "instance", "chance of each label"]], 0
    histories: list[History] = [()]
    while shown < min(law.rounds, _LEVELS_SHOWN) and len(rows) - 1 + len(histories) <= _DRAWS_SHOWN:
        shown += 1
        draws = {past: law.after(*past) for past in histories}
        for past, draw in draws.items():
            so_far = ", ".join(map(shortened, past))
            rows.append([f"  {shown}", so_far, printable(as_tuple(draw.instance)), _chances(draw)])
        histories = [(*past, label) for past, draw in draws.items() for label in draw.chances]
    yield from aligned(rows)
    if shown < law.rounds:
        yield f"  ... and {counted(law.rounds - shown, 'more round')}"


def regret_text(result: Regret) -> str:
    rows = [[_TITLES[name], _interval(bounds)] for name, bounds in result.quantities.items()]
    lines = list(aligned([["rounds", str(result.rounds)], *rows]))
    if result.per_round is not None:
        lines += ["", *_chain(result.per_round, result.rounds)]
    if result.obstacle:
        lines.append(f"({result.obstacle})")
    if result.law is not None and result.per_round is not None:
        lines += ["", *_law(result.law, result.per_round.game.decided)]
    if result.sequence:
        runs = [(instance, len(list(run))) for instance, run in groupby(result.sequence)]
        spelled = [as_tuple(instance) + f" ({count} times)" * (count > 1) for instance, count in runs]
        lines += ["", printable(f"sequence: {', '.join(spelled)}")]
    if result.loss_tree:
        form = "" if result.sequential_rademacher is None else "+"
        labelled = [f"{as_tuple(x)}:{y:{form}}" for x, y in result.loss_tree[: 1 << _LEVELS_SHOWN]]
        lines += ["", *_levels("the loss class's tree", labelled, result.rounds)]
    if result.tree:
        title = "relabelled, the class's tree" if result.loss_tree else "tree"
        lines += ["", *_levels(title, list(map(as_tuple, result.tree[: 1 << _LEVELS_SHOWN])), result.rounds)]
    return "\n".join(lines)
