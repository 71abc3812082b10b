"""A symmetry permutes the columns, renames the labels of each, and takes every row to a row. So it takes
witnesses to witnesses. It is written as the image of each value, where a value is column * labels + code.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...clock import check_time
from ...errors import Rejected, Undecided
from ...model.fields import Document, unpack
from ...model.table import as_bits
from . import pairs


def label_count(codes: Any) -> int:
    return int(codes.max(initial=1)) + 1


def row_set(codes: Any, labels: int, image: Any = None) -> bytes:
    """The different rows, in order, once the values have moved. `image` has a line for each column."""
    values = np.arange(codes.shape[1] * labels)
    image = values.reshape(-1, labels) if image is None else image
    if (np.sort(image, None) != values).any() or np.ptp(image // labels, axis=1).any():
        raise Rejected("a symmetry must permute the columns, and the labels of each")
    in_word = 63 // (bits := labels.bit_length())
    words = np.zeros((codes.shape[1] // in_word + 1, len(codes)), np.int64)
    for column, moved in zip(codes.T, image.astype(np.int64)):
        check_time()
        word, place = divmod(moved[0] // labels, in_word)
        words[word] |= (np.append(moved % labels + 1, 0) << bits * place).take(column)  # Undefined is 0.
    words = words.T[np.lexsort(words)]
    return bytes(words[np.append(True, (words[1:] != words[:-1]).any(axis=1))].tobytes())


def read_symmetries(codes: Any, evidence: Document) -> Any:
    """By symmetry, column and code, the image. The first is the identity. Then come `symmetries`, which are
    tried on the table. Each of the `quotients` is a pair a, b of earlier ones: it does b, and then undoes a.
    """
    shape, quotients = (codes.shape[1], label_count(codes)), pairs(evidence, "quotients")
    data, size = unpack(evidence, "symmetries"), shape[0] * shape[1]
    if not codes.size or len(data) % (4 * size):
        raise Rejected("a symmetry must give the image of every value")
    if len(quotients) * size > 2**27:
        raise Undecided("there are too many symmetries to keep")
    known = [np.arange(size, dtype=np.int32), *np.frombuffer(data, "<i4").reshape(-1, size)]
    rows = row_set(codes := np.asfortranarray(codes), shape[1])
    if any(row_set(codes, shape[1], image.reshape(shape)) != rows for image in known[1:]):
        raise Rejected("a permutation is not a symmetry of the class")
    for a, b in zip(quotients[::2], quotients[1::2]):
        check_time()
        if max(a, b) >= len(known):
            raise Rejected("a quotient must be of earlier symmetries")
        known.append(np.argsort(known[a]).astype(np.int32)[known[b]])
    return np.reshape(known, (-1, *shape))


def orbits(moves: Any) -> Any:
    """For each point, the least one that some permutations, a line each, can take it to."""
    least = np.arange(moves.shape[1])
    while ((lower := np.vstack([least[least], least[moves]]).min(axis=0)) != least).any():
        least = lower
    return least


class Leaders(NamedTuple):
    """Where the order of the columns matters. A symmetry that fixes the columns so far takes a witness that
    goes on with x to one that goes on with x's image. So only the least column of each orbit needs a case.
    Below a fork of a plain tree, the symmetry must fix the labels too, so that it keeps the version space.
    """

    columns: int
    after: Callable[[int], Any]
    """Those for the next case, below this column; None if no symmetry is left."""


def first_leaders(codes: Any, evidence: Document, fix_labels: bool) -> Leaders | None:
    known, chosen = read_symmetries(codes, evidence), np.array(pairs(evidence, "fixers"))
    if chosen.max(initial=0) >= len(known):
        raise Rejected("a symmetry does not exist")
    moves, columns = known[chosen, :, 0] // known.shape[2], np.arange(known.shape[1])
    stays = (known[chosen] == known[0]).all(axis=2) if fix_labels else moves == columns
    fixing = dict(enumerate(map(as_bits, stays.T)))

    @cache
    def under(symmetries: int) -> Leaders | None:
        check_time()
        left = np.frombuffer(symmetries.to_bytes(len(moves) // 8 + 1, "little"), np.uint8)
        is_least = orbits(moves[np.flatnonzero(np.unpackbits(left, bitorder="little"))]) == columns
        if is_least.all():
            return None
        return Leaders(as_bits(is_least), lambda x: under(symmetries & fixing[x]))

    return under(2 ** len(moves) - 1)
