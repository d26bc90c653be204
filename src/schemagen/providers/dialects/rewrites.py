"""Rewrites of one schema node that leave the form of arguments alone. What they remove, they say in words."""

from schemagen.json_schema.keyword_text import in_words
from schemagen.json_schema.walk import ANNOTATIONS, add_words, map_children, overlay
from schemagen.model import Schema
from schemagen.providers.dialects import checks
from schemagen.providers.dialects.dialect import NodeCheck, Rewrite

STRUCTURE = ("type", "description", "properties", "required", "items", "enum", "anyOf")
REFERENCES = ("$ref", "$defs")
_CONDITIONS = (
    *("if", "then", "else", "not", "allOf", "oneOf", "contains", "dependentSchemas"),
    *("patternProperties", "unevaluatedItems", "unevaluatedProperties"),
)


def _move_to_words(node: Schema, keyword: str) -> Schema:
    """Replace a keyword by a sentence in the node's description."""
    value = node.pop(keyword)
    # Neither a closed object nor a default of null tells the model anything that the rest does not.
    if (keyword == "additionalProperties" and value is False) or (keyword == "default" and value is None):
        return node
    return add_words(node, in_words(keyword, value))


def in_words_if(*refusing: NodeCheck) -> Rewrite:
    """Say in words each keyword that one of these checks refuses."""

    def rewrite(node: Schema) -> Schema:
        for check in refusing:
            for refusal in check(node):
                _move_to_words(node, refusal.keyword)
        return node

    return rewrite


def only_keywords(*keywords: str) -> Rewrite:
    return in_words_if(checks.only_keywords(*keywords))


def without_keywords(*keywords: str) -> Rewrite:
    return in_words_if(checks.no_keywords(*keywords))


def conditions_in_words(schema: Schema) -> Schema:
    """Say in words, at any depth, the subschemas that test a value without giving its form.

    This comes before the re-encodings, which would take such a test for a value that the model sends.
    """
    return map_children(without_keywords(*_CONDITIONS)(schema.copy()), conditions_in_words)


def enums_without_empty_text(node: Schema) -> Schema:
    """An enum that holds "" becomes words, since Gemini is reported to refuse an empty value."""
    return _move_to_words(node, "enum") if "" in node.get("enum", ()) else node


def no_null_default(node: Schema) -> Schema:
    return _move_to_words(node, "default") if node.get("default", False) is None else node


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


def closed_objects(node: Schema) -> Schema:
    """An object that lists its properties and says nothing of other keys takes none."""
    if node.get("type") == "object" and node.get("properties"):
        node.setdefault("additionalProperties", False)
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
        _move_to_words(node, "default")  # It would not fit every branch.
    merged = [overlay(branch, node) for branch in branches]
    return merged[0] if len(merged) == 1 else {"anyOf": merged}


def nullable_flag(node: Schema) -> Schema:
    """`nullable` replaces a null branch, and a branch that is then alone replaces the union."""
    branches = node.get("anyOf", [])
    others = [branch for branch in branches if branch.get("type") != "null"]
    if not others or len(others) == len(branches):
        return node
    node["nullable"] = True
    return overlay(others[0], node) if len(others) == 1 else node | {"anyOf": others}


def type_lists(node: Schema) -> Schema:
    """A union of bare types becomes a list of types."""
    if "anyOf" in node and all(branch.keys() == {"type"} for branch in node["anyOf"]):
        node["type"] = [branch["type"] for branch in node.pop("anyOf")]
    return node
