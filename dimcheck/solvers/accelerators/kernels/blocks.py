"""Walking through the blocks that one version space could ask, skipping those that counting rules out."""

from __future__ import annotations

from dimcheck.runtime.words import Halves, Words
from dimcheck.solvers.accelerators.kernels.basics import (
    LEVELS,
    LOW,
    PART_FROM,
    PART_TO,
    ROOT_CASES,
    SLICES,
    WIDTH,
    first_case,
    halted,
    lacks_room,
    log_case,
    sort,
)
from dimcheck.solvers.accelerators.kernels.frames import BINARY, BLOCKS, CHOSEN, IDS, PLANES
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


def _enter_step(m: Words, walk: int, depth: int, count: int) -> None:
    step = walk + WALK_WORDS + depth * STEP_WORDS
    m[walk + DEPTH], m[step + COUNT], m[step + NEXT] = depth, count, 0
    m[step + STOP] = min(count, m[WIDTH]) if m[WIDTH] else count
    if m[walk + LEVEL] == 0 and depth < 2 and not m[WIDTH]:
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
    if level == 0:
        m[ROOT_CASES] = top - cases
    m[step + CASES], m[step + NAMES] = cases, 0
    _enter_step(m, walk, 0, top - cases)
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
        if block > 1 and (level + depth > 0 or index * m[SLICES] >= m[PART_FROM]):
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
