"""The keywords that judge a value by itself, without a subschema."""

import math
import operator
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from schemagen.json_schema.formats import FORMATS
from schemagen.json_schema.patterns import matches

_NUMBER = (int, float)


class Assertion(NamedTuple):
    """A keyword. It is passed over where the value, or the keyword's own argument, is of another type."""

    value_type: type | tuple[type, ...]
    argument_type: type | tuple[type, ...]
    holds: Callable[[Any, Any], bool]

    def refuses(self, value: Any, argument: Any) -> bool:
        if not _is_of_type(value, self.value_type) or not _is_of_type(argument, self.argument_type):
            return False
        return not self.holds(value, argument)


def _is_of_type(value: Any, kind: type | tuple[type, ...]) -> bool:
    return isinstance(value, kind) and not (kind is _NUMBER and isinstance(value, bool))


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
    if isinstance(value, _NUMBER):
        # As text, since numbers can be chosen to collide in a set, and the hash of text cannot be foreseen.
        return ("number", str(value))
    return value  # type: ignore[no-any-return]


def _is_listed(value: Any, allowed: list[Any]) -> bool:
    if isinstance(value, str):
        return value in allowed
    return any(value == choice and json_identity(value) == json_identity(choice) for choice in allowed)


def _has_unique_items(items: list[Any], must_be_unique: bool) -> bool:
    return not must_be_unique or len(set(map(json_identity, items))) == len(items)


def _is_multiple(number: float, step: float) -> bool:
    from fractions import Fraction

    if not 0 < step < math.inf:
        return True
    if isinstance(number, float) and not math.isfinite(number):
        return False
    # As decimals, since in binary 19.99 is no multiple of 0.01.
    return Fraction(str(number)) % Fraction(str(step)) == 0


def _has_format(text: str, name: str) -> bool:
    return name not in FORMATS or FORMATS[name].allows(text)


def _has_dependent_keys(value: dict[str, Any], needed_by_key: dict[str, Any]) -> bool:
    for key, needed in needed_by_key.items():
        if key in value and isinstance(needed, list) and not all(str(name) in value for name in needed):
            return False
    return True


def _is_long_enough(value: Any, length: int) -> bool:
    return len(value) >= length


def _is_short_enough(value: Any, length: int) -> bool:
    return len(value) <= length


ASSERTIONS = {
    "enum": Assertion(object, list, _is_listed),
    "const": Assertion(object, object, lambda value, only: _is_listed(value, [only])),
    "minimum": Assertion(_NUMBER, _NUMBER, operator.ge),
    "maximum": Assertion(_NUMBER, _NUMBER, operator.le),
    "exclusiveMinimum": Assertion(_NUMBER, _NUMBER, operator.gt),
    "exclusiveMaximum": Assertion(_NUMBER, _NUMBER, operator.lt),
    "multipleOf": Assertion(_NUMBER, _NUMBER, _is_multiple),
    "minLength": Assertion(str, _NUMBER, _is_long_enough),
    "maxLength": Assertion(str, _NUMBER, _is_short_enough),
    "pattern": Assertion(str, str, lambda text, pattern: matches(pattern, text)),
    "format": Assertion(str, str, _has_format),
    "minItems": Assertion(list, _NUMBER, _is_long_enough),
    "maxItems": Assertion(list, _NUMBER, _is_short_enough),
    "uniqueItems": Assertion(list, bool, _has_unique_items),
    "minProperties": Assertion(dict, _NUMBER, _is_long_enough),
    "maxProperties": Assertion(dict, _NUMBER, _is_short_enough),
    "dependentRequired": Assertion(dict, dict, _has_dependent_keys),
}
