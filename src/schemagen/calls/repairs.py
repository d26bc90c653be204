"""Give pydantic a value in the form that it wants, where it has refused another form of the same JSON value."""

import enum
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

_REFUSALS_OF_FORM = ("int_type", "enum", "literal_error", "union_tag_invalid")


def repair(data: dict[str, Any], error: ValidationError, members: Sequence[enum.Enum] = ()) -> bool:
    """Turn 3.0 into 3, and a value into its member, only at the places refused. Returns whether any changed."""
    changed = False
    for fault, holder, step in _refused_places(data, error):
        keys = [step] if fault["loc"][-1] != "[key]" else []
        if fault["type"] == "union_tag_invalid" and isinstance(holder[step], dict):
            holder = holder[step]
            keys = [key for key in holder if repr(key) in fault["msg"].partition(" found using ")[2]]
        for key in keys:
            wanted = _wanted_form(holder[key], [member for member in members if repr(member) in fault["msg"]])
            changed |= wanted is not holder[key]
            holder[key] = wanted
    return changed


def repair_keys(data: dict[str, Any], error: ValidationError, members: Sequence[enum.Enum]) -> bool:
    """The same for a map's keys, which JSON can only write as text."""
    changed = False
    for fault, holder, key in _refused_places(data, error):
        if fault["loc"][-2:] == (key, "[key]") and isinstance(key, str):
            wanted = _wanted_form(int(key) if key.removeprefix("-").isdecimal() else key, members)
            changed |= wanted is not key
            holder[wanted] = holder.pop(key)
    return changed


def _refused_places(data: dict[str, Any], error: ValidationError) -> Iterator[tuple[ErrorDetails, Any, Any]]:
    for fault in error.errors(include_url=False, include_context=False, include_input=False):
        if fault["type"] in _REFUSALS_OF_FORM and (path := path_in(data, fault["loc"])):
            holder: Any = data
            for step in path[:-1]:
                holder = holder[step]
            yield fault, holder, path[-1]


def _wanted_form(value: Any, members: Sequence[enum.Enum]) -> Any:
    if type(value) is float and value.is_integer():
        return int(value)
    return next((member for member in members if member.value == value and not isinstance(value, enum.Enum)), value)


def path_in(data: Any, location: Iterable[str | int]) -> tuple[str | int, ...]:
    """The steps of pydantic's location that are in the data. The others name union branches and validators."""
    path = []
    for step in location:
        if (isinstance(data, dict) and step in data) or (
            isinstance(data, list) and type(step) is int and step < len(data)
        ):
            path.append(step)
            data = data[step]  # type: ignore[index]
    return tuple(path)
