"""What every dimension states. No bound or proof rule applies to it unless it says so."""

import math
from collections.abc import Iterable
from typing import Any

from ..errors import InputError, Rejected
from .fields import Document
from .table import Table


class Dimension:
    """A subclass's docstring is the definition. A class `H` is a Table, or else is given by a formula."""

    title = ""  # Its name in full, if the short one is an abbreviation. Printed under a result.
    title_if_binary = ""  # A better known name that it has on binary classes.
    tree_is_a_set = False  # Whether its tree only stands for a shattered set, and is drawn as one.
    rules: tuple[str, ...] = ()  # The proof rules that are sound for it, by name.
    witness_side = "at_least"  # A witness of size d proves "at least d", or "at most d".
    largest = math.inf  # The greatest value that any class can have.
    needs_total = False
    ignores_values = False  # Whether renaming an instance's labels is known to keep the value.

    def __init__(self, name: str) -> None:
        self.name = name

    def check_class(self, H: Any) -> None:
        """Raises InputError unless the dimension is defined for the class."""
        if not (isinstance(H, Table) or "z3" in self.rules):
            raise InputError(f"{self.name} needs a table; restrict the class to finitely many instances")
        if self.needs_total and (H.undefined_cells if isinstance(H, Table) else H.is_partial):
            raise InputError(
                f"{self.name} is defined for total classes only, and this has undefined cells; "
                "--undefined-as LABEL fills them, and --complete-only drops their rows"
            )

    def counting_bound(self, H: Table) -> float:
        """An upper bound that the size of the table gives."""
        return math.inf

    def follows_by_counting(self, H: Any, side: str, value: int | str) -> bool:
        most = self.counting_bound(H) if isinstance(H, Table) else self.largest
        return isinstance(value, int) and (value == 0 if side == "at_least" else value >= most)

    def check_witness(self, H: Any, size: int, witness: Document) -> None:
        raise Rejected(f"{self.name} has no witnesses")

    def sizes_to_refute(self, H: Any, size: int) -> Iterable[int]:
        """No witness has this size or a harder one, if none has these. Most contain all easier ones."""
        return [size]

    def fingerprint(self, side: str, value: Any) -> str | None:
        """For a user's dimension, a hash of the constraints on which this claim rests."""
        return None
