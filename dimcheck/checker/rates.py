"""The proof rule "rule", which is one of A to K: what each needs of a formula, and what it then proves.

A rule's evidence is JSON: its letter under "rule", and then

- for A and B, the "kind" and the "depth" at which there is no tree;
- for E, the "depth" and the "factor" at which there is no sparse top;
- for A, B and E, "without_where" if the class's conditions were dropped, which only enlarges it;
- for F to K, the "hint".
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..dimensions import kind_named
from ..dimensions.rates import RATE_KINDS as _BOTH
from ..dimensions.rates import UNBOUNDED_IN_CUBES as _BY_CUBES
from ..dimensions.rates import UNBOUNDED_IN_THRESHOLDS as _BY_THRESHOLDS
from ..errors import InputError, Rejected
from ..model.fields import field, malformed
from ..model.formulas.formula_class import FormulaClass
from ..runtime.smt import satisfiable
from .envelope import Statement
from .first_order import check_no_witness
from .hints import check_hint
from .sparse_top import sparse_top

Evidence = Mapping[str, Any]


class Rule(NamedTuple):
    side: str
    rate: str
    settings: tuple[str, ...]
    """Which of the two rates it bounds."""
    infinite: tuple[str, ...] = ()
    """The kinds that have a tree of every depth."""
    rests_on: str = "z3"
    subject: tuple[str, ...] = ()
    """If it bounds no rate, the kinds that it is cited for."""


# Each node of the trees in J and K is a cube, and there are nodes of every size.
RULES = {
    "A": Rule("at_most", "constant", _BOTH),
    "B": Rule("at_most", "log", _BOTH),
    "C": Rule("at_most", "log", _BOTH, rests_on="Warren's theorem on sign patterns"),
    "D": Rule("at_most", "constant", ("universal",), rests_on="the countable closure of linear formulas"),
    "E": Rule("at_most", "constant", ("universal",)),
    "F": Rule("at_least", "log", _BOTH, _BY_THRESHOLDS),
    "G": Rule("at_least", "log", ("uniform",), _BY_THRESHOLDS),
    "H": Rule("at_least", "linear", ("uniform",), _BY_CUBES),
    "I": Rule("at_least", "linear", _BOTH, _BY_CUBES),
    "J": Rule("at_least", "linear", _BOTH, _BY_CUBES),
    "K": Rule("at_least", "linear", (), _BY_CUBES, subject=("lcll",)),
}
# A rule names the operations that it admits, so that a new one in the language is refused until it is argued.
_POLYNOMIAL = frozenset({"constant", "variable", "+", "-", "*", "<", "<=", "=", "not", "and", "or", "ite"})
_PERIODIC = _POLYNOMIAL | {"div", "mod", "floor"}
_REFUTED_KINDS = {"A": ("littlestone", "branching"), "B": ("lcl",)}


def conclusions(evidence: Evidence) -> list[tuple[str, str, str]]:
    """What follows if the evidence holds, as a kind, a side and a value."""
    if (letter := field(evidence, "rule", str)) not in RULES:
        raise malformed(f"there is no rule {letter!r}")
    rule = RULES[letter]
    unbounded = [(kind, "at_least", "infinite") for kind in rule.infinite]
    return unbounded + [(setting, rule.side, rule.rate) for setting in rule.settings]


def check(H: Any, claim: Statement, earlier: Sequence[Statement]) -> None:
    if not isinstance(H, FormulaClass):
        raise Rejected("a finite class has constant rates and finite depths")
    if (claim.kind.name, claim.side, claim.value) not in conclusions(claim.evidence):
        raise Rejected(f"this is not what rule {claim.evidence['rule']} says")
    if not any((other.rule, other.evidence) == (claim.rule, claim.evidence) for other in earlier):
        check_rule(H, claim.evidence)


def check_rule(H: FormulaClass, evidence: Evidence) -> None:
    """Raises Rejected unless the rule's condition holds, or Undecided if z3 cannot tell."""
    letter = field(evidence, "rule", str)
    if RULES[letter].side == "at_least":
        _check_pattern(H, letter, field(evidence, "hint", dict))
        return
    if evidence.get("without_where") is True:
        H = H.without_conditions()
    if letter == "C":
        _check_polynomial(H)
    elif letter == "D":
        _check_linear(H)
    elif letter == "E":
        _check_no_sparse_top(H, evidence)
    elif (kind := field(evidence, "kind", str)) in _REFUTED_KINDS[letter]:
        check_no_witness(H, kind_named(kind), _positive(evidence, "depth"))
    else:
        raise Rejected(f"rule {letter} is about {' or '.join(_REFUTED_KINDS[letter])}")


def _positive(evidence: Evidence, key: str) -> int:
    if (number := field(evidence, key, int)) < 1:
        raise malformed(f"{key!r} must be 1 or more")
    return int(number)


def _check_pattern(H: FormulaClass, letter: str, document: Evidence) -> None:
    try:
        hint = H.hint(document)
    except InputError as error:
        raise Rejected(str(error)) from None
    if hint.pattern.rule != letter:
        raise Rejected(f"the pattern {hint.pattern.name} belongs to rule {hint.pattern.rule}")
    check_hint(H, hint)


def _check_polynomial(H: FormulaClass) -> None:
    """The signs of finitely many polynomials fix each label, so n instances get poly(n) labellings."""
    if not (set(H.formula.variables.values()) <= {"int", "real"} and H.formula.operations <= _POLYNOMIAL):
        raise Rejected("the label uses a word, // or %")
    if not H.formula.has_finite_range:
        raise Rejected("the label is not one of finitely many constants")


def _check_linear(H: FormulaClass) -> None:
    """A concept depends only on finitely many integer thresholds and residues, so limits are countable."""
    if set(H.formula.variables.values()) - {"int"}:
        raise Rejected("the label uses a variable that is not an integer")
    if not (H.formula.is_linear and H.formula.operations <= _PERIODIC):
        raise Rejected("the label multiplies two variables")


def _check_no_sparse_top(H: FormulaClass, evidence: Evidence) -> None:
    if not set(H.sorts.values()) <= {"int", "nat", "word"}:
        raise Rejected("the class has a real variable")
    depth = _positive(evidence, "depth")
    if satisfiable(sparse_top(H, depth, _positive(evidence, "factor"))):
        raise Rejected(f"there is a sparse top of depth {depth}")
