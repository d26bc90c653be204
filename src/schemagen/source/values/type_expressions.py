"""Subscripts and `|`, which make types out of types, and values out of values."""

import ast
import enum
import typing
from functools import partial
from typing import Any

from schemagen._util.limits import MAX_SCHEMA_NODES
from schemagen.annotations.forms import union_of
from schemagen.annotations.names import Unknown
from schemagen.annotations.pydantic_objects import is_model_class
from schemagen.source import constants
from schemagen.source.constants import NotConstantError
from schemagen.source.library import is_library_value
from schemagen.source.scoping.scopes import Scope
from schemagen.source.values.evaluation import Evaluation
from schemagen.source.values.value_expressions import sequence


def evaluate_union(evaluator: Evaluation, node: ast.BinOp, scope: Scope) -> Any:
    sides = [evaluator.value(node.left, scope), evaluator.value(node.right, scope)]
    if all(isinstance(side, dict | set | frozenset | int | enum.Flag) for side in sides):
        return constants.operate(node.op, *sides)
    members = evaluator.as_type(sides, node, scope)
    _require_small(members)
    return union_of(members)


def evaluate_subscript(evaluator: Evaluation, node: ast.Subscript, scope: Scope) -> Any:
    base = evaluator.value(node.value, scope)
    if isinstance(base, Unknown):
        return base
    if isinstance(base, str | list | tuple | dict | enum.EnumMeta):
        return base[evaluator.needed(node.slice, scope)]
    if not evaluator.output and is_library_value(base, "schemagen.Injected"):
        return base[Any]  # Its type is in no schema, and reading it could lead far into an installed package.
    nodes = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if base is typing.Literal or is_library_value(base, "typing.Literal"):
        base = typing.Literal
        arguments = sequence(evaluator, nodes, scope, evaluator.needed)
    elif base is typing.Annotated or is_library_value(base, "typing.Annotated"):
        arguments = _annotated_arguments(evaluator, nodes, scope)
        _require_small(arguments[:1])
    else:
        values = sequence(evaluator, nodes, scope, partial(_type_argument, evaluator))
        arguments = evaluator.as_type(values, node, scope)
        _require_small(arguments)
    return base[tuple(arguments) if isinstance(node.slice, ast.Tuple) else arguments[0]]


def _annotated_arguments(evaluator: Evaluation, nodes: list[ast.expr], scope: Scope) -> list[Any]:
    inner = evaluator.annotation(nodes[0], scope)
    metadata = sequence(evaluator, nodes[1:], scope, evaluator.value)
    if any(is_model_class(item) for item in metadata):
        raise NotConstantError("has a model as metadata")
    return [inner, *metadata]


def _type_argument(evaluator: Evaluation, node: ast.expr, scope: Scope) -> Any:
    """One argument of a generic type. An unknown type in a list, as `Callable` takes, costs only itself."""
    if isinstance(node, ast.List):
        return sequence(evaluator, node.elts, scope, evaluator.value)
    return evaluator.value(node, scope)


def _require_small(arguments: list[Any]) -> None:
    """An alias that uses the one before it twice doubles in size, and `typing` hashes all of it."""
    pending = list(arguments)
    for _ in range(MAX_SCHEMA_NODES):
        if not pending:
            return
        part = pending.pop()
        if isinstance(part, list | tuple):
            pending += part
        elif typing.get_origin(part) not in (None, typing.Literal):
            pending += getattr(part, "__args__", ())  # `get_args` would add the metadata of `Annotated`.
    raise NotConstantError(f"has more than {MAX_SCHEMA_NODES:,} parts")
