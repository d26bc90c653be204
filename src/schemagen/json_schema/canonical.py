"""Bring pydantic's output to one plain form, which is the same however the type was spelt."""

import json
from functools import lru_cache
from typing import Any

from schemagen._util.text import merge_texts
from schemagen.json_schema.walk import ANNOTATIONS, Definitions, json_type, nodes, reference, transform, types_of
from schemagen.model import Schema

_FIRST = (
    *("$ref", "type", "anyOf", "enum", "format", "title", "description", "properties", "required", "items"),
    *("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"),
)
_LAST = ("additionalProperties", "default", "examples", "$defs")
_NUMBER_KEYWORDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
}
_CONSTRAINT_KEYWORDS = {
    "integer": _NUMBER_KEYWORDS,
    "number": _NUMBER_KEYWORDS,
    "string": {"min_length": "minLength", "max_length": "maxLength"},
    "array": {"min_length": "minItems", "max_length": "maxItems"},
    "object": {"min_length": "minProperties", "max_length": "maxProperties"},
}
# pydantic leaves a constraint under its Python name when a union or a validator stands in its way.
_PYTHON_NAMES = frozenset({*_NUMBER_KEYWORDS, "min_length", "max_length"})


def in_order(node: Schema) -> Schema:
    """The node with its keywords in the one order in which they are exported."""
    given = tuple(node)
    ordered = _ordered(given)
    return node if ordered == given else {keyword: node[keyword] for keyword in ordered}


@lru_cache(maxsize=1024)
def _ordered(keywords: tuple[str, ...]) -> tuple[str, ...]:
    first = [keyword for keyword in _FIRST if keyword in keywords]
    last = [keyword for keyword in _LAST if keyword in keywords]
    others = sorted(set(keywords).difference(first, last))
    return *first, *others, *last


def tidy(schema: Schema) -> Schema:
    """The schema with flat, sorted unions, typed enums, and each constraint under its JSON Schema name."""
    return transform(schema, _tidy_node)


def require_tags(schemas: list[Schema], definitions: Definitions) -> None:
    """Make each class of a tagged union require its tag, which is needed even where the class has a default for it."""
    for union in [node for schema in schemas for node in nodes(schema) if isinstance(node.get("discriminator"), dict)]:
        for inner in nodes({"oneOf": union.get("oneOf", [])}):
            definition = definitions.get(reference(inner), {})
            if (tag := union["discriminator"].get("propertyName")) in definition.get("properties", ()):
                required = {tag, *definition.get("required", ())}
                definition["required"] = [name for name in definition["properties"] if name in required]
                definition["properties"][tag].pop("default", None)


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
    if not _PYTHON_NAMES.isdisjoint(node):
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
        branches += branch["anyOf"] if is_plain_union else [branch]
        if is_plain_union and "description" in branch:
            node["description"] = merge_texts([node.get("description"), branch["description"]])
    branches = _merge_enums(sort_branches(branches))
    lift_description(node, branches)
    if any(branch.keys() <= ANNOTATIONS for branch in branches):
        return node  # One branch takes any value, so the others add nothing.
    if len(branches) == 1:
        return branches[0] | node
    return node | {"anyOf": branches}


def lift_description(node: Schema, branches: list[Schema]) -> None:
    """Move the description of an optional value's only other branch to the value itself."""
    others = [branch for branch in branches if branch != {"type": "null"}]
    if len(others) == 1 and "description" in others[0]:
        node["description"] = merge_texts([node.get("description"), others[0].pop("description")])


def sort_branches(branches: list[Schema]) -> list[Schema]:
    """Sort a union's branches, null last, and drop repeats. The written order is lost in Python's typing cache."""
    if branches[1:] == [{"type": "null"}] and types_of(branches[0]) != ["null"]:
        return branches  # Most unions are an optional value, which is in order already.
    by_text = {json.dumps([types_of(branch), branch], sort_keys=True, default=str): branch for branch in branches}
    ordered = [by_text[text] for text in sorted(by_text)]
    return sorted(ordered, key=lambda branch: types_of(branch) == ["null"])


def _merge_enums(branches: list[Schema]) -> list[Schema]:
    """Join neighbouring branches that only list values of one type."""
    merged: list[Schema] = []
    for branch in branches:
        last = merged[-1] if merged else {}
        if last.keys() == branch.keys() == {"type", "enum"} and last["type"] == branch["type"]:
            added = [value for value in branch["enum"] if value not in last["enum"]]
            merged[-1] = last | {"enum": last["enum"] + added}
        else:
            merged.append(branch)
    return merged


def _place_constraints(node: Schema) -> None:
    """Move each constraint that has its Python name to the branches for which it holds, under their keyword for it."""
    for name, value in list(node.items()):
        if name not in _PYTHON_NAMES or not isinstance(value, int | float):
            continue
        for branch in node.get("anyOf", [node]):
            if keyword := constraint_keyword(name, branch):
                branch[keyword] = value
                node.pop(name, None)


def constraint_keyword(python_name: str, node: Schema) -> str | None:
    """The keyword that a constraint such as `min_length` has in this node. None if its type has no such constraint."""
    return _CONSTRAINT_KEYWORDS.get(str(node.get("type")), {}).get(python_name)
