"""The kinds that a user asks for, where `all` stands for every kind that applies."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from dimcheck.api.sources import form_for, needs_numbers
from dimcheck.dimensions import BUILT_IN, OWN
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.errors import InputError
from dimcheck.model.dimension import Dimension
from dimcheck.solvers.choice import kinds_for

Kinds: TypeAlias = "str | Dimension | Iterable[str | Dimension]"


def is_all(name: str | Dimension) -> bool:
    """As with a short name, a plug-in that has taken the word keeps it."""
    return isinstance(name, str) and name.strip().lower() == "all" and "all" not in OWN


@dataclass(frozen=True)
class Selection:
    """The kinds of a question, before any class is read."""

    kinds: tuple[Dimension, ...]
    named: tuple[Dimension, ...]
    """Those that were asked for by name."""
    has_all: bool
    left_out: dict[str, str]
    """What `all` cannot stand for on any class, each with the reason."""
    backend: str

    @classmethod
    def of(cls, asked: Kinds, backend: str) -> Selection:
        """No value of a parameter suits every class, so `all` leaves the kinds that need one to be named."""
        names = [asked] if isinstance(asked, str | Dimension) else list(asked)
        named = kinds_for([name for name in names if not is_all(name)], backend)
        if not any(map(is_all, names)):
            return cls(tuple(named), tuple(named), False, {}, backend)
        kinds, left_out = {}, {}
        for name in (name for name in (*BUILT_IN, *OWN) if name not in RATE_KINDS):
            if ":" in name and name in BUILT_IN:
                if not any(kind.name.partition(":")[0] == name.partition(":")[0] for kind in named):
                    left_out[name] = f"{name} needs a parameter, and so has to be named"
                continue
            try:
                (kinds[name],) = kinds_for([name], backend)
            except InputError as error:
                left_out[name] = str(error)
        if not kinds:
            kinds_for(list(left_out)[:1], backend)  # This says what is wrong with the back end.
        kinds |= {kind.name: kind for kind in named}
        return cls(tuple(kinds.values()), tuple(named), True, left_out, backend)

    @property
    def needs_numbers(self) -> bool:
        """Under `all` alone, a table of scores is still doubted: most kinds would take each for a label."""
        return needs_numbers(self.named)

    def for_class(self, H: Any) -> tuple[list[Dimension], dict[str, str]]:
        """The kinds to compute, and why the others are left out. One that was named has to apply."""
        form = form_for(H, self.named, self.backend)
        for kind in self.named:
            kind.check_class(form)
        kinds, refused = applicable(H, self.kinds, self.backend, self.named)
        return kinds, refused | self.left_out


def applicable(
    H: Any, kinds: Iterable[Dimension], backend: str = "auto", named: Iterable[Dimension] = ()
) -> tuple[list[Dimension], dict[str, str]]:
    """The kinds that are defined for the class, and for each other one the reason.

    A formula is taken in one form for all of them, which the `named` kinds decide.
    """
    form, defined, refused = form_for(H, named, backend), [], {}
    for kind in kinds:
        try:
            kind.check_class(form)
            if form is not H and form_for(H, [kind], backend) is H:
                raise InputError(f"{kind.name} needs the formula and not its table, so ask for it by itself")
            defined.append(kind)
        except InputError as error:
            refused[kind.name] = str(error)
    return defined, refused
