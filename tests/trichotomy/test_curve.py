"""`classify` on finite classes."""

import brute
import pytest

import dimcheck


def test_the_curve_agrees_with_brute_force_and_certifies():
    for seed in range(300):
        rows = brute.random_rows(seed, most_concepts=20)
        found = dimcheck.classify(rows, prove=seed % 3 > 0)
        expected = [brute.mistakes(rows, rounds) for rounds in range(1, len(rows[0]) + 1)]
        assert [(point.lower, point.upper) for point in found.mistakes] == list(zip(expected, expected)), seed
        assert found.flat_from == [0, *expected].index(expected[-1])
        assert (found.uniform.value, found.universal.value) == ("constant", "constant")
        dimcheck.verify(rows, found.certificate)


def test_thresholds_are_logarithmic_to_the_end():
    found = dimcheck.classify("thresholds:n=63")
    assert [point.lower for point in found.mistakes] == [(T + 1).bit_length() - 1 for T in range(1, 64)]
    assert (found.decided, found.linear_until, found.flat_from) == (True, 1, 63)


def test_the_command_prints_plots_and_certifies(cli, tmp_path):
    run = cli("classify", "intervals:n=7", "--plot", tmp_path / "m.svg", "-o", tmp_path / "m.json")
    assert run.status == 0
    assert "flat: M(T) = 4 from T = 6 on" in run.out
    assert "minimax mistakes" in (tmp_path / "m.svg").read_text()
    verified = cli("verify", "intervals:n=7", tmp_path / "m.json", "--kind", "mistakes:5", "--at-most", 3)
    assert verified.status == 0
    assert cli("classify", "intervals:n=7", "--json").json["mistakes"][3] == {
        "rounds": 4,
        "lower": 3,
        "upper": 3,
    }


def test_a_curve_cut_short_holds_the_truth(cli):
    run = cli("classify", "intervals:n=40", "--timeout", 1, "--json")
    assert run.status == 3
    assert run.json["uniform"]["at_most"] == "constant"
    for point, true in zip(run.json["mistakes"], [1, 2, 2, 3, 3, 4, 4]):
        assert point["lower"] <= true <= point["upper"]


def test_a_finite_class_has_no_higher_rate():
    document = dimcheck.classify("cube:n=2").certificate.to_json()
    document["claims"] = [{"kind": "uniform", "at_least": "log", "basis": "counting"}]
    with pytest.raises(dimcheck.Rejected):
        dimcheck.verify("cube:n=2", document)
