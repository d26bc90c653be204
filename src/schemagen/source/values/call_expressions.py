"""Calls in annotations and defaults. From source, only listed library functions and classes made anew are called."""

import ast
import enum
import warnings
from dataclasses import is_dataclass
from functools import partial
from typing import Any

from schemagen.annotations.class_docs import SOURCE_ATTRIBUTE
from schemagen.annotations.names import Unknown
from schemagen.annotations.pydantic_objects import is_model_class
from schemagen.source import constants
from schemagen.source.constants import OWN_METHODS_ATTRIBUTE, Arguments, NotConstantError
from schemagen.source.library import is_library_value, may_call
from schemagen.source.scoping.scopes import (
    Assignment,
    Definition,
    External,
    Function,
    LiveValue,
    Module,
    Scope,
    Symbol,
)
from schemagen.source.values.classes import projects_own_code
from schemagen.source.values.evaluation import Evaluation
from schemagen.source.values.expressions import consumed, sequence

_FIELDS = ("dataclasses.field", "pydantic.Field")
_VALIDATORS = ("pydantic.AfterValidator", "pydantic.BeforeValidator", "pydantic.WrapValidator")
_CONSTRAINED_COLLECTIONS = ("pydantic.conlist", "pydantic.conset", "pydantic.confrozenset")
_TYPE_MAKERS = ("typing.NewType", "typing.TypeVar", "typing.TypeAliasType")
_SCHEMA_METHODS = ("model_json_schema", "schema")
_VALUE_MODULES = ("builtins", "decimal", "textwrap", "inspect")


def evaluate_call(evaluator: Evaluation, node: ast.Call, scope: Scope) -> Any:
    callee = evaluator.resolver.follow(node.func, scope)
    if isinstance(node.func, ast.Attribute) and _is_method_of_value(evaluator, node.func, callee, scope):
        owner = evaluator.needed(node.func.value, scope)
        arguments = _arguments(evaluator, node, scope)
        if node.func.attr in _SCHEMA_METHODS and is_model_class(owner) and SOURCE_ATTRIBUTE in vars(owner):
            return _own_json_schema(evaluator, owner, arguments)
        return evaluator.resolver.environment.call_method(owner, node.func.attr, arguments)
    if isinstance(callee, Function):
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
    if is_library_value(function, *_CONSTRAINED_COLLECTIONS):
        return _constrained_collection(evaluator, function, node, scope)
    return _plain_call(evaluator, function, callee, _arguments(evaluator, node, scope))


def _is_method_of_value(evaluator: Evaluation, method: ast.Attribute, callee: Symbol, scope: Scope) -> bool:
    """Whether a call is like `", ".join(...)`, and unlike `module.function(...)`."""
    owner = evaluator.resolver.follow(method.value, scope)
    if isinstance(owner, External):
        return isinstance(evaluator.resolver.enter(owner), Assignment | Definition)
    return not isinstance(owner, Module) and not isinstance(callee, Definition | LiveValue)


def _own_json_schema(evaluator: Evaluation, model: Any, arguments: Arguments) -> Any:
    """What `model_json_schema()` gives for the original of a model."""
    if arguments.values():
        raise NotConstantError("passes options that are not followed")
    if evaluator.models_with_own_schema:
        raise NotConstantError(f"may depend on how {evaluator.models_with_own_schema[0]} writes its own schema")
    with warnings.catch_warnings(action="ignore"):  # The author hears them from the real class.
        return constants.bounded(model.model_json_schema())


def _plain_call(evaluator: Evaluation, function: Any, callee: Symbol, arguments: Arguments) -> Any:
    if isinstance(callee, External) and may_call(callee.dotted):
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


def _arguments(evaluator: Evaluation, node: ast.Call, scope: Scope) -> Arguments:
    keywords: dict[str, Any] = {}
    for keyword in node.keywords:
        value = evaluator.needed(keyword.value, scope)
        if keyword.arg:
            keywords[keyword.arg] = value
        else:
            keywords |= value
    return Arguments(sequence(evaluator, node.args, scope, partial(consumed, evaluator)), keywords)


def _field(evaluator: Evaluation, function: Any, node: ast.Call, scope: Scope) -> Any:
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


def _validator(evaluator: Evaluation, function: Any, node: ast.Call, scope: Scope) -> Any:
    """What a validator does is not part of the schema, unless it names the type that it takes."""
    by_keyword = [keyword.value for keyword in node.keywords if keyword.arg == "json_schema_input_type"]
    input_types = [evaluator.annotation(item, scope) for item in [*by_keyword, *node.args[1:]]]
    is_wrap = is_library_value(function, "pydantic.WrapValidator")
    return function((lambda _value, _handler: projects_own_code()) if is_wrap else projects_own_code, *input_types)


def _constrained_collection(evaluator: Evaluation, function: Any, node: ast.Call, scope: Scope) -> Any:
    positional, keywords = _arguments(evaluator, node, scope)
    if "item_type" in keywords:
        positional.insert(0, keywords.pop("item_type"))
    return function(evaluator.as_type(positional[0], node, scope), *positional[1:], **keywords)


def _made_type(evaluator: Evaluation, function: Any, node: ast.Call, scope: Scope) -> Any:
    name = evaluator.needed(node.args[0], scope)
    keywords = {str(keyword.arg): evaluator.postponed_annotation(keyword.value, scope) for keyword in node.keywords}
    types = [evaluator.postponed_annotation(argument, scope) for argument in node.args[1:]]
    return function(name, *types, **keywords)
