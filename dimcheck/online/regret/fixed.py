"""Gains on fixed sequences. Signs are independent, so a sequence is just a count for each move."""

from __future__ import annotations

import math
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.limits import MEMO_BYTES
from dimcheck.online.regret.scores import Scores, TooLarge, binomials, smallest_int_type, unique_rows
from dimcheck.tables.cells import Ints

_MOST_CELLS = 1 << 23
_MANY_SEQUENCES = 1 << 20
_BLOCK_SEQUENCES = 256
_BLOCK_STATES = 1 << 15
Ways = NDArray[Any]
_Spread = tuple[tuple[int, ...], Ints, Ways]
"""A sequence, the states that it leads to, and the number of sign paths to each."""


def _repeat(states: Ints, ways: Ways, move: Ints, walk: Ways) -> tuple[Ints, Ways]:
    """The concepts' scores, and the weight of the sign paths to each, after more rounds of a move.

    `walk` weighs the sums of those rounds' signs, which are 2 apart and centred on 0.
    """
    digits = sys.getsizeof(ways.max() * walk.max()) if ways.dtype == object else 0
    if states.size * len(walk) > _MOST_CELLS or digits * len(ways) * len(walk) > MEMO_BYTES:
        raise TooLarge
    sums = np.arange(1 - len(walk), len(walk), 2).astype(states.dtype)[:, np.newaxis] * move
    after = (states[:, np.newaxis, :] + sums).reshape(-1, len(move))
    return after, (ways[:, np.newaxis] * walk).ravel()


def _walk_chances(count: int) -> Ways:
    """The law of a sum of fair signs, less the tails that Hoeffding's bound puts under 10^-21."""
    if _exact_type(count, 0) is float:
        return np.array([ways / 2**count for ways in binomials(count)])
    first = max(0, count // 2 - 5 * math.isqrt(count) - 5)
    heads = np.arange(first, count - first)
    weights: Ways = np.cumprod(np.append(1, (count - heads) / (heads + 1)))
    weights /= weights.sum()
    return weights


def _exact_type(rounds: int, magnitude: int) -> type:
    """Floats are exact, and fast, while every sum fits their 53 bits."""
    return float if rounds + magnitude.bit_length() <= 52 else object


def coin_gain(rounds: int) -> Fraction:
    """The gain of two concepts that score 0 and 1 in every round: half the mean distance of a fair walk."""
    return Fraction(rounds * math.comb(rounds - 1, (rounds - 1) // 2), 1 << rounds)


def expected_best(moves: Ints, counts: Mapping[int, int], start: Ints, exact: bool = True) -> Fraction:
    """E max_h (start[h] + sum_t eps_t moves[x_t, h]), where each move is played `counts[move]` times.

    Concepts that the moves still to come cannot tell apart are merged into the best of them.
    Exact counts of paths have a bit for each round; without `exact`, their chances are held as floats.
    """
    # Nested moves, such as thresholds, merge concepts soonest when they are taken by size.
    order = sorted((j for j in counts if counts[j]), key=lambda j: np.count_nonzero(moves[j] != moves[j, 0]))
    rounds = sum(counts.values())
    if not order:
        return Fraction(int(start.max()))
    reach = 2 * (rounds * int(moves[order].max()) + int(np.abs(start).max()))
    table = moves[order].astype(smallest_int_type(reach))
    concepts = np.lexsort(table)
    table = table[:, concepts]
    differs = table[::-1, 1:] != table[::-1, :-1]
    last_parted = np.append(len(order), np.where(differs.any(axis=0), len(order) - 1 - differs.argmax(0), -1))
    kept = np.arange(len(concepts))
    states = start[concepts].astype(table.dtype)[np.newaxis]
    ways: Ways = np.ones(1, _exact_type(rounds, reach) if exact else float)
    total, paths = Fraction(0), 1
    for turn in range(len(order) + 1):
        check_time()
        heads = np.flatnonzero(last_parted[kept] >= turn)
        states, kept = np.maximum.reduceat(states, heads, axis=1), kept[heads]
        leaders = states.max(axis=1)
        total += Fraction(ways @ leaders.astype(ways.dtype)) / paths
        if turn < len(order):
            states, places = unique_rows(states - leaders[:, np.newaxis])
            merged = np.zeros(len(states), ways.dtype)
            np.add.at(merged, places, ways)
            count = counts[order[turn]]
            walk = np.array(binomials(count), ways.dtype) if exact else _walk_chances(count)
            states, ways = _repeat(states, merged, table[turn, kept], walk)
            paths <<= count * exact
    return total


@dataclass(frozen=True)
class _Block:
    """Some sequences, their distinct states, and the number of sign paths from each to each."""

    sequences: list[tuple[int, ...]]
    states: Ints
    ways: Ways
    lead: Ways
    """For each sequence, the sum over its paths of what was taken off to bring the leader to 0."""


class FixedSearch:
    """The best sequence found so far, as moves, and its gain."""

    def __init__(self, scores: Scores, rounds: int) -> None:
        self._scores, self._rounds = scores, rounds
        self._start = np.zeros(scores.moves.shape[1], np.int64)
        widest = int(scores.spreads.argmax())
        self.sequence: tuple[int, ...] = (widest,) * rounds
        self.gain = scores.spread * coin_gain(rounds)

    def gain_of(self, sequence: tuple[int, ...]) -> Fraction:
        return expected_best(self._scores.moves, Counter(sequence), self._start)

    def _offer(self, sequence: tuple[int, ...]) -> bool:
        gain = self.gain_of(sequence)
        if better := gain > self.gain:
            self.gain, self.sequence = gain, tuple(sorted(sequence))
        return better

    def spread_out(self, ceiling: Fraction) -> None:
        """Tries the sequences that share the rounds among evenly spaced moves."""
        count = len(self._scores.moves)
        for used in range(2, min(count, self._rounds) + 1):
            if self.gain < ceiling:
                spaced = [(2 * i + 1) * count // (2 * used) for i in range(used)]
                self._offer(tuple(spaced[turn % used] for turn in range(self._rounds)))

    def climb(self, ceiling: Fraction) -> None:
        """Changes one round at a time, while that helps."""
        count = len(self._scores.moves)
        improved = True
        while improved:
            improved = False
            for move in range(count):
                for old in set(self.sequence) - {move}:
                    if self.gain == ceiling:
                        return
                    if old in self.sequence:
                        at = self.sequence.index(old)
                        improved |= self._offer((*self.sequence[:at], move, *self.sequence[at + 1 :]))

    @cached_property
    def _needs_only_first_moves(self) -> bool:
        """A sequence has no more moves than rounds. If all choices of so many are alike, any will do."""
        moves, rounds = self._scores.moves, self._rounds
        if (
            self._scores.spread > 1
            or len(moves) <= rounds
            or math.comb(len(moves) + rounds - 1, rounds) < _MANY_SEQUENCES
        ):
            return False
        from dimcheck.solvers.symmetries.alike import AlikeColumns

        return AlikeColumns(moves.T).maps_down_to(rounds) is not None

    def exhaust(self, ceiling: Fraction) -> None:
        """Tries every sequence, unless one reaches the ceiling.

        Each is a sequence of the first half of the moves and one of the second. Sequences share most of
        their states, so the best concept is found once for each pair of states, and two matrix products
        give the gains of all pairs of sequences.
        """
        moves, rounds = self._scores.moves, self._rounds
        reach = 4 * rounds * self._scores.spread
        self._table, self._exact = moves.astype(smallest_int_type(reach)), _exact_type(rounds, reach)
        by_size = np.argsort(np.count_nonzero(moves != moves[:, :1], axis=1), kind="stable").tolist()
        if self._needs_only_first_moves:
            by_size = [move for move in by_size if move < rounds]
        halves = by_size[: len(by_size) // 2], by_size[len(by_size) // 2 :]
        for length in sorted(range(rounds + 1), key=lambda length: abs(2 * length - rounds)):
            short, long = sorted(zip((length, rounds - length), halves))
            # Of concepts that the short side's moves cannot part, only the best counts.
            groups = unique_rows(moves[short[1]].T)[1] if short[0] and short[1] else self._start
            held, size = [], 0
            for block in self._blocks(*short, groups):
                held.append(block)
                if (size := size + block.ways.size + block.states.size // 8) > 4 * _MOST_CELLS:
                    raise TooLarge
            for block in self._blocks(*long, groups) if held else ():
                for other in held:
                    if self.gain == ceiling:
                        return
                    self._pair(block, other)

    def _pair(self, left: _Block, right: _Block) -> None:
        totals = np.outer(left.lead, right.ways.sum(axis=1)) + np.outer(left.ways.sum(axis=1), right.lead)
        step = max(1, _MOST_CELLS // 8 // len(right.states))
        columns = np.ascontiguousarray(right.states.T)
        for start in range(0, len(left.states), step):
            part = left.states[start : start + step]
            best = part[:, :1] + columns[0]
            for group in range(1, len(columns)):
                check_time()
                np.maximum(best, part[:, group, np.newaxis] + columns[group], out=best)
            factors = [left.ways[:, start : start + step], best.astype(self._exact), right.ways.T]
            totals += np.linalg.multi_dot(factors)
        row, column = np.unravel_index(totals.argmax(), totals.shape)
        if (gain := Fraction(int(totals[row, column]), 1 << self._rounds)) > self.gain:
            self.gain, self.sequence = gain, tuple(sorted(left.sequences[row] + right.sequences[column]))

    def _sequences(
        self, moves: list[int], length: int, prefix: tuple[int, ...], states: Ints, ways: Ways
    ) -> Iterator[_Spread]:
        if not length:
            yield prefix, states, ways
            return
        for index, move in enumerate(moves):
            check_time()
            for count in range(length, length - 1 if index == len(moves) - 1 else 0, -1):
                after = _repeat(states, ways, self._table[move], np.array(binomials(count), ways.dtype))
                yield from self._sequences(
                    moves[index + 1 :], length - count, prefix + (move,) * count, *after
                )

    def _blocks(self, length: int, moves: list[int], groups: Ints) -> Iterator[_Block]:
        order = np.argsort(groups, kind="stable")
        heads = np.flatnonzero(np.diff(groups[order], prepend=-1))
        start = np.zeros_like(self._table[:1])
        waiting = self._sequences(moves, length, (), start, np.ones(1, self._exact))
        while batch := _batch(waiting):
            sequences, states, ways = zip(*batch)
            owners = np.repeat(np.arange(len(batch)), list(map(len, ways)))
            paths = np.concatenate(ways)
            merged = np.maximum.reduceat(np.concatenate(states)[:, order], heads, axis=1)
            leaders = merged.max(axis=1)
            distinct, places = unique_rows(merged - leaders[:, np.newaxis])
            table, lead = (
                np.zeros((len(batch), len(distinct)), paths.dtype),
                np.zeros(len(batch), paths.dtype),
            )
            np.add.at(table, (owners, places), paths)
            np.add.at(lead, owners, paths * leaders.astype(paths.dtype))
            yield _Block(list(sequences), distinct, table, lead)


def _batch(waiting: Iterator[_Spread]) -> list[_Spread]:
    batch, cells, states = [], 0, 0
    for spread in waiting:
        batch.append(spread)
        cells, states = cells + spread[1].size, states + len(spread[1])
        if len(batch) == _BLOCK_SEQUENCES or states > _BLOCK_STATES or cells > _MOST_CELLS:
            break
    return batch
