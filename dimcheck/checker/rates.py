"""The proof rule "rule", which is one of `RULES`: what each needs of a formula, and what it then proves.

A rule's evidence is JSON: its name under "rule", and then

- for bounded-trees and bounded-lcl, the "kind" and the "depth" at which there is no tree. With "from", an
  earlier claim about that kind says so, and otherwise z3 is asked;
- for no-sparse-top, the "depth" and the "factor" at which there is none, and the scalars that are "counted"
  in a size, by default all;
- for those three, "without_where" if the class's conditions were dropped, which only enlarges it;
- for union, the "variable" that tells the parts apart, a "setting", a "rate", and the claims of the "parts";
- for a lower bound, the "hint".

In a partial class, a sequence is played with the concepts that are defined on all of it. They make a total
class on that sequence, whose trees are trees of the partial class, so the upper bounds hold as they stand.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..dimensions import kind_named
from ..dimensions.rates import RATE_KINDS as _BOTH
from ..dimensions.rates import RATES, REFUTED_KINDS, family_and_gap
from ..dimensions.rates import UNBOUNDED_IN_CUBES as _BY_CUBES
from ..dimensions.rates import UNBOUNDED_IN_GRAPH_CUBES as _BY_GRAPH_CUBES
from ..dimensions.rates import UNBOUNDED_IN_SINGLETONS as _BY_SINGLETONS
from ..dimensions.rates import UNBOUNDED_IN_THRESHOLDS as _BY_THRESHOLDS
from ..errors import InputError, Rejected
from ..model.fields import field, items, malformed
from ..model.formulas.formula_class import FormulaClass
from ..model.formulas.hints import Hint
from ..model.formulas.union import parts_of
from ..runtime.smt import satisfiable
from .envelope import Statement
from .first_order import check_no_witness
from .formula_rules import BY_FORM
from .hints import check_hint
from .rules import check_claims
from .sparse_top import check_size, sparse_top

Evidence = Mapping[str, Any]


class Rule(NamedTuple):
    side: str
    rate: str
    settings: tuple[str, ...]
    """Which of the two rates it bounds."""
    infinite: tuple[str, ...] = ()
    """The kinds that have a witness of every size."""
    rests_on: str = "z3"
    subject: tuple[str, ...] = ()
    """The kinds that a classification cites it for, beside the rates."""
    patterns: tuple[str, ...] = ()
    """For a lower bound, the patterns that its hint may have."""


_UNIFORM = ("uniform",)
RULES = {
    "bounded-trees": Rule("at_most", "constant", _BOTH),
    "bounded-lcl": Rule("at_most", "log", _BOTH),
    "sign-patterns": Rule("at_most", "log", _BOTH, rests_on="Warren's theorem, Trans. AMS 133 (1968)"),
    "linear-integers": Rule(
        "at_most", "constant", ("universal",), rests_on="the countable closure of linear formulas"
    ),
    "no-sparse-top": Rule("at_most", "constant", ("universal",)),
    "dense-thresholds": Rule("at_least", "log", _BOTH, _BY_THRESHOLDS, patterns=("dense", "fractions")),
    "natural-thresholds": Rule("at_least", "log", _UNIFORM, _BY_THRESHOLDS, patterns=("naturals",)),
    "finite-cubes": Rule("at_least", "linear", _UNIFORM, _BY_CUBES, patterns=("cubes",)),
    "infinite-cube": Rule("at_least", "linear", _BOTH, _BY_CUBES, patterns=("cube",)),
    # Each node of these two trees is a cube, and there are nodes of every size.
    "indifferent-lcll-tree": Rule("at_least", "linear", _BOTH, _BY_CUBES, patterns=("indifferent-tree",)),
    "lcll-tree": Rule("at_least", "linear", _UNIFORM, _BY_CUBES, subject=("lcll",), patterns=("tree",)),
    # The odd instances and the even concepts of one size are thresholds.
    "finite-thresholds": Rule("at_least", "log", _UNIFORM, _BY_THRESHOLDS, patterns=("stairs",)),
    "graph-cubes": Rule("at_least", "constant", (), _BY_GRAPH_CUBES, patterns=("graph-cubes",)),
    "singletons": Rule(
        "at_least", "constant", (), _BY_SINGLETONS, patterns=("singletons", "spaced-singletons")
    ),
    "finite-concepts": Rule("at_most", "constant", _BOTH, rests_on="the halving algorithm"),
    # Its evidence says which rate it bounds.
    "union": Rule("at_most", "linear", (), rests_on="the proofs about its parts"),
}
RULE_OF_PATTERN = {pattern: name for name, rule in RULES.items() for pattern in rule.patterns}
_BY_LETTER = dict(zip("ABCDEFGHIJK", RULES))  # Older certificates have these in place of the names.


def rule_name(evidence: Evidence) -> str:
    stated: str = field(evidence, "rule", str)
    if (name := _BY_LETTER.get(stated, stated)) not in RULES:
        raise malformed(f"there is no rule {stated!r}")
    return name


def rates_from(evidence: Evidence) -> list[tuple[str, str, str]]:
    """What follows of the rates if the evidence holds, as a setting, a side and a rate."""
    if (name := rule_name(evidence)) != "union":
        return [(setting, RULES[name].side, RULES[name].rate) for setting in RULES[name].settings]
    setting, rate = field(evidence, "setting", str), field(evidence, "rate", str)
    if setting not in _BOTH or rate not in RATES:
        raise malformed("a union needs a setting and a rate")
    return [(each, "at_most", rate) for each in _BOTH[_BOTH.index(setting) :]]  # Universal is never above.


def is_unbounded(H: FormulaClass, kind: Any, evidence: Evidence) -> bool:
    """Whether, if the evidence holds, the kind has a witness of every size. It must be defined for H."""
    family, gap = family_and_gap(kind)
    if family not in RULES[rule_name(evidence)].infinite:
        return False
    labels = _hint(H, evidence).labels if gap else ()
    values = [label({}) for label in labels if not label.variables and label.sort not in ("word", "label")]
    return not gap or (len(values) == 2 and abs(values[0] - values[1]) >= gap)


def check(H: Any, claim: Statement, earlier: Sequence[Statement]) -> None:
    if not isinstance(H, FormulaClass):
        raise Rejected("a finite class has constant rates and finite depths")
    if (claim.side, claim.value) == ("at_least", "infinite"):
        follows = is_unbounded(H, claim.kind, claim.evidence)
    else:
        follows = (claim.kind.name, claim.side, claim.value) in rates_from(claim.evidence)
    if not follows:
        raise Rejected(f"this is not what the rule {rule_name(claim.evidence)} says")
    if not any((other.rule, other.evidence) == (claim.rule, claim.evidence) for other in earlier):
        check_rule(H, claim.evidence, earlier)


def check_rule(H: FormulaClass, evidence: Evidence, earlier: Sequence[Statement] = ()) -> None:
    """Raises Rejected unless the rule's condition holds, or Undecided if z3 cannot tell."""
    name = rule_name(evidence)
    if RULES[name].side == "at_least":
        if (owner := RULE_OF_PATTERN[(hint := _hint(H, evidence)).pattern.name]) != name:
            raise Rejected(f"the pattern {hint.pattern.name} belongs to the rule {owner}")
        check_hint(H, hint)
        return
    if evidence.get("without_where") is True:
        H = H.without_conditions()
    if name in REFUTED_KINDS:
        _check_bounded(H, name, evidence, earlier)
    elif name in BY_FORM:
        BY_FORM[name](H)
    elif name == "no-sparse-top":
        _check_no_sparse_top(H, evidence)
    else:
        _check_union(H, evidence)


def _positive(evidence: Evidence, key: str) -> int:
    if (number := field(evidence, key, int)) < 1:
        raise malformed(f"{key!r} must be 1 or more")
    return int(number)


def _hint(H: FormulaClass, evidence: Evidence) -> Hint:
    try:
        return H.hint(field(evidence, "hint", dict))
    except InputError as error:
        raise Rejected(str(error)) from None


def _check_bounded(H: FormulaClass, name: str, evidence: Evidence, earlier: Sequence[Statement]) -> None:
    if (kind := field(evidence, "kind", str)) not in REFUTED_KINDS[name]:
        raise Rejected(f"the rule {name} is about {' or '.join(REFUTED_KINDS[name])}")
    depth = _positive(evidence, "depth")
    if "from" not in evidence:
        check_no_witness(H, kind_named(kind), depth)
        return
    bounds = (each.value for each in earlier if (each.kind.name, each.side) == (kind, "at_most"))
    if evidence["from"] != kind or not any(isinstance(bound, int) and bound < depth for bound in bounds):
        raise Rejected(f"no earlier claim keeps {kind} below {depth}")


def _check_no_sparse_top(H: FormulaClass, evidence: Evidence) -> None:
    counted = items(evidence, "counted", str) if "counted" in evidence else list(H.sorts)
    for space in H.spaces:
        check_size(H, space, counted)
    depth = _positive(evidence, "depth")
    if satisfiable(sparse_top(H, depth, _positive(evidence, "factor"), counted)):
        raise Rejected(f"there is a sparse top of depth {depth}")


def _check_union(H: FormulaClass, evidence: Evidence) -> None:
    """Follow the learner of the first part that still fits the labels seen, and drop a part when it fails.

    Some part fits every start of the sequence, since there are finitely many. So the mistakes are at most
    the sum of the parts' bounds, plus one for each part. In the universal setting it is enough that the
    parts before that one are dropped after finitely many rounds.
    """
    setting, _, rate = rates_from(evidence)[0]
    try:
        parts = parts_of(H, field(evidence, "variable", str))
    except InputError as error:
        raise Rejected(str(error)) from None
    if len(proofs := items(evidence, "parts", list)) != len(parts):
        raise Rejected(f"the class has {len(parts)} parts")
    enough = {(setting, "at_most", each) for each in RATES[: RATES.index(rate) + 1]}
    for number, (part, claims) in enumerate(zip(parts, proofs), 1):
        proved = check_claims(part, items({"claims": claims}, "claims", dict))
        if not any((claim.kind.name, claim.side, claim.value) in enough for claim in proved):
            raise Rejected(f"nothing keeps the {setting} rate of part {number} to {rate}")
