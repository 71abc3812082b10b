"""The universal game: one infinite sequence, whose first rounds do not depend on how many are played."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import count, cycle, islice
from typing import Any

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import InputError, InternalFault
from dimcheck.model.exact import Label
from dimcheck.online.adversaries import Chances, ScriptedAdversary, least_likely
from dimcheck.online.contests import Contest
from dimcheck.online.endless_trees import EndlessTree, tree_in
from dimcheck.online.enumeration import listing
from dimcheck.online.lookahead import Doubling
from dimcheck.online.protocol import Bound
from dimcheck.online.stages import Briefing, Fitting, Stage
from dimcheck.online.symbolic_stages import BLOCK
from dimcheck.online.version_spaces import VersionSpaces
from dimcheck.runtime.progress import report
from dimcheck.solvers.formulas.samples import sample_points
from dimcheck.solvers.formulas.shattering import is_linear_on_fixed_points
from dimcheck.tables.cells import UNDEFINED
from dimcheck.tables.point_names import as_tuple

DEFAULT_ROUNDS = 1000
_SPARE_CONCEPTS = 8
_TRIED_TARGETS = 64
_MOST_UNDEFINED_IN_A_ROW = 100_000

Instances = Callable[[int], str]
"""The name of the instance at a position."""


class _Chooser:
    """Among the labels that are possible, `forcing` takes the one that is predicted least, and `walk` any."""

    def __init__(self, instance: Instances, rounds: int, forcing: bool, seed: int, origin: str) -> None:
        self.sequence, self._forcing, self._seed = tuple(map(instance, range(rounds))), forcing, seed
        self.description = f"{'forcing' if forcing else 'walk'}, {origin}"

    def _start(self) -> None:
        self._random, self._labels = random.Random(f"walk {self._seed}"), list[Label]()

    def _choice(self, labels: Sequence[Label], chances: Chances) -> int:
        return least_likely(labels, chances) if self._forcing else self._random.randrange(len(labels))


class TreeWalker(_Chooser):
    """Ends each match by evaluating the formula: one concept must give every label that was revealed."""

    def __init__(self, tree: EndlessTree, instance: Instances, rounds: int, forcing: bool, seed: int) -> None:
        super().__init__(instance, rounds, forcing, seed, f"through {tree.origin}")
        self._tree = tree

    def reveal(self, position: int, chances: Chances) -> Label:
        tree = self._tree
        if not position:
            self._start()
            self._path = ""
        if tree.is_fork(self._path, position):
            self._path += str(self._choice([tree.label(self._path + bit, position) for bit in "01"], chances))
        self._labels.append(tree.label(self._path, position))
        positions = range(position + 1) if position + 1 == len(self.sequence) else ()
        if any(tree.label(self._path, at, position) != self._labels[at] for at in positions):
            raise InternalFault("the pattern's concept does not give the labels that were revealed")
        return self._labels[-1]

    def guarantee(self, deterministic: bool) -> Bound:
        if not self._forcing:
            forks, reason = self._tree.sure_forks(self._path, len(self.sequence))
            return Bound("average mistakes", forks / 2, f"{reason}; one run may have fewer")
        if deterministic:
            return Bound("mistakes", len(self._path), "one at every fork that the path met")
        return Bound("expected mistakes", len(self._path) / 2, "half of one at every fork that the path met")


class LimitOfConcepts(_Chooser):
    """Any labels of which each prefix is some concept's. It looks for those where the learners do."""

    def __init__(
        self, spaces: VersionSpaces, instance: Instances, rounds: int, forcing: bool, seed: int
    ) -> None:
        super().__init__(instance, rounds, forcing, seed, "along a limit of concepts")
        self._H, self._lookahead, self._drawn = spaces.H, Doubling(spaces, instance, rounds), list[str]()
        if isinstance(H := spaces.H, SymbolicClass) and spaces.most_surprises:
            # A table has only one of the endless labels, so a few more concepts offer others.
            points = sample_points(H.concept_space, _SPARE_CONCEPTS, 8, (), random.Random(seed))
            self._drawn = list(map(H.concept_space.name, points))

    def reveal(self, position: int, chances: Chances) -> Label:
        if not position:
            self._start()
            self._stages, self._end, self._spare = self._lookahead.stages(self._labels), 0, self._drawn
        if position == self._end:
            stage, rounds = next(self._stages)
            self._fitting, self._end = Fitting(stage.H), position + rounds
        instance = self.sequence[position]
        spare: dict[str, Any] = {h: self._H.label(h, instance) for h in self._spare}
        labels = list(dict.fromkeys([*self._fitting.labels(instance), *spare.values()]))
        self._labels.append(label := labels[self._choice(labels, chances) if labels[1:] else 0])
        self._spare = [h for h in spare if spare[h] == label]
        if not self._fitting.observe(instance, label):
            self._end = position + 1
        return label

    def guarantee(self, deterministic: bool) -> None:
        return None


class TreeAlone(Doubling):
    """Tells only what the tree allows. In a cube the past says nothing, so blocks lose nothing."""

    def __init__(self, spaces: VersionSpaces, tree: EndlessTree, instance: Instances, rounds: int) -> None:
        super().__init__(spaces, instance, rounds)
        self._tree = tree

    @property
    def note(self) -> str:
        sight = f"learners see {BLOCK} instances at a time" if self._tree.is_cube else super().note
        return f"{sight}; they are told only the tree's concepts, and get no bound"

    def _ways(self, path: str, position: int) -> list[tuple[str, Label]]:
        """Each way on from a path at a position, with its label."""
        paths = [path + "0", path + "1"] if self._tree.is_fork(path, position) else [path]
        return [(each, self._tree.label(each, position)) for each in paths]

    def stages(self, labels: Sequence[Label]) -> Iterator[tuple[Stage, int]]:
        path = ""
        while (start := len(labels)) < self._rounds:
            end, seen = (start + BLOCK,) * 2 if self._tree.is_cube else self.horizon(start)
            rows: dict[str, tuple[Label, ...]] = {path: ()}
            for position in range(start, seen):
                check_time()
                rows = {on: (*row, y) for at, row in rows.items() for on, y in self._ways(at, position)}
            sequence = tuple(map(self._instance, range(start, seen)))
            table = ConceptClass(list(rows.values()), sequence, as_labels=True)
            yield (
                Stage(table.with_values(self._spaces.H.instance_value), sequence, False),
                min(end, self._rounds) - start,
            )
            for position in range(start, len(labels)):
                path = next(on for on, y in self._ways(path, position) if y == labels[position])


def _by_position(names: Iterator[str]) -> Instances:
    known: list[str] = []

    def instance(position: int) -> str:
        known.extend(islice(names, max(0, position + 1 - len(known))))
        return known[position]

    return instance


def _where_defined(H: ConceptClass | SymbolicClass, target: Any, names: Iterator[str]) -> Iterator[str]:
    while True:
        defined = (x for x in islice(names, _MOST_UNDEFINED_IN_A_ROW) if H.label(target, x) is not None)
        if (instance := next(defined, None)) is None:
            raise InputError(
                f"the concept {target!r} is undefined at {_MOST_UNDEFINED_IN_A_ROW:,} instances in a row; "
                "give a --target that is defined again and again"
            )
        yield instance


def _usual_target(H: ConceptClass | SymbolicClass, instances: Sequence[str]) -> str:
    """Of some concepts, the first of those that are defined at the most of these instances."""
    if isinstance(H, ConceptClass):
        return H.concepts[int((H.codes != UNDEFINED).sum(axis=1).argmax())]
    drawn = sample_points(H.concept_space, _TRIED_TARGETS, 2**20, (), random.Random(0))
    concepts = [H.some_concept, *map(H.concept_space.name, drawn)]
    return min(concepts, key=lambda h: [H.label(h, x) for x in instances].count(None))


def _course(H: ConceptClass | SymbolicClass, rounds: int) -> tuple[EndlessTree | None, Instances, str]:
    """The adversary's tree if there is one, its instances, and the universal rate."""
    if isinstance(H, ConceptClass):
        return None, _by_position(cycle(H.instances)), "constant"
    from dimcheck.trichotomy.unroll import endless_pattern

    hint, (least, most) = endless_pattern(H)
    tree = tree_in(H, hint) if hint else None
    if tree and rounds > tree.most_rounds:
        raise InputError(f"the words of {tree.origin} are too long past {tree.most_rounds:,} rounds")
    report("listing the instances")
    points = map(tree.instance, count()) if tree else listing(H.instance_space)
    rate = least if least == most else f"undecided, between {least} and {most}"
    return tree, _by_position(map(H.instance_space.name, points)), rate


def universal_contest(
    H: ConceptClass | SymbolicClass, rounds: int | None, forcing: bool, target: Any, seed: int
) -> Contest:
    rounds, spaces = rounds or DEFAULT_ROUNDS, VersionSpaces(H)
    if target is not None and isinstance(H, ConceptClass):
        target = H.concepts[H.concept_index(target)]
    elif target is not None and isinstance(H, SymbolicClass):
        target = H.concept_space.name(H.concept_space.point(target))
    tree, instance, rate = _course(H, rounds)
    origin, note = "a fixed listing of the instances", f"; the universal rate is {rate}"
    if bool(H.undefined_cells) if isinstance(H, ConceptClass) else H.is_partial:
        if target is None and not tree:  # No concept need be defined on the whole listing.
            target = _usual_target(H, list(map(instance, range(_TRIED_TARGETS))))
        if target is not None:
            instance = _by_position(_where_defined(H, target, map(instance, count())))
    briefing: Briefing = Doubling(spaces, instance, rounds)
    if target is not None:
        label: Callable[[str], Any] = cache(partial(H.label, target))
        examples = [(x, label(x)) for x in map(instance, range(rounds))]
        origin = f"the instances of {tree.origin}" if tree else origin
        return Contest(
            ScriptedAdversary(examples, f"{origin}, labelled by {as_tuple(target)}"), briefing, note
        )
    if tree is None or isinstance(H, ConceptClass):
        return Contest(
            LimitOfConcepts(spaces, instance, rounds, forcing, seed), briefing, f" on {origin}{note}"
        )
    if tree.is_cube or not is_linear_on_fixed_points(H):
        briefing = TreeAlone(spaces, tree, instance, rounds)
    return Contest(TreeWalker(tree, instance, rounds, forcing, seed), briefing, note)
