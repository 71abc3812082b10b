"""Classifying a finite class. Its rates are constant, so what informs is the curve on the way there."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.errors import InternalFault
from dimcheck.runtime.deadline import time_limit, time_share, why_stopped
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.claim import UNRECORDED, Claim
from dimcheck.structures.result import Result
from dimcheck.trichotomy.curve import Point, mistake_curve
from dimcheck.trichotomy.reasons import learnability, without_look_ahead
from dimcheck.trichotomy.result import Classification, Rate

_DEPTHS_SHARE = 0.6


@dataclass(frozen=True, kw_only=True)
class FiniteClassification(Classification):
    mistakes: tuple[Point, ...] = field(repr=False)
    """M(1), M(2), ..."""
    depths: dict[str, Result] = field(repr=False)
    """The five tree kinds, and `branching`."""

    @property
    def decided(self) -> bool:
        is_curve_exact = all(point.lower == point.upper for point in self.mistakes)
        return is_curve_exact and all(result.decided for result in self.depths.values())

    @property
    def linear_until(self) -> int | None:
        """The last T with M(T) = T, which is `lcl`; None if that is undecided."""
        return self.depths["lcl"].lower if self.depths["lcl"].decided else None

    @property
    def flat_from(self) -> int | None:
        """The first T with M(T) = `branching`; None if that is undecided."""
        top = self.depths["branching"].upper
        first = next((point for point in self.mistakes if point.upper == top), None)
        return 0 if top == 0 else first.rounds if first is not None and first.lower == top else None

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            "mistakes": [asdict(point) for point in self.mistakes],
            "linear_until": self.linear_until,
            "flat_from": self.flat_from,
            "results": [result.to_json(with_witness=False) for result in self.depths.values()],
        }


def classify_finite(H: ConceptClass, settings: Settings) -> FiniteClassification:
    ledger, kinds = Ledger(H, settings), [kind_named(name) for name in (*TREE_KINDS, "branching")]
    fault: InternalFault | None = None
    try:
        with time_share(_DEPTHS_SHARE):
            ledger.pursue([Goal(kind) for kind in kinds])
        mistakes = mistake_curve(ledger)
        ledger.pursue([Goal(kind) for kind in kinds])
    except InternalFault as error:
        with time_limit(None) as no_more_search:
            no_more_search.cancel()
            fault, mistakes = error, mistake_curve(ledger)
    depths = {kind.name: ledger.result(kind) for kind in kinds}
    best = [claim for kind in ledger.kinds for claim in ledger.best_claims(kind)]
    claims = [claim for claim in best if not _needs_unrecorded(ledger, claim)]
    is_curve_open = any(point.lower < point.upper for point in mistakes)
    obstacles = [result.obstacle for result in depths.values() if result.obstacle]
    obstacles += [str(fault or ledger.death or why_stopped())] * is_curve_open
    rates = [Claim(setting, "at_most", "constant", "counting") for setting in RATE_KINDS]
    top = depths["branching"].upper
    reason = f"the class is finite, and no sequence forces more than {top} mistake{'s' * (top != 1)}"
    return FiniteClassification(
        uniform=Rate("uniform", "constant", "constant", (reason,)),
        universal=Rate("universal", "constant", "constant", ("it is never above the uniform rate",)),
        infinite_littlestone_tree=False,
        infinite_lcll_tree=False,
        consequences=(
            *learnability("constant", "constant", labels=True, instances=True),
            without_look_ahead(False, "the class is finite"),
        ),
        certificate=Certificate(H.digest, H.summary(), (*_each_once(claims), *rates)),
        obstacle=obstacles[0] if obstacles else None,
        fault=fault or (ledger.death if obstacles else None),
        mistakes=mistakes,
        depths=depths,
    )


def _needs_unrecorded(ledger: Ledger, claim: Claim) -> bool:
    return any(needed.basis == UNRECORDED for needed in ledger.support(claim))


def _each_once(claims: list[Claim]) -> list[Claim]:
    return list({id(claim): claim for claim in claims}.values())
