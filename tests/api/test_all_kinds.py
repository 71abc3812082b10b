"""`all`, and the short names of kinds."""

import re
from contextlib import suppress
from pathlib import Path

import pytest

import dimcheck
from dimcheck import InputError
from dimcheck.dimensions import BUILT_IN, SHORT_NAMES, kind_named
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.solvers.choice import kinds_for

KINDS = [name for name in BUILT_IN if name not in RATE_KINDS]
PLUG_IN = """
import dimcheck

@dimcheck.dimension("ones")
def ones(m, d):
    h = m.concept()
    m.require(*[h(x) == 1 for x in m.instances(d)])
"""


@pytest.mark.parametrize("backend", ["auto", "search", "sat"])
@pytest.mark.parametrize("entry", ["thresholds:3", "hexagon", "noise:5,3,holes=0.3"])
def test_all_is_each_kind_that_answers_by_itself(entry, backend):
    found = dimcheck.depths(entry, "all", backend=backend)
    assert sorted([*found, *found.not_applicable]) == sorted(KINDS)
    for kind, result in found.items():
        assert dimcheck.depth(entry, kind, backend=backend).value == result.value
    for kind in found.not_applicable:
        with pytest.raises(InputError):
            dimcheck.depth(entry, kind, backend=backend)


def test_the_command_takes_plug_ins_and_parameters_and_says_what_it_left_out(cli, tmp_path):
    (tmp_path / "mine.py").write_text(PLUG_IN)
    asked = ["depth", "prefixes:2", "--kind", "ALL", "--kind", "fat:1", "--plugin", tmp_path / "mine.py"]
    document = cli(*asked, "--json").json
    assert [result["kind"] for result in document["results"]][-2:] == ["ones", "fat:1"]
    assert "binary" in document["not_applicable"]["vc"] and "fat:G" not in document["not_applicable"]
    run = cli(*asked)
    assert run.status == 0 and "left out: vc" in run.out and "mistakes:T" in run.out and "->" not in run.out


def test_a_kind_that_is_named_beside_all_has_to_apply(cli):
    run = cli("depth", "hexagon", "--kind", "all", "--kind", "vc")
    assert (run.status, run.out) == (2, "") and "binary" in run.err
    with pytest.raises(InputError, match="no back end 'fast'"):
        dimcheck.depths("hexagon", "all", backend="fast")


def test_all_still_doubts_a_table_of_scores():
    with pytest.raises(InputError, match="look like scores"):
        dimcheck.depths([[0.1, 0.2], [0.3, 0.4]], "all")


def test_all_on_a_formula():
    H = dimcheck.SymbolicClass({"x": "nat"}, {"t": "nat"}, "x >= t", instance_where="x < 2")
    found, table = dimcheck.depths(H, "all"), dimcheck.depths("thresholds:2", "all")
    assert {kind: found[kind].value for kind in found} == {kind: table[kind].value for kind in table}
    H = dimcheck.SymbolicClass({"x": "nat"}, {"t": "nat"}, "x >= 2 or x >= t")
    found = dimcheck.depths(H, "all", timeout=2)
    assert {"littlestone", "star"} <= found.keys() and "table" in found.not_applicable["teaching"]


def test_one_certificate_of_all(cli, tmp_path):
    path, expected = tmp_path / "all.json", dimcheck.depths("intervals:3", "all")
    for _ in range(2):
        run = cli("certify", "intervals:3", "--kind", "all", "-o", path, "--json")
        assert run.status == 0 and [result["kind"] for result in run.json["results"]] == list(expected)
    verified = dimcheck.verify("intervals:3", path)
    assert all(verified.result(kind).value == result.value for kind, result in expected.items())


def test_a_sweep_of_all(cli):
    swept = dimcheck.sweep("prefixes", "d=1..2", "all")
    assert ["vc" in row.results for row in swept.rows] == [True, False] and "fat:G" in swept.left_out
    run = cli("sweep", "prefixes", "--over", "d=1..2", "--kind", "all")
    assert ["vc", "1", "n/a"] in map(str.split, run.out.splitlines()) and "no vc for d = 2" in run.err


@pytest.mark.parametrize(
    "command",
    [
        "certify warmuth --at-most 2 -o out.json",
        "shatter warmuth x0",
        "export warmuth --depth 1 -o out.cnf",
    ],
)
def test_where_one_kind_is_needed(command, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli(*command.split(), "--kind", "all")
    assert run.status == 2 and "one kind" in run.err and not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="one kind"):
        dimcheck.depth("warmuth", "all")


@pytest.mark.parametrize(("short", "full"), SHORT_NAMES.items())
def test_results_are_under_the_full_name_and_answer_to_the_short_one(short, full):
    found = dimcheck.depths("thresholds:3", [short, full])
    assert (
        list(found) == [full] and short in found and found[short] is found.get(short.upper()) is found[full]
    )
    assert dimcheck.sweep("thresholds", "n=3", short).rows[0].results[short].value == found[full].value
    assert dimcheck.certify("thresholds:3", short).result(short).kind == kind_named(short).name == full


def test_a_result_that_is_not_there():
    found = dimcheck.depths("hexagon", "all")
    assert "nonsense" not in found and "vcd" not in found and found.get(3) is None
    with pytest.raises(KeyError, match="binary"):
        found["vcd"]


def test_short_names_in_the_other_commands(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in (
        "certify warmuth -o c.json",
        "verify warmuth c.json --exactly 3",
        "draw c.json -o c.svg",
        "shatter cube:2 x0",
        "export warmuth --depth 2 -o c.cnf",
    ):
        assert cli(*command.split(), "--kind", "ldim").status == 0, command


@pytest.mark.parametrize("command", ["depth", "certify", "compare", "sweep"])
def test_the_help_names_every_kind(command, cli):
    words = cli(command, "--help").out.replace(", ", " ").replace(",\n", " ").replace("|", " ").split()
    assert {*KINDS, *SHORT_NAMES} <= set(words)


def test_the_manual_has_each_kind_with_its_back_ends_and_short_names():
    page, stated = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(), {}
    for line in re.findall(r"^\|.*", page.partition("## Back ends")[2], re.MULTILINE):
        names, *cells = line.split("|")[1:-1]
        backends = {b for b, cell in zip(("auto", "search", "sat", "smt"), cells) if cell.strip() == "yes"}
        stated |= dict.fromkeys(re.findall("`(.*?)`", names), backends)
    for kind in KINDS:
        served = set()
        for backend in ("auto", "search", "sat", "smt"):
            with suppress(InputError):
                kinds_for([re.sub(":.*", ":2", kind)], backend)
                served.add(backend)
        assert stated.get(kind) == served, kind
    assert all(re.search(f"`{short}`.* \\| `{full}`", page) for short, full in SHORT_NAMES.items())
