"""Bring pydantic's output to one plain form, which is the same however the type was spelt."""

import json
from functools import lru_cache
from typing import Any

from schemagen.json_schema.walk import ANNOTATIONS, Definitions, json_type, nodes, reference, transform, types_of
from schemagen.model import Schema
from schemagen.text import merge_texts

_FIRST = (
    *("$ref", "type", "anyOf", "enum", "format", "title", "description", "properties", "required", "items"),
    *("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"),
)
_LAST = ("additionalProperties", "default", "examples", "$defs")
_RANK = {keyword: rank - len(_FIRST) for rank, keyword in enumerate(_FIRST)} | {
    keyword: rank + 1 for rank, keyword in enumerate(_LAST)
}
# pydantic leaves a constraint under its Python name when a union or a validator stands in its way.
_NUMBER_BOUNDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
}
_SIZE_NOUNS = {"string": "Length", "array": "Items", "object": "Properties"}
_MISPLACED = frozenset({*_NUMBER_BOUNDS, "min_length", "max_length"})


def in_order(node: Schema) -> Schema:
    return {keyword: node[keyword] for keyword in _ordered(tuple(node))}


@lru_cache(maxsize=1024)
def _ordered(keywords: tuple[str, ...]) -> list[str]:
    return sorted(keywords, key=lambda keyword: (_RANK.get(keyword, 0), keyword))


def tidy(schema: Schema) -> Schema:
    return transform(schema, _tidy_node)


def require_tags(schemas: list[Schema], definitions: Definitions) -> None:
    """A tagged union needs its tag even where the class gives it a default, so the schema must ask for it."""
    for node in (node for schema in schemas for node in nodes(schema)):
        if isinstance(discriminator := node.get("discriminator"), dict):
            for branch in (inner for choice in node.get("oneOf", ()) for inner in nodes(choice)):
                target = definitions.get(reference(branch), {})
                tag = discriminator["propertyName"]
                if tag in target.get("properties", ()):
                    needed = {tag, *target.get("required", ())}
                    target["required"] = [name for name in target["properties"] if name in needed]
                    target["properties"][tag].pop("default", None)


def _tidy_node(node: Schema) -> Schema:
    node.pop("discriminator", None)
    if "oneOf" in node and "anyOf" not in node:
        node["anyOf"] = node.pop("oneOf")
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "enum" in node:
        _type_enum(node)
    if "anyOf" in node:
        for bound in ("min", "max"):  # pydantic names a union's length as a string's, whatever its branches.
            if f"{bound}Length" in node:
                node[f"{bound}_length"] = node.pop(f"{bound}Length")
        node = _tidy_union(node)
    if not _MISPLACED.isdisjoint(node):
        _place_constraints(node)
    if node.get("type") == "array" and "prefixItems" not in node:
        node.setdefault("items", {})
    return node


def _type_enum(node: Schema) -> None:
    """Give each enum one type, since several dialects refuse an untyped or mixed one."""
    by_type: dict[str, list[Any]] = {}
    for value in node["enum"]:
        by_type.setdefault(json_type(value), []).append(value)
    if by_type.keys() == {"integer", "number"}:
        node["type"] = "number"
    elif len(by_type) == 1 and "null" not in by_type:
        node.setdefault("type", next(iter(by_type)))
    elif by_type:
        del node["enum"]
        node.pop("type", None)
        node["anyOf"] = [{"type": kind} | ({} if kind == "null" else {"enum": by_type[kind]}) for kind in by_type]


def _tidy_union(node: Schema) -> Schema:
    branches: list[Schema] = []
    for branch in node.pop("anyOf"):
        is_plain_union = "anyOf" in branch and branch.keys() <= {"anyOf", "description"}
        if is_plain_union and "description" in branch:
            node["description"] = merge_texts([node.get("description"), branch["description"]])
        branches += branch["anyOf"] if is_plain_union else [branch]
    branches = _merge_enums(sort_branches(branches))
    lift_description(node, branches)
    if any(branch.keys() <= ANNOTATIONS for branch in branches):
        return node  # One branch takes any value, so the others add nothing.
    return branches[0] | node if len(branches) == 1 else node | {"anyOf": branches}


def lift_description(node: Schema, branches: list[Schema]) -> None:
    """What is said of an optional value's only other branch is said of the value."""
    others = [branch for branch in branches if branch != {"type": "null"}]
    if len(others) == 1 and "description" in others[0]:
        node["description"] = merge_texts([node.get("description"), others[0].pop("description")])


def sort_branches(branches: list[Schema]) -> list[Schema]:
    """Python's typing cache can reorder a union, so the order must not come from it. Null goes last."""
    by_text = {json.dumps([types_of(branch), branch], sort_keys=True, default=str): branch for branch in branches}
    return [by_text[text] for text in sorted(by_text, key=lambda text: (text.startswith('[["null"]'), text))]


def _merge_enums(branches: list[Schema]) -> list[Schema]:
    merged: list[Schema] = []
    for branch in branches:
        previous = merged[-1] if merged else {}
        if branch.keys() == previous.keys() == {"type", "enum"} and branch["type"] == previous["type"]:
            added = [value for value in branch["enum"] if value not in previous["enum"]]
            merged[-1] = previous | {"enum": previous["enum"] + added}
        else:
            merged.append(branch)
    return merged


def _place_constraints(node: Schema) -> None:
    for name in [name for name in node if name in _MISPLACED]:
        targets = [(branch, _keyword_for(name, branch.get("type"))) for branch in node.get("anyOf", [node])]
        if any(keyword for _, keyword in targets) and isinstance(node[name], int | float):
            value = node.pop(name)
            for branch, keyword in targets:
                if keyword:
                    branch[keyword] = value


def _keyword_for(constraint: str, kind: Any) -> str | None:
    if constraint in _NUMBER_BOUNDS:
        return _NUMBER_BOUNDS[constraint] if kind in ("integer", "number") else None
    return constraint[:3] + _SIZE_NOUNS[kind] if isinstance(kind, str) and kind in _SIZE_NOUNS else None
