"""A label as one SMT term, which equals another only if the labels are equal. Trusted code.

If there are K constants that are text or None, they get the codes 0 to K - 1. To make room, a number y has
the code y + K, unless it is negative. If a label may be a word, the term is either a code or a word.
"""

from __future__ import annotations

from ...runtime.smt import call, numeral
from .builder import Builder
from .formula import Formula, Step, Value
from .smt_terms import converted, literal, smt_sort


class LabelTerms:
    def __init__(self, label: Formula) -> None:
        mixed = [step for step in label.steps if step.sort == "label"]
        self._symbols = [step.value for step in mixed if step.operation == "constant"]
        branches = [label.steps[i] for step in mixed for i in step.arguments] + [label.steps[-1]]
        self.has_words = any(step.sort == "word" for step in branches)
        self.has_text = self.has_words or any(symbol is not None for symbol in self._symbols)
        self.is_partial = None in self._symbols
        self.formula = self._coded(label) if mixed or self.has_words else label
        """Its value is the term."""
        self.sort = smt_sort(self.formula)

    def _coded(self, label: Formula) -> Formula:
        b, codes = Builder(label.steps), dict[int, int]()

        def code(term: int) -> int:
            if term in codes:
                return codes[term]
            if b.sort(term) == "word":
                return b.add(Step("word label", "label", (term,)))
            if b.is_constant(term):
                number = b.constant(self._code(b.steps[term].value))
            else:
                shifted = b.arithmetic("+", term, b.constant(len(self._symbols)))
                is_negative = (
                    b.constant(False) if b.sort(term) == "bool" else b.compare("<", term, b.constant(0))
                )
                number = b.branch(is_negative, term, shifted)
            return b.add(Step("coded label", "label", (number,))) if self.has_words else number

        for term, step in enumerate(label.steps):
            if (step.operation, step.sort) == ("ite", "label"):
                codes[term] = b.branch(step.arguments[0], *map(code, step.arguments[1:]))
        return b.formula(label.text, code(len(label.steps) - 1))

    def _code(self, value: Value) -> Value:
        if value is None or isinstance(value, str):
            return self._symbols.index(value)
        return value + 0 if value < 0 else value + len(self._symbols)

    def is_text(self, label: object) -> bool:
        return isinstance(label, str) and label in self._symbols

    def equals(self, term: str, value: Value) -> str:
        """The condition that a label's term stands for this number, word or text."""
        if isinstance(value, str) and not self.is_text(value):
            is_word = self.has_words and not value.strip("01")
            return f"(= {term} {call('word', *literal(value, 'word'))})" if is_word else "false"
        code = self._code(value)
        if self.has_words:
            return f"(= {term} (coded {literal(code, 'real')[0]}))"
        if self.sort == "Bool":
            return term if code == 1 else f"(not {term})" if code == 0 else "false"
        if self.sort == "Int":
            return f"(= {term} {numeral(code, 'Int')})" if getattr(code, "denominator", 0) == 1 else "false"
        return f"(= {term} {literal(code, 'real')[0]})"

    def defined(self, term: str) -> str:
        return f"(not {self.equals(term, None)})" if self.is_partial else "true"

    def number(self, term: str, sort: str) -> str:
        """The value of a defined label, in a class without text or words."""
        code = converted(term, self.sort, sort)
        zero, one = numeral(0, sort), numeral(1, sort)
        return f"(ite (< {code} {zero}) {code} (- {code} {one}))" if self.is_partial else code
