"""Say what is wrong with a value, in words that let a model or an author repair it."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from schemagen._util.text import clip, did_you_mean, to_json
from schemagen.json_schema.assertions import FORMATS
from schemagen.json_schema.branches import branches_for, declared_types, object_at
from schemagen.json_schema.keyword_text import in_words
from schemagen.json_schema.walk import Definitions, JsonPath, branches_of
from schemagen.model import Schema

_MAX_CHOICES = 12
_MAX_PLACE_CHARACTERS = 200


class Fault(NamedTuple):
    """A keyword of a node that a value does not meet. `path` leads to the value, or to the key at fault."""

    keyword: str
    node: Schema
    value: Any
    path: JsonPath = ()
    is_optional: bool = False
    """Whether the value is that of a key which may be left out."""


class Misfit(NamedTuple):
    """What is wrong, and where in the value."""

    path: JsonPath
    message: str

    def __str__(self) -> str:
        steps = [f"[{step}]" if isinstance(step, int) else f".{clip(step, 60)}" for step in self.path]
        place = "".join(steps).removeprefix(".") or "arguments"
        opening = "..." if len(place) >= _MAX_PLACE_CHARACTERS else ""
        return f"{opening}{place[-_MAX_PLACE_CHARACTERS:]}: {self.message}"


def explain(fault: Fault, definitions: Definitions, *, with_advice: bool) -> Misfit:
    """Put a fault into words. The advice is for the mistakes that models and their clients often make."""
    message = _message(fault, definitions)
    if with_advice and fault.is_optional and fault.value == "":
        message += " It is optional: leave it out if there is no value."
    elif with_advice and _is_quoted_json(fault, definitions):
        message += " Send the value itself, without quotes around it."
    return Misfit(fault.path, message)


def _message(fault: Fault, definitions: Definitions) -> str:
    node = fault.node
    properties = object_at(node, "properties")
    match fault.keyword:
        case "required":
            wanted = object_at(properties, str(fault.path[-1]))
            expected = f"; expected {_expected(wanted)}" if declared_types(wanted) else ""
            return f"required but missing{expected}."
        case "additionalProperties" if not properties:
            return "unknown key. No key is allowed here."
        case "additionalProperties":
            return f"unknown key.{did_you_mean(str(fault.path[-1]), properties)} Allowed: {_choices(list(properties))}."
        case "missing-tag":
            return f"expected {_expected(node)}, got nothing."
        case "uniqueItems":
            return "the items must be unique."
        case "type" | "anyOf" | "enum" | "const":
            return _wrong_value(fault.value, node, definitions)
        case "format":
            return f'expected a {node["format"]} such as "{FORMATS[node["format"]].example}", got {shown(fault.value)}.'
        case "false":
            return "no value is allowed here."
        case "oneOf":
            return f"{shown(fault.value)} fits several alternatives, and must fit only one."
    return f"{shown(fault.value)} is not allowed. {clip(in_words(fault.keyword, node[fault.keyword]), 200)}"


def _wrong_value(value: Any, node: Schema, definitions: Definitions) -> str:
    branches = branches_of(node, definitions)
    expected = " or ".join(dict.fromkeys(map(_expected, branches))) or "nothing"
    message = f"expected {expected}, got {shown(value)}."
    if not isinstance(value, str):
        return message
    names = [choice for branch in branches for choice in _listed_values(branch) if isinstance(choice, str)]
    return message + did_you_mean(value, names)


def _is_quoted_json(fault: Fault, definitions: Definitions) -> bool:
    """Whether a refused text is the JSON of a value of the right type."""
    if not isinstance(fault.value, str) or fault.keyword not in ("type", "anyOf"):
        return False
    try:
        value = json.loads(fault.value)
    except (ValueError, RecursionError):
        return False
    return not isinstance(value, str) and bool(branches_for(value, fault.node, definitions))


def _listed_values(node: Schema) -> list[Any]:
    if "const" in node:
        return [node["const"]]
    return list(node["enum"]) if isinstance(node.get("enum"), list) else []


def _expected(node: Schema) -> str:
    if listed := _listed_values(node):
        return f"one of {_choices([to_json(value) for value in listed])}"
    if properties := object_at(node, "properties"):
        return f"object with the keys {_choices(list(properties))}"
    types = " or ".join(declared_types(node)) or "another value"
    return f"{types} ({node['format']})" if "format" in node else types


def shown(value: Any) -> str:
    """The start of a value, as JSON."""
    return clip(to_json(value), 60)


def _choices(texts: Sequence[str]) -> str:
    listed = ", ".join(clip(text, 60) for text in texts[:_MAX_CHOICES])
    return f"{listed} and {len(texts) - _MAX_CHOICES} more" if len(texts) > _MAX_CHOICES else listed
