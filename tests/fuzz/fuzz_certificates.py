"""Alters real certificates, field by field or as text. Whatever verifies must be true by brute force."""

import json
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import dimcheck
from dimcheck.checker.formula_proofs import FORMULA_PROOFS
from dimcheck.checker.rules import RULES
from dimcheck.dimensions import BUILT_IN, kind_named
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.structures.certificate import parse_json

sys.path.insert(0, str(Path(__file__).parent.parent))
import brute

ENTRIES = "intervals:n=4", "noise:m=14,n=4,labels=3,seed=1", "noise:m=16,n=5,seed=1,holes=0.2"
KINDS = [name for name in BUILT_IN if ":" not in name and name not in RATE_KINDS]
KINDS += ["shape:2,1", "indifferent-shape:1,1", "mistakes:2", "fat:1/2"]
WORDS = [
    *KINDS,
    *RATE_KINDS,
    "infinite",
    "constant",
    "3/2",
    "drat",
    *{w: 0 for r in RULES | FORMULA_PROOFS for w in r.split("/")},
]
VALUES = [*range(-1, 6), *WORDS, "x0", "x1", "h0", "h3", None, True, 1.0, 2**70, [], {}]


@cache
def samples():
    classes = map(dimcheck.load, ENTRIES)
    return [
        (H, json.dumps(dimcheck.certify(H, kind, backend=backend).to_json()))
        for H in classes
        for kind in KINDS
        if brute.applies(H.rows(), kind)
        for backend in ["auto", *["sat"] * ("lrat" in kind_named(kind).rules)]
    ]


@cache
def true_depth(H, kind):
    return brute.depth(H.rows(), kind)


def places(node):
    for key in range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ():
        yield node, key
        yield from places(node[key])


def altered(text, data):
    if data[0] % 4 == 0:
        at = int.from_bytes(data[1:3]) % len(text)
        return parse_json(text[:at] + data[4:].decode("latin-1") + text[at + data[3] % 8 :])
    document = json.loads(text)
    for high, low, action, value in zip(*[iter(data[1:41])] * 4):
        if not (spots := list(places(document["claims"]))):
            break
        node, key = spots[(high << 8 | low) % len(spots)]
        other, other_key = spots[value * 7 % len(spots)]
        if action % 4 == 0:
            del node[key]
        else:
            node[key] = json.loads(
                json.dumps(other[other_key] if action % 4 == 1 else VALUES[value % len(VALUES)])
            )
    return document


def check(data: bytes) -> None:
    if len(data) < 5:
        return
    H, text = samples()[data[0] % len(samples())]
    with suppress(dimcheck.InputError, dimcheck.Rejected, dimcheck.Undecided):
        document = altered(text, data[1:])
        for claim in dimcheck.verify(H, document if isinstance(document, dict) else {}).claims:
            if claim.kind not in RATE_KINDS:
                assert brute.applies(H.rows(), claim.kind), claim
                depth = true_depth(H, claim.kind)
                assert claim.value <= depth if claim.side == "at_least" else claim.value >= depth, claim


if __name__ == "__main__":
    import atheris

    samples()
    atheris.instrument_all()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
