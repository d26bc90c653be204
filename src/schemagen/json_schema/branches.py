"""Which part of a schema a value is meant for: which branch of a union, and which subschema for each member."""

from collections.abc import Iterator
from typing import Any

from schemagen.json_schema.walk import TYPE_NAMES, Definitions, branches_of, json_type
from schemagen.model import Schema

WRONG_TYPE = 1_000_000
_WRONG_TAG = 1_000


def declared_types(node: Schema) -> list[str]:
    """The types that a node lists. None are given where it takes any, or names one that JSON does not have."""
    declared = node.get("type")
    if declared in TYPE_NAMES:
        return [declared]
    return declared if isinstance(declared, list) and all(name in TYPE_NAMES for name in declared) else []


def has_type_of(value: Any, node: Schema) -> bool:
    """Whether a node's own `type` allows a value. A number without a fraction is an integer."""
    kind = json_type(value)
    if node.get("type") == kind:
        return True
    declared = declared_types(node)
    if not declared or kind in declared:
        return True
    if kind == "integer":
        return "number" in declared
    return kind == "number" and "integer" in declared and value.is_integer()


def branches_for(value: Any, node: Any, definitions: Definitions) -> list[Schema]:
    """The branches that allow a value's type."""
    return [branch for branch in branches_of(node, definitions) if has_type_of(value, branch)]


def distance(value: Any, node: Any, definitions: Definitions) -> int:
    """How far a value is from a schema, by its type, keys and tags alone. Only at 0 may it fit.

    Looking no deeper keeps a union of recursive types from costing twice as much at every level.
    """
    distances = [_surface_distance(value, branch, definitions) for branch in branches_of(node, definitions)]
    return min(distances, default=WRONG_TYPE)


def _surface_distance(value: Any, node: Schema, definitions: Definitions) -> int:
    if not has_type_of(value, node):
        return WRONG_TYPE
    properties = node.get("properties")
    if not isinstance(value, dict) or not isinstance(properties, dict):
        return 0
    wrong_keys = [name for name in required_keys(node) if name not in value]
    if node.get("additionalProperties") is False and "patternProperties" not in node:
        wrong_keys += value.keys() - properties.keys()
    key_distance = min(len(wrong_keys), _WRONG_TAG - 1)
    for name in properties.keys() & value.keys():
        allowed = tag_values(properties[name], definitions)
        if allowed is not None and value[name] not in allowed:
            return key_distance + _WRONG_TAG
    return key_distance


def required_keys(node: Schema) -> list[str]:
    required = node.get("required")
    return [name for name in required if isinstance(name, str)] if isinstance(required, list) else []


def tag_values(node: Any, definitions: Definitions) -> list[Any] | None:
    """All the values that a schema allows, or None if it does not list them."""
    values = []
    for branch in branches_of(node, definitions):
        if isinstance(branch.get("enum"), list):
            values += branch["enum"]
        elif "const" in branch:
            values.append(branch["const"])
        elif branch.get("type") == "null":
            values.append(None)
        else:
            return None
    return values


def members_of(value: Any, node: Schema) -> Iterator[tuple[Any, Any, Any]]:
    """Each key or index of an object or array, with its member and the member's schema. The node is no union."""
    if isinstance(value, dict):
        properties = node.get("properties", {})
        for key, member in value.items():
            yield key, member, properties.get(key, node.get("additionalProperties", True))
    elif isinstance(value, list):
        leading = node.get("prefixItems", ())
        for index, item in enumerate(value):
            yield index, item, leading[index] if index < len(leading) else node.get("items", True)
