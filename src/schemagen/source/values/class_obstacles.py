"""What would make a class differ from one that is made of its fields alone."""

import ast
from collections.abc import Iterator
from typing import Any

from schemagen.annotations.class_docs import SOURCE_ATTRIBUTE
from schemagen.annotations.pydantic_objects import is_model_class
from schemagen.source.effects.references import ANY, ITEM, Steps
from schemagen.source.scoping.scopes import Class, External, LiveValue, Scope
from schemagen.source.values.evaluation import Evaluation
from schemagen.syntax import FunctionNode, dotted_name, uncalled

DATACLASS_DECORATORS = ("dataclasses.dataclass", "pydantic.dataclasses.dataclass")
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


def obstacles(evaluator: Evaluation, cls: Class, bases: list[Any], *, is_enum: bool) -> Iterator[str]:
    """Each completes "the class X ..."."""
    node = cls.node
    if any(keyword.arg in ("metaclass", None) for keyword in node.keywords) or getattr(node, "type_params", None):
        yield "has a metaclass or type parameters"
    if not has_plain_body(node) or any(_changes_schema(steps) for steps in evaluator.resolver.writes.into(cls)):
        yield "is put together at run time"
    yield from _rebound_fields(cls.body)
    for decorator in node.decorator_list:
        if decorator_origin(evaluator, decorator, cls.scope) not in (*DATACLASS_DECORATORS, *_INERT_DECORATORS):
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
        if "__init_subclass__" in base.body.bindings or not has_plain_body(base.node):
            return True
    return False


def has_plain_body(node: ast.ClassDef) -> bool:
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
    for method in _methods(body):
        decorators = " ".join(map(ast.unparse, method.decorator_list))
        if output:
            changes_type = any(name in decorators for name in _OUTPUT_DECORATORS)
        else:
            changes_type = "json_schema_input_type" in decorators or "mode='plain'" in decorators
        if changes_type or (is_enum and (method.name in _ENUM_HOOKS or _sets_enum_value(method))):
            yield method.name


def _sets_enum_value(method: FunctionNode) -> bool:
    return method.name == "__init__" and any(
        isinstance(node, ast.Attribute) and node.attr == "_value_" for node in ast.walk(method)
    )


def _plain_bases_with_fields(bases: list[Any]) -> Iterator[str]:
    """A model takes the annotations of a plain base class for fields, and such a class is made anew without them."""
    for base in bases:
        for cls in getattr(base, "__mro__", ()):
            node = vars(cls).get(SOURCE_ATTRIBUTE)
            if node and not is_model_class(cls) and any(map(_is_field, node.body)):
                yield f"takes fields from the plain class {node.name}"


def _is_field(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.AnnAssign) and "ClassVar" not in ast.unparse(statement)


def _methods(body: Scope) -> list[FunctionNode]:
    return [statement for statement in body.statements if isinstance(statement, FunctionNode)]


def decorator_origin(evaluator: Evaluation, decorator: ast.expr, scope: Scope) -> str | None:
    """The dotted name of a decorator from outside the project."""
    match evaluator.resolver.follow(uncalled(decorator), scope):
        case External(dotted, doubt=None):
            return dotted
        case LiveValue(value):
            return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"
    return None
