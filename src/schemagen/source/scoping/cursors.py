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
        if not isinstance(cursor.node, _LEAVES):
            pending += [Cursor(child, cursor) for child in _children_on(line_numbers, cursor.node)]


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


def _children_on(line_numbers: Sequence[int], node: ast.AST) -> list[ast.AST]:
    """The children of a node that touch one of these lines, less the markers for operators and contexts."""
    children: list[ast.AST] = []
    for field in node._fields:
        value = getattr(node, field, None)
        if type(value) is not list:
            if isinstance(value, ast.AST) and value._fields and touches(value, line_numbers):
                children.append(value)
        elif field == "body" and len(value) > 3 * len(line_numbers):
            nearest = {bisect_left(value, number, hi=len(value) - 1, key=_END_LINE) for number in line_numbers}
            children += [value[index] for index in sorted(nearest) if touches(value[index], line_numbers)]
        elif value:
            children += [child for child in value if touches(child, line_numbers)]
    return children
