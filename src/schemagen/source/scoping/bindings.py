"""The names that one statement binds."""

import ast
from collections.abc import Iterator

STAR = "*"
"""The name under which `from module import *` is kept."""


def assigned_names(statement: ast.stmt) -> Iterator[tuple[str, ast.expr | None]]:
    """The names that a statement assigns or deletes, each with the expression that alone gives its value, if any."""
    match statement:
        case ast.Assign(targets=targets, value=value):
            for target in targets:
                yield from _unpacked(target, value)
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            yield from _unpacked(target, value)
        case ast.For(target=target) | ast.AsyncFor(target=target) | ast.AugAssign(target=target):
            yield from _unpacked(target)
        case ast.Delete(targets=targets):
            yield from _unpacked(ast.Tuple(targets))
        case ast.With(items=items) | ast.AsyncWith(items=items):
            for item in items:
                yield from _unpacked(item.optional_vars)
        case ast.Try(handlers=handlers) | ast.TryStar(handlers=handlers):
            yield from ((handler.name, None) for handler in handlers if handler.name)
        case ast.Match(cases=cases):
            for pattern in (part for case in cases for part in ast.walk(case.pattern)):
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    yield name, None


def _unpacked(target: ast.expr | None, value: ast.expr | None = None) -> Iterator[tuple[str, ast.expr | None]]:
    match target:
        case ast.Name(id=name):
            yield name, value
        case ast.Starred(value=rest):
            yield from _unpacked(rest)
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            values = value.elts if isinstance(value, ast.Tuple) else []
            is_paired = len(values) == len(targets) and not any(isinstance(each, ast.Starred) for each in values)
            for position, inner in enumerate(targets):
                yield from _unpacked(inner, values[position] if is_paired else None)
