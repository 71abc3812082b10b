"""A person at the terminal."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.formats.cell_text import cell_label, label_text
from dimcheck.model.exact import Label
from dimcheck.tables.point_names import as_tuple

_MOST_SHOWN = 32


def _say(text: str, end: str = "\n") -> None:
    # Names and labels come from files, and must not drive the terminal.
    print(text if text.isprintable() else ascii(text)[1:-1], end=end, file=sys.stderr, flush=True)


def _listed(items: Sequence[str]) -> str:
    return ", ".join([*items[:_MOST_SHOWN], *["..."] * (len(items) > _MOST_SHOWN)])


class HumanLearner:
    """Asks on standard error, and reads each prediction from standard input."""

    name = "human"

    def __init__(self) -> None:
        self._asked = 0
        self._guess: Label | None = None

    def start(self, H: ConceptClass, sequence: Sequence[str]) -> None:
        """A match may start it several times, and the rounds count on."""
        if self._guess is not None:
            _say("Wrong: it is none of those.")
        self._H, self._guess = H, None
        _say(f"The {'next ' * bool(self._asked)}instances will be: {_listed(list(map(as_tuple, sequence)))}")

    def predict(self, instance: str) -> Label:
        labels = self._H.labels[self._H.column_of[instance]]
        choices = _listed([label_text(label) for label in labels])
        # After a tuple, a list of labels in brackets would look like another.
        asked = (
            f"{instance} ({choices})"
            if (point := as_tuple(instance)) == instance
            else f"{point}, among {choices}"
        )
        self._asked += 1
        while True:
            _say(f"Round {self._asked}. The label of {asked}? ", end="")
            line = sys.stdin.readline() if sys.stdin else ""
            if not line:
                _say("")
                raise InputError(f"standard input ended before round {self._asked}")
            typed = line.strip() if line.strip() in labels else cell_label(line)
            if typed is not None and (typed in labels or not labels):
                self._guess = typed
                return typed
            _say(f"Type one of: {choices}")

    def update(self, instance: str, label: Label) -> None:
        _say("Right." if label == self._guess else f"Wrong: it is {label}.")
        self._guess = None
