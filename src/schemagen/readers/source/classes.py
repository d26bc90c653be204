"""Make enums, models, dataclasses, TypedDicts and NamedTuples anew from their class bodies, without their methods."""

from __future__ import annotations

import ast
import enum
import types
import warnings
from typing import TYPE_CHECKING, Any, get_origin

from pydantic import BaseModel

from schemagen.annotations.class_docs import SOURCE_ATTRIBUTE
from schemagen.annotations.names import Unknown
from schemagen.annotations.normalise import Deferred
from schemagen.readers.source.constants import OWN_METHODS_ATTRIBUTE, NotConstantError
from schemagen.readers.source.resolver import unsubscripted
from schemagen.readers.source.scopes import External, Scope
from schemagen.syntax import FunctionNode, dotted_name, simple_assignment

if TYPE_CHECKING:
    from schemagen.readers.source.evaluator import Evaluator

_MODULE = "__source__"
_DATACLASS_DECORATORS = ("dataclasses.dataclass", "pydantic.dataclasses.dataclass")
_INERT_DECORATORS = ("enum.unique", "functools.total_ordering", "typing.final", "typing_extensions.final")
_SCHEMA_HOOKS = (
    "__get_pydantic_core_schema__",
    "__get_pydantic_json_schema__",
    "__init_subclass__",
    "__class_getitem__",
)
_ENUM_HOOKS = ("__new__", "_generate_next_value_")
_OUTPUT_DECORATORS = ("computed_field", "field_serializer", "model_serializer")
_INSTANCE_HOOKS = ("__init__", "__post_init__", "model_post_init", "__str__", "__repr__", "__format__", "_missing_")


def mark_as_remade(cls: Any, node: ast.ClassDef | None) -> Any:
    setattr(cls, SOURCE_ATTRIBUTE, node)
    return cls


def remake_class(evaluator: Evaluator, node: ast.ClassDef, outer: Scope) -> Any:
    bases = tuple(evaluator.annotation(base, outer) for base in node.bases)
    if unread := tuple(base for base in bases if isinstance(base, Unknown)):
        return Unknown(node.name, unread[:1], {})  # The base's name may show that a framework injects it.
    classes = [get_origin(base) or base for base in bases]
    is_enum = any(isinstance(base, enum.EnumMeta) for base in classes)
    is_model = any(isinstance(base, type) and issubclass(base, BaseModel) for base in classes)
    if reason := _why_not(evaluator, node, outer, bases, is_enum=is_enum) or (is_model and _mixin_in(classes)):
        return evaluator.gap(f"the class {node.name} {reason}", node, outer, node.name)

    scope = outer.child(node)
    decorators = [item for item in node.decorator_list if _origin_of(evaluator, item, outer) in _DATACLASS_DECORATORS]
    has_fields = is_model or decorators or any(_takes_annotations(base) for base in classes)
    members = _enum_members(evaluator, scope) if is_enum else _fields(evaluator, scope, is_model) if has_fields else {}
    keywords = {str(keyword.arg): evaluator.needed(keyword.value, outer) for keyword in node.keywords}
    if "extra_items" in keywords:
        keywords["extra_items"] = evaluator.as_type(keywords["extra_items"], node.bases[0], outer)

    def fill(namespace: dict[str, Any]) -> None:
        for name, value in {"__module__": _MODULE, "__doc__": ast.get_docstring(node, clean=False), **members}.items():
            namespace[name] = value

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The author hears them from the real class.
        cls = types.new_class(node.name, bases, keywords, fill)
        for decorator in decorators:
            given = decorator.keywords if isinstance(decorator, ast.Call) else []
            options = {str(keyword.arg): evaluator.needed(keyword.value, outer) for keyword in given}
            cls = evaluator.needed(_callee(decorator), outer)(cls, **options)
    has_factory = bool(decorators) and "default_factory" in ast.unparse(node)
    if has_factory or any(
        item.name in _INSTANCE_HOOKS or (is_model and item.decorator_list) for item in _methods(node)
    ):
        setattr(cls, OWN_METHODS_ATTRIBUTE, True)
    return mark_as_remade(cls, node)


def _mixin_in(bases: list[Any]) -> str:
    """A model takes the annotations of a plain base class for fields, and such a class is made anew without them."""
    plain = (cls for base in bases for cls in getattr(base, "__mro__", ()) if not issubclass(cls, BaseModel))
    for node in filter(None, (vars(cls).get(SOURCE_ATTRIBUTE) for cls in plain)):
        if any(isinstance(item, ast.AnnAssign) and "ClassVar" not in ast.unparse(item) for item in node.body):
            return f"takes fields from the plain class {node.name}"
    return ""


def _takes_annotations(base: Any) -> bool:
    return getattr(base, "__name__", "") in ("TypedDict", "NamedTuple") or hasattr(base, "__required_keys__")


def _methods(node: ast.ClassDef) -> list[FunctionNode]:
    return [statement for statement in node.body if isinstance(statement, FunctionNode)]


def _callee(decorator: ast.expr) -> ast.expr:
    return decorator.func if isinstance(decorator, ast.Call) else decorator


def _origin_of(evaluator: Evaluator, decorator: ast.expr, scope: Scope) -> str:
    symbol = evaluator.resolver.follow(_callee(decorator), scope)
    if isinstance(symbol, External):
        return symbol.dotted
    value = getattr(symbol, "value", None)
    return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"


def _why_not(evaluator: Evaluator, node: ast.ClassDef, outer: Scope, bases: tuple[Any, ...], *, is_enum: bool) -> str:
    """What would make the class differ from one made of its fields alone."""
    if any(isinstance(base, Deferred) for base in bases):
        return "is used by its own base class"
    if any(keyword.arg in ("metaclass", None) for keyword in node.keywords) or getattr(node, "type_params", None):
        return "has a metaclass or type parameters"
    if outer.changed_names & {node.name} or any(isinstance(item, ast.If | ast.For | ast.Try) for item in node.body):
        return "is put together at run time"
    if reason := _rebound_field(node):
        return reason
    for decorator in node.decorator_list:
        if _origin_of(evaluator, decorator, outer) not in (*_DATACLASS_DECORATORS, *_INERT_DECORATORS):
            return f"has the decorator {dotted_name(_callee(decorator))}"
    for method in _methods(node):
        decorators = " ".join(map(ast.unparse, method.decorator_list))
        changes_input = "json_schema_input_type" in decorators or "mode='plain'" in decorators
        changes_output = any(name in decorators for name in _OUTPUT_DECORATORS)
        is_hook = method.name in _SCHEMA_HOOKS or (is_enum and method.name in _ENUM_HOOKS)
        if is_hook or (changes_output if evaluator.output else changes_input):
            return f"shapes its own schema with {method.name}"
    return ""


def _rebound_field(node: ast.ClassDef) -> str:
    assigned = {dotted_name(target) for item in node.body if isinstance(item, ast.Assign) for target in item.targets}
    for field in (item for item in node.body if isinstance(item, ast.AnnAssign)):
        name = dotted_name(field.target)
        if name in assigned:
            return f"assigns to {name} apart from declaring it"
        if field.value and any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(field.annotation)):
            return f"has the field {name}, whose default hides the type of that name"
    return ""


def _enum_members(evaluator: Evaluator, scope: Scope) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for statement in scope.statements:
        if assignment := simple_assignment(statement):
            name, value = assignment
            if name in ("_ignore_", "_order_"):
                raise NotConstantError(f"sets {name}")
            if not name.startswith("__"):
                is_alias = isinstance(value, ast.Name) and value.id in members
                members[name] = members[dotted_name(value)] if is_alias else evaluator.needed(value, scope)
        elif isinstance(statement, ast.Assign):
            raise NotConstantError("assigns several members at once")
    return members


def _fields(evaluator: Evaluator, scope: Scope, is_model: bool) -> dict[str, Any]:
    annotations: dict[str, Any] = {}
    members: dict[str, Any] = {}
    for statement in scope.statements:
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=default):
                if name.startswith("__"):  # Such a name could replace the annotations, with text to be evaluated.
                    raise NotConstantError(f"declares {name}")
                is_class_variable = "ClassVar" in ast.unparse(unsubscripted(annotation))
                if not (is_class_variable or (is_model and (name.startswith("_") or name == "model_config"))):
                    annotations[name] = evaluator.postponed_annotation(annotation, scope)
                    members |= {name: known_or_opaque(evaluator.value(default, scope))} if default else {}
    if config := _config(evaluator, scope, "model_config" if is_model else "__pydantic_config__"):
        members["model_config" if is_model else "__pydantic_config__"] = config
    if is_model:
        # Building is put off until every class that the fields refer to exists.
        members["model_config"] = {**config, "defer_build": True, "use_attribute_docstrings": False}
    return {"__annotations__": annotations, **members}


def known_or_opaque(default: Any) -> Any:
    """An unread default still makes its field or parameter optional."""
    return object() if isinstance(default, Unknown) else default


def _config(evaluator: Evaluator, scope: Scope, name: str) -> dict[str, Any]:
    config: dict[str, Any] = {}
    for statement in scope.statements:
        if (assignment := simple_assignment(statement)) and assignment[0] == name:
            config |= evaluator.needed(assignment[1], scope)
        elif isinstance(statement, ast.ClassDef) and statement.name == "Config":
            inner = scope.child(statement)
            assignments = (item for item in statement.body if isinstance(item, ast.Assign))
            config |= {dotted_name(item.targets[0]): evaluator.needed(item.value, inner) for item in assignments}
    return config
