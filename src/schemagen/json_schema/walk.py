"""The one walk over JSON Schemas. It tells keywords from property names, and leaves data alone."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from schemagen.model import Schema
from schemagen.text import merge_texts

REF_PREFIX = "#/$defs/"
ANNOTATIONS = frozenset({"description", "title", "default", "examples", "deprecated"})
_SINGLE = frozenset({"items", "additionalProperties", "propertyNames", "contentSchema", "contains", "not"})
_LISTED = frozenset({"anyOf", "oneOf", "allOf", "prefixItems"})
_NAMED = frozenset({"properties", "patternProperties", "$defs"})
_NESTING = _SINGLE | _LISTED | _NAMED

Definitions = Mapping[str, Schema]


def map_children(node: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy of the node with each direct subschema changed."""
    copy = node.copy()
    if _NESTING.isdisjoint(node):
        return copy
    for keyword, value in node.items():
        if keyword in _SINGLE and isinstance(value, dict):
            copy[keyword] = change(value)
        elif keyword in _LISTED and isinstance(value, list):
            copy[keyword] = [change(item) if isinstance(item, dict) else item for item in value]
        elif keyword in _NAMED and isinstance(value, dict):
            copy[keyword] = {name: change(item) if isinstance(item, dict) else item for name, item in value.items()}
    return copy


def transform(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """Apply `change` to a copy of every node, children first. It may mutate the node that it gets."""

    def visit(node: Schema) -> Schema:
        return change(map_children(node, visit))

    return visit(schema)


def children(node: Schema) -> Iterator[tuple[str, str | int | None, Schema]]:
    """Each direct subschema, with its keyword and its name or index under that keyword."""
    for keyword, value in node.items():
        if keyword in _SINGLE and isinstance(value, dict):
            yield keyword, None, value
        elif keyword in _LISTED and isinstance(value, list):
            yield from ((keyword, index, item) for index, item in enumerate(value) if isinstance(item, dict))
        elif keyword in _NAMED and isinstance(value, dict):
            yield from ((keyword, name, item) for name, item in value.items() if isinstance(item, dict))


def nodes(schema: Schema) -> Iterator[Schema]:
    """Every node once, in reading order, without following references."""
    pending = [schema]
    while pending:
        node = pending.pop()
        yield node
        if not _NESTING.isdisjoint(node):
            pending.extend(reversed([child for _, _, child in children(node)]))


def reachable(schema: Schema, definitions: Definitions) -> Iterator[Schema]:
    """Every node under a schema, visiting each definition that it refers to once."""
    seen = set()
    pending = [schema]
    while pending:
        for node in nodes(pending.pop()):
            yield node
            if (name := reference(node)) in definitions and name not in seen:
                seen.add(name)
                pending.append(definitions[name])


def folding(definitions: Definitions, combine: Callable[[Schema, list[int]], int]) -> Callable[[Schema], int]:
    """Measures a node from the measures below it, counting a definition at each use and going round a cycle once."""
    known: dict[str, int] = {}

    def fold(node: Schema) -> int:
        inner = [fold(child) for _, _, child in children(node)]
        if (name := reference(node)) in definitions:
            if name not in known:
                known[name] = 0
                known[name] = fold(definitions[name])
            inner.append(known[name])
        return combine(node, inner)

    return fold


def reference(node: Schema) -> str:
    """The name of the definition that a node refers to, or an empty string."""
    target = node.get("$ref")
    return target.removeprefix(REF_PREFIX) if isinstance(target, str) else ""


def resolve(node: Schema, definitions: Definitions) -> Schema:
    for _ in definitions:
        if (name := reference(node)) not in definitions:
            break
        node = definitions[name]
    return node


def overlay(base: Schema, node: Schema) -> Schema:
    """`base` with what a referring or enclosing node says beside it. Both descriptions stay."""
    merged = base | {keyword: value for keyword, value in node.items() if keyword not in ("$ref", "anyOf")}
    if "description" in base and "description" in node:
        merged["description"] = merge_texts([node["description"], base["description"]])
    return merged


def add_words(node: Schema, sentence: str) -> Schema:
    """Put a sentence of ours after the author's description."""
    node["description"] = f"{node['description']}\n{sentence}" if node.get("description") else sentence
    return node


def alternatives(node: Schema, definitions: Definitions) -> list[Schema]:
    """The node's union branches at any depth, references resolved; a node that is no union is its only one."""
    found = []
    seen = set()
    pending = [node]
    while pending:
        current = resolve(pending.pop(), definitions)
        if id(current) not in seen:
            seen.add(id(current))
            if "anyOf" in current:
                pending.extend(reversed(current["anyOf"]))
            else:
                found.append(current)
    return found


def types_of(node: Schema) -> list[str]:
    declared = node.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def may_hold_objects(node: Schema) -> bool:
    """A quick look, to spare most parameters a walk."""
    if "anyOf" in node:
        return any(map(may_hold_objects, node["anyOf"]))
    if node.get("type") == "array" and "prefixItems" not in node and isinstance(node.get("items"), dict):
        return may_hold_objects(node["items"])
    return node.get("type") not in ("string", "integer", "number", "boolean", "null")


def is_untyped(node: Schema) -> bool:
    return not ("type" in node or "anyOf" in node or "$ref" in node)


def admits_null(node: Schema, definitions: Definitions) -> bool:
    return any(is_untyped(branch) or "null" in types_of(branch) for branch in alternatives(node, definitions))


def json_type(value: Any) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "boolean"
        case int():
            return "integer"
        case float():
            return "number"
        case str():
            return "string"
        case list():
            return "array"
    return "object"


def recursive_definitions(definitions: Definitions) -> set[str]:
    """The definitions that lead back to themselves."""
    edges = {name: {reference(node) for node in nodes(body)} & definitions.keys() for name, body in definitions.items()}
    recursive = set()
    for name in edges:
        seen: set[str] = set()
        frontier = edges[name]
        while frontier and name not in frontier:
            seen |= frontier
            frontier = {target for source in frontier for target in edges[source]} - seen
        if frontier:
            recursive.add(name)
    return recursive


def copy_data(value: Any) -> Any:
    """A deep copy of JSON data."""
    if type(value) is dict:
        return {key: item if type(item) is str else copy_data(item) for key, item in value.items()}
    if type(value) is list:
        return [item if type(item) is str else copy_data(item) for item in value]
    return value


def definitions_of(root: Schema) -> Definitions:
    """The definitions to which the references in a schema point."""
    definitions: Definitions = root.get("$defs", {})
    return definitions
