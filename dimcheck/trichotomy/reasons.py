"""Rules, and what follows from a rate, in words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from dimcheck.checker.rates import RULES, Evidence, rule_name
from dimcheck.dimensions.rates import RATES, REFUTED_KINDS

PAPER = "arXiv:2605.30479"
PAPER_TITLE = "Universal Multiclass Transductive Online Learning"
_LCLL = "level-constrained-Littlestone-Littlestone (LCLL)"
_CONDITIONS = {
    "bounded-trees": "there is no {kind} tree of depth {depth}",
    "bounded-lcl": "there is no level-constrained Littlestone (LCL) tree of depth {depth}",
    "sign-patterns": (
        "signs of polynomials pick one of finitely many labels, "
        "so the level-constrained Littlestone (LCL) dimension is finite"
    ),
    "linear-integers": (
        "the label is linear in integers, so the class has too few limits for an infinite Littlestone tree"
    ),
    "no-sparse-top": "there is no sparse top of depth {depth}, so no infinite indifferent Littlestone tree",
    "dense-thresholds": "the class contains thresholds on a dense order",
    "natural-thresholds": "the class contains thresholds on the naturals",
    "finite-cubes": "the class contains cubes of every size",
    "infinite-cube": "the class contains an infinite cube",
    "indifferent-lcll-tree": f"the class contains an infinite indifferent {_LCLL} tree",
    "lcll-tree": f"the class contains an infinite ordinary {_LCLL} tree",
    "finite-thresholds": "the class contains thresholds of every finite size",
    "finite-concepts": "the class has finitely many concepts",
    "union": "the class is a union, over the values of {variable}, of parts that are no harder",
}
# For a lower bound that is missing: the patterns of a hint that would prove it.
_PATTERNS = {
    ("uniform", "log"): "naturals or stairs",
    ("uniform", "linear"): "cubes",
    ("universal", "log"): "dense or fractions",
    ("universal", "linear"): "cube or indifferent-tree",
}
# For an upper bound that is missing: what a rule lacks, where that is not a flaw in the formula's form.
_NEEDS = {"bounded-trees": "a finite branching dimension", "bounded-lcl": "a finite LCL dimension"}


def reason(evidence: Evidence) -> str:
    """Why a proved rule applies, and what that rests on."""
    name = rule_name(evidence)
    text = _CONDITIONS[name].format_map(evidence).replace("littlestone", "Littlestone")
    if RULES[name].side == "at_least":
        images = {**evidence["hint"]["instance"], **evidence["hint"]["concept"]}
        text += ", at " + ", ".join(f"{variable} = {_written(image)}" for variable, image in images.items())
    return f"{text} (by {rule_text(evidence)})"


def _written(image: str | list[Any]) -> str:
    return image if isinstance(image, str) else f"({', '.join(map(_written, image))})"


def what_is_missing(setting: str, least: str, most: str, rules: Mapping[str, str]) -> Iterator[str]:
    """The bounds that would narrow a rate. `rules` are those still possible, each with why it failed."""
    for lower, higher in pairwise(RATES[RATES.index(least) : RATES.index(most) + 1]):
        patterns = _PATTERNS[setting, higher]
        yield f"missing for at least {higher}: a pattern; if there is one, give a [[hint]] for {patterns}"
        ways = [
            f"{name} needs {_NEEDS[name]}" if name in _NEEDS else f"{name} fails, as {failure}"
            for name, failure in rules.items()
            if (RULES[name].side, RULES[name].rate) == ("at_most", lower) and setting in RULES[name].settings
        ]
        advice = "no rule gives it, unless the class can be written as a union of [[part]]s"
        yield f"missing for at most {lower}: {'; '.join(ways) or advice}"


def rule_text(evidence: Evidence) -> str:
    """The basis of a checked claim that rests on a rule."""
    name = rule_name(evidence)
    is_derived = name in REFUTED_KINDS and "from" in evidence
    basis = f"the bound on {evidence['from']}" if is_derived else RULES[name].rests_on
    return f"the rule {name}, which rests on {basis}"


def learnability(universal_at_least: str, universal_at_most: str, labels: bool, instances: bool) -> list[str]:
    """What the universal rate implies. `labels` and `instances` say which are known to be countable."""
    if not labels or (universal_at_most == "linear" and universal_at_least != "linear"):
        return []
    verdict = "not learnable" if universal_at_least == "linear" else "learnable"
    lines = [f"The class is {verdict} in the agnostic setting (Theorem 2.9 of {PAPER})."]
    if instances and verdict == "learnable":
        source = f"Theorems D.6 and D.9 of {PAPER}"
        lines.append(f"It is learnable under every known process, agnostically too ({source}).")
    return lines


def without_look_ahead(infinite_tree: bool | None, why: str = "") -> str:
    if infinite_tree is None:
        return "Whether there is an infinite ordinary Littlestone tree is unknown."
    tree, verdict = ("an", "not learnable") if infinite_tree else ("no", "learnable")
    return (
        f"There is {tree} infinite ordinary Littlestone tree ({why}), "
        f"so the class is {verdict} without look-ahead (Theorem D.12 of {PAPER})."
    )
