"""The rule "values": a table gives numbers to version spaces, and each follows from those of smaller ones.

By induction on their size, the numbers are then the game's values. For a monotone game they are bounds on
the claim's side, and a space that is left out has the bound by counting, or 0.
"""

import operator
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from ..clock import check_time
from ..errors import Rejected
from ..model.fields import Document, malformed, unpack
from ..model.game import Board, Value, simplest
from ..model.table import Table
from .envelope import Statement

MAX_ENTRIES = 2**22
_NUMBER = re.compile(rb"\d{1,999}(/[1-9]\d{0,998})?")


def read_table(evidence: Document, board: Board) -> dict[int, Value]:
    """`spaces` holds little-endian bit sets of equal length, and `values` a number for each, with commas."""
    spaces, texts = unpack(evidence, "spaces"), unpack(evidence, "values").split(b",", MAX_ENTRIES - 1)
    width, table, number = board.space_bytes, {}, cache(lambda text: simplest(Fraction(text.decode())))
    if len(spaces) != width * len(texts):
        raise Rejected("its table does not give one value to each version space")
    for start, text in zip(range(0, len(spaces), width), texts):
        check_time()
        space = int.from_bytes(spaces[start : start + width], "little")
        if not (_NUMBER.fullmatch(text) and 0 < space <= board.everything):
            raise malformed("an entry of a table of values is not a version space and a number")
        table[space] = number(text)
    return table


def check(H: Table, claim: Statement, earlier: Sequence[Statement]) -> None:
    game, is_lower = claim.kind, claim.side == "at_least"
    table = read_table(claim.evidence, board := Board(game, H))
    stated = table.get(board.everything)
    if claim.value != (str(stated) if isinstance(stated, Fraction) else stated):
        raise Rejected(f"its table gives the whole class the value {stated}")
    if not game.is_monotone and any(
        (other.kind, other.rule, other.evidence) == (game, claim.rule, claim.evidence) for other in earlier
    ):
        return  # An exact table serves both sides, and this one has been checked.

    def value(space: int) -> Value:
        if space in table:
            return table[space]
        if not game.is_monotone and space.bit_count() > 1:
            raise Rejected("its table lacks a version space whose value the rule asks for")
        return 0 if is_lower else board.most(space)

    supports = operator.eq if not game.is_monotone else operator.ge if is_lower else operator.le
    rules = [game.rule, game.shortcut] if is_lower and game.shortcut else [game.rule]
    for space, listed in table.items():
        worths = (board.worth(rule, space, x, value) for rule in rules for x in range(len(board.columns)))
        found = game.choose((worth for worth in worths if worth is not None), default=0)
        if not supports(found, listed):
            raise Rejected(f"its table has {listed} for {space.bit_count()} concepts; the rule gives {found}")
