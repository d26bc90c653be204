"""Rewrites of one schema node that leave the form of arguments alone. What they remove, they say in words."""

import re

from schemagen.json_schema.keyword_text import in_words
from schemagen.json_schema.walk import ANNOTATIONS, add_words, overlay
from schemagen.model import Schema
from schemagen.providers._base import Rewrite

STRUCTURE = ("type", "description", "properties", "required", "items", "enum", "anyOf")
REFERENCES = ("$ref", "$defs")
UNICODE_CLASS = r"\\[pP]\{"
# What a grammar compiler cannot express: those classes, lookaround, backreferences and word boundaries.
BEYOND_GRAMMARS = (UNICODE_CLASS, r"\(\?<?[=!]", r"\\[1-9k]|\(\?P=", r"\\[bB]")


def move_to_words(node: Schema, keyword: str) -> Schema:
    value = node.pop(keyword)
    # Neither a closed object nor a default of null tells the model anything that the rest does not.
    if (keyword, value) in (("additionalProperties", False), ("default", None)):
        return node
    return add_words(node, in_words(keyword, value))


def only_keywords(*keywords: str) -> Rewrite:
    allowed = frozenset(keywords)

    def rewrite(node: Schema) -> Schema:
        for keyword in [keyword for keyword in node if keyword not in allowed]:
            move_to_words(node, keyword)
        return node

    return rewrite


def without_keywords(*keywords: str) -> Rewrite:
    def rewrite(node: Schema) -> Schema:
        for keyword in keywords:
            if keyword in node:
                move_to_words(node, keyword)
        return node

    return rewrite


def only_formats(*formats: str) -> Rewrite:
    return lambda node: move_to_words(node, "format") if "format" in node and node["format"] not in formats else node


def patterns_without(*features: str) -> Rewrite:
    refused = "|".join(features)
    return lambda node: (
        move_to_words(node, "pattern") if "pattern" in node and re.search(refused, node["pattern"]) else node
    )


def scalar_enums(node: Schema) -> Schema:
    return move_to_words(node, "enum") if "enum" in node and node.get("type") in ("array", "object") else node


def string_enums(node: Schema) -> Schema:
    return move_to_words(node, "enum") if "enum" in node and node.get("type") != "string" else node


def min_items_up_to_one(node: Schema) -> Schema:
    return move_to_words(node, "minItems") if node.get("minItems", 0) > 1 else node


def explicit_members(node: Schema) -> Schema:
    """Every array has `items` and every object has `properties`, even if they say nothing."""
    kind = node.get("type")
    if kind == "array":
        node.setdefault("items", {})
    elif kind == "object":
        node.setdefault("properties", {})
    return node


def explicit_required(node: Schema) -> Schema:
    if node.get("type") == "object":
        node.setdefault("required", [])
    return node


def lone_references(node: Schema) -> Schema:
    """Nothing stands beside a `$ref`: it moves into a union of one."""
    if "$ref" in node and len(node) > 1:
        node["anyOf"] = [{"$ref": node.pop("$ref")}]
    return node


def described_references(node: Schema) -> Schema:
    """Only a description stands beside a `$ref`."""
    return only_keywords("$ref", "description")(node) if "$ref" in node else node


def annotated_unions(node: Schema) -> Schema:
    """Only annotations stand beside `anyOf`."""
    return only_keywords("anyOf", *ANNOTATIONS)(node) if "anyOf" in node else node


def nullable_lone_unions(node: Schema) -> Schema:
    """OpenAPI's `nullable` replaces a null branch, and what stood beside `anyOf` moves into each branch."""
    if "anyOf" not in node:
        return node
    flattened = [inner for branch in node["anyOf"] for inner in branch.get("anyOf", [branch])]
    branches = [branch for branch in flattened if branch.get("type") != "null"]
    if len(branches) < len(flattened):
        node["nullable"] = True
    if len(branches) > 1 and "default" in node:
        move_to_words(node, "default")  # It would not fit every branch.
    merged = [overlay(branch, node) for branch in branches]
    return merged[0] if len(merged) == 1 else {"anyOf": merged}


def type_lists(node: Schema) -> Schema:
    """A union of bare types becomes a list of types."""
    if "anyOf" in node and all(branch.keys() == {"type"} for branch in node["anyOf"]):
        node["type"] = [branch["type"] for branch in node.pop("anyOf")]
    return node


def no_null_default(node: Schema) -> Schema:
    return move_to_words(node, "default") if node.get("default", ...) is None else node
