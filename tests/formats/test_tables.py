"""Delimited tables as people and programs save them."""

import csv
import gzip
import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dimcheck import ConceptClass, InputError, load
from dimcheck.formats.cell_text import cell_label
from dimcheck.formats.records import read_records

INSTANCES = Path(__file__).parents[2] / "instances"
CLEAN = "concept,a,b,c\nf,1,1,0\ng,0,1,1\nh,0,0,1\n"
ROWS = [(1, 1, 0), (0, 1, 1), (0, 0, 1)]
GRID = "1,1,0\n0,1,1\n0,0,1\n"


@pytest.fixture
def read(tmp_path):
    def run(content, name="class.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, **options)

    return run


SAVED_FORMS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "   "),
    "stray spaces": lambda text: text.replace(",", " , ").replace("\n", " \n "),
    "tabs after commas": lambda text: text.replace(",", ",\t"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n \n"),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "left margin": lambda text: "".join(f",,{line}\n" for line in text.splitlines()),
    "no last newline": str.rstrip,
    "quoted": lambda text: "".join('"{}"\n'.format(line.replace(",", '","')) for line in text.splitlines()),
    "comments": lambda text: f"# made by a script\n{text}# the end\n",
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "markdown": lambda text: (
        "".join(f"| {line.replace(',', ' | ')} |\n" for line in text.splitlines())
    ).replace("\n", "\n|---|---|\n", 1),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_saved_form_of_each_example_reads_as_the_example(read, form):
    for path in sorted(INSTANCES.glob("*.csv")):
        options = {"predictions": {"concepts": "columns"}, "scores": {"threshold": 0.5}}.get(path.stem, {})
        clean, saved = load(path, **options), read(SAVED_FORMS[form](path.read_text()), **options)
        assert (saved.rows(), saved.instances, saved.concepts) == (
            clean.rows(),
            clean.instances,
            clean.concepts,
        )
    assert read(SAVED_FORMS[form](GRID)).rows() == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "My class\n\n" + CLEAN,
        "My class,,,\n,,,\n" + CLEAN,
        "Exported by,Ann\nDate,2026-01-05\n" + CLEAN,
        ",left,,right\n" + CLEAN,
        "My class; second try\n" + CLEAN.replace("concept", ""),
        CLEAN.replace("concept", "CONCEPT"),
        CLEAN.replace("concept", "Unnamed: 0"),
        CLEAN.replace("1", "1.0"),
        CLEAN.replace("1", "TRUE").replace("0", "False"),
        CLEAN.replace(",", ";").replace("1", "1,0"),
        "a,b,c,concept\n1,1,0,f\n0,1,1,g\n0,0,1,h\n",
        '"","a","b","c"\n"f",1,1,0\n"g",0,1,1\n"h",0,0,1\n',
        '"a" "b" "c"\n"f" 1 1 0\n"g" 0 1 1\n"h" 0 0 1\n',
        ",concept,a,b,c\n0,f,1,1,0\n1,g,0,1,1\n2,h,0,0,1\n",
        '"","model","a","b","c"\n"1","f",1,1,0\n"2","g",0,1,1\n"3","h",0,0,1\n',
    ],
)
def test_header_and_names_are_found(read, text):
    H = read(text)
    assert (H.rows(), H.instances, H.concepts) == (ROWS, ("a", "b", "c"), ("f", "g", "h"))


@pytest.mark.parametrize(
    "settings", [{}, {"delimiter": ",", "fmt": "%d"}, {"header": "a b c"}, {"header": "v2"}]
)
def test_numpy_savetxt(tmp_path, settings):
    np.savetxt(tmp_path / "t.csv", ROWS, **settings)
    assert load(tmp_path / "t.csv").rows() == ROWS


def test_header_option_means_numpys_commented_header(read):
    H = read("# a,b,c\n" + GRID, header=True)
    assert (H.rows(), H.instances) == (ROWS, ("a", "b", "c"))


def test_a_comment_does_not_turn_the_header_below_it_into_a_concept(read):
    text = "# Pets, second try\na,b\ncat,dog\ndog,cat\ncat,cat\n"
    with pytest.raises(InputError, match=r"line 2: .*--header or --no-header"):
        read(text)
    assert (read(text, header=True).instances, len(read(text, header=True))) == (("a", "b"), 3)
    assert read(text, header=False, names=False).rows()[0] == ("a", "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,2\n" + GRID, "line 1: .*--header or --no-header"),
        ("0,1\n2,3\n3,3\n", "--header or --no-header"),
        ("0,1\n0,0\n1,2\n1,3\n", "--header or --no-header"),
        ("0,1\nTrue,False\nTrue,True\n", "--header or --no-header"),
        ("0,1\n1.0,0.0\n1.0,1.0\n", "--header or --no-header"),
        ("0,0,0,1,1\n1,0,1,2,3\n", "--names or --no-names"),
        ("0,True,True,False\n1,False,True,True\n", "--names or --no-names"),
        ('"1",0,0,1\n"2",0,1,1\n', "--names or --no-names"),
        ("10,25,70\n" + GRID, "--header or --no-header"),
        ("size,hue\nbig,red\nbig,blue\nsmall,red\n", "--header or --no-header"),
        ("ann,0,1\nbob,1,1\ncy,1,0\n", "--names or --no-names"),
        ("1,0,1\n2,1,1\n3,1,0\n", "--names or --no-names"),
        ("name,a,b\nf,0,1\nf,1,1\ng,1,0\n", "--drop name"),
        (",1,0\n1,0,0\n0,1,1\n", "--header or --no-header"),
        ("instance,f,g\na,0,1\nb,1,1\n", "--concepts columns"),
        ("My class\n\n" + GRID, "line 1: .*--skip 1"),
        ("My class,,\n" + GRID, "--skip 1"),
        ("0011\n101\n110\n", "line 2: 3 cells, but line 1 has 4"),
        (CLEAN + "i,0,1\n", "line 5: 3 cells, but line 1 has 4"),
        (GRID * 20 + "\n0,1,1,1\n", "line 62: 4 cells"),
        ('concept,a\n"f\nf",0\ng,0,1\n', "line 4: 3 cells"),
        (CLEAN + "g,0,0,0\n", "line 5: the name 'g' repeats line 3"),
        (",a,b\nf,0,1\nf,1,1\n", "line 3: the name 'f' repeats"),
        (CLEAN + ",0,0,0\n", "line 5: a name is missing"),
        ("concept,a,a\nf,0,1\n", "column 2: the name 'a' repeats"),
        ("concept,a\nf,Cat\ng,dog\nh,cat\n", r"line 4.*'cat' and 'Cat' \(line 2.*letter case"),
        ("concept,a\nf,cat\ng,NA\n", "line 3.*--undefined NA"),
        (CLEAN + "i,0,#REF!,0\n", "line 5.*--undefined '#REF!'"),
        (CLEAN + "Total,1,2,2\n", "line 5.*--drop Total"),
        ("concept,a,b,Sum\nf,0,1,1\ng,1,1,2\n", "--drop Sum"),
        (CLEAN.replace("\nf", "\nunit,kg,m,s\nf"), "line 2.*--drop unit"),
        (CLEAN + 'i,0,0,"1\nj,0,0,0\n', "line 5: a quotation mark is never closed"),
        ("0,1,1;1\n1,1,0;0\n", "--delimiter"),
        ("concept,a\n", "no rows"),
        ("concept\nf\n", "no labels"),
        ("\n,,\n", "no table"),
        ("concept,a\nf,caf\xe9\n".encode("cp1252"), "line 2: not UTF-8.*--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message) as raised:
        read(text)
    assert "class.csv" in str(raised.value) and "\n" not in str(raised.value)


def test_options_settle_doubts(read):
    assert read("0,1,2\n" + GRID, header=True).rows() == ROWS
    assert read("0,1,2\n" + GRID, header=False).rows() == [(0, 1, 2), *ROWS]
    assert read("f,1,1,0\ng,0,1,1\nh,0,0,1\n", names=True).rows() == ROWS
    assert read("f,1\ng,0\n", names=False, header=False).rows() == [("f", 1), ("g", 0)]
    with pytest.raises(InputError, match="no labels"):
        read("f\ng\n", names=True, header=False)
    assert read("My class\n\n" + GRID, skip=2).rows() == ROWS
    assert read(GRID.replace(",", ":"), delimiter=":").rows() == ROWS
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").rows() == ROWS
    assert read("concept,a\nf,Cat\ng,cat\nh,NA\n", as_labels=True).labels == (("Cat", "NA", "cat"),)
    assert read("concept,a\nf,cat\ng,NA\nh,-1.0\n", undefined=["NA", -1]).rows() == [("cat",), (None,)]


def test_zero_and_one_that_are_no_header_or_change_nothing_are_labels(read):
    for text in ("0,1\n1,*\n0,1\n", "0.0,1.0\n1.0,\n", "False,True\nTrue,NA\n"):
        assert read(text).rows() == [(0, 1), (1, None)]


def test_words_above_numbers_are_a_header(read):
    H = read("a,b,c\n" + GRID)
    assert (H.rows(), H.reading) == (ROWS, {"header": True, "names": False})


def test_cells(read):
    H = read(
        "concept,a,b,c,d,e\nf,01,1e0,*,NA,e\u0301\ng,1,+1,?,2,\xe9\nh,1.0,nan,,2.5,None\n", as_labels=True
    )
    assert H.rows() == [("01", 1, None, None, "\xe9"), (1, 1, None, 2, "\xe9"), (1, None, None, 2.5, "None")]
    assert cell_label("9007199254740993") != cell_label("9007199254740992")
    assert [cell_label(text) for text in ("1_0", "inf", "1e9999", "1" * 5000)] == [
        "1_0",
        "inf",
        "1e9999",
        "1" * 5000,
    ]


def test_names_in_any_script(read):
    H = read('concept,точка,点\n"a, ""b""",0,1\n개념,1,1\n')
    assert (H.instances, H.concepts) == (("точка", "点"), ('a, "b"', "개념"))


def test_models_in_columns(read):
    H = read(",f,g,h\na,1,0,0\nb,1,1,0\nc,0,1,1\n", concepts="columns")
    assert (H.rows(), H.instances, H.concepts) == (ROWS, ("a", "b", "c"), ("f", "g", "h"))
    assert H.summary()["concepts"] == 3 and H.summary()["transposed"]
    with pytest.raises(InputError, match="line 2, column 'g'"):
        read("instance,f,g\na,Cat,cat\nb,dog,dog\n", concepts="columns")


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_scores(read, delimiter):
    scores = np.random.default_rng(0).random((6, 4))
    text = pd.DataFrame(scores).to_csv(sep=delimiter, decimal="." if delimiter == "," else ",")
    with pytest.raises(InputError, match=r"--threshold.*--as-labels"):
        read(text)
    assert read(text, threshold=0.5).rows() == ConceptClass(scores >= 0.5).rows()
    assert read(text, as_labels=True).label_count == 6


def test_threshold_on_a_bare_grid(read):
    assert read("0.9,0.5,0.1\n0.2,0.7,0.8\n0.3,NA,0.6\n", threshold=0.5).rows() == [*ROWS[:2], (0, None, 1)]
    with pytest.raises(InputError, match=r"line 3.*'high' is not a number"):
        read("concept,a\nf,0.2\ng,high\n", threshold=0.5)


def test_a_table_of_many_blocks_and_many_labels(read):
    table = np.random.default_rng(1).integers(0, 3, (3000, 60))
    table[2500:, 7] = np.arange(500)
    text = io.StringIO()
    csv.writer(text).writerows(table.tolist())
    assert read(text.getvalue()).rows() == list(map(tuple, table.tolist()))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert load("-").rows() == ROWS


def test_records_of_another_kind_of_table(tmp_path):
    (tmp_path / "s.csv").write_bytes(b"\xef\xbb\xbfinstance;label\r\n\r\nx1; 1\r\n")
    assert read_records(tmp_path / "s.csv") == [(1, ["instance", "label"]), (3, ["x1", "1"])]
