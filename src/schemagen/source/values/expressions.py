"""Containers, operators, f-strings and subscripts, which make values out of values and types out of types."""

import ast
import enum
import typing
from collections.abc import Callable
from functools import partial
from typing import Any

from schemagen._util.limits import MAX_SCHEMA_NODES
from schemagen.annotations.forms import union_of
from schemagen.annotations.names import Unknown
from schemagen.annotations.pydantic_objects import is_model_class
from schemagen.source import constants
from schemagen.source.constants import Arguments, NotConstantError
from schemagen.source.library import is_library_value
from schemagen.source.scoping.scopes import LiveValue, Scope
from schemagen.source.values.evaluation import Evaluation

_DISPLAYS: dict[type, type] = {ast.List: list, ast.Tuple: tuple, ast.Set: set}


def evaluate_value(evaluator: Evaluation, node: ast.expr, scope: Scope) -> Any:
    """The value of an expression that is no name, attribute, subscript or call."""
    match node:
        case ast.List(elts=nodes) | ast.Tuple(elts=nodes) | ast.Set(elts=nodes):
            return constants.bounded(_DISPLAYS[type(node)](sequence(evaluator, nodes, scope, evaluator.needed)))
        case ast.Dict():
            return constants.bounded(_dictionary(evaluator, node, scope))
        case ast.ListComp():
            return _comprehended(evaluator, node, scope)
        case ast.BinOp(left=left, op=op, right=right):
            return constants.operate(op, evaluator.needed(left, scope), evaluator.needed(right, scope))
        case ast.UnaryOp(op=unary, operand=operand):
            return constants.operate(unary, evaluator.needed(operand, scope))
        case ast.IfExp(test=test, body=body, orelse=orelse):
            condition = evaluator.needed(test, scope)
            constants.require_plain([condition], allow_sets=True)
            return evaluator.value(body if condition else orelse, scope)
        case ast.JoinedStr(values=pieces):
            texts = constants.bounded([evaluator.needed(piece, scope) for piece in pieces])
            return constants.call_method("", "join", Arguments([texts], {}))
        case ast.FormattedValue(value=field, conversion=conversion, format_spec=written):
            specification = evaluator.needed(written, scope) if written else ""
            return constants.format_field(evaluator.needed(field, scope), conversion, specification)
    raise NotConstantError("is only known by running it")


def sequence(
    evaluator: Evaluation, nodes: list[ast.expr], scope: Scope, read: Callable[[ast.expr, Scope], Any]
) -> list[Any]:
    """The values of a row of expressions, with those after a `*` spread."""
    items = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            items += constants.items_of(consumed(evaluator, node.value, scope))
            constants.require_room(len(items))
        else:
            items.append(read(node, scope))
    return items


def consumed(evaluator: Evaluation, node: ast.expr, scope: Scope) -> Any:
    """The value of an expression that is used up at once. Only there can a list stand in for a generator."""
    if isinstance(node, ast.GeneratorExp):
        return _comprehended(evaluator, node, scope)
    return evaluator.needed(node, scope)


def _dictionary(evaluator: Evaluation, node: ast.Dict, scope: Scope) -> dict[Any, Any]:
    result: dict[Any, Any] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            result |= evaluator.needed(value, scope)
        else:
            result[evaluator.needed(key, scope)] = evaluator.needed(value, scope)
    return result


def _comprehended(evaluator: Evaluation, node: ast.ListComp | ast.GeneratorExp, scope: Scope) -> list[Any]:
    """The items of a comprehension with one variable and no condition, such as `[kind.value for kind in Kind]`."""
    match node.generators:
        case [ast.comprehension(target=ast.Name(id=name), iter=iterable, ifs=[])]:
            values = constants.items_of(consumed(evaluator, iterable, scope))
            items = [evaluator.needed(node.elt, scope.with_names({name: LiveValue(value)})) for value in values]
            return list(constants.bounded(items))
    raise NotConstantError("is only known by running it")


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
