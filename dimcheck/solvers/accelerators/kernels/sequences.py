"""Blocks of a multiclass class, where order matters.

The columns fixed so far cut the version space into a tree of cells, which keeps every label that could
still be used. A cell is good for a column if two labels have enough rows, and a fork if two children are.
"""

from __future__ import annotations

from dimcheck.runtime.words import Words, lowest_bit, popcount, shift_left, shift_right
from dimcheck.solvers.accelerators.kernels.basics import (
    FUEL,
    HALT,
    LOW,
    WIDTH,
    compress,
    fill_ones,
    intersect,
    lacks_room,
    sort,
)
from dimcheck.solvers.accelerators.kernels.frames import COLUMNS, FIRST_PLANE, PLANES, WORDS, runner_up
from dimcheck.solvers.accelerators.kernels.walk import (
    CASES,
    CELLS,
    FRAME,
    LIVE,
    LIVE_COUNT,
    MASK,
    PENALTY,
    SIZE,
    STEP_WORDS,
    TOP,
    WALK_WORDS,
)

# A vertex. A fork's children follow it, smallest first; a cell's mask follows it.
_CHILDREN = 0  # 0 for a cell.
_SIZE = 1
_PLANES = 2
_LENGTH = 3
_BODY = 4


def _new_cell(m: Words, cell: int, planes: int, words: int, size: int) -> int:
    m[cell + _CHILDREN], m[cell + _SIZE], m[cell + _PLANES], m[cell + _LENGTH] = 0, size, planes, words
    return cell + _BODY + words


def start_sequences(m: Words, walk: int, top: int) -> int:
    """Makes the version space the first step's one cell. Returns the first free word, or 0."""
    frame = m[walk + FRAME]
    if lacks_room(m, top + _BODY + m[frame + WORDS]):
        return 0
    m[walk + WALK_WORDS + CELLS] = top
    intersect(m, m[walk + MASK], m[walk + MASK], 0, m[frame + WORDS], top + _BODY)
    return _new_cell(m, top, m[frame + PLANES], m[frame + WORDS], m[walk + SIZE])


def _runner_up(m: Words, cell: int, first: int, column: int) -> int:
    words, plane = m[cell + _LENGTH], m[first + column]
    labels = m[first + column + 1] - plane
    return runner_up(m, cell + _BODY, words, m[cell + _SIZE], m[cell + _PLANES] + plane * words, labels)


def _good_columns(m: Words, vertex: int, first: int, live: int, asked: int, need: int) -> int:
    """Of the 64 columns at `live`, those among the bits `asked` for which the vertex is good."""
    children, once, twice = m[vertex + _CHILDREN], 0, 0
    for i in range(children):
        open_ = asked & ~twice & (once if i == children - 1 else -1)
        if open_:
            good = _good_columns(m, m[vertex + _BODY + i] & LOW, first, live, open_, need)
            twice |= once & good
            once |= good
    if children:
        return twice
    m[FUEL] -= 4 * popcount(asked) * m[vertex + _LENGTH]
    mask, planes, is_short = m[vertex + _BODY], m[vertex + _PLANES], m[vertex + _LENGTH] == 1
    while asked:
        low = lowest_bit(asked)
        asked ^= shift_left(1, low)
        column = m[live + low] & LOW
        if is_short:
            enough = 0
            for plane in range(planes + m[first + column], planes + m[first + column + 1]):
                enough += popcount(mask & m[plane]) >= need
            twice |= shift_left(enough >= 2, low)
        else:
            twice |= shift_left(_runner_up(m, vertex, first, column) >= need, low)
    return twice


def _penalty(m: Words, vertex: int, first: int, column: int) -> int:
    """The cost of the best two branches at every fork, once the column is asked."""
    if not m[vertex + _CHILDREN]:
        m[FUEL] -= 4 * m[vertex + _LENGTH] + 8
        return (PENALTY >> 4) // (4 * _runner_up(m, vertex, first, column) + 1)
    best = second = LOW >> 2
    for i in range(m[vertex + _CHILDREN]):
        cost = _penalty(m, m[vertex + _BODY + i] & LOW, first, column)
        second, best = min(second, max(best, cost)), min(best, cost)
    return min(best + second, LOW >> 2)


def _cut(m: Words, vertex: int, first: int, column: int, need: int, new: int) -> int:
    """Writes the vertex cut by a column, less all that is not good. Returns the first free word, or 0."""
    children, words = m[vertex + _CHILDREN], m[vertex + _LENGTH]
    branches = children if children else m[first + column + 1] - m[first + column]
    top, kept, size = new + _BODY + branches, 0, 0
    if lacks_room(m, top + branches * (_BODY + words)):
        return 0
    m[FUEL] -= branches * (words + 4)
    for i in range(branches):
        if children:
            end = _cut(m, m[vertex + _BODY + i] & LOW, first, column, need, top)
        else:
            plane = m[vertex + _PLANES] + (m[first + column] + i) * words
            rows = intersect(m, vertex + _BODY, plane, 0, words, top + _BODY)
            end = _new_cell(m, top, m[vertex + _PLANES], words, rows) if rows >= need else 0
        if end:
            m[new + _BODY + kept] = m[top + _SIZE] << 32 | top
            kept, size, top = kept + 1, size + m[top + _SIZE], end
    m[new + _CHILDREN], m[new + _SIZE], m[new + _LENGTH] = kept, size, 0
    sort(m, new + _BODY, kept)
    return top if kept >= 2 else 0


def _repack(m: Words, vertex: int, frame: int, top: int) -> int:
    """Gives each cell planes of its own rows, if they are much shorter. Returns the first free word."""
    for i in range(m[vertex + _CHILDREN]):
        top = _repack(m, m[vertex + _BODY + i] & LOW, frame, top)
    old_words, words = m[vertex + _LENGTH], (m[vertex + _SIZE] + 63) >> 6
    planes = m[m[frame + FIRST_PLANE] + m[frame + COLUMNS]]
    if 2 * words > old_words or lacks_room(m, top + planes * words):
        return top
    for plane in range(planes):
        compress(m, m[vertex + _PLANES] + plane * old_words, vertex + _BODY, old_words, top + plane * words)
    m[FUEL] -= 2 * planes * old_words
    _new_cell(m, vertex, top, words, m[vertex + _SIZE])
    fill_ones(m, vertex + _BODY, m[vertex + _SIZE])
    return top + planes * words


def extend_sequence(m: Words, walk: int, step: int, column: int, left: int, need: int) -> int:
    """Cuts the cells by a column, and readies the next step. Returns its number of cases."""
    frame, live, columns = m[walk + FRAME], m[walk + LIVE], m[walk + LIVE_COUNT]
    first, new, cases = m[frame + FIRST_PLANE], step + STEP_WORDS, m[step + TOP]
    root = cases + columns
    top = _cut(m, m[step + CELLS], first, column, 2 * need, root)
    count = 0
    if m[HALT]:
        return 0
    for start in range(0, columns, 64):
        good = _good_columns(
            m, root, first, live + start, shift_right(-1, max(0, start + 64 - columns)), need
        )
        while good:
            low = lowest_bit(good)
            good ^= shift_left(1, low)
            m[cases + count] = m[live + start + low] & LOW
            count += 1
    if count > 2 and left >= 2:
        top = _repack(m, root, frame, top)
    if count and (m[WIDTH] or step == walk + WALK_WORDS):
        for at in range(cases, cases + count):
            m[at] |= _penalty(m, root, first, m[at]) << 32
        sort(m, cases, count)
    m[new + CASES], m[new + CELLS], m[new + TOP] = cases, root, top
    return count
