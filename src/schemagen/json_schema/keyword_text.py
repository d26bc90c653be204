"""Constraints as sentences, for dialects that lack a keyword and for hints, and those sentences as constraints again.

`diff` has only an export to go on, so it must read these back. Both directions use the tables here.
"""

import enum
import json
import math
import re
from typing import Any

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
        rules = [in_words(name, rule) for name, rule in value.items() if name not in ("type", "description")]
        return " ".join(filter(None, [_KEYS_OPENING, value.get("description"), *rules]))
    return f"{_VALUE_LABELS.get(keyword, keyword)}: {to_json(value)}."


def from_words(line: str) -> dict[str, Any]:
    """The constraint or default that `in_words` wrote as this line, if it did. Rules for keys stay text, as `keys`."""
    if line.startswith(_PATTERN_OPENING):
        return {"pattern": line.removeprefix(_PATTERN_OPENING)}
    if line == _FLAGS["uniqueItems"]:
        return {"uniqueItems": True}
    if line.startswith(f"{_KEYS_OPENING} "):
        return {"keys": line}
    label, _, text = line.removesuffix(".").partition(": ")
    if not line.endswith(".") or label not in _KEYWORDS_BY_LABEL:
        return {}
    keyword = _KEYWORDS_BY_LABEL[label]
    if keyword in _TEXT_LABELS:
        return {keyword: text} if keyword == "format" and " " not in text else {}
    try:
        value = json.loads(f"[{text}]" if keyword in _LIST_LABELS else text)
    except ValueError:
        return {}
    is_finite_number = type(value) in (int, float) and abs(value) < math.inf
    return {} if keyword in _NUMBER_LABELS and not is_finite_number else {keyword: value}


def is_stated_rule(line: str) -> bool:
    """Whether a line is the sentence of some `StatedRule`."""
    sentences = "|".join(re.escape(rule.value) for rule in StatedRule)
    pattern = sentences.replace(re.escape("{value}"), _RULE_VALUE).replace(re.escape("{address}"), r"\S+")
    return re.fullmatch(pattern, line) is not None
