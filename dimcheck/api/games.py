"""Learners against adversaries, and the weights that guide them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from dimcheck.api.sources import Source, as_class
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.online import contests
from dimcheck.online.adversaries import ADVERSARIES
from dimcheck.online.learners import LearnerSource, is_built_in, make_learner, name_of
from dimcheck.online.match import run_match
from dimcheck.online.plans import SEARCH_SECONDS
from dimcheck.online.processes import Process
from dimcheck.online.transcript import Play, Unrealisable, Weights
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.files import PathLike
from dimcheck.structures.subsequences import Family, NodeWeights
from dimcheck.structures.trie import Trie
from dimcheck.structures.witness import Tree
from dimcheck.tables.labels import as_label

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass
    from dimcheck.structures.certificate import Certificate

MAX_ROUNDS = 100_000


def play(
    H: Source,
    learner: LearnerSource | Iterable[LearnerSource] = "rank",
    adversary: str | None = None,
    *,
    universal: bool = False,
    rounds: int | None = None,
    seed: int = 0,
    tree: Tree | Certificate | PathLike | None = None,
    sequence: PathLike | Iterable[tuple[Any, Any]] | None = None,
    process: Process | PathLike | None = None,
    target: str | int | None = None,
    noise: float = 0.0,
    search_time: float = SEARCH_SECONDS,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Play:
    """Plays a learner, or each of a list, against an adversary or a labelled sequence.

    adversary: forcing (the default), walk, coin, alternating or random.
    universal: play the first rounds of one infinite sequence, against walk (the default), forcing or a
        target. Otherwise the game is the uniform one, whose sequence is chosen for the number of rounds.
    tree: what the adversary plays from; by default the tree that forces the most, of those that are found
        in `search_time` seconds (0 is no limit).
    sequence: pairs of an instance and its label, or a file of them, in place of an adversary.
    process: the law of the instances, which `process` and `squint` are then told in place of the sequence.
    target, noise: the concept that labels for `random`, and the probability of another label.

    A match that runs out of time says so in `stopped`. Raises Unrealisable, which carries the play, if a
    learner needs a concept to fit the labels and none does.

    >>> play("thresholds:n=15", "rank", "forcing").mistakes
    4
    """
    sources: list[Any] = list(learner) if isinstance(learner, list | tuple) else [learner]
    if universal:
        name = _universal_adversary(
            adversary, target, tree=tree, sequence=sequence, process=process, noise=noise or None
        )
    else:
        name = _adversary_asked(
            adversary, sequence, tree, process is not None, target is not None or noise != 0
        )
    if not sources:
        raise InputError("give at least one learner")
    if rounds is not None and not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"rounds must be from 1 to {MAX_ROUNDS:,}, not {rounds}")
    if not search_time >= 0:
        raise InputError(f"the search time must be 0 or more seconds, not {search_time}")
    with time_limit(timeout):
        C = as_class(H)
        if sequence is None and tree is None and process in (None, "independent", "markov"):
            C, target = _as_table(C, target)
        # Users' learners are made before the work, so that a slip in a name costs no time.
        made = [source if is_built_in(source) else make_learner(source) for source in sources]
        law = None if process is None else contests.as_process(C, process)
        if universal:
            from dimcheck.online.universal import universal_contest

            contest = universal_contest(C, rounds, name == "forcing", target, seed)
        elif sequence is not None:
            contest = contests.scripted(C, sequence, rounds, law)
        elif name == "random":
            contest = contests.drawn(C, rounds, law, target, noise, seed)
        else:
            set_up = contests.descending if name in ("forcing", "walk") else contests.repeating
            contest = set_up(
                C, _verified_tree(C, tree), rounds, name in ("forcing", "coin"), seed, search_time
            )
        played = {}
        # The learners that can use up all the time go last.
        for index in sorted(range(len(sources)), key=lambda index: made[index] in ("soa", "minimax")):
            player = make_learner(made[index], seed, contest.law, look_ahead=law is None)
            played[index] = run_match(
                player, name_of(sources[index]), contest.stages, contest.adversary, seed
            )
    matches = tuple(played[index] for index in range(len(sources)))
    result = Play(
        contest.description, contest.adversary.sequence, matches, "universal" if universal else "uniform"
    )
    if fault := next((match.fault for match in matches if match.fault), None):
        fault.result = result
        raise fault
    for match in matches:
        if match.unrealisable:
            raise Unrealisable(str(match.stopped), result)
    return result


def _as_table(H: ConceptClass | SymbolicClass, target: Any) -> tuple[ConceptClass | SymbolicClass, Any]:
    """A formula's table if it has one, and the target by the name that it has there."""
    if isinstance(H, ConceptClass) or (table := H.stand_in()) is None:
        return H, target
    space = H.concept_space
    return table, None if target is None else table.concepts[table.row_of[space.name(space.point(target))]]


def _universal_adversary(adversary: str | None, target: object, **others: object) -> str:
    if given := [name for name, value in others.items() if value is not None]:
        raise InputError(f"--universal picks its own sequence, so it goes with no --{given[0]}")
    if target is not None and adversary is not None:
        raise InputError("--target gives the labels, so with --universal it goes with no --adversary")
    if (name := str(adversary or "walk").lower()) not in ("walk", "forcing"):
        raise InputError(f"with --universal the adversary is walk or forcing, not {adversary!r}")
    return name


def _adversary_asked(
    adversary: str | None, sequence: object, tree: object, has_law: bool, has_target: bool
) -> str:
    if sequence is not None:
        if adversary is not None or tree is not None or has_target:
            raise InputError(
                "--sequence gives the labels, so it goes with no --adversary, --tree, --target or --noise"
            )
        return "sequence"
    name = str(adversary or ("random" if has_law or has_target else "forcing")).lower()
    if name not in ADVERSARIES:
        raise InputError(f"unknown adversary {adversary!r}; use {', '.join(ADVERSARIES)}")
    if name == "random" and tree is not None:
        raise InputError("the adversary random takes no --tree")
    if name != "random" and (has_law or has_target):
        raise InputError(f"--process, --target and --noise go with the adversary random, not {name}")
    return name


def _verified_tree(H: Any, source: Tree | Certificate | PathLike | None) -> Tree | None:
    """The tree itself, or of a certificate's trees the deepest that can be played as it stands."""
    if source is None:
        return None
    if isinstance(source, Tree):
        from dimcheck.structures.claim import check_tree

        check_tree(H, source)
        return source
    from dimcheck.api.certificates import witnessed

    trees = [claim.witness for claim in witnessed(H, source) if isinstance(claim.witness, Tree)]
    if not trees:
        raise InputError("the certificate holds no tree; certify branching, lcl or an indifferent kind")
    return max(
        trees, key=lambda tree: (tree.levels * (tree.rows is not None or len(tree.shape) == 1), tree.levels)
    )


def weights(
    H: Source,
    sequence: Iterable[Any],
    history: Iterable[Any] = (),
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Weights:
    """The shattered subsequences of a sequence of instances, and its exact weights, after the labels so far.

    The weight is the sum of 1 / max(S)^(d+1) over the non-empty shattered S, with positions counted from 1.

    >>> found = weights("thresholds:n=3", ["x1", "x0", "x2"])
    >>> found.shattered, found.weight
    (((), (1,), (2,), (3,)), Fraction(49, 36))
    >>> found.labels
    {0: Fraction(1, 9), 1: Fraction(1, 4)}
    """
    with time_limit(timeout):
        C = as_class(H)
        names = [
            contests.instance_name(C, x) for x in ([sequence] if isinstance(sequence, str) else sequence)
        ]
        table = contests.table_on(C, names)
        columns, labels = [table.column_of[name] for name in names], list(history)
        if len(labels) > len(columns):
            raise InputError(
                f"the history has {len(labels)} labels, and the sequence {len(columns)} instances"
            )
        trie = Trie.of(table, columns)
        if not trie.leaf_count:
            raise InputError("no concept is defined on the whole sequence")

        def options(node: int, position: int) -> dict[Any, int]:
            found = trie.options(node, position) if position < len(columns) else {}
            return {table.labels[columns[position]][code]: child for code, child in found.items()}

        node = trie.root
        for position, label in enumerate(labels):
            if as_label(label) not in (following := options(node, position)):
                raise InputError(f"no concept agrees with the history up to round {position + 1}")
            node = following[as_label(label)]
        weigh = NodeWeights(trie)
        return Weights(
            weigh.d,
            trie.ranks[node],
            weigh.exact(node),
            {label: weigh.exact(child) for label, child in options(node, len(labels)).items()},
            tuple(tuple(position + 1 for position in found) for found in Family(trie, node).sets()),
        )
