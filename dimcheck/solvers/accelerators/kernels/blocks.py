"""Walking through the blocks that one version space could ask, skipping those that counting rules out."""

from __future__ import annotations

from dimcheck.runtime.words import Halves, Words
from dimcheck.solvers.accelerators.kernels.basics import (
    GUIDE,
    GUIDED_LEVELS,
    LEVELS,
    LOW,
    PART_FROM,
    PART_TO,
    ROOT_CASES,
    SKIPPED,
    SLICES,
    WIDTH,
    first_case,
    halted,
    lacks_room,
    log_case,
    sort,
)
from dimcheck.solvers.accelerators.kernels.frames import (
    BINARY,
    BLOCKS,
    CHOSEN,
    IDS,
    OPENING,
    PATH,
    PLANES,
    STATES,
)
from dimcheck.solvers.accelerators.kernels.sequences import extend_sequence, start_sequences
from dimcheck.solvers.accelerators.kernels.sets import extend_set, extend_sparse_set, start_sets
from dimcheck.solvers.accelerators.kernels.walk import (
    CASES,
    COUNT,
    DEPTH,
    FRAME,
    LEVEL,
    LIVE,
    LIVE_COUNT,
    MASK,
    NAMES,
    NEXT,
    SIZE,
    STEP_WORDS,
    STOP,
    TOP,
    WALK_WORDS,
)

_LOGGED_DEPTHS = 2  # Further into a binary block, the checker does as well with the order that it has.


def _table_column(m: Words, walk: int, step: int, entry: int) -> int:
    case = entry & LOW
    return m[
        m[m[walk + FRAME] + IDS] + (m[m[step + NAMES] + case] if m[BINARY] and m[step + NAMES] else case)
    ]


def _follow_guide(m: Words, walk: int, step: int, level: int, count: int) -> int:
    """Finds the guide's state at this level, and drops the cases that it skips. Returns how many are left."""
    state, cases, kept = m[GUIDE], m[step + CASES], 0
    if level:
        last = m[PATH + 2 * level - 2]
        if step > walk + WALK_WORDS:
            last = m[m[m[walk + FRAME] + IDS] + m[CHOSEN + level - 1]]
        state = m[m[STATES + level - 1] + last] if m[STATES + level - 1] else 0
    m[STATES + level] = state
    if not state:
        return count
    for i in range(count):
        m[cases + kept] = m[cases + i]
        kept += m[state + _table_column(m, walk, step, m[cases + i])] != SKIPPED
    return kept


def _follow_opening(m: Words, walk: int, step: int, column: int) -> None:
    """Makes the column the only case to try, and the last, so that all the others are its pool."""
    cases, last = m[step + CASES], m[step + COUNT] - 1
    m[step + NEXT], m[step + STOP] = last, last
    for at in range(cases, cases + last + 1):
        if _table_column(m, walk, step, m[at]) == column:
            m[at], m[cases + last] = m[cases + last], m[at]
            m[step + STOP] = last + 1
            break


def _enter_step(m: Words, walk: int, depth: int, count: int) -> None:
    step = walk + WALK_WORDS + depth * STEP_WORDS
    if m[walk + LEVEL] + depth < m[GUIDED_LEVELS]:
        count = _follow_guide(m, walk, step, m[walk + LEVEL] + depth, count)
    m[walk + DEPTH], m[step + COUNT], m[step + NEXT] = depth, count, 0
    m[step + STOP] = min(count, m[WIDTH]) if m[WIDTH] else count
    if depth < m[OPENING]:
        _follow_opening(m, walk, step, m[OPENING + 1 + depth])
    elif m[walk + LEVEL] == 0 and depth < 2 and not m[WIDTH]:
        root_case = m[walk + WALK_WORDS + NEXT] - 1
        m[step + NEXT] = first_case(m, depth, root_case, count, m[PART_FROM])
        m[step + STOP] = first_case(m, depth, root_case, count, m[PART_TO] + (0 if depth else m[SLICES] - 1))


def start_walk(
    m: Words, frame: int, mask: int, size: int, live: int, count: int, level: int, walk: int
) -> bool:
    """Readies a walk, whose first cases are the live columns that cut the version space well enough."""
    block, step, need = m[BLOCKS + level], walk + WALK_WORDS, 1 << (m[LEVELS] - level - 1)
    cases = top = step + block * STEP_WORDS
    if lacks_room(m, cases + count + 1):
        return False
    m[walk + FRAME], m[walk + MASK], m[walk + SIZE], m[walk + LEVEL] = frame, mask, size, level
    m[walk + LIVE], m[walk + LIVE_COUNT] = live, count
    for i in range(count):
        m[top] = m[live + i]
        top += -(m[live + i] >> 32) >= need
    sort(m, cases, top - cases)
    m[step + CASES], m[step + NAMES] = cases, 0
    _enter_step(m, walk, 0, top - cases)
    if level == 0:
        m[ROOT_CASES] = m[step + COUNT]
    if block > 1:
        top = start_sets(m, walk, top) if m[BINARY] else start_sequences(m, walk, top)
    m[step + TOP] = top
    return top != 0


def next_block(m: Words, table: Halves, log: Halves, walk: int) -> int:
    """Puts the next block in CHOSEN and returns the first free word, or returns 0 if there is none."""
    level, frame = m[walk + LEVEL], m[walk + FRAME]
    block = m[BLOCKS + level]
    while not halted(m, 8):
        depth = m[walk + DEPTH]
        step = walk + WALK_WORDS + depth * STEP_WORDS
        index = m[step + NEXT]
        if index >= m[step + STOP]:
            if depth == 0:
                break
            m[walk + DEPTH] = depth - 1
            continue
        m[step + NEXT] = index + 1
        case = m[m[step + CASES] + index] & LOW
        m[CHOSEN + level + depth] = column = (
            m[m[step + NAMES] + case] if m[BINARY] and m[step + NAMES] else case
        )
        # A root case that two tasks share is logged by the first.
        is_logged = block > 1 and (not m[BINARY] or depth < m[OPENING] + _LOGGED_DEPTHS)
        if is_logged and (level + depth > 0 or index * m[SLICES] >= m[PART_FROM]):
            log_case(m, log, depth, m[m[frame + IDS] + column])
        left = block - depth - 1
        if left == 0:
            return m[step + TOP]
        need = 1 << (m[LEVELS] - level - depth - 2)
        # A set is met at its worst column, which has the least room; a dive meets it at its best.
        pool_from, pool_to = (index + 1, m[step + COUNT]) if m[WIDTH] else (0, index)
        if not m[BINARY]:
            count = extend_sequence(m, walk, step, case, left, need)
        elif pool_to - pool_from < left:
            count = 0
        elif depth == 0 and not m[frame + PLANES]:
            count = extend_sparse_set(m, table, walk, case, pool_from, pool_to, left, need)
        else:
            count = extend_set(m, step, case, m[step + CASES] + pool_from, pool_to - pool_from, left, need)
        if count:
            _enter_step(m, walk, depth + 1, count)
    return 0
