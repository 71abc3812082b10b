"""Certificates of format 1. Their witnesses carry over, and their searches are run and checked again."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.errors import Rejected
from dimcheck.model.exact import Label, exact_value, is_long_decimal
from dimcheck.model.pattern import Pattern
from dimcheck.runtime.progress import report
from dimcheck.solvers.choice import decide
from dimcheck.solvers.settings import Settings
from dimcheck.structures.certificate import VERSION, Certificate
from dimcheck.structures.claim import Claim
from dimcheck.structures.witness import Row, ShatteredSet, Tree, Witness
from dimcheck.tables.cells import SparseCells


def in_current_format(H: Any, certificate: Certificate) -> Certificate:
    """One of this class gets today's hash, and the class's own spelling of its labels. It is not checked."""
    if certificate.version == VERSION:
        return certificate
    if not isinstance(H, ConceptClass):
        return replace(certificate, version=VERSION)
    if certificate.class_hash != _first_hash(H):
        return replace(certificate, class_hash=f"format 1, {certificate.class_hash}")
    claims = [replace(c, witness=c.witness and _with_exact_labels(H, c.witness)) for c in certificate.claims]
    return replace(certificate, version=VERSION, class_hash=H.digest, claims=tuple(claims))


def is_retired(claim: Claim) -> bool:
    """Whether its proof has a form that the checker no longer reads."""
    return claim.basis == "drat" or (claim.basis == "cases" and claim.evidence.get("version") == 1)


def proved_again(H: Any, claim: Claim) -> Claim:
    """The same bound with a proof in today's form, not yet checked."""
    kind = kind_named(claim.kind)
    is_plausible = isinstance(H, ConceptClass) and isinstance(kind, Pattern) and claim.side == "at_most"
    if not is_plausible or not isinstance(claim.value, int) or claim.value >= kind.counting_bound(H):
        raise Rejected(f"the claim {claim} fails: no search proves such a bound")
    kind.check_class(H)
    report(f"proving {claim} again")
    fresh = decide(H, kind, claim.value + 1, Settings(prove=True))
    if fresh.witness is not None:
        raise Rejected(f"the claim {claim} fails: there is a witness of {fresh}")
    return fresh


def _first_hash(H: ConceptClass) -> str:
    """It covered each label's rank in its column: numbers in order, long decimals among them, then text."""
    if isinstance(H.cells, SparseCells):
        data = b"sparse" + H.cells.starts.astype("<i8").tobytes() + H.cells.members.astype("<i4").tobytes()
    else:
        codes = H.codes.astype(H.codes.dtype.newbyteorder("<"))
        for x, labels in enumerate(H.labels):
            if any(map(is_long_decimal, labels)):
                numbers = [y for y in labels if not isinstance(y, str) or is_long_decimal(y)]
                ordered = dict.fromkeys([*sorted(numbers, key=lambda y: exact_value(y) or 0), *labels])
                rank = {label: index for index, label in enumerate(ordered)}
                codes[:, x] = np.array([*map(rank.get, labels), -1])[codes[:, x]]
        data = b"dense" + codes.tobytes()
    return "sha256:" + hashlib.sha256("{} {} ".format(*H.cells.shape).encode() + data).hexdigest()


def _with_exact_labels(H: ConceptClass, witness: Witness) -> Witness:
    """Release 0.1.0 rounded long decimals to floats, and so do its witnesses."""

    def exact(instances: Sequence[str], stated: Row) -> Row:
        columns = (H.labels[H.column_of[x]] if x in H.column_of else () for x in instances)
        return tuple(map(_among, columns, stated))

    if isinstance(witness, Tree):
        asked = [witness.instance_at(vertex >> 1) for vertex in range(2, 2 << witness.levels)]
        rows = witness.rows and tuple(exact(witness.sequence, row) for row in witness.rows)
        return replace(witness, labels=exact(asked, witness.labels), rows=rows)
    if isinstance(witness, ShatteredSet):
        return replace(witness, rows=tuple(exact(witness.instances, row) for row in witness.rows))
    return witness


def _among(labels: Sequence[Label], stated: Label) -> Label:
    if not isinstance(stated, int | float) or stated in labels:
        return stated
    return next((y for y in labels if is_long_decimal(y) and float(y) == stated), stated)
