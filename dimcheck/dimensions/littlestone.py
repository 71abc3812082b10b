from .shape import Shape
from .trees import Trees


class Littlestone(Trees):
    """The Littlestone dimension is the greatest depth of a tree in which each node asks one instance."""

    rules = (*Trees.rules, "rank/equations", "scaled-rank/equations")
    source, example = "Littlestone, Machine Learning 2 (1988)", ("thresholds:n=7", "littlestone", 3)

    def shape(self, size: int) -> Shape:
        return (1,) * size
