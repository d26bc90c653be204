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
        for index, item in enumerate(value):
            yield index, item, item_schema(node, index)


def item_schema(array: Schema, index: int) -> Any:
    return array["prefixItems"][index] if index < len(array.get("prefixItems", ())) else array.get("items", True)


def object_at(node: Schema, keyword: str) -> dict[str, Any]:
    """A keyword's object. It is empty where someone else's schema has none, or something else."""
    found = node.get(keyword)
    return found if isinstance(found, dict) else {}


def nearest_branches(value: Any, branches: list[Any], definitions: Definitions) -> tuple[list[Any], bool]:
    """The branches that the value may be meant for, and whether it may fit one."""
    if not isinstance(value, dict | list):
        typed = [branch for branch in branches if not isinstance(branch, dict) or has_type_of(value, branch)]
        return typed, bool(typed)
    distances = [distance(value, branch, definitions) for branch in branches]
    least = min(distances, default=WRONG_TYPE)
    if least == WRONG_TYPE:
        return [], False
    nearest = [branch for branch, own in zip(branches, distances, strict=True) if own == least]
    return nearest, least == 0


def shared_tags(classes: list[Schema], name: str, definitions: Definitions) -> list[Any]:
    """The values that the classes list for a key. There are none unless each class requires the key and lists some."""
    tags = []
    for branch in classes:
        own = tag_values(object_at(branch, "properties").get(name, {}), definitions)
        if not own or name not in required_keys(branch):
            return []
        tags += own
    return tags
