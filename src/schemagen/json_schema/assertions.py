"""The keywords that judge a value by itself, without a subschema."""

import math
import operator
import re
from collections.abc import Hashable
from typing import Any, NamedTuple

from schemagen.json_schema.patterns import matches
from schemagen.json_schema.walk import is_number, json_type

# Each format takes the spellings that pydantic reads, but no bare number.
_DATE = r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"
_ZONE = r"(?:Z|[-+−](?:[01]\d|2[0-3]):?[0-5]\d)?"
_TIME = rf"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?{_ZONE}"
_MIDNIGHT = rf"00:00(?::00(?:[.,]0+)?)?{_ZONE}"
_AMOUNT = r"\d++(?:[.,]\d*+)?"
_ISO_DURATION = rf"P(?=T?\d)(?:{_AMOUNT}[YMWD])*+(?:T(?:{_AMOUNT}[HMS])*+)?"
_CLOCK_DURATION = r"(?=\d)(?:\d++ ?d(?:ays?)?,? ?)?(?:\d++:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?)?"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"


class Format(NamedTuple):
    example: str
    pattern: str


FORMATS = {
    "date": Format("2024-01-31", rf"{_DATE}(?:[T_ ]{_MIDNIGHT})?"),
    "date-time": Format("2024-01-31T09:30:00Z", rf"{_DATE}(?:[T_ ]{_TIME})?"),
    "time": Format("09:30:00", _TIME),
    "duration": Format("PT1H30M", rf"[-+]?(?:{_ISO_DURATION}|{_CLOCK_DURATION})"),
    "uuid": Format("123e4567-e89b-12d3-a456-426614174000", rf"(?:urn:uuid:)?{_UUID}|\{{{_UUID}\}}|[\da-f]{{32}}"),
}


_BOUNDS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}
_SIZES = {"string": "Length", "array": "Items", "object": "Properties"}


def holds(keyword: str, argument: Any, value: Any) -> bool:
    """Whether a value meets a keyword. It does where the value, or the keyword's own argument, is of another type."""
    if is_number(argument) and is_number(value) and keyword in _BOUNDS:
        return bool(_BOUNDS[keyword](value, argument))
    if is_number(argument) and (size := _SIZES.get(json_type(value))) and keyword in (f"min{size}", f"max{size}"):
        return bool(len(value) >= argument if keyword.startswith("min") else len(value) <= argument)
    match keyword, argument, value:
        case "enum", list(), _:
            return _is_listed(value, argument)
        case "const", _, _:
            return _is_listed(value, [argument])
        case "multipleOf", _, _ if is_number(argument) and is_number(value):
            return _is_multiple(value, argument)
        case "pattern", str(), str():
            return matches(argument, value)
        case "format", str(), str() if argument in FORMATS:
            return _has_format(value, FORMATS[argument].pattern)
        case "uniqueItems", True, list():
            return len(set(map(json_identity, value))) == len(value)
        case "dependentRequired", dict(), dict():
            needed = [names for key, names in argument.items() if key in value and isinstance(names, list)]
            return all(str(name) in value for names in needed for name in names)
    return True


def json_identity(value: Any) -> Hashable:
    """A key that is equal for equal JSON values: 1 equals 1.0, but not true."""
    if isinstance(value, bool):
        return ("boolean", value)
    if isinstance(value, list):
        return ("array", *map(json_identity, value))
    if isinstance(value, dict):
        return frozenset((key, json_identity(member)) for key, member in value.items())
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int | float):
        # As text, since numbers can be chosen to collide in a set, and the hash of text cannot be foreseen.
        return ("number", str(value))
    return value  # type: ignore[no-any-return]


def _is_listed(value: Any, allowed: list[Any]) -> bool:
    if isinstance(value, str):
        return value in allowed
    return any(value == choice and json_identity(value) == json_identity(choice) for choice in allowed)


def _is_multiple(number: float, step: float) -> bool:
    from fractions import Fraction

    if not 0 < step < math.inf:
        return True
    if isinstance(number, float) and not math.isfinite(number):
        return False
    # As decimals, since in binary 19.99 is no multiple of 0.01.
    return Fraction(str(number)) % Fraction(str(step)) == 0


def _has_format(text: str, pattern: str) -> bool:
    import datetime

    match = re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)
    if match is None or "day" not in match.groupdict():
        return match is not None
    try:
        datetime.date(int(match["year"]), int(match["month"]), int(match["day"]))
    except ValueError:
        return False
    return True
