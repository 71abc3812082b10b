"""Version spaces, for the search for plain trees.

A version space is a mask over the rows of a *frame*: a copy of part of the table, with one bit plane
per column and label. As version spaces shrink they get smaller frames, so bitsets stay short. A sparse
class starts in a frame with no planes, and `table` holds its ones, by row and by column.
"""

from __future__ import annotations

from dimcheck.runtime.words import Halves, Words, deposit_bits, lowest_bit, popcount, shift_left, shift_right
from dimcheck.solvers.accelerators.kernels.basics import (
    COMMON_WORDS,
    LOW,
    compress,
    fill,
    fill_ones,
    intersect,
    lacks_room,
    overlap,
    set_bit,
)

TOTAL = COMMON_WORDS  # 1 if no cell is undefined.
BINARY = TOTAL + 1
LEAST = TOTAL + 2  # A column whose second label has fewer rows than this is of no use anywhere.
ROOT_FRAME = TOTAL + 3
ROWS = TOTAL + 4
COLUMN_STARTS = TOTAL + 5  # In `table`; the rows' starts are at 0.
COLUMN_SCRATCH = TOTAL + 6  # A word per column, and one per row, which are 0 between uses.
ROW_SCRATCH = TOTAL + 7
BLOCKS = TOTAL + 8  # By level: the size of the block that starts there, or 0.
CHOSEN = BLOCKS + 32  # By level: the frame's column that the current block asks.
PATH = CHOSEN + 32  # By level: the table's column and the label that lead to the current version space.
STATES = PATH + 64  # By level: the guide's state, or 0.
OPENING = STATES + 32  # The number of columns with which the root's set must start, and then those.
HEADER_WORDS = OPENING + 32

# A frame.
WORDS = 0
COLUMNS = 1
IDS = 2  # By column: its number in the table.
FIRST_PLANE = 3  # By column, and one more.
PLANES = 4  # 0 if sparse.
ORIGIN = 5  # The frame's rows in the table, as pairs of a word's index and the word.
ORIGIN_WORDS = 6
FRAME_WORDS = 7


def locate(m: Words, frame: int, mask: int, out: int) -> int:
    """Writes the version space in the form of an origin, and returns the number of pairs."""
    origin, at, count = m[frame + ORIGIN], 0, 0
    for i in range(m[frame + ORIGIN_WORDS]):
        rows, low, skip = m[origin + 2 * i + 1], mask + (at >> 6), at & 63
        bits = shift_right(m[low], skip) | shift_left(shift_left(m[low + 1], 1), 63 - skip)
        word = deposit_bits(bits, rows)
        m[out + 2 * count], m[out + 2 * count + 1] = m[origin + 2 * i], word
        count += word != 0
        at += popcount(rows)
    return count


def runner_up(m: Words, mask: int, words: int, size: int, plane: int, labels: int) -> int:
    """How many rows have the second most common label, among `labels` planes in a row."""
    best = second = 0
    total = m[TOTAL]
    for label in range(labels - total):
        count = overlap(m, mask, plane + label * words, words)
        size -= count
        second, best = max(second, min(best, count)), max(best, count)
    return max(second, min(best, size * total))


def recount(m: Words, frame: int, mask: int, size: int, live: int, count: int, need: int, out: int) -> int:
    """Narrows a list of columns, each keyed by minus a bound on its runner-up, to those still of use.

    A bound that reaches `need` is made exact. Returns the new length.
    """
    words, first, planes, least = m[frame + WORDS], m[frame + FIRST_PLANE], m[frame + PLANES], m[LEAST]
    kept = 0
    for i in range(count):
        bound, column = -(m[live + i] >> 32), m[live + i] & LOW
        if bound >= need:
            plane = m[first + column]
            bound = runner_up(m, mask, words, size, planes + plane * words, m[first + column + 1] - plane)
        m[out + kept] = -bound << 32 | column
        kept += bound >= least
    return kept


def tally_row(m: Words, table: Halves, row: int, met: int, count: int) -> int:
    """Adds a sparse row to the column scratch, and its new columns to the list `met`; returns its length."""
    tally = m[COLUMN_SCRATCH]
    for at in range(table[row], table[row + 1]):
        column = table[at]
        m[met + count] = column
        count += m[tally + column] == 0
        m[tally + column] += 1
    return count


def recount_sparse(m: Words, table: Halves, frame: int, mask: int, size: int, out: int) -> int:
    """`recount` in a frame with no planes."""
    count = kept = 0
    for i in range(m[frame + WORDS]):
        word = m[mask + i]
        while word:
            low = lowest_bit(word)
            word ^= shift_left(1, low)
            count = tally_row(m, table, 64 * i + low, out, count)
    for i in range(count):
        column = m[out + i]
        ones = m[m[COLUMN_SCRATCH] + column]
        m[m[COLUMN_SCRATCH] + column] = 0
        m[out + kept] = -min(ones, size - ones) << 32 | column
        kept += min(ones, size - ones) >= m[LEAST]
    return kept


def restrict(m: Words, table: Halves, frame: int, mask: int, column: int, label: int, out: int) -> int:
    """Writes the rows with this label, and returns their number."""
    words = m[frame + WORDS]
    if m[frame + PLANES]:
        plane = m[m[frame + FIRST_PLANE] + column] + label
        return intersect(m, mask, m[frame + PLANES] + plane * words, 0, words, out)
    fill(m, out, words, 0)
    for at in range(table[m[COLUMN_STARTS] + column], table[m[COLUMN_STARTS] + column + 1]):
        set_bit(m, out, table[at])
    return intersect(m, mask, out, label - 1, words, out)


def wants_frame(m: Words, frame: int, size: int, live: int, count: int, block: int) -> bool:
    words = (size + 63) >> 6
    if m[frame + PLANES]:
        return 2 * words <= m[frame + WORDS]
    ones = 0
    for i in range(count):
        ones -= m[live + i] >> 32
    # A block does better by gathering rows for each of its first columns, unless the class is dense.
    affordable = 4 * ones if block == 1 or words <= 4 else ones >> 3
    return words * count <= min(affordable, 2**22)


def _gather(m: Words, table: Halves, mask: int, live: int, count: int, frame: int) -> None:
    """Fills a new frame's planes from the sparse rows."""
    words, planes, slots, origin = m[frame + WORDS], m[frame + PLANES], m[COLUMN_SCRATCH], m[frame + ORIGIN]
    fill(m, planes, 2 * count * words, 0)
    for i in range(count):
        m[slots + (m[live + i] & LOW)] = planes + (2 * i + 1) * words
    position = 0
    for i in range(m[frame + ORIGIN_WORDS]):
        word = m[origin + 2 * i + 1]
        while word:
            low = lowest_bit(word)
            word ^= shift_left(1, low)
            row = 64 * m[origin + 2 * i] + low
            for at in range(table[row], table[row + 1]):
                if m[slots + table[at]]:
                    set_bit(m, m[slots + table[at]], position)
            position += 1
    for i in range(count):
        m[slots + (m[live + i] & LOW)] = 0
        intersect(m, mask, planes + (2 * i + 1) * words, -1, words, planes + 2 * i * words)


def reframe(
    m: Words,
    table: Halves,
    old: int,
    mask: int,
    size: int,
    live: int,
    count: int,
    origin: int,
    pairs: int,
    new: int,
) -> int:
    """Writes a frame of just these rows and columns, then its full mask, and renumbers `live` for it.

    Returns the first free word, or 0 if there is no room.
    """
    words, old_words, old_first = (size + 63) >> 6, m[old + WORDS], m[old + FIRST_PLANE]
    ids = new + FRAME_WORDS + words
    first = ids + count
    planes = first + count + 1
    if lacks_room(m, planes):
        return 0
    m[new + WORDS], m[new + COLUMNS], m[new + IDS], m[new + FIRST_PLANE] = words, count, ids, first
    m[new + PLANES], m[new + ORIGIN], m[new + ORIGIN_WORDS] = planes, origin, pairs
    fill_ones(m, new + FRAME_WORDS, size)
    m[first] = 0
    for i in range(count):
        column = m[live + i] & LOW
        m[ids + i] = m[m[old + IDS] + column]
        m[first + i + 1] = m[first + i] + m[old_first + column + 1] - m[old_first + column]
    top = planes + m[first + count] * words
    if lacks_room(m, top):
        return 0
    if not m[old + PLANES]:
        _gather(m, table, new + FRAME_WORDS, live, count, new)
    for i in range(count):
        column = m[live + i] & LOW
        m[live + i] += i - column
        if m[old + PLANES]:
            for label in range(m[first + i + 1] - m[first + i]):
                source = m[old + PLANES] + (m[old_first + column] + label) * old_words
                compress(m, source, mask, old_words, planes + (m[first + i] + label) * words)
    return top
