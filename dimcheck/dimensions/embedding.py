"""Whether the conditions of one recorded pattern are among those of another, with its unknowns renamed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

from ..clock import check_time
from ..model.fields import Document
from .recorded import renamed

_MOST_TRIALS = 200_000  # A count and not a time, so that the clauses are the same on every machine.


def sides_in(condition: Any) -> Iterator[Any]:
    """The sides of all its comparisons."""
    relation, *parts = condition
    return chain.from_iterable(map(sides_in, parts)) if relation in ("&", "|") else iter(parts)


def concept_images(small: Document, large: Document, instances: Sequence[int]) -> list[int] | None:
    """An image for each concept that goes with these images of the instances; None if none is found."""
    every = range(large["concepts"])
    known = {renamed(each, every, range(sum(large["instances"]))) for each in large["conditions"]}
    mentions = [{h for h, _, _ in sides_in(each) if h is not None} for each in small["conditions"]]
    # Once the busiest concepts are placed, the others seldom depend on each other.
    busy = Counter(chain.from_iterable(mentions))
    order = sorted(range(small["concepts"]), key=lambda h: -busy[h])
    turn = {h: index for index, h in enumerate(order)}
    due: list[list[Any]] = [[] for _ in range(len(order) + 1)]
    for condition, concepts in zip(small["conditions"], mentions):
        due[max([turn[h] + 1 for h in concepts], default=0)].append(condition)
    images, waiting = [0] * len(order), [iter([0])]
    for _ in range(_MOST_TRIALS):
        if (image := next(waiting[-1], None)) is None:
            waiting.pop()
            if not waiting:
                break
            continue
        if placed := len(waiting) - 1:
            images[order[placed - 1]] = image
        if all(renamed(condition, images, instances) in known for condition in due[placed]):
            if placed == len(order):
                return images
            check_time()
            first = min(order[placed], len(every))
            waiting.append(chain(every[first:], every[:first]))
    return None


def contains(large: Document, small: Document) -> bool:
    """True only if a witness of the larger holds one of the smaller, on the first or the last instances."""
    pairs = list(zip(accumulate(large["instances"], initial=0), large["instances"], small["instances"]))
    if len(pairs) < len(small["instances"]) or any(count > room for _, room, count in pairs):
        return False
    firsts = [start + i for start, _, count in pairs for i in range(count)]
    lasts = [start + room - count + i for start, room, count in pairs for i in range(count)]
    return any(concept_images(small, large, instances) is not None for instances in (firsts, lasts))
