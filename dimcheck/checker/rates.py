"""The proof rule "rule", which is one of `RULES`: what each needs of a formula, and what it then proves.

A rule's evidence is JSON: its name under "rule", and then

- for bounded-trees and bounded-lcl, the "kind" and the "depth" at which there is no tree;
- for no-sparse-top, the "depth" and the "factor" at which there is none;
- for those three, "without_where" if the class's conditions were dropped, which only enlarges it;
- for a lower bound, the "hint".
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
    patterns: tuple[str, ...] = ()
    """For a lower bound, the patterns that its hint may have."""


RULES = {
    "bounded-trees": Rule("at_most", "constant", _BOTH),
    "bounded-lcl": Rule("at_most", "log", _BOTH),
    "sign-patterns": Rule("at_most", "log", _BOTH, rests_on="Warren's theorem, Trans. AMS 133 (1968)"),
    "linear-integers": Rule(
        "at_most", "constant", ("universal",), rests_on="the countable closure of linear formulas"
    ),
    "no-sparse-top": Rule("at_most", "constant", ("universal",)),
    "dense-thresholds": Rule("at_least", "log", _BOTH, _BY_THRESHOLDS, patterns=("dense", "fractions")),
    "natural-thresholds": Rule("at_least", "log", ("uniform",), _BY_THRESHOLDS, patterns=("naturals",)),
    "finite-cubes": Rule("at_least", "linear", ("uniform",), _BY_CUBES, patterns=("cubes",)),
    "infinite-cube": Rule("at_least", "linear", _BOTH, _BY_CUBES, patterns=("cube",)),
    # Each node of these two trees is a cube, and there are nodes of every size.
    "indifferent-lcll-tree": Rule("at_least", "linear", _BOTH, _BY_CUBES, patterns=("indifferent-tree",)),
    "lcll-tree": Rule("at_least", "linear", (), _BY_CUBES, subject=("lcll",), patterns=("tree",)),
}
RULE_OF_PATTERN = {pattern: name for name, rule in RULES.items() for pattern in rule.patterns}
_BY_LETTER = dict(zip("ABCDEFGHIJK", RULES))  # Older certificates have these in place of the names.
# A rule names the operations that it admits, so that a new one in the language is refused until it is argued.
_POLYNOMIAL = frozenset(
    {"constant", "variable", "+", "-", "*", "exact/", "<", "<=", "=", "not", "and", "or", "ite"}
)
_PERIODIC = _POLYNOMIAL | {"div", "mod", "floor"}
_REFUTED_KINDS = {"bounded-trees": ("littlestone", "branching"), "bounded-lcl": ("lcl",)}


def rule_name(evidence: Evidence) -> str:
    stated: str = field(evidence, "rule", str)
    if (name := _BY_LETTER.get(stated, stated)) not in RULES:
        raise malformed(f"there is no rule {stated!r}")
    return name


def conclusions(evidence: Evidence) -> list[tuple[str, str, str]]:
    """What follows if the evidence holds, as a kind, a side and a value."""
    rule = RULES[rule_name(evidence)]
    unbounded = [(kind, "at_least", "infinite") for kind in rule.infinite]
    return unbounded + [(setting, rule.side, rule.rate) for setting in rule.settings]


def check(H: Any, claim: Statement, earlier: Sequence[Statement]) -> None:
    if not isinstance(H, FormulaClass):
        raise Rejected("a finite class has constant rates and finite depths")
    if (claim.kind.name, claim.side, claim.value) not in conclusions(claim.evidence):
        raise Rejected(f"this is not what the rule {rule_name(claim.evidence)} says")
    if not any((other.rule, other.evidence) == (claim.rule, claim.evidence) for other in earlier):
        check_rule(H, claim.evidence)


def check_rule(H: FormulaClass, evidence: Evidence) -> None:
    """Raises Rejected unless the rule's condition holds, or Undecided if z3 cannot tell."""
    name = rule_name(evidence)
    if RULES[name].side == "at_least":
        _check_pattern(H, name, field(evidence, "hint", dict))
        return
    if evidence.get("without_where") is True:
        H = H.without_conditions()
    if name == "sign-patterns":
        _check_polynomial(H)
    elif name == "linear-integers":
        _check_linear(H)
    elif name == "no-sparse-top":
        _check_no_sparse_top(H, evidence)
    elif (kind := field(evidence, "kind", str)) in _REFUTED_KINDS[name]:
        check_no_witness(H, kind_named(kind), _positive(evidence, "depth"))
    else:
        raise Rejected(f"the rule {name} is about {' or '.join(_REFUTED_KINDS[name])}")


def _positive(evidence: Evidence, key: str) -> int:
    if (number := field(evidence, key, int)) < 1:
        raise malformed(f"{key!r} must be 1 or more")
    return int(number)


def _check_pattern(H: FormulaClass, name: str, document: Evidence) -> None:
    try:
        hint = H.hint(document)
    except InputError as error:
        raise Rejected(str(error)) from None
    if (owner := RULE_OF_PATTERN[hint.pattern.name]) != name:
        raise Rejected(f"the pattern {hint.pattern.name} belongs to the rule {owner}")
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
