"""Release 0.1.0 rounded long decimals to floats, and so do the witnesses in its certificates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dimcheck.classes.table import ConceptClass
from dimcheck.model.exact import Label, is_long_decimal
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.witness import Row, ShatteredSet, Witness


def with_exact_labels(H: object, certificate: Certificate) -> Certificate:
    """The certificate with the class's own spelling of such labels. It is not yet checked."""
    if not isinstance(H, ConceptClass) or not any(is_long_decimal(y) for own in set(H.labels) for y in own):
        return certificate

    def exact(instances: Sequence[str], stated: Row) -> Row:
        columns = (H.labels[H.column_of[x]] if x in H.column_of else () for x in instances)
        return tuple(map(_among, columns, stated))

    def mended(witness: Witness) -> Witness:
        if isinstance(witness, ShatteredSet):
            return replace(witness, rows=tuple(exact(witness.instances, row) for row in witness.rows))
        asked = [witness.instance_at(vertex >> 1) for vertex in range(2, 2 << witness.levels)]
        rows = witness.rows and tuple(exact(witness.sequence, row) for row in witness.rows)
        return replace(witness, labels=exact(asked, witness.labels), rows=rows)

    claims = (c if c.witness is None else replace(c, witness=mended(c.witness)) for c in certificate.claims)
    return replace(certificate, claims=tuple(claims))


def _among(labels: Sequence[Label], stated: Label) -> Label:
    if stated in labels:
        return stated
    return next((y for y in labels if is_long_decimal(y) and float(y) == stated), stated)
