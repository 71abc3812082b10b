"""Clauses that every tree satisfies anyway. They change no answer, and spare the solver much counting."""

from typing import Any

import numpy as np

from ..model.cnf import Encoding
from ..model.counters import at_least
from ..model.table import Ints
from .shape import Shape, fork_positions, leaves_below

# Where such clauses stop paying for themselves. These are part of the encoding's version.
_MOST_PAIRS = 1 << 24
_MOST_COUNTING_CLAUSES = 300_000
_COUNTED_POSITIONS = 20
_CHAINED_POSITIONS = 8
_MOST_CLOSE_PAIRS = 2000
_MOST_PARTNERS = 64


def _incidence(e: Encoding) -> Any:
    """By row and label, 1 if the row has it. Sums of at most 2^24 ones are exact in float32."""
    return (e.table[:, e.column[e.labels]] == e.labels).astype(np.float32)


def count_concepts(e: Encoding) -> None:
    """The 2^k leaves below a vertex of height k hold different concepts, so they share no label, and no two
    labels, that fewer concepts have. Each ban is stated at the lowest height where it holds.
    """
    labels, columns, leaves = e.labels, e.column[e.labels], len(e.has)
    frequency, overlaps = np.bincount(e.table.ravel())[labels], None
    if max(len(labels), len(e.table)) * len(labels) <= _MOST_PAIRS:
        overlaps = (has := _incidence(e)).T @ has
    allowance = _MOST_COUNTING_CLAUSES
    for enough in (leaves >> level for level in range(leaves.bit_length())):
        groups = (tuple(range(first, first + enough)) for first in range(0, leaves, enough))
        level = np.stack([e.shared(group)[labels] for group in groups])
        e.cnf.add(-level[:, (enough // 2 <= frequency) & (frequency < enough)])
        if overlaps is not None:
            usable = frequency >= enough
            scarce = (enough // 2 <= overlaps) & (overlaps < enough) & (columns[:, None] < columns)
            one, other = np.nonzero(scarce & usable & usable[:, None])
            if (allowance := allowance - len(level) * len(one)) >= 0:
                e.cnf.add(-level[:, one], -level[:, other])


def add_for_ordered_tree(e: Encoding, shape: Shape, order: Ints, is_indifferent: bool) -> None:
    """`order` is what `encode_sequence` returned."""
    count_concepts(e)
    count, width = e.asks.shape
    if not is_indifferent:
        children = np.arange(1, count)
        e.cnf.add(order[(children - 1) // 2, children])  # A fork's instance comes before those below it.
        return
    for position in range(max(2, count + 1 - _COUNTED_POSITIONS), count + 1):
        if width <= 4 * position:
            at_least(e.cnf, order[position], position)  # Positions ask different instances.
    if max(len(e.labels), len(e.table)) * len(e.table) <= _MOST_PAIRS:
        agreements = (has := _incidence(e)) @ has.T
        np.fill_diagonal(agreements, -1)
        _require_neighbours(e, shape, agreements)
        _chain_close_pairs(e, shape, order, agreements)


def _require_neighbours(e: Encoding, shape: Shape, agreements: Ints) -> None:
    """The leaves below a fork at position p agree on p columns, so each needs enough others that close."""
    closest, positions, leaves = -np.sort(-agreements, axis=1), np.array(fork_positions(shape)), len(e.has)
    lonely = np.zeros(e.holds.shape, bool)
    for height in range(1, min(sum(shape) + 1, len(closest).bit_length())):
        lonely |= closest[:, (1 << height) - 2] < positions[np.arange(leaves, 2 * leaves) >> height, None]
    e.cnf.add(-e.holds[lonely])


def _chain_close_pairs(e: Encoding, shape: Shape, before: Ints, agreements: Ints) -> None:
    """pair[i], for a position p: the i-th pair of concepts that agree on p columns sits at the two adjacent
    leaves that the last fork at p separates.

    The pair agrees on the columns before p and not on p's. So it shares p agreements with the pair for p + 1,
    and lacks one that the latter has. Late positions have few such pairs.
    """
    cnf, later = e.cnf, None
    for position in range(len(e.asks) - 1, 0, -1)[:_CHAINED_POSITIONS]:
        close = np.triu(agreements >= position)
        if np.count_nonzero(close) > _MOST_CLOSE_PAIRS:
            break
        one, other = np.nonzero(close)
        cnf.expect(len(one) * len(e.H.instances) // _CHAINED_POSITIONS)
        same = (e.table[one] == e.table[other]) & (e.code[e.table[one]] >= 0)
        cnf.add_any(pair := cnf.variables(len(one)))
        fork = int(np.flatnonzero(np.array(fork_positions(shape)) == position)[-1])
        right = leaves_below(2 * fork + 1, sum(shape)).start
        cnf.add(-pair, e.holds[right - 1 : right + 1, one], e.holds[right - 1 : right + 1, other])
        which, column = np.nonzero(~same)
        cnf.add(-pair[which], -before[position, column])
        cnf.add_implied([pair], e.asks[position, column], which)
        agreed = same.astype(np.float32)
        if later is not None:
            shared = agreed @ later[1].T
            fits = (shared >= position) & (shared < later[1].sum(axis=1))
            for choices, partners, fitting in ((pair, later[0], fits), (later[0], pair, fits.T)):
                few = fitting.sum(axis=1) <= _MOST_PARTNERS
                choice, partner = np.nonzero(fitting[few])
                cnf.add_implied([choices[few]], partners[partner], choice)
        later = pair, agreed
