"""Constraints as sentences, for dialects that lack a keyword and for hints, and those sentences as constraints again.

`diff` has only an export to go on, so it must read these back. Both directions use the tables here.
"""

import enum
import json
import math
import re
from functools import cache
from typing import Any, NamedTuple

from schemagen._util.text import to_json

JSON_TEXT = 'Any JSON value, written as JSON text, such as {"a": 1} or "text".'
NULL_FOR_DEFAULT = "Pass null to use the default."

_NUMBER_LABELS = {
    "minimum": "Minimum",
    "maximum": "Maximum",
    "exclusiveMinimum": "Greater than",
    "exclusiveMaximum": "Less than",
    "multipleOf": "Multiple of",
    "minLength": "Minimum length",
    "maxLength": "Maximum length",
    "minItems": "Minimum items",
    "maxItems": "Maximum items",
    "minProperties": "Minimum entries",
    "maxProperties": "Maximum entries",
}
_VALUE_LABELS = _NUMBER_LABELS | {"default": "Default"}
_TEXT_LABELS = {"format": "Format", "title": "Title", "contentMediaType": "Content", "contentEncoding": "Encoding"}
_LIST_LABELS = {"enum": "One of", "examples": "Examples"}
_KEYWORDS_BY_LABEL = {label: keyword for keyword, label in (_VALUE_LABELS | _TEXT_LABELS | _LIST_LABELS).items()}
_FLAGS = {
    "uniqueItems": "Items must be unique.",
    "deprecated": "Deprecated.",
    "readOnly": "Read-only.",
    "writeOnly": "Write-only.",
}
_PATTERN_OPENING = "Must match the pattern "
_KEYS_OPENING = "Keys:"
# A number, a date or time, or an ISO 8601 duration.
_RULE_VALUE = r"-?[\dP]\S*"


class StatedRule(enum.Enum):
    """A constraint for which there is no keyword. Its value is the sentence that states it."""

    AT_LEAST = "At least {value}."
    MORE_THAN = "More than {value}."
    AT_MOST = "At most {value}."
    LESS_THAN = "Less than {value}."
    NOT_BEFORE = "Not before {value}."
    AFTER = "After {value}."
    NOT_AFTER = "Not after {value}."
    BEFORE = "Before {value}."
    MAX_DIGITS = "At most {value} digits."
    MAX_DECIMAL_PLACES = "At most {value} decimal places."
    IN_THE_PAST = "Must be in the past."
    IN_THE_FUTURE = "Must be in the future."
    WITH_TIME_ZONE = "Must have a time zone."
    WITHOUT_TIME_ZONE = "Must have no time zone."
    EXACTLY_ONE = "Must fit exactly one of its alternatives."
    OUTSIDE_SCHEMA = "Must fit the schema at {address}"

    def sentence(self, value: object = "") -> str:
        return self.value.format(value=value, address=value)


class StatedKeyword(NamedTuple):
    """A keyword that was read back from its sentence."""

    keyword: str
    value: Any


def in_words(keyword: str, value: Any) -> str:
    """The sentence that says what a keyword would."""
    if keyword == "pattern":
        return _PATTERN_OPENING + str(value)  # A full stop would read as part of the pattern.
    if keyword in _TEXT_LABELS:
        return f"{_TEXT_LABELS[keyword]}: {value}."
    if keyword in _LIST_LABELS and isinstance(value, list):
        return f"{_LIST_LABELS[keyword]}: {', '.join(map(to_json, value))}."
    if keyword in _FLAGS and value is True:
        return _FLAGS[keyword]
    if keyword == "propertyNames" and isinstance(value, dict):
        return _keys_in_words(value)
    return f"{_VALUE_LABELS.get(keyword, keyword)}: {to_json(value)}."


def _keys_in_words(node: dict[str, Any]) -> str:
    sentences = [_KEYS_OPENING, node["description"]] if node.get("description") else [_KEYS_OPENING]
    sentences += [in_words(keyword, value) for keyword, value in node.items() if keyword not in ("type", "description")]
    return " ".join(sentences)


def from_words(line: str) -> StatedKeyword | None:
    """The constraint or default that `in_words` wrote as this line, if it did. Rules for keys stay text, as `keys`."""
    if line.startswith(_PATTERN_OPENING):
        return StatedKeyword("pattern", line.removeprefix(_PATTERN_OPENING))
    if line == _FLAGS["uniqueItems"]:
        return StatedKeyword("uniqueItems", True)
    if line.startswith(f"{_KEYS_OPENING} "):
        return StatedKeyword("keys", line)
    label, _, text = line.removesuffix(".").partition(": ")
    if not line.endswith(".") or label not in _KEYWORDS_BY_LABEL:
        return None
    return _read_value(_KEYWORDS_BY_LABEL[label], text)


def _read_value(keyword: str, text: str) -> StatedKeyword | None:
    if keyword == "format" and " " not in text:
        return StatedKeyword(keyword, text)
    if keyword in _TEXT_LABELS:
        return None
    if keyword in _LIST_LABELS:
        text = f"[{text}]"
    try:
        value = json.loads(text)
    except ValueError:
        return None
    is_finite_number = type(value) in (int, float) and abs(value) < math.inf
    return None if keyword in _NUMBER_LABELS and not is_finite_number else StatedKeyword(keyword, value)


def is_stated_rule(line: str) -> bool:
    """Whether a line is the sentence of some `StatedRule`."""
    return _stated_rule_pattern().fullmatch(line) is not None


@cache
def _stated_rule_pattern() -> re.Pattern[str]:
    sentences = "|".join(re.escape(rule.value) for rule in StatedRule)
    return re.compile(sentences.replace(re.escape("{value}"), _RULE_VALUE).replace(re.escape("{address}"), r"\S+"))
