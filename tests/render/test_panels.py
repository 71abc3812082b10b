"""A witness on the line or in the plane is drawn as points, with a panel for each labelling."""

import random
from fractions import Fraction
from itertools import combinations, pairwise
from math import dist
from xml.etree import ElementTree

import pytest

import dimcheck
from dimcheck import InputError, SymbolicClass
from dimcheck.render.chart import LEAST_GAP, chart_for
from dimcheck.render.placement import lay_out, pictured
from dimcheck.structures.witness import ShatteredSet

PLANE = {"x": "real", "y": "real"}
CORNERS = [(0, 0), (4, 0), (0, 4)]
DISCS = SymbolicClass(PLANE, {"c": "real[2]", "r": "real"}, "(x - c[0])**2 + (y - c[1])**2 <= r")
RINGS = SymbolicClass(PLANE, {"r": "real"}, "r <= (x - 2)**2 + (y - 2)**2 <= k * r", constants={"k": "5/2"})
BANDS = SymbolicClass(PLANE, {"t": "real"}, "'up' if x + y > t + 1 else 'down' if x + y < t - 1 else None")


def witness_of(H, points, concepts):
    names = [
        [space.name(space.point(p)) for p in given] for space, given in zip(H.spaces, (points, concepts))
    ]
    rows = tuple(tuple(H.label(h, x) for x in points) for h in concepts)
    return ShatteredSet(tuple(names[0]), tuple(names[1]), rows)


def styled(scene, *names):
    return [item for item in scene.items if item.style.name in names]


def texts(scene):
    return [line for item in scene.items for line in item.lines]


def winding(loops, x, y):
    edges = (edge for loop in loops for edge in pairwise([*loop, loop[0]]))
    crossed = (((a, b), (c, d)) for (a, b), (c, d) in edges if (b <= y) != (d <= y))
    return sum(1 if d > b else -1 for (a, b), (c, d) in crossed if a + (y - b) * (c - a) / (d - b) > x)


def test_each_panel_marks_its_labelling_at_the_points_places():
    answer = dimcheck.shatter(DISCS, CORNERS, "vc")
    witness = pictured(answer.witness, "vc")
    scene = lay_out(witness, about=answer.about)
    marks = styled(scene, "hollow", "solid")[:-2]  # The last are the legend's.
    assert [mark.style.name == "solid" for mark in marks] == [y == 1 for row in witness.rows for y in row]
    assert len(marks) == 24
    for origin, right, above in zip(marks[::3], marks[1::3], marks[2::3]):
        assert (right.y, above.x) == (origin.y, origin.x)
        assert right.x - origin.x == pytest.approx(origin.y - above.y) and right.x > origin.x
    assert {"(0, 0)", "(4, 0)", "(0, 4)", "the points (x, y)"} <= set(texts(scene))


@pytest.mark.parametrize(
    ("H", "concept", "tints"),
    [
        (DISCS, "((1, 1), 3)", {1: "solidtint"}),
        (RINGS, 1, {1: "solidtint"}),
        (BANDS, 2, {"up": "solidtint", None: "nolabel"}),
    ],
)
def test_the_shading_is_where_the_concept_gives_the_label(H, concept, tints):
    scene = lay_out(witness_of(H, [*CORNERS, (4, 4), (1, 1)], [concept]), about=H.summary())
    origin, right, *_ = styled(scene, "hollow", "solid")
    unit, draws, wrong = (right.x - origin.x) / 4, random.Random(0), 0
    for x, y in (
        (Fraction(draws.randrange(400), 100), Fraction(draws.randrange(400), 100)) for _ in range(300)
    ):
        at = origin.x + unit * x, origin.y - unit * y
        found = next((style.name for style, loops in scene.regions if winding(loops, *at)), None)
        wrong += found != tints.get(H.label(concept, (x, y)))
    assert scene.regions and wrong <= 6  # Those that are on an outline.


@pytest.mark.parametrize(
    "change",
    [{"label": "x > r"}, {"label": "__import__('os')"}, {"label": 3}, {"concept": "r:"}, {"label": "x / r"}],
)
def test_a_summary_that_does_not_give_the_witness_s_labels_shades_nothing(change):
    witness = witness_of(DISCS, CORNERS, ["((0, 0), 1)", "((9, 9), 0)"])
    assert lay_out(witness, about=DISCS.summary()).regions
    assert not lay_out(witness, about=DISCS.summary() | change).regions


@pytest.mark.parametrize(
    ("points", "is_line", "note"),
    [
        ([(0, 0), (1, 0), (3, 0)], True, ""),
        ([(0, 0), (1, 0), (10**400, 0)], True, "order"),
        ([(0, 0), (1, 0), (0, 1)], False, ""),
        ([(0, 0), (100, 0), (0, 1)], False, "scales"),
        ([(i, i * i) for i in range(7)], False, "sheared"),
        ([(0, 0), (1, 1), (1, 0), (1000, 0), (0, 1000)], False, "order"),
    ],
)
def test_points_are_kept_apart_and_a_distortion_is_named(points, is_line, note):
    exact = [(Fraction(x), Fraction(y)) for x, y in points]
    chart = chart_for(exact, is_line)
    assert note in chart.distortion and bool(note) == bool(chart.distortion)
    assert all(dist(a, b) >= LEAST_GAP for a, b in combinations(map(chart.place, exact), 2))
    assert [chart.point(chart.place(point)) for point in exact] == exact


def test_a_line_in_every_format_with_labels_that_stay_text(cli, tmp_path):
    H = SymbolicClass({"x": "real"}, {"a": "real", "b": "real"}, "'<b>&' if a <= x <= b else '$%_'")
    dimcheck.certify(H, "vc", output=(certificate := tmp_path / "vc.json"))
    written = {}
    for ending in ("svg", "tex", "dot", "pdf"):
        assert cli("draw", certificate, "-o", tmp_path / f"a.{ending}").status == 0
        written[ending] = (tmp_path / f"a.{ending}").read_bytes().decode(errors="replace")
    assert {"label <b>&", "label $%_"} <= set(ElementTree.fromstring(written["svg"]).itertext())
    assert r"label\ \$\%\_" in written["tex"]
    # The key has two dots and a sample, and four of the eight marks are round.
    assert written["svg"].count("<circle") == written["tex"].count("circle[") == 7
    assert written["dot"].count('shape="circle"') == 7
    assert "shading" in written["svg"] and "shading" not in written["dot"]


def test_a_real_valued_class_has_its_labels_written_and_no_shading():
    H = SymbolicClass({"x": "real"}, {"t": "real"}, "t * x")
    few, many = (lay_out(witness_of(H, [1, 2], ts), about=H.summary()) for ts in ([0, 1], [1, 3, 5, 7]))
    assert not few.regions and not many.regions
    assert [item.lines[0] for item in styled(many, "written")] == ["1", "2", "3", "6", "5", "10", "7", "14"]


def test_instances_that_no_grid_meets_are_drawn_unshaded():
    H = SymbolicClass({"x": "real"}, {"t": "real"}, "x > t", instance_where="x * x == 2")
    scene = lay_out(witness_of(H, ["root1(1 0 -2)", "root2(1 0 -2)"], [0]), about=H.summary())
    assert len(styled(scene, "dot")) == 2 and not scene.regions


def test_points_can_be_asked_for_and_declined(tmp_path):
    def drawn(kind, **options):
        dimcheck.draw(dimcheck.shatter(DISCS, CORNERS, kind), tmp_path / "a.svg", **options)
        return (tmp_path / "a.svg").read_text()

    assert "<circle" in drawn("vc") and "<circle" in drawn("lcl", points=True)
    assert "<circle" not in drawn("vc", points=False) + drawn("lcl")
    assert "4 of the 8 labellings" in drawn("vc", max_leaves=4)
    assert "<circle" in dimcheck.shatter(DISCS, CORNERS, "vc")._repr_html_()
    with pytest.raises(InputError, match="one or two numeric coordinates"):
        dimcheck.draw(dimcheck.depth("cube:2", "vc"), tmp_path / "a.svg", points=True)


@pytest.mark.parametrize(
    ("sort", "points", "is_drawn"),
    [
        ("real", ["root2(1 0 -2)", 1], True),
        ("int[2]", [(10, 1), (0, 1)], True),
        ("real[3]", [(0, 0, 1), (0, 1, 0)], False),
        ("word", ["10", "1"], False),
        ("set[nat]", [{1}, {2}], False),
    ],
)
def test_only_numbers_in_one_or_two_dimensions_are_points(sort, points, is_drawn):
    H = SymbolicClass({"x": sort}, {"t": "real"}, "t > 0")
    assert bool(styled(lay_out(witness_of(H, points, [0, 1]), about=H.summary()), "dot")) == is_drawn
