"""The names that one statement binds."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

STAR = "*"
"""The name under which `from module import *` is kept."""


class AssignedName(NamedTuple):
    name: str
    value: ast.expr | None
    """None when no expression gives the value alone."""


def assigned_names(statement: ast.stmt) -> Iterator[AssignedName]:
    """The names that a statement assigns or deletes. Imports and definitions are not among them."""
    match statement:
        case ast.Assign(targets=targets, value=value):
            for target in targets:
                yield from _unpacked(target, value)
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            yield from _unpacked(target, value)
        case ast.For(target=target) | ast.AsyncFor(target=target) | ast.AugAssign(target=target):
            yield from _unpacked(target, None)
        case ast.Delete(targets=targets):
            for target in targets:
                yield from _unpacked(target, None)
        case ast.With(items=items) | ast.AsyncWith(items=items):
            for item in items:
                yield from _unpacked(item.optional_vars, None)
        case ast.Try() | ast.TryStar() | ast.Match():
            for name in _captured_names(statement):
                yield AssignedName(name, None)


def _unpacked(target: ast.expr | None, value: ast.expr | None) -> Iterator[AssignedName]:
    match target:
        case ast.Name(id=name):
            yield AssignedName(name, value)
        case ast.Starred(value=rest):
            yield from _unpacked(rest, None)
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            for inner_target, inner_value in zip(targets, _values_for(targets, value), strict=True):
                yield from _unpacked(inner_target, inner_value)


def _values_for(targets: list[ast.expr], value: ast.expr | None) -> list[ast.expr | None]:
    """The expression that each of several targets gets, where the two sides pair up."""
    values = value.elts if isinstance(value, ast.Tuple) else []
    is_paired = len(values) == len(targets) and not any(isinstance(item, ast.Starred) for item in values)
    return [*values] if is_paired else [None] * len(targets)


def _captured_names(statement: ast.Try | ast.TryStar | ast.Match) -> list[str]:
    """The names that `except ... as name` and the patterns of a `match` bind."""
    if not isinstance(statement, ast.Match):
        return [handler.name for handler in statement.handlers if handler.name]
    names = []
    for case in statement.cases:
        for pattern in ast.walk(case.pattern):
            match pattern:
                case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)) | ast.MatchMapping(rest=str(name)):
                    names.append(name)
    return names
