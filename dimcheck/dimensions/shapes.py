"""Trees of a shape that the user gives."""

import re

from ..errors import InputError
from .shape import MAX_TREE_FORKS_PER_PATH, Shape
from .trees import Trees


class Shaped(Trees):
    """The value of shape:B,B,... is the greatest depth of a tree whose nodes ask so many instances each."""

    source, example = "arXiv:2605.30479", ("cube:n=3", "shape:2,1", 2)

    def __init__(self, name: str) -> None:
        family, _, sizes = name.partition(":")
        self.blocks = (
            tuple(map(int, sizes.split(","))) if re.fullmatch(r"\d{1,4}(,\d{1,4})*", sizes) else (0,)
        )
        if min(self.blocks) < 1 or sum(self.blocks) > MAX_TREE_FORKS_PER_PATH:
            raise InputError(
                f"a shape is block sizes of 1 or more that add up to at most {MAX_TREE_FORKS_PER_PATH}"
            )
        self.name, self.largest = f"{family}:{','.join(map(str, self.blocks))}", len(self.blocks)

    def shape(self, size: int) -> Shape:
        return self.blocks[:size]
