"""Permutations of the concepts that carry every move to a move, and so change no state's gain."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from dimcheck.clock import check_time
from dimcheck.tables.cells import Ints

_MOST_SYMMETRIES = 384
_MOST_CELLS = 4096
_MOST_CONCEPTS = 128
_MOST_STEPS = 20_000


def symmetries(moves: Ints) -> Ints:
    """Some symmetries, a row each, the identity first. Any choice is sound; more merge more states.

    Concepts are placed in turn. A partial placement survives while the signed moves, cut down to the
    concepts placed, are the same multiset on both sides.
    """
    count = moves.shape[1]
    identity = list(range(count))
    if moves.size > _MOST_CELLS or count > _MOST_CONCEPTS:
        return np.array([identity])
    signed = np.concatenate([moves, moves.max(axis=1, keepdims=True) - moves]).T.tolist()
    numberings: list[dict[tuple[int, int], int]] = []
    targets, prefixes = [], [0] * len(signed[0])
    for scores_of_concept in signed:
        numbers: dict[tuple[int, int], int] = {}
        prefixes = [numbers.setdefault(pair, len(numbers)) for pair in zip(prefixes, scores_of_concept)]
        numberings.append(numbers)
        targets.append(sorted(prefixes))
    steps = iter(range(_MOST_STEPS))

    def extend(placed: list[int], prefixes: list[int]) -> Iterator[list[int]]:
        if (depth := len(placed)) == count:
            yield placed
            return
        check_time()
        for concept in identity:
            if concept not in placed and next(steps, None) is not None:
                longer = [numberings[depth].get(pair, -1) for pair in zip(prefixes, signed[concept])]
                if sorted(longer) == targets[depth]:
                    yield from extend([*placed, concept], longer)

    return np.array(list(islice(extend([], [0] * len(signed[0])), _MOST_SYMMETRIES)) or [identity])
