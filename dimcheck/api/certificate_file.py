"""A certificate file, which gathers the bounds that any number of runs prove about one class."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from dimcheck.api.migration import in_current_format, is_retired, proved_again
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.errors import EngineDied, InputError, Rejected, Undecided
from dimcheck.runtime.deadline import grace, time_left, time_limit, time_share
from dimcheck.runtime.faults import crash_as_death
from dimcheck.runtime.files import PathLike
from dimcheck.runtime.outputs import Output
from dimcheck.structures.certificate import Certificate, with_support
from dimcheck.structures.claim import Claim, check

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass

_CONSTANT = re.compile(r"\b(\w{1,80}) = ([-\d/]{1,80})")
_GLANCE_SECONDS = 2.0
_GLANCE_SHARE = 0.25
_LAST_GLANCE_SECONDS = 0.3
# Quick checks come first. Checking a relation checks the proof that it rests on too.
_ORDER_OF_CHECKS = {"counting": 0, "witness": 1, "relation": 2}


def checked(H: ConceptClass | SymbolicClass, claims: Sequence[Claim], jobs: int = 1) -> list[Claim]:
    """The claims, once all are checked. One whose proof has a retired form gets a new proof first."""
    check_time()
    renewed = [proved_again(H, claim) if is_retired(claim) else claim for claim in claims]
    check(H, renewed, jobs)
    return renewed


def reading_hint(H: ConceptClass | SymbolicClass, certificate: Certificate) -> str:
    """How the class differs from the certificate's, as far as their summaries show."""
    now = H.summary()
    if (is_dual := "dual" in now) != ("dual" in certificate.reading):
        return f" (it was made {'without' if is_dual else 'with'} --dual)"
    there, here = (dict(_CONSTANT.findall(str(each.get("constants")))) for each in (certificate.reading, now))
    if other := [f"--set {name}={value}" for name, value in there.items() if here.get(name, value) != value]:
        return f" (it was made with other constants: give {' '.join(other[:8])})"
    changes = [
        f"{key.replace('_', ' '):.40} {json.dumps(then):.40} there and {json.dumps(now.get(key))} here"
        for key, then in certificate.reading.items()
        if now.get(key) != then
        and (key in now or not now.get("symbolic"))
        and key.replace(" ", "_").isidentifier()
    ]
    return f" ({', '.join(changes[:4])})" if changes else ""


class CertificateFile:
    """A claim leaves the file only if it fails its check, or if one that is known to hold implies it.

    A claim that there was no time to check stays in the file, and nothing is built on it.
    """

    def __init__(
        self, H: ConceptClass | SymbolicClass, path: PathLike, *inputs: object, jobs: int = 1
    ) -> None:
        self._H, self._jobs = H, jobs
        self._output = Output(path, "a certificate that dimcheck can read", Certificate.load, *inputs)
        self._sound: list[Claim] = []
        self._glanced_at: list[Claim] = []
        self._renewals: list[tuple[Claim, Claim]] = []
        self.rejected: list[Claim] = []
        """The claims in the file that failed their check."""
        self.written: Certificate | None = None
        """What the file held after the last `add`, if that succeeded."""
        self.at_first = self._claims_of(self._output.at_first)
        with time_share(_GLANCE_SHARE, _GLANCE_SECONDS):
            self._glance_at(self.at_first)

    @property
    def is_stream(self) -> bool:
        return self._output.is_stream

    def trust(self, claims: Iterable[Claim]) -> None:
        """For claims that are proved, or verified, in this run."""
        self._sound += [claim for claim in claims if claim not in self._sound]

    def verified(self, worth_the_time: Callable[[Claim], bool]) -> list[Claim]:
        """The claims to go on from: those that were quick to check, and those worth a longer check."""
        self._check(list(filter(worth_the_time, self.at_first)), self.at_first)
        return [claim for claim in map(self._renewed, self.at_first) if claim in self._sound]

    def add(self, certificate: Certificate) -> None:
        """Merges the certificate into the file. Its kind becomes the one that `verify` and `draw` assume."""
        self.written = None
        # Through JSON, so that its claims equal those that are read back.
        new = Certificate.from_json(certificate.to_json()).claims
        self.trust(new)
        with self._output.updating() as held:
            old = self._claims_of(held)
            with grace(_LAST_GLANCE_SECONDS), time_limit(_LAST_GLANCE_SECONDS):
                self._glance_at(old)
            # An old claim keeps its place, since later ones may rest on it.
            claims = [self._renewed(claim) for claim in old if claim not in self.rejected]
            claims += [claim for claim in new if claim not in claims]
            merged = replace(certificate, claims=_about(new[-1].kind, self._needed(claims)))
            if merged != held:
                merged.save(self._output.path)
        self.written = merged

    def _claims_of(self, held: Certificate | None) -> tuple[Claim, ...]:
        if held is None:
            return ()
        if (held := in_current_format(self._H, held)).class_hash != self._H.digest:
            raise self._output.refusal(f"is a certificate of another class{reading_hint(self._H, held)}")
        return held.claims

    def _renewed(self, claim: Claim) -> Claim:
        return next((new for old, new in self._renewals if old == claim), claim)

    def _glance_at(self, claims: Sequence[Claim]) -> None:
        if time_left():
            unseen = [claim for claim in claims if claim not in self._glanced_at]
            self._check(unseen, claims)
            self._glanced_at += unseen

    def _check(self, chosen: Sequence[Claim], claims: Sequence[Claim]) -> None:
        for claim in sorted(chosen, key=lambda claim: _ORDER_OF_CHECKS.get(claim.basis, 3)):
            if self._renewed(claim) in self._sound or claim in self.rejected:
                continue
            try:
                with suppress(Undecided, EngineDied), crash_as_death():
                    chain = list(map(self._renewed, with_support(claim, claims)))
                    renewed = checked(self._H, chain, self._jobs)
                    self._renewals += [(old, new) for old, new in zip(chain, renewed) if old is not new]
                    self.trust(renewed)
            except Rejected as error:
                if claim.definition != kind_named(claim.kind).fingerprint(claim.side, claim.value):
                    raise self._output.refusal(f"cannot be added to ({error})") from None
                # The hash leaves out names, so such a witness may be right about another file.
                if _has_witness_of_its_depth(claim):
                    raise self._output.refusal("has a witness that does not fit this class") from None
                self.rejected.append(claim)
            except InputError as error:
                raise self._output.refusal(f"has a proof that cannot be read ({error})") from None

    def _needed(self, claims: list[Claim]) -> list[Claim]:
        """The claims that no sound one outdoes, and those that they rest on. Of equals, the last stays."""
        sound = [(place, claim) for place, claim in enumerate(claims) if claim in self._sound]
        best = [
            claim
            for place, claim in enumerate(claims)
            if not any(
                _outdoes(other, claim)
                and (later > place or claim not in self._sound or not _outdoes(claim, other))
                for later, other in sound
                if later != place
            )
        ]
        needed = [step for claim in best for step in with_support(claim, claims)]
        return [claim for claim in claims if claim in needed]


def _has_witness_of_its_depth(claim: Claim) -> bool:
    sizes = () if claim.witness is None else (claim.witness.depth, len(getattr(claim.witness, "shape", ())))
    return claim.value in sizes


def _outdoes(claim: Claim, other: Claim) -> bool:
    """A witness is there to be looked at, so only a witness outdoes it."""
    is_same_sort = isinstance(claim.value, str) == isinstance(other.value, str)
    return claim.implies(other) and is_same_sort and (claim.witness is not None or other.witness is None)


def _about(kind: str, claims: list[Claim]) -> tuple[Claim, ...]:
    """The claims, ending with one of this kind, if need be "at least 0". Premises keep their place."""
    if claims[-1].kind == kind:
        return tuple(claims)
    premises = [step for claim in claims for step in with_support(claim, claims)[:-1]]
    own = [claim for claim in claims if claim.kind == kind and claim not in premises]
    moved = [claim for claim in own if claim.side == "at_least" or kind in RATE_KINDS] or own
    last = moved or [Claim.about(kind_named(kind), "at_least", 0, "counting")]
    return (*(claim for claim in claims if claim not in last), *last)
