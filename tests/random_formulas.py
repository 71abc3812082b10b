"""Random formulas in the whole language, and what Python makes of them."""

import math
from fractions import Fraction

from dimcheck.model.formulas.space import Space

INSTANCE = {"x": "real[3]", "n": "int", "p": "word"}
CONCEPT = {"w": "real[3]", "M": "int[2][3]", "j": "0..2", "s": "bool", "u": "word", "S": "set[nat]"}
SPACES = Space.parse("instance", INSTANCE), Space.parse("concept", CONCEPT)

# Each <N> is a number, <I> an integer, and <V> a list of three numbers.
FORMS = {
    "N": [
        *[
            f"(<N> {op} <N>)"
            for op in ("+", "-", "*", "<", "<=", "==", "!=", ">", ">=", "and", "or", "//", "%")
        ],
        *[f"(<N> {op} {c})" for op in ("//", "%") for c in (3, -2)],
        *[
            "(<N> * ONE / -4)",
            "(<N> * ONE / <N>)",
            "(<N> < <N> <= <N>)",
            "(<N> if <N> else <N>)",
            "(not <N>)",
        ],
        *["(-<N>)", "(<N>)**2", "abs(<N>)", "min(<N>, <N>)", "max(<V>)", "sum(<V>)", "prod(<V>)", "any(<V>)"],
        *["dot(<V>, <V>)", "<V>[<I> % 3]", "<V>[j]", "<V>[-1]", "(<N> in <V>)", "(<N> not in {1, <N>})"],
        *["(<V> == <V>)", "sum(<V>[1:])", "sum(a * b for a, b in zip(<V>, <V>) if <N>)", "<I>", "<I>"],
        "all(e > i for i, e in enumerate(<V>) if e)",
        "sum(<V>[i] * x[m] for i in range(k) for m in range(i) if i != 1)",
    ],
    "I": [
        *[f"(<I> {op} <I>)" for op in ("+", "-", "*", "//", "%")],
        *["floor(<N>)", "ceil(<N>)", "argmax(<V>)", "argmin(<N>, <N>)", "u[<I>]", "(<I> in S)", "M[s][j]"],
        "floor((n * n + <I>) * ONE / 2)",
    ],
    "V": ["[<N>, <N>, <N>]", "[<N> + i for i in range(k)]", "(<V> if <N> else <V>)", "M[<N> > 0]"],
}
LEAVES = {
    "N": ["x[0]", "x[1]", "w[0]", "w[2]", "n", "s", "2", "True", "u.startswith(p)", "(u == p)"],
    "I": ["n", "n", "j", "len(u)", "3", "0", "M[1][0]", "(n * (n + 1) * ONE / 2 // 1)"],
    "V": ["x", "w", "M[0]"],
}
LABELS = [
    *["<N>"] * 4,
    "<N> if <N> else None",
    "'cat' if <N> else 'dog' if <N> else <N>",
    "u if <N> else <N>",
]


def filled(r, text, depth, forms=FORMS, leaves=LEAVES):
    while holes := [(text.index(f"<{sort}>"), sort) for sort in forms if f"<{sort}>" in text]:
        at, sort = min(holes)
        inner = r.randrange(depth + 1)
        part = filled(r, r.choice(forms[sort]), inner - 1, forms, leaves) if inner else r.choice(leaves[sort])
        text = text[:at] + part + text[at + 3 :]
    return text


def random_label(r):
    return filled(r, r.choice(LABELS).replace("<N>", r.choice(FORMS["N"]), 1), 3)


def random_point(r, space):
    def value(sort):
        bits = "".join(r.choices("01", k=r.randrange(4)))
        real, whole = Fraction(r.randint(-9, 9), r.choice((1, 2, 3))), r.choice(sort.within or range(-5, 6))
        others = {"real": real, "bool": r.random() < 0.5, "word": bits, "set": bits.rstrip("0")}
        return others.get(sort.base, whole)

    return {name: value(sort) for name, sort in space.scalars.items()}


class _Word(str):
    def __getitem__(self, index):
        return int(0 <= index < len(self) and str(self)[index] == "1")


def _place(extreme):
    return lambda *given: (entries := list(given if given[1:] else given[0])).index(extreme(entries))


def _as_python(value):
    return (
        list(map(_as_python, value))
        if type(value) is tuple
        else _Word(value)
        if type(value) is str
        else value
    )


def python_value(text, instance, concept):
    """ONE keeps Python's division exact."""
    names = {"k": 3, "ONE": Fraction(1), "argmax": _place(max), "argmin": _place(min)}
    names |= {"floor": math.floor, "ceil": math.ceil, "prod": math.prod}
    names["dot"] = lambda left, right: sum(a * b for a, b in zip(left, right))
    for space, point in zip(SPACES, (instance, concept)):
        names |= {name: _as_python(value) for name, value in space.values(point).items()}
    return eval(text, names)
