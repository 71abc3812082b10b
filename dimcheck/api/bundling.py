"""A folder with which a referee checks a certificate, without dimcheck."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from dimcheck.api.certificates import Evidence, as_certificate, is_about_numbers, read_document, verify
from dimcheck.api.migration import in_current_format, is_retired
from dimcheck.api.sources import Source, as_class
from dimcheck.bundles.folder import blame, check_and_prune, code_lines, draft_of, write_check
from dimcheck.bundles.inputs import as_proved, class_inputs, definition_input
from dimcheck.bundles.readme import readme
from dimcheck.checker.clausal import proof_files
from dimcheck.checker.envelope import read_claim
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import OWN, kind_named
from dimcheck.errors import InputError, Rejected
from dimcheck.runtime import display
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.files import PathLike
from dimcheck.runtime.progress import report
from dimcheck.structures.certificate import Certificate, with_support
from dimcheck.structures.claim import Claim


class Bundle(NamedTuple):
    claims: list[str]
    proved_again: list[str]
    lines: int
    """Those of the code that a referee has to read."""

    def _repr_html_(self) -> str:
        return display.markup(self)


def bundle(
    H: Source,
    certificate: Evidence,
    output: PathLike,
    *,
    kind: str | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Bundle:
    """Writes the class, the certificate, their meaning and the checker to a folder, once that checks.

    With `kind`, only its claims go in, and those that they rest on. The folder must be new, empty, or an
    unchanged bundle. Raises Rejected if a claim fails.

    >>> import dimcheck
    >>> bundle("thresholds:n=3", dimcheck.certify("thresholds:n=3", "star"), "star").claims
    ['star >= 2', 'star <= 2']
    """
    with time_limit(timeout), draft_of(os.fspath(output)) as folder:
        certificate = read_document(certificate)
        source = as_class(H, is_about_numbers(certificate))
        proof = _chosen(source, in_current_format(source, as_certificate(source, certificate)), kind)
        if proof.class_hash != source.digest or any(map(is_retired, proof.claims)):
            proof = verify(source, proof, timeout=None)
        statements = [read_claim(claim.to_json()) for claim in proof.claims]
        own = [OWN[name] for name in proof.kinds if name in OWN]
        definitions = [definition_input(source, each, proof.claims, n) for n, each in enumerate(own, 1)]
        proof.save(folder / "certificate.json")
        by_clauses = [claim for claim in proof.claims if claim.basis == "lrat"]
        with suppress(Rejected, InputError):  # The check below then fails, and `verify` says why.
            for name, content in proof_files(as_proved(source, by_clauses), statements):
                (folder / name).write_bytes(content)
        report("running the bundle's check")
        for the_class in class_inputs(source, proof.claims):
            write_check(folder, the_class, definitions)
            if not (failure := check_and_prune(folder)):
                break
        if failure:
            verify(source, proof, timeout=None)
            raise blame(failure, definitions, "the certificate holds")
        code = code_lines(folder)
        (folder / "README.md").write_bytes(readme(source, proof.claims, code).encode())
    return Bundle(list(map(str, proof.claims)), list(map(str, proof.proved_again)), sum(code.values()))


def _chosen(H: Any, certificate: Certificate, kind: str | None) -> Certificate:
    name = kind and kind_named(kind).name
    wanted = [claim for claim in certificate.claims if name in (None, claim.kind)]
    if not wanted:
        raise Rejected(f"the certificate says nothing about {name}")
    needed = [step for claim in wanted for step in with_support(claim, certificate.claims)]
    claims = [_by_first_names(H, claim) for claim in certificate.claims if claim in needed]
    return replace(certificate, claims=tuple(claims))


def _by_first_names(H: Any, claim: Claim) -> Claim:
    """The bundle's table has each row once, and a witness may use the name of a repeated one."""
    if claim.witness is None or not isinstance(H, ConceptClass):
        return claim
    concepts = tuple(H.concepts[H.row_of[h]] if h in H.row_of else h for h in claim.witness.concepts)
    return replace(claim, witness=replace(claim.witness, concepts=concepts))
