"""Convert the model's values to JSON data and back, by their type annotations."""

import dataclasses
import enum
import os
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

_Value = TypeVar("_Value")


class _Conversion(NamedTuple):
    to_data: Callable[[Any], Any]
    from_data: Callable[[Any], Any]


def to_data(value: Any, kind: Any) -> Any:
    """The JSON data of a value of the type `kind`."""
    return _converter(kind).to_data(value)


def from_data(data: Any, kind: type[_Value]) -> _Value:
    """The value of the type `kind` that `to_data` gave this data for."""
    annotation: Any = kind
    value: _Value = _converter(annotation).from_data(data)
    return value


def _unchanged(value: Any) -> Any:
    return value


_PLAIN = _Conversion(_unchanged, _unchanged)


@cache
def _converter(kind: Any) -> _Conversion:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, str, int, float, bool, NoneType) or origin is Literal:
        return _PLAIN
    if origin in (Union, UnionType):
        return _union_converter(arguments)
    if origin in (dict, Mapping):
        return _mapping_converter(_converter(arguments[1]))
    if origin in (tuple, list, frozenset):
        return _collection_converter(origin, _converter(arguments[0]))
    if issubclass(kind, enum.Enum):
        return _Conversion(lambda member: member.value, kind)
    if issubclass(kind, os.PathLike):
        return _Conversion(os.fspath, lru_cache(maxsize=8192)(kind))
    return _record_converter(kind)


def _union_converter(members: tuple[Any, ...]) -> _Conversion:
    """Convert a union of text or None with at most one other type."""
    others = [_converter(member) for member in members if _converter(member) is not _PLAIN]
    if not others:
        return _PLAIN
    (other,) = others
    plain_types = tuple(member for member in members if member in (str, NoneType))

    def unless_plain(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def convert_member(value: Any) -> Any:
            return value if type(value) in plain_types else convert(value)

        return convert_member

    return _Conversion(unless_plain(other.to_data), unless_plain(other.from_data))


def _mapping_converter(member: _Conversion) -> _Conversion:
    if member is _PLAIN:
        return _Conversion(dict, _unchanged)
    return _Conversion(
        lambda mapping: {key: member.to_data(value) for key, value in mapping.items()},
        lambda data: {key: member.from_data(value) for key, value in data.items()},
    )


def _collection_converter(collection: Any, item: _Conversion) -> _Conversion:
    def items_to_data(items: Any) -> list[Any]:
        if collection is frozenset:
            items = sorted(items)
        return list(map(item.to_data, items))

    if item is _PLAIN:
        return _Conversion(items_to_data, collection)
    return _Conversion(items_to_data, lambda data: collection(map(item.from_data, data)))


def _record_converter(record: Any) -> _Conversion:
    """Convert a dataclass or a NamedTuple to the list of its fields, less the last ones that have their default."""
    hints = get_type_hints(record)
    converters = [(index, _converter(hint)) for index, hint in enumerate(hints.values())]
    converters = [(index, converter) for index, converter in converters if converter is not _PLAIN]
    defaults_by_name = _defaults_of(record)
    defaults = [defaults_by_name.get(name, dataclasses.MISSING) for name in hints]

    def record_to_data(value: Any) -> list[Any]:
        data = [getattr(value, name) for name in hints]
        while data and data[-1] == defaults[len(data) - 1]:
            data.pop()
        for index, converter in converters:
            if index < len(data):
                data[index] = converter.to_data(data[index])
        return data

    def record_from_data(data: list[Any]) -> Any:
        members = list(data)
        for index, converter in converters:
            if index < len(members):
                members[index] = converter.from_data(members[index])
        return record(*members)

    return _Conversion(record_to_data, record_from_data)


def _defaults_of(record: Any) -> Mapping[str, Any]:
    if dataclasses.is_dataclass(record):
        return {field.name: field.default for field in dataclasses.fields(record)}
    defaults: Mapping[str, Any] = record._field_defaults
    return defaults
