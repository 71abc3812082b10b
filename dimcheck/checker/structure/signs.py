"""The rule "structure/signs": if each row and column has a vector of r numbers, and a cell has the code 1
just where their product is positive, then no r + 1 columns are shattered.

Some combination of their r + 1 vectors is 0, and has a positive coefficient. Take the row with the code 1
just at the columns with a positive coefficient. Its product with the combination is positive, and so not 0.
"""

from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.fields import field, malformed, unpack
from ..envelope import Statement
from . import shape_refuted


def check(H: Any, claim: Statement, earlier: object) -> None:
    if not 0 < (rank := field(claim.evidence, "rank", int)) < max(shape_refuted(H, claim)):
        raise Rejected(f"vectors of {rank} numbers do not prove it")
    vectors = unpack(claim.evidence, "vectors")
    if len(vectors) != 2 * rank * (len(H) + len(H.instances)):
        raise malformed("'vectors' must hold one for each row, and then for each column")
    rows, columns = np.split(np.frombuffer(vectors, "<i2").reshape(-1, rank), [len(H)])
    step = 1 + 2**18 // len(columns)
    for start in range(0, len(H), step):
        check_time()
        products = rows[start : start + step].astype(np.int64) @ columns.T
        if (H.codes[start : start + step] == (products <= 0)).any():
            raise Rejected("a product has the wrong sign")
