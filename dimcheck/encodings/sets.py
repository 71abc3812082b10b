"""CNF for shattered sets: `natarajan`, `graph` and `ds`."""

from __future__ import annotations

import numpy as np

from dimcheck.encodings.formula import Formula
from dimcheck.encodings.values import Decoder, Truth, Values, choose_concepts
from dimcheck.structures.witness import ShatteredSet, build_set


def encode_cube(formula: Formula, values: Values, size: int, two_labels: bool) -> Decoder:
    """Satisfiable exactly when `size` instances are Natarajan-shattered (`two_labels`) or graph-shattered.

    asks[position, column]   the set's instance at this position is this one
    f[position, label]       the label of f there, and likewise g for Natarajan
    has[leaf, value]         the leaf's concept has this value

    Leaf j follows f where its bit is 0. Where it is 1, it follows g, or has any label but f's.
    Neither definition depends on the order of the set, so the columns increase. f and g can trade
    labels at any one instance, so f has the earlier. Implied: half of the leaves share each such label.
    """
    labels, columns, holes = values.labels, values.column[values.labels], values.holes
    asks = formula.variables(size, values.width, meaning="asks[position, column]")
    formula.add_any(asks)
    formula.increasing(asks[:-1], asks[1:])
    sides = formula.variables(1 + two_labels, size, len(labels), meaning="[f or g, position, label]")
    for side in sides:
        formula.add_implied([asks], side, columns)
        formula.add(-side, asks[:, columns])
        formula.add(-side[:, values.frequency[labels] < 1 << (size - 1)])
    if two_labels:
        formula.increasing(sides[0], sides[1])
    has = formula.variables(1 << size, values.count, meaning="has[leaf, value]")
    for position in range(size):
        differs = (np.arange(len(has)) >> (size - 1 - position) & 1).astype(bool)
        formula.add(-sides[0, position], has[~differs][:, labels])
        if two_labels:
            formula.add(-sides[1, position], has[differs][:, labels])
        else:
            formula.add(-sides[0, position], -has[differs][:, labels])
            formula.add(-asks[position, values.column[holes]], -has[differs][:, holes])
    holds = choose_concepts(formula, values, has)

    def decode(truth: Truth) -> ShatteredSet:
        instances = values.instances(truth[asks].argmax(axis=1))
        return build_set(values.H, instances, values.concepts(truth[holds].argmax(axis=1)))

    return decode


def encode_pseudo_cube(formula: Formula, values: Values, size: int) -> Decoder:
    """Satisfiable exactly when `size` instances are DS-shattered.

    chosen[column]    the instance is in the set
    member[concept]   the concept is in the pseudo-cube
    linked[pair]      both concepts are members, and at most one chosen column tells them apart

    For each chosen column, a member is defined there and is linked to a concept that differs there.
    At least `size` columns are chosen, which is enough, as a pseudo-cube's projections are pseudo-cubes.
    """
    height, width, table = values.height, values.width, values.table
    formula.expect(height * (height - 1) // 2 * max(width // 2, 3))
    defined = values.code[table] >= 0
    one, other = np.triu_indices(height, 1)
    both = defined[one] & defined[other]
    apart = both & (table[one] != table[other])
    close = apart.any(axis=1) & ((both & ~apart).sum(axis=1) >= size - 1)
    one, other, apart = one[close], other[close], apart[close]

    member = formula.variables(height, meaning="member[concept]")
    linked = formula.variables(len(one), meaning="linked[pair of concepts]")
    chosen = formula.variables(width, meaning="chosen[column]")
    formula.at_least(chosen, size)
    formula.add_any(member)
    rows, columns = np.nonzero(~defined)
    formula.add(-member[rows], -chosen[columns])
    formula.add(-linked, member[one])
    formula.add(-linked, member[other])
    pair, column = np.nonzero(apart)
    cells = np.concatenate([one[pair] * width + column, other[pair] * width + column])
    formula.add_implied([np.repeat(member, width), np.tile(chosen, height)], np.tile(linked[pair], 2), cells)

    # seen[i]: a chosen column tells this entry's pair apart, at this entry's column or earlier.
    seen = formula.variables(len(pair))
    later = np.flatnonzero(pair[1:] == pair[:-1]) + 1
    formula.add(-chosen[column], seen)
    formula.add(-seen[later - 1], seen[later])
    formula.add(-linked[pair[later]], -seen[later - 1], -chosen[column[later]])

    def decode(truth: Truth) -> ShatteredSet:
        columns, rows = np.flatnonzero(truth[chosen])[:size], np.flatnonzero(truth[member])
        distinct = np.unique(table[np.ix_(rows, columns)], axis=0, return_index=True)[1]
        return build_set(values.H, values.instances(columns), values.concepts(rows[distinct]))

    return decode
