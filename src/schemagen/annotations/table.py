"""The schemas of the common types that name no class of the user's, found without pydantic.

This is a shortcut, not a second opinion: whatever is not here goes to pydantic, and a property test holds each schema
that is here equal to the one that pydantic gives.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from schemagen.annotations.fields import FieldOptions
from schemagen.annotations.forms import UNIONS
from schemagen.annotations.values import is_json_scalar
from schemagen.json_schema.canonical import constraint_keyword, in_order, tidy
from schemagen.json_schema.walk import copy_data, transform
from schemagen.model import Schema

_NULL = {"type": "null"}
_SCALARS: dict[Any, Schema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    type(None): _NULL,
    Any: {},
    object: {},
}
# By dotted name, so that these modules need not be imported.
_FORMATS = {"datetime.date": "date", "uuid.UUID": "uuid", "pathlib.Path": "path", "pathlib._local.Path": "path"}
_LISTS = (list, Sequence)
_SETS = (set, frozenset)
_MAPS = (dict, Mapping)

_CONSTRAINT_ATTRIBUTES = {
    "annotated_types.Ge": "ge",
    "annotated_types.Gt": "gt",
    "annotated_types.Le": "le",
    "annotated_types.Lt": "lt",
    "annotated_types.MultipleOf": "multiple_of",
    "annotated_types.MinLen": "min_length",
    "annotated_types.MaxLen": "max_length",
}
_CONSTRAINT_GROUPS = ("annotated_types.Interval", "annotated_types.Len")


class TypeSchemas(NamedTuple):
    """The schemas of some parameters' types, by name. Only pydantic has more to say than `schemas`."""

    schemas: Mapping[str, Schema]
    definitions: Mapping[str, Schema] = {}
    classes: Mapping[type, Mapping[str, str]] = {}
    """The classes met, each with its fields' exported keys."""
    aliases: Mapping[str, Collection[str]] = {}
    """For each name of a field that has several, all of them."""
    unsupported: Mapping[str, str] = {}
    """Why a parameter has no schema."""
    injected_fields: Mapping[str, str] = {}
    """The field within a parameter that is marked `Injected`."""


class _NotInTableError(Exception):
    """Some part of the annotation is left to pydantic."""


def table_schema(annotation: Any) -> Schema | None:
    """The schema of a normalised annotation, for arguments and results alike; None if it takes pydantic."""
    try:
        return _schema_of(annotation)
    except _NotInTableError:
        return None


def _schema_of(annotation: Any) -> Schema:
    if type(annotation) is type:  # Most are, and `get_origin` is slow.
        return _class_schema(annotation)
    origin = get_origin(annotation)
    if origin is None:
        return _class_schema(annotation)
    arguments = get_args(annotation)
    if origin is Literal:
        return _literal_schema(arguments)
    if origin in UNIONS:
        return _union_schema([_schema_of(member) for member in arguments])
    if origin is Annotated:
        schema = _schema_of(arguments[0])
        for item in arguments[1:]:
            _apply(item, schema)
        return transform(schema, in_order)
    return in_order(_container_schema(origin, arguments))


def _class_schema(cls: Any) -> Schema:
    if not isinstance(cls, type):
        raise _NotInTableError
    if cls in _SCALARS:
        return _SCALARS[cls].copy()
    if text_format := _FORMATS.get(_dotted_name(cls)):
        return {"type": "string", "format": text_format}
    return in_order(_container_schema(cls, ()))


def _literal_schema(values: tuple[Any, ...]) -> Schema:
    types = set(map(type, values))
    if float in types or not all(map(is_json_scalar, values)):
        raise _NotInTableError
    return {"type": "string", "enum": list(values)} if types <= {str} else _canonical({"enum": list(values)})


def _union_schema(branches: list[Schema]) -> Schema:
    first, *others = branches
    is_plain_optional = others == [_NULL] and first != _NULL and "type" in first and "description" not in first
    return {"anyOf": branches} if is_plain_optional else _canonical({"anyOf": branches})


def _canonical(schema: Schema) -> Schema:
    return transform(tidy(schema), in_order)


def _container_schema(origin: Any, arguments: tuple[Any, ...]) -> Schema:
    match arguments:
        case () if origin in (list, *_SETS):
            return _container_schema(origin, (Any,))
        case () if origin is dict:
            return _container_schema(origin, (str, Any))
        case (item,) if origin in _LISTS:
            return {"type": "array", "items": _schema_of(item)}
        case (item,) if origin in _SETS:
            return {"type": "array", "items": _schema_of(item), "uniqueItems": True}
        case (key, value) if origin in _MAPS and key is str:
            return {"type": "object", "additionalProperties": _schema_of(value) or True}
        case (item, rest) if origin is tuple and rest is ...:
            return {"type": "array", "items": _schema_of(item)}
        case (_, *_) if origin is tuple:
            items = [_schema_of(item) for item in arguments]
            return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}
    raise _NotInTableError


def _apply(item: Any, schema: Schema) -> None:
    """Add to a schema what one item of its `Annotated` says."""
    name = _dotted_name(type(item))
    if isinstance(item, FieldOptions):
        _apply_options(item.options, schema)
    elif name in _CONSTRAINT_GROUPS:
        for member in item:
            _apply(member, schema)
    elif attribute := _CONSTRAINT_ATTRIBUTES.get(name):
        _apply_constraint(attribute, getattr(item, attribute), _without_null(schema))
    else:
        raise _NotInTableError


def _apply_options(options: dict[str, Any], schema: Schema) -> None:
    if not options.keys() <= {"description", "examples"} or not _is_json(options):
        raise _NotInTableError
    schema.update(copy_data(options))


def _without_null(schema: Schema) -> Schema:
    """The branch of an optional value that its constraints belong to."""
    others: list[Schema] = [branch for branch in schema.get("anyOf", ()) if branch != _NULL]
    return others[0] if len(others) == 1 else schema


def _apply_constraint(attribute: str, limit: Any, schema: Schema) -> None:
    keyword = constraint_keyword(attribute, schema)
    if keyword is None or keyword in schema or "format" in schema or "enum" in schema:
        raise _NotInTableError
    if schema["type"] == "number":
        is_usual = type(limit) in (int, float) and abs(limit) < 1e300
    elif schema["type"] == "integer":
        is_usual = type(limit) is int
    else:
        is_usual = type(limit) is int and 0 <= limit < 2**32
    if not is_usual:
        raise _NotInTableError
    schema[keyword] = limit


def _is_json(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and is_json_scalar(key) and _is_json(item) for key, item in value.items())
    if type(value) is list:
        return all(map(_is_json, value))
    return is_json_scalar(value)


def _dotted_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"
