"""CaDiCaL through PySAT, and its refutations as text LRAT."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import dropwhile
from tempfile import TemporaryFile
from weakref import finalize

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.errors import Undecided
from dimcheck.model.fields import MAX_PROOF_BYTES

_MAX_TRACE_BYTES = 4 * MAX_PROOF_BYTES
_BLOCK_BYTES = 2**17
_Step = tuple[int, NDArray[np.int64], NDArray[np.int64]]


class Solver:
    """A solver at work on one formula. It is freed once it has the answer, or with this object."""

    def __init__(self, clauses: Iterable[list[int]], prove: bool, is_brief: bool = False) -> None:
        from pysat.solvers import Cadical300

        self.satisfiable: bool | None = None
        self._model: list[int] = []
        self._trace: bytes | None = None
        self._solver = solver = Cadical300()
        if is_brief:  # These simplify the formula first, which pays only in a long run.
            solver.configure({"factor": 0, "congruence": 0, "sweep": 0})
        if prove:
            # `with_proof` would start the trace before its format can be set. `factor` needs RAT steps.
            solver.configure({"lrat": 1, "binary": 1, "factor": 0})
            solver.prfile = TemporaryFile(buffering=0)  # noqa: SIM115 (PySAT closes it.)
            native = import_module("pysolvers")
            solver.prfp = native.cadical300_tracepr(solver.cadical, solver.prfile)
            # PySAT never closes its C stream: bytes left in it would go to the next file that is opened.
            self._flush: Callable[[], object] = lambda: solver.cadical and native.flushpr(solver.prfp)
            finalize(self, self._flush)
        add_clause, count, self._empty_clause = solver.add_clause, 0, 0
        for count, clause in enumerate(clauses, 1):
            add_clause(clause)
            if not clause:
                self._empty_clause = count
        self.clause_count = count

    def run(self, conflicts: int) -> bool | None:
        """Whether the formula is satisfiable; None if this many more conflicts do not tell."""
        if self.satisfiable is not None:
            return self.satisfiable
        solver = self._solver
        solver.conf_budget(conflicts)
        self.satisfiable = solver.solve_limited()
        if solver.prfile:
            self._flush()
            if solver.prfile.tell() > _MAX_TRACE_BYTES:
                solver.prfile.truncate(0)  # Frees the disk. The position stays, so it stays too large.
            elif self.satisfiable is False:
                solver.prfile.seek(0)
                self._trace = solver.prfile.read()
        if self.satisfiable:
            self._model = solver.get_model() or []
        if self.satisfiable is not None:
            solver.delete()
        return self.satisfiable

    def model(self) -> list[int]:
        """The true literals, one for each variable up to the largest in a clause."""
        assert self.satisfiable
        return self._model

    def proof(self) -> bytes:
        """A text LRAT refutation of the clauses, numbered from 1. Raises Undecided if it is too large."""
        assert self.satisfiable is False and self._solver.prfile, "no refutation was recorded"
        if self._empty_clause:  # CaDiCaL then has nothing to derive.
            return b"%d 0 %d 0\n" % (self.clause_count + 1, self._empty_clause)
        if self._trace is None:
            raise Undecided(f"the untrimmed LRAT proof is over the limit of {_MAX_TRACE_BYTES >> 20} MiB")
        return _trimmed_text(self._trace, self.clause_count)


def _trimmed_text(trace: bytes, clause_count: int) -> bytes:
    """The steps that lead to the empty clause, each followed by the deletion of those that it uses last."""
    new_id = _new_ids(trace, clause_count)
    stays = new_id <= clause_count  # Is in the formula, or is used later.
    lines, size = [], 0
    for old, literals, hints in _refutation_backwards(trace):
        if step := int(new_id[old]):
            numbers = (step, *literals.tolist(), 0, *new_id[hints].tolist())
            line = b"%d " * len(numbers) % numbers + b"0\n"
            spent = hints[~stays[hints]]
            stays[spent] = True
            if len(spent) and len(literals):
                line += b"%d d " % step + b"%d " * len(spent) % tuple(new_id[spent].tolist()) + b"0\n"
            lines.append(line)
            size += len(line)
            if size > MAX_PROOF_BYTES:
                raise Undecided(f"the LRAT proof is over the limit of {MAX_PROOF_BYTES >> 20} MiB")
    return b"".join(reversed(lines))


def _new_ids(trace: bytes, clause_count: int) -> NDArray[np.int64]:
    """For each id of CaDiCaL's, the one in the trimmed proof, or 0 for a step that is not needed.

    CaDiCaL derives clauses while the formula is still being added, and numbers both kinds as they come.
    """
    empty, _, _ = next(_refutation_backwards(trace))
    given, needed, kept = np.ones(empty + 1, bool), np.zeros(empty + 1, bool), []
    given[0], needed[empty] = False, True
    for old, _, hints in _refutation_backwards(trace):
        given[old] = False
        if needed[old]:
            needed[hints] = True
            kept.append(old)
    new_id = np.cumsum(given, dtype=np.int64) * given
    new_id[kept] = clause_count + np.arange(len(kept), 0, -1)
    return new_id


def _refutation_backwards(trace: bytes) -> Iterator[_Step]:
    """From the empty clause back to the first step."""
    return dropwhile(lambda step: len(step[1]), _steps_backwards(trace))


def _steps_backwards(trace: bytes) -> Iterator[_Step]:
    """The id, literals and hints of each `a id literals 0 hints 0` in binary LRAT.

    After a zero, `a` always starts a step: as a hint it would be negative, which only RAT steps have.
    """
    end = len(trace)
    while end:
        check_time()
        start = trace.rfind(b"\0a", 0, max(0, end - _BLOCK_BYTES)) + 1
        codes = _unsigned_numbers(np.frombuffer(trace[start:end], np.uint8))
        numbers = np.where(codes & 1, -(codes >> 1), codes >> 1)
        zeros = np.append(-1, np.flatnonzero(codes == 0))
        steps = np.flatnonzero(codes[zeros[:-1] + 1] == ord("a"))[::-1]
        for first, middle, last in zip(*(zeros[steps + k].tolist() for k in range(3))):
            yield numbers.item(first + 2), numbers[first + 3 : middle], numbers[middle + 1 : last]
        end = start


def _unsigned_numbers(data: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Each number has seven bits to a byte, lowest first, and the eighth bit is set in all but its last."""
    ends = np.flatnonzero(data < 128)
    lengths = np.diff(ends, prepend=-1)
    numbers = data[ends].astype(np.int64)
    for back in range(1, lengths.max()):
        numbers = np.where(lengths > back, numbers << 7 | data[ends - back] & 127, numbers)
    return numbers
