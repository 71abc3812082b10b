"""Squint: the agnostic learner, a mixture of experts that tunes its own learning rate."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.online.protocol import Bound, BuiltInLearner
from dimcheck.structures.subsequences import NodeWeights
from dimcheck.structures.trie import Trie
from dimcheck.tables.cells import Ints

Floats = NDArray[np.float64]
_CHUNK_CELLS = 1 << 15
_MOST_RATES = 600


def experts_in_order(trie: Trie) -> Ints:
    """The leaves' rows, by |J| max J and then |J|, where J is the rounds in which `weight` errs on a leaf."""
    weights = NodeWeights(trie)
    errors, last = [0] * len(trie.children), [0] * len(trie.children)
    for fork in reversed(trie.forks_below(trie.root)):
        if not fork % 1024:
            check_time()
        predicted = weights.heaviest(trie.children[fork])
        for child in trie.children[fork]:
            errors[child] = errors[fork] + (child != predicted)
            last[child] = last[fork] if child == predicted else trie.positions[fork] + 1
    return trie.rows[sorted(range(trie.leaf_count), key=lambda z: (errors[z] * last[z], errors[z]))]


class SquintLearner(BuiltInLearner):
    """Weighs an expert by its prior times the integral over 0..1/2 of exp(eta R - eta^2 V).

    R sums the mixture's expected loss minus the expert's, and V the squares. The experts are the trie's
    leaves, or the concepts if the learner may not look ahead (or if the trie is empty). The j-th has a
    prior in proportion to 1/(j(j+1)). The integrals are Gauss-Legendre sums, and Squint's potential
    argument holds for these sums exactly, since it holds for any weights on the rates.
    """

    name = "squint"

    def __init__(self, look_ahead: bool = True) -> None:
        self._look_ahead = look_ahead

    def _prepare(self) -> None:
        self.experts: Ints = np.arange(len(self.H))
        if self._look_ahead and (trie := Trie.of(self.H, self.columns)).leaf_count:
            self.experts = experts_in_order(trie)
        places = np.arange(1.0, len(self.experts) + 1)
        self.prior: Floats = (places[-1] + 1) / places[-1] / (places * (places + 1))
        # The integrand's peak is at least 1/sqrt(T) wide, and at an end 1/T, where the nodes crowd.
        count = min(12 + math.ceil(1.5 * math.sqrt(len(self.columns))), _MOST_RATES)
        nodes, masses = np.polynomial.legendre.leggauss(count)
        self._rates, self._masses = (nodes + 1) / 4, masses / 4

    def _reset(self) -> None:
        # Experts that have had the same losses share R and V, so these are kept once for each group.
        self._group: Ints = np.zeros(len(self.experts), np.int64)
        self._sums: Floats = np.zeros((1, 2))
        self._mixture: Floats | None = None

    def _exponents(self, sums: Floats) -> Floats:
        return sums @ np.stack([self._rates, -(self._rates**2)])

    def _log_integrals(self) -> Floats:
        logs, step = [], max(1, _CHUNK_CELLS // len(self._rates))
        for start in range(0, len(self._sums), step):
            check_time()
            sums = self._sums[start : start + step]
            regret, variance = sums.T
            rate = np.clip(regret / (2 * variance + 1e-300), self._rates[0], self._rates[-1])
            peak = rate * (regret - rate * variance)
            exponents = self._exponents(sums)
            exponents -= peak[:, np.newaxis]
            logs.append(peak + np.log(np.exp(exponents, out=exponents) @ self._masses))
        return np.concatenate(logs)

    def _choose(self, column: int) -> tuple[None, Mapping[int, float]]:
        self._codes = self.H.cells.columns([column])[self.experts, 0]
        if self._codes.min() == self._codes.max():
            self._shares = {int(self._codes[0]): 1.0}
            return None, self._shares
        if self._mixture is None:
            logs = self._log_integrals()
            self._mixture = self.prior * np.exp(logs - logs.max())[self._group]
        shares = np.bincount(self._codes.astype(np.int64) + 1, self._mixture) / self._mixture.sum()
        self._shares = {code - 1: share for code, share in enumerate(shares.tolist()) if share}
        return None, self._shares

    def _observe(self, column: int, code: int) -> None:
        wrong = self._codes != code
        if wrong.all() or not wrong.any():
            return
        split = 2 * self._group + wrong
        used = np.bincount(split) > 0
        kept = np.flatnonzero(used)
        regret = 1 - self._shares.get(code, 0.0) - kept % 2
        self._sums = self._sums[kept // 2] + np.stack([regret, regret**2], axis=1)
        self._group, self._mixture = (np.cumsum(used) - 1)[split], None

    def _potentials(self, sums: Floats) -> Floats:
        with np.errstate(over="ignore"):
            potentials: Floats = np.expm1(self._exponents(sums)) @ (self._masses / self._rates)
        return potentials

    def potential(self) -> float:
        """The sum of prior times the integral of (exp(eta R - eta^2 V) - 1) / eta. It never exceeds 0."""
        return float(self.prior @ self._potentials(self._sums)[self._group])

    def guarantee(self) -> Bound:
        """The highest R that the best expert, with its prior and V, can have under a potential of at most 0.

        Every other expert's term is at least that of R = -T and V = T.
        """
        rounds = len(self.columns)
        regrets = self._sums[self._group, 0]
        best = int(np.argmax(regrets > regrets.max() - 0.5))
        prior, variance = self.prior[best], self._sums[self._group[best], 1]
        room = -(1 - prior) / prior * self._potentials(np.array([[-rounds, rounds]], float))[0]
        low, high = 0.0, float(rounds)
        while high - low > 1e-6:
            middle = (low + high) / 2
            fits = self._potentials(np.array([[middle, variance]]))[0] <= room
            low, high = (middle, high) if fits else (low, middle)
        return Bound("expected regret", high, f"its potential, as the best expert is number {best + 1:,}")
