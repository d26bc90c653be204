"""Calls in annotations and defaults. Only the listed library functions, and classes made anew, are ever called."""

from __future__ import annotations

import ast
import dataclasses
import enum
from typing import TYPE_CHECKING, Any

import pydantic

from schemagen.annotations.class_docs import SOURCE_ATTRIBUTE
from schemagen.annotations.names import Unknown
from schemagen.annotations.values import is_named_tuple
from schemagen.readers.source import constants
from schemagen.readers.source.classes import mark_as_remade
from schemagen.readers.source.constants import OWN_METHODS_ATTRIBUTE, NotConstantError
from schemagen.readers.source.library import library_value, may_call
from schemagen.readers.source.scopes import Definition, External, LiveValue, Module, Scope

if TYPE_CHECKING:
    from schemagen.readers.source.evaluator import Evaluator

_VALIDATORS = (pydantic.AfterValidator, pydantic.BeforeValidator, pydantic.WrapValidator)
_TYPE_FIRST = (pydantic.conlist, pydantic.conset, pydantic.confrozenset)
_TYPE_MAKERS = ("NewType", "TypeVar", "TypeAliasType", "TypedDict", "NamedTuple", "cast")
_FUNCTIONAL_ENUMS = (enum.Enum, enum.IntEnum, enum.StrEnum)
_VALUE_MODULES = ("builtins", "json", "textwrap", "inspect")


def evaluate_call(evaluator: Evaluator, node: ast.Call, scope: Scope) -> Any:
    callee = evaluator.resolver.follow(node.func, scope)
    if isinstance(node.func, ast.Attribute) and not isinstance(callee, External | Definition | Module):
        owner = evaluator.needed(node.func.value, scope)
        if not evaluator.resolver.imported:
            return constants.call_method(owner, node.func.attr, *_arguments(evaluator, node, scope))
        callee = LiveValue(getattr(owner, node.func.attr))
    if isinstance(callee, Definition) and not isinstance(callee.node, ast.ClassDef):
        raise NotConstantError("calls a function of the project")
    function = callee.value if isinstance(callee, LiveValue) else evaluator.value(node.func, scope)
    if isinstance(function, Unknown):
        return function  # Its name may still show that a framework injects the parameter.
    if function is pydantic.Field or function is dataclasses.field:
        return _field(function, evaluator, node, scope)
    if function in _VALIDATORS:
        return _validator(function, evaluator, node, scope)
    if maker := next((name for name in _TYPE_MAKERS if function is library_value(f"typing.{name}")), None):
        return _made_type(maker, evaluator, node, scope)

    arguments, keywords = _arguments(evaluator, node, scope)
    if function in _TYPE_FIRST:
        item_type = keywords.pop("item_type") if "item_type" in keywords else arguments.pop(0)
        return function(evaluator.as_type(item_type, node, scope), *arguments, **keywords)
    return _plain_call(function, callee, arguments, keywords, trusted=bool(evaluator.resolver.imported))


def _plain_call(function: Any, callee: object, arguments: list[Any], keywords: dict[str, Any], *, trusted: bool) -> Any:
    """`trusted` is for a project that the user has asked to import, and so to run."""
    if function in _FUNCTIONAL_ENUMS:
        return mark_as_remade(function(*arguments, **keywords), None)
    if isinstance(callee, External) and may_call(callee.dotted):
        if callee.dotted.partition(".")[0] in _VALUE_MODULES and function is not object:
            return constants.call_builtin(function, arguments, keywords)
        return function(*arguments, **keywords)
    if trusted or _is_plain_data_class(function):
        return function(*arguments, **keywords)
    raise NotConstantError("calls something that is only known by running it")


def _is_plain_data_class(cls: Any) -> bool:
    if not isinstance(cls, type) or SOURCE_ATTRIBUTE not in vars(cls) or hasattr(cls, OWN_METHODS_ATTRIBUTE):
        return False
    return (
        issubclass(cls, enum.Enum | pydantic.BaseModel | dict) or dataclasses.is_dataclass(cls) or is_named_tuple(cls)
    )


def _arguments(evaluator: Evaluator, node: ast.Call, scope: Scope) -> tuple[list[Any], dict[str, Any]]:
    keywords: dict[str, Any] = {}
    for keyword in node.keywords:
        value = evaluator.needed(keyword.value, scope)
        keywords |= {keyword.arg: value} if keyword.arg else value
    return evaluator.sequence(node.args, scope, evaluator.needed), keywords


def _field(function: Any, evaluator: Evaluator, node: ast.Call, scope: Scope) -> Any:
    """A keyword that cannot be read costs only itself."""
    keywords: dict[str, Any] = {}
    for name, value_node in [*(("default", item) for item in node.args), *((kw.arg, kw.value) for kw in node.keywords)]:
        # A factory's result is never part of a schema, so any factory will do.
        value: Any = list if name == "default_factory" else evaluator.value(value_node, scope)
        if not isinstance(value, Unknown):
            keywords |= {name: value} if name else value
        elif name == "default":
            keywords[name] = object()
    return function(**keywords)


def _validator(function: Any, evaluator: Evaluator, node: ast.Call, scope: Scope) -> Any:
    """What a validator does is not part of the schema, unless it names the type that it takes."""
    named = [keyword.value for keyword in node.keywords if keyword.arg == "json_schema_input_type"] + node.args[1:]
    stand_in = (lambda value, _handler: value) if function is pydantic.WrapValidator else (lambda value: value)
    return function(stand_in, *(evaluator.annotation(item, scope) for item in named))


def _made_type(maker: str, evaluator: Evaluator, node: ast.Call, scope: Scope) -> Any:
    if maker == "cast":
        return evaluator.value(node.args[1], scope)
    function = library_value(f"typing.{maker}")
    name = evaluator.needed(node.args[0], scope)
    keywords = {str(keyword.arg): evaluator.postponed_annotation(keyword.value, scope) for keyword in node.keywords}
    if maker not in ("TypedDict", "NamedTuple"):
        return function(name, *(evaluator.postponed_annotation(item, scope) for item in node.args[1:]), **keywords)
    fields = dict(evaluator.needed(node.args[1], scope))
    fields = {key: evaluator.as_type(value, node, scope) for key, value in fields.items()}
    return mark_as_remade(function(name, fields if maker == "TypedDict" else list(fields.items()), **keywords), None)
