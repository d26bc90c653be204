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
from schemagen.json_schema.walk import transform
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
    origin = None if type(annotation) is type else get_origin(annotation)  # Most are classes, and asking is slow.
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
    return _container_schema(cls, ())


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
        case () if origin is list:
            return {"type": "array", "items": {}}
        case () if origin is dict:
            return {"type": "object", "additionalProperties": True}
        case (item,) if origin in _LISTS:
            return {"type": "array", "items": _schema_of(item)}
        case (item,) if origin in _SETS:
            return {"type": "array", "items": _schema_of(item), "uniqueItems": True}
        case (item, rest) if origin is tuple and rest is ...:
            return {"type": "array", "items": _schema_of(item)}
        case (_, *_) if origin is tuple:
            items = [_schema_of(item) for item in arguments]
            return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}
        case (key, value) if origin in _MAPS and key is str:
            return {"type": "object", "additionalProperties": _schema_of(value) or True}
    raise _NotInTableError


def _apply(item: Any, schema: Schema) -> None:
    """Add to a schema what one item of its `Annotated` says."""
    if isinstance(item, FieldOptions) and item.options.keys() == {"description"}:
        if not is_json_scalar(item.options["description"]):
            raise _NotInTableError
        schema.update(item.options)
        return
    attribute = _CONSTRAINT_ATTRIBUTES.get(_dotted_name(type(item)))
    if attribute is None:
        raise _NotInTableError
    others = [branch for branch in schema.get("anyOf", ()) if branch != _NULL]  # An optional value's own branch.
    _apply_constraint(attribute, getattr(item, attribute), others[0] if len(others) == 1 else schema)


def _apply_constraint(attribute: str, limit: Any, schema: Schema) -> None:
    keyword = constraint_keyword(attribute, schema)
    if keyword is None or keyword in schema or "format" in schema or "enum" in schema:
        raise _NotInTableError
    lowest, highest = (-1e300, 1e300) if schema["type"] in ("number", "integer") else (0, 2**32)
    if type(limit) not in ((int, float) if schema["type"] == "number" else (int,)) or not lowest <= limit < highest:
        raise _NotInTableError
    schema[keyword] = limit


def _dotted_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"
