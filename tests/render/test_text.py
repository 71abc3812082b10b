"""Results as a newcomer reads them."""

import pytest

import dimcheck
from dimcheck.checker.formula_proofs import FORMULA_PROOFS
from dimcheck.checker.rules import RULES
from dimcheck.render.text import basis_text, glossary
from dimcheck.structures.claim import Claim


def test_only_a_binary_class_is_told_that_lcl_is_the_vc_dimension(cli):
    binary, multiclass = (cli("depth", H, "--kind", "lcl").out for H in ("thresholds:n=3", "hexagon"))
    assert "on this binary class it is the VC dimension" in binary
    assert "level-constrained Littlestone (LCL)" in multiclass and "VC" not in multiclass


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("lcll", "level-constrained-Littlestone-Littlestone"),
        ("indifferent-lcll", "indifferent level-constrained-Littlestone-Littlestone"),
        ("ds", "Daniely-Shalev-Shwartz"),
    ],
)
def test_abbreviations_are_spelt_out(kind, words, cli, tmp_path):
    path = tmp_path / "c.json"
    for command, *more in (["depth"], ["certify", "-o", path], ["verify", path], ["shatter", "x0"]):
        assert words in cli(command, "hexagon", *more, "--kind", kind).out


def test_a_title_is_not_inherited_and_needs_no_plug_in():
    assert glossary(["vc", "not-loaded"], {}) == []


def test_many_results_fill_one_screen_with_their_proofs_in_a_column(cli):
    lines = cli("depth", "thresholds:n=3", "--kind", "all").out.splitlines()
    results = [line for line in lines if "  (upper bound by" in line]
    assert len(results) > 20 and len(lines) < len(results) + 10
    assert len({line.index("(") for line in results}) == 1


@pytest.mark.parametrize(
    "basis", sorted({rule.split("/")[0] for rule in RULES | FORMULA_PROOFS} - {"counting"})
)
def test_every_proof_rule_has_words(basis):
    evidence = {"from": "lcl", "rule": "bounded-lcl"}
    assert len(basis_text(Claim("vc", "at_most", 1, basis, None, evidence)).split()) > 2


@pytest.mark.parametrize(
    ("label", "words"), [("x < a", "on this binary class it is the VC"), ("x + a", "on a binary class it is")]
)
def test_a_formula_is_called_binary_if_its_form_shows_that(label, words, cli, tmp_path):
    path = tmp_path / "H.toml"
    path.write_text(f'instance = {{ x = "real" }}\nconcept = {{ a = "real" }}\nlabel = "{label}"\n')
    first, *others = cli("depth", path, "--kind", "lcl").out.splitlines()
    assert first.endswith(label) and words in "".join(others)
    assert words in dimcheck.depth(path, "lcl")._repr_html_()


@pytest.mark.parametrize(
    "ask",
    [
        lambda H: dimcheck.depth(H, "lcl"),
        lambda H: dimcheck.depths(H, ["lcl"]),
        lambda H: dimcheck.shatter(H, ["x0"]),
        lambda H: dimcheck.certify(H, "lcl"),
        lambda H: dimcheck.compare([H], "lcl"),
        lambda H: dimcheck.sweep(lambda n: H, "n=1", "lcl"),
    ],
)
def test_a_notebook_knows_whether_the_class_is_binary(ask):
    assert "on this binary class it is the VC dimension" in ask("warmuth")._repr_html_()
    assert "(LCL)" in (multiclass := ask("hexagon")._repr_html_()) and "VC" not in multiclass


def test_a_table_of_classes_speaks_of_them_all(cli):
    assert "on these binary classes" in cli("compare", "warmuth", "cube:2", "--kind", "lcl").err
    assert "on a binary class" in cli("compare", "warmuth", "hexagon", "--kind", "lcl").err
