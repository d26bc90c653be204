"""What a tool returned, as JSON data."""

import math
from collections.abc import Mapping, Sequence, Set, ValuesView
from pathlib import PurePath
from typing import Any

from pydantic_core import PydanticSerializationError, SchemaSerializer, core_schema, from_json, to_json

from schemagen.media import Media, encodable

_ANY_VALUE = SchemaSerializer(core_schema.any_schema())


def json_data(value: Any) -> Any:
    """Convert a value to JSON data. Bytes become text if all are UTF-8, else Base64. NaN and infinity become null.

    Raises:
        ValueError: The value has no JSON form.
    """
    if is_json_scalar(value):
        return value
    return from_json(json_bytes(value), allow_inf_nan=False)


def is_json_scalar(value: Any) -> bool:
    """Whether a value can go into JSON as it is."""
    kind = type(value)
    if kind is str:
        return bool(value.isascii())
    if kind is int:
        return bool(value.bit_length() < 64)
    if kind is float:
        return math.isfinite(value)
    return value is None or kind is bool


def json_bytes(value: Any) -> bytes:
    """Convert a value to compact JSON text in UTF-8. Raises `ValueError`."""
    try:
        return to_json(value, inf_nan_mode="null", fallback=_plain)
    except (PydanticSerializationError, UnicodeError):
        # A model encodes its own bytes as UTF-8 whatever it is asked, so it is taken apart first.
        parts = _with_encodable_text(_ANY_VALUE.to_python(value, by_alias=True, fallback=_plain))
    try:
        return to_json(parts, inf_nan_mode="null")
    except PydanticSerializationError:
        return to_json(parts, inf_nan_mode="null", bytes_mode="base64")


def _with_encodable_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {_encodable_leaf(key): _with_encodable_text(member) for key, member in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_with_encodable_text(item) for item in value]
    return _encodable_leaf(value)


def _encodable_leaf(value: Any) -> Any:
    if isinstance(value, PurePath):
        return encodable(str(value))
    if isinstance(value, str):
        return encodable(value)
    return value


def _plain(value: Any) -> Any:
    """Convert what pydantic does not know. Other packages' types are known by name, so that none is imported."""
    if isinstance(value, Media):
        return {"media_type": value.media_type, "name": value.name}
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set | ValuesView):
        return list(value)
    raise ValueError(f"a {type(value).__name__} object has no JSON form")
