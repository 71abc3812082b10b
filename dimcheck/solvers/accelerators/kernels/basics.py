"""What all kernels share: the start of a task's memory, halting, the proof log, bitsets and sorting."""

from __future__ import annotations

from dimcheck.runtime.words import Halves, Words, extract_bits, popcount, read_shared, shift_left, shift_right

# The first words of memory.
HALT = 0  # Why the search must stop, or 0.
FUEL = 1  # The work that may still be done, in units of roughly a nanosecond.
START = 2  # The first free word.
END = 3
WIDTH = 4  # In a dive, how many of the best cases each node tries; 0 in a complete search.
PART_FROM = 5  # The task covers root case i, slice j when PART_FROM <= i * SLICES + j < PART_TO.
PART_TO = 6
SLICES = 7
ROOT_CASES = 8  # Set by the kernel.
LEVELS = 9  # Forks on a path.
WITNESS = 10  # Where the tree goes, by vertex: a column for a fork and a row for a leaf.
PROVING = 11
LOG_FRONT = 12  # The log holds finished lemmas before this,
LOG_BACK = 13  # and from here on the cases of unfinished ones, latest first.
GUIDE = 14  # The first state of a guide, which `accelerators.guides` describes, or 0.
GUIDED_LEVELS = 15  # It applies to so many levels.
COMMON_WORDS = 16

NO, YES = 0, 1
OUT_OF_FUEL, OUT_OF_MEMORY, OUT_OF_LOG = 2, 3, 4
SKIPPED = -1
UNLIMITED = 2**62
LOW = 2**32 - 1  # A list entry holds a sort key above an index.


def halted(m: Words, work: int) -> bool:
    m[FUEL] -= work
    if m[FUEL] < 0:
        m[HALT] = OUT_OF_FUEL
    return read_shared(m, HALT) != 0


def lacks_room(m: Words, top: int) -> bool:
    if top > m[END]:
        m[HALT] = OUT_OF_MEMORY
    return top > m[END]


def log_case(m: Words, log: Halves, depth: int, column: int) -> None:
    if m[PROVING]:
        back = m[LOG_BACK] - 2
        if back < m[LOG_FRONT]:
            m[HALT] = OUT_OF_LOG
        else:
            log[back + 1], log[back], m[LOG_BACK] = depth, column, back


def first_case(m: Words, depth: int, root_case: int, count: int, part: int) -> int:
    """The first of a node's `count` cases that lies at or after the boundary `part` between tasks."""
    slices = m[SLICES]
    if depth == 0:
        return min(count, part // slices)
    return min(max(part - root_case * slices, 0), slices) * count // slices


def has_bit(m: Words, mask: int, index: int) -> int:
    return m[mask + (index >> 6)] >> (index & 63) & 1


def set_bit(m: Words, mask: int, index: int) -> None:
    m[mask + (index >> 6)] |= shift_left(1, index & 63)


def fill(m: Words, start: int, count: int, value: int) -> None:
    for i in range(count):
        m[start + i] = value


def fill_ones(m: Words, mask: int, bits: int) -> None:
    fill(m, mask, bits >> 6, -1)
    if bits & 63:
        m[mask + (bits >> 6)] = shift_right(-1, 64 - (bits & 63))


def overlap(m: Words, left: int, right: int, words: int) -> int:
    count = 0
    for i in range(words):
        count += popcount(m[left + i] & m[right + i])
    return count


def intersect(m: Words, left: int, right: int, flip: int, words: int, out: int) -> int:
    """Writes left & (right ^ flip), and returns its size."""
    count = 0
    for i in range(words):
        m[out + i] = word = m[left + i] & (m[right + i] ^ flip)
        count += popcount(word)
    return count


def compress(m: Words, source: int, mask: int, words: int, out: int) -> None:
    """Writes the bits of `source` at the ones of `mask`, next to each other."""
    pending = used = 0
    for i in range(words):
        rows = m[mask + i]
        bits = extract_bits(m[source + i], rows)
        pending |= shift_left(bits, used)
        total = used + popcount(rows)
        if total >= 64:
            m[out] = pending
            out += 1
            pending = shift_right(shift_right(bits, 1), 63 - used)
        used = total & 63
    if used:
        m[out] = pending


def sort(m: Words, start: int, count: int) -> None:
    """Shell sort, which is insertion sort on the short lists that are the rule."""
    gap = 1
    while gap * 9 < count:
        gap = gap * 3 + 1
    while gap:
        for i in range(start + gap, start + count):
            value, at = m[i], i
            while at - gap >= start and m[at - gap] > value:
                m[at] = m[at - gap]
                at -= gap
            m[at] = value
        gap //= 3
