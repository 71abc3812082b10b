"""Algorithm 7's experts, for Squint under a known process.

The expert (I, J) has the prior 1 / (i (i+1) j (j+1)), where i numbers I, the labels that it is given at the
start, and j numbers J, the rounds in which it is corrected. The paper leaves the order of the I open. Here
the first is empty, and the others are each concept's labels in all rounds, which leave J nothing to do.

With I empty, an expert runs Algorithm 5 on labels of its own: the prediction outside J, and in J another
label that the class still allows, if there is one. With several, it is an expert for each, and they share
its prior.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dimcheck.clock import check_time
from dimcheck.online.baselines import split_rows
from dimcheck.online.process_rule import Anchor, ProcessRule
from dimcheck.tables.cells import Ints

Floats = NDArray[np.float64]
_MOST_SETS = 1024
_MOST_CELLS = 1 << 19


def prior_at(places: ArrayLike) -> Floats:
    """1 / (j (j+1)) for places j from 1."""
    j = np.asarray(places, np.float64)
    return 1 / (j * (j + 1))


def sets_in_order() -> Iterator[tuple[int, ...]]:
    """Every finite set of rounds, by |J| max J and then by |J|.

    >>> list(islice(sets_in_order(), 8))
    [(), (1,), (2,), (3,), (4,), (1, 2), (5,), (6,)]
    """
    yield ()
    for key in count(1):
        for size in range(1, key + 1):
            if not key % size:
                yield from (
                    (*others, key // size) for others in combinations(range(1, key // size), size - 1)
                )


class _Band(NamedTuple):
    """The experts with one history of labels: the concepts that agree, and their prior for each J."""

    rows: Ints
    priors: Floats


def prior_by_concept(rule: ProcessRule, sets: int | None = None) -> Floats:
    """For each concept, the prior of the experts that predict as it does.

    The first `sets` of the J take part. By default these are fewer on a larger table, since each costs up
    to one run of Algorithm 5.

    The whole sequence is read, but each round only divides a prior among concepts that have agreed until
    then. So the prior of a history, which is all that Squint's prediction uses, depends on no later
    instance.
    """
    H = rule.H
    sets = sets or min(max(1, _MOST_CELLS // (len(H) * len(H.instances))), _MOST_SETS)
    corrected: dict[int, list[int]] = {}
    for index, J in enumerate(islice(sets_in_order(), sets)):
        for number in J:
            corrected.setdefault(number - 1, []).append(index)
    prior = prior_at(np.arange(2, len(H) + 2))
    bands = {
        rule.first_anchor: [_Band(rule.first_anchor.rows, prior_at(1) * prior_at(np.arange(1, sets + 1)))]
    }
    seen = set()
    for position, column in enumerate(rule.columns):
        if column in seen:
            continue
        seen.add(column)
        in_J = np.zeros(sets, bool)
        in_J[corrected.get(position, [])] = True
        following: dict[Anchor, list[_Band]] = {}
        for anchor, here in bands.items():
            check_time()
            spaces = [split_rows(H, band.rows, column) for band in here]
            disputed = [space for space in spaces if len(space) > 1]
            choices = iter(rule.choose(anchor, position, disputed) if disputed else ())
            for band, space in zip(here, spaces):
                if not space:  # No concept is defined here, and the experts go on as the first does.
                    prior[band.rows[0]] += band.priors.sum()
                elif len(space) == 1:
                    following.setdefault(anchor, []).append(_Band(space[min(space)], band.priors))
                else:
                    choice = next(choices)
                    for code, rows in space.items():
                        priors = band.priors * (~in_J if code == choice.code else in_J / (len(space) - 1))
                        if priors.any():
                            after = choice.anchor_after(anchor, position, code, rows)
                            following.setdefault(after, []).append(_Band(rows, priors))
        bands = following
    for here in bands.values():
        for band in here:
            prior[band.rows[0]] += band.priors.sum()
    return prior
