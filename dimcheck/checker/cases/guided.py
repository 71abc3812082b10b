"""A walk that skips each column which is not one of the `Leaders` after the columns before it."""

from collections.abc import Callable
from itertools import count
from typing import Any

from ...model.fields import Document
from .symmetries import first_leaders
from .walk import Numbers, Walk, zeros

_REMEMBERED = 2**20


class Guided(Walk):
    states: Numbers  # By level, a number for its leaders, or 0 if no symmetry is left.
    answers: Numbers  # By question, 1 more than the answer, or 0 if it is yet to be asked.
    answer: Callable[[int], int]

    def follow(self, codes: Any, evidence: Document, has_order: bool, fix_labels: bool) -> None:
        """Without `has_order`, only a block of one column has leaders."""
        first = first_leaders(codes, evidence, fix_labels)
        numbers, known, fresh = {first: 1, None: 0}, dict[int, Any]({1: first}), count(2)

        def answer(question: int) -> int:
            state, x = divmod(question >> 1, self.width)
            if not question & 1:
                return int(known[state].columns >> x & 1)
            number = numbers.setdefault(leaders := known[state].after(x), next(fresh))
            known[number] = leaders
            return number

        self.answer, self.answers, self.has_order = answer, zeros(_REMEMBERED), int(has_order)
        self.states = zeros(self.levels + 1)
        self.states[0] = numbers[first]

    def ask(self, state: int, x: int, for_next: int) -> int:
        """1 if column x leads in this state, or else the state after it."""
        question = 2 * (state * self.width + x) + for_next
        if question >= len(self.answers):
            return self.answer(question)
        if not self.answers[question]:
            self.answers[question] = 1 + self.answer(question)
        return self.answers[question] - 1

    def skips(self, level: int, x: int) -> bool:
        state = self.states[level] if self.has_order or not level or self.block_end[level - 1] == level else 0
        if state and not self.ask(state, x, 0):
            return True
        self.states[level + 1] = self.ask(state, x, 1) if state and self.block_end[level] > level + 1 else 0
        return False

    def enter(self, at: int, slot: int) -> None:
        state = self.states[0]  # Its symmetries must fix the path that names the lemma's rows.
        for step in range(at + 2, at + 2 + 2 * self.proof[at], 2):
            state = self.ask(state, self.proof[step], 1) if state else 0
        self.states[self.proof[at]] = state
        super().enter(at, slot)  # type: ignore[misc]
