"""Containers, comprehensions, operators and f-strings."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from schemagen.source import constants
from schemagen.source.constants import Arguments, NotConstantError
from schemagen.source.scoping.scopes import Scope
from schemagen.source.values.evaluation import Evaluation


def evaluate_value(evaluator: Evaluation, node: ast.expr, scope: Scope) -> Any:
    """The value of an expression that is no name, attribute, subscript or call."""
    match node:
        case ast.List() | ast.Tuple() | ast.Set() | ast.Dict() | ast.ListComp() | ast.SetComp() | ast.DictComp():
            return constants.bounded(_container(evaluator, node, scope))
        case ast.BinOp(left=left, op=op, right=right):
            return constants.operate(op, evaluator.needed(left, scope), evaluator.needed(right, scope))
        case ast.UnaryOp(op=unary, operand=operand):
            return constants.operate(unary, evaluator.needed(operand, scope))
        case ast.Compare(left=left, ops=[comparison], comparators=[right]):
            return constants.compare(comparison, evaluator.needed(left, scope), evaluator.needed(right, scope))
        case ast.BoolOp():
            return _short_circuit(evaluator, node, scope)
        case ast.IfExp(test=test, body=body, orelse=orelse):
            if constants.is_true(evaluator.needed(test, scope)):
                return evaluator.value(body, scope)
            return evaluator.value(orelse, scope)
        case ast.JoinedStr(values=pieces):
            texts = constants.bounded([evaluator.needed(piece, scope) for piece in pieces])
            return constants.call_method("", "join", Arguments([texts], {}))
        case ast.FormattedValue():
            return _formatted(evaluator, node, scope)
        case ast.Slice(lower=lower, upper=upper, step=step):
            return slice(*(part and evaluator.needed(part, scope) for part in (lower, upper, step)))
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
        return _comprehended(evaluator, node.elt, node.generators, scope)
    return evaluator.needed(node, scope)


def _container(evaluator: Evaluation, node: ast.expr, scope: Scope) -> Any:
    match node:
        case ast.List(elts=nodes):
            return sequence(evaluator, nodes, scope, evaluator.needed)
        case ast.Tuple(elts=nodes):
            return tuple(sequence(evaluator, nodes, scope, evaluator.needed))
        case ast.Set(elts=nodes):
            return set(sequence(evaluator, nodes, scope, evaluator.needed))
        case ast.ListComp(elt=element, generators=loops):
            return _comprehended(evaluator, element, loops, scope)
        case ast.SetComp(elt=element, generators=loops):
            return set(_comprehended(evaluator, element, loops, scope))
        case ast.DictComp(key=key, value=value, generators=loops):
            pair = ast.copy_location(ast.Tuple([key, value], ast.Load()), node)
            return dict(_comprehended(evaluator, pair, loops, scope))
    assert isinstance(node, ast.Dict)
    return _dictionary(evaluator, node, scope)


def _dictionary(evaluator: Evaluation, node: ast.Dict, scope: Scope) -> dict[Any, Any]:
    result: dict[Any, Any] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            result |= evaluator.needed(value, scope)
        else:
            result[evaluator.needed(key, scope)] = evaluator.needed(value, scope)
    return result


def _comprehended(evaluator: Evaluation, element: ast.expr, loops: list[ast.comprehension], scope: Scope) -> list[Any]:
    items = []
    size = 0
    for inner in _loop_scopes(evaluator, loops, scope):
        item = evaluator.needed(element, inner)
        size += constants.size_of(item)
        constants.require_room(size)
        items.append(item)
    return items


def _loop_scopes(evaluator: Evaluation, loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope]:
    """A scope with the comprehension's variables, for each round that its conditions let through."""
    if not loops:
        yield scope
        return
    loop, *inner_loops = loops
    for item in constants.items_of(consumed(evaluator, loop.iter, scope)):
        inner = scope.with_values(_unpacked(loop.target, item))
        if all(constants.is_true(evaluator.needed(condition, inner)) for condition in loop.ifs):
            yield from _loop_scopes(evaluator, inner_loops, inner)


def _unpacked(target: ast.expr, value: Any) -> dict[str, Any]:
    if isinstance(target, ast.Name):
        return {target.id: value}
    if not isinstance(target, ast.Tuple | ast.List):
        raise NotConstantError("is only known by running it")
    values: dict[str, Any] = {}
    for inner, item in zip(target.elts, constants.items_of(value), strict=True):
        values |= _unpacked(inner, item)
    return values


def _short_circuit(evaluator: Evaluation, node: ast.BoolOp, scope: Scope) -> Any:
    stops_at = isinstance(node.op, ast.Or)
    for operand in node.values[:-1]:
        value = evaluator.needed(operand, scope)
        if constants.is_true(value) is stops_at:
            return value
    return evaluator.value(node.values[-1], scope)


def _formatted(evaluator: Evaluation, node: ast.FormattedValue, scope: Scope) -> str:
    specification = ""
    if node.format_spec:
        specification = evaluator.needed(node.format_spec, scope)
    return constants.format_field(evaluator.needed(node.value, scope), node.conversion, specification)
