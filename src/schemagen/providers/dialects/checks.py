"""What providers refuse in a schema. Each check looks at one node.

A schema that is sent as someone wrote it is judged by them. In ours, `rewrites.in_words_if` says the keyword in words.
"""

import re
from collections.abc import Iterator

from schemagen._util.text import to_json
from schemagen.json_schema.branches import required_keys
from schemagen.json_schema.walk import types_of
from schemagen.model import Schema
from schemagen.providers.dialects.dialect import NodeCheck, Refusal

GRAMMAR_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
"""The formats that every strict mode takes."""
UNICODE_CLASS = r"\\[pP]\{"
_LOOKAROUND = r"\(\?<?[=!]"
_BACKREFERENCE = r"\\[1-9k]|\(\?P="
_WORD_BOUNDARY = r"\\[bB]"
BEYOND_GRAMMARS = (UNICODE_CLASS, _LOOKAROUND, _BACKREFERENCE, _WORD_BOUNDARY)
"""The features of a pattern that a grammar compiler cannot express."""
SAY_IT = "Remove it, and say the same in the description."
_TYPED_BY = ("type", "anyOf", "oneOf", "allOf", "$ref", "enum")


def _has_type(node: Schema, kind: str) -> bool:
    return kind in (declared.lower() for declared in types_of(node))


def no_keywords(*refused: str) -> NodeCheck:
    return lambda node: [_not_allowed(keyword) for keyword in refused if keyword in node]


def only_keywords(*allowed: str) -> NodeCheck:
    return lambda node: [_not_allowed(keyword) for keyword in node if keyword not in allowed]


def _not_allowed(keyword: str) -> Refusal:
    return Refusal(f'the keyword "{keyword}" is not allowed', SAY_IT, keyword=keyword)


def only_formats(*allowed: str) -> NodeCheck:
    def check(node: Schema) -> Iterator[Refusal]:
        if "format" in node and node["format"] not in allowed:
            yield Refusal(f"the format {to_json(node['format'])} is not allowed", SAY_IT, keyword="format")

    return check


def patterns_without(*features: str) -> NodeCheck:
    """Refuse the patterns that use one of `features`, each given as a regular expression that finds it."""

    def check(node: Schema) -> Iterator[Refusal]:
        if "pattern" in node and (found := re.search("|".join(features), node["pattern"])):
            hint = "Simplify it, or move it to the description."
            yield Refusal(f"a pattern may not use {found[0]}", hint, keyword="pattern")

    return check


def object_root(root: Schema) -> Iterator[Refusal]:
    if [kind.lower() for kind in types_of(root)] != ["object"]:
        yield Refusal("the root of its schema is not an object", 'Give the root "type": "object".')


def root_has_properties(root: Schema) -> Iterator[Refusal]:
    if _has_type(root, "object") and root.keys().isdisjoint(("properties", "anyOf", "oneOf", "allOf", "$ref")):
        yield Refusal('the root of its schema has no "properties"', 'Add "properties": {}.')


def plain_root(root: Schema) -> Iterator[Refusal]:
    for keyword in ("anyOf", "oneOf", "allOf"):
        if keyword in root:
            hint = "List all the parameters at the root, and say in the description which go together."
            yield Refusal(f'the root of its schema has "{keyword}"', hint)


def arrays_have_items(node: Schema) -> Iterator[Refusal]:
    if _has_type(node, "array") and "items" not in node:
        yield Refusal('an array has no "items"', 'Give it "items". In Python, write list[T] in place of a tuple.')


def closed_objects(node: Schema) -> Iterator[Refusal]:
    if _has_type(node, "object") and node.get("additionalProperties") is not False:
        hint = 'Add "additionalProperties": false. Write a map as a list of key and value pairs.'
        yield Refusal("an object allows other keys than its properties", hint)


def all_required(node: Schema) -> Iterator[Refusal]:
    required = required_keys(node)
    for name in node.get("properties", ()):
        if name not in required:
            hint = 'List it in "required", and allow null if it may be left out.'
            yield Refusal(f'the property "{name}" is not required', hint, property_name=name)


def required_are_declared(node: Schema) -> Iterator[Refusal]:
    for name in required_keys(node):
        if _has_type(node, "object") and name not in node.get("properties", ()):
            yield Refusal(f'"{name}" is required, but is no property', 'Declare it, or take it out of "required".')


def typed_nodes(node: Schema) -> Iterator[Refusal]:
    refusal = Refusal("a value has no type", 'Add "type". Take a value of any type as JSON text.')
    if node.keys().isdisjoint(_TYPED_BY) or node.get("items") is True:
        yield refusal
    for name, child in node.get("properties", {}).items():
        if child is True:
            yield refusal._replace(property_name=name)


def no_boolean_properties(node: Schema) -> Iterator[Refusal]:
    for name, child in node.get("properties", {}).items():
        if isinstance(child, bool):
            problem = f'"{name}" in "properties" has the schema {to_json(child)}'
            yield Refusal(problem, "Give it a schema that is an object.", property_name=name)


def lone_references(node: Schema) -> Iterator[Refusal]:
    if "$ref" in node and len(node) > 1:
        yield Refusal('other keywords stand beside "$ref"', 'Move the "$ref" into an "anyOf" of one branch.')


def single_types(node: Schema) -> Iterator[Refusal]:
    if isinstance(node.get("type"), list):
        yield Refusal('"type" is a list', 'Give one type, with "nullable": true or "anyOf" for the others.')


def enums_have_one_type(node: Schema) -> Iterator[Refusal]:
    if "enum" in node and isinstance(node.get("type"), list):
        yield Refusal('"enum" stands beside a list of types', 'Use "anyOf", with a branch for each type.')


def scalar_enums(node: Schema) -> Iterator[Refusal]:
    if "enum" in node and any(isinstance(value, dict | list) for value in node["enum"]):
        yield Refusal("an enum holds an array or an object", SAY_IT, keyword="enum")


def text_enums(node: Schema) -> Iterator[Refusal]:
    if not all(isinstance(value, str) and value for value in node.get("enum", ())):
        yield Refusal("an enum holds something other than non-empty text", SAY_IT, keyword="enum")


def min_items_up_to_one(node: Schema) -> Iterator[Refusal]:
    if int(node.get("minItems", 0)) > 1:
        yield Refusal('"minItems" is more than 1', SAY_IT, keyword="minItems")


def single_items(node: Schema) -> Iterator[Refusal]:
    if isinstance(node.get("items"), list):
        yield Refusal('"items" is a list', 'Give one schema for all items, or use "prefixItems".')
