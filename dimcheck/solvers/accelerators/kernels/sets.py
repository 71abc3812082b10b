"""Blocks of a binary class, where order does not matter.

The columns fixed so far cut the version space into cells. A further column must cut every cell into
two parts that can each hold their share of the leaves, and one that fails now would fail later too.
"""

from __future__ import annotations

from dimcheck.runtime.words import Halves, Words, popcount
from dimcheck.solvers.accelerators.kernels.basics import (
    FUEL,
    LOW,
    WIDTH,
    compress,
    fill,
    fill_ones,
    has_bit,
    intersect,
    lacks_room,
    overlap,
    set_bit,
    sort,
)
from dimcheck.solvers.accelerators.kernels.frames import (
    COLUMN_SCRATCH,
    COLUMN_STARTS,
    COLUMNS,
    PLANES,
    ROW_SCRATCH,
    TOTAL,
    WORDS,
    tally_row,
)
from dimcheck.solvers.accelerators.kernels.walk import (
    CASES,
    CELL_COUNT,
    CELLS,
    COUNT,
    FRAME,
    MASK,
    NAMES,
    PENALTY,
    RANKS,
    SIZE,
    STEP_WORDS,
    TOP,
    WALK_WORDS,
)

# A cell. Its mask follows it. Rows that are 0 in every column may be in its size and not in its mask.
_ONES = 0  # Case c has its ones at _ONES + c * _STRIDE and, in a partial class, its zeros just before.
_STRIDE = 1
_LENGTH = 2
_SIZE = 3
_MASK = 4

_DIVE_PARTNERS = 256  # A hub shares rows with nearly every column.


def _new_cell(m: Words, cell: int, ones: int, stride: int, words: int, size: int) -> int:
    m[cell + _ONES], m[cell + _STRIDE], m[cell + _LENGTH], m[cell + _SIZE] = ones, stride, words, size
    return cell + _MASK + words


def start_sets(m: Words, walk: int, top: int) -> int:
    """Makes the version space the first step's one cell. Returns the first free word, or 0."""
    frame, step = m[walk + FRAME], walk + WALK_WORDS
    words, columns = m[frame + WORDS], m[frame + COLUMNS]
    if lacks_room(m, top + 1 + _MASK + words + columns):
        return 0
    if not m[frame + PLANES]:
        m[walk + RANKS] = top
        fill(m, top, columns, -1)
        for i in range(m[step + COUNT]):
            m[top + (m[m[step + CASES] + i] & LOW)] = i
        return top + columns
    m[step + CELLS], m[step + CELL_COUNT], m[top] = top, 1, top + 1
    intersect(m, m[walk + MASK], m[walk + MASK], 0, words, top + 1 + _MASK)
    return _new_cell(m, top + 1, m[frame + PLANES] + words, 2 * words, words, m[walk + SIZE])


def _smaller_part(m: Words, cell: int, case: int) -> int:
    words, ones = m[cell + _LENGTH], m[cell + _ONES] + case * m[cell + _STRIDE]
    count = overlap(m, cell + _MASK, ones, words)
    return min(count, m[cell + _SIZE] - count if m[TOTAL] else overlap(m, cell + _MASK, ones - words, words))


def _keep_cutters(m: Words, cell: int, need: int, cases: int, count: int, out: int) -> int:
    """Copies the cases that leave `need` rows of the cell on each side, and returns their number."""
    kept = 0
    m[FUEL] -= count * m[cell + _LENGTH] + 8
    if m[cell + _LENGTH] == 1 and m[TOTAL]:
        ones, stride, mask, most = m[cell + _ONES], m[cell + _STRIDE], m[cell + _MASK], m[cell + _SIZE] - need
        for i in range(count):
            m[out + kept] = case = m[cases + i] & LOW
            inside = popcount(mask & m[ones + case * stride])
            kept += (inside - need) | (most - inside) >= 0
        return kept
    for i in range(count):
        m[out + kept] = case = m[cases + i] & LOW
        kept += _smaller_part(m, cell, case) >= need
    return kept


def _repack(m: Words, cell: int, cases: int, count: int, top: int) -> int:
    """Gives the cell planes of its own rows, if they are much shorter. Returns the first free word."""
    old_words = m[cell + _LENGTH]
    rows = overlap(m, cell + _MASK, cell + _MASK, old_words)
    words, sides, last = (rows + 63) >> 6, 2 - m[TOTAL], 0
    if 2 * words > old_words:
        return top
    for i in range(count):
        last = max(last, m[cases + i] & LOW)
    end = top + (last + 1) * sides * words
    if lacks_room(m, end):
        return top
    ones = top + (sides - 1) * words
    for i in range(count):
        case = m[cases + i] & LOW
        for side in range(sides):
            source = m[cell + _ONES] + case * m[cell + _STRIDE] - side * old_words
            compress(m, source, cell + _MASK, old_words, ones + (case * sides - side) * words)
    m[FUEL] -= 2 * count * old_words
    _new_cell(m, cell, ones, sides * words, words, m[cell + _SIZE])
    fill_ones(m, cell + _MASK, rows)
    return end


def _settle(m: Words, step: int, count: int, left: int, top: int) -> int:
    """Readies a step that has enough cases: small cells first, short planes, and the best cases first."""
    cells, cases = m[step + CELLS], m[step + CASES]
    for i in range(m[step + CELL_COUNT]):
        m[cells + i] |= m[m[cells + i] + _SIZE] << 32
    sort(m, cells, m[step + CELL_COUNT])
    if left >= 3 or m[WIDTH]:
        for i in range(m[step + CELL_COUNT]):
            cell = m[cells + i] & LOW
            if count > left + 1 or left > 3:
                top = _repack(m, cell, cases, count, top)
            if i < 4 or m[WIDTH]:
                m[FUEL] -= count * (m[cell + _LENGTH] + 4)
                for at in range(cases, cases + count):
                    m[at] += (PENALTY >> 4) // _smaller_part(m, cell, m[at] & LOW) << 32
        sort(m, cases, count)
    m[step + TOP] = top
    return count


def extend_set(m: Words, step: int, case: int, pool: int, count: int, left: int, need: int) -> int:
    """Cuts the cells by `case`, and readies the next step with what is left of the pool.

    Returns its number of cases, or 0 if they are fewer than the `left` that the block still needs.
    """
    new, cell_count = step + STEP_WORDS, m[step + CELL_COUNT]
    cases = m[step + TOP]
    cells = cases + count
    top = cells + 2 * cell_count
    for i in range(cell_count):
        cell = m[m[step + CELLS] + i] & LOW
        words, ones, stride = m[cell + _LENGTH], m[cell + _ONES], m[cell + _STRIDE]
        if lacks_room(m, top + 2 * (_MASK + words)):
            return 0
        plane, small, large = ones + case * stride, top, top + _MASK + words
        inside = intersect(m, cell + _MASK, plane, 0, words, small + _MASK)
        if m[TOTAL]:
            intersect(m, cell + _MASK, plane, -1, words, large + _MASK)
            outside = m[cell + _SIZE] - inside
        else:
            outside = intersect(m, cell + _MASK, plane - words, 0, words, large + _MASK)
        _new_cell(m, small, ones, stride, words, inside)
        top = _new_cell(m, large, ones, stride, words, outside)
        if outside < inside:
            small, large = large, small
        m[cells + 2 * i], m[cells + 2 * i + 1] = small, large
        count = _keep_cutters(m, small, need, pool, count, cases)
        if count >= left:
            count = _keep_cutters(m, large, need, cases, count, cases)
        if count < left:
            return 0
        pool = cases
    m[new + CASES], m[new + CELLS], m[new + CELL_COUNT] = cases, cells, 2 * cell_count
    m[new + NAMES] = m[step + NAMES]
    return _settle(m, new, count, left, top)


def extend_sparse_set(
    m: Words, table: Halves, walk: int, column: int, pool_from: int, pool_to: int, left: int, need: int
) -> int:
    """`extend_set` for the first column of a block in a sparse frame.

    The cases are the columns that share enough rows with it, and the planes hold only rows that they touch.
    """
    step, mask, starts = walk + WALK_WORDS, m[walk + MASK], m[COLUMN_STARTS]
    names, slots, new = m[step + TOP], m[ROW_SCRATCH], step + STEP_WORDS
    if lacks_room(m, names + m[m[walk + FRAME] + COLUMNS] + 1):
        return 0
    met = inside = count = reach = 0
    for at in range(table[starts + column], table[starts + column + 1]):
        if has_bit(m, mask, table[at]):
            inside += 1
            met = tally_row(m, table, table[at], names, met)
            m[FUEL] -= table[table[at] + 1] - table[table[at]]
    for i in range(met):
        other = m[names + i]
        shared = m[m[COLUMN_SCRATCH] + other]
        m[m[COLUMN_SCRATCH] + other] = 0
        if need <= shared <= inside - need and pool_from <= m[m[walk + RANKS] + other] < pool_to:
            m[names + count] = -min(shared, inside - shared) << 32 | other
            count += 1
    if m[WIDTH] and count > _DIVE_PARTNERS:
        sort(m, names, count)
        count = _DIVE_PARTNERS
    for i in range(count):
        m[names + i] = other = m[names + i] & LOW
        reach += table[starts + other + 1] - table[starts + other]
    if count < left:
        return 0

    # The column's own rows come first in each plane, padded to whole words.
    reach, near = min(reach, m[walk + SIZE] - inside), (inside + 63) >> 6
    stride = near + ((reach + 63) >> 6)
    cases = names + count
    cells = cases + count
    planes = cells + 2
    small = planes + count * stride
    large = small + _MASK + near
    touched = large + _MASK + stride
    if lacks_room(m, touched + inside + reach):
        return 0
    fill(m, planes, count * stride, 0)
    rows = 0
    for i in range(-1, count):
        other = column if i < 0 else m[names + i]
        for at in range(table[starts + other], table[starts + other + 1]):
            row = table[at]
            if not m[slots + row] and has_bit(m, mask, row):
                m[touched + rows] = row
                rows += 1
                m[slots + row] = rows if i < 0 else rows - inside + 64 * near
            if i >= 0 and m[slots + row]:
                set_bit(m, planes + i * stride, m[slots + row] - 1)
        m[cases + max(i, 0)] = max(i, 0)
    for i in range(rows):
        m[slots + m[touched + i]] = 0
    m[FUEL] -= 2 * reach + count * stride

    _new_cell(m, small, planes, stride, near, inside)
    _new_cell(m, large, planes + near, stride, (rows - inside + 63) >> 6, m[walk + SIZE] - inside)
    fill_ones(m, small + _MASK, inside)
    fill_ones(m, large + _MASK, rows - inside)
    count = _keep_cutters(m, large, need, cases, count, cases)
    m[cells], m[cells + 1] = small, large
    m[new + CASES], m[new + CELLS], m[new + CELL_COUNT], m[new + NAMES] = cases, cells, 2, names
    return _settle(m, new, count, left, touched) if count >= left else 0
