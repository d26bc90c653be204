"""Containers, comprehensions, operators and f-strings."""

import ast
from collections.abc import Callable
from typing import Any

from schemagen.source import constants
from schemagen.source.constants import Arguments, NotConstantError
from schemagen.source.scoping.scopes import Scope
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
            items = [evaluator.needed(node.elt, scope.with_values({name: value})) for value in values]
            return list(constants.bounded(items))
    raise NotConstantError("is only known by running it")
