from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ..clock import check_time
from ..errors import Rejected
from ..model.fields import Document, items
from ..model.pattern import Pattern
from ..model.table import Table
from .shape import Shape


class Ds(Pattern):
    """The Daniely-Shalev-Shwartz (DS) dimension is the most instances on which the class holds a pseudo-cube:
    some concepts in which each has, for each of the instances, a neighbour that differs there and only there.
    """

    # The number of concepts is open, so no model can list them, and the check and the clauses stand here.
    rules, ignores_values = ("cases/peeling", "cases/cores", "cases/blocks", "lrat"), True
    title, title_if_binary = "the Daniely-Shalev-Shwartz (DS) dimension", "the VC dimension"
    source, example = "Daniely and Shalev-Shwartz, COLT 2014", ("hexagon", "ds", 2)

    def counting_bound(self, H: Table) -> float:
        """A pseudo-cube contains an LCL tree."""
        return min(len(H).bit_length() - 1, len(H.instances))

    def plain_shape(self, H: Table, size: int) -> Shape | None:
        return (size,)

    def check_witness(self, H: Table, size: int, witness: Document) -> None:
        instances, concepts = items(witness, "instances", str), items(witness, "concepts", str)
        if len(instances) != size or not concepts or witness != self.witness(H, size, instances, concepts):
            raise Rejected(f"its witness must have {size} instances, a concept, and the true labels")
        rows = [(concept, tuple(row)) for concept, row in zip(concepts, witness["rows"])]
        for i, instance in enumerate(instances):
            if len(rows) > 255:
                check_time()
            lines = Counter(row[:i] + row[i + 1 :] for row in {row for _, row in rows})
            for concept, row in rows:
                if row[i] is None or lines[row[:i] + row[i + 1 :]] < 2:
                    raise Rejected(f"{concept} is undefined at {instance}, or lacks a neighbour there")

    def clauses(self, cnf: Any, H: Table, size: int, options: Document) -> Callable[[Any], Document]:
        """chosen[column]: the instance is in the set. member[row]: the concept is in the pseudo-cube.
        linked[pair]: both concepts are members, and at most one chosen column tells them apart.

        At least `size` columns are chosen, which is enough, as a pseudo-cube's projections are pseudo-cubes.
        """
        from ..model.counters import at_least

        (height, width), codes = H.codes.shape, H.codes
        cnf.expect(height * (height - 1) // 2 * max(width // 2, 3))
        one, other = np.triu_indices(height, 1)
        both = (codes[one] >= 0) & (codes[other] >= 0)
        apart = both & (codes[one] != codes[other])
        close = apart.any(axis=1) & ((both & ~apart).sum(axis=1) >= size - 1)  # Neighbours agree elsewhere.
        one, other, (pair, column) = one[close], other[close], np.nonzero(apart[close])
        member, linked = cnf.variables(height, meaning="member[row]"), cnf.variables(len(one))
        at_least(cnf, chosen := cnf.variables(width, meaning="chosen[column]"), size)
        cnf.add_any(member)
        cnf.add(-linked, member[np.stack([one, other])])
        # At each chosen column, a member is linked to a concept that differs there. So it is defined there.
        cells = np.concatenate([one[pair] * width + column, other[pair] * width + column])
        cnf.add_implied([np.repeat(member, width), np.tile(chosen, height)], np.tile(linked[pair], 2), cells)
        seen = cnf.variables(len(pair))  # A chosen column, this one or an earlier, tells the pair apart.
        later = np.flatnonzero(pair[1:] == pair[:-1]) + 1
        cnf.add(-chosen[column], seen)
        cnf.add(-seen[later - 1], seen[later])
        cnf.add(-linked[pair[later]], -seen[later - 1], -chosen[column[later]])

        def read(truth: Any) -> Document:
            columns, rows = np.flatnonzero(truth[chosen])[:size], np.flatnonzero(truth[member])
            rows = rows[np.unique(codes[np.ix_(rows, columns)], axis=0, return_index=True)[1]]
            return self.witness(
                H, size, [H.instances[x] for x in columns.tolist()], [H.concepts[h] for h in rows.tolist()]
            )

        return read
