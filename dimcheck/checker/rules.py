"""The table of proof rules, and the check of each claim by the rule that it names."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from ..errors import InputError, Rejected
from ..model.fields import Document, malformed
from .envelope import Statement, read_claim

# By name, the file whose `check(H, claim, earlier)` applies it. The first two are in this file.
RULES = {
    **dict.fromkeys(("witness", "counting"), ""),
    "relation": "relation",
    # A dimension admits only those of the rest that it lists.
    "lrat": "clausal",
    "values": "game_values",
    "core": "hard_core",
    **{f"cases/{by}": f"cases.{by}" for by in ("blocks", "sequences", "splits", "peeling", "steps", "dual")},
    "cases/alike": "cases.alike",
    "cases/pairs": "cases.close_pairs",
    **{f"cases/{by}": f"cases.{by}" for by in ("subtrees", "cores")},
    "cases/cube-trees": "cases.cube_trees",
    **{f"structure/{by}": f"structure.{by}" for by in ("changes", "boxes", "signs", "factors")},
}


def check_claims(H: Any, claims: Iterable[Document]) -> list[Statement]:
    """Raises Rejected, naming the claim, unless all hold. Each may rest on those before it."""
    proved: list[Statement] = []
    for claim in map(read_claim, claims):
        try:
            if hasattr(H, "tabulated"):
                from .tabulated import check_in_either_form

                check_in_either_form(H, claim, proved, _check)
            else:
                _check(H, claim, proved)
        except Rejected as error:
            raise Rejected(f"the claim {claim} fails: {error}") from None
        proved.append(claim)
    return proved


def _check(H: Any, claim: Statement, earlier: list[Statement]) -> None:
    files = RULES if claim.rule in RULES else import_module(".formula_proofs", __package__).FORMULA_PROOFS
    if claim.rule not in files:
        raise malformed(f"there is no proof rule {claim.rule!r}")
    try:
        claim.kind.check_class(H)
    except InputError as error:
        raise Rejected(str(error)) from None
    listed = "cases/blocks" if claim.rule.startswith("structure/") else claim.rule  # They bound plain trees.
    if claim.rule == "witness":
        try:
            claim.kind.check_witness(H, claim.size(of_witness=True), claim.evidence)
        except KeyError as error:
            raise Rejected(f"the class has no instance or concept {error.args[0]!r}") from None
    elif claim.rule == "counting":
        if not claim.kind.follows_by_counting(H, claim.side, claim.value):
            raise Rejected("counting does not prove it")
    elif listed not in ("relation", "rule", *claim.kind.rules):
        raise Rejected(f"the rule {claim.rule} does not apply to {claim.kind.name}")
    elif listed in claim.kind.rules and claim.kind.follows_by_counting(H, claim.side, claim.value):
        raise Rejected("the proof is not of this bound, which counting alone settles")
    else:
        given = check_claims if claim.rule == "structure/factors" else earlier  # Its parts have claims too.
        import_module(f".{files[claim.rule]}", __package__).check(H, claim, given)
