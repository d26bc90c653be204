"""The keywords of one schema node, from any draft or from OpenAPI, as JSON Schema 2020-12 spells them."""

import math
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

from schemagen._util.text import clip, name_words, nearest, to_json
from schemagen.json_schema import walk
from schemagen.json_schema.branches import has_type_of, required_keys
from schemagen.model import Schema

NOTHING: Schema = {"not": {}}
"""The schema that no value fits."""
_PYTHON_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array"}
_PYTHON_TYPES |= {"tuple": "array", "dict": "object"}
_NUMBER_KEYWORDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_COUNT_KEYWORDS = ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
KEYWORDS_BY_TYPE = {
    "string": ("minLength", "maxLength", "pattern", "format", "contentMediaType", "contentEncoding", "contentSchema"),
    "integer": (*_NUMBER_KEYWORDS, "format"),
    "number": (*_NUMBER_KEYWORDS, "format"),
    "array": ("items", "prefixItems", "minItems", "maxItems", "uniqueItems", "contains", "minContains", "maxContains"),
    "object": (
        *("properties", "required", "additionalProperties", "patternProperties", "propertyNames"),
        *("minProperties", "maxProperties"),
    ),
}
_OTHER_SPELLINGS = {"$dynamicRef": "$ref", "$recursiveRef": "$ref"}
# Gemini's SDK writes these in snake case.
_OTHER_SPELLINGS |= {"_".join(name_words(name)): name for name in ("anyOf", "additionalProperties", *_COUNT_KEYWORDS)}
_SAYS_NOTHING_OF_VALUES = (
    *("$schema", "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary", "$comment"),
    *("propertyOrdering", "property_ordering"),
)


class InvalidSchemaError(walk.PlacedError):
    """A schema is legal in no draft."""


class _Expectation(NamedTuple):
    noun: str
    holds: Callable[[Any], bool]


def _is_count(value: Any) -> bool:
    if isinstance(value, str):  # Google's REST APIs write 64-bit integers as text.
        return value.isascii() and value.isdigit() and len(value) < 20
    return walk.is_number(value) and 0 <= value < math.inf and value == int(value)


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


_TEXT = _Expectation("text", lambda value: isinstance(value, str))
_OBJECT = _Expectation("an object", lambda value: isinstance(value, dict))
_SCHEMAS = _Expectation("a list of schemas", lambda value: bool(value) and type(value) is list)
# Draft 4 has a flag for an exclusive bound, and draft 3 has one for `required`.
_NUMBER_OR_FLAG = _Expectation("a number", lambda value: isinstance(value, int | float))
_EXPECTATIONS = {
    **dict.fromkeys(("description", "title", "pattern", "format", "$ref"), _TEXT),
    **dict.fromkeys((*walk.NAMED_KEYWORDS, "definitions", "dependencies", "dependentRequired"), _OBJECT),
    **dict.fromkeys(walk.LISTED_KEYWORDS, _SCHEMAS),
    **dict.fromkeys(("minimum", "maximum"), _Expectation("a number", walk.is_number)),
    **dict.fromkeys(_COUNT_KEYWORDS, _Expectation("a whole number", _is_count)),
    **dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), _NUMBER_OR_FLAG),
    "required": _Expectation("a list of names", lambda value: isinstance(value, bool) or _is_names(value)),
    "multipleOf": _Expectation("a number above 0", lambda value: walk.is_number(value) and 0 < value < math.inf),
    "enum": _Expectation("a list", lambda value: isinstance(value, list)),
    "type": _Expectation("a type's name or a list of them", lambda value: isinstance(value, str) or _is_names(value)),
}


def checked_keywords(written: Schema, path: walk.JsonPath) -> Schema:
    """A copy of a node's keywords that say something of values. Raises `InvalidSchemaError` for an illegal one."""
    node: Schema = {}
    # A dump from Gemini's SDK has null for each keyword that was not given.
    is_dump = str(written.get("type")).isupper() or written.get("nullable", False) is None
    for spelling, value in written.items():
        keyword = _OTHER_SPELLINGS.get(spelling, spelling)
        expected = _EXPECTATIONS.get(keyword)
        may_be_unset = keyword not in ("default", "const") and (is_dump or expected is None)
        if keyword in _SAYS_NOTHING_OF_VALUES or (value is None and may_be_unset):
            continue
        if expected is not None and not expected.holds(value):
            problem = f'"{spelling}" must be {expected.noun}, not {clip(to_json(value), 60)}'
            raise InvalidSchemaError(problem, path=(*path, spelling))
        node[keyword] = int(value) if keyword in _COUNT_KEYWORDS else value
    if "type" in node:
        node["type"] = _checked_types(walk.types_of(node), (*path, "type"))
    return node


def _checked_types(declared: list[str], path: walk.JsonPath) -> list[str]:
    kinds = list(dict.fromkeys(kind.lower() for kind in declared))  # Gemini writes them in capitals.
    for kind in kinds:
        if kind not in walk.TYPE_NAMES:
            problem = f'"{clip(kind, 60)}" is not a type of JSON Schema'
            meant = nearest(_PYTHON_TYPES.get(kind, kind), walk.TYPE_NAMES)
            raise InvalidSchemaError(f'{problem}, which has "{meant}"' if meant else problem, path=path)
    if not kinds:
        raise InvalidSchemaError('"type" lists no type', path=path)
    return kinds


def respell(node: Schema) -> None:
    """Replace the forms of earlier drafts and of OpenAPI, in a node whose subschemas are still as written."""
    if isinstance(node.get("items"), list):
        node["prefixItems"] = node.pop("items")
        if "additionalItems" in node:
            node["items"] = node["additionalItems"]
    node.pop("additionalItems", None)
    for name, needed in node.pop("dependencies", {}).items():
        keyword = "dependentRequired" if isinstance(needed, list) else "dependentSchemas"
        node[keyword] = node.get(keyword, {}) | {name: needed}
    for inclusive, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(node.get(exclusive), bool) and node.pop(exclusive) and inclusive in node:
            node[exclusive] = node.pop(inclusive)
    if "examples" in node and not isinstance(node["examples"], list):
        node["examples"] = [node["examples"]]
    if "example" in node:
        node["examples"] = [*node.get("examples", ()), node.pop("example")]
    if "const" in node and "enum" not in node:
        node["enum"] = [node.pop("const")]
    _gather_required(node)


def _gather_required(node: Schema) -> None:
    """List in `required` each property that says `"required": true` itself, as draft 3 and many people write it."""
    properties = node.get("properties", {}).items()
    flagged = [name for name, child in properties if isinstance(child, dict) and child.get("required") is True]
    node["required"] = list(dict.fromkeys(required_keys(node) + flagged))
    if not node["required"]:
        del node["required"]


def with_one_type(node: Schema) -> Schema:
    """The node with a list of types, or OpenAPI's `nullable`, as a union whose branches each have one type."""
    is_nullable = node.pop("nullable", False) is True
    kinds = node.get("type", [])
    if len(kinds) == 1:
        node["type"] = kinds[0]
    elif kinds and "anyOf" in node:
        node["allOf"] = [*node.get("allOf", ()), {"anyOf": [{"type": kind} for kind in node.pop("type")]}]
    elif kinds:
        node = _split_by_type(node, kinds)
    return walk.with_null_branch(node) if is_nullable else node


def _split_by_type(node: Schema, kinds: list[str]) -> Schema:
    branches = []
    for kind in kinds:
        own_keywords = KEYWORDS_BY_TYPE.get(kind, ())
        branch: Schema = {"type": kind} | {keyword: node[keyword] for keyword in node if keyword in own_keywords}
        if "enum" in node:
            values = [value for value in node["enum"] if has_type_of(value, {"type": kind})]
            if not values:
                continue
            if kind != "null":
                branch["enum"] = values
        branches.append(branch)
    rest = walk.without(node, "type", "enum", *chain.from_iterable(KEYWORDS_BY_TYPE.values()))
    return {"anyOf": branches} | rest if branches else rest | NOTHING
