"""Python values as the JSON that a model would write for them."""

import dataclasses
import enum
import json
import math
from collections.abc import Mapping, Set
from functools import partial
from typing import Any

from schemagen._util.limits import MAX_TYPE_DEPTH
from schemagen.annotations.forms import is_model_class, is_skip_marker, loaded
from schemagen.credentials.data import masked_member
from schemagen.credentials.text import MASK

FIELD_HOLDERS = frozenset({"typed-dict", "model-fields", "dataclass-args"})


def is_named_tuple(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")


def is_json_scalar(value: Any) -> bool:
    """Whether JSON holds a value just as it is. It has no infinity, and no half of a surrogate pair."""
    if type(value) is str:
        return value.isascii() or not any("\ud800" <= character <= "\udfff" for character in value)
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) in (int, bool)


def to_json_data(value: Any, *, tuples_as_objects: bool = True, depth: int = 0) -> Any:
    """A value as JSON data, which is the same on every run: sets are sorted.

    A secret type, or a credential that would lose its telling name, becomes a mask. Inside a pydantic model a
    NamedTuple is an array, and so not one of the `tuples_as_objects`.

    Raises:
        ValueError: The value has no JSON form, as with `object()` or infinity.
    """
    if is_json_scalar(value):
        return value
    if depth > MAX_TYPE_DEPTH or (isinstance(value, float) and not math.isfinite(value)) or type(value) is str:
        raise ValueError("the value has no JSON form")
    convert = partial(to_json_data, depth=depth + 1, tuples_as_objects=tuples_as_objects)
    if isinstance(value, enum.Enum):
        return convert(value.value)
    if isinstance(value, loaded("pydantic.root_model", "RootModel")):
        return convert(value.root)
    if is_named_tuple(type(value)) and not tuples_as_objects:
        return [masked_member(name, convert(item)) for name, item in value._asdict().items()]
    if (members := _members_of(value)) is not None:
        return {_as_key(convert(key)): convert(item) for key, item in members.items()}
    if isinstance(value, Set):
        return sorted(map(convert, value), key=_order)
    if isinstance(value, list | tuple | range):
        return list(map(convert, value))
    if hasattr(value, "get_secret_value"):
        return MASK if value.get_secret_value() else ""
    if hasattr(value, "__next__"):
        raise ValueError("reading the value would use it up")
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)


def _members_of(value: Any) -> Mapping[Any, Any] | None:
    """The members of a value that becomes a JSON object; None for any other."""
    if isinstance(value, Mapping):
        return value
    if is_model_class(type(value)):
        return _fields_of_model(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    return dict(value._asdict()) if is_named_tuple(type(value)) else None


def _fields_of_model(model: Any) -> dict[str, Any]:
    members = {}
    for name, info in type(model).model_fields.items():
        # A field that a factory filled, such as a time or an id, would differ from run to run.
        is_generated = info.default_factory is not None and name not in model.model_fields_set
        if is_generated or any(map(is_skip_marker, info.metadata)):
            continue
        key = next(iter(alias_keys(info.validation_alias)), name)
        members[key] = getattr(model, name) if key == name else masked_member(name, getattr(model, name))
    return members


def _as_key(key: Any) -> str:
    return key if isinstance(key, str) else json.dumps(key)


def _order(item: Any) -> tuple[float, str]:
    """Numbers sort by value, and anything else by its JSON text."""
    return item if type(item) in (int, float) else 0, json.dumps(item)


def alias_keys(alias: Any) -> tuple[str, ...]:
    """The plain keys among a field's validation aliases. Paths into nested data have no property to export.

    `alias` is text, an `AliasPath`, an `AliasChoices`, or the lists that pydantic makes of those two.
    """
    if not alias:
        return ()
    if isinstance(alias, str):
        return (alias,)
    if hasattr(alias, "convert_to_aliases"):
        alias = alias.convert_to_aliases()
    if not isinstance(alias, list):
        return ()
    paths = alias if isinstance(alias[0], list) else [alias]
    return tuple(path[0] for path in paths if len(path) == 1)


def fields_of(node: Mapping[str, Any]) -> dict[str, Any]:
    """The core schemas of a class's fields, by name, under whatever validators wrap them."""
    while "schema" in node and node["type"] not in FIELD_HOLDERS:
        node = node["schema"]
    fields = node["fields"] if node["type"] in FIELD_HOLDERS else {}
    return fields if isinstance(fields, dict) else {field["name"]: field for field in fields}
