"""What an adversary plays from on a symbolic class: a proved pattern cut to a number of rounds."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from dimcheck.checker.rates import RULES
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, InternalFault, Rejected, Undecided
from dimcheck.model.exact import Label
from dimcheck.model.formulas.hints import Hint
from dimcheck.runtime.deadline import time_share
from dimcheck.solvers.settings import Settings
from dimcheck.solvers.smt import decide
from dimcheck.structures.claim import check_tree
from dimcheck.structures.witness import Tree, build_tree
from dimcheck.trichotomy.embedding import Embedding, Path, is_cube
from dimcheck.trichotomy.prover import Attempt, Prover

MOST_CUBE_FORKS = 12
MOST_THRESHOLD_FORKS = 8
_SEARCH_SECONDS = 10.0


@dataclass(frozen=True)
class Unrolled:
    """A sequence on which every path of `forks` bits is realised, with the bits asked in order.

    The concepts below a fork agree on every instance before the fork's turn. So until that turn an
    adversary may answer as any of them does, such as `concept(path)`.
    """

    sequence: tuple[str, ...]
    forks: int
    rule: str | None
    """The rule whose pattern this is; None for a tree that z3 found."""
    turn: Callable[[Path], int]
    """The index in `sequence` of the fork after a path of fewer than `forks` bits."""
    labels: Callable[[Path], tuple[Label, Label]]
    """The labels of that fork's edges 0 and 1."""
    concept: Callable[[Path], str]
    """The concept at the end of a path. A short path is continued with zeros."""


def unrolled(H: SymbolicClass, rounds: int) -> Unrolled:
    """At most `rounds` instances that force as many mistakes as can be proved. Leaves are never listed."""
    hint = _strongest_pattern(H, rounds)
    if hint is None:
        return _from_tree(_found_tree(H, rounds))
    embedding = _embedding(H, hint, rounds)
    forks, sequence = sum(embedding.shape), []
    for position in range(embedding.size):
        check_time()
        sequence.append(embedding.instance(position))
    return Unrolled(
        tuple(sequence),
        forks,
        hint.pattern.rule,
        embedding.position,
        lambda path: embedding.labels,
        lambda path: embedding.concept([*path, *[0] * (forks - len(path))]),
    )


def unrolled_tree(H: SymbolicClass, rounds: int) -> Tree:
    """The same as a checked tree, whose size is limited by MOST_CUBE_FORKS and MOST_THRESHOLD_FORKS."""
    hint = _strongest_pattern(H, rounds)
    if hint is None:
        return _found_tree(H, rounds)
    most, kind = (
        (MOST_CUBE_FORKS, "lcl")
        if is_cube(hint)
        else (2**MOST_THRESHOLD_FORKS - 1, "indifferent-littlestone")
    )
    return _checked(H, _embedding(H, hint, min(rounds, most)).tree(kind_named(kind)))


def _embedding(H: SymbolicClass, hint: Hint, rounds: int) -> Embedding:
    return Embedding(H, hint, (rounds,) if is_cube(hint) else (1,) * ((rounds + 1).bit_length() - 1))


def _strongest_pattern(H: SymbolicClass, rounds: int) -> Hint | None:
    if rounds < 1:
        raise InputError(f"rounds must be 1 or more, not {rounds}")
    prover = Prover(H)

    def wanted(attempt: Attempt) -> bool:
        # Rule A shows that there is no pattern to look for.
        searching = not any(evidence["rule"] not in "BCDE" for evidence in prover.proved)
        return attempt.is_hint or (searching and (attempt.rule == "A" or bool(RULES[attempt.rule].infinite)))

    with time_share(1 / 2, _SEARCH_SECONDS):
        prover.run(wanted)
    hints = [H.hint(evidence["hint"]) for evidence in prover.proved if "hint" in evidence]
    # Among cubes, those of H and I have the shortest words.
    return min(hints, key=lambda hint: "IHJKGF".index(hint.pattern.rule), default=None)


def _found_tree(H: SymbolicClass, rounds: int) -> Tree:
    best = build_tree(H, (), [], [H.some_concept], order=())
    for kind in (kind_named("lcl"), kind_named("branching")):
        with suppress(Undecided), time_share(1 / 3, _SEARCH_SECONDS):
            while best.levels < rounds:
                tree = decide(H, kind, best.levels + 1, Settings("smt")).witness
                if not isinstance(tree, Tree) or len(tree.sequence) > rounds:
                    break
                best = _checked(H, tree)
    return best


def _checked(H: SymbolicClass, tree: Tree) -> Tree:
    try:
        check_tree(H, tree)
    except Rejected as error:
        raise InternalFault(f"an unrolled tree failed its check: {error}") from None
    return tree


def _from_tree(tree: Tree) -> Unrolled:
    def vertex(path: Path) -> int:
        return int("".join(map(str, [1, *map(int, path)])), 2)

    return Unrolled(
        tree.sequence,
        tree.levels,
        None,
        lambda path: tree.sequence.index(tree.instance_at(vertex(path))),
        lambda path: (tree.label_into(2 * vertex(path)), tree.label_into(2 * vertex(path) + 1)),
        lambda path: tree.concepts[(vertex(path) << (tree.levels - len(path))) - len(tree.concepts)],
    )
