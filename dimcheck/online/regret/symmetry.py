"""Permutations of the concepts that carry every move to a move, and so change no state's gain."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np

from dimcheck.clock import check_time
from dimcheck.runtime.child import run_in_child
from dimcheck.solvers.symmetries import bliss
from dimcheck.solvers.symmetries.finding import may_have_few_orbits, search_time
from dimcheck.tables.cells import DenseCells, Ints

_MOST_SYMMETRIES = 384
_MOST_CELLS = 2**16


def _graph(signed: Ints) -> bliss.Graph:
    """The concepts, the moves of either sign, and between them a vertex for each score that is not 0."""
    (height, count), (moves, concepts) = signed.shape, np.nonzero(signed)
    scores = np.unique(signed[moves, concepts], return_inverse=True)[1]
    between = np.tile(count + height + np.arange(len(scores)), 2)
    ends = np.stack([np.append(concepts, count + moves), between], axis=1).astype(np.int32)
    return bliss.Graph([0] * count + [1] * height + (2 + scores).tolist(), ends.tobytes(), count)


def _generators(signed: Ints) -> Ints:
    """Those that igraph proposes, once they have been tried on the moves."""
    kept, moves = [], {move.tobytes() for move in signed}
    with search_time():
        for image in run_in_child(bliss.automorphisms, _graph(signed)):
            check_time()
            if {move.tobytes() for move in signed.take(image, axis=1)} == moves:
                kept.append(image)
    return np.array(kept, int).reshape(-1, signed.shape[1])


def symmetries(moves: Ints) -> Ints:
    """Some symmetries, a row each, the identity first. Any choice is sound; more merge more states."""
    found = [np.arange(count := moves.shape[1])]
    if moves.size > _MOST_CELLS or not find_spec("igraph"):
        return np.array(found)
    signed = np.unique(np.concatenate([moves, moves.max(axis=1, keepdims=True) - moves]), axis=0)
    ranks = np.unique(signed, return_inverse=True)[1].reshape(signed.shape)
    # Here the concepts are the columns, so this asks whether any two may be in one orbit.
    if may_have_few_orbits(DenseCells(ranks), count - 1):
        generators, seen = _generators(signed), {found[0].tobytes()}
        for each in found:
            for product in each[generators]:
                if len(found) < _MOST_SYMMETRIES and product.tobytes() not in seen:
                    seen.add(product.tobytes())
                    found.append(product)
    return np.array(found)
