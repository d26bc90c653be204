"""Find the nodes on given lines of a syntax tree, since walking a whole tree costs more than parsing it."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schemagen.syntax import FunctionNode, first_line

_WORD = re.compile(r"\b(?<!\bdef )\w+")
_LEAVES = (ast.Name, ast.Constant)


class Cursor(NamedTuple):
    """A node, and the way back up to where the search began."""

    node: ast.AST
    parent: Cursor | None = None


def lines_with(text: str, node: ast.AST, lines: Sequence[str]) -> list[int]:
    """The numbers of a node's lines that contain this text."""
    first = getattr(node, "lineno", 1)
    last = getattr(node, "end_lineno", len(lines))
    return [number for number, line in enumerate(lines[first - 1 : last], first) if text in line]


def lines_with_word(word: str, node: ast.AST, lines: Sequence[str]) -> list[int]:
    """As `lines_with`, where the text is a whole word, and not the name after `def`."""
    return [number for number in lines_with(word, node, lines) if word in _WORD.findall(lines[number - 1])]


def cursors_on(line_numbers: Sequence[int], root: Cursor) -> Iterator[Cursor]:
    """The nodes under `root` that touch one of these lines, which are in ascending order."""
    if not line_numbers:
        return
    pending = [root]
    while pending:
        cursor = pending.pop()
        yield cursor
        if isinstance(cursor.node, _LEAVES):
            continue
        for child in _children(cursor.node):
            if _touches(child, line_numbers):
                pending.append(Cursor(child, cursor))


def _children(node: ast.AST) -> list[ast.AST]:
    """What `ast.iter_child_nodes` gives, without the markers for operators and contexts, in half its time."""
    children: list[ast.AST] = []
    for field in node._fields:
        value = getattr(node, field, None)
        if isinstance(value, list):
            children += value
        elif isinstance(value, ast.AST) and value._fields:
            children.append(value)
    return children


def _touches(node: object, line_numbers: Sequence[int]) -> bool:
    last = getattr(node, "end_lineno", None)
    if last is None:  # Some nodes, such as a function's `arguments`, have no place of their own.
        return isinstance(node, ast.AST)
    if isinstance(node, FunctionNode | ast.ClassDef) and node.decorator_list:
        first = first_line(node)
    else:
        first = node.lineno  # type: ignore[attr-defined]
    index = bisect_left(line_numbers, first)
    return index < len(line_numbers) and line_numbers[index] <= last
