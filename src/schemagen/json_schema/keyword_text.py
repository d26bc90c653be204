"""Schema keywords as sentences, for dialects that lack the keyword and for hints."""

import json
import re
from typing import Any

from schemagen.text import to_json

_LABELS = {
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
    "default": "Default",
}
_TEXT_LABELS = {"format": "Format", "title": "Title", "contentMediaType": "Content", "contentEncoding": "Encoding"}
_LIST_LABELS = {"enum": "One of", "examples": "Examples"}
_FLAGS = {
    "uniqueItems": "Items must be unique.",
    "deprecated": "Deprecated.",
    "readOnly": "Read-only.",
    "writeOnly": "Write-only.",
}
JSON_TEXT = 'Any JSON value, written as JSON text, such as {"a": 1} or "text".'
NULL_FOR_DEFAULT = "Pass null to use the default."
# What the generator says of constraints that JSON Schema has no keyword for.
STATED_RULE = re.compile(
    r"(?:At least|More than|At most|Not before|After|Not after|Before|Less than) -?[\dP]\S*( digits| decimal places)?\."
    r"|Must (?:be in the (?:past|future)|have (?:a|no) time zone)\."
)
_PATTERN = "Must match the pattern "
_KEYWORDS = {label: keyword for keyword, label in (_LABELS | _TEXT_LABELS | _LIST_LABELS).items()}


def in_words(keyword: str, value: Any) -> str:
    if keyword == "pattern":
        return _PATTERN + str(value)  # A full stop would read as part of the pattern.
    if keyword in _TEXT_LABELS:
        return f"{_TEXT_LABELS[keyword]}: {value}."
    if keyword in _LIST_LABELS and isinstance(value, list):
        return f"{_LIST_LABELS[keyword]}: {', '.join(map(to_json, value))}."
    if keyword in _FLAGS and value is True:
        return _FLAGS[keyword]
    if keyword == "propertyNames" and isinstance(value, dict):
        rules = (in_words(*item) for item in value.items() if item[0] not in ("type", "description"))
        return " ".join(["Keys:", *filter(None, [value.get("description")]), *rules])
    return f"{_LABELS.get(keyword, keyword)}: {to_json(value)}."


def from_words(line: str) -> tuple[str, Any] | None:
    """The keyword and value that `in_words` wrote as this line, if it did."""
    if line.startswith(_PATTERN):
        return "pattern", line.removeprefix(_PATTERN)
    if line == _FLAGS["uniqueItems"]:
        return "uniqueItems", True
    if line.startswith("Keys: "):
        return "keys", line
    label, _, text = line.removesuffix(".").partition(": ")
    keyword = _KEYWORDS.get(label) if line.endswith(".") else None
    if keyword is None or keyword in _TEXT_LABELS:
        return (keyword, text) if keyword == "format" and " " not in text else None
    try:
        value = json.loads(f"[{text}]" if keyword in _LIST_LABELS else text)
    except ValueError:
        return None
    return (keyword, value) if keyword in ("default", *_LIST_LABELS) or type(value) in (int, float) else None
