"""Which branch of a union a value means."""

from typing import Any

from schemagen.json_schema.walk import Definitions, alternatives, is_untyped, json_type, types_of
from schemagen.model import Schema


def has_type_of(value: Any, node: Schema) -> bool:
    kind, declared = json_type(value), types_of(node)
    if kind == "number" and value.is_integer():
        kind = "integer"
    return is_untyped(node) or kind in declared or (kind == "integer" and "number" in declared)


def distance(value: Any, node: Schema, definitions: Definitions) -> int:
    """How far a value is from a schema, by its surface alone: 0 where it may fit.

    Looking no deeper keeps a union of recursive types from costing twice as much at every level.
    """
    return min((_surface_distance(value, branch, definitions) for branch in alternatives(node, definitions)), default=0)


WRONG_TYPE = 1_000_000
_WRONG_TAG = 1_000


def _surface_distance(value: Any, node: Schema, definitions: Definitions) -> int:
    if not has_type_of(value, node):
        return WRONG_TYPE
    if not isinstance(value, dict) or "properties" not in node:
        return 0
    properties = node["properties"]
    faults = sum(name not in value for name in node.get("required", ()))
    if node.get("additionalProperties") is False:
        faults += len(value.keys() - properties.keys())
    tags = ((name, tag_values(child, definitions)) for name, child in properties.items() if name in value)
    wrong_tag = any(values is not None and value[name] not in values for name, values in tags)
    return min(faults, _WRONG_TAG - 1) + _WRONG_TAG * wrong_tag


def tag_values(node: Schema, definitions: Definitions) -> list[Any] | None:
    """All the values that a schema allows, where it lists them."""
    values = []
    for branch in alternatives(node, definitions):
        if "enum" not in branch and branch.get("type") != "null":
            return None
        values += branch.get("enum", [None])
    return values
