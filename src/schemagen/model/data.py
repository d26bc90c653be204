"""Convert the model's values to JSON data and back, by their type annotations."""

import dataclasses
import enum
import os
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

_Convert = Callable[[Any], Any]


def to_data(value: Any, kind: Any) -> Any:
    """The JSON data of a value of the type `kind`."""
    return _converter(kind, loads=False)(value)


def from_data(data: Any, kind: Any) -> Any:
    """The value of the type `kind` that `to_data` gave this data for."""
    return _converter(kind, loads=True)(data)


def _unchanged(value: Any) -> Any:
    return value


@cache
def _converter(kind: Any, *, loads: bool) -> _Convert:
    """The function that turns a value of this type into data or, if it `loads`, data into a value."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, str, int, float, bool, NoneType) or origin is Literal:
        return _unchanged
    if origin in (Union, UnionType):
        return _union_converter(arguments, loads=loads)
    if origin in (dict, Mapping):
        member = _converter(arguments[1], loads=loads)
        return dict if member is _unchanged else lambda mapping: {key: member(value) for key, value in mapping.items()}
    if origin in (tuple, list, frozenset):
        item = _converter(arguments[0], loads=loads)
        to_list = sorted if origin is frozenset else list
        collect: _Convert = origin if loads else to_list
        return collect if item is _unchanged else lambda items: collect(map(item, items))
    if issubclass(kind, enum.Enum):
        return kind if loads else attrgetter("value")
    if issubclass(kind, os.PathLike):
        return lru_cache(maxsize=8192)(kind) if loads else os.fspath
    return _record_converter(kind, loads=loads)


def _union_converter(members: tuple[Any, ...], *, loads: bool) -> _Convert:
    """Convert a union of text or None with at most one other type."""
    others = {_converter(member, loads=loads) for member in members} - {_unchanged}
    if not others:
        return _unchanged
    (convert,) = others
    plain_types = tuple(member for member in members if member in (str, NoneType))
    return lambda value: value if type(value) in plain_types else convert(value)


def _record_converter(record: Any, *, loads: bool) -> _Convert:
    """Convert a dataclass or a NamedTuple to the list of its fields, less the last ones that have their default."""
    hints = get_type_hints(record)
    converters = enumerate(_converter(hint, loads=loads) for hint in hints.values())
    needed = [(index, convert) for index, convert in converters if convert is not _unchanged]
    if dataclasses.is_dataclass(record):
        defaults = [field.default for field in dataclasses.fields(record)]
    else:
        defaults = [record._field_defaults.get(name, dataclasses.MISSING) for name in hints]

    def converted(members: list[Any]) -> list[Any]:
        for index, convert in needed:
            if index < len(members):
                members[index] = convert(members[index])
        return members

    def to_list(value: Any) -> list[Any]:
        members = [getattr(value, name) for name in hints]
        while members and members[-1] == defaults[len(members) - 1]:
            members.pop()
        return converted(members)

    return (lambda data: record(*converted(list(data)))) if loads else to_list
