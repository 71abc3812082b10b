"""The shape of the package: no circle of imports, trusted code that stands alone, no branch on a kind."""

import ast
import sys
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

import networkx as nx
import pytest

import dimcheck
from dimcheck.bundles.folder import trusted_files
from dimcheck.dimensions import BUILT_IN

PACKAGE = Path(dimcheck.__file__).parent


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
                yield resolve_name(name, ".".join(folders))


def circles(package: Path) -> list[list[str]]:
    """Each largest group of files of `package` that all import one another, directly or not."""
    files = {_module_name(file, package): file for file in package.rglob("*.py")}
    graph = nx.DiGraph()
    for module, file in files.items():
        for name in _imported_names(file, package):
            graph.add_edge(module, name if name in files else name.rpartition(".")[0])
    return sorted(sorted(group) for group in nx.strongly_connected_components(graph) if len(group) > 1)


def test_there_is_no_circle_of_imports():
    assert circles(PACKAGE) == []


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
        "import_module('..first', __package__)",
    ],
)
def test_a_circle_is_found_however_it_is_written(tmp_path, way_back):
    package = tmp_path / "toy"
    (package / "inner").mkdir(parents=True)
    (package / "first.py").write_text("from .inner.second import name")
    (package / "inner" / "second.py").write_text(way_back)
    assert circles(package) == [["toy.first", "toy.inner.second"]]


@pytest.mark.parametrize("file", sorted(trusted_files()), ids=str)
def test_trusted_code_imports_only_itself_the_standard_library_and_numpy(file):
    trusted = {_module_name(PACKAGE / each, PACKAGE) for each in trusted_files()}
    libraries = {"numpy", *sys.stdlib_module_names}
    if file.as_posix() in ("runtime/smt.py", "model/formulas/algebraic.py"):
        libraries.add("z3")
    for name in _imported_names(PACKAGE / file, PACKAGE):
        assert name.partition(".")[0] in libraries or {name, name.rpartition(".")[0]} & trusted, name
    # A bundle gives the package another name.
    assert "import dimcheck" not in (text := (PACKAGE / file).read_text()) and "from dimcheck" not in text


def branches_on_kinds(source):
    """The lines that compare something with a kind's name, or test for a class of `dimensions`."""
    names = {"".join(listed.partition(":")[:2]) for listed in BUILT_IN} - {"uniform", "universal"}
    classes = {home.partition(".")[2] for home in BUILT_IN.values()}
    for node in ast.walk(ast.parse(source)):
        is_test = isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("isinstance", "startswith"))
        if is_test or isinstance(node, ast.Compare | ast.MatchValue):
            for part in ast.iter_child_nodes(node):
                for each in getattr(part, "elts", [part]):
                    if getattr(each, "id", None) in classes or str(getattr(each, "value", "")) in names:
                        yield node.lineno


def test_only_dimensions_and_accelerators_ask_which_kind_they_have():
    for line in ('kind.name == "vc"', 'name in ("ds", 1)', "isinstance(kind, Star)", 'k.startswith("fat:")'):
        assert list(branches_on_kinds(line)) == [1]
    free = ("dimensions", "accelerators", "formats")  # For a reader, a "graph" is a sort of file.
    files = [file for file in PACKAGE.rglob("*.py") if not set(free) & set(file.relative_to(PACKAGE).parts)]
    assert {file.name: lines for file in files if (lines := list(branches_on_kinds(file.read_text())))} == {}
