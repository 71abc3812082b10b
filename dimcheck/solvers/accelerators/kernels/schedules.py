"""The search for a sequence of instances whose trie holds an indifferent tree, or has a given rank.

After each prefix of the sequence, the rows form a trie whose leaves are *cells*. A trie vertex has a
set of *roles* that it could still play. For an indifferent tree a role is a vertex of the tree, and
fork f splits into 2f and 2f + 1 at its own turn only. For rank, role r splits into r - 1 twice, at any
turn. A cell may play the roles for which it has enough rows; a fork those of its children, and those
that two different children share out. `table` holds the codes, column by column.
"""

from __future__ import annotations

from dimcheck.runtime.words import Halves, Words, highest_bit, lowest_bit, mix, shift_left, shift_right
from dimcheck.solvers.accelerators.kernels.basics import (
    COMMON_WORDS,
    FUEL,
    GUIDE,
    HALT,
    LEVELS,
    LOW,
    NO,
    PART_FROM,
    PART_TO,
    ROOT_CASES,
    SKIPPED,
    SLICES,
    START,
    WIDTH,
    WITNESS,
    YES,
    fill,
    first_case,
    halted,
    has_bit,
    lacks_room,
    log_case,
    set_bit,
    sort,
)

ROWS = COMMON_WORDS
COLUMNS = ROWS + 1
TURNS = ROWS + 2  # The most instances that the sequence may have.
BY_RANK = ROWS + 3
ROLE_WORDS = ROWS + 4
CELL_ROLES = ROWS + 5  # By turn and by log2 of a cell's rows, capped at LEVELS: its roles after that turn.
SHARED_ROLES = ROWS + 6  # By turn: the roles that a fork at that turn shares out.
TALLY = ROWS + 7  # A word per label, which is 0 between uses; then as many for a list of labels.
LABELS = ROWS + 8
SEQUENCE = ROWS + 9  # By turn: its column. The witness names turns.
USED = ROWS + 10  # By column.
SEED = ROWS + 11
FORKED = ROWS + 12  # Whether the last column tried splits a cell in a role that is wanted of it.
PAIRS = ROWS + 13  # The pairs of rows that it parts, for rank, or else keeps together. More is better.
HEADER_WORDS = ROWS + 14

# A trie vertex. Three sets of roles follow it.
_TURN = 0
_CHILD = 1  # 0 for a cell.
_SIBLING = 2
_MEMBERS = 3  # A cell's rows.
_SIZE = 4
_WANTED = 5  # Roles that are part of some way to play the root's. Then its roles, then those made by a split.

_EVEN = 0x5555555555555555
_NO_SLACK = 8


def _mates(m: Words, roles: int) -> int:
    """The roles that stand beside these when a role splits."""
    return roles if m[BY_RANK] else shift_left(roles & _EVEN, 1) | (shift_right(roles, 1) & _EVEN)


def _merge(m: Words, roles: int, child: int, turn: int) -> None:
    """Adds a child's roles to `roles`, and those that it makes with an earlier child to the set after."""
    words = m[ROLE_WORDS]
    for i in range(words):
        pairs = m[child + i] & _mates(m, m[roles + i]) & m[m[SHARED_ROLES] + turn * words + i]
        m[roles + i] |= m[child + i]
        while pairs:
            low = lowest_bit(pairs)
            pairs ^= shift_left(1, low)
            set_bit(m, roles + words, low + 1 if m[BY_RANK] else (64 * i + low) >> 1)


def _cell_roles(m: Words, turn: int, rows: int) -> int:
    height = min(highest_bit(max(rows, 1)), m[LEVELS])
    return m[CELL_ROLES] + (turn * (m[LEVELS] + 1) + height) * m[ROLE_WORDS]


def _tally(m: Words, table: Halves, cell: int, column: int) -> int:
    """Counts the cell's rows by label, and returns the length of the list of labels met."""
    tally, codes, met = m[TALLY], column * m[ROWS], 0
    labels = tally + m[LABELS]
    for at in range(m[cell + _MEMBERS], m[cell + _MEMBERS] + m[cell + _SIZE]):
        code = table[codes + m[at]]
        if code >= 0:
            m[labels + met] = code
            met += m[tally + code] == 0
            m[tally + code] += 1
    m[FUEL] -= 2 * m[cell + _SIZE]
    return met


def _evaluate(m: Words, table: Halves, vertex: int, column: int, turn: int, slack: int) -> None:
    """Sets the roles that each vertex has once `column`, unless it is -1, is asked at `turn`.

    Cells count as _NO_SLACK / slack of their size.
    """
    words, child = m[ROLE_WORDS], m[vertex + _CHILD]
    roles = vertex + _WANTED + words
    fill(m, roles, 2 * words, 0)
    m[FUEL] -= 10 * words
    if not child and column < 0:
        _merge(m, roles, _cell_roles(m, turn, m[vertex + _SIZE]), turn)
    elif not child:
        earlier = 0
        for i in range(_tally(m, table, vertex, column)):
            count = m[TALLY] + m[m[TALLY] + m[LABELS] + i]
            rows, m[count] = m[count], 0
            m[PAIRS] += rows * (earlier if m[BY_RANK] else rows)
            earlier += rows
            _merge(
                m,
                roles,
                _cell_roles(m, turn, rows if slack == _NO_SLACK else rows * _NO_SLACK // slack),
                turn,
            )
        for i in range(words):
            m[FORKED] |= m[roles + words + i] & m[vertex + _WANTED + i]
    while child:
        _evaluate(m, table, child, column, turn, slack)
        _merge(m, roles, child + _WANTED + words, m[vertex + _TURN])
        child = m[child + _SIBLING]
    for i in range(words):
        m[roles + i] |= m[roles + words + i]


def _plays_root(m: Words, table: Halves, root: int, column: int, turn: int, slack: int) -> int:
    m[FORKED] = m[PAIRS] = 0
    _evaluate(m, table, root, column, turn, slack)
    return has_bit(m, root + _WANTED + m[ROLE_WORDS], m[LEVELS] if m[BY_RANK] else 1)


def _cut(m: Words, table: Halves, vertex: int, column: int, turn: int, new: int) -> int:
    """Writes the trie with every cell cut by a column. Returns the first free word, or 0."""
    length, child = _WANTED + 3 * m[ROLE_WORDS], m[vertex + _CHILD]
    top, link = new + length, new + _CHILD
    if lacks_room(m, top + (0 if child else m[vertex + _SIZE] + min(m[vertex + _SIZE], m[LABELS]) * length)):
        return 0
    m[new + _TURN], m[new + _SIZE] = m[vertex + _TURN] if child else turn, 0
    if not child:
        labels, met = m[TALLY] + m[LABELS], _tally(m, table, vertex, column)
        for i in range(met):
            count = m[TALLY] + m[labels + i]
            m[link], link = top, top + _SIBLING
            m[top + _CHILD], m[top + _MEMBERS], m[top + _SIZE] = 0, top + length, 0
            top, m[count] = top + length + m[count], top
        for at in range(m[vertex + _MEMBERS], m[vertex + _MEMBERS] + m[vertex + _SIZE]):
            code = table[column * m[ROWS] + m[at]]
            if code >= 0:
                cell = m[m[TALLY] + code]
                m[cell + length + m[cell + _SIZE]] = m[at]
                m[cell + _SIZE] += 1
        for i in range(met):
            m[m[TALLY] + m[labels + i]] = 0
    while child:
        end = _cut(m, table, child, column, turn, top)
        if not end:
            return 0
        if m[top + _CHILD]:  # Otherwise all its rows were undefined.
            m[link], link, top = top, top + _SIBLING, end
        child = m[child + _SIBLING]
    m[link] = 0
    return top


def _prune(m: Words, vertex: int) -> int:
    """Passes the wanted roles down and drops the vertices with none. Returns what stands for the vertex."""
    words, link, kept = m[ROLE_WORDS], vertex + _CHILD, 0
    for i in range(words):
        shared = m[m[SHARED_ROLES] + m[vertex + _TURN] * words + i] if m[link] else 0
        halves = once = twice = 0
        while shared:
            low = lowest_bit(shared)
            shared ^= shift_left(1, low)
            halves |= shift_left(
                has_bit(m, vertex + _WANTED, low + 1 if m[BY_RANK] else (64 * i + low) >> 1), low
            )
        child = m[link]
        while child:
            twice |= once & m[child + _WANTED + words + i]
            once |= m[child + _WANTED + words + i]
            child = m[child + _SIBLING]
        child = m[link]
        while child:
            roles = m[child + _WANTED + words + i]
            m[child + _WANTED + i] = roles & (
                m[vertex + _WANTED + i] | (halves & _mates(m, twice | (once & ~roles)))
            )
            child = m[child + _SIBLING]
    child = m[link]
    while child:
        following, wanted = m[child + _SIBLING], 0
        for i in range(words):
            wanted |= m[child + _WANTED + i]
        if wanted:
            m[link] = _prune(m, child)
            link, kept = m[link] + _SIBLING, kept + 1
        child = following
    m[link] = 0
    return m[vertex + _CHILD] if kept == 1 else vertex


def _write_tree(m: Words, vertex: int, role: int, place: int) -> None:
    """Writes the tree by which a vertex of the finished trie plays a role."""
    roles, child = _WANTED + m[ROLE_WORDS], m[vertex + _CHILD]
    if not child:
        m[m[WITNESS] + place] = m[m[vertex + _MEMBERS]]
        return
    while child:
        if has_bit(m, child + roles, role):
            _write_tree(m, child, role, place)
            return
        child = m[child + _SIBLING]
    left_role, right_role = (role - 1, role - 1) if m[BY_RANK] else (2 * role, 2 * role + 1)
    m[m[WITNESS] + place], left = m[vertex + _TURN], m[vertex + _CHILD]
    while left:
        right = m[vertex + _CHILD] if has_bit(m, left + roles, left_role) else 0
        while right:
            if right != left and has_bit(m, right + roles, right_role):
                _write_tree(m, left, left_role, 2 * place)
                _write_tree(m, right, right_role, 2 * place + 1)
                return
            right = m[right + _SIBLING]
        left = m[left + _SIBLING]


def _rate(m: Words, table: Halves, root: int, column: int, turn: int) -> int:
    """A sort key for a column that is a case: most rows to spare first, then by pairs."""
    lateness = 64 - highest_bit(m[PAIRS]) << 12 | 4095 - (m[PAIRS] << 12 >> highest_bit(m[PAIRS]) & 4095)
    slack = _NO_SLACK
    # For rank, rows are spared by putting every fork off, so only some restarts go by them.
    most_slack = 0 if m[BY_RANK] and m[SEED] & 3 != 3 else 1500
    for bit in range(4):  # Bisection, on a logarithmic scale.
        more = slack * 3 // 2 if bit == 3 else slack << (4 >> bit)
        if more <= most_slack and _plays_root(m, table, root, column, turn, more):
            slack = more
    if m[SEED]:
        noise = mix(mix(m[SEED] << 40 | turn << 20 | column, 0x61C8864680B583EB), 0x3C79AC492BA7B653)
        slack, lateness = (
            slack + slack * (noise & 15) // 16 * (most_slack > 0),
            lateness + (noise >> 8 & 1023),
        )
    return (3000 - slack) << 19 | lateness


def _extend(
    m: Words, table: Halves, log: Halves, root: int, turn: int, root_case: int, state: int, cases: int
) -> int:
    """Whether the sequence so far, whose trie is at `root`, can be finished. Meaningless once halted.

    `state` is the guide's, or 0.
    """
    if turn and (m[BY_RANK] or turn == m[TURNS]) and _plays_root(m, table, root, -1, m[TURNS] - 1, _NO_SLACK):
        _write_tree(m, root, m[LEVELS] if m[BY_RANK] else 1, 1)
        return YES
    if turn == m[TURNS] or lacks_room(m, cases + m[COLUMNS]):
        return NO
    count = 0
    for column in range(m[COLUMNS]):
        if halted(m, 1):
            return NO
        if m[m[USED] + column] or (state and m[state + column] == SKIPPED):
            continue
        if _plays_root(m, table, root, column, turn, _NO_SLACK) and m[FORKED]:
            m[cases + count] = (
                _rate(m, table, root, column, turn) if m[WIDTH] or turn < 2 else 0
            ) << 32 | column
            count += 1
    sort(m, cases, count)
    start, stop, new = 0, min(count, m[WIDTH]) if m[WIDTH] else count, cases + count
    if turn == 0:
        m[ROOT_CASES] = count
    if turn < 2 and not m[WIDTH]:
        start = first_case(m, turn, root_case, count, m[PART_FROM])
        stop = first_case(m, turn, root_case, count, m[PART_TO] + (0 if turn else m[SLICES] - 1))
    for index in range(start, stop):
        column = m[cases + index] & LOW
        if turn or index * m[SLICES] >= m[PART_FROM]:
            log_case(m, log, turn, column)
        top = _cut(m, table, root, column, turn, new)
        if m[HALT]:
            return NO
        _evaluate(m, table, new, -1, turn, _NO_SLACK)
        fill(m, new + _WANTED, m[ROLE_WORDS], 0)
        set_bit(m, new + _WANTED, m[LEVELS] if m[BY_RANK] else 1)
        m[m[SEQUENCE] + turn], m[m[USED] + column] = column, 1
        if _extend(m, table, log, _prune(m, new), turn + 1, index, m[state + column] if state else 0, top):
            return YES
        m[m[USED] + column] = 0
    return NO


def search_schedules(m: Words, table: Halves, memo: Words, log: Halves) -> int:
    root = m[START]
    members = root + _WANTED + 3 * m[ROLE_WORDS]
    if lacks_room(m, members + m[ROWS]):
        return NO
    fill(m, root, members - root, 0)
    m[root + _MEMBERS], m[root + _SIZE] = members, m[ROWS]
    set_bit(m, root + _WANTED, m[LEVELS] if m[BY_RANK] else 1)
    for row in range(m[ROWS]):
        m[members + row] = row
    return _extend(m, table, log, root, 0, 0, m[GUIDE], members + m[ROWS])
