"""The rule "cases/alike": for a kind whose witnesses ask at most T instances, only the first T columns count.

While there are more, a witness leaves some column out. The evidence maps the table without that column onto
the table without its last, as a symmetry would. So some witness leaves the last column out.
"""

from importlib import import_module
from typing import Any

import numpy as np

from ...errors import Rejected
from ...model.fields import field, unpack
from ...model.table import Table
from ..envelope import Statement
from . import size_refuted
from .symmetries import label_count, row_set


def check(H: Any, claim: Statement, earlier: object) -> None:
    size_refuted(H, claim)
    codes, most, labels = H.codes, claim.kind.largest, label_count(H.codes)
    maps, rule = unpack(claim.evidence, "maps"), field(claim.evidence, "then", str)
    if rule not in ("blocks", "sequences", "subtrees") or not 0 < most < codes.shape[1]:
        raise Rejected("it needs more columns than a witness may ask, and then a rule for those")
    for width in range(codes.shape[1] - 1, most - 1, -1):
        if len(own := maps[: 4 * width**2 * labels]) < 4 * width**2 * labels:
            raise Rejected("a map is missing")
        rows, maps = row_set(codes[:, :width], labels), maps[len(own) :]
        for x, image in enumerate(np.frombuffer(own, "<i4").reshape(width, width, labels)):
            if row_set(np.delete(codes[:, : width + 1], x, axis=1), labels, image) != rows:
                raise Rejected(f"the first {width + 1} columns are not alike")
    first = Table(codes[:, :most], H.labels[:most], H.instances[:most], H.concepts)
    import_module(f".{rule}", __package__).check(first, claim, earlier)
