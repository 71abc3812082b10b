import re
import subprocess
import sys
from itertools import combinations, product
from xml.etree import ElementTree

import pytest
from building import build_tree
from matplotlib.figure import Figure
from matplotlib.image import imread

import dimcheck
from dimcheck import ConceptClass, InputError
from dimcheck.render import plots
from dimcheck.render.placement import lay_out
from dimcheck.render.plots import check_plot
from dimcheck.render.tree_text import witness_text
from dimcheck.structures.witness import ShatteredSet

AWKWARD = ConceptClass(
    dict(zip(['"h"', "\\N", "100%", "&amp;"], product(["<a>", "$\\x$"], ["it's", "--"]))),
    ["a<b & c", "[red]"],
)
AWKWARD_TREE = build_tree(AWKWARD, (2,), AWKWARD.instances, AWKWARD.concepts)
AWKWARD_SET = ShatteredSet(AWKWARD.instances, AWKWARD.concepts, tuple(AWKWARD.rows()))
AWKWARD_TEXTS = {*AWKWARD.concepts, *AWKWARD.instances, *(y for column in AWKWARD.labels for y in column)}
OUTLINE = "x1 = 0\n  x2 = 0\n  x2 = 1\nx1 = 1\n  x0 = 0\n  x0 = 1\n"


def witness(entry, kind):
    return dimcheck.depth(entry, kind).witness


def styled(scene, name):
    return [item for item in scene.items if item.style.name == name]


def texts(markup):
    return [element.text for element in ElementTree.fromstring(markup).iter() if (element.text or "").strip()]


def overlap(a, b):
    return min(a.right, b.right) - max(a.left, b.left) > 0.01 < min(a.bottom, b.bottom) - max(a.top, b.top)


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ("example_3_1:depth=2", "indifferent-lcll"),
        ("thresholds:n=15", "indifferent-littlestone"),
        ("thresholds:n=7", "branching"),
        ("thresholds:n=255", "littlestone"),
        ("cube:n=6", "lcll"),
        ("cube:n=7", "lcl"),
        ("prefixes:d=4", "shape:2,2"),
        (AWKWARD, "lcl"),
    ],
)
def test_nothing_overlaps_and_every_leaf_is_counted(entry, kind):
    tree = witness(entry, kind)
    scene = lay_out(tree)
    for behind in (True, False):
        layer = [item for item in scene.items if item.style.behind == behind]
        assert not any(overlap(a, b) for a, b in combinations(layer, 2))
    assert all(0 < item.left <= item.right < scene.width for item in scene.items)
    counts = [re.fullmatch(r"(\d+) leaves", item.lines[0]) for item in styled(scene, "note")]
    assert len(styled(scene, "leaf")) + sum(int(count[1]) for count in counts if count) == len(tree.concepts)
    assert len(scene.links) == len(styled(scene, "edge")) == 2 * len(styled(scene, "fork"))


def test_blocks_are_boxed_and_settled_labels_shown():
    tree = witness("example_3_1:depth=2", "indifferent-lcll")
    scene = lay_out(tree)
    boxed = [[f.lines[0] for f in styled(scene, "fork") if overlap(f, box)] for box in styled(scene, "block")]
    root, a, b, c, d = tree.instances
    assert boxed == [[root], [a, b, b], [c, d, d]]
    (note,) = styled(scene, "settled")
    assert note.lines == (f"{a} = {tree.rows[-1][1]}", f"{b} = {tree.rows[-1][2]}")
    assert [leaf.lines[0] for leaf in sorted(styled(scene, "leaf"), key=lambda leaf: leaf.x)] == [
        *tree.concepts
    ]


@pytest.mark.parametrize("shown", [AWKWARD_TREE, AWKWARD_SET])
def test_names_come_out_as_typed(shown, tmp_path):
    for suffix in ("svg", "dot", "tex", "png", "pdf"):
        dimcheck.draw(shown, tmp_path / f"w.{suffix}")
    assert set(texts((tmp_path / "w.svg").read_text())) - {"concept"} == AWKWARD_TEXTS
    labels = set(re.findall(r'label="((?:[^"\\]|\\.)+)"', (tmp_path / "w.dot").read_text()))
    assert {'\\"h\\"', "\\\\N", "&amp;amp;", "a<b &amp; c", "[red]"} <= labels
    nodes = set(re.findall(r"\\node.*? at \S+ \{(.*)\};", (tmp_path / "w.tex").read_text()))
    assert {"100\\%", "\\$\\textbackslash{}x\\$", "a\\textless{}b\\ \\&\\ c", "-\\kern0pt{}" * 2} <= nodes
    # As mathtext, $\x$ would have stopped matplotlib.
    assert imread(tmp_path / "w.png").min() < 0.3


def test_draws_a_certificate_without_the_class(cli, tmp_path):
    certificate = dimcheck.certify("thresholds:n=63", "littlestone")
    certificate.save(tmp_path / "c.json")
    for options, elided in (([], True), (["--max-leaves", 64], False)):
        run = cli("draw", tmp_path / "c.json", "-o", tmp_path / "c.SVG", "--json", *options)
        assert (run.status, run.json["depth"], run.json["elided"]) == (0, 6, elided)
        drawn = set(certificate.result().witness.concepts) & set(texts((tmp_path / "c.SVG").read_text()))
        assert len(drawn) == (2 if elided else 64)


def test_draws_a_hand_written_tree_with_or_without_the_class(cli, tmp_path):
    tree, picture = tmp_path / "t.txt", tmp_path / "t.svg"
    tree.write_text(OUTLINE)
    assert cli("draw", tree, "-o", picture).status == 0
    assert set(texts(picture.read_text())) == {"x0", "x1", "x2", "0", "1"}
    assert cli("draw", tree, "-o", picture, "--class", "thresholds:n=3").status == 0
    assert cli("draw", tree, "-o", picture, "--class", "singletons:n=3").status == 1
    assert {"h0", "h1", "h2", "h3"} <= set(texts(picture.read_text()))


@pytest.mark.parametrize(
    "arguments",
    [
        ["c.json", "-o", "out.jpg"],
        ["c.json", "-o", "missing/out.svg"],
        ["c.json", "-o", "out.svg", "--kind", "ds"],
        ["c.json", "-o", "out.svg", "--max-leaves", "0"],
        ["c.json", "-o", "out.svg", "--set", "n=3"],
        ["missing.json", "-o", "out.svg"],
        ["out.svg", "-o", "out.svg"],
    ],
)
def test_bad_requests_overwrite_nothing(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    dimcheck.certify("cube:n=2", "lcl").save("c.json")
    (tmp_path / "out.svg").write_text("old")
    run = cli("draw", *arguments)
    assert (run.status, run.err.count("\n"), (tmp_path / "out.svg").read_text()) == (2, 1, "old")


def test_a_pdf_has_text_and_no_bitmap_and_replaces_only_its_like(tmp_path):
    path = tmp_path / "w.pdf"
    dimcheck.draw(AWKWARD_TREE, path)
    first = path.read_bytes()
    assert b"/CIDFontType2" in first and b"/ToUnicode" in first and b"/Subtype /Image" not in first
    dimcheck.draw(AWKWARD_TREE, path)
    assert path.read_bytes() == first
    Figure().savefig(path)
    with pytest.raises(InputError, match="not a picture that dimcheck drew"):
        dimcheck.draw(AWKWARD_TREE, path)


@pytest.mark.parametrize("kind", ["star", "teaching", "recursive-teaching", "compression"])
def test_any_witness_but_a_tree_is_its_table(kind, cli, tmp_path):
    header, rows = witness("thresholds:n=3", kind).as_table()
    cells = [str(cell) for row in (header, *rows) for cell in row]
    run = cli("certify", "thresholds:n=3", "--kind", kind, "-o", tmp_path / "c.json")
    assert " ".join(cells) in " ".join(run.out.split())
    assert cli("draw", tmp_path / "c.json", "-o", tmp_path / "c.svg", "--json").json["elided"] is False
    assert texts((tmp_path / "c.svg").read_text()) == cells


def test_a_large_table_is_cut_both_ways():
    names = [f"{'long' * 50}{i}" for i in range(100)]
    large = ShatteredSet(tuple(names[:40]), tuple(names), ((None,) * 40,) * 100)
    scene, lines = lay_out(large), witness_text(large).splitlines()
    assert scene.is_elided and styled(scene, "note")[0].lines == ("and 84 more rows and 28 more columns",)
    assert lines[-1] == "... and 92 more rows and 28 more columns"
    assert lines[1].split() == [names[0][:69] + "...", *"*" * 12]


@pytest.mark.parametrize("name", ["w.png", "w.pdf"])
def test_only_png_and_pdf_need_matplotlib(name, tmp_path, monkeypatch):
    monkeypatch.setattr(plots, "find_spec", lambda name: None)
    assert dimcheck.draw(AWKWARD_TREE, tmp_path / "w.tex") is AWKWARD_TREE
    with pytest.raises(InputError, match=r'pip install "\.\[plot\]"'):
        dimcheck.draw(AWKWARD_TREE, tmp_path / name)


def test_no_picture_replaces_an_input(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    inputs = {"tree.tex": OUTLINE, "class.svg": "1,1,1\n0,1,1\n0,0,1\n0,0,0\n"}
    for name, text in inputs.items():
        (tmp_path / name).write_text(text)
    with_class = ["--class", "~/class.svg", "--format", "csv", "-o", "class.svg"]
    for arguments in (["-o", "./tree.tex"], with_class):
        run = cli("draw", "tree.tex", *arguments)
        assert run.status == 2 and "is the input" in run.err
    with pytest.raises(dimcheck.InputError, match="is the input"):
        check_plot("class.svg", None, "class.svg")
    assert {name: (tmp_path / name).read_text() for name in inputs} == inputs


def test_no_output_replaces_the_file_on_standard_input(tmp_path):
    path = tmp_path / "class.csv"
    path.write_text("0,0\n1,1\n")
    with path.open() as table:
        command = [sys.executable, "-m", "dimcheck", "certify", "-", "--kind", "lcl", "-o", path]
        run = subprocess.run(command, stdin=table, capture_output=True, check=False)
    assert (run.returncode, path.read_text()) == (2, "0,0\n1,1\n")
