"""The rule "structure/boxes": with k orders of the columns, no k + 1 columns are shattered, if each low
cell comes after all the high cells of its row in one of the orders. So a row is a box with k faces.

At each column of a shattered set, some row is low there and high at the others. That column is then the
set's last in one of the orders, and each order has only one last.
"""

from typing import Any

import numpy as np

from ...errors import Rejected
from ...model.fields import items
from ..envelope import Statement
from . import as_order, shape_refuted, sides


def check(H: Any, claim: Statement, earlier: object) -> None:
    if max(shape_refuted(H, claim)) <= len(orders := items(claim.evidence, "orders", list)):
        raise Rejected(f"{len(orders)} orders allow a larger value")
    small = np.min_scalar_type(len(H.instances))
    places = [(np.argsort(as_order(H, order)) + 1).astype(small) for order in orders]
    for low, high in sides(H, claim.evidence):
        for place in places:
            low &= place <= (high * place).max(axis=1, keepdims=True)
        if low.any():
            raise Rejected("a low cell comes before a high one in every order")
