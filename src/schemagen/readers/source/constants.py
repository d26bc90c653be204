"""Operations on constants, refused before they could take long or fill memory."""

import ast
import datetime
import decimal
import enum
import operator
import re
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any

from schemagen.limits import MAX_CONSTANT_SIZE

OWN_METHODS_ATTRIBUTE = "__schemagen_has_methods__"
"""On a class made anew from source, if the original has methods that change how its instances are made or shown."""

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.BitOr: operator.or_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
}
_METHODS: dict[type, frozenset[str]] = {
    str: frozenset("capitalize format join lower lstrip replace rstrip split splitlines strip title upper".split()),
    dict: frozenset({"get", "items", "keys", "values"}),
}
_SCALARS = (
    str,
    bytes,
    int,
    float,
    type(None),
    datetime.date,
    datetime.time,
    datetime.timedelta,
    decimal.Decimal,
    PurePath,
)
_WIDE_FORMAT = re.compile(r"(?:%(?:\(\w*\))?[-#+ .]*|\{[^{}]*:[^{}\d]*)\d*(?:\d{4}|\*|\{)")
_FIELD_ACCESS = re.compile(r"\{\w*[.\[]")
_MAX_BITS = 4096


class NotConstantError(Exception):
    """The message completes "it ..."."""


def size_of(value: Any) -> int:
    """The characters and items in a value, counted no further than the limit."""
    size = 0
    pending = [value]
    while pending and size <= MAX_CONSTANT_SIZE:
        item = pending.pop()
        size += 1 + (len(item) if isinstance(item, str | bytes) else 0)
        if isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list | tuple | set | frozenset):
            pending += item
    return size


def bounded(value: Any) -> Any:
    require_room(value.bit_length() * MAX_CONSTANT_SIZE // _MAX_BITS if isinstance(value, int) else size_of(value))
    return value


def require_room(size: float) -> None:
    if size > MAX_CONSTANT_SIZE:
        raise NotConstantError(f"is larger than the limit of {MAX_CONSTANT_SIZE:,} characters or items")


def require_plain(values: Iterable[Any], *, sets: bool = False) -> None:
    """Refuse what would not read the same here as in the running program."""
    pending = list(values)
    while pending:
        item = pending.pop()
        if isinstance(item, set | frozenset) and not sets:
            raise NotConstantError("depends on the order of a set, which changes from run to run")
        if isinstance(item, list | tuple | set | frozenset | dict):
            pending += [*item, *item.values()] if isinstance(item, dict) else item
        elif hasattr(type(item), OWN_METHODS_ATTRIBUTE) or not isinstance(item, (*_SCALARS, enum.Enum)):
            raise NotConstantError(f"depends on how a {type(item).__name__} object behaves")


def operate(op: ast.AST, *operands: Any) -> Any:
    if type(op) not in _OPERATORS:
        raise NotConstantError("uses an operator that is not followed")
    left, right = operands[0], operands[-1]
    is_formatting = isinstance(op, ast.Mod) and isinstance(left, str | bytes)
    require_plain(operands, sets=not is_formatting)
    if is_formatting:
        require_room(_formatted_size(str(left), right))
    elif isinstance(op, ast.Mult) and isinstance(left, int) != isinstance(right, int):
        times, sequence = (left, right) if isinstance(left, int) else (right, left)
        require_room(times * size_of(sequence) if isinstance(sequence, str | bytes | list | tuple) else 0)
    elif isinstance(op, ast.Pow | ast.LShift) and isinstance(left, int) and isinstance(right, int):
        bits = right * left.bit_length() if isinstance(op, ast.Pow) else right
        require_room(bits * MAX_CONSTANT_SIZE // _MAX_BITS)
    return bounded(_OPERATORS[type(op)](*operands))


def format_field(value: Any, conversion: int, specification: str) -> str:
    """One field of an f-string."""
    require_plain([value])
    require_room(_formatted_size(f"{{:{specification}}}", value))
    converters: dict[int, Callable[[Any], str]] = {ord("r"): repr, ord("s"): str, ord("a"): ascii}
    return format(converters[conversion](value) if conversion in converters else value, specification)


def _formatted_size(template: str, values: Any) -> float:
    if _WIDE_FORMAT.search(template):
        return float("inf")
    return len(template) + (template.count("%") + template.count("{")) * size_of(values)


def call_method(owner: Any, name: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if name not in _METHODS.get(type(owner), ()):
        raise NotConstantError("calls a method")
    if isinstance(owner, dict):
        found = getattr(owner, name)(*arguments)
        return found if name == "get" else list(found)
    require_plain([*arguments, *keywords.values()])
    if name == "format":
        if _FIELD_ACCESS.search(owner):
            raise NotConstantError("reads an attribute in a format string")
        require_room(_formatted_size(owner, [arguments, keywords]))
    elif name == "join":
        require_room(len(owner) * len(arguments[0]))
    elif name == "replace":
        require_room((owner.count(arguments[0]) + 1) * len(arguments[1]))
    return bounded(getattr(owner, name)(*arguments, **keywords))


def items_of(value: Any) -> list[Any]:
    """What iterating over a value gives."""
    if isinstance(value, set | frozenset):
        raise NotConstantError("depends on the order of a set, which changes from run to run")
    if not isinstance(value, str | list | tuple | dict | enum.EnumMeta):
        raise NotConstantError(f"iterates over a {type(value).__name__} object")
    return list(value)


def call_builtin(function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if function is range:
        span = range(*arguments)
        require_room(len(span))
        return list(span)
    if function in (list, tuple, sorted, set, frozenset, len):
        arguments = [items_of(item) if isinstance(item, enum.EnumMeta) else item for item in arguments]
    if function is not dict:
        require_plain([*arguments, *keywords.values()], sets=function in (sorted, set, frozenset, len, min, max, bool))
    if function is sum and len(arguments) + len(keywords) > 1:
        raise NotConstantError("joins sequences with sum")
    if function is int and arguments and isinstance(arguments[0], decimal.Decimal):
        require_room(abs(arguments[0].adjusted()) * MAX_CONSTANT_SIZE // _MAX_BITS)
    require_room(size_of(arguments) * keywords["indent"] if isinstance(keywords.get("indent"), int) else 0)
    return bounded(function(*arguments, **keywords))
