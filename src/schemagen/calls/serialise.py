"""What a tool returned, as JSON data."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from functools import cache
from pathlib import PurePath
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError, from_json, to_json


def json_data(value: Any) -> Any:
    """Bytes become text if they are all UTF-8, else Base64; NaN and infinity become null.

    Raises:
        ValueError: The value has no JSON form.
    """
    kind = type(value)
    if value is None or kind is bool or (kind is str and value.isascii()):
        return value
    if (kind is int and value.bit_length() < 64) or (kind is float and math.isfinite(value)):
        return value
    try:
        return from_json(to_json(value, inf_nan_mode="null", fallback=_plain), allow_inf_nan=False)
    except PydanticSerializationError:
        if isinstance(value, Iterator):
            raise  # It is partly used up, so a second try would return less than the tool did.
    # A model encodes its own bytes as UTF-8 whatever it is asked, so take it apart first.
    plain = _any_value().dump_python(value, by_alias=True, fallback=_plain)
    if _holds_iterator(plain):
        raise ValueError("a result that holds an iterator cannot be serialised twice")
    return from_json(to_json(plain, inf_nan_mode="null", bytes_mode="base64"))


def _plain(value: Any) -> Any:
    """What pydantic serialises only when it is told the type."""
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set | ValuesView):
        return list(value)
    raise ValueError(f"a {type(value).__name__} object has no JSON form")


@cache
def _any_value() -> TypeAdapter[Any]:
    return TypeAdapter(Any)


def _holds_iterator(value: Any) -> bool:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return isinstance(value, Iterator) or any(map(_holds_iterator, members))
