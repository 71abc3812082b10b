"""The dimensions, straight from their definitions. A class is a list of rows; None is undefined."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations, count, permutations, product


def shape_of(kind, depth):
    plain = kind.removeprefix("indifferent-")
    if plain.startswith("shape:"):
        return tuple(map(int, plain[6:].split(",")))[:depth]
    if plain == "lcll":
        return tuple(range(1, depth + 1))
    return (1,) * depth if plain == "littlestone" else (depth,)


def split(rows, x):
    labels = {row[x] for row in rows} - {None}
    return [frozenset(row for row in rows if row[x] == y) for y in labels]


def has_plain_tree(rows, shape):
    width = len(next(iter(rows)))

    def follows(space, sequence, rest):
        if not sequence:
            return tree(space, rest)
        return sum(follows(part, sequence[1:], rest) for part in split(space, sequence[0])) >= 2

    @cache
    def tree(space, shape):
        return not shape or any(follows(space, xs, shape[1:]) for xs in permutations(range(width), shape[0]))

    return tree(frozenset(rows), shape)


def defined_on(rows, sequence):
    return frozenset(p for row in rows if None not in (p := tuple(row[x] for x in sequence)))


def has_indifferent_tree(rows, shape):
    """Tries every sequence of instances for the nodes, listed breadth first."""
    starts, total, bits = {}, 0, 0
    for size in shape:
        for path in product((0, 1), repeat=bits):
            starts[path] = total, size
            total += size
        bits += size

    def node(patterns, path):
        if len(path) == bits:
            return True
        start, size = starts[path]
        earlier = {p[:start] for p in patterns}
        return any(block([p for p in patterns if p[:start] == e], path, start, size) for e in earlier)

    def block(patterns, path, position, left):
        if not left:
            return node(patterns, path)
        return any(
            block(zero, (*path, 0), position + 1, left - 1) and block(one, (*path, 1), position + 1, left - 1)
            for zero, one in permutations(split(patterns, position), 2)
        )

    return any(node(defined_on(rows, xs), ()) for xs in permutations(range(len(rows[0])), total))


def rank(patterns, position=0):
    """The rank of the trie of some complete label histories."""
    if len(patterns) < 2:
        return 0
    ranks = sorted((rank(part, position + 1) for part in split(patterns, position)), reverse=True)
    return ranks[0] if len(ranks) == 1 else max(ranks[0], ranks[1] + 1)


def mistakes(rows, rounds):
    """M(rounds). Repeating an instance adds nothing, so shorter sequences stand for those with repeats."""
    width = len(rows[0])
    lengths = range(min(rounds, width) + 1)
    return max(rank(defined_on(rows, xs)) for length in lengths for xs in permutations(range(width), length))


def shatters(patterns, size, kind):
    if kind == "vc":
        return len(patterns) == 2**size
    if kind == "natarajan":
        return any(
            all(a != b for a, b in zip(f, g)) and set(product(*zip(f, g))) <= patterns
            for f, g in combinations(patterns, 2)
        )
    if kind == "graph":
        return any(len({tuple(a == b for a, b in zip(f, p)) for p in patterns}) == 2**size for f in patterns)
    while True:
        kept = {
            p
            for p in patterns
            if all(
                any([j for j in range(size) if p[j] != q[j]] == [i] for q in patterns) for i in range(size)
            )
        }
        if kept == patterns:
            return bool(kept)
        patterns = kept


def has_witness(rows, kind, depth):
    if kind in ("vc", "natarajan", "graph", "ds"):
        return any(
            shatters(defined_on(rows, xs), depth, kind) for xs in combinations(range(len(rows[0])), depth)
        )
    shape = shape_of(kind, depth)
    if len(shape) < depth and "shape:" in kind:
        return False
    if 2 ** sum(shape) > len(rows):
        return False
    return (
        has_indifferent_tree(rows, shape) if kind.startswith("indifferent-") else has_plain_tree(rows, shape)
    )


def deepest_witness(rows, kind):
    return next(found for found in count() if not has_witness(rows, kind, found + 1))


def subsets(rows):
    """All sets of instances, the smallest first."""
    width = len(rows[0])
    return [xs for size in range(width + 1) for xs in combinations(range(width), size)]


def star(rows):
    def is_star(patterns, size):
        return any(
            {(i,) for i in range(size)} <= {tuple(i for i in range(size) if p[i] != c[i]) for p in patterns}
            for c in patterns
        )

    return max(len(xs) for xs in subsets(rows) if is_star(defined_on(rows, xs), len(xs)))


def teaching(rows):
    def teaches(xs, h):
        return all(g == h or any(g[x] != h[x] for x in xs) for g in rows)

    return max(next(len(xs) for xs in subsets(rows) if teaches(xs, h)) for h in rows)


def fat(rows, scale):
    """The lower level can always be a label, and the higher one twice the scale above it."""
    numbers = [[None if y is None else Fraction(str(y)) for y in row] for row in rows]

    def sides(pattern, levels):
        return tuple(0 if y <= a else 1 if y >= a + 2 * scale else None for y, a in zip(pattern, levels))

    def is_shattered(patterns, size):
        return len(patterns) >= 2**size and any(
            set(product((0, 1), repeat=size)) <= {sides(p, levels) for p in patterns}
            for levels in product(*map(set, zip(*patterns)))
        )

    return max(len(xs) for xs in subsets(rows) if is_shattered(defined_on(numbers, xs), len(xs)))


def bandit_littlestone(rows):
    @cache
    def value(space):
        splits = (split(space, x) for x in range(len(rows[0])))
        return max(
            (1 + min(value(space - p) for p in parts) for parts in splits if len(parts) > 1), default=0
        )

    return value(frozenset(rows))


_BY_WITNESS = "littlestone lcl lcll vc shape indifferent-littlestone indifferent-lcll indifferent-shape"
DEFINITIONS = {
    **dict.fromkeys([*_BY_WITNESS.split(), "natarajan", "graph", "ds"], deepest_witness),
    "branching": lambda rows, _: mistakes(rows, len(rows[0])),
    "mistakes": lambda rows, kind: mistakes(rows, int(kind.partition(":")[2])),
    "star": lambda rows, _: star(rows),
    "teaching": lambda rows, _: teaching(rows),
    "fat": lambda rows, kind: fat(rows, Fraction(kind.partition(":")[2])),
    "bandit-littlestone": lambda rows, _: bandit_littlestone(rows),
}


def depth(rows, kind):
    return DEFINITIONS[kind.partition(":")[0]](list(dict.fromkeys(map(tuple, rows))), kind)


def applies(rows, kind):
    """Whether the dimension is defined for the class."""
    cells = {y for row in rows for y in row}
    if kind == "vc":
        return all(len(set(column) - {None}) <= 2 for column in zip(*rows))
    if kind.startswith("fat:"):
        return not any(isinstance(y, str) and y.isalpha() for y in cells)
    return None not in cells or kind not in ("teaching", "bandit-littlestone")


def random_rows(seed, most_concepts=14, most_instances=5):
    """A seeded class: binary, multiclass, partial binary and partial multiclass in turn."""
    r = random.Random(seed)
    labels = r.choice((3, 4)) if seed % 2 else 2
    holes = r.choice((0.1, 0.25)) if seed % 4 >= 2 else 0
    height, width = r.randint(1, most_concepts), r.randint(1, most_instances)
    bias = r.choice((0, 0, 0.4))

    def cell():
        return None if r.random() < holes else 0 if r.random() < bias else r.randrange(labels)

    return list(dict.fromkeys(tuple(cell() for _ in range(width)) for _ in range(height)))
