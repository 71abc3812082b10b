"""Completing a hand-written tree into witnesses that the checker can judge."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, takewhile
from typing import TYPE_CHECKING, Any

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import InputError, Rejected
from dimcheck.formats.cell_text import cell_label, tidy
from dimcheck.model.constraints import TooLarge
from dimcheck.model.exact import Label
from dimcheck.model.fields import Document, field
from dimcheck.model.pattern import Pattern
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.structures.claim import Claim, check
from dimcheck.structures.witness import ShatteredSet, Tree, Witness, witness_from_json
from dimcheck.tables.point_names import as_tuple, name_among
from dimcheck.workbench.drafts import Draft, draft_from_json, witness_documents
from dimcheck.workbench.leaves import SettledLeaves, describe_path, followers

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass


def claims_of(H: ConceptClass | SymbolicClass, parsed: Draft | Any) -> tuple[Claim, ...]:
    """The lower bounds that a hand-written tree proves, each with a full witness.

    The last claim is of the kind that the tree states or, if it states none, that its blocks spell. The
    others are what it proves besides. Raises Rejected if the last one fails, and InputError for bad text.
    """
    if isinstance(parsed, Draft):
        return tuple(_claims(H, parsed))
    claims: list[Claim] = []
    for entry in witness_documents(parsed):
        is_whole = entry.keys() & {"rows", "sets", "shape"} in ({"rows"}, {"sets"})
        claims += [_as_it_stands(H, entry)] if is_whole else _claims(H, draft_from_json(entry))
    return tuple(claims)


def _as_it_stands(H: ConceptClass | SymbolicClass, entry: Document) -> Claim:
    kind, witness = kind_named(field(entry, "kind", str)), witness_from_json(entry)
    size = witness.depth
    if isinstance(kind, Pattern) and "z3" in kind.rules and isinstance(witness, ShatteredSet):
        # A pattern of size d need not have d instances.
        counts = len(witness.instances), len(witness.concepts)

        def counts_at(size: int) -> tuple[int, int] | None:
            with suppress(TooLarge):
                return (m := kind.model(size, room=sum(counts))).instance_count, m.concept_count
            return None

        stated = [entry["size"]] if type(entry.get("size")) is int and entry["size"] >= 0 else []
        sizes = chain(stated, [size], takewhile(counts_at, range(1, sum(counts))))
        size = next((each for each in sizes if counts_at(each) == counts), size)
    check(H, [claim := Claim.found(kind, size, witness)])
    return claim


def sketches(parsed: Draft | Any) -> list[tuple[str | None, Witness]]:
    """Each witness as it is written, unchecked, after its stated kind."""
    if isinstance(parsed, Draft):
        tree = replace(parsed.as_tree(parsed.blocks), order=parsed.order)
        return [(parsed.kind.name if parsed.kind else None, tree)]
    return [
        (entry.get("kind"), witness_from_json(entry))
        if "rows" in entry or "sets" in entry
        else sketches(draft_from_json(entry))[0]
        for entry in witness_documents(parsed)
    ]


def _tabulated(H: SymbolicClass, draft: Draft, kind: Trees) -> tuple[ConceptClass, Draft]:
    """The class on the tree's instances, or enough of it; and the tree in the table's names."""
    from dimcheck.workbench.solved_leaves import solved_leaves

    space = H.instance_space
    try:
        draft = replace(
            draft,
            asked=tuple(space.name(space.point(x)) for x in draft.asked),
            order=draft.order and tuple(space.name(space.point(x)) for x in draft.order),
            labels=tuple(H.label_for(H.value_of(y)) for y in draft.labels),
        )
        instances = list(dict.fromkeys(draft.asked)) or [space.name(space.some_point())]
        rows: dict[str, Any] = {
            h: [H.label(h, x) for x in instances] for h in draft.concepts if h is not None
        }
    except InputError as error:
        raise Rejected(str(error)) from None
    if None in draft.concepts and H.formula.has_finite_range:
        table = H.restrict(instances, timeout=None)
        rows |= zip(table.concepts, table.rows())
    elif None in draft.concepts:
        tree = _regrouped(draft, kind)
        solved = solved_leaves(H, tree, tree.instances if kind.indifferent else _order(draft, tree))
        rows = {h: [H.label(h, x) for x in instances] for h in solved}
    return ConceptClass(rows, instances, as_labels=True), draft


def _claims(source: ConceptClass | SymbolicClass, draft: Draft) -> list[Claim]:
    subject = _subject(draft)
    H, draft = (source, draft) if isinstance(source, ConceptClass) else _tabulated(source, draft, subject)
    subject.check_class(source)
    draft = _in_the_names_of(H, draft)
    options = followers(H, draft.opened)
    proved, claims = _claim(H, draft, subject, options), []
    # A table of part of a class does not tell whether the whole is binary.
    for kind in map(kind_named, (*TREE_KINDS, "vc") if H is source else TREE_KINDS):
        with suppress(Rejected, InputError):
            claims += [_claim(H, draft, kind, options)] if kind.name != subject.name else []
    return [*claims, proved]


def _subject(draft: Draft) -> Trees:
    """The stated kind, made indifferent if that is asked; or else the kind that the blocks spell."""
    kind, blocks = draft.kind, draft.blocks
    usual = [k for k in map(kind_named, TREE_KINDS) if k.indifferent == draft.indifferent]
    if kind is None and draft.order is not None:
        kind = kind_named("branching")
    elif kind is None:
        kind = next((k for k in usual if draft.shape_for(k) == blocks), None)
    elif draft.indifferent and not kind.indifferent and not kind.has_order:
        blocks = draft.shape_for(kind) or kind.shape(1)
        kind = next((k for k in usual if isinstance(k, type(kind))), None)
    subject: Trees = kind or kind_named(
        f"{'indifferent-' * draft.indifferent}shape:{','.join(map(str, blocks))}"
    )
    if subject.has_order != (draft.order is not None) or (draft.order and draft.indifferent):
        raise InputError("a branching tree, and no other, has a line such as 'order: x2, x0, x1'")
    return subject


def _claim(H: ConceptClass, draft: Draft, kind: Trees, options: list[list[int]]) -> Claim:
    tree, rows = _regrouped(draft, kind), [rows[0] for rows in options]
    order = _order(draft, tree) if kind.has_order else None
    if kind.indifferent or kind.has_order:
        try:
            rows = SettledLeaves(H, tree, order or tree.instances).choose(options)
        except Rejected as error:
            failure = "is not indifferent" if kind.indifferent else "does not keep to its order"
            raise Rejected(f"the tree {failure}: {error}") from None
    concepts = [given or H.concepts[row] for given, row in zip(draft.concepts, rows)]
    size = next(size for size in range(tree.levels + 1) if kind.shape(size) == tree.shape)
    check(H, [claim := Claim.found(kind, size, kind.witness(H, size, tree.instances, concepts, order))])
    return claim


def _order(draft: Draft, tree: Tree) -> tuple[str, ...] | None:
    if draft.order is None:
        return None
    used = set(tree.instances)
    order = tuple(x for typed in draft.order if (x := typed if typed in used else tidy(typed)) in used)
    if sorted(order) != sorted(used):
        wrong = next(instance for instance in tree.instances if order.count(instance) != 1)
        raise Rejected(f"the order must list {as_tuple(wrong)} once, as the tree asks it")
    return order


def _regrouped(draft: Draft, kind: Trees) -> Tree:
    shape = draft.shape_for(kind)
    if shape is None:
        raise Rejected(f"no {kind.name} tree has {sum(draft.shape)} forks on each path, as this one does")
    if clash := draft.clash(shape):
        one, other = (
            f"{as_tuple(draft.asked[fork - 1])} after {describe_path(draft.opened, fork)}" for fork in clash
        )
        raise Rejected(f"the tree asks {one} but {other}; {kind.name} needs one instance for both forks")
    return draft.as_tree(shape)


def _in_the_names_of(H: ConceptClass, draft: Draft) -> Draft:
    asked = tuple(_name(name, H.column_of, "instance") for name in draft.asked)
    labels = [_label(y, H.labels[H.column_of[asked[edge >> 1]]]) for edge, y in enumerate(draft.labels)]
    return replace(
        draft,
        asked=asked,
        order=draft.order and tuple(name_among(H.column_of, x) for x in draft.order),
        labels=tuple(labels),
        concepts=tuple(None if h is None else _name(h, H.row_of, "concept") for h in draft.concepts),
    )


def _name(typed: str, known: Mapping[str, int], role: str) -> str:
    for name in (name_among(known, typed), tidy(typed)):
        if name in known:
            return name
    examples = ", ".join(repr(name) for name, _ in zip(known, range(3)))
    raise Rejected(f"the class has no {role} {typed!r}; its {role}s are named like {examples}")


def _label(typed: Label, labels: tuple[Label, ...]) -> Label:
    """The column's label that is meant: the one typed, or else the one that a table would read it as."""
    readings = typed, str(typed), cell_label(str(typed))
    return next((label for reading in readings for label in labels if label == reading), typed)
