"""What an adversary plays from on a symbolic class: a proved pattern cut to a number of rounds."""

from __future__ import annotations

from contextlib import suppress
from typing import cast

from dimcheck.checker.rates import RULE_OF_PATTERN, RULES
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
from dimcheck.trichotomy.embedding import Embedding, is_cube
from dimcheck.trichotomy.prover import Attempt, Prover

_SEARCH_SECONDS = 10.0
# Cubes force more than thresholds, and plain cubes have shorter words than those in trees.
_BEST_FIRST = (
    "infinite-cube",
    "finite-cubes",
    "indifferent-lcll-tree",
    "lcll-tree",
    "natural-thresholds",
    "dense-thresholds",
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

    def is_decisive(rule: str) -> bool:
        """Whether it gives a pattern, or shows that there is none to look for."""
        return rule == "bounded-trees" or bool(RULES[rule].infinite)

    def wanted(attempt: Attempt) -> bool:
        searching = not any(is_decisive(evidence["rule"]) for evidence in prover.proved)
        return attempt.is_hint or (searching and is_decisive(attempt.rule))

    with time_share(1 / 2, _SEARCH_SECONDS):
        prover.run(wanted)
    hints = [H.hint(evidence["hint"]) for evidence in prover.proved if "hint" in evidence]
    return min(hints, key=lambda hint: _BEST_FIRST.index(RULE_OF_PATTERN[hint.pattern.name]), default=None)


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
