"""Operations on constants, refused before they could take long, fill memory or depend on the project's code."""

import ast
import datetime
import decimal
import enum
import operator
import re
import string
import warnings
from collections.abc import Callable, ItemsView, Iterable, KeysView, ValuesView
from pathlib import PurePath
from typing import Any, NamedTuple

from schemagen._util.limits import MAX_CONSTANT_SIZE

OWN_METHODS_ATTRIBUTE = "__schemagen_has_methods__"
"""`remake_class` sets it where the original's methods shape its instances. Those are then neither made nor shown."""
MAX_INTEGER_BITS = 4096
MAX_FIELD_WIDTH = 999
MAX_INDENT = 8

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
    ast.BitAnd: operator.and_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, container: item in container,
    ast.NotIn: lambda item, container: item not in container,
}
_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("r"): repr, ord("s"): str, ord("a"): ascii}
_TEXT_METHODS = frozenset(
    "capitalize endswith format join lower lstrip removeprefix removesuffix replace rstrip split splitlines "
    "startswith strip title upper".split()
)
_DICT_METHODS = frozenset({"copy", "get", "items", "keys", "values"})
_SCALARS = (
    *(str, bytes, int, float, type(None)),
    *(datetime.date, datetime.time, datetime.timedelta, decimal.Decimal, PurePath, enum.Enum, re.Pattern),
)
_SETS = (set, frozenset)
_COLLECTIONS = (list, tuple, dict, *_SETS)
_CONTAINERS = (*_COLLECTIONS, KeysView, ValuesView, ItemsView)
_LAZY_SEQUENCES = (range, KeysView, ValuesView, ItemsView, enum.EnumMeta)
_ORDER_FREE_FUNCTIONS = (sorted, set, frozenset, len, min, max, bool)
_ITERATING_FUNCTIONS = (list, tuple, sum, *_ORDER_FREE_FUNCTIONS)
_SIZED = (bytes, range, int, enum.Enum, *_CONTAINERS)
_WIDE_NUMBER = re.compile(r"\d{4}")
# A field's width follows its `%`, or the bracket that closes its key.
_WIDE_PERCENT_FIELD = re.compile(r"[%)][-#+ ]*+(?:\d*+\.)?(?:\*|\d{4,}+[.a-zA-Z%])")
_SET_ORDER = "depends on the order of a set, which changes from run to run"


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
    if isinstance(value, _CONTAINERS):
        return list(value)
    return []


def size_of(value: Any) -> int:
    """The characters, digits and items in a value, counted no further than the limit."""
    if isinstance(value, str):
        return 1 + len(value)
    if not isinstance(value, _SIZED):
        return 1
    size = 0
    pending = [value]
    while pending and size <= MAX_CONSTANT_SIZE:
        item = pending.pop()
        size += 1
        if isinstance(item, str | bytes | range):
            size += len(item)
        elif isinstance(item, int):
            size += item.bit_length() // 64 * 20
        elif isinstance(item, enum.Enum):
            pending.append(item.value)
        else:
            pending += contents_of(item)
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
        if hasattr(type(item), OWN_METHODS_ATTRIBUTE) or not isinstance(item, (*_SCALARS, *_COLLECTIONS)):
            raise NotConstantError(f"depends on how a {type(item).__name__} object behaves")
        if isinstance(item, _SETS) and not allow_sets:
            raise NotConstantError(_SET_ORDER)
        pending += contents_of(item)


def is_data(value: Any) -> bool:
    """Whether a value is a scalar or a container, and so has no attributes to set."""
    return isinstance(value, (*_SCALARS, *_COLLECTIONS, *_LAZY_SEQUENCES))


def is_true(value: Any) -> bool:
    require_plain([value], allow_sets=True)
    return bool(value)


def operate(op: ast.AST, *operands: Any) -> Any:
    """The result of a unary or binary operator."""
    if type(op) not in _OPERATORS:
        raise NotConstantError("uses an operator that is not followed")
    left, right = operands[0], operands[-1]
    is_formatting = isinstance(op, ast.Mod) and isinstance(left, str | bytes)
    require_plain(operands, allow_sets=not is_formatting)
    if is_formatting:
        _require_narrow_fields(_WIDE_PERCENT_FIELD, str(left))
        _require_room_for_fields(str(left), fields=str(left).count("%"), values=right)
    elif isinstance(op, ast.Mult):
        _require_room_for_repeats(left, right)
        _require_room_for_repeats(right, left)
    elif isinstance(op, ast.Pow) and isinstance(left, int) and isinstance(right, int):
        _require_bits(right * left.bit_length())
    elif isinstance(op, ast.LShift) and isinstance(right, int):
        _require_bits(right)
    return bounded(_OPERATORS[type(op)](*operands))


def _require_room_for_repeats(sequence: Any, times: Any) -> None:
    if isinstance(times, int) and isinstance(sequence, str | bytes | list | tuple):
        require_room(times * size_of(sequence))


def compare(op: ast.cmpop, left: Any, right: Any) -> Any:
    if isinstance(op, ast.Is | ast.IsNot):
        if not any(side is None or isinstance(side, bool | enum.Enum) for side in (left, right)):
            raise NotConstantError("depends on which equal values are one object")
    else:
        require_plain([left, right], allow_sets=True)
    return _COMPARISONS[type(op)](left, right)


def format_field(value: Any, conversion: int, specification: str) -> str:
    """One field of an f-string."""
    require_plain([value])
    _require_narrow_fields(_WIDE_NUMBER, specification)
    if conversion in _CONVERSIONS:
        value = _CONVERSIONS[conversion](value)
    return format(value, specification)


def _require_narrow_fields(wide_field: re.Pattern[str], template: str) -> None:
    if wide_field.search(template):
        raise NotConstantError(f"has a field that may be wider than the limit of {MAX_FIELD_WIDTH} characters")


def _require_room_for_fields(template: str, *, fields: int, values: Any) -> None:
    require_room(len(template) + fields * (size_of(values) + MAX_FIELD_WIDTH))


def _require_plain_template(template: str, arguments: Arguments) -> None:
    """A field of `str.format` can read attributes, and through them reach anything in the process."""
    fields = 0
    for _, name, specification, _ in string.Formatter().parse(template):
        if name is None:
            continue
        if "." in name or "[" in name:
            raise NotConstantError("reads an attribute in a format string")
        if "{" in (specification or ""):
            raise NotConstantError("computes the width of a field")
        _require_narrow_fields(_WIDE_NUMBER, specification or "")
        fields += 1
    _require_room_for_fields(template, fields=fields, values=arguments.values())


def call_method(owner: Any, name: str, arguments: Arguments) -> Any:
    """The result of one of the listed methods of text, dicts and lists."""
    if (type(owner) is dict and name in _DICT_METHODS) or (type(owner) in (list, set) and name == "copy"):
        return arguments.pass_to(getattr(owner, name))
    if type(owner) is not str or name not in _TEXT_METHODS:
        raise NotConstantError("calls a method")
    if name == "join":
        arguments = Arguments([items_of(item) for item in arguments.positional], arguments.keywords)
        require_room(len(owner) * len(arguments.positional[0]))
    require_plain(arguments.values())
    if name == "format":
        _require_plain_template(owner, arguments)
    elif name == "replace":
        old, new = arguments.positional[:2]
        require_room((owner.count(old) + 1) * len(new))
    return bounded(arguments.pass_to(getattr(owner, name)))


def items_of(value: Any) -> list[Any]:
    """What iterating over a value gives."""
    if isinstance(value, _SETS):
        raise NotConstantError(_SET_ORDER)
    if not isinstance(value, (str, list, tuple, dict, *_LAZY_SEQUENCES)) or hasattr(type(value), OWN_METHODS_ATTRIBUTE):
        raise NotConstantError(f"iterates over a {type(value).__name__} object")
    return list(value)


def call_builtin(function: Any, arguments: Arguments) -> Any:
    """The result of a listed function that works on values, such as `sorted` or `json.dumps`."""
    if function in _ITERATING_FUNCTIONS or function is dict:
        arguments = Arguments([_listed(item) for item in arguments.positional], arguments.keywords)
    if function is not dict:
        require_plain(arguments.values(), allow_sets=function in _ORDER_FREE_FUNCTIONS)
    elif any(isinstance(item, _SETS) for item in arguments.positional):
        raise NotConstantError(_SET_ORDER)
    if function is sum and len(arguments.values()) > 1:
        raise NotConstantError("joins sequences with sum")
    if function is not dict:
        _require_short_padding(arguments.keywords)
    return bounded(arguments.pass_to(function))


def compile_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    if flags & re.DEBUG:
        raise NotConstantError("would print its pattern")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The author hears them from the real call.
        return re.compile(pattern, flags)


def _listed(value: Any) -> Any:
    if isinstance(value, _LAZY_SEQUENCES):
        return items_of(value)
    return value


def _require_short_padding(keywords: dict[str, Any]) -> None:
    """`json.dumps` repeats its indent and separators for every item."""
    indent = keywords.get("indent")
    if isinstance(indent, str):
        indent = len(indent)
    if (indent or 0) > MAX_INDENT or size_of(keywords.get("separators")) > 2 * MAX_INDENT:
        raise NotConstantError(f"pads its items with more than {MAX_INDENT} characters")
