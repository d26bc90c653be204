"""Recognise the values that plainly fit, so that jsonschema, which is slow to load, judges only the rest."""

from typing import Any

from schemagen.json_schema.walk import ANNOTATIONS, json_type
from schemagen.model import Schema

_UNDERSTOOD = ANNOTATIONS | {
    *("type", "enum", "anyOf", "minimum", "maximum"),
    *("items", "properties", "required", "additionalProperties"),
}


def plainly_fits(value: Any, node: Schema) -> bool:
    """False says nothing: the value may still fit."""
    if not (isinstance(node, dict) and _UNDERSTOOD.issuperset(node)):
        return False
    kind = json_type(value)
    if node.get("type", kind) != kind or ("enum" in node and not (kind == "string" and value in node["enum"])):
        return False
    if "anyOf" in node and not any(plainly_fits(value, branch) for branch in node["anyOf"]):
        return False
    if kind == "object":
        properties = node.get("properties", {})
        return all(name in value for name in node.get("required", ())) and all(
            name in properties and plainly_fits(member, properties[name]) for name, member in value.items()
        )
    if kind == "array":
        return all(plainly_fits(item, node.get("items", {})) for item in value)
    return kind not in ("integer", "number") or bool(node.get("minimum", value) <= value <= node.get("maximum", value))
