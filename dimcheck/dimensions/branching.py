from ..errors import InputError
from .ordered_trees import OrderedTrees
from .shape import Shape


class Branching(OrderedTrees):
    """The branching dimension is the greatest depth of such a tree, if each node asks one instance and the
    sequence may have any order. It is the most mistakes that a sequence known in advance can force.
    """

    source = "Hanneke, Raman, Shaeiri and Subedi, NeurIPS 2024, arXiv:2411.01634"
    rules = (*OrderedTrees.rules, "cases/subtrees")
    has_order, example = True, ("thresholds:n=7", "branching", 3)

    def shape(self, size: int) -> Shape:
        return (1,) * size


class Mistakes(Branching):
    """The value of mistakes:T, written M(T), is the same for sequences of at most T instances."""

    rules = (*Branching.rules, "cases/alike")
    example = ("thresholds:n=7", "mistakes:3", 2)

    def __init__(self, name: str) -> None:
        if not (rounds := name.partition(":")[2]).isdecimal() or len(rounds) > 9:
            raise InputError(f"{name!r} needs a number of rounds, as in mistakes:5")
        self.name, self.largest = f"mistakes:{int(rounds)}", int(rounds)
