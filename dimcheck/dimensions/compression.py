import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from ..clock import check_time
from ..errors import InputError, Rejected
from ..model.dimension import Dimension
from ..model.fields import Document, items
from ..model.table import Table, as_bits
from .lessons import listed

Cell = tuple[int, int]  # A column and the code of a label.
Decodings = dict[int, int]
"""For a set of columns, those where its decoding has the second label. Both have bit x for column x."""


class Compression(Dimension):
    """A decoder maps sets of instances to labellings of all instances. A sample is a set of instances with
    the labels that some concept gives them. The size of unlabelled sample compression is the least k for
    which there is a decoder such that every sample contains a set of at most k instances whose decoding
    agrees with the whole sample.
    """

    rules, witness_side, needs_total = ("core", "lrat"), "at_most", True
    ignores_values, witness_form = True, "decoder"
    source = "Kuzmin and Warmuth, Journal of Machine Learning Research 8 (2007)"
    example = ("intervals:n=5", "compression", 2)

    def check_class(self, H: Any) -> None:
        super().check_class(H)
        if not H.is_binary:
            raise InputError(f"{self.name} is defined for binary classes only, and this has more labels")

    def counting_bound(self, H: Table) -> float:
        """Go through the sample in column order. Predict as most concepts do that have the labels kept so
        far, and keep an instance where that is wrong, which halves them. The decoder can replay this.
        """
        return min(len(H).bit_length() - 1, len(H.instances))

    def check_witness(self, H: Table, size: int, witness: Document) -> None:
        sets, rows, decodings = items(witness, "sets", list), items(witness, "decodings", list), {}
        columns = [H.column_of.get(x) for x in items(witness, "instances", str)]
        if columns != list(range(len(H.instances))) or len(sets) != len(rows):
            raise Rejected("its witness must list all instances in order, and a decoding for each set")
        for names, row in zip(sets, rows):
            check_time()
            kept = sum({1 << H.column_of[x] for x in items({"sets": names}, "sets", str)})
            if len(names) > size or kept in decodings:
                raise Rejected(f"the set {names} is there twice, or has more than {size} instances")
            if len(row) != len(H.labels) or any(label not in own for label, own in zip(row, H.labels)):
                raise Rejected(f"the decoding of {names} must give each instance one of its labels")
            decodings[kept] = as_bits([label != own[0] for label, own in zip(row, H.labels)])
        if (sample := _lost_sample(H, decodings, size)) is not None:
            shown = ", ".join(f"{H.instances[x]} = {H.labels[x][code]}" for x, code in sample)
            raise Rejected(f"no set decodes to the sample {{{shown}}}")

    def is_hard_core(self, H: Table, size: int, evidence: Document) -> bool:
        """The core is a set of instances with more labellings than small subsets. Each needs its own."""
        columns = listed(evidence, "columns", len(H.instances))
        small_sets = sum(math.comb(len(columns), each) for each in range(min(size, len(columns)) + 1))
        return len({row.tobytes() for row in H.codes[:, columns]}) > small_sets

    def clauses(self, cnf: Any, H: Table, size: int, options: Document) -> Callable[[Any], Document]:
        """decoded[t, x]: the t-th set's decoding has the second label at x. serves[p, t]: it fits sample p.

        The option "columns" keeps only the samples within those, which the same decoder must serve.
        """
        cnf.expect(2 ** len(columns := listed(options, "columns", len(H.instances))))
        codes = H.codes[:, columns]
        number = {kept: t for t, kept in enumerate(subsets(range(len(columns)), size))}
        decoded = cnf.variables(len(number), len(columns), meaning="decoded[set, column], larger sets first")
        for domain in filter(None, subsets(range(len(columns)), len(columns))):
            signs = 2 * np.array(sorted(set(map(tuple, codes[:, domain].tolist())))) - 1
            within = decoded[[number[kept] for kept in subsets(domain, size)]][:, domain]
            cnf.add_any(serves := cnf.variables(len(signs), len(within)))
            cnf.add(-serves[:, :, None], signs[:, None, :] * within)
        return lambda truth: write_decoder(
            H,
            {
                sum(1 << columns[x] for x in kept): sum(1 << x for x, on in zip(columns, row) if on)
                for kept, row in zip(number, truth[decoded])
            },
        )


def subsets(members: Sequence[int], size: int) -> Iterator[tuple[int, ...]]:
    """Those of at most this size, the largest first."""
    for each in range(min(size, len(members)), -1, -1):
        for subset in combinations(members, each):
            check_time()
            yield subset


def bits_of(number: int) -> Iterator[int]:
    while number:
        yield (lowest := number & -number)
        number ^= lowest


def _lost_sample(H: Table, decodings: Decodings, size: int) -> list[Cell] | None:
    """A sample that no set serves, if there is one."""
    having = [(as_bits(column == 0), as_bits(column == 1)) for column in H.codes.T]
    turns = {kept: turn for turn, kept in enumerate(decodings)}
    # A case is all samples with the cells `inside`, which the `concepts` fit, and none of those `outside`.
    cases: list[tuple[list[Cell], int, set[Cell]]] = [([], (1 << len(H)) - 1, set())]
    while cases:
        inside, concepts, outside = cases.pop()
        domain, ones = sum(bits := [1 << x for x, _ in inside]), sum(code << x for x, code in inside)
        offers = (decodings[kept] for kept in map(sum, subsets(bits, size)) if kept in decodings)
        if (decoded := next((each for each in offers if each & domain == ones), None)) is None:
            return inside
        # That set serves them all, but for those with a cell that it gets wrong. There is a case for each
        # that may be the first. Any order is sound, and that of the witness's sets makes for few cases.
        wrong = {(x, code) for x, sides in enumerate(having) if concepts & sides[code := ~decoded >> x & 1]}
        for _, (x, code) in sorted((turns.get(domain | 1 << cell[0], 0), cell) for cell in wrong - outside):
            cases.append(([*inside, (x, code)], concepts & having[x][code], outside))
            outside = outside | {(x, code)}
    return None


def write_decoder(H: Table, decodings: Decodings) -> Document:
    sets, rows = [], []
    for kept in sorted(decodings, key=int.bit_count):
        check_time()
        sets.append([H.instances[bit.bit_length() - 1] for bit in bits_of(kept)])
        digits = f"{decodings[kept]:0{len(H.labels)}b}"[::-1]
        rows.append([own[-1] if digit == "1" else own[0] for own, digit in zip(H.labels, digits)])
    return {"instances": list(H.instances), "sets": sets, "decodings": rows}
