"""A schema that was written by hand, as the schema of a tool: what its author surely meant is spelt out."""

from typing import Any

from schemagen._util.text import name_words
from schemagen.json_schema import walk
from schemagen.json_schema.canonical import in_order, tidy
from schemagen.json_schema.drafts import KEYWORDS_BY_TYPE, NOTHING
from schemagen.json_schema.foreign import canonicalise
from schemagen.json_schema.keyword_text import in_words
from schemagen.model import Schema

_COMBINATIONS = ("anyOf", "oneOf", "allOf")


def parameters_schema(written: Any) -> Schema:
    """The schema of a tool's arguments, whose root is an object with `properties`. Raises `InvalidSchemaError`."""
    root, definitions = _root_and_definitions(written)
    root["properties"] = _offered_properties(root, definitions)
    _to_words(root, (*_COMBINATIONS, "not", "enum", "const"))  # Providers refuse these at the root.
    # The root's title names a class, and its examples are read as the tool's own.
    root = {"type": "object"} | walk.without(root, "type", "title", "examples")
    if not root["properties"]:
        root.setdefault("additionalProperties", False)
    return _finished(root, definitions)


def output_schema(written: Any) -> Schema:
    """The schema of a tool's result. Raises `InvalidSchemaError`."""
    return _finished(*_root_and_definitions(written))


def _root_and_definitions(written: Any) -> tuple[Schema, walk.Definitions]:
    """A root that is only a reference gives way to its definition."""
    canonical = canonicalise(written)
    root, definitions = walk.without(canonical, "$defs"), walk.definitions_of(canonical)
    return walk.overlay(walk.resolve(root, definitions), root) if walk.reference(root) else root, definitions


def _offered_properties(root: Schema, definitions: walk.Definitions) -> dict[str, Schema]:
    """The root's own properties, then those of the schemas that it combines, since a model may send any of them."""
    variants: dict[str, list[Schema]] = {}
    branches = [branch for keyword in _COMBINATIONS for branch in root.get(keyword, ())]
    for branch in [*branches, root.get("then", {}), root.get("else", {})]:
        for name, child in walk.resolve(branch, definitions).get("properties", {}).items():
            variants.setdefault(name, []).append(child)
    properties = dict(root.get("properties", {}))
    for name, children in variants.items():
        properties.setdefault(name, {"anyOf": children})
    return properties


def _to_words(node: Schema, keywords: tuple[str, ...]) -> None:
    for keyword in keywords:
        if keyword in node:
            walk.add_words(node, in_words(keyword, node.pop(keyword)))


def _finished(root: Schema, definitions: walk.Definitions) -> Schema:
    used = set(map(walk.reference, walk.reachable(root, definitions)))
    if kept := {name: _without_own_title(body, name) for name, body in definitions.items() if name in used}:
        root = root | {"$defs": kept}
    return walk.transform(tidy(walk.transform(root, _spelt_out)), in_order)


def _spelt_out(node: Schema) -> Schema:
    if walk.is_untyped(node) and "enum" not in node:
        _imply_type(node)
    if _only_groups_properties(node):
        _to_words(node, _COMBINATIONS)
    elif "anyOf" in node and "type" in node:
        shared = walk.without(node, "anyOf", "$defs", *walk.ANNOTATIONS)
        node = walk.without(node, *shared) | {"anyOf": [shared | branch for branch in node["anyOf"]]}
    if node.get("type") == "object":
        _declare_properties(node)
    if "prefixItems" in node and node.get("items") == NOTHING:
        del node["items"]
        node.setdefault("maxItems", len(node["prefixItems"]))
    return node


def _only_groups_properties(node: Schema) -> bool:
    """Whether a node's union only says which of an object's properties go together."""
    if "anyOf" not in node:
        return False
    return "properties" in node or all(branch.keys() == {"required"} for branch in node["anyOf"])


def _imply_type(node: Schema) -> None:
    if node.get("properties") or isinstance(node.get("additionalProperties"), dict):
        node["type"] = "object"
    elif not node.keys().isdisjoint(KEYWORDS_BY_TYPE["array"]):
        node["type"] = "array"


def _declare_properties(node: Schema) -> None:
    """Leave out a property that nothing fits, and declare one that is only required."""
    if "properties" not in node and "required" not in node:
        return
    written = node.get("properties", {}).items()
    properties = {name: _without_own_title(child, name) for name, child in written if child != NOTHING}
    others = node.get("additionalProperties")
    for name in node.get("required", ()):
        properties.setdefault(name, others if isinstance(others, dict) else {})
    node["properties"] = properties


def _without_own_title(node: Schema, name: str) -> Schema:
    """Drop a title that only repeats the name, as generators write one."""
    if "title" in node and "".join(name_words(node["title"])) == "".join(name_words(name)):
        return walk.without(node, "title")
    return node
