"""The `play` command, its files, and plots."""

import io
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest

import dimcheck
from dimcheck.online.transcript import Unrealisable
from dimcheck.render.plots import Series, save_plot

INSTANCES = Path(__file__).parents[2] / "instances"
PLUG_IN = """
import time

class Zero:
    def start(self, H, sequence): print("chatter")
    def predict(self, instance): return 0
    def update(self, instance, label): pass

class Broken(Zero):
    def predict(self, instance): return 1 / 0

class Unsure(Zero):
    def predict(self, instance): return {0: 0.5, 1: 0.2}

class Asleep(Zero):
    def predict(self, instance): time.sleep(60)
"""


@pytest.fixture
def play(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_learners.py").write_text(PLUG_IN)
    return lambda options, source="thresholds:n=7": cli("play", source, *options.split())


def test_totals_stand_beside_the_bounds(play):
    run = play("--learner rank --learner weight --adversary forcing --json")
    assert (run.status, run.json["rounds"], run.json["mistakes"]) == (0, 7, 3)
    assert run.json["lower"]["value"] == run.json["upper"]["value"] == 3
    assert [len(match["transcript"]) for match in run.json["matches"]] == [7, 7]
    text = play("--learner game --adversary forcing").out
    assert text.startswith("class: 8 concepts") and "the game advances" in text and "mistakes >= 3" in text


@pytest.mark.parametrize("options", ["walk", "coin", "random --noise 0.2", "random --process markov"])
def test_a_seed_fixes_the_match(play, options):
    first, again, *others = (
        play(f"--learner squint --adversary {options} --seed {s}").out for s in (0, 0, 1, 2)
    )
    assert first == again and set(others) != {first}


@pytest.mark.parametrize(
    "content",
    [
        "instance,label\nx3,1\nx1,0\n",
        "x3,1\nx1,0",
        "\ufeffInstance; Label\r\n\r\nx3 ; 1.0\r\nx1;0,0\r\n",
        "A run\n\n,label,instance\n0,TRUE,x3\n1,FALSE,x1\n",
        '"instance"\t"label"\n"x3"\t1\n"x1"\t0\n',
    ],
)
def test_sequences_are_read_as_people_save_them(play, content):
    Path("s.csv").write_text(content, encoding="utf-8", newline="")
    (match,) = play("--learner rank --sequence s.csv --json").json["matches"]
    assert [(row["instance"], row["label"]) for row in match["transcript"]] == [("x3", 1), ("x1", 0)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("instance,label\nx3,1\nx9,0\n", "line 3: the class has no instance 'x9'"),
        ("instance,label\nx3,1\nx1,\n", "line 3: the label is missing"),
        ("instance,label\nx3,1\nx1,0,1\n", "line 3: 3 cells"),
        ("instance,label\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_a_bad_sequence_is_named_by_its_line(play, content, message):
    Path("s.csv").write_text(content)
    run = play("--learner rank --sequence s.csv")
    assert (run.status, run.out) == (2, "") and message in run.err


@pytest.mark.parametrize("name", ["rank", "weight", "game", "process", "soa", "halving"])
def test_labels_that_no_concept_gives_stop_a_learner_at_that_round(play, name):
    Path("s.csv").write_text("instance,label\nx3,1\nx1,0\nx5,0\nx6,1\n")
    run = play(f"--learner {name} --learner squint --sequence s.csv --json")
    assert run.status == 2 and f"{name} stopped at round 3" in run.err and "squint" in run.err
    assert [(match["rounds"], match["best_loss"]) for match in run.json["matches"]] == [(3, None), (4, 1)]


def test_the_library_raises_with_what_was_played():
    with pytest.raises(Unrealisable, match="round 2") as raised:
        dimcheck.play([[0], [1]], "rank", sequence=[(0, 1), (0, 0), (0, 0)])
    assert raised.value.play.rounds == 2
    assert "its label 7" in dimcheck.play([[0], [1]], "squint", sequence=[(0, 7)]).adversary


def test_process_files(play):
    Path("draws.csv").write_text("instance,probability\nx1,1/4\nx2,75%\nx3,0\n")
    Path("chain.csv").write_text("from,to,probability\nx1,x2,1\nx2,x1,1\n")
    for file in ("draws.csv", "chain.csv"):
        run = play(f"--learner process --learner squint --process {file} --target h2 --rounds 40 --json")
        rows = run.json["matches"][0]["transcript"]
        assert {(row["instance"], row["label"]) for row in rows} == {("x1", 0), ("x2", 1)}
    assert all(a["instance"] != b["instance"] for a, b in pairwise(rows))


@pytest.mark.parametrize("name", ["my_learners:Zero", "my_learners.py:Zero"])
def test_users_plug_in_their_own_learner(play, name):
    run = play(f"--learner {name} --adversary alternating --rounds 6 --json")
    assert (run.json["mistakes"], run.json["regret"], run.json["upper"]) == (3, 0, None)


def test_the_deadline_breaks_into_a_users_learner(play):
    run = play("--learner my_learners.py:Asleep --adversary coin --timeout 1 --json")
    assert run.status == 3 and "time ran out" in run.json["stopped"]


def test_a_human_is_asked_until_the_answer_is_a_label(play, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("maybe\n1\n\n0\n"))
    run = play("--learner human --adversary alternating --rounds 2 --json")
    assert run.json["mistakes"] == 2 and run.err.count("Type one of: 0, 1") == 2
    assert play("--learner human --adversary forcing").status == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--learner rank", "give --adversary"),
        ("--learner oracle --adversary walk", "unknown learner"),
        ("--learner rank --adversary sly", "unknown adversary"),
        ("--learner rank --adversary walk --rounds 0", "rounds must be"),
        ("--learner rank --adversary walk --sequence s.csv", "--sequence gives"),
        ("--learner rank --adversary walk --noise 0.1", "go with the adversary random"),
        ("--learner squint --adversary random --noise 2", "probability"),
        ("--learner rank --process poisson", "unknown process"),
        ("--learner rank --adversary walk --plot p.gif", ".png, .svg or .pdf"),
        ("--learner rank --adversary walk --plot missing/p.png", "no such folder"),
        ("--learner absent_module:make --adversary walk", "ModuleNotFoundError"),
        ("--learner os:getcwd --adversary walk", "is no learner"),
        ("--learner my_learners.py:Broken --adversary walk", "round 1, raised ZeroDivisionError"),
        ("--learner my_learners.py:Unsure --adversary walk", "add up to 1"),
    ],
)
def test_bad_usage_gets_one_line(play, options, message):
    run = play(options)
    assert (run.status, run.out) == (2, "") and message in run.err.splitlines()[-1]


@pytest.mark.parametrize(("kind", "forks"), [("lcl", 2), ("branching", 4), ("indifferent-lcll", 3)])
def test_a_certificate_gives_the_tree(cli, play, kind, forks):
    assert cli("certify", "intervals:n=7", "--kind", kind, "-o", "c.json").status == 0
    run = play("--learner rank --adversary forcing --tree c.json --json", "intervals:n=7")
    assert run.json["mistakes"] >= run.json["lower"]["value"] == forks
    assert play("--learner rank --adversary forcing --tree c.json").status == 1


def test_a_plain_hand_written_tree_lends_its_instances(play):
    Path("t.txt").write_text("x1 = 0\n  x2 = 0\n  x2 = 1\nx1 = 1\n  x0 = 0\n  x0 = 1\n")
    run = play("--learner rank --tree t.txt --json")
    assert (run.json["rounds"], run.json["mistakes"]) == (3, 2)


@pytest.mark.parametrize(
    ("file", "rounds", "mistakes"),
    [
        ("real-singletons", 20, 1),
        ("real-thresholds", 7, 3),
        ("natural-thresholds", 600, 9),
        ("real-steps", 7, 3),
        ("affine-functions", 5, 2),
        ("finite-subsets", 5, 5),
        ("example-3-3", 35, 35),
    ],
)
def test_a_rate_can_be_watched_on_a_symbolic_class(file, rounds, mistakes):
    H = dimcheck.load(INSTANCES / f"{file}.toml")
    result = dimcheck.play(H, ["rank", "weight", "game", "halving"], "forcing", rounds=rounds)
    assert (result.rounds, result.mistakes) == (rounds, mistakes)
    assert min(match.mistakes for match in result.matches) == mistakes


def test_symbolic_classes_take_sequences_coins_and_trees():
    H = dimcheck.load(INSTANCES / "real-thresholds.toml")
    labelled = [(x, H.label(0, x)) for x in (1, "-1/2", 1, 3)]
    assert dimcheck.play(H, "rank", sequence=labelled).matches[0].best_loss == 0
    assert dimcheck.play(H, "leader", "alternating", rounds=8).regret == 4
    assert dimcheck.play(H, "soa", tree=dimcheck.certify(H, "branching", at_least=2)).mistakes == 2
    assert dimcheck.weights(H, [1, 0, 2]).rank == 2


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_play_draws_a_plot(play, suffix, start):
    assert play(f"--learner rank --learner squint --adversary walk --plot p.{suffix}").status == 0
    assert Path(f"p.{suffix}").read_bytes().startswith(start)


def test_plots_keep_text_as_typed(tmp_path):
    name = r"_a $\oops{$ <b> & 5%"
    series = Series(name, [1, 2], [1, 3], ([0, 1], [2, 4]), steps=True)
    save_plot(tmp_path / "p.svg", [series], x_label=name, y_label="y", title=name, log_x=True)
    assert list(ElementTree.parse(tmp_path / "p.svg").getroot().itertext()).count(name) == 3


def test_without_matplotlib_the_error_gives_the_command(play, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    run = play("--learner rank --adversary walk --plot p.png")
    assert (run.status, run.out) == (2, "") and 'pip install ".[plot]"' in run.err
