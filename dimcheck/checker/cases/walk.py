"""What the walks through a table's blocks share: the table, the proof, and a stack of sets of rows.

Their methods keep to a small part of Python, which dimcheck can also translate to machine code. It then
runs copies of a walk side by side, which share `taken`. The proof holds only if all of them finish.
"""

from array import array
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from itertools import accumulate
from typing import Any, NoReturn, TypeAlias

from ...errors import Rejected
from ...model.fields import malformed

Numbers: TypeAlias = "array[int]"
Sets: TypeAlias = list[int]
runner: ContextVar[Callable[[Any], None]] = ContextVar("runner", default=lambda walk: walk.check())


@cache
def joined(*parts: type) -> type:
    """A walk has only the parts that its proof needs, so that a bundle holds only their files."""
    return type("".join(part.__name__ for part in parts), parts, {})


def zeros(count: int, code: str = "I") -> Numbers:
    return array(code, [0]) * count


def missing(column: int) -> NoReturn:
    raise Rejected(f"a case for column {column} is missing")


def left_open(column: int, level: int) -> NoReturn:
    raise Rejected(f"the case of column {column} at level {level} is left open, and may have a witness")


def misplaced(column: int) -> NoReturn:
    raise malformed(f"a case names column {column}, which does not exist or has a case already")


class Walk:
    sets: Sets  # The rows with each label of each column, and then all rows.
    first: Numbers  # By column, and one more: where its labels start in `sets`.
    proof: Numbers  # The root's cases, and then any lemmas.
    taken: Numbers  # By pair of numbers in the proof: 1 if that case or lemma is seen to elsewhere.
    parts: Sets  # The stack. A place in it is a *slot*.
    sizes: Numbers  # By slot.
    order: Numbers  # The slots that one cut makes, smallest first.
    chosen: Numbers  # By level, the column that it asks.
    block_end: Numbers  # By level, the level at which the next block starts.
    columns: Numbers  # Lists of columns. Each level has room for three.
    begins: Numbers  # By level and column, where the cases below that column's begin in the proof,
    ends: Numbers  # and where they end.
    shared: tuple[str, ...] = ("sets", "first", "proof", "taken")

    def __init__(
        self, cells: Any, sets: Any, labels: Any, shape: tuple[int, ...], cases: bytes, slots: int
    ) -> None:
        self.height, self.width, self.levels = len(cells), int(cells.shape[1]), sum(shape)
        self.sets, self.first = sets, array("I", accumulate(labels, initial=0))
        self.proof, self.taken, self.root_end = array("I", cases), zeros(len(cases) // 8), len(cases) // 4
        slots = min(slots, 2**32 // max(self.height, 1)) + 4 * self.levels
        self.parts, self.sizes, self.order = [0] * slots, zeros(slots), zeros(slots)
        self.block_end = array("I", [end for end, size in zip(accumulate(shape), shape) for _ in range(size)])
        self.chosen, self.columns = zeros(self.levels), zeros(3 * self.levels * self.width)
        self.begins, self.ends = zeros(self.levels * self.width), zeros(self.levels * self.width)

    def check(self) -> None:
        self.parts[0], self.sizes[0] = self.sets[self.first[self.width]], self.height
        self.walk(0, 0, range(self.root_end))

    def walk(self, level: int, slot: int, cases: range) -> None:
        """Calls `go_on` for each block that passes the count in these rows. The later slots are free."""
        raise NotImplementedError

    def go_on(self, level: int, top: int) -> None:
        """The block that ends at this level is chosen. The slots from `top` on are free."""
        left_open(self.chosen[level], level)

    def skips(self, level: int, x: int) -> bool:
        """Whether another column's case answers for this one."""
        return False

    def need(self, level: int) -> int:
        """Two labels of a fork at this level must have so many rows each."""
        return 1 << (self.levels - level - 1)

    def cut(self, slot: int, x: int, need: int, top: int) -> range:
        """Stacks the rows with each label of column x, if there are `need` of them."""
        end, rest = top, self.sizes[slot]
        for label in range(self.first[x], self.first[x + 1]):
            if rest < need:
                break
            size = (self.parts[slot] & self.sets[label]).bit_count()
            rest -= size
            if size >= need:
                self.parts[end] = self.parts[slot] & self.sets[label]
                self.sizes[end], self.order[end], end = size, end, end + 1
        self.sort(range(top, end))
        return range(top, end)

    def sort(self, slots: range) -> None:
        """Shell's sort of a stretch of `order`. Only speed depends on the result."""
        gap = len(slots)
        while gap > 1:
            gap = gap >> 2 | 1
            for at in range(slots.start + gap, slots.stop):
                slot = self.order[at]
                while at - gap >= slots.start and self.sizes[self.order[at - gap]] > self.sizes[slot]:
                    self.order[at], at = self.order[at - gap], at - gap
                self.order[at] = slot

    def list_cases(self, level: int, cases: range) -> range:
        """Notes where each topmost case lies, and returns their list in `columns`."""
        base, x = level * self.width, 0
        end = 3 * base
        for at in range(cases.start, cases.stop, 2):
            if self.proof[at] == self.proof[cases.start]:
                x = self.proof[at + 1]
                if x >= self.width or cases.start < self.begins[base + x] <= at:
                    misplaced(x)
                self.columns[end], self.begins[base + x], end = x, at + 2, end + 1
            self.ends[base + x] = at + 2
        return range(3 * base, end)

    def below(self, level: int, x: int, cases: range) -> range:
        """The cases below that of column x, which must be one of these."""
        if not cases.start < self.begins[level * self.width + x] <= cases.stop:
            missing(x)
        return range(self.begins[level * self.width + x], self.ends[level * self.width + x])

    def takes(self, at: int, is_shared_out: int) -> bool:
        """Whether this copy must see to the case or lemma at `at`. If two both do, no harm is done."""
        is_free = not self.taken[at >> 1]
        if is_shared_out:
            self.taken[at >> 1] = 1
        return is_free
