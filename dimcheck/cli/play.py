"""dimcheck play"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from dimcheck.cli.options import json_option, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import UNDECIDED, Session, session

if TYPE_CHECKING:
    from dimcheck.classes.table import ConceptClass
    from dimcheck.model.exact import Label
    from dimcheck.online.protocol import Prediction


class _Guest:
    """A learner that does not watch the clock: the deadline breaks into it, and it prints to stderr."""

    def __init__(self, name: str, run: Session) -> None:
        from dimcheck.online.learners import make_learner

        self.name, self._run = name, run
        self._learner = self._call(make_learner, name)

    def _call(self, function: Any, *arguments: Any) -> Any:
        with self._run.blocking(), redirect_stdout(sys.stderr):
            return function(*arguments)

    @property
    def weights(self) -> object:
        return getattr(self._learner, "weights", None)

    def start(self, H: ConceptClass, sequence: Sequence[str]) -> None:
        self._call(self._learner.start, H, sequence)

    def predict(self, instance: str) -> Prediction:
        prediction: Prediction = self._call(self._learner.predict, instance)
        return prediction

    def update(self, instance: str, label: Label) -> None:
        self._call(self._learner.update, instance, label)


@click.command("play")
@class_argument
@click.option(
    "--learner",
    "learners",
    multiple=True,
    default=["rank"],
    metavar="L",
    help="rank (the default), weight, game, process, squint, minimax, soa, halving, leader, human or "
    "module:factory. Repeat it to compare.",
)
@click.option("--adversary", metavar="A", help="forcing, walk, coin, alternating or random.")
@click.option("--universal", is_flag=True, help="Play the first rounds of one infinite sequence.")
@click.option("--tree", metavar="CERT", help="Play from this certificate or hand-written tree.")
@click.option("--sequence", metavar="FILE", help="An instance,label table, in place of an adversary.")
@click.option("--rounds", type=int, metavar="T", help="The number of rounds.")
@click.option("--seed", type=int, default=0, metavar="S", help="For all that is random (default 0).")
@click.option("--process", metavar="LAW", help="The instances' law: independent, markov or a file.")
@click.option("--target", metavar="CONCEPT", help="For random or --universal: the concept that labels.")
@click.option("--noise", type=float, default=0, metavar="P", help="For random: the chance of another label.")
@click.option(
    "--search-time", type=float, metavar="SECONDS", help="For the best tree (default 3; 0 is no limit)."
)
@click.option("--plot", metavar="FILE", help="Draw the mistakes to a .png, .svg or .pdf file.")
@click.option("--full", is_flag=True, help="Print every round of a long transcript.")
@timeout_option
@json_option
def command(
    source: str,
    learners: tuple[str, ...],
    plot: str | None,
    full: bool,
    timeout: float,
    as_json: bool,
    **options: Any,
) -> int:
    """Learners against an adversary, beside the proved bounds."""
    ways = ("adversary", "tree", "sequence", "process", "target")
    if not options["universal"] and all(options[key] is None for key in ways):
        raise click.UsageError("give --adversary, --sequence or --universal")
    given = {key: options.pop(key) for key in (*ways, "universal", "rounds", "seed", "noise", "search_time")}
    names = [name if ":" in name else name.strip().lower() for name in learners]
    if [source, given["sequence"], given["process"], *["-"] * ("human" in names)].count("-") > 1:
        raise click.UsageError("standard input can serve only one of the class, a file and a human learner")
    asked = click.get_current_context().get_parameter_source("timeout") != click.core.ParameterSource.DEFAULT
    with session(0 if "human" in names and not asked else timeout, as_json) as run:
        from dimcheck.api.games import play
        from dimcheck.online.learners import LEARNERS
        from dimcheck.online.transcript import Unrealisable
        from dimcheck.render.plots import check_plot
        from dimcheck.render.transcripts import play_text, plot_play

        if plot is not None:
            check_plot(plot, source, given["tree"], given["sequence"], given["process"])
        if "human" in names:
            run.stop_progress()
        players = [name if name in LEARNERS else _Guest(name, run) for name in names]
        H, refusal = run.load(source, **options), None
        stated = {key: value for key, value in given.items() if value is not None}
        try:
            result = run.despite_faults(lambda: play(H, players, **stated, timeout=None))
        except Unrealisable as error:
            assert error.play is not None
            result, refusal = error.play, error
        run.emit_about(H, result, lambda: play_text(result, full))
        if refusal is not None:
            raise refusal
        if plot is not None:
            with run.saving():
                plot_play(result, plot)
        return 0 if result.finished else UNDECIDED
