"""Containers, operators, f-strings, subscripts and calls, which make values out of values and types out of types."""

import ast
import enum
import typing
import warnings
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial
from typing import Any

from schemagen._util.limits import MAX_SCHEMA_NODES
from schemagen.annotations.class_docs import SOURCE_ATTRIBUTE
from schemagen.annotations.forms import is_model_class, union_of
from schemagen.annotations.names import Unknown
from schemagen.source import constants
from schemagen.source.constants import OWN_METHODS_ATTRIBUTE, Arguments, NotConstantError
from schemagen.source.library import is_library_value, may_call
from schemagen.source.scoping import scopes
from schemagen.source.values.classes import projects_own_code
from schemagen.source.values.evaluation import Evaluation
from schemagen.syntax import dotted_name

_DISPLAYS: dict[type, type] = {ast.List: list, ast.Tuple: tuple, ast.Set: set}
_FIELDS = ("dataclasses.field", "pydantic.Field")
_VALIDATORS = ("pydantic.AfterValidator", "pydantic.BeforeValidator", "pydantic.WrapValidator")
_TYPE_MAKERS = ("typing.NewType", "typing.TypeVar", "typing.TypeAliasType")
_CONSTRAINED_CONTAINERS = ("pydantic.conlist", "pydantic.conset", "pydantic.confrozenset")
_SCHEMA_METHODS = ("model_json_schema", "schema")
_VALUE_MODULES = ("builtins", "decimal", "textwrap", "inspect", "json", "re")


def evaluate_value(evaluator: Evaluation, node: ast.expr, scope: scopes.Scope) -> Any:
    """The value of an expression that is no name, attribute, subscript or call."""
    match node:
        case ast.List(elts=nodes) | ast.Tuple(elts=nodes) | ast.Set(elts=nodes):
            return constants.bounded(_DISPLAYS[type(node)](_sequence(evaluator, nodes, scope, evaluator.needed)))
        case ast.Dict():
            return constants.bounded(_dictionary(evaluator, node, scope))
        case ast.ListComp(elt=item, generators=[ast.comprehension(target=target, iter=iterable, ifs=[])]):
            turns = [_unpacked(target, value) for value in constants.items_of(_consumed(evaluator, iterable, scope))]
            return constants.bounded([evaluator.needed(item, scope.with_names(names)) for names in turns])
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


def _sequence(
    evaluator: Evaluation, nodes: list[ast.expr], scope: scopes.Scope, read: Callable[[ast.expr, scopes.Scope], Any]
) -> list[Any]:
    """The values of a row of expressions, with those after a `*` spread."""
    items = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            items += constants.items_of(_consumed(evaluator, node.value, scope))
            constants.require_room(len(items))
        else:
            items.append(read(node, scope))
    return items


def _consumed(evaluator: Evaluation, node: ast.expr, scope: scopes.Scope) -> Any:
    """The value of an expression that is used up at once. Only there can a list stand in for a generator."""
    if isinstance(node, ast.GeneratorExp):
        node = ast.copy_location(ast.ListComp(node.elt, node.generators), node)
    return evaluator.needed(node, scope)


def _dictionary(evaluator: Evaluation, node: ast.Dict, scope: scopes.Scope) -> dict[Any, Any]:
    result: dict[Any, Any] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            result |= evaluator.needed(value, scope)
        else:
            result[evaluator.needed(key, scope)] = evaluator.needed(value, scope)
    return result


def _unpacked(target: ast.expr, value: Any) -> dict[str, scopes.Symbol]:
    """The variables of one turn of a comprehension."""
    if not isinstance(target, ast.Tuple):
        return {dotted_name(target): scopes.LiveValue(value)}
    pairs = zip(target.elts, constants.items_of(value), strict=True)
    return {name: symbol for inner, part in pairs for name, symbol in _unpacked(inner, part).items()}


def evaluate_union(evaluator: Evaluation, node: ast.BinOp, scope: scopes.Scope) -> Any:
    sides = [evaluator.value(node.left, scope), evaluator.value(node.right, scope)]
    if all(isinstance(side, dict | set | frozenset | int | enum.Flag) for side in sides):
        return constants.operate(node.op, *sides)
    members = evaluator.as_type(sides, node, scope)
    _require_small(members)
    return union_of(members)


def evaluate_subscript(evaluator: Evaluation, node: ast.Subscript, scope: scopes.Scope) -> Any:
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
        arguments = _sequence(evaluator, nodes, scope, evaluator.needed)
    elif base is typing.Annotated or is_library_value(base, "typing.Annotated"):
        arguments = _annotated_arguments(evaluator, nodes, scope)
        _require_small(arguments[:1])
    else:
        values = _sequence(evaluator, nodes, scope, evaluator.value)
        arguments = evaluator.as_type(values, node, scope)
        _require_small(arguments)
    return base[tuple(arguments) if isinstance(node.slice, ast.Tuple) else arguments[0]]


def _annotated_arguments(evaluator: Evaluation, nodes: list[ast.expr], scope: scopes.Scope) -> list[Any]:
    inner = evaluator.annotation(nodes[0], scope)
    metadata = _sequence(evaluator, nodes[1:], scope, evaluator.value)
    if any(is_model_class(item) for item in metadata):
        raise NotConstantError("has a model as metadata")
    return [inner, *metadata]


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


def evaluate_call(evaluator: Evaluation, node: ast.Call, scope: scopes.Scope) -> Any:
    callee = evaluator.resolver.follow(node.func, scope)
    if isinstance(node.func, ast.Attribute) and _is_method_of_value(evaluator, node.func, callee, scope):
        owner = evaluator.needed(node.func.value, scope)
        arguments = _arguments(evaluator, node, scope)
        if node.func.attr in _SCHEMA_METHODS and is_model_class(owner) and SOURCE_ATTRIBUTE in vars(owner):
            return _own_json_schema(evaluator, owner, arguments)
        return evaluator.resolver.environment.call_method(owner, node.func.attr, arguments)
    if isinstance(callee, scopes.Function):
        raise NotConstantError("calls a function of the project")
    function = evaluator.value(node.func, scope)
    if isinstance(function, Unknown):
        return function  # Its name may still show that a framework injects the parameter.
    if is_library_value(function, *_FIELDS):
        return _field(evaluator, function, node, scope)
    if is_library_value(function, "typing.cast"):
        return evaluator.value(node.args[1], scope)
    if is_library_value(function, *_TYPE_MAKERS):
        return _made_type(evaluator, function, node, scope)
    if is_library_value(function, *_VALIDATORS):
        return _validator(evaluator, function, node, scope)
    arguments = _arguments(evaluator, node, scope)
    if is_library_value(function, *_CONSTRAINED_CONTAINERS) and arguments.positional:
        return function(*evaluator.as_type(arguments.positional, node, scope), **arguments.keywords)
    return _plain_call(evaluator, function, callee, arguments)


def _is_method_of_value(
    evaluator: Evaluation, method: ast.Attribute, callee: scopes.Symbol, scope: scopes.Scope
) -> bool:
    """Whether a call is like `", ".join(...)`, and unlike `module.function(...)`."""
    owner = evaluator.resolver.follow(method.value, scope)
    if isinstance(owner, scopes.External):
        return isinstance(evaluator.resolver.enter(owner), scopes.Assignment | scopes.Definition)
    return not isinstance(owner, scopes.Module) and not isinstance(callee, scopes.Definition | scopes.LiveValue)


def _own_json_schema(evaluator: Evaluation, model: Any, arguments: Arguments) -> Any:
    """What `model_json_schema()` gives for the original of a model."""
    if arguments.values():
        raise NotConstantError("passes options that are not followed")
    if evaluator.models_with_own_schema:
        raise NotConstantError(f"may depend on how {evaluator.models_with_own_schema[0]} writes its own schema")
    with warnings.catch_warnings(action="ignore"):  # The author hears them from the real class.
        return constants.bounded(model.model_json_schema())


def _plain_call(evaluator: Evaluation, function: Any, callee: scopes.Symbol, arguments: Arguments) -> Any:
    if isinstance(callee, scopes.External) and may_call(callee.dotted):
        if callee.dotted.partition(".")[0] in _VALUE_MODULES and function is not object:
            return constants.call_function(function, arguments)
        return arguments.pass_to(function)
    if isinstance(function, type) and SOURCE_ATTRIBUTE in vars(function) and _has_fields_or_members(function):
        return arguments.pass_to(function)
    return evaluator.resolver.environment.call(function, arguments)


def _has_fields_or_members(cls: type) -> bool:
    """Whether a class that was made anew makes the instances that its original would, or else refuses to."""
    is_record = is_model_class(cls) or is_dataclass(cls) or issubclass(cls, enum.Enum | dict | tuple)
    return is_record and not hasattr(cls, OWN_METHODS_ATTRIBUTE)


def _arguments(evaluator: Evaluation, node: ast.Call, scope: scopes.Scope) -> Arguments:
    keywords: dict[str, Any] = {}
    for keyword in node.keywords:
        value = evaluator.needed(keyword.value, scope)
        if keyword.arg:
            keywords[keyword.arg] = value
        else:
            keywords |= value
    return Arguments(_sequence(evaluator, node.args, scope, partial(_consumed, evaluator)), keywords)


def _field(evaluator: Evaluation, function: Any, node: ast.Call, scope: scopes.Scope) -> Any:
    """A call to `Field` or `field`. A keyword that cannot be read costs only itself."""
    given = [*(ast.keyword("default", argument) for argument in node.args), *node.keywords]
    keywords: dict[str, Any] = {}
    for keyword in given:
        if keyword.arg == "default_factory":
            is_none = isinstance(keyword.value, ast.Constant) and keyword.value.value is None
            keywords[keyword.arg] = None if is_none else projects_own_code  # Its result is in no schema.
            continue
        value = evaluator.value(keyword.value, scope)
        if isinstance(value, Unknown):
            if keyword.arg == "default":
                keywords[keyword.arg] = object()
        elif keyword.arg:
            keywords[keyword.arg] = value
        else:
            keywords |= value
    return function(**keywords)


def _validator(evaluator: Evaluation, function: Any, node: ast.Call, scope: scopes.Scope) -> Any:
    """What a validator does is not part of the schema, unless it names the type that it takes."""
    by_keyword = [keyword.value for keyword in node.keywords if keyword.arg == "json_schema_input_type"]
    input_types = [evaluator.annotation(item, scope) for item in [*by_keyword, *node.args[1:]]]
    is_wrap = is_library_value(function, "pydantic.WrapValidator")
    return function((lambda _value, _handler: projects_own_code()) if is_wrap else projects_own_code, *input_types)


def _made_type(evaluator: Evaluation, function: Any, node: ast.Call, scope: scopes.Scope) -> Any:
    name = evaluator.needed(node.args[0], scope)
    keywords = {str(keyword.arg): evaluator.postponed_annotation(keyword.value, scope) for keyword in node.keywords}
    types = [evaluator.postponed_annotation(argument, scope) for argument in node.args[1:]]
    return function(name, *types, **keywords)
