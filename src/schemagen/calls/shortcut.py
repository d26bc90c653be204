"""Judge and convert the arguments of a plain tool in one step of compiled code.

A plain tool takes only text, numbers, booleans, choices of text, None, and lists and models of those, without
validators. For such types pydantic's strict mode passes nothing that the schema refuses. Its refusals decide nothing.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from pydantic_core import SchemaValidator

from schemagen.json_schema.walk import ANNOTATIONS, nodes, transform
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
_HARMLESS_OPTIONS = frozenset({"type", "metadata", "fail_fast", "allow_inf_nan"})
_HARMLESS_CONFIG = frozenset({"title", "strict", "from_attributes", "extra_fields_behavior"})


def find_shortcut(core_schema: Mapping[str, Any], schema: Schema) -> Callable[[str], dict[str, Any]] | None:
    """A function from JSON text to keyword arguments, if the exported schema asks exactly what pydantic checks."""
    exported = transform(schema, _without_annotations)
    if core_schema["type"] != "typed-dict" or _checked_by_fields(core_schema["fields"]) != exported:
        return None
    validator = SchemaValidator({**core_schema, "config": {"strict": True}, "extra_behavior": "forbid"})
    if any("properties" in node for child in exported["properties"].values() for node in nodes(child)):
        # A model has a config of its own. Keywords override it, but passing them takes a fifth of a flat call's time.
        return partial(validator.validate_json, strict=True, extra="forbid")
    return validator.validate_json


def _without_annotations(node: Schema) -> Schema:
    return {keyword: value for keyword, value in node.items() if keyword not in ANNOTATIONS}


def _checked_by(node: Mapping[str, Any]) -> Schema | None:
    """The JSON Schema that says what a node of pydantic's checks, or None if the node is not plain."""
    match node["type"]:
        case "nullable":
            return {"anyOf": [_checked_by(node["schema"]), {"type": "null"}]}
        case "default" if not node.get("validate_default") and "on_error" not in node:
            return _checked_by(node["schema"])
        case "literal":
            return _choice_of_text(node["expected"])
        case "enum" if node.get("missing") is None and _has_no_fallback(node["members"][0]):
            return _choice_of_text([member.value for member in node["members"]])
        case "model" if _is_plain_model(node):
            return _checked_by_fields(node["schema"]["fields"])
        case kind if kind in _KEYWORDS:
            return _checked_by_options(node)
    return None


def _choice_of_text(values: list[Any]) -> Schema | None:
    if not all(type(value) is str for value in values):
        return None
    return {"type": "string", "enum": values}


def _has_no_fallback(member: object) -> bool:
    """Whether an enum takes only the values that it lists."""
    return not any("_missing_" in vars(base) for base in type(member).__mro__ if base.__module__ != "enum")


def _is_plain_model(node: Mapping[str, Any]) -> bool:
    if node.get("custom_init") or node.get("post_init") or node["schema"]["type"] != "model-fields":
        return False
    return _HARMLESS_CONFIG.issuperset(node.get("config", ()))


def _checked_by_fields(fields: Mapping[str, Any]) -> Schema | None:
    checked: Schema = {"type": "object", "properties": {}, "additionalProperties": False}
    for name, field in fields.items():
        if "validation_alias" in field:
            return None
        checked["properties"][name] = _checked_by(field["schema"])
        if field.get("required", field["schema"]["type"] != "default"):
            checked.setdefault("required", []).append(name)
    return checked


def _checked_by_options(node: Mapping[str, Any]) -> Schema | None:
    keywords = _KEYWORDS[node["type"]]
    checked: Schema = {"type": _JSON_TYPES[node["type"]]}
    for option in node.keys() - _HARMLESS_OPTIONS:
        if option not in keywords:
            return None
        checked[keywords[option]] = node[option]
    if "items" in checked:
        checked["items"] = _checked_by(checked["items"])
    return checked
