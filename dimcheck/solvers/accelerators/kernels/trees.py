"""The search for a plain tree of any shape, by recursion on version spaces."""

from __future__ import annotations

from dimcheck.runtime.words import Halves, Words, lowest_bit
from dimcheck.solvers.accelerators.kernels.basics import (
    FUEL,
    HALT,
    LEVELS,
    LOG_BACK,
    LOG_FRONT,
    LOW,
    NO,
    OUT_OF_LOG,
    PROVING,
    START,
    UNLIMITED,
    WIDTH,
    WITNESS,
    YES,
    fill_ones,
    halted,
    lacks_room,
    sort,
)
from dimcheck.solvers.accelerators.kernels.blocks import next_block, start_walk
from dimcheck.solvers.accelerators.kernels.frames import (
    BLOCKS,
    CHOSEN,
    COLUMNS,
    FIRST_PLANE,
    FRAME_WORDS,
    IDS,
    ORIGIN_WORDS,
    PATH,
    PLANES,
    ROOT_FRAME,
    ROWS,
    TOTAL,
    WORDS,
    locate,
    recount,
    recount_sparse,
    reframe,
    restrict,
    wants_frame,
)
from dimcheck.solvers.accelerators.kernels.memo import UNKNOWN, fingerprint, recall, remember

_MEMO_FROM = 3  # With fewer levels to go, a search is cheaper than a look-up.


def _log_lemma(m: Words, log: Halves, level: int, back: int) -> None:
    """Records that the version space at the end of PATH has no tree, with the cases logged since `back`."""
    front, cases = m[LOG_FRONT], back - m[LOG_BACK]
    if front + 2 + 2 * level + cases > m[LOG_BACK]:
        m[HALT] = OUT_OF_LOG
        return
    log[front], log[front + 1] = level, cases >> 1
    front += 2
    for i in range(2 * level):
        log[front + i] = m[PATH + i]
    front += 2 * level
    for i in range(cases):
        log[front + i] = log[back - 1 - i]
    m[LOG_FRONT] = front + cases


def _parts(m: Words, table: Halves, frame: int, mask: int, column: int, need: int, parts: int) -> int:
    """Lists the column's labels that have `need` rows, largest first, and returns their number.

    After one word per label come the masks, each with its label before it; an entry points to a mask.
    """
    words, first = m[frame + WORDS], m[frame + FIRST_PLANE]
    labels = m[first + column + 1] - m[first + column]
    count, top = 0, parts + labels + 1
    for label in range(labels):
        if lacks_room(m, top + words + 1):
            return 0
        size = restrict(m, table, frame, mask, column, label, top)
        if size >= need:
            m[parts + count], m[top - 1] = -size << 32 | top, label
            count, top = count + 1, top + words + 1
    m[FUEL] -= labels * words
    sort(m, parts, count)
    return count


def _has_tree(
    m: Words,
    table: Halves,
    memo: Words,
    log: Halves,
    frame: int,
    mask: int,
    size: int,
    live: int,
    count: int,
    level: int,
    vertex: int,
    top: int,
) -> int:
    """Whether a version space with enough rows has the tree from `level` down. Meaningless once halted.

    Inside a block the column is the one in CHOSEN. If `vertex` is not 0, the tree is written there.
    """
    levels, block = m[LEVELS] - level, m[BLOCKS + level]
    if not vertex and (levels == 0 or (levels == 1 and block == 1 and m[TOTAL])):
        return YES  # Different rows of a total class differ somewhere.
    key, origin, pairs = top, top + 2, 0
    if lacks_room(m, origin + 2 * m[frame + ORIGIN_WORDS] + m[frame + COLUMNS] + 4):
        return NO
    is_noted = block > 0 and level > 0 and levels >= _MEMO_FROM
    if levels == 0 or is_noted or (block and not m[frame + PLANES]):
        pairs = locate(m, frame, mask, origin)
    if levels == 0:
        m[m[WITNESS] + vertex] = 64 * m[origin] + lowest_bit(m[origin + 1])
        return YES
    if is_noted:
        fingerprint(m, origin, pairs, m[WIDTH] << 8 | level, key)
        known = recall(memo, m[key], m[key + 1])
        if halted(m, 20 + 4 * m[frame + ORIGIN_WORDS]) or (known != UNKNOWN and not vertex):
            return known

    need, back = 1 << (levels - 1), m[LOG_BACK]
    walk = top = origin + 2 * pairs
    if block:
        m[FUEL] -= 2 * count * m[frame + WORDS] if m[frame + PLANES] else 16 * size
        if m[frame + PLANES]:
            count = recount(m, frame, mask, size, live, count, need, top)
        else:
            count = recount_sparse(m, table, frame, mask, size, top)
        live, walk, cases = top, top + count, 0
        for i in range(count):
            cases += -(m[live + i] >> 32) >= need
        if cases and pairs and wants_frame(m, frame, size, live, count, block):
            end = reframe(m, table, frame, mask, size, live, count, origin, pairs, walk)
            frame, mask, walk = walk, walk + FRAME_WORDS, end
        if not walk or not start_walk(m, frame, mask, size, live, count, level, walk):
            return NO
        top = next_block(m, table, log, walk)

    wins = 0
    while top:
        column = m[CHOSEN + level]
        part_count = _parts(m, table, frame, mask, column, need, top)
        free = top + m[m[frame + FIRST_PLANE] + column + 1] - m[m[frame + FIRST_PLANE] + column]
        free += part_count * (m[frame + WORDS] + 1) + 1
        m[PATH + 2 * level] = m[m[frame + IDS] + column]
        # The second largest part tells most. The largest is tried only once another has a tree.
        wins, untried, following, first_win = 0, part_count, 1, 0
        while wins < 2 <= wins + untried:
            if wins and untried + following == part_count + 1:
                entry = m[top]
            else:
                entry, following = m[top + following], following + 1
            untried -= 1
            part, rows = entry & LOW, -(entry >> 32)
            m[PATH + 2 * level + 1] = m[part - 1]
            if _has_tree(m, table, memo, log, frame, part, rows, live, count, level + 1, 0, free) == YES:
                wins, first_win = wins + 1, first_win if wins else entry
            if m[HALT]:
                return NO
        if wins == 2 and vertex:
            m[FUEL], m[PROVING], m[m[WITNESS] + vertex] = UNLIMITED, 0, m[PATH + 2 * level]
            for side in range(2):
                chosen = min(first_win & LOW, part) if side == 0 else max(first_win & LOW, part)
                chosen_rows = rows if chosen == part else -(first_win >> 32)
                below = 2 * vertex + side
                if not _has_tree(
                    m, table, memo, log, frame, chosen, chosen_rows, live, count, level + 1, below, free
                ):
                    return NO
        top = next_block(m, table, log, walk) if block and wins < 2 else 0

    answer = YES if wins == 2 else NO
    if block and level and not m[HALT]:
        if answer == NO and m[PROVING]:
            _log_lemma(m, log, level, back)
        m[LOG_BACK] = back
        if is_noted and not m[HALT]:
            remember(memo, m[key], m[key + 1], levels, answer)
    return answer


def search_trees(m: Words, table: Halves, memo: Words, log: Halves) -> int:
    frame, mask = m[ROOT_FRAME], m[START]
    columns, live = m[frame + COLUMNS], mask + m[frame + WORDS]
    if lacks_room(m, live + columns):
        return NO
    fill_ones(m, mask, m[ROWS])
    for column in range(columns):
        m[live + column] = -m[ROWS] << 32 | column
    return _has_tree(m, table, memo, log, frame, mask, m[ROWS], live, columns, 0, 1, live + columns)
