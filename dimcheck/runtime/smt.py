"""SMT-LIB scripts, and running z3 on them under the deadline.

z3 reads and writes files if a script tells it to, so a script holds only text that dimcheck made up:
numbers are printed from their values, and users' names are replaced.
"""

from __future__ import annotations

import copy
import itertools
import math
import re
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from ..clock import check_time
from ..errors import EngineDied, Undecided
from ..limits import MAX_WORD_LENGTH
from .child import run_in_child
from .deadline import POLL_SECONDS, time_left

BITS = "(Array Int Bool)"
"""The sort of a word's bits. The length of the word `w` is the constant `w.len`."""
NO_BITS = f"((as const {BITS}) false)"
_TINY_CHARACTERS = 40_000
_TINY_SECONDS = 0.3
_FIRST_TURN_SECONDS = 0.4
_MEMORY_MEGABYTES = 1500


class Root(NamedTuple):
    """The real root of this rank, counted upwards from 1, of a polynomial given constant term first."""

    coefficients: tuple[int, ...]
    rank: int


Model = dict[str, Any]
"""Each constant's value: a bool, an int (bit-vector), a Fraction, a Root or a string of bits."""


class Script:
    """A list of commands.

    `erratic` marks a problem outside the theories on which z3 is steady. `heavy` marks one on which it
    may be slow to heed an interruption, however short the text, so that it needs a process of its own.
    `clausal` marks one that is mostly clauses, which z3's preprocessing would only slow down.
    """

    def __init__(self, *commands: str) -> None:
        self.commands = list(commands)
        self.constants: dict[str, str] = {}
        self.erratic = self.heavy = self.clausal = False

    def declare(self, name: str, sort: str) -> str:
        self.constants[name] = sort
        self.commands.append(f"(declare-const {name} {sort})")
        return name

    def require(self, *terms: str) -> None:
        self.commands += [f"(assert {term})" for term in terms]

    def copy(self) -> Script:
        twin = copy.copy(self)
        twin.commands, twin.constants = list(self.commands), dict(self.constants)
        return twin

    def with_short_words(self, length: int) -> Script:
        """A copy whose words have at most this length. z3 finds those sooner, and they are easier to read."""
        twin = self.copy()
        for word in (name for name, sort in self.constants.items() if sort == BITS):
            bits = "".join(f" {at} (and (< {at} {word}.len) {word}.bit{at}))" for at in range(length))
            twin.commands += [f"(declare-const {word}.bit{at} Bool)" for at in range(length)]
            twin.require(f"(<= {word}.len {length})", f"(= {word} {'(store ' * length}{NO_BITS}{bits})")
        return twin

    def __str__(self) -> str:
        return "\n".join(self.commands) + "\n"


def call(function: str, *arguments: str) -> str:
    return f"({function} {' '.join(arguments)})" if arguments else function


def joined(operator: str, terms: Iterable[str], empty: str) -> str:
    """An associative operator on any number of terms."""
    listed = list(terms)
    return call(operator, *listed) if len(listed) > 1 else listed[0] if listed else empty


def numeral(value: Fraction | int | Root, sort: str) -> str:
    if isinstance(value, Root):
        powers = [f"(* {numeral(c, 'Int')} (^ x {n}))" for n, c in enumerate(value.coefficients) if n]
        return f"(root-obj (+ {numeral(value.coefficients[0], 'Int')} {' '.join(powers)}) {value.rank})"
    if value < 0:
        return f"(- {numeral(-value, sort)})"
    if value.denominator != 1:
        return f"(/ {value.numerator}.0 {value.denominator}.0)"
    return f"{value.numerator}{'.0' * (sort == 'Real')}"


def satisfiable(script: Script) -> bool:
    """Raises Undecided if z3 cannot tell."""
    return bool(_run(_Query(str(script), {}, (), 1, script.erratic, script.heavy, script.clausal)))


def solve(script: Script) -> Model | None:
    """A model, or None if there is none. Raises Undecided if z3 cannot tell."""
    return next(iter(solutions(script, (), 1)), None)


def solutions(script: Script, differing: Sequence[str], most: int) -> list[Model]:
    """A model for each combination of values that the `differing` terms can take, up to `most`."""
    return _run(
        _Query(str(script), script.constants, differing, most, script.erratic, script.heavy, script.clausal)
    )


@dataclass(frozen=True)
class _Query:
    text: str
    constants: Mapping[str, str]
    differing: Sequence[str]
    most: int
    erratic: bool
    heavy: bool
    clausal: bool

    @property
    def strategies(self) -> list[str]:
        if not self.erratic:
            return ["kernel" if self.clausal else "default"]
        if "(forall" in self.text:
            # Only the bare kernel never solves for a constant, which can leave a quantifier as its value.
            return ["kernel", "default"] if self.constants else ["default", "kernel"]
        only_reals = not re.search(r"Int\b|_int\b", self.text)  # nlsat knows nothing else.
        return ["default", "smt", *["nlsat"] * only_reals]


class _Unknown(Undecided):
    """z3 gave no answer."""


def _run(query: _Query) -> list[Model]:
    check_time()
    tried = len(query.text) <= _TINY_CHARACTERS and not query.heavy
    if tried and (models := _in_thread(query)) is not None:
        return models
    return run_in_child(_until_answered, query, tried)


def _in_thread(query: _Query) -> list[Model] | None:
    """A short try without a process. The caller's thread stays free to notice the deadline."""
    import z3

    context, end = z3.Context(), time.monotonic() + min(_TINY_SECONDS, time_left())
    outcome: list[list[Model] | Exception] = []

    def work() -> None:
        try:
            outcome.append(_attempt(query, context, query.strategies[0], end))
        except Exception as error:
            outcome.append(error)

    worker = threading.Thread(target=work, daemon=True)
    try:
        worker.start()
        while worker.is_alive() and time_left() and time.monotonic() < end:
            worker.join(POLL_SECONDS)
    finally:
        if is_cut_short := worker.is_alive():
            # After interrupting, z3's wrapper raises whatever error the worker's call left in the context.
            with suppress(z3.Z3Exception):
                context.interrupt()
            worker.join(_TINY_SECONDS)
    if is_cut_short or not outcome or isinstance(outcome[0], _Unknown | z3.Z3Exception):
        return None
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def _until_answered(query: _Query, first_tried: bool) -> list[Model]:
    """The child's work. On erratic problems, strategies and seeds take ever longer turns."""
    import z3

    z3.set_param("memory_max_size", _MEMORY_MEGABYTES)
    strategies = query.strategies
    if first_tried:
        strategies.append(strategies.pop(0))
    reason = ""
    for seed in itertools.takewhile(lambda _: strategies, itertools.count()):
        if query.erratic:
            for name in ("smt.random_seed", "nlsat.seed"):
                z3.set_param(name, seed)
            z3.set_param("nlsat.shuffle_vars", seed % 2 == 1)
        for strategy in list(strategies):
            end = time.monotonic() + (_FIRST_TURN_SECONDS * 1.6**seed if query.erratic else math.inf)
            try:
                return _attempt(query, z3.Context(), strategy, end)
            except (_Unknown, z3.Z3Exception) as error:
                if "(error" in str(error):
                    raise EngineDied(f"z3 refused a script: {error}") from None
                if time.monotonic() < end - POLL_SECONDS:
                    strategies.remove(strategy)
                    reason = str(error)
    raise Undecided(f"z3 gave up ({' '.join(reason.split())})")


def _attempt(query: _Query, context: Any, strategy: str, end: float) -> list[Model]:
    import z3

    if strategy == "default":
        solver = z3.Solver(ctx=context)
    elif strategy == "kernel":
        solver = z3.SimpleSolver(ctx=context)
    else:
        last = "qfnra-nlsat" if strategy == "nlsat" else strategy
        solver = z3.Then("simplify", "propagate-values", "solve-eqs", last, ctx=context).solver()
    solver.set(ctrl_c=False)  # z3 would swallow the signal.
    solver.from_string(query.text)
    # An equation of a term with itself hands the term over as z3 reads it. A solver may rewrite its own.
    equations = "".join(f"(assert (= {term} {term}))" for term in query.differing)
    assertions = z3.parse_smt2_string(query.text + equations, ctx=context) if equations else ()
    differing = [assertions[-1 - index].arg(0) for index in range(len(query.differing))]
    constants = {name: z3.Const(name, _sort(sort, context)) for name, sort in query.constants.items()}
    models: list[Model] = []
    while len(models) < query.most:
        if end != math.inf:
            if (seconds := end - time.monotonic()) <= 0:
                raise _Unknown("timeout")
            solver.set(timeout=math.ceil(1000 * seconds))
        answer = solver.check()
        if answer == z3.unsat:
            break
        if answer != z3.sat:
            raise _Unknown(solver.reason_unknown())
        model = solver.model()
        models.append({name: _read(model, name, constants, end) for name in constants})
        if differing:
            solver.add(z3.Or([term != model.eval(term, True) for term in differing]))
    return models


def _sort(name: str, context: Any) -> Any:
    import z3

    if name == BITS:
        return z3.ArraySort(z3.IntSort(context), z3.BoolSort(context))
    if name.startswith("(_ BitVec"):
        return z3.BitVecSort(int(name[10:-1]), context)
    return {"Bool": z3.BoolSort, "Int": z3.IntSort, "Real": z3.RealSort}[name](context)


def _read(model: Any, name: str, constants: Mapping[str, Any], end: float) -> Any:
    import z3

    constant = constants[name]
    if not z3.is_array(constant):
        return python_value(model.eval(constant, True))
    length = model.eval(constants[f"{name}.len"], True).as_long()
    if length > MAX_WORD_LENGTH:
        raise _Unknown(f"its model has a word of {length:,} bits")
    bits = []
    for index in range(length):
        if time.monotonic() > end:
            raise _Unknown("timeout")
        bits.append("01"[python_value(model.eval(constant[index], True))])
    return "".join(bits)


def python_value(term: Any) -> Any:
    """The exact value of a z3 term that is a literal."""
    import z3

    if z3.is_true(term) or z3.is_false(term):
        return z3.is_true(term)
    if z3.is_bv_value(term):
        return int(term.as_binary_string(), 2)
    if z3.is_int_value(term) or z3.is_rational_value(term):
        try:
            return Fraction(term.as_string())
        except ValueError:
            raise _Unknown("z3's numbers have too many digits") from None
    if z3.is_algebraic_value(term):
        return Root(tuple(int(python_value(c)) for c in term.poly()), term.index())
    raise _Unknown("z3 gave no exact value")
