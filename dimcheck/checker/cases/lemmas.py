"""A lemma says that some rows have no tree from some level down. It is its level, its number of cases, a
column and a code for each level above, which name the rows, and its cases. It is checked on first use, and
rests on deeper lemmas only.
"""

from typing import NoReturn

from ...clock import check_time
from ...errors import Rejected
from .walk import Numbers, Walk, left_open, zeros


def unreadable() -> NoReturn:
    raise Rejected("a lemma is cut short, or names a level or a label that does not exist")


class Lemmas(Walk):
    index: Numbers  # A hash table of where the lemmas start, plus 1.
    roots: Numbers  # By level: the level at which its block starts,
    root_slots: Numbers  # and there, the slot of the block's rows.

    def read_lemmas(self, lemmas: bytes) -> None:
        self.proof.frombytes(lemmas)
        self.taken, self.index = zeros(len(self.proof) // 2), zeros(len(lemmas) // 8 + 1)
        self.roots, self.root_slots = zeros(self.levels), zeros(self.levels)
        for level, end in enumerate(self.block_end):
            self.roots[level] = self.block_end.index(end)

    def check(self) -> None:
        at = self.root_end
        while at < len(self.proof):
            if not 0 < self.proof[at] < self.levels or self.cases_of(at).stop > len(self.proof):
                unreadable()
            self.stack_rows(at, 0)
            place = hash(self.parts[0]) % len(self.index)
            while self.index[place]:
                check_time()
                place = (place + 1) % len(self.index)
            self.index[place], at = at + 1, self.cases_of(at).stop
        super().check()

    def cases_of(self, at: int) -> range:
        start = at + 2 + 2 * self.proof[at]
        return range(start, start + 2 * self.proof[at + 1])

    def stack_rows(self, at: int, slot: int) -> None:
        check_time()
        self.parts[slot] = self.sets[self.first[self.width]]
        for step in range(at + 2, self.cases_of(at).start, 2):
            x, code = self.proof[step], self.proof[step + 1]
            if x >= self.width or self.first[x] + code >= self.first[x + 1]:
                unreadable()
            self.parts[slot] = self.parts[slot] & self.sets[self.first[x] + code]

    def go_on(self, level: int, top: int) -> None:
        if not self.fails(self.roots[level], self.root_slots[self.roots[level]], top):
            left_open(self.chosen[level], level)

    def fails(self, level: int, slot: int, top: int) -> bool:
        """Whether no tree goes on from these rows with the rest of the chosen block."""
        parts, is_last = (
            self.cut(slot, self.chosen[level], self.need(level), top),
            self.block_end[level] - level == 1,
        )
        standing = len(parts)
        for at in parts:
            if standing > 1 and is_last:
                standing -= self.has_lemma(level + 1, self.order[at], parts.stop)
            elif standing > 1:
                standing -= self.fails(level + 1, self.order[at], parts.stop)
        return standing < 2

    def has_lemma(self, level: int, slot: int, top: int) -> bool:
        place = hash(self.parts[slot]) % len(self.index)
        while self.index[place]:
            at, place = self.index[place] - 1, (place + 1) % len(self.index)
            if self.proof[at] == level:
                self.stack_rows(at, top)
                if not (self.parts[top] ^ self.parts[slot]).bit_count():
                    if self.takes(at, True):
                        self.sizes[top] = self.sizes[slot]
                        self.enter(at, top)
                    return True
        return False

    def enter(self, at: int, slot: int) -> None:
        self.root_slots[self.proof[at]] = slot
        self.walk(self.proof[at], slot, self.cases_of(at))
