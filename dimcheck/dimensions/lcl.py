from typing import Any

from ..errors import InputError
from ..model.pattern import BY_COUNTING_LABELLINGS
from .shape import Shape
from .trees import Trees


class Lcl(Trees):
    """The level-constrained Littlestone (LCL) dimension is the largest block of a tree with one node."""

    title, title_if_binary = "the level-constrained Littlestone (LCL) dimension", "the VC dimension"
    source = "Hanneke, Raman, Shaeiri and Subedi, NeurIPS 2024, arXiv:2411.01634"
    rules = (*Trees.rules, *BY_COUNTING_LABELLINGS)
    example = ("intervals:n=7", "lcl", 2)

    def shape(self, size: int) -> Shape:
        return (size,) if size else ()


class Vc(Lcl):
    """With two labels it is the Vapnik-Chervonenkis dimension: the most instances that get all labellings."""

    source, example = "Vapnik and Chervonenkis, Theory Probab. Appl. 16 (1971)", ("cube:n=3", "vc", 3)
    tree_is_a_set = True

    def check_class(self, H: Any) -> None:
        if not H.is_binary:
            raise InputError("vc is for binary classes; with more labels use lcl, natarajan, graph or ds")
