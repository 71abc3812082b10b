"""Matches as text and as a chart."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate

from dimcheck.online.protocol import Bound
from dimcheck.online.transcript import Match, Play, Round
from dimcheck.render.grids import aligned
from dimcheck.render.plots import Series, save_plot
from dimcheck.render.text import counted, printable
from dimcheck.runtime.files import PathLike
from dimcheck.tables.point_names import Tuples

_MOST_ROWS = 64
_WIDEST_NAME = 40
_MOST_WEIGHTS = 6
_GAMES = {
    "uniform": "the sequence is for these rounds alone, and --universal plays one infinite sequence",
    "universal": "these are the first rounds of one infinite sequence",
}


def _number(value: float) -> str:
    return f"{round(value, 2) + 0:,.2f}".rstrip("0").rstrip(".")


def _shortened(name: object, full: bool) -> str:
    text = printable(name)
    half = _WIDEST_NAME // 2 - 1
    return text if full or len(text) <= _WIDEST_NAME else f"{text[:half]}...{text[-half:]}"


def _row(played: Round, tuples: Tuples, full: bool) -> list[str]:
    def label(value: object) -> str:
        return "none" if value is None else _shortened(value, full)

    weights = list(played.weights.items())
    if elided := not full and len(weights) > _MOST_WEIGHTS:
        weights = sorted(weights, key=lambda entry: -entry[1])[:_MOST_WEIGHTS]
    shown = [
        f"{label(y)}: {weight if isinstance(weight, int) else format(weight, '.4g')}" for y, weight in weights
    ]
    return [
        str(played.number),
        _shortened(tuples.shown(played.instance), full),
        "  ".join(shown + ["..."] * elided),
        label(played.prediction),
        label(played.label),
        "; ".join(filter(None, ["mistake" * played.mistake, played.note])),
    ]


def rounds_text(rounds: Sequence[Round], full: bool = False) -> str:
    """A row for each round. Of a long run, only the first of those with a mistake or a note."""
    shown = rounds
    if not full and len(rounds) > _MOST_ROWS:
        shown = [played for played in rounds if played.mistake or played.note][: _MOST_ROWS // 2]
    tuples = Tuples.for_names(played.instance for played in shown)
    rows = [["round", f"instance {tuples.heading}".strip(), "weights", "prediction", "truth", ""]]
    rows += [_row(played, tuples, full) for played in shown]
    if not any(played.weights for played in shown):
        rows = [row[:2] + row[3:] for row in rows]
    hidden = [f"... and {counted(len(rounds) - len(shown), 'other round')}"] * (len(shown) < len(rounds))
    return "\n".join([*aligned(rows), *hidden])


def _bound_line(side: str, bound: Bound) -> str:
    hundredths = round(bound.value * 100, 6)
    outwards = (math.ceil(hundredths) if side == "<=" else math.floor(hundredths)) / 100
    return f"  proved: {bound.measure} {side} {_number(outwards)}  ({bound.reason})"


def _totals(match: Match) -> Iterator[str]:
    line = f"{match.learner}: {counted(match.mistakes, 'mistake')} in {counted(match.rounds, 'round')}"
    if not match.deterministic:
        line += f" ({_number(match.expected_mistakes)} expected)"
    bounds = {">=": match.lower, "<=": match.upper}
    about_regret = any(bound and "regret" in bound.measure for bound in bounds.values())
    if match.expected_regret is not None and (match.best_loss or about_regret):
        line += f"; the best concept makes {match.best_loss:,}; regret {match.regret:,}"
        line += "" if match.deterministic else f" ({_number(match.expected_regret)} expected)"
    yield printable(line)
    yield from (_bound_line(side, bound) for side, bound in bounds.items() if bound)
    if match.stopped:
        yield printable(f"  {match.stopped}")


def match_text(match: Match) -> str:
    return "\n".join([rounds_text(match.transcript), "", *_totals(match)])


def _curves(play: Play) -> str:
    """The mistakes after 1, 3, 7, 15, ... rounds, and at the end."""
    last = max(match.rounds for match in play.matches)
    ends = sorted({min(2**power - 1, last) for power in range(1, last.bit_length() + 1)})
    rows = [["mistakes after round", *[f"{end:,}" for end in ends]]]
    for match, curve in ((match, match.curve) for match in play.matches):
        rows.append(
            [printable(match.learner), *[f"{curve[end - 1]:,}" if end <= len(curve) else "" for end in ends]]
        )
    return "\n".join(aligned(rows))


def play_text(play: Play, full: bool = False) -> str:
    """Each learner's transcript, then all totals together."""
    parts = [f"game: {play.game}; {_GAMES[play.game]}\n" + printable(f"adversary: {play.adversary}")]
    for match in play.matches:
        parts.append(f"learner: {printable(match.learner)}\n{rounds_text(match.transcript, full)}")
    parts += [_curves(play)] if play.game == "universal" else []
    return "\n\n".join([*parts, "\n".join(line for match in play.matches for line in _totals(match))])


def _on_average(bound: Bound) -> str:
    return ", on average" * bound.measure.startswith("average")


def plot_play(play: Play, path: PathLike) -> None:
    """Mistakes so far against the round, and each bound on the total that says more than T does."""
    series, ends = [], [0, len(play.sequence)]
    for index, match in enumerate(play.matches):
        name = match.learner + " (expected)" * (not match.deterministic)
        totals = [0.0, *accumulate(played.expected_loss for played in match.transcript)]
        series.append(Series(name, range(len(totals)), totals, steps=True, colour=index))
        if match.upper is not None and match.best_loss is not None and play.game == "uniform":
            limit = match.upper.value + match.best_loss * (match.upper.measure == "expected regret")
            if limit < ends[1]:
                name = f"{match.learner}: at most{_on_average(match.upper)}"
                series.append(Series(name, ends, [limit] * 2, dashed=True, colour=index))
    floors = [match.lower for match in play.matches if match.lower and "mistakes" in match.lower.measure]
    if floors and play.game == "uniform":  # A universal bound is no level line.
        floor = min(floors, key=lambda bound: bound.value)
        name = f"forced: at least{_on_average(floor)}"
        series.append(Series(name, ends, [floor.value] * 2, dashed=True, colour=7))
    save_plot(path, series, x_label="round", y_label="mistakes so far", finished=play.finished)
