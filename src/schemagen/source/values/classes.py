"""Make enums, models, dataclasses, TypedDicts and NamedTuples anew from their class bodies, without their methods."""

import ast
import enum
import types
import warnings
from typing import Any, get_origin

from schemagen.annotations.class_docs import SOURCE_ATTRIBUTE
from schemagen.annotations.forms import Deferred
from schemagen.annotations.names import Unknown
from schemagen.annotations.pydantic_objects import is_model_class
from schemagen.source.constants import OWN_METHODS_ATTRIBUTE, NotConstantError
from schemagen.source.scoping.scopes import Assignment, Class, Scope
from schemagen.source.values.class_obstacles import (
    DATACLASS_DECORATORS,
    decorator_origin,
    has_plain_body,
    obstacles,
)
from schemagen.source.values.evaluation import Evaluation
from schemagen.syntax import FunctionNode, dotted_name, simple_assignment, uncalled, unsubscripted

_MODULE = "__source__"
# Building is put off until every class that the fields refer to exists.
_MODEL_CONFIG = {"defer_build": True, "use_attribute_docstrings": False}


def mark_as_remade(cls: Any, node: ast.ClassDef | None) -> Any:
    setattr(cls, SOURCE_ATTRIBUTE, node)
    return cls


def projects_own_code(_value: object = None, /) -> Any:
    """Stands for a validator, a factory or a method, so that no value which needs one is taken as known."""
    raise NotConstantError("calls something that is only known by running it")


def known_or_opaque(default: Any) -> Any:
    """An unread default still makes its field or parameter optional."""
    return object() if isinstance(default, Unknown) else default


def remake_class(evaluator: Evaluation, definition: Class) -> Any:
    """A class with the same schema as the one that a `class` statement makes, or an `Unknown`."""
    node, outer = definition.node, definition.scope
    bases = tuple(evaluator.annotation(base, outer) for base in node.bases)
    for base in bases:
        if isinstance(base, Unknown):
            return Unknown(node.name, (base,), {})  # The base's name may show that a framework injects it.
        if isinstance(base, Deferred):
            return evaluator.gap(f"the class {node.name} is used by its own base class", node, outer, node.name)
    classes = [get_origin(base) or base for base in bases]
    is_enum = any(isinstance(base, enum.EnumMeta) for base in classes)
    is_model = any(is_model_class(base) for base in classes)
    if obstacle := next(obstacles(evaluator, definition, classes, is_enum=is_enum), None):
        return evaluator.gap(f"the class {node.name} {obstacle}", node, outer, node.name)

    decorators = [
        item for item in node.decorator_list if decorator_origin(evaluator, item, outer) in DATACLASS_DECORATORS
    ]
    members: dict[str, Any] = {"__module__": _MODULE, "__doc__": ast.get_docstring(node, clean=False)}
    if is_enum:
        members |= _enum_members(evaluator, definition.body)
    elif is_model or decorators or any(_takes_annotations(base) for base in classes):
        members |= _fields(evaluator, definition.body, is_model=is_model)
        members |= _config_member(evaluator, definition.body, is_model=is_model)
    if (is_model or decorators) and any(isinstance(each, FunctionNode) for each in definition.body.statements):
        members["model_post_init" if is_model else "__post_init__"] = lambda *_: projects_own_code()
    with warnings.catch_warnings(action="ignore"):  # The author hears them from the real class.
        cls = _new_class(node.name, bases, _class_keywords(evaluator, node, outer), members)
        for decorator in reversed(decorators):
            cls = _decorated(evaluator, cls, decorator, outer)
    if any(name.startswith("__") for name in definition.body.bindings):
        setattr(cls, OWN_METHODS_ATTRIBUTE, True)
    return mark_as_remade(cls, node)


def _new_class(name: str, bases: tuple[Any, ...], keywords: dict[str, Any], members: dict[str, Any]) -> Any:
    def fill(namespace: dict[str, Any]) -> None:
        for key, value in members.items():  # An enum's namespace must see each assignment.
            namespace[key] = value

    return types.new_class(name, bases, keywords, fill)


def _class_keywords(evaluator: Evaluation, node: ast.ClassDef, outer: Scope) -> dict[str, Any]:
    keywords = _keywords(evaluator, node.keywords, outer)
    if "extra_items" in keywords:
        keywords["extra_items"] = evaluator.as_type(keywords["extra_items"], node.bases[0], outer)
    return keywords


def _keywords(evaluator: Evaluation, keywords: list[ast.keyword], scope: Scope) -> dict[str, Any]:
    return {str(keyword.arg): evaluator.needed(keyword.value, scope) for keyword in keywords}


def _decorated(evaluator: Evaluation, cls: Any, decorator: ast.expr, scope: Scope) -> Any:
    options = _keywords(evaluator, decorator.keywords, scope) if isinstance(decorator, ast.Call) else {}
    return evaluator.needed(uncalled(decorator), scope)(cls, **options)


def _takes_annotations(base: Any) -> bool:
    return getattr(base, "__name__", "") in ("TypedDict", "NamedTuple") or hasattr(base, "__required_keys__")


def _enum_members(evaluator: Evaluation, body: Scope) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for statement in body.statements:
        assignment = simple_assignment(statement)
        if assignment is None:
            if isinstance(statement, ast.Assign | ast.ClassDef | ast.Import | ast.ImportFrom):
                raise NotConstantError("has members that are not plain assignments")
            continue
        name, value = assignment
        if name in ("_ignore_", "_order_"):
            raise NotConstantError(f"sets {name}")
        if name.startswith("__"):
            continue
        is_alias = isinstance(value, ast.Name) and value.id in members
        members[name] = members[dotted_name(value)] if is_alias else evaluator.needed(value, body)
    return members


def _fields(evaluator: Evaluation, body: Scope, *, is_model: bool) -> dict[str, Any]:
    """A class's annotations, and the defaults that go with them."""
    annotations: dict[str, Any] = {}
    defaults: dict[str, Any] = {}
    for statement in body.statements:
        if not isinstance(statement, ast.AnnAssign):
            continue
        name = dotted_name(statement.target)
        if name.startswith("__"):  # Such a name could replace the annotations, with text to be evaluated.
            raise NotConstantError(f"declares {name}")
        is_class_variable = "ClassVar" in ast.unparse(unsubscripted(statement.annotation))
        if is_class_variable or (is_model and (name.startswith("_") or name == "model_config")):
            continue
        annotations[name] = evaluator.postponed_annotation(statement.annotation, body)
        if statement.value:
            defaults[name] = known_or_opaque(evaluator.value(statement.value, body))
    return {"__annotations__": annotations, **defaults}


def _config_member(evaluator: Evaluation, body: Scope, *, is_model: bool) -> dict[str, Any]:
    """The attribute through which pydantic is configured, if the class needs one."""
    config = _config(evaluator, body, "model_config" if is_model else "__pydantic_config__")
    if not is_model:
        return {"__pydantic_config__": config} if config else {}
    if config.get("use_attribute_docstrings") or "model_json_schema" in body.bindings:
        evaluator.models_with_own_schema.append(body.names[-1])
    return {"model_config": config | _MODEL_CONFIG}


def _config(evaluator: Evaluation, body: Scope, name: str) -> dict[str, Any]:
    config: dict[str, Any] = {}
    for binding in body.bindings.get(name, ()):
        if not isinstance(binding.target, Assignment):
            raise NotConstantError(f"computes {name}")
        config |= evaluator.needed(binding.target.value, body)
    if name == "model_config":
        for binding in body.bindings.get("Config", ()):
            config |= _config_class(evaluator, binding.target)
    return config


def _config_class(evaluator: Evaluation, cls: object) -> dict[str, Any]:
    """The settings in a `class Config`. A method there, such as `alias_generator`, is a setting too."""
    if not isinstance(cls, Class):
        raise NotConstantError("takes its Config from elsewhere")
    if cls.node.bases or cls.node.decorator_list or not has_plain_body(cls.node):
        raise NotConstantError("has a Config that is put together at run time")
    settings = {}
    for name, bindings in cls.body.bindings.items():
        setting = bindings[-1].target
        if not isinstance(setting, Assignment):
            raise NotConstantError(f"has a Config whose {name} is only known by running it")
        settings[name] = evaluator.needed(setting.value, cls.body)
    return settings
