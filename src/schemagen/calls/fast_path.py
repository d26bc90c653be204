"""Judge and convert the arguments of a plain tool in one step of compiled code.

A plain tool has no validators. It takes only text, numbers, booleans, choices of text, dates, UUIDs, `Any` and None,
and lists, maps, models and simple unions of those. For such types pydantic's strict mode, with two guards, passes
nothing that the schema refuses. What it refuses is judged again in the usual way.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from pydantic_core import SchemaValidator, core_schema

from schemagen.calls.converter import ArgumentConverter
from schemagen.calls.core_schemas import Adjuster, Node, is_closed_enum
from schemagen.json_schema.walk import ANNOTATIONS, nodes, transform, without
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
# Each one's format in JSON Schema, and its usual spelling.
_FORMATS = {
    "date": ("date", r"^\d{4}-\d\d-\d\d$"),
    "datetime": ("date-time", r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)?$"),
    "uuid": ("uuid", r"^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$"),
}
_PLAIN_KEYS = ({"type": "str"}, {"type": "any"})
_SCALARS = frozenset({"str", "int", "float", "bool", "literal"})
_HARMLESS_OPTIONS = frozenset({"type", "metadata", "fail_fast", "allow_inf_nan", "microseconds_precision"})
_HARMLESS_CONFIG = frozenset({"title", "strict", "from_attributes", "extra_fields_behavior"})


def find_fast_path(converter: ArgumentConverter) -> Callable[[str], dict[str, Any]] | None:
    """A function from JSON text to keyword arguments, if the exported schema asks exactly what pydantic checks."""
    exported = transform(converter.schema, _comparable)
    root = converter.adjusted_schema
    if root["type"] != "typed-dict" or _checked_by_fields(root["fields"]) != exported:
        return None
    guarded = _GuardingAdjuster().adjust(converter.core_schema, {})
    validator = SchemaValidator({**guarded, "config": {"strict": True}, "extra_behavior": "forbid"})
    if any("properties" in node for child in exported["properties"].values() for node in nodes(child)):
        # A model has a config of its own. Keywords override it, but passing them takes a fifth of a flat call's time.
        return partial(validator.validate_json, strict=True, extra="forbid")
    return validator.validate_json


class _GuardingAdjuster(Adjuster):
    """Also refuses what even strict mode would take: "86400" as a date, and NaN as `Any`."""

    def adjust(self, original: Mapping[str, Any], config: Mapping[str, Any]) -> Node:
        node = super().adjust(original, config)
        if node["type"] == "any":
            return dict(core_schema.no_info_after_validator_function(_finite, node))
        if node["type"] in _FORMATS:
            text = core_schema.str_schema(pattern=_FORMATS[node["type"]][1])
            return dict(core_schema.no_info_after_validator_function(SchemaValidator(node).validate_python, text))
        return node


def _finite(value: Any) -> Any:
    if isinstance(value, float | list | dict):
        json.dumps(value, allow_nan=False)
    return value


def _comparable(node: Schema) -> Schema:
    """A node of the exported schema, in the form that `_checked_by` gives."""
    checks = without(node, *ANNOTATIONS)
    return checks | _any_of(checks["anyOf"]) if "anyOf" in checks else checks


def _any_of(branches: Iterable[Any]) -> Schema:
    """A union with its branches in a fixed order."""
    return {"anyOf": sorted(branches, key=partial(json.dumps, sort_keys=True, default=str))}


def _checked_by(node: Mapping[str, Any]) -> Schema | None:
    """The JSON Schema that says what a node of pydantic's checks, or None if the node is not plain."""
    match node["type"]:
        case "nullable":
            checked = _checked_by(node["schema"])
            return None if checked is None else _any_of([*checked.get("anyOf", [checked]), {"type": "null"}])
        case "union" if _is_simple_union(node):
            return _any_of(map(_checked_by, node["choices"]))
        case "dict" if _has_only(node, "keys_schema", "values_schema") and node["keys_schema"] in _PLAIN_KEYS:
            values = node["values_schema"]
            return {"type": "object", "additionalProperties": True if values["type"] == "any" else _checked_by(values)}
        case "any":
            return {}
        case kind if kind in _FORMATS and _has_only(node):
            return {"type": "string", "format": _FORMATS[kind][0]}
        case "default" if not node.get("validate_default") and "on_error" not in node:
            return _checked_by(node["schema"])
        case "literal":
            return _choice_of_text(node["expected"])
        case "enum" if is_closed_enum(node):
            return _choice_of_text([member.value for member in node["members"]])
        case "model" if _is_plain_model(node):
            return _checked_by_fields(node["schema"]["fields"])
        case kind if kind in _KEYWORDS and node.keys() - _HARMLESS_OPTIONS <= _KEYWORDS[kind].keys():
            checks = {keyword: node[option] for option, keyword in _KEYWORDS[kind].items() if option in node}
            items = {"items": _checked_by(checks["items"])} if "items" in checks else {}
            return {"type": _JSON_TYPES[kind]} | checks | items
    return None


def _has_only(node: Mapping[str, Any], *options: str) -> bool:
    return node.keys() - _HARMLESS_OPTIONS == set(options)


def _is_simple_union(node: Mapping[str, Any]) -> bool:
    """Whether a union is of scalars and at most one list or map, so that strict and lax mode pick the same branch."""
    if not _has_only(node, "choices") or not all(isinstance(choice, dict) for choice in node["choices"]):
        return False
    others = [choice["type"] for choice in node["choices"] if choice["type"] not in _SCALARS]
    return others in ([], ["list"], ["dict"])


def _choice_of_text(values: list[Any]) -> Schema | None:
    return {"type": "string", "enum": values} if all(type(value) is str for value in values) else None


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
