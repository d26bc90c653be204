"""Operations on constants, refused before they could take long, fill memory or depend on the project's code."""

import ast
import datetime
import decimal
import enum
import json
import operator
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any, NamedTuple

from schemagen._util.limits import MAX_CONSTANT_SIZE

OWN_METHODS_ATTRIBUTE = "__schemagen_has_methods__"
"""`remake_class` sets it where the original's methods may shape its instances, as `__str__` does."""
MAX_INTEGER_BITS = 4096
MAX_INDENT = 8

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}
_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("r"): repr, ord("s"): str, ord("a"): ascii}
_METHODS: dict[type, str] = {
    str: "capitalize join lower lstrip removeprefix removesuffix replace rstrip split splitlines strip title upper",
    dict: "copy get items keys values",
}
_SCALARS = (str, bytes, int, float, type(None), enum.Enum, PurePath, decimal.Decimal, re.Pattern)
_TIMES = (datetime.date, datetime.time, datetime.timedelta)
_SETS = (set, frozenset)
_CONTAINERS: tuple[type[Any], ...] = (list, tuple, dict, *_SETS, type({}.keys()), type({}.values()), type({}.items()))
_ORDER_FREE_FUNCTIONS = (sorted, set, frozenset, len, min, max)
_WIDE_FIELD = re.compile(r"\d{4}")


class NotConstantError(Exception):
    """The message completes "it ..."."""


class Arguments(NamedTuple):
    positional: list[Any]
    keywords: dict[str, Any]

    def pass_to(self, function: Callable[..., Any]) -> Any:
        return function(*self.positional, **self.keywords)

    def values(self) -> list[Any]:
        return [*self.positional, *self.keywords.values()]


def contents_of(value: Any) -> list[Any]:
    """The keys and items directly inside a container."""
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value) if isinstance(value, _CONTAINERS) else []


def size_of(value: Any) -> int:
    """The characters, digits and items in a value, counted no further than the limit."""
    size = 0
    pending = [value]
    while pending and size <= MAX_CONSTANT_SIZE:
        item = pending.pop()
        size += 1
        if isinstance(item, (str, bytes)):
            size += len(item)
        elif isinstance(item, int):
            size += item.bit_length() // 64 * 20
        elif isinstance(item, _CONTAINERS):
            pending += contents_of(item)
        elif isinstance(item, enum.Enum):
            pending.append(item.value)
    return size


def bounded(value: Any) -> Any:
    """The value itself, if it is within the limit of size."""
    if isinstance(value, int):
        _require_bits(value.bit_length())
    elif isinstance(value, decimal.Decimal):
        _require_bits(abs(value.adjusted()))
    else:
        require_room(size_of(value))
    return value


def require_room(size: int) -> None:
    if size > MAX_CONSTANT_SIZE:
        raise NotConstantError(f"is larger than the limit of {MAX_CONSTANT_SIZE:,} characters or items")


def _require_bits(bits: int) -> None:
    require_room(bits * MAX_CONSTANT_SIZE // MAX_INTEGER_BITS)


def require_plain(values: Iterable[Any], *, allow_sets: bool = False) -> None:
    """Refuse what would not read the same here as in the running program."""
    pending = list(values)
    while pending:
        item = pending.pop()
        if hasattr(type(item), OWN_METHODS_ATTRIBUTE) or not is_data(item):
            raise NotConstantError(f"depends on how a {type(item).__name__} object behaves")
        if isinstance(item, _SETS) and not allow_sets:
            raise NotConstantError("depends on the order of a set, which changes from run to run")
        pending += contents_of(item)


def is_data(value: Any) -> bool:
    """Whether a value is a scalar or a container, and so has no attributes to set."""
    return isinstance(value, (*_SCALARS, *_TIMES, *_CONTAINERS))


def operate(op: ast.AST, *operands: Any) -> Any:
    """The result of a unary or binary operator."""
    if type(op) not in _OPERATORS:
        raise NotConstantError("uses an operator that is not followed")
    require_plain(operands, allow_sets=True)
    left, right = operands[0], operands[-1]
    if isinstance(op, ast.Pow) and isinstance(left, int) and isinstance(right, int):
        _require_bits(right * left.bit_length())
    if isinstance(op, ast.LShift) and isinstance(right, int):
        _require_bits(right)
    for sequence, times in ((left, right), (right, left)):
        if isinstance(op, ast.Mult) and isinstance(times, int) and isinstance(sequence, str | bytes | list | tuple):
            require_room(times * size_of(sequence))
    return bounded(_OPERATORS[type(op)](*operands))


def format_field(value: Any, conversion: int, specification: str) -> str:
    """One field of an f-string."""
    require_plain([value])
    if _WIDE_FIELD.search(specification):
        raise NotConstantError("has a field that may be wider than the limit of 999 characters")
    return format(_CONVERSIONS[conversion](value) if conversion in _CONVERSIONS else value, specification)


def call_method(owner: Any, name: str, arguments: Arguments) -> Any:
    """The result of one of the listed methods of text and dicts."""
    if name not in _METHODS.get(type(owner), "").split():
        raise NotConstantError("calls a method")
    if name == "join":
        arguments = Arguments([items_of(*arguments.positional)], {})
        require_room(len(owner) * len(arguments.positional[0]))
    require_plain(arguments.values())
    if name == "replace":
        require_room(owner.count(arguments.positional[0]) * len(arguments.positional[1]))
    return bounded(arguments.pass_to(getattr(owner, name)))


def items_of(value: Any) -> list[Any]:
    """What iterating over a value gives."""
    if isinstance(value, _SETS) or not isinstance(value, (enum.EnumMeta, *_CONTAINERS)):
        require_plain([value])
    return list(value)


def call_function(function: Any, arguments: Arguments) -> Any:
    """The result of a listed function that works on values, such as `tuple` or `textwrap.dedent`."""
    positional: list[Any] = [list(item) if isinstance(item, enum.EnumMeta) else item for item in arguments.positional]
    options = () if function is dict else arguments.keywords.values()
    require_plain([*positional, *options], allow_sets=function in _ORDER_FREE_FUNCTIONS)
    # `json.dumps` repeats these for every item, and one flag of `re.compile` prints.
    indent, separators = arguments.keywords.get("indent"), arguments.keywords.get("separators")
    if function is json.dumps and (indent not in (None, *range(MAX_INDENT + 1)) or size_of(separators) > MAX_INDENT):
        raise NotConstantError(f"pads its items with more than {MAX_INDENT} characters")
    if function is re.compile and any(flags & re.DEBUG for flags in arguments.values() if isinstance(flags, int)):
        raise NotConstantError("would print its pattern")
    with warnings.catch_warnings(action="ignore"):  # The author hears them from the real call.
        return bounded(function(*positional, **arguments.keywords))
