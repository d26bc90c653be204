"""Make enums, models, dataclasses, TypedDicts and NamedTuples anew from their class bodies, without their methods."""

import ast
import enum
import types
import warnings
from collections.abc import Iterator
from typing import Any, get_origin

from schemagen.annotations.class_docs import READS_DOCSTRINGS, SOURCE_ATTRIBUTE
from schemagen.annotations.forms import Deferred, is_model_class
from schemagen.annotations.names import Unknown
from schemagen.source.constants import OWN_METHODS_ATTRIBUTE, NotConstantError
from schemagen.source.effects.references import ANY, ITEM, Steps
from schemagen.source.scoping.scopes import Assignment, Class, External, LiveValue, Scope
from schemagen.source.values.evaluation import Evaluation
from schemagen.syntax import FunctionNode, dotted_name, simple_assignment, uncalled, unsubscripted

_MODULE = "__source__"
# Building is put off until every class that the fields refer to exists.
_MODEL_CONFIG = {"defer_build": True, "use_attribute_docstrings": False}
_DATACLASS_DECORATORS = ("dataclasses.dataclass", "pydantic.dataclasses.dataclass")
_INERT_DECORATORS = (
    "enum.unique",
    "functools.total_ordering",
    "typing.final",
    "typing_extensions.final",
    "langchain_core.tools.tool",
    "langchain.tools.tool",
)
_SCHEMA_HOOKS = (
    *("__get_pydantic_core_schema__", "__get_pydantic_json_schema__", "__get_validators__", "__modify_schema__"),
    *("__init_subclass__", "__pydantic_init_subclass__", "__pydantic_on_complete__", "__class_getitem__"),
)
_ENUM_HOOKS = ("__new__", "_generate_next_value_", "name", "value")
_OUTPUT_DECORATORS = ("computed_field", "field_serializer", "model_serializer")
_SCHEMA_ATTRIBUTES = (
    *("model_fields", "model_config", "__pydantic_fields__", "__pydantic_config__", "Config"),
    *("__annotations__", "__dataclass_fields__", "_field_defaults", "_member_map_", "_member_names_"),
)
_BASES_THAT_KEEP_ATTRIBUTES = ("abc.ABC", "builtins.object", "typing.Generic", "typing.Protocol")
_PLAIN_STATEMENTS = (ast.Pass, ast.Import, ast.ImportFrom, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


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
    if obstacle := next(_obstacles(evaluator, definition, classes, is_enum=is_enum), None):
        return evaluator.gap(f"the class {node.name} {obstacle}", node, outer, node.name)

    decorators = [
        item for item in node.decorator_list if _decorator_origin(evaluator, item, outer) in _DATACLASS_DECORATORS
    ]
    keywords = _keywords(evaluator, node.keywords, outer)
    members: dict[str, Any] = {"__module__": _MODULE, "__doc__": ast.get_docstring(node, clean=False)}
    if is_enum:
        members |= _enum_members(evaluator, definition.body)
    elif is_model or decorators or any(_takes_annotations(base) for base in classes):
        members |= _fields(evaluator, definition.body, is_model=is_model)
        members |= _config_member(evaluator, definition.body, keywords, is_model=is_model)
    if (is_model or decorators) and any(isinstance(each, FunctionNode) for each in definition.body.statements):
        members["model_post_init" if is_model else "__post_init__"] = lambda *_: projects_own_code()
    with warnings.catch_warnings(action="ignore"):  # The author hears them from the real class.
        cls = _new_class(node.name, bases, keywords, members)
        for decorator in reversed(decorators):
            cls = _decorated(evaluator, cls, decorator, outer)
    if any(name.startswith("__") for name in definition.body.bindings):
        setattr(cls, OWN_METHODS_ATTRIBUTE, True)
    setattr(cls, SOURCE_ATTRIBUTE, node)
    return cls


def _new_class(name: str, bases: tuple[Any, ...], keywords: dict[str, Any], members: dict[str, Any]) -> Any:
    def fill(namespace: dict[str, Any]) -> None:
        for key, value in members.items():  # An enum's namespace must see each assignment.
            namespace[key] = value

    return types.new_class(name, bases, keywords, fill)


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
        if not _is_field(statement) or (is_model and (name.startswith("_") or name == "model_config")):
            continue
        annotations[name] = evaluator.postponed_annotation(statement.annotation, body)
        if statement.value:
            defaults[name] = known_or_opaque(evaluator.value(statement.value, body))
    return {"__annotations__": annotations, **defaults}


def _config_member(evaluator: Evaluation, body: Scope, keywords: dict[str, Any], *, is_model: bool) -> dict[str, Any]:
    """The attribute through which pydantic is configured, if the class needs one."""
    config = _config(evaluator, body, "model_config" if is_model else "__pydantic_config__")
    if not is_model:
        return {"__pydantic_config__": config} if config else {}
    if "use_attribute_docstrings" in keywords:  # As a keyword, it would have pydantic look for the new class's source.
        config["use_attribute_docstrings"] = keywords.pop("use_attribute_docstrings")
    if config.get("use_attribute_docstrings") or "model_json_schema" in body.bindings:
        evaluator.models_with_own_schema.append(body.names[-1])
    if "use_attribute_docstrings" in config:
        config[READS_DOCSTRINGS] = config["use_attribute_docstrings"]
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
    if cls.node.bases or cls.node.decorator_list or not _has_plain_body(cls.node):
        raise NotConstantError("has a Config that is put together at run time")
    settings = {}
    for name, bindings in cls.body.bindings.items():
        setting = bindings[-1].target
        if not isinstance(setting, Assignment):
            raise NotConstantError(f"has a Config whose {name} is only known by running it")
        settings[name] = evaluator.needed(setting.value, cls.body)
    return settings


def _obstacles(evaluator: Evaluation, cls: Class, bases: list[Any], *, is_enum: bool) -> Iterator[str]:
    """Each completes "the class X ..."."""
    node = cls.node
    if any(keyword.arg in ("metaclass", None) for keyword in node.keywords) or getattr(node, "type_params", None):
        yield "has a metaclass or type parameters"
    if any(keyword.arg == "extra_items" for keyword in node.keywords):  # Text there would be evaluated.
        yield "has extra items"
    if not _has_plain_body(node) or any(_changes_schema(steps) for steps in evaluator.resolver.writes.into(cls)):
        yield "is put together at run time"
    yield from _rebound_fields(cls.body)
    for decorator in node.decorator_list:
        if _decorator_origin(evaluator, decorator, cls.scope) not in (*_DATACLASS_DECORATORS, *_INERT_DECORATORS):
            yield f"has the decorator {dotted_name(uncalled(decorator))}"
    for name in _schema_hooks(cls.body, is_enum=is_enum, output=evaluator.output):
        yield f"shapes its own schema with {name}"
    if any(is_model_class(base) for base in bases):
        yield from _plain_bases_with_fields(bases)


def may_alter_attributes(evaluator: Evaluation, cls: Class) -> bool:
    """Whether making a class may turn what its body assigns into something else, as a metaclass or `field()` does."""
    for base in evaluator.resolver.lineage(cls, into_installed=True):
        if isinstance(base, External) and base.dotted in _BASES_THAT_KEEP_ATTRIBUTES:
            continue
        if not isinstance(base, Class) or base.node.keywords or base.node.decorator_list:
            return True
        if "__init_subclass__" in base.body.bindings or not _has_plain_body(base.node):
            return True
    return False


def _has_plain_body(node: ast.ClassDef) -> bool:
    """Whether a class body only declares names. It may choose between methods, and in no other way branch or loop."""
    return all(_is_declaration(statement) for statement in node.body)


def _is_declaration(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.AnnAssign(target=ast.Name()):
            return True
        case ast.If(body=body, orelse=orelse):
            return all(isinstance(inner, FunctionNode | ast.Pass) for inner in [*body, *orelse])
        case ast.Assign(targets=targets):
            return all(isinstance(target, ast.Name | ast.Tuple) for target in targets)
    return isinstance(statement, _PLAIN_STATEMENTS)


def _changes_schema(steps: Steps) -> bool:
    """Whether a write into a class may show in its schema. One into an attribute's own value is judged there."""
    if steps[0] in _SCHEMA_ATTRIBUTES:
        return True
    if len(steps) == 1:
        return steps[0] != ITEM
    return steps[-1] in (ANY, "__doc__", "_value_", "_name_")


def _rebound_fields(body: Scope) -> Iterator[str]:
    declared = set()
    for field in body.statements:
        if not isinstance(field, ast.AnnAssign):
            continue
        name = dotted_name(field.target)
        if name in declared or any(binding.statement is not field for binding in body.bindings.get(name, ())):
            yield f"assigns to {name} apart from declaring it"
        if field.value and any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(field.annotation)):
            yield f"has the field {name}, whose default hides the type of that name"
        declared.add(name)
    for name in ("model_config", "__pydantic_config__", "Config"):
        if len(body.bindings.get(name, ())) > 1:
            yield f"sets {name} more than once"


def _schema_hooks(body: Scope, *, is_enum: bool, output: bool) -> Iterator[str]:
    """The names in a class body through which it decides its own schema."""
    yield from (name for name in (*_SCHEMA_HOOKS, "__doc__", "__annotations__") if name in body.bindings)
    for method in (each for each in body.statements if isinstance(each, FunctionNode)):
        decorators = " ".join(map(ast.unparse, method.decorator_list))
        if output:
            changes_type = any(name in decorators for name in _OUTPUT_DECORATORS)
        else:
            changes_type = "json_schema_input_type" in decorators or "mode='plain'" in decorators
        if changes_type or (is_enum and (method.name in _ENUM_HOOKS or _sets_enum_value(method))):
            yield method.name


def _sets_enum_value(method: FunctionNode) -> bool:
    attributes = (node.attr for node in ast.walk(method) if isinstance(node, ast.Attribute))
    return method.name == "__init__" and "_value_" in attributes


def _plain_bases_with_fields(bases: list[Any]) -> Iterator[str]:
    """A model takes the annotations of a plain base class for fields, and such a class is made anew without them."""
    for base in bases:
        for cls in getattr(base, "__mro__", ()):
            node = vars(cls).get(SOURCE_ATTRIBUTE)
            if node and not is_model_class(cls) and any(map(_is_field, node.body)):
                yield f"takes fields from the plain class {node.name}"


def _is_field(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.AnnAssign) and "ClassVar" not in ast.unparse(unsubscripted(statement.annotation))


def _decorator_origin(evaluator: Evaluation, decorator: ast.expr, scope: Scope) -> str | None:
    """The dotted name of a decorator from outside the project."""
    match evaluator.resolver.follow(uncalled(decorator), scope):
        case External(dotted, doubt=None):
            return dotted
        case LiveValue(value):
            return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"
    return None
