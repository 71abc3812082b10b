"""The outline format for trees: a line for each edge, indented under the edge above it.

kind: littlestone
x1 = 0
  x0 = 0 -> h0
  x0 = 1
x1 = 1
  ...
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from dimcheck.clock import check_time
from dimcheck.dimensions.shape import MAX_TREE_FORKS_PER_PATH
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import InputError
from dimcheck.model.exact import Label
from dimcheck.tables.point_names import GROUP, Tuples, entries
from dimcheck.workbench.drafts import Draft, kind_of_tree

_QUOTED = "|".join(f"{q}(?:[^{q}]|{q}{q})*+{q}" for q in "\"'`")
_TUPLE = rf"{GROUP}(?=\s*+(?:[=,→#]|->|$))"
_BARE = _TUPLE + r"""|(?![\s"'`#])(?:(?!->)[^\s=,→]|\s++(?![=,→#]|->|$))++"""
_TOKEN = re.compile(rf"\s*+(?:(?P<mark>[=,→]|->)|(?P<quoted>{_QUOTED})|(?P<bare>{_BARE})|(?P<end>#.*|$))")
_INDENT = re.compile(r"(\s*)(?:[-*]\s+(?![=,]))?")
_HEADER = re.compile(
    r"(kind|order|(?:instances|concepts)(?=[^=]*$))\s*:|indifferent\s*(?=$|\s#)", re.IGNORECASE
)
_EDGES = re.compile(r"w=w(,w=w)*(>w?)?")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?")


@dataclass
class _Vertex:
    line: int
    label: Label = ""
    instance: str | None = None
    concept: str | None = None
    children: list[_Vertex] = field(default_factory=list)


def _error(line: int, problem: str) -> InputError:
    return InputError(f"line {line} of the tree: {problem}")


def _tokens(text: str, line: int) -> tuple[str, list[tuple[str, bool]]]:
    """A line's pattern, with w for a word and > for an arrow, and its words with whether each is quoted."""
    pattern, words, at = [], [], 0
    while (token := _TOKEN.match(text, at)) and token.lastgroup != "end":
        at = token.end()
        pattern.append({"->": ">", "→": ">", None: "w"}.get(token["mark"], token["mark"]))
        if quoted := token["quoted"]:
            words.append((quoted[1:-1].replace(quoted[0] * 2, quoted[0]), True))
        elif token["bare"]:
            words.append((token["bare"], False))
    if token is None:
        raise _error(line, "a quote is never closed")
    return "".join(pattern), words


def _label(text: str, quoted: bool) -> Label:
    if quoted or not _NUMBER.fullmatch(text):
        return text
    whole, _, decimals = text.partition(".")
    return float(text) if decimals.strip("0") else int(whole)


class _Outline:
    def __init__(self) -> None:
        self.root = _Vertex(1)
        self.kind: Trees | None = None
        self.indifferent = False
        self.order: tuple[str, ...] | None = None
        self.shape: tuple[int, ...] = ()
        self.tuples = {"instances": Tuples(), "concepts": Tuples()}
        self._above: list[tuple[int, _Vertex, tuple[int, ...]]] = [(-1, self.root, ())]
        """The lines that a new one may stand under: indent, last vertex and block sizes so far."""

    def read_header(self, name: str, rest: str, line: int) -> None:
        pattern, words = _tokens(rest, line)
        if name == "indifferent":
            self.indifferent = True
        elif name in self.tuples:
            if pattern != "w" or not all(map(str.isidentifier, variables := entries(words[0][0]))):
                raise _error(line, f"expected the variables of the {name}, as in '{name}: (x, y)'")
            self.tuples[name] = Tuples(tuple(variables))
        elif (self.kind if name == "kind" else self.order) is not None:
            raise _error(line, f"the {name} is given twice")
        elif not re.fullmatch(r"w(,w)*", pattern):
            raise _error(line, "expected 'kind: lcll' or 'order: x2, x0, x1'")
        elif name == "order":
            self.order = tuple(text for text, _ in words)
        else:
            try:
                self.kind = kind_of_tree(",".join(text for text, _ in words))
            except InputError as error:
                raise _error(line, str(error)) from None

    def read_edges(self, indent: int, text: str, line: int) -> None:
        pattern, words = _tokens(text, line)
        if not _EDGES.fullmatch(pattern):
            if text.startswith("..."):
                raise _error(line, "the tree is cut short here; --json prints the whole of a large witness")
            raise _error(line, f"expected 'instance = label', then perhaps '-> concept', not {text[:40]!r}")
        sibling_indent = indent
        while self._above[-1][0] >= indent:
            sibling_indent = self._above.pop()[0]
        if sibling_indent != indent:
            raise _error(line, "the indentation matches no line above it")
        _, vertex, blocks = self._above[-1]
        steps = list(zip(words[::2], words[1::2]))
        blocks += (len(steps),)
        if sum(blocks) > MAX_TREE_FORKS_PER_PATH:
            raise _error(line, f"a path has at most {MAX_TREE_FORKS_PER_PATH} forks")
        for step, ((instance, _), label) in enumerate(steps, 1):
            vertex = _follow(vertex, instance, _label(*label), line, always_new=step == len(steps))
        vertex.concept = words[-1][0] if len(words) % 2 else None
        self.shape = max(self.shape, blocks, key=sum)
        self._above.append((indent, vertex, blocks))

    def draft(self) -> Draft:
        if not self.shape:
            raise InputError("the tree is empty; write a line such as 'x0 = 1' for each edge")
        level, asked = [self.root], []
        labels: list[Label] = []
        for height in range(sum(self.shape)):
            check_time()
            for vertex in level:
                if vertex.instance is None:
                    lengths = f"{height} of the longest path's {sum(self.shape)} forks"
                    raise _error(vertex.line, f"this path ends after {lengths}; all must be equally long")
                if len(vertex.children) == 1:
                    problem = f"the fork at {vertex.instance!r} has only this edge, and needs two"
                    raise _error(vertex.children[0].line, problem)
                asked.append(self.tuples["instances"].name(vertex.instance))
            level = [child for vertex in level for child in vertex.children]
            labels += [vertex.label for vertex in level]
        concepts = tuple(leaf.concept and self.tuples["concepts"].name(leaf.concept) for leaf in level)
        order = self.order and tuple(map(self.tuples["instances"].name, self.order))
        return Draft(self.shape, tuple(asked), tuple(labels), concepts, self.kind, self.indifferent, order)


def _follow(fork: _Vertex, instance: str, label: Label, line: int, always_new: bool) -> _Vertex:
    """The vertex under an edge. Lines that start with the same edges share them."""
    if fork.concept is not None:
        raise _error(fork.line, f"only a leaf holds a concept, and line {line} goes on below this one")
    if fork.instance not in (None, instance):
        other = f"line {fork.children[0].line} asks {fork.instance!r} at the same fork"
        raise _error(line, f"this asks {instance!r}, and {other}; check the indentation")
    fork.instance = instance
    for child in fork.children:
        if child.label == label and not always_new:
            return child
    if len(fork.children) == 2:
        raise _error(line, f"this is a third edge of the fork at {instance!r}; a fork has two")
    fork.children.append(_Vertex(line, label))
    return fork.children[-1]


def parse_outline(text: str) -> Draft:
    outline = _Outline()
    for line, content in enumerate(text.splitlines(), 1):
        check_time()
        margin = _INDENT.match(content)
        assert margin is not None
        content = content[margin.end() :]
        if header := _HEADER.match(content):
            outline.read_header((header[1] or "indifferent").lower(), content[header.end() :], line)
        elif content and not content.startswith("#"):
            outline.read_edges(len(margin[1].expandtabs()), content, line)
    return outline.draft()
