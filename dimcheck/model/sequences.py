"""Patterns whose instances form one sequence, on all of which every concept is defined."""

from collections.abc import Sequence
from typing import Any

from ..clock import check_time
from ..errors import Rejected
from .fields import Document, items
from .pattern import Pattern


class SequencePattern(Pattern):
    """The sequence is the instances as they are numbered or, if `has_order`, a further unknown.

    Such an order lists each instance once, and has at most `largest` of them.
    """

    has_order = False

    def agreements(self, size: int) -> Sequence[tuple[tuple[int, ...], int]]:
        """Groups of concepts, each with an instance: the group agrees on every instance before that one."""
        raise NotImplementedError

    def check_witness(self, H: Any, size: int, witness: Document) -> None:
        sequence = items(witness, "order" if self.has_order else "instances", str)
        super().check_witness(H, size, witness)  # This compares the witness's rows with the class.
        instances, concepts, rows = witness["instances"], witness["concepts"], witness["rows"]
        turn_of = {instance: turn for turn, instance in enumerate(sequence)}
        if len(turn_of) < len(sequence) or set(turn_of) != set(instances):
            raise Rejected("its sequence must list each of its instances once")
        if self.has_order and len(sequence) > self.largest:
            raise Rejected(f"its order has more than {self.largest} instances")
        if any(None in row for row in rows):
            raise Rejected("a concept of its witness is undefined on part of the sequence")
        for (first, *others), x in self.agreements(size):
            if len(others) > 255:
                check_time()
            for other in others:
                if rows[other][: turn_of[instances[x]]] != rows[first][: turn_of[instances[x]]]:
                    raise Rejected(f"{concepts[first]} and {concepts[other]} differ before {instances[x]}")
