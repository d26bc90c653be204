"""Find the nodes on given lines of a syntax tree, since walking a whole tree costs more than parsing it."""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from schemagen.syntax import first_line

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_END_LINE = attrgetter("end_lineno")
_LEAVES = (ast.Name, ast.Constant)


class Cursor(NamedTuple):
    """A node, and the way back up to where the search began."""

    node: ast.AST
    parent: Cursor | None = None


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
        for child in _children_near(cursor.node, line_numbers):
            if touches(child, line_numbers):
                pending.append(Cursor(child, cursor))


def touches(node: ast.AST, line_numbers: Sequence[int]) -> bool:
    """Whether a node, with its decorators, stands on one of these lines, which are in ascending order."""
    last = getattr(node, "end_lineno", None)
    if last is None:  # Some nodes, such as a function's `arguments`, have no place of their own.
        return isinstance(node, ast.AST)
    index = bisect_right(line_numbers, last) - 1
    if index < 0:
        return False
    if line_numbers[index] >= node.lineno:  # type: ignore[attr-defined]
        return True
    return isinstance(node, _DEFINITIONS) and line_numbers[index] >= first_line(node)


def _children_near(node: ast.AST, line_numbers: Sequence[int]) -> list[ast.AST]:
    """A node's children, less the markers for operators and contexts, and the statements far from these lines."""
    children: list[ast.AST] = []
    for field in node._fields:
        value = getattr(node, field, None)
        if field == "body" and isinstance(value, list):
            start = bisect_left(value, line_numbers[0], key=_END_LINE)
            end = bisect_right(value, line_numbers[-1], key=_END_LINE)
            children += value[start : end + 1]
        elif isinstance(value, list):
            children += value
        elif isinstance(value, ast.AST) and value._fields:
            children.append(value)
    return children
