"""Walk through an annotation, into the fields of the classes that it names."""

import dataclasses
import sys
from collections.abc import Iterator
from typing import Annotated, Any, ForwardRef, Literal, NamedTuple, get_args, get_origin

from schemagen.annotations.fields import is_skipped
from schemagen.annotations.forms import (
    PLAIN_TYPES,
    UNIONS,
    Deferred,
    UnsupportedTypeError,
    is_alias,
    is_model_class,
    is_pydantic_1,
    is_skip_marker,
    resolve_text,
)
from schemagen.annotations.names import NO_NAMES, Namespace, class_names
from schemagen.annotations.records import declared_fields, is_record
from schemagen.decorator import InjectedMarker

_MCP_CARRIERS = frozenset(
    "Image Audio File ToolResult CallToolResult InputRequiredResult ContentBlock "
    "TextContent ImageContent AudioContent EmbeddedResource ResourceLink".split()
)
# By top-level package, so that none of them is imported.
_CARRIERS = {
    "schemagen": frozenset({"Media"}),
    "mcp": _MCP_CARRIERS,
    "mcp_types": _MCP_CARRIERS,
    "fastmcp": _MCP_CARRIERS,
    "pydantic_ai": frozenset({"ToolReturn", "BinaryContent", "FileUrl", "ImageUrl", "AudioUrl", "DocumentUrl"}),
    "langgraph": frozenset({"Command"}),
    "langchain_core": frozenset({"ToolMessage"}),
    "agents": frozenset({"ToolOutputText", "ToolOutputImage", "ToolOutputFileContent"}),
    "google": frozenset({"Part"}),
    "strands": frozenset({"ToolResult"}),
    "pandas": frozenset({"DataFrame", "Series"}),
    "polars": frozenset({"DataFrame", "Series"}),
    "numpy": frozenset({"ndarray", "NDArray"}),
}


class TypeMember(NamedTuple):
    """A type, or an item of `Annotated`, somewhere within an annotation."""

    value: Any
    field: str
    """The innermost field that it belongs to, as "Class.field"; empty outside any class."""
    namespace: Namespace
    is_metadata: bool = False


def members_of(annotation: Any, namespace: Namespace = NO_NAMES) -> Iterator[TypeMember]:
    """All that an annotation shows to the model, at any depth. Each class is entered once."""
    entered = set()
    pending = [TypeMember(annotation, "", namespace)]
    while pending:
        member = pending.pop()
        value = member.value
        if type(value) is type and value in PLAIN_TYPES:
            continue
        if not member.is_metadata and (isinstance(value, type | str) or is_alias(value)):
            if value in entered:
                continue
            entered.add(value)
        yield member
        if not member.is_metadata:
            try:
                pending += reversed(_inner_members(member))
            except (UnsupportedTypeError, NameError):
                continue  # What cannot be resolved is reported by the part that needs it.


def _inner_members(member: TypeMember) -> list[TypeMember]:
    value = member.value
    if isinstance(value, Deferred):
        return [member._replace(value=value.target())]
    origin = get_origin(value)
    if origin is None and isinstance(value, type):
        return list(_fields_of(value, member.namespace))
    if origin is Literal or (origin is Annotated and is_skipped(value)):
        return []
    if origin is Annotated:
        inner, *items = get_args(value)
        return [member._replace(value=inner), *(member._replace(value=item, is_metadata=True) for item in items)]
    if origin is not None:
        parts = get_args(value) if origin in UNIONS else (*get_args(value), origin)
        return [member._replace(value=part) for part in parts]
    if is_alias(value):
        return [member._replace(value=value.__value__)]
    if isinstance(value, ForwardRef):
        return [member._replace(value=value.__forward_arg__)]
    return [member._replace(value=resolve_text(value, member.namespace))] if isinstance(value, str) else []


def _fields_of(cls: type, namespace: Namespace) -> Iterator[TypeMember]:
    if is_model_class(cls):
        for name, info in cls.model_fields.items():
            if any(map(is_skip_marker, info.metadata)):
                continue
            field = f"{cls.__name__}.{name}"
            yield TypeMember(info.annotation, field, namespace)
            for item in info.metadata:
                yield TypeMember(item, field, namespace, is_metadata=True)
    elif dataclasses.is_dataclass(cls) or is_record(cls):
        for declared in declared_fields(cls, namespace, is_output=False):
            yield TypeMember(declared.annotation, f"{cls.__name__}.{declared.name}", declared.namespace)


def injected_field(name: str, annotation: Any) -> str | None:
    """The first field within a parameter's type that is `Injected`, where nothing keeps the model from setting it."""
    return next((part.field or name for part in members_of(annotation) if part.value is InjectedMarker), None)


def mentions_pydantic_1(annotation: Any, namespace: Namespace = NO_NAMES) -> bool:
    return "pydantic.v1" in sys.modules and any(is_pydantic_1(part.value) for part in members_of(annotation, namespace))


def mentions_carrier(annotation: Any, namespace: Namespace) -> bool:
    """Whether a return type has a class that carries a result, such as an image, and is not its shape.

    In a field of the user's class, a framework's object is sent as data like any other, and only `Media` is taken out.
    """
    for part in members_of(annotation, namespace):
        if part.is_metadata or not isinstance(part.value, type):
            continue
        for dotted in class_names(part.value):
            package = dotted.partition(".")[0]
            if dotted.rpartition(".")[2] in _CARRIERS.get(package, ()) and (package == "schemagen" or not part.field):
                return True
    return False
