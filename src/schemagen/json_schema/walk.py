"""The one walk over JSON Schemas. It tells keywords from property names, and leaves data alone."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from schemagen._util.text import merge_texts
from schemagen.model import Schema

REF_PREFIX = "#/$defs/"
JSON_TYPES = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}
TYPE_NAMES = (*JSON_TYPES.values(), "object")
ANNOTATIONS = frozenset({"description", "title", "default", "examples", "deprecated"})
# The keywords that hold one subschema, a list of them, and an object of them.
SINGLE_KEYWORDS = frozenset(
    {"items", "additionalProperties", "propertyNames", "contentSchema", "contains", "not"}
    | {"if", "then", "else", "unevaluatedItems", "unevaluatedProperties"}
)
LISTED_KEYWORDS = frozenset({"anyOf", "oneOf", "allOf", "prefixItems"})
NAMED_KEYWORDS = frozenset({"properties", "patternProperties", "dependentSchemas", "$defs"})
_NESTING = SINGLE_KEYWORDS | LISTED_KEYWORDS | NAMED_KEYWORDS

Definitions = Mapping[str, Schema]
JsonPath = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""


class PlacedError(Exception):
    """An error in some JSON. `path` leads from its root to the value at fault."""

    def __init__(self, problem: str, *, path: JsonPath = ()) -> None:
        super().__init__(problem)
        self.path = path


def dotted(path: JsonPath) -> str:
    """A place in a schema, for a message."""
    return ".".join(map(str, path)) or "the root"


def property_at(path: JsonPath) -> str:
    """The root's property in which a place lies, or an empty string."""
    return str(path[1]) if len(path) > 1 and path[0] == "properties" else ""


def map_children(node: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy of the node with each direct subschema changed."""
    copy = node.copy()
    if _NESTING.isdisjoint(node):
        return copy
    for keyword, value in node.items():
        if keyword in SINGLE_KEYWORDS and isinstance(value, dict):
            copy[keyword] = change(value)
        elif keyword in LISTED_KEYWORDS and isinstance(value, list):
            copy[keyword] = [change(child) if isinstance(child, dict) else child for child in value]
        elif keyword in NAMED_KEYWORDS and isinstance(value, dict):
            copy[keyword] = {name: change(child) if isinstance(child, dict) else child for name, child in value.items()}
    return copy


def transform(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """Apply `change` to a copy of every node, children first. It may mutate the node that it gets."""

    def visit(node: Schema) -> Schema:
        return change(map_children(node, visit))

    return visit(schema)


def children(node: Schema) -> list[Schema]:
    """Each direct subschema, in reading order."""
    if _NESTING.isdisjoint(node):
        return []
    found = []
    for keyword, value in node.items():
        if keyword in SINGLE_KEYWORDS:
            found.append(value)
        elif keyword in LISTED_KEYWORDS and isinstance(value, list):
            found += value
        elif keyword in NAMED_KEYWORDS and isinstance(value, dict):
            found += value.values()
    return [child for child in found if isinstance(child, dict)]


def nodes(schema: Schema) -> Iterator[Schema]:
    """Every node once, in reading order, without following references."""
    pending = [schema]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def nodes_with_paths(schema: Any, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Schema]]:
    """Every node with its place, in reading order. The schema may be in any draft, and need not be valid."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    for keyword, value in schema.items():
        if isinstance(value, list) and keyword in (*LISTED_KEYWORDS, "items", "any_of"):
            for index, child in enumerate(value):
                yield from nodes_with_paths(child, (*path, keyword, index))
        elif isinstance(value, dict) and keyword in (*NAMED_KEYWORDS, "definitions"):
            for name, child in value.items():
                yield from nodes_with_paths(child, (*path, keyword, name))
        elif keyword in SINGLE_KEYWORDS:
            yield from nodes_with_paths(value, (*path, keyword))


def reachable(schema: Schema, definitions: Definitions) -> Iterator[Schema]:
    """Every node under a schema, visiting each definition that it refers to once."""
    seen = set()
    pending = [schema]
    while pending:
        for node in nodes(pending.pop()):
            yield node
            name = reference(node)
            if name in definitions and name not in seen:
                seen.add(name)
                pending.append(definitions[name])


def depth_measure(definitions: Definitions, is_level: Callable[[Schema], bool]) -> Callable[[Schema], int]:
    """Make a function that gives how many levels deep a node is. It follows references, and goes round a cycle once."""
    depths: dict[str, int] = {}

    def depth_of(node: Schema) -> int:
        deepest = max(map(depth_of, children(node)), default=0)
        name = reference(node)
        if name in definitions:
            if name not in depths:
                depths[name] = 0
                depths[name] = depth_of(definitions[name])
            deepest = max(deepest, depths[name])
        return deepest + 1 if is_level(node) else deepest

    return depth_of


def definitions_of(root: Schema) -> Definitions:
    """The definitions to which the references in a schema point."""
    definitions: Definitions = root.get("$defs", {})
    return definitions


def reference(node: Schema) -> str:
    """The name of the definition that a node refers to, or an empty string."""
    target = node.get("$ref")
    return target.removeprefix(REF_PREFIX) if isinstance(target, str) else ""


def pointer_path(value: Any, pointer: str, start: JsonPath = ()) -> JsonPath | None:
    """The place in a value that a JSON pointer names, when it is followed from `start`. None if there is none."""
    from urllib.parse import unquote  # Slow to import, and most schemas have no reference.

    path: list[str | int] = []
    for step in (*start, *(each.replace("~1", "/").replace("~0", "~") for each in unquote(pointer).split("/")[1:])):
        if isinstance(value, list) and str(step) in map(str, range(len(value))):
            step = int(step)
        elif not isinstance(value, dict) or step not in value:
            return None
        value = value[step]
        path.append(step)
    return tuple(path)


def resolve(node: Schema, definitions: Definitions) -> Schema:
    """The definition that a node refers to, through any chain of references, or else the node itself."""
    for _ in definitions:  # A longer chain would be a cycle.
        name = reference(node)
        if name not in definitions:
            break
        node = definitions[name]
    return node


def overlay(base: Schema, node: Schema) -> Schema:
    """`base` with what a referring or enclosing node says beside it. Both descriptions stay."""
    merged = base | {keyword: value for keyword, value in node.items() if keyword not in ("$ref", "anyOf")}
    if "description" in base and "description" in node:
        merged["description"] = merge_texts([node["description"], base["description"]])
    return merged


def without(node: Schema, *keywords: str) -> Schema:
    """A copy of a node that lacks these keywords."""
    return {keyword: value for keyword, value in node.items() if keyword not in keywords}


def annotations_of(node: Schema) -> Schema:
    """The keywords of a node that describe its values, and refuse none."""
    return {keyword: value for keyword, value in node.items() if keyword in ANNOTATIONS}


def with_null_branch(node: Schema) -> Schema:
    """A union of the node and null, with the node's annotations beside it."""
    constraints = without(node, *ANNOTATIONS)
    is_union = constraints.keys() == {"anyOf"}
    branches = [branch for branch in node["anyOf"] if branch != {"type": "null"}] if is_union else [constraints]
    return {"anyOf": [*branches, {"type": "null"}]} | annotations_of(node)


def add_words(node: Schema, sentence: str) -> Schema:
    """Put a sentence of ours after the author's description."""
    node["description"] = f"{node['description']}\n{sentence}" if node.get("description") else sentence
    return node


def branches_of(node: Any, definitions: Definitions) -> list[Schema]:
    """The branches of a union at any depth, with references followed. Any other schema is its own only branch."""
    found: list[Schema] = []
    followed = set()
    pending = [node]
    while pending:
        current = pending.pop()
        if not isinstance(current, dict):
            if current is not False:
                found.append({})
        elif "$ref" in current and (name := reference(current)) in definitions:
            if name not in followed:
                followed.add(name)
                pending.append(definitions[name])
        elif isinstance(current.get("anyOf"), list):
            pending.extend(reversed(current["anyOf"]))
        else:
            found.append(current)
    return found


def types_of(node: Schema) -> list[str]:
    """A node's `type` as a list, which is empty if it has none."""
    declared = node.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def may_hold_objects(node: Schema) -> bool:
    """Whether a value of this schema could be or contain an object. It spares most parameters a walk."""
    if "anyOf" in node:
        return any(map(may_hold_objects, node["anyOf"]))
    if node.get("type") == "array" and "prefixItems" not in node and isinstance(node.get("items"), dict):
        return may_hold_objects(node["items"])
    return node.get("type") not in ("string", "integer", "number", "boolean", "null")


def is_untyped(node: Schema) -> bool:
    return not ("type" in node or "anyOf" in node or "$ref" in node)


def admits_null(node: Schema, definitions: Definitions) -> bool:
    return any(is_untyped(branch) or "null" in types_of(branch) for branch in branches_of(node, definitions))


def json_type(value: Any) -> str:
    """The name that JSON Schema has for a value's type."""
    if type(value) in JSON_TYPES:
        return JSON_TYPES[type(value)]
    if isinstance(value, dict):
        return "object"
    return next((name for kind, name in JSON_TYPES.items() if isinstance(value, kind)), "object")


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def recursive_definitions(definitions: Definitions, within: Callable[[Schema], Iterator[Schema]] = nodes) -> set[str]:
    """The definitions that lead back to themselves, by references in the nodes that `within` gives for each."""
    targets = {name: set(map(reference, within(body))) & definitions.keys() for name, body in definitions.items()}
    return {name for name in targets if _leads_back(name, targets)}


def _leads_back(start: str, targets: Mapping[str, set[str]]) -> bool:
    """Whether a name can be reached from itself, where `targets` gives the names that each one refers to."""
    seen = set()
    pending = list(targets[start])
    while pending:
        name = pending.pop()
        if name == start:
            return True
        if name not in seen:
            seen.add(name)
            pending += targets[name]
    return False


def copy_data(value: Any) -> Any:
    """A deep copy of JSON data."""
    if type(value) is list:
        return list(map(copy_data, value))
    if type(value) is not dict:
        return value
    copy = value.copy()
    for key, item in value.items():
        if type(item) is not str:  # Most are, and this spares a call for each.
            copy[key] = copy_data(item)
    return copy
