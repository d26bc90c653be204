"""Python values as the JSON that a model would write for them."""

import dataclasses
import enum
import json
import math
from collections.abc import Mapping, Set
from typing import TYPE_CHECKING, Any, NamedTuple

from schemagen._util.limits import MAX_TYPE_DEPTH
from schemagen.annotations.pydantic_objects import is_model_class, is_root_model, is_skip_marker
from schemagen.credentials.data import holds_credential
from schemagen.credentials.names import Secrecy

if TYPE_CHECKING:
    from pydantic import BaseModel


def is_named_tuple(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")


def is_json_scalar(value: Any) -> bool:
    """Whether JSON holds a value just as it is. It has no infinity, and no half of a surrogate pair."""
    if type(value) is str:
        return value.isascii() or not any("\ud800" <= character <= "\udfff" for character in value)
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) in (int, bool)


def to_json_data(value: Any) -> Any:
    """A value as JSON data, which is the same on every run: sets are sorted.

    Raises:
        ValueError: The value has no JSON form, as with `object()` or infinity.
    """
    return _USUAL_CONVERTER.convert(value, depth=0)


def default_to_json_data(default: Any, *, tuples_as_objects: bool = True) -> Any:
    """As `to_json_data`, but it also raises `ValueError` where an object's alias would disguise a credential."""
    if is_json_scalar(default):
        return default
    data = _Converter(tuples_as_objects=tuples_as_objects).convert(default, depth=0)
    if isinstance(data, dict | list):
        by_field_name = _Converter(by_alias=False).convert(default, depth=0)
        if by_field_name != data and holds_credential(by_field_name, Secrecy.NONE, {}):
            raise ValueError("the value holds a credential")
    return data


class _Converter(NamedTuple):
    tuples_as_objects: bool = True
    """Whether a NamedTuple becomes an object, as it does everywhere but inside a pydantic model."""
    by_alias: bool = True

    def convert(self, value: Any, depth: int) -> Any:
        if value is None or type(value) in (int, bool):
            return value
        if type(value) is str:
            value.encode()  # A lone surrogate raises here.
            return value
        if depth > MAX_TYPE_DEPTH or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError("the value has no JSON form")
        if type(value) is float:
            return value
        if isinstance(value, enum.Enum):
            return self.convert(value.value, depth + 1)
        if type(value) is dict:
            return self._convert_members(value, depth + 1)
        if is_root_model(value):
            return self.convert(value.root, depth + 1)
        return self._convert_compound(value, depth + 1)

    def _convert_compound(self, value: Any, depth: int) -> Any:
        members = self._members_of(value)
        if members is not None:
            return self._convert_members(members, depth)
        if isinstance(value, Set):
            return sorted((self.convert(item, depth) for item in value), key=_order)
        if isinstance(value, list | tuple | range):
            return [self.convert(item, depth) for item in value]
        if hasattr(value, "__next__") or hasattr(value, "get_secret_value"):
            raise ValueError("reading the value would use it up or give it away")
        from pydantic_core import to_jsonable_python

        return to_jsonable_python(value)

    def _convert_members(self, members: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        return {_as_key(self.convert(key, depth)): self.convert(item, depth) for key, item in members.items()}

    def _members_of(self, value: Any) -> Mapping[Any, Any] | None:
        """The members of a value that becomes a JSON object; None for any other."""
        if isinstance(value, Mapping):
            return value
        if is_model_class(type(value)):
            return self._fields_of_model(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
        if self.tuples_as_objects and is_named_tuple(type(value)):
            return dict(value._asdict())
        return None

    def _fields_of_model(self, model: "BaseModel") -> dict[str, Any]:
        members = {}
        for name, info in type(model).model_fields.items():
            # A field that a factory filled, such as a time or an id, would differ from run to run.
            is_generated = info.default_factory is not None and name not in model.model_fields_set
            if is_generated or any(map(is_skip_marker, info.metadata)):
                continue
            key = name
            if self.by_alias and (aliases := alias_keys(info.validation_alias)):
                key = aliases[0]
            members[key] = getattr(model, name)
        return members


_USUAL_CONVERTER = _Converter()


def _as_key(key: Any) -> str:
    if isinstance(key, str):
        return key
    return json.dumps(key)


def _order(item: Any) -> tuple[float, str]:
    """Numbers sort by value, and anything else by its JSON text."""
    if type(item) in (int, float):
        return item, json.dumps(item)
    return 0, json.dumps(item)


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
    paths = alias
    if not isinstance(alias[0], list):
        paths = [alias]
    return tuple(path[0] for path in paths if len(path) == 1)
