"""Completing a hand-written tree into witnesses that the checker can judge."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, Rejected
from dimcheck.formats.cell_text import cell_label, tidy
from dimcheck.model.dimension import Dimension
from dimcheck.model.exact import Label
from dimcheck.model.fields import field
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.structures.claim import Claim, check, check_tree
from dimcheck.structures.witness import Tree, Witness, build_tree, witness_from_json
from dimcheck.workbench.draft_json import draft_from_json, witness_documents
from dimcheck.workbench.drafts import Draft
from dimcheck.workbench.leaves import SettledLeaves, check_no_instance_repeats, describe_path, followers
from dimcheck.workbench.outline import parse_outline

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass

Written = str | Mapping[str, Any]

_MARKDOWN_FENCE = re.compile(r"^[ \t]*```\w*[ \t\r]*$", re.MULTILINE)
# An instance may be named like a set or a list, so a bracket alone does not tell.
_JSON_START = re.compile(r"""\s*+(?:\[\s*+)?(?:\{\s*+(?:["']|\}?\s*+\Z)|\]\s*+\Z)""")


def parse_written(text: Written) -> Draft | Any:
    """An outline's tree, or else the JSON document."""
    if not isinstance(text, str):
        return text
    text = _MARKDOWN_FENCE.sub("", text.removeprefix("\N{BYTE ORDER MARK}"))
    if not _JSON_START.match(text):
        return parse_outline(text)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} of the tree: it is not JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise InputError("the tree's JSON is nested too deeply, or has a huge number") from None


def complete(H: ConceptClass | SymbolicClass, text: Written) -> tuple[Claim, ...]:
    """The lower bounds that a hand-written tree proves, each with a full witness.

    The last claim is of the kind that the tree states or, if it states none, that its blocks spell. The
    others are what it proves besides. Raises Rejected if the last one fails, and InputError for bad text.

    >>> [str(claim) for claim in complete(ConceptClass([[0], [1], [2]]), "kind: lcl\\nx0 = 0\\nx0 = 2")][-2:]
    ['indifferent-lcll >= 1', 'lcl >= 1']
    """
    return claims_of(H, parse_written(text))


def claims_of(H: ConceptClass | SymbolicClass, parsed: Draft | Any) -> tuple[Claim, ...]:
    if isinstance(parsed, Draft):
        return tuple(_claims(H, parsed))
    claims: list[Claim] = []
    for entry in witness_documents(parsed):
        if "rows" in entry and "shape" not in entry:  # A shattered set has nothing to fill in.
            kind, witness = kind_named(field(entry, "kind", str)), witness_from_json(entry)
            claims.append(Claim.found(kind, witness.depth, witness))
            check(H, claims[-1:])
        else:
            claims += _claims(H, draft_from_json(entry))
    return tuple(claims)


def sketches(parsed: Draft | Any) -> list[tuple[str | None, Witness]]:
    """Each witness as it is written, unchecked, after its stated kind."""
    if isinstance(parsed, Draft):
        tree = replace(parsed.as_tree(parsed.blocks), order=parsed.order)
        return [(parsed.kind.name if parsed.kind else None, tree)]
    return [
        (entry.get("kind"), witness_from_json(entry))
        if "rows" in entry
        else sketches(draft_from_json(entry))[0]
        for entry in witness_documents(parsed)
    ]


def _tabulated(H: SymbolicClass, draft: Draft, kind: Dimension) -> tuple[ConceptClass, Draft]:
    """The class on the tree's instances, or enough of it; and the tree in the table's names."""
    from dimcheck.model.formulas.space import label_value
    from dimcheck.workbench.solved_leaves import solved_leaves

    space = H.instance_space
    try:
        draft = replace(
            draft,
            asked=tuple(space.name(space.point(x)) for x in draft.asked),
            order=draft.order and tuple(space.name(space.point(x)) for x in draft.order),
            labels=tuple(H.label_for(label_value(y)) for y in draft.labels),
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
    else:
        tree = _regrouped(draft, kind)
        if None in draft.concepts:
            sequence = tree.instances if kind.indifferent else _order(draft, tree)
            tree = replace(tree, concepts=tuple(solved_leaves(H, tree, sequence)))
        check_tree(H, tree)  # The table below is too small to say why a path fails.
        rows = {h: [H.label(h, x) for x in instances] for h in tree.concepts}
    return ConceptClass(rows, instances, as_labels=True), draft


def _claims(source: ConceptClass | SymbolicClass, draft: Draft) -> list[Claim]:
    subject = _subject(draft)
    H, draft = (source, draft) if isinstance(source, ConceptClass) else _tabulated(source, draft, subject)
    subject.check_class(source)
    draft = _in_the_names_of(H, draft)
    opened = draft.as_tree((1,) * sum(draft.shape))
    options = followers(H, opened)
    for leaf, concept in enumerate(draft.concepts):
        if concept is not None:
            options[leaf] = [H.row_of[concept]]
    check_tree(H, replace(opened, concepts=_leaf_names(H, draft, [rows[0] for rows in options])))
    proved = _claim(H, draft, subject, options)
    others = [kind_named(name) for name in (*TREE_KINDS, "vc") if name != subject.name]
    claims = []
    for kind in others:
        if kind.name != "vc" or (H is source and H.is_binary):
            with suppress(Rejected):
                claims.append(_claim(H, draft, kind, options))
    return [*claims, proved]


def _subject(draft: Draft) -> Dimension:
    kind = draft.kind
    if kind is None and draft.order is not None:
        kind = kind_named("branching")
    elif kind is None:
        spelt = (k for k in map(kind_named, TREE_KINDS) if k.indifferent == draft.indifferent)
        blocks = draft.blocks
        kind = next((k for k in spelt if draft.shape_for(k) == blocks), None)
        kind = kind or kind_named(f"{'indifferent-' * draft.indifferent}shape:{','.join(map(str, blocks))}")
    elif draft.indifferent and hasattr(kind, "shape") and not kind.indifferent and not kind.has_order:
        name = f"indifferent-{kind.name}"
        kind = kind_named(
            name
            if name in TREE_KINDS
            else f"indifferent-shape:{','.join(map(str, draft.shape_for(kind) or kind.shape(1)))}"
        )
    if not hasattr(kind, "shape"):
        raise InputError(f"a witness of {kind.name} is a set of instances, not a tree; use shatter")
    if (kind.has_order) != (draft.order is not None) or (draft.order and draft.indifferent):
        raise InputError("a branching tree, and no other, has a line such as 'order: x2, x0, x1'")
    return kind


def _claim(H: ConceptClass, draft: Draft, kind: Dimension, options: list[list[int]]) -> Claim:
    tree = _regrouped(draft, kind)
    order = _order(draft, tree) if kind.has_order else None
    if kind.indifferent or order is not None:
        try:
            if kind.indifferent:
                check_no_instance_repeats(tree)
            rows = SettledLeaves(H, tree, order or tree.instances).choose(options)
        except Rejected as error:
            failure = "is not indifferent" if kind.indifferent else "does not keep to its order"
            raise Rejected(f"the tree {failure}: {error}") from None
    else:
        rows = [rows[0] for rows in options]
    concepts = _leaf_names(H, draft, rows)
    witness = build_tree(H, tree.shape, tree.instances, concepts, indifferent=kind.indifferent, order=order)
    size = next(size for size in range(tree.levels + 1) if kind.shape(size) == tree.shape)
    check(H, [claim := Claim.found(kind, size, witness)])
    return claim


def _order(draft: Draft, tree: Tree) -> tuple[str, ...] | None:
    if draft.order is None:
        return None
    used = set(tree.instances)
    order = tuple(x for typed in draft.order if (x := typed if typed in used else tidy(typed)) in used)
    if sorted(order) != sorted(used):
        wrong = next(instance for instance in tree.instances if order.count(instance) != 1)
        raise Rejected(f"the order must list {wrong} once, as the tree asks it")
    return order


def _leaf_names(H: ConceptClass, draft: Draft, rows: list[int]) -> tuple[str, ...]:
    return tuple(H.concepts[row] if given is None else given for given, row in zip(draft.concepts, rows))


def _regrouped(draft: Draft, kind: Dimension) -> Tree:
    shape = draft.shape_for(kind)
    if shape is None:
        raise Rejected(f"no {kind.name} tree has {sum(draft.shape)} forks on each path, as this one does")
    if clash := draft.clash(shape):
        opened = draft.as_tree((1,) * sum(shape))
        one, other = (f"{draft.asked[fork - 1]} after {describe_path(opened, fork)}" for fork in clash)
        raise Rejected(f"the tree asks {one} but {other}; {kind.name} needs one instance for both forks")
    return draft.as_tree(shape)


def _in_the_names_of(H: ConceptClass, draft: Draft) -> Draft:
    asked = tuple(_name(name, H.column_of, "instance") for name in draft.asked)
    labels = [_label(y, H.labels[H.column_of[asked[edge >> 1]]]) for edge, y in enumerate(draft.labels)]
    return replace(
        draft,
        asked=asked,
        labels=tuple(labels),
        concepts=tuple(None if h is None else _name(h, H.row_of, "concept") for h in draft.concepts),
    )


def _name(typed: str, known: Mapping[str, int], role: str) -> str:
    for name in (typed, tidy(typed)):
        if name in known:
            return name
    examples = ", ".join(repr(name) for name, _ in zip(known, range(3)))
    raise Rejected(f"the class has no {role} {typed!r}; its {role}s are named like {examples}")


def _label(typed: Label, labels: tuple[Label, ...]) -> Label:
    """The column's label that is meant: the one typed, or else the one that a table would read it as."""
    readings = typed, str(typed), cell_label(str(typed))
    return next((label for reading in readings for label in labels if label == reading), typed)
