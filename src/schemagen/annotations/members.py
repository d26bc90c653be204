"""Walk through an annotation, into the fields of the classes that it names."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from schemagen.annotations.fields import is_skipped
from schemagen.annotations.forms import PLAIN_TYPES, UNIONS, Deferred, UnsupportedTypeError, is_alias, resolve_text
from schemagen.annotations.names import Namespace
from schemagen.annotations.pydantic_objects import is_model_class, is_skip_marker
from schemagen.annotations.records import declared_fields, is_record
from schemagen.decorator import InjectedMarker

_NO_NAMES = Namespace({})


class Member(NamedTuple):
    """A type, or an item of `Annotated`, somewhere within an annotation."""

    value: Any
    field: str
    """The innermost field that it belongs to, as "Class.field"; empty outside any class."""
    namespace: Namespace
    is_metadata: bool = False


def members_of(annotation: Any, namespace: Namespace = _NO_NAMES) -> Iterator[Member]:
    """All that an annotation shows to the model, at any depth. Each class is entered once."""
    entered = set()
    pending = [Member(annotation, "", namespace)]
    while pending:
        member = pending.pop()
        value = member.value
        if _is_plain(value):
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


def _is_plain(value: Any) -> bool:
    return type(value) is type and value in PLAIN_TYPES


def _inner_members(member: Member) -> list[Member]:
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
    if origin in UNIONS:
        return _parts_as_members(get_args(value), member)
    if origin is not None:
        return _parts_as_members((*get_args(value), origin), member)
    if is_alias(value):
        return [member._replace(value=value.__value__)]
    if isinstance(text := getattr(value, "__forward_arg__", None), str):
        return [member._replace(value=text)]
    if isinstance(value, str):
        return [member._replace(value=resolve_text(value, member.namespace))]
    return []


def _parts_as_members(parts: Iterable[Any], whole: Member) -> list[Member]:
    return [Member(part, whole.field, whole.namespace) for part in parts if not _is_plain(part)]


def _fields_of(cls: type, namespace: Namespace) -> Iterator[Member]:
    if is_model_class(cls):
        for name, info in cls.model_fields.items():
            if _is_plain(info.annotation) and not info.metadata:
                continue
            if any(map(is_skip_marker, info.metadata)):
                continue
            field = f"{cls.__name__}.{name}"
            yield Member(info.annotation, field, namespace)
            for item in info.metadata:
                yield Member(item, field, namespace, is_metadata=True)
    elif dataclasses.is_dataclass(cls) or is_record(cls):
        for declared in declared_fields(cls, namespace, is_output=False):
            yield Member(declared.annotation, f"{cls.__name__}.{declared.name}", declared.namespace)


def find_injected(annotation: Any) -> Member | None:
    """The first `Injected` within a parameter's type, where nothing keeps the model from setting it."""
    return next((member for member in members_of(annotation) if member.value is InjectedMarker), None)
