"""What a referee reads first: the claims and their definitions in plain words."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dimcheck.bundles.inputs import is_listed_by_ones, rule_source, sizes_used
from dimcheck.checker.envelope import read_claim
from dimcheck.checker.formula_proofs import FORMULA_PROOFS
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import OWN, kind_named
from dimcheck.dimensions.own_patterns import OwnPattern
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.model.game import Game
from dimcheck.render.text import basis_text, counted, printable
from dimcheck.structures.claim import Claim

_MOST_CONDITIONS_SHOWN = 300
_TABLE = """`class.csv` has a row for each of {concepts} and a column for each of {instances}.
A cell is the label that the concept gives the instance. An empty cell is undefined, and matches no label."""
_ONES = """`class.csv` lists the {instances}, and then each of {concepts} with the instances that it
labels 1. It labels all others 0."""
_FORMULA = """`class.toml` gives the class by a formula. Each value of the concept's variables is a concept,
and `label` is the label that it gives an instance. The label `None` is undefined, and matches no label.
`instance_where` and `concept_where`, if they are there, leave out the values that fail them. Any other key is
a constant. Formulas mean what they mean in Python, except that arithmetic is exact.

The sort `1..4` has both its ends, `real[3]` is a vector, and `set[nat]` is a finite set. A `word` is a finite
string of bits, and `w[i]` is 0 at any place outside it."""
_TABULATED = """The class has finitely many labellings, and a proof is about their table. The checker builds
it from the formula, in `model/formulas/tabulation.py`. If the instances are too many to list, those that get
the same label from every concept share a column, which changes none of the values claimed. Unless the formula
is evaluated at every value of the sorts, that no row or column is missing rests on z3."""
_RANKS = """Each comparison in the label is of a polynomial with 0. Its rank is the least number of terms,
each a function of the concept times one of the instance, that it takes besides a term free of the concept.
The checker finds the ranks by exact linear algebra."""
_ON_A_SET = """On d instances, a comparison of rank k has at most C(d,0) + ... + C(d,k) outcomes, or fewer by
Warren's theorem. A label with infinitely many values counts as one more comparison. The product of these
counts, and of the concept's finite choices, is less than the 2^d that a witness of the next size d needs."""
_ON_A_TREE = """Every comparison is an equation. So even in a tree, whose instances depend on the path, one of
rank k has at most C(d,0) + ... + C(d,k) outcomes along the paths of length d. The product of these counts,
and of the concept's finite choices, is less than the 2^d leaves of a tree of the next depth d."""
_SCALED = """A rank counts as one less if the scale is free and z3 finds that one coefficient has the same
strict sign for all concepts or, in an equation, that the coefficients are never all 0."""
_CONVEX = """The label is a piecewise linear function of polynomials that are affine in k functions of the
concept, and k is at most the bound. z3 finds that at each instance, the concepts {sides} form a convex set in
those k dimensions. So in a witness a hyperplane separates the two sides of each instance, and d hyperplanes
make fewer than 2^d cells if d > k."""
_LISTED = """With two labels, a shattered set gets every labelling, in whatever order it is listed.
The certificate lists some labellings of one instance more than the bound."""
_FORMULA_RULES = {
    "z3": "z3 is asked for a witness of the next size, and answers that there is none.",
    "rank": f"{_RANKS} {_ON_A_SET} No solver is asked.",
    "rank/equations": f"{_RANKS} {_ON_A_TREE} No solver is asked.",
    "scaled-rank": f"{_RANKS} {_SCALED} {_ON_A_SET}",
    "scaled-rank/equations": f"{_RANKS} {_SCALED} {_ON_A_TREE}",
    "convex": _CONVEX.format(sides="with any one label"),
    "convex/levels": _CONVEX.format(sides="whose labels are below any level, and those from it up, each"),
    "labellings": f"{_LISTED} z3 answers that no instances, sorted by their first variable, get them all.",
    "alternation": """Sort a shattered set by its first variable. One of its concepts takes the sides low,
high, low and so on, and another takes the opposite ones. z3 answers that no two concepts do so on one
instance more than the bound.""",
    "order-types": f"""{_LISTED} The label's innermost inequalities are halfplanes of
one plane. Which points a halfplane can cut off depends only on their order type, which says of every three
whether they turn left. z3 answers that no order type allows all the listed labellings.""",
}
_UNBOUNDED = """Unbounded means that there is a witness of every finite size."""
_OWN_PATTERN = """The value is the largest size at which some instances x0, x1, ... and concepts h0, h1, ...
meet all the conditions. A comparison with an undefined cell is false.

The checker shows that the conditions can, or cannot, be met at the sizes below. That this bounds the value
rests on the definition: a witness of any larger size must contain one of a size that is refuted."""
_OWN_GAME = """A version space is a set of concepts, and an instance splits it into `parts`: one for each
label that those concepts give the instance. The `value` of a version space is the {best} result of the rule
below, over the instances that split it in two parts or more. A result of None does not count, and the value
is 0 if there is no result. The dimension is the value of the whole class. The rule, as `game*.py` has it:"""
_OTHER_CHECKERS = """Each `.cnf` file is a formula that `check.py` builds itself, in DIMACS form.
The `.lrat` file of the same name proves that it cannot be satisfied, which any checker of LRAT proofs can
confirm. One comes with Lean."""


def quoted(text: str) -> str:
    """Users' text, as a block that no Markdown reader interprets."""
    return "\n".join(f"    {printable(line)}".rstrip() for line in text.splitlines())


def definition_of(kind: Any) -> str:
    """The docstrings of a built-in dimension's classes, the most general first."""
    families = (
        each for each in type(kind).__mro__[::-1] if ".dimensions." in each.__module__ or each is Game
    )
    paragraphs = (" ".join(each.__doc__.split()) for each in families if each.__doc__)
    return "\n\n".join([*(textwrap.fill(text, 110) for text in paragraphs), f"Source: {kind.source}."])


def _in_words(condition: Any, is_inner: bool = False) -> str:
    relation, *parts = condition
    if relation in ("&", "|"):
        word, empty = (" and ", "true") if relation == "&" else (" or ", "false")
        text = word.join(_in_words(part, True) for part in parts) or empty
        return f"({text})" if is_inner else text
    sides = [(h, x, "/".join(map(str, c)) if isinstance(c, list) else repr(c)) for h, x, c in parts]
    return f" {relation} ".join(
        c if h is None else f"h{h}(x{x})" + f" + {c}" * (c != "0") for h, x, c in sides
    )


def _own_definition(H: Any, kind: Any, claims: Sequence[Claim]) -> Iterator[str]:
    if words := inspect.getdoc(kind.function):
        yield from ("In its author's words:", quoted(words))
    if not isinstance(kind, OwnPattern):
        yield _OWN_GAME.format(best="least" if kind.choose is min else "highest")
        yield quoted(rule_source(kind))
        if kind.is_monotone:
            yield "The checker takes the author's word, in that file, that the rule is monotone and bounded."
        return
    yield _OWN_PATTERN
    for size in sizes_used(H, kind, claims):
        record, lines, first = kind.record(size), [], 0
        for count in record["instances"]:
            lines += [f"{', '.join(f'x{x}' for x in range(first, first + count))} all differ"] * (count > 1)
            first += count
        lines += map(_in_words, record["conditions"][:_MOST_CONDITIONS_SHOWN])
        lines += ["and the rest of those in constraints*.json"] * (
            len(record["conditions"]) > _MOST_CONDITIONS_SHOWN
        )
        yield f"Size {size} has {counted(first, 'instance')} and {counted(record['concepts'], 'concept')}:"
        yield quoted("\n".join(lines))


def _table_text(H: ConceptClass) -> str:
    sizes = {"concepts": counted(len(H), "concept"), "instances": counted(len(H.instances), "instance")}
    return (_ONES if is_listed_by_ones(H) else _TABLE).format_map(sizes)


def how_to_check(needs: str, has_clauses: bool) -> list[str]:
    return [
        "## To check it",
        quoted(f"pip install {needs}\npython check.py"),
        "It needs Python 3.11 or later. It prints the claims and exits 0 if all hold, and else exits 1.",
        *[_OTHER_CHECKERS] * has_clauses,
    ]


def definitions(H: Any, kinds: Iterable[Any], claims: Sequence[Claim]) -> Iterator[str]:
    for kind in kinds:
        yield f"## The definition of {kind.name}"
        yield from _own_definition(H, kind, claims) if kind.name in OWN else [definition_of(kind)]


def _in_a_line(claim: Claim) -> str:
    subject = f"the {claim.kind} rate" if claim.kind in RATE_KINDS else claim.kind
    bound = "unbounded" if claim.value == "infinite" else f"{claim.side.replace('_', ' ')} {claim.value}"
    return f"{subject} is {bound}, by {basis_text(claim)}"


def _formula_rules(claims: Sequence[Claim]) -> Iterator[str]:
    for rule in dict.fromkeys(read_claim(claim.to_json()).rule for claim in claims):
        if rule in _FORMULA_RULES:
            yield f"## The proof rule `{rule}`"
            yield textwrap.fill(f"{_FORMULA_RULES[rule]} See `checker/{FORMULA_PROOFS[rule]}.py`.", 110)


def what_to_trust(others: str, start: str, code: Mapping[str, int]) -> list[str]:
    """`code` has the number of lines of each file that the check runs."""
    return [
        "## What you have to trust",
        f"{others}, and these {sum(code.values()):,} lines. "
        "The files in `trusted` are those of dimcheck's own checker,\nunchanged. "
        f"`checker/{start}.py` reads the files, `checker/rules.py` sends each claim to its proof rule, and\n"
        "`dimensions` holds the definitions.",
        quoted("\n".join(f"{lines:4}  {name}" for name, lines in code.items())),
    ]


def readme(H: Any, claims: Sequence[Claim], code: Mapping[str, int]) -> str:
    is_table = isinstance(H, ConceptClass)
    parts = ["# A claim and its proof", "About the class in this folder, `certificate.json` proves:"]
    parts += [quoted("\n".join(map(_in_a_line, claims)))]
    parts += [_UNBOUNDED] * any(claim.value == "infinite" for claim in claims)
    parts += how_to_check("numpy" if is_table else "numpy z3-solver", any(c.basis == "lrat" for c in claims))
    parts += ["## The class", _table_text(H) if is_table else _FORMULA]
    parts += [_TABULATED] * any(name.endswith("tabulation.py") for name in code)
    parts += definitions(H, map(kind_named, dict.fromkeys(claim.kind for claim in claims)), claims)
    parts += _formula_rules(claims)
    parts += what_to_trust("Python, numpy" if is_table else "Python, numpy, the solver z3", "referee", code)
    return "\n\n".join(parts) + "\n"
