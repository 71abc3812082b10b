"""Rademacher complexities and minimax regret."""

from __future__ import annotations

from collections.abc import Sequence

from dimcheck.api.sources import Source, as_class
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.online.regret.multiclass import MulticlassSolver
from dimcheck.online.regret.result import Regret
from dimcheck.online.regret.solver import Solver, on_given_tree
from dimcheck.render.text import counted
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit

MAX_ROUNDS = 10_000


def regret(
    H: Source,
    rounds: int | None = None,
    *,
    values: bool = False,
    tree: Sequence[str | int] | None = None,
    signs: Sequence[int] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Regret:
    """Minimax regret under 0-1 loss, the chain of bounds on it, and the Rademacher complexities.

    The class is total. Its own complexities need signs, so they are given if it is binary, each column's
    labels being -1 and +1, or if `values` makes its labels rational numbers. All results are exact
    fractions, or proved bounds if time or memory runs out.

    `tree` lists one tree's instances breadth first, the child of sign -1 first, and asks for the complexity
    on it. `signs` gives each of its nodes a label, and asks for the loss class's and the relabelled tree.

    >>> result = regret("thresholds:n=3", 3)
    >>> result.sequential_rademacher.value, result.minimax_regret.value
    (Fraction(2, 3), Fraction(1, 1))
    >>> regret([[0], [1], [2]], 1).per_round.game.value
    Fraction(2, 3)
    """
    if rounds is not None and not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"rounds must be from 1 to {MAX_ROUNDS:,}, not {rounds}")
    with time_limit(timeout):
        source = as_class(H, as_numbers=values)
        table = source.table_for("regret")
        if table.undefined_cells:
            holes = counted(table.undefined_cells, "undefined cell")
            raise InputError(
                f"regret is for total classes, but this has {holes}; try --undefined-as or --complete-only"
            )
        if tree is not None and not isinstance(source, ConceptClass):
            tree = list(map(source.name_in_table, tree))
        if tree is not None:
            result = on_given_tree(table, [table.instance_index(x) for x in tree], signs, values)
            if rounds not in (None, result.rounds):
                raise InputError(f"the tree has depth {result.rounds}, and --rounds is {rounds}")
            return result
        if signs is not None:
            raise InputError("--signs labels the nodes of --tree; give both")
        if rounds is None:
            raise InputError("give --rounds, or one tree with --tree")
        if values or table.is_binary:
            return Solver(table, int(rounds), values).solve()
        return MulticlassSolver(table, int(rounds)).solve()
