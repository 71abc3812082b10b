"""Short vectors whose products have the table's signs. The columns' come from its singular vectors."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.model.fields import MAX_PROOF_BYTES, Document
from dimcheck.solvers.structure.bits import some_rows
from dimcheck.structures.claim import pack
from dimcheck.tables.cells import Ints, row_blocks

Floats = NDArray[np.floating[Any]]
_MOST_COLUMNS = 1024
_SAMPLE_ROWS = 128
_LEAST_SHARE = 0.45  # A halfspace has half of its weight or more in its linear part.
_LEAST_GAP = 1.5
_STEPS = 64
_RIDGE = 1e-6


def _signs(codes: Ints) -> Floats:
    signs: Floats = np.subtract(codes == 1, codes == 0, dtype=np.float32)
    return signs


def _whole(vectors: Floats) -> Floats:
    """The nearest directions in 16-bit integers."""
    scaled: Floats = vectors / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-30)
    return np.rint(scaled * (2**15 - 1))


def _separators(signs: Floats, points: Floats) -> Floats | None:
    """For each row, weights with its signs at the points. Newton's method, on the margins that fall short."""
    unit, rank = points / 2**15, points.shape[1]
    squares = (unit[:, :, None] * unit[:, None, :]).reshape(len(unit), -1)
    found, rows = np.zeros((len(signs), rank)), np.arange(len(signs))
    weights = signs @ np.linalg.pinv(unit).T
    for step in range(_STEPS):
        check_time()
        found[rows] = _whole(weights)
        is_wrong = (found[rows] @ points.T * signs < np.abs(signs)).any(axis=1)
        if not is_wrong.any():
            return found
        rows, signs, weights = rows[is_wrong], signs[is_wrong], weights[is_wrong]
        shortfall = np.maximum(np.abs(signs) - weights @ unit.T * signs, 0)
        curvature = ((shortfall > 0) @ squares).reshape(-1, rank, rank) + _RIDGE * np.eye(rank)
        change = np.linalg.solve(curvature, (shortfall * signs @ unit)[:, :, None])[:, :, 0]
        weights += change / (1 + step // 4 % 4)  # Full steps alone can go round in a circle.
    return None


def _rank(values: Floats, least: int, most: int) -> int | None:
    """After how many the squared singular values drop, if these have a large share of the sum."""
    values = np.maximum(values[::-1], 1e-6 * values.max() + 1e-9)
    gaps = values[least - 1 : most] / values[least : most + 1]
    rank = least + int(gaps.argmax())
    return rank if gaps.max() >= _LEAST_GAP and values[:rank].sum() >= _LEAST_SHARE * values.sum() else None


def find_vectors(H: ConceptClass, least: int, most: int) -> Document | None:
    """Their length is from `least` to `most`."""
    width, least = len(H.instances), max(least, 1)
    if not least <= most < width <= min(_MOST_COLUMNS, len(H) // 4):
        return None
    sample = _signs(some_rows(H.codes, _SAMPLE_ROWS))
    if not _rank(np.linalg.eigvalsh(sample @ sample.T), least, most):
        return None
    gram = np.zeros((width, width))
    for block in row_blocks(len(H), width):
        signs = _signs(H.codes[block])
        gram += signs.T @ signs
    values, vectors = np.linalg.eigh(gram)
    if not (rank := _rank(values, least, most)) or 2 * rank * (len(H) + width) > MAX_PROOF_BYTES:
        return None
    points, parts = _whole(vectors[:, -rank:]), []
    if _separators(sample, points) is None:
        return None
    for block in row_blocks(len(H), width):
        if (weights := _separators(_signs(H.codes[block]), points)) is None:
            return None
        parts.append(weights.astype("<i2"))
    return {"rank": rank, "vectors": pack(np.concatenate([*parts, points.astype("<i2")]).tobytes())}
