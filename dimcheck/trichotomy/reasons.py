"""Rules, and what follows from a rate, in words. Theorems are numbered as in arXiv:2605.30479."""

from __future__ import annotations

from dimcheck.checker.rates import RULES, Evidence

_CONDITIONS = {
    "A": "there is no {kind} tree of depth {depth}",
    "B": "there is no LCL tree of depth {depth}",
    "C": "signs of polynomials pick one of finitely many labels, so the LCL depth is finite",
    "D": "the label is linear in integers, so the class has too few limits for an infinite Littlestone tree",
    "E": "there is no sparse top of depth {depth}, so no infinite indifferent Littlestone tree",
    "F": "the class contains thresholds on a dense order",
    "G": "the class contains thresholds on the naturals",
    "H": "the class contains cubes of every size",
    "I": "the class contains an infinite cube",
    "J": "the class contains an infinite indifferent LCLL tree",
    "K": "the class contains an infinite ordinary LCLL tree",
}


def reason(evidence: Evidence) -> str:
    """Why a proved rule applies, and what that rests on."""
    letter = evidence["rule"]
    text = _CONDITIONS[letter].format_map(evidence).replace("littlestone", "Littlestone")
    if RULES[letter].side == "at_least" and letter not in "JK":
        images = {**evidence["hint"]["instance"], **evidence["hint"]["concept"]}
        text += ", at " + ", ".join(f"{variable} = {image}" for variable, image in images.items())
    return f"{text} ({rule_text(evidence)})"


def rule_text(evidence: Evidence) -> str:
    """The basis of a checked claim that rests on a rule."""
    return f"rule {evidence['rule']}, which rests on {RULES[evidence['rule']].rests_on}"


def learnability(universal_at_least: str, universal_at_most: str, labels: bool, instances: bool) -> list[str]:
    """What the universal rate implies. `labels` and `instances` say which are known to be countable."""
    if not labels or (universal_at_most == "linear" and universal_at_least != "linear"):
        return []
    verdict = "not learnable" if universal_at_least == "linear" else "learnable"
    lines = [f"The class is {verdict} in the agnostic setting (Theorem 2.9)."]
    if instances and verdict == "learnable":
        lines.append("It is learnable under every known process, agnostically too (Theorems D.6 and D.9).")
    return lines


def without_look_ahead(infinite_tree: bool | None, why: str = "") -> str:
    if infinite_tree is None:
        return "Whether there is an infinite ordinary Littlestone tree is unknown."
    tree, verdict = ("an", "not learnable") if infinite_tree else ("no", "learnable")
    return (
        f"There is {tree} infinite ordinary Littlestone tree ({why}), "
        f"so the class is {verdict} without look-ahead (Theorem D.12)."
    )
