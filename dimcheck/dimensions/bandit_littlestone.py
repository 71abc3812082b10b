from collections.abc import Callable
from itertools import accumulate

from ..model.game import Game, Parts, Space, Value


class BanditLittlestone(Game):
    """The bandit Littlestone dimension is the number of mistakes that an adversary can force on a
    deterministic learner who is told only whether each guess was right. The value of a version space is the
    highest, over the instances that split it, of 1 + the least, over the labels y that it gives there, of the
    value of the space without the concepts that give y. It is 0 if no instance splits the space.
    """

    needs_total = is_monotone = ignores_values = True
    source = "Daniely, Sabato, Ben-David and Shalev-Shwartz, Conference on Learning Theory (2011)"
    example = ("hexagon", "bandit-littlestone", 3)

    def rule(self, parts: Parts, value: Callable[[Space], Value]) -> Value:
        whole = parts.where(lambda label: True)
        return 1 + min([value(whole - part) for part in parts.values()])

    def shortcut(self, parts: Parts, value: Callable[[Space], Value]) -> Value:
        """The adversary repeats the instance until one of the j + 1 best parts is left, and plays on that."""
        return max(j + worth for j, worth in enumerate(sorted(map(value, parts.values()), reverse=True)) if j)

    def most(self, concepts: int, labels: list[int]) -> Value:
        """A wrong guess of the commonest of k labels leaves k - 1 of them, and at most (k - 1) / k of the
        concepts. One bound rounds down with the largest k each time; the other uses up the labels.
        """
        mistakes, left, widest = 0, concepts, max(labels)
        while left > 1:
            mistakes, left = mistakes + 1, left * (widest - 1) // widest
        mildest = sorted((k for count in labels for k in range(2, count + 1)), reverse=True)[:mistakes]
        shares = accumulate(mildest, lambda left, k: left - left // k, initial=concepts << 32)  # Rounded up.
        return sum(share >= 1 << 32 for share in shares) - 1
