from .indifferent import Indifferent
from .shapes import Shaped


class IndifferentShaped(Indifferent, Shaped):
    example = ("cube:n=3", "indifferent-shape:2,1", 1)
