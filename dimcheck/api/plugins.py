"""Dimensions of one's own."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from runpy import run_path
from typing import Any, TypeVar

from dimcheck.dimensions import BUILT_IN, OWN
from dimcheck.dimensions.own_code import users_errors
from dimcheck.dimensions.own_games import own_game
from dimcheck.dimensions.own_patterns import Builder, OwnPattern
from dimcheck.errors import InputError
from dimcheck.model.dimension import Dimension
from dimcheck.model.game import Game

D = TypeVar("D", bound=Dimension)


def _checked_name(name: object) -> str:
    key = name.lower().replace("_", "-") if isinstance(name, str) else ""
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*(:[a-z0-9./,]+)?", key):
        raise InputError(
            f'a dimension needs a name of letters, digits and hyphens, as in ("my-star"), not {name!r}'
        )
    if key.partition(":")[0] in {listed.partition(":")[0] for listed in BUILT_IN}:
        raise InputError(f"{key} is a built-in kind; choose another name, such as my-{key}")
    return key


def _registered(kind: D) -> D:
    OWN[kind.name] = kind
    return kind


def dimension(
    name: str, *, monotone: bool = False
) -> Callable[[Callable[[Builder, int], object]], OwnPattern]:
    """Makes `function(m, d)` a kind, whose value is the largest d at which its requirements can be met.

    `monotone` is your word that a witness of any size contains one of the size before.

    >>> @dimension("all-ones")
    ... def all_ones(m, d):
    ...     h = m.concept()
    ...     m.require(*[h(x) == 1 for x in m.instances(d)])
    >>> import dimcheck
    >>> dimcheck.depth([[0, 1, 1], [1, 0, 0]], "all-ones").value
    2
    """
    key = _checked_name(name)
    return lambda function: _registered(OwnPattern(key, function, monotone))


def game(name: str, **options: Any) -> Callable[[Callable[..., Any]], Game]:
    """Makes `function(parts, value)` a kind: the rule of a game on version spaces.

    `dimensions.own_games.own_game` explains the options.

    >>> @game("halvings")
    ... def halvings(parts, value):
    ...     return 1 + min(map(value, parts.values()))
    >>> import dimcheck
    >>> dimcheck.depth("thresholds:n=7", "halvings").value
    3
    """
    key = _checked_name(name)
    return lambda function: _registered(own_game(key, function, **options))


@contextmanager
def plugin(path: str) -> Iterator[None]:
    """Runs a Python file, and keeps its dimensions for the block."""
    before = dict(OWN)
    try:
        with users_errors("the plug-in fails", path):
            run_path(path, run_name="dimcheck_plugin")
        if before == OWN:
            raise InputError(f"{path} defines no dimension; use @dimcheck.dimension or @dimcheck.game")
        yield
    finally:
        OWN.clear()
        OWN.update(before)
