"""Judge and convert the arguments of a flat tool in one step of compiled code.

A flat tool takes only text, numbers, booleans, choices of text, lists of those, and None. For such types pydantic's
strict mode passes nothing that the schema refuses, and no code of the user's runs. A refusal here decides nothing.
"""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic_core import SchemaValidator

from schemagen.json_schema.walk import ANNOTATIONS, transform
from schemagen.model import Schema

_NUMBER_KEYWORDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_JSON_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array"}
_KEYWORDS = {
    "str": {"min_length": "minLength", "max_length": "maxLength"},
    "int": _NUMBER_KEYWORDS,
    "float": _NUMBER_KEYWORDS,
    "bool": {},
    "list": {"min_length": "minItems", "max_length": "maxItems", "items_schema": "items"},
}
_STRICT = {"strict": True, "allow_inf_nan": False, "extra_fields_behavior": "forbid"}


def find_shortcut(core_schema: Mapping[str, Any], schema: Schema) -> Callable[[str], dict[str, Any]] | None:
    """A function from JSON text to keyword arguments, if the exported schema asks exactly what pydantic checks."""
    if core_schema["type"] != "typed-dict":
        return None
    fields = {}
    for name, field in core_schema["fields"].items():
        exported = schema["properties"].get(name)
        if exported is None or "validation_alias" in field:
            return None
        if _checked_by(field["schema"]) != transform(exported, _without_annotations):
            return None
        fields[name] = {**field, "schema": _failing_fast(field["schema"])}
    return SchemaValidator({"type": "typed-dict", "fields": fields, "config": _STRICT}).validate_json


def _without_annotations(node: Schema) -> Schema:
    return {keyword: value for keyword, value in node.items() if keyword not in ANNOTATIONS}


def _checked_by(node: Mapping[str, Any]) -> Schema | None:
    """The JSON Schema that says what a node of pydantic's checks, or None if the node is not flat."""
    kind = node["type"]
    if kind == "nullable":
        return {"anyOf": [_checked_by(node["schema"]), {"type": "null"}]}
    if kind == "literal" and all(type(value) is str for value in node["expected"]):
        return {"type": "string", "enum": node["expected"]}
    if kind not in _KEYWORDS:
        return None
    checked: Schema = {"type": _JSON_TYPES[kind]}
    for option in node.keys() - {"type", "metadata"}:
        if option not in _KEYWORDS[kind]:
            return None
        checked[_KEYWORDS[kind][option]] = node[option]
    if "items" in checked:
        checked["items"] = _checked_by(checked["items"])
    return checked


def _failing_fast(node: Mapping[str, Any]) -> Mapping[str, Any]:
    if node["type"] == "nullable":
        return {**node, "schema": _failing_fast(node["schema"])}
    if node["type"] == "list":
        return {**node, "items_schema": _failing_fast(node["items_schema"]), "fail_fast": True}
    return node
