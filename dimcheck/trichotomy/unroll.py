"""What an adversary plays from on a symbolic class: a proved pattern cut to a number of rounds."""

from __future__ import annotations

from contextlib import suppress
from typing import cast

from dimcheck.checker.formula_rules import BY_FORM
from dimcheck.checker.rates import RULES
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.dimensions import kind_named
from dimcheck.errors import InternalFault, Rejected, Undecided
from dimcheck.model.exact import Label
from dimcheck.model.formulas.hints import Hint
from dimcheck.runtime.deadline import time_share
from dimcheck.solvers.settings import Settings
from dimcheck.solvers.smt import decide
from dimcheck.structures.claim import Claim, check
from dimcheck.structures.witness import Tree
from dimcheck.trichotomy.attempts import Attempt
from dimcheck.trichotomy.embedding import Embedding, is_cube
from dimcheck.trichotomy.prover import Prover

_SEARCH_SECONDS = 10.0
_UNIVERSAL_SECONDS = 15.0
# Cubes force more than thresholds, and plain cubes have shorter words than those in trees.
_BEST_FIRST = (
    "infinite-cube",
    "finite-cubes",
    "indifferent-lcll-tree",
    "lcll-tree",
    "natural-thresholds",
    "dense-thresholds",
    "finite-thresholds",
)


def unrolled(H: SymbolicClass, rounds: int) -> Embedding | Tree:
    """At most `rounds` instances that force as many mistakes as can be proved: a pattern, whose leaves are
    never listed, or else a checked tree that z3 found.
    """
    if (hint := _strongest_pattern(H)) is None:
        return _found_tree(H, rounds)
    return Embedding(H, hint, (rounds,) if is_cube(hint) else (1,) * ((rounds + 1).bit_length() - 1))


def first_fork(H: SymbolicClass) -> Tree:
    """A checked tree of one fork, or of none if none is found."""
    found = unrolled(H, 1)
    return found if isinstance(found, Tree) else _checked(H, found.claim(kind_named("lcl"), 1))


def _strongest_pattern(H: SymbolicClass) -> Hint | None:
    prover = Prover(H)

    def hints() -> list[Hint]:
        """Learners are told a pattern's two labels, so they must be the same throughout."""
        found = [e for rule in _BEST_FIRST for e in prover.proved if e["rule"] == rule]
        return [H.hint(evidence["hint"]) for evidence in found if "labels" in evidence["hint"]]

    def wanted(attempt: Attempt) -> bool:
        """It may give a pattern, or show that there is none to look for."""
        if attempt.is_hint or attempt.rule in BY_FORM:
            return True
        is_found = any(evidence["rule"] in _BEST_FIRST for evidence in prover.proved)
        return (
            not is_found and attempt.rule in (*_BEST_FIRST, "bounded-trees") and prover.narrows(attempt.rule)
        )

    with time_share(1 / 2, _SEARCH_SECONDS):
        prover.run(wanted)
    return next(iter(hints()), None)


def _found_tree(H: SymbolicClass, rounds: int) -> Tree:
    # Even with no fork, there must be an instance to ask.
    h, x = H.some_concept, H.instance_space.name(H.instance_space.some_point())
    best = Tree((), (), (), (h,), order=(x,), rows=((cast(Label, H.label(h, x)),),))
    for kind in (kind_named("lcl"), kind_named("branching")):
        with suppress(Undecided), time_share(1 / 3, _SEARCH_SECONDS):
            while best.levels < rounds:
                claim = decide(H, kind, best.levels + 1, Settings("smt"))
                if not isinstance(claim.witness, Tree) or len(claim.witness.sequence) > rounds:
                    break
                best = _checked(H, claim)
    return best


def _checked(H: SymbolicClass, claim: Claim) -> Tree:
    try:
        check(H, [claim])
    except Rejected as error:
        raise InternalFault(f"an unrolled tree failed its check: {error}") from None
    return cast(Tree, claim.witness)


def endless_pattern(H: SymbolicClass) -> tuple[Hint | None, tuple[str, str]]:
    """The strongest pattern that is proved to hold an infinite indifferent tree; and the least and the
    greatest universal rate that are still possible.
    """
    prover = Prover(H)

    def wanted(attempt: Attempt) -> bool:
        """What is proved of the uniform rate saves attempts that could not succeed."""
        return len(set(prover.bounds("universal"))) > 1 and prover.narrows(attempt.rule)

    with time_share(1 / 2, _UNIVERSAL_SECONDS):
        prover.run(wanted)
    found = (e for rule in _BEST_FIRST for e in prover.proved if e["rule"] == rule)
    hints = (H.hint(e["hint"]) for e in found if "universal" in RULES[e["rule"]].settings)
    return next(hints, None), prover.bounds("universal")
