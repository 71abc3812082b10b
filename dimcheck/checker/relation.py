"""The rule "relation": an upper bound follows from an earlier one, on the kind that the evidence names."""

from collections.abc import Sequence
from typing import Any

from ..dimensions.relations import implied_bound
from ..errors import Rejected
from ..model.fields import field
from .envelope import Statement


def check(H: Any, claim: Statement, earlier: Sequence[Statement]) -> None:
    source = field(claim.evidence, "from", str)
    for other in earlier if claim.side == "at_most" and isinstance(claim.value, int) else ():
        if (other.kind.name, other.side) == (source, "at_most") and isinstance(other.value, int):
            implied = implied_bound(H, claim.kind, other.kind, other.value)
            if implied is not None and implied <= int(claim.value):
                return
    raise Rejected(f"it does not follow from the earlier claims about {source}")
