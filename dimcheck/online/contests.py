"""Setting up a match: the adversary that was asked for, and the tables that learners are told."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.formats.cell_text import cell_label
from dimcheck.model.exact import Label
from dimcheck.online.adversaries import (
    Adversary,
    RepeatingAdversary,
    ScriptedAdversary,
    TreeAdversary,
    disputed_instance,
    random_script,
)
from dimcheck.online.files import read_process, read_sequence
from dimcheck.online.plans import given_plan, strongest_plan, tree_plan
from dimcheck.online.processes import Independent, Markov, Process
from dimcheck.online.stages import Briefing, Stage, Stages
from dimcheck.runtime.files import PathLike
from dimcheck.structures.witness import Tree
from dimcheck.tables.labels import as_label

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass

    AnyClass = ConceptClass | SymbolicClass

DEFAULT_ROUNDS = 100
DEFAULT_SYMBOLIC_ROUNDS = 31


@dataclass(frozen=True)
class Contest:
    adversary: Adversary
    stages: Stages
    note: str = ""
    law: Process | None = None
    """The process that the instances were drawn from, if they were."""

    @property
    def description(self) -> str:
        """Ask after the matches."""
        told = f"; {self.stages.note}" if isinstance(self.stages, Briefing) else ""
        return self.adversary.description + self.note + told

    @classmethod
    def on(
        cls, table: ConceptClass, adversary: Adversary, note: str = "", law: Process | None = None
    ) -> Contest:
        return cls(adversary, [Stage(table, adversary.sequence)], note, law)


def instance_name(H: AnyClass, given: Any) -> str:
    if not isinstance(H, ConceptClass):
        return H.instance_space.name(H.instance_space.point(given))
    # A spreadsheet may save the name 1 as 1.0.
    if (
        isinstance(given, str)
        and given not in H.column_of
        and (plain := str(cell_label(given))) in H.column_of
    ):
        return plain
    return H.instances[H.instance_index(given)]


def table_on(H: AnyClass, instances: Iterable[str]) -> ConceptClass:
    return H if isinstance(H, ConceptClass) else H.restrict(dict.fromkeys(instances), timeout=None)


def as_process(H: AnyClass, source: Process | PathLike) -> Process:
    """A process as it is, `independent`, `markov`, or the one in a file."""
    if not isinstance(source, str | os.PathLike):
        for instance in source.support:
            if (name := instance_name(H, instance)) != instance:
                raise InputError(f"the process must call the instance {instance!r} by its name, {name!r}")
        return source
    if source not in ("independent", "markov"):
        if isinstance(source, str) and source.isalpha() and not os.path.exists(source):
            raise InputError(f"unknown process {source!r}; use independent, markov or a file")
        return read_process(source, partial(instance_name, H))
    if not isinstance(H, ConceptClass):
        raise InputError("on a symbolic class, --process needs a file that lists the instances")
    return Independent(H.instances) if source == "independent" else Markov.along(H.instances)


def _examples(H: AnyClass, source: PathLike | Iterable[tuple[Any, Any]]) -> list[tuple[str, Label]]:
    if isinstance(source, str | os.PathLike):
        naming = cache(partial(instance_name, H))
        return read_sequence(
            source, naming, lambda x: H.labels[H.column_of[x]] if isinstance(H, ConceptClass) else ()
        )
    examples = []
    for number, example in enumerate(source, 1):
        pair = tuple(example) if isinstance(example, Iterable) and not isinstance(example, str) else ()
        if len(pair) != 2 or (label := as_label(pair[1])) is None:
            raise InputError(f"entry {number} of the sequence is not an instance with its label: {example!r}")
        examples.append((instance_name(H, pair[0]), label))
    return examples


def _as_its_label(H: AnyClass, label: Label) -> Label:
    """A formula spells each value in one way: 0.1 as 1/10. A file's reader takes the word 10 for a number."""
    if isinstance(H, ConceptClass):
        return label
    with suppress(InputError):
        return H.label_for(H.value_of(str(label) if H.formula.sort == "word" else label))
    return label


def scripted(
    H: AnyClass, source: PathLike | Iterable[tuple[Any, Any]], rounds: int | None, law: Process | None
) -> Contest:
    examples = [(x, _as_its_label(H, y)) for x, y in _examples(H, source)]
    if len(examples) < (rounds or 1):
        raise InputError(f"the sequence has {len(examples):,} rounds, and {rounds or 1:,} are needed")
    script = ScriptedAdversary(examples[:rounds], "the given sequence")
    if isinstance(H, ConceptClass) or law:
        stages: Stages = [
            Stage(table_on(H, [*script.sequence, *(law.support if law else ())]), script.sequence)
        ]
    else:
        from dimcheck.online.symbolic_stages import whole_class

        stages = whole_class(H, script.sequence)
    if isinstance(stages, Briefing):
        return Contest(script, stages)
    known = {label for labels in stages[0].H.labels for label in labels}
    strange = next((label for _, label in examples[:rounds] if label not in known), None)
    return Contest(script, stages, "" if strange is None else f"; no concept has its label {strange!r}", law)


def drawn(
    H: AnyClass, rounds: int | None, law: Process | None, target: str | int | None, noise: float, seed: int
) -> Contest:
    if not isinstance(H, ConceptClass):
        if law is None:
            raise InputError(
                "on a symbolic class, random needs --process with a file that lists the instances"
            )
        table = table_on(H, law.support)
        if target is not None:
            row = tuple(H.label(target, instance) for instance in table.instances)
            target = table.concepts[table.rows().index(row)]
        H = table
    script, law = random_script(H, rounds or DEFAULT_ROUNDS, law, target, noise, seed)
    return Contest.on(H, script, law=law)


def repeating(
    H: AnyClass, tree: Tree | None, rounds: int | None, coin: bool, seed: int, seconds: float
) -> Contest:
    """On the tree's first fork; by default on the first instance that has two labels."""
    if tree is None and isinstance(H, ConceptClass):
        return Contest.on(H, RepeatingAdversary(*disputed_instance(H), rounds or DEFAULT_ROUNDS, coin, seed))
    if tree is None and not isinstance(H, ConceptClass):
        from dimcheck.trichotomy.unroll import first_fork

        tree = first_fork(H)
    if tree is None or not tree.shape:
        raise InputError("this adversary needs an instance with two labels, and none was found")
    instance, labels = tree.instance_at(1), (tree.label_into(2), tree.label_into(3))
    adversary = RepeatingAdversary(instance, labels, rounds or DEFAULT_ROUNDS, coin, seed)
    return _on_tree(H, tree, adversary, seconds, is_realisable=False)


def _on_tree(
    H: AnyClass, tree: Tree, adversary: Adversary, seconds: float, is_realisable: bool = True
) -> Contest:
    if isinstance(H, ConceptClass):
        return Contest.on(H, adversary)
    from dimcheck.online.symbolic_stages import ONLY_ITS_CONCEPTS, leaves_table, whole_class_in_time

    stages = whole_class_in_time(H, adversary.sequence, seconds)
    if stages and (is_realisable or not isinstance(stages, Briefing)):
        return Contest(adversary, stages)
    table = leaves_table(H, tree.concepts, adversary.sequence)
    return Contest(adversary, [Stage(table, adversary.sequence, False)], ONLY_ITS_CONCEPTS)


def descending(
    H: AnyClass, tree: Tree | None, rounds: int | None, forcing: bool, seed: int, seconds: float
) -> Contest:
    """Down the given tree, or else the one that forces the most."""
    if tree is not None and not tree.shape:
        raise InputError("the tree has no fork")
    if isinstance(H, ConceptClass):
        plan = strongest_plan(H, rounds, seconds) if tree is None else given_plan(H, tree)
        return Contest.on(H, TreeAdversary(plan, rounds, forcing, seed))
    from dimcheck.online import symbolic_stages as symbolic
    from dimcheck.trichotomy.unroll import unrolled

    if tree is not None:
        whole = (
            symbolic.whole_class_in_time(H, tree.sequence, seconds)
            if tree.rows is None and tree.shape[1:]
            else None
        )
        table = (
            whole[0].H if isinstance(whole, list) else symbolic.leaves_table(H, tree.concepts, tree.sequence)
        )
        return _on_tree(H, tree, TreeAdversary(given_plan(table, tree), rounds, forcing, seed), seconds)
    rounds = rounds or DEFAULT_SYMBOLIC_ROUNDS
    if isinstance(pattern := unrolled(H, rounds), Tree):
        plan = tree_plan(pattern, "a tree that z3 found")
        return _on_tree(H, pattern, TreeAdversary(plan, rounds, forcing, seed), seconds)
    adversary = symbolic.PatternAdversary(H, pattern, rounds, forcing, seed)
    return Contest(adversary, *symbolic.pattern_stages(H, pattern, adversary.sequence, seconds))
