"""The values that a function's own body keeps within bounds."""

import ast

from schemagen.syntax import FunctionNode, dotted_name

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def limited_names(function: FunctionNode) -> frozenset[str]:
    """The names that a function clamps, or holds against a bound and then refuses or replaces."""
    limited: list[ast.AST] = []
    for node in ast.walk(function):
        if isinstance(node, ast.Call) and _is_a_clamp(node):
            limited += node.args
        elif isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise | ast.Return | ast.Assign):
            limited += filter(_is_an_ordering, ast.walk(node.test))
    return frozenset(part.id for expression in limited for part in ast.walk(expression) if isinstance(part, ast.Name))


def _is_a_clamp(call: ast.Call) -> bool:
    name = dotted_name(call.func).rpartition(".")[2]
    return name in ("min", "clip") or "clamp" in name


def _is_an_ordering(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], _ORDERINGS)
