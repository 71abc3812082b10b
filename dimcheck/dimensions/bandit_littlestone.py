from collections.abc import Callable

from ..model.game import Game, Parts, Space, Value


class BanditLittlestone(Game):
    """The bandit Littlestone dimension is the number of mistakes that an adversary can force on a
    deterministic learner who is told only whether each guess was right. The value of a version space is the
    highest, over the instances that split it, of 1 + the least, over the labels y that it gives there, of the
    value of the space without the concepts that give y. It is 0 if no instance splits the space.
    """

    needs_total = is_monotone = True
    source = "Daniely, Sabato, Ben-David and Shalev-Shwartz, Conference on Learning Theory (2011)"
    example = ("hexagon", "bandit-littlestone", 3)

    def rule(self, parts: Parts, value: Callable[[Space], Value]) -> Value:
        whole = parts.where(lambda label: True)
        worth = 1 + min([value(whole - part) for part in parts.values()])
        # With true values the maximum changes nothing: the adversary can repeat the instance until one label
        # is left. Stating it spares a table from listing every subset of the labels.
        return max(worth, len(parts) - 1)

    def most(self, concepts: int, labels: int) -> Value:
        """A wrong guess of the commonest label rules out at least its share of the concepts."""
        mistakes = 0
        while concepts > 1:
            concepts, mistakes = concepts * (labels - 1) // labels, mistakes + 1
        return mistakes
