"""Checks a refutation in text LRAT (linear resolution asymmetric tautology), by unit propagation alone.

The line `id literals 0 hints 0` derives a clause. Suppose that its literals are all false. Each hint in turn
is the id of a known clause with one literal left, which must then be true, until one has none left. So
the new clause follows from the known ones. The line `id d ids 0` forgets clauses, which is always sound.
"""

from collections.abc import Iterable
from io import BytesIO

from ..clock import check_time
from ..errors import Rejected


def check_proof(clauses: Iterable[list[int]], proof: bytes) -> None:
    """Raises Rejected unless the proof derives the empty clause from these, whose ids are 1, 2, ..."""
    known = {b"%d" % number: tuple(clause) for number, clause in enumerate(clauses, 1)}
    for step, line in enumerate(BytesIO(proof), 1):
        check_time()
        try:
            name, *words, end = line.split()
            if end != b"0":
                raise ValueError
            if words[:1] == [b"d"]:
                for forgotten in words[1:]:
                    known.pop(forgotten, None)
                continue
            zero = words.index(b"0")
            derived = tuple(map(int, words[:zero]))
            false = set(derived)
            for clause in [known[hint] for hint in words[zero + 1 :]]:
                left = set(clause) - false
                if not left:
                    break
                (literal,) = left
                false.add(-literal)
            else:
                raise ValueError
        except (ValueError, KeyError):
            raise Rejected(f"step {step} of the LRAT proof is malformed or does not follow") from None
        if not derived:
            return
        known[name] = derived
    raise Rejected("the LRAT proof ends without the empty clause")
