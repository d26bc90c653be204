"""Find the nodes on given lines of a syntax tree, since walking a whole tree costs more than parsing it."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schemagen.syntax import first_line

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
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
        for field in cursor.node._fields:
            for child in _children_in(getattr(cursor.node, field, None), line_numbers):
                pending.append(Cursor(child, cursor))


def touches(node: ast.AST, line_numbers: Sequence[int]) -> bool:
    """Whether a node, with its decorators, stands on one of these lines, which are in ascending order."""
    last = getattr(node, "end_lineno", None)
    if last is None:  # Some nodes, such as a function's `arguments`, have no place of their own.
        return True
    index = bisect_right(line_numbers, last) - 1
    if index < 0:
        return False
    if line_numbers[index] >= node.lineno:  # type: ignore[attr-defined]
        return True
    return isinstance(node, _DEFINITIONS) and bool(node.decorator_list) and line_numbers[index] >= first_line(node)


def _children_in(value: object, line_numbers: Sequence[int]) -> list[ast.AST]:
    """The nodes in one field of a node that touch the lines, less the markers for operators and contexts."""
    if isinstance(value, list):
        return [item for item in value if isinstance(item, ast.AST) and touches(item, line_numbers)]
    if isinstance(value, ast.AST) and value._fields and touches(value, line_numbers):
        return [value]
    return []
