"""The shape of the package: no file needs itself, directly or through others."""

import ast
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import pytest

import dimcheck

STILL_TO_UNTANGLE = [
    ["dimcheck.render.text", "dimcheck.render.tree_text"],
]


def _module_name(file: Path, package: Path) -> str:
    return ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")


def _imported_names(file: Path, package: Path) -> Iterator[str]:
    """The dotted name of all that `file` imports, in functions and for type checking too."""
    folders = file.relative_to(package.parent).parts[:-1]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                start = folders[: len(folders) - level + 1] if level else ()
                yield from (".".join(filter(None, [*start, module, alias.name])) for alias in names)
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ):
                yield name


def circles(package: Path) -> list[list[str]]:
    """Each largest group of files of `package` that all import one another, directly or not."""
    files = {_module_name(file, package): file for file in package.rglob("*.py")}
    graph = nx.DiGraph()
    for module, file in files.items():
        for name in _imported_names(file, package):
            graph.add_edge(module, name if name in files else name.rpartition(".")[0])
    return sorted(sorted(group) for group in nx.strongly_connected_components(graph) if len(group) > 1)


def test_there_is_no_circle_of_imports():
    assert circles(Path(dimcheck.__file__).parent) == STILL_TO_UNTANGLE


@pytest.mark.parametrize(
    "way_back",
    [
        "import toy.first",
        "from toy import first",
        "from .. import first",
        "from ..first import name",
        "def later():\n    from toy.first import name",
        "if TYPE_CHECKING:\n    from toy.first import name",
        "import_module('toy.first')",
        "importlib.import_module('toy.first')",
    ],
)
def test_a_circle_is_found_however_it_is_written(tmp_path, way_back):
    package = tmp_path / "toy"
    (package / "inner").mkdir(parents=True)
    (package / "first.py").write_text("from .inner.second import name")
    (package / "inner" / "second.py").write_text(way_back)
    assert circles(package) == [["toy.first", "toy.inner.second"]]
