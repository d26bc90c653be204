"""Python values as the JSON that a model would write for them."""

import dataclasses
import enum
import json
import math
from collections.abc import Mapping, Set
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, RootModel
from pydantic_core import to_jsonable_python

from schemagen.limits import MAX_TYPE_DEPTH


def is_named_tuple(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")


def to_json_data(value: Any, *, tuples_as_objects: bool = True) -> Any:
    """The same data on every run: sets are sorted.

    Raises:
        ValueError: The value has no JSON form, as with `object()` or infinity.
    """

    def convert(item: Any, depth: int) -> Any:
        if _is_json_already(item):
            return item
        if depth > MAX_TYPE_DEPTH or (isinstance(item, float) and not math.isfinite(item)):
            raise ValueError("no JSON form")
        if isinstance(item, enum.Enum | RootModel):
            return convert(item.value if isinstance(item, enum.Enum) else item.root, depth + 1)
        if (fields := _fields_of(item, tuples_as_objects)) is not None:
            return {_key(convert(key, depth + 1)): convert(inner, depth + 1) for key, inner in fields.items()}
        if isinstance(item, Set):
            return sorted((convert(inner, depth + 1) for inner in item), key=_order)
        if isinstance(item, list | tuple | range):
            return [convert(inner, depth + 1) for inner in item]
        if hasattr(item, "__next__") or hasattr(item, "get_secret_value"):
            raise ValueError("reading the value would use it up or give it away")
        return to_jsonable_python(item)

    return value if _is_json_already(value) else convert(value, 0)


def _is_json_already(value: Any) -> bool:
    return value is None or type(value) in (int, bool) or (type(value) is str and value.isascii())


def _key(key: Any) -> str:
    return key if isinstance(key, str) else json.dumps(key)


def _order(item: Any) -> tuple[float, str]:
    return item if type(item) in (int, float) else 0, json.dumps(item)


def _fields_of(value: Any, tuples_as_objects: bool) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        # A field that a factory filled, such as a time or an id, would differ from run to run.
        kept = [name for name, info in fields.items() if name in value.model_fields_set or not info.default_factory]
        return {(alias_keys(fields[name].validation_alias) or (name,))[0]: getattr(value, name) for name in kept}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    return value._asdict() if tuples_as_objects and is_named_tuple(type(value)) else None


def alias_keys(alias: Any) -> tuple[str, ...]:
    """The plain keys among a field's validation aliases. Paths into nested data have no property to export."""
    if not isinstance(alias, list | AliasChoices | AliasPath):
        return (alias,) if alias and isinstance(alias, str) else ()
    paths: Any = alias if isinstance(alias, list) else alias.convert_to_aliases()
    paths = paths if paths and isinstance(paths[0], list) else [paths]
    return tuple(path[0] for path in paths if len(path) == 1)
