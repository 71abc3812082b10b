"""The clauses for a tree whose instances form one sequence."""

from collections.abc import Callable
from typing import Any

from ..model.cnf import Encoding
from ..model.cnf_sequences import encode_sequence, read_order
from ..model.fields import Document
from . import kind_named


def encode_ordered_tree(cnf: Any, H: Any, kind: Any, size: int, options: Document) -> Callable[[Any], Any]:
    if options.get("plain"):
        plain = kind_named(f"shape:{','.join(map(str, kind.shape(size)))}")
        return plain.clauses(cnf, H, plain.largest, options)  # type: ignore[no-any-return]
    e = Encoding(cnf, H, kind.model(size, H.is_binary))
    order = encode_sequence(e, kind, size)
    if options.get("implied"):
        from .tree_clauses import add_for_ordered_tree

        add_for_ordered_tree(e, kind.shape(size), order, kind.indifferent)
    return lambda truth: kind.witness(H, size, *e.read(truth), read_order(e, kind, order, truth))
