"""Squint: the agnostic learner, a mixture of experts that tunes its own learning rate."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from dimcheck.clock import check_time
from dimcheck.online.process_experts import Floats, prior_at, prior_by_concept
from dimcheck.online.process_rule import ProcessRule
from dimcheck.online.processes import Process
from dimcheck.online.protocol import Bound, BuiltInLearner
from dimcheck.structures.subsequences import NodeWeights
from dimcheck.structures.trie import Trie
from dimcheck.tables.cells import Ints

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

    R sums the mixture's expected loss minus the expert's, and V the squares. The experts are Algorithm 4's,
    one for each leaf of the trie, or with a `process` Algorithm 7's. Each predicts as some concept does, and
    is kept as that concept's row. The integrals are Gauss-Legendre sums.
    """

    name = "squint"

    def __init__(self, process: Process | None = None, seed: int = 0) -> None:
        self._process, self._seed = process, seed

    def _prepare(self) -> None:
        self.experts: Ints = np.arange(len(self.H))
        self.prior: Floats
        if self._process is not None:
            self.prior = prior_by_concept(ProcessRule(self.H, self.columns, self._process, self._seed))
            self._least_prior = float(prior_at(len(self.H) + 1))
        else:
            if (trie := Trie.of(self.H, self.columns)).leaf_count:
                self.experts = experts_in_order(trie)
            self.prior = prior_at(np.arange(1, len(self.experts) + 1))
            self.prior /= self.prior.sum()
            self._least_prior = float(self.prior[-1])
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

    def potential(self) -> float:
        """The sum of prior times the integral of (exp(eta R - eta^2 V) - 1) / eta. It never exceeds 0."""
        potentials = np.expm1(self._exponents(self._sums)) @ (self._masses / self._rates)
        return float(self.prior @ potentials[self._group])

    def guarantee(self) -> Bound:
        """A bound on every expert's R, from T and a lower bound p on the priors. No label enters it.

        Let the quadrature have rates eta in (0, 1/2) with masses m > 0, let c = m / eta, and let Z be the
        sum of c. A round adds r in [-1, 1] to an expert's R, and exp(eta r - eta^2 r^2) <= 1 + eta r since
        eta r >= -1/2. So the sum of prior * c * exp(eta R - eta^2 V), over experts and rates, grows by at
        most the sum of prior * m * exp(eta R - eta^2 V) * r. That is 0, as these are the mixture's weights.
        The sum starts at Z or less, its terms are positive, and V <= T. Hence, for each expert,

            p * (the sum of c * exp(eta R - eta^2 T)) <= Z.

        The left side grows with R, so bisection finds the highest R that this allows. Also R <= T.
        """
        rounds, shares = len(self.columns), self._masses / self._rates
        offsets = np.log(self._least_prior * shares / shares.sum()) - self._rates**2 * rounds
        low, high = 0.0, float(rounds)
        while high - low > 1e-6:
            middle = (low + high) / 2
            allowed = np.logaddexp.reduce(offsets + self._rates * middle) <= 0
            low, high = (middle, high) if allowed else (low, middle)
        odds = math.ceil(round(1 / self._least_prior, 3))
        return Bound("expected regret", high, f"on any labels, from T and priors of at least 1/{odds:,}")
