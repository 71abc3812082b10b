"""Witnesses that tests write down themselves."""

from dimcheck.dimensions import kind_named
from dimcheck.structures.witness import tree_from_json
from dimcheck.workbench.handwritten import claims_of
from dimcheck.workbench.written import parse_written


def build_tree(H, shape, instances, concepts):
    """The plain tree with these instances and leaves, its labels read off the class. It is not checked."""
    kind = kind_named(f"shape:{','.join(map(str, shape))}")
    return tree_from_json(kind.witness(H, len(shape), instances, concepts))


def complete(H, text):
    return claims_of(H, parse_written(text))
