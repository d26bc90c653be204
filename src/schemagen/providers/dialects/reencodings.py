"""The forms that some dialects lack, each with its stand-in and its inverse. `docs/providers.md` shows them."""

import json
from typing import Any

from schemagen._util.text import clip, to_json
from schemagen.json_schema.branches import object_at
from schemagen.json_schema.keyword_text import JSON_TEXT, NULL_FOR_DEFAULT
from schemagen.json_schema.walk import add_words, admits_null, annotations_of, is_untyped, with_null_branch, without
from schemagen.model import Schema
from schemagen.providers.dialects.codec import Reencoding, Stage, UndecodableError, closed_object

_EXTRA_KEY = "additional_properties"
_ENTRY_BOUNDS = {"minProperties": "minItems", "maxProperties": "maxItems"}


def _is_root_without_parameters(node: Schema, stage: Stage) -> bool:
    return node.get("properties") == {} and not stage.before["properties"]


def _is_map(node: Schema) -> bool:
    return node.get("type") == "object" and node.get("additionalProperties", True) is not False


def _stays_an_object(node: Schema, stage: Stage) -> bool:
    """Whether a map keeps its own keys, with the pairs under one more. The root must always be an object."""
    return bool(node.get("properties")) or _is_root_without_parameters(node, stage)


def _pairs_schema(node: Schema, stage: Stage) -> Schema:
    value = object_at(node, "additionalProperties")
    node.pop("additionalProperties", None)
    key = node.pop("propertyNames", {})
    if "$ref" not in key and "anyOf" not in key:
        key = {"type": "string"} | key
    pairs = {"type": "array", "items": closed_object({"key": key, "value": value})}
    if _stays_an_object(node, stage):
        properties = node["properties"] | {_EXTRA_KEY: add_words(pairs, "Any further keys, as key and value pairs.")}
        return node | closed_object(properties, required=[*node.get("required", ()), _EXTRA_KEY])
    rest = {_ENTRY_BOUNDS.get(keyword, keyword): node[keyword] for keyword in without(node, "properties")}
    return add_words(rest | pairs, "A map, written as key and value pairs with distinct keys.")


def _to_pairs(value: Any, node: Schema, stage: Stage) -> Any:
    if not isinstance(value, dict):
        return value
    declared = node.get("properties", {})
    pairs = [{"key": key, "value": item} for key, item in value.items() if key not in declared]
    if not _stays_an_object(node, stage):
        return pairs
    return {key: item for key, item in value.items() if key in declared} | {_EXTRA_KEY: pairs}


def _from_pairs(value: Any, node: Schema, stage: Stage) -> Any:
    if _stays_an_object(node, stage):
        return _add_pairs(without(value, _EXTRA_KEY), value.get(_EXTRA_KEY, [])) if isinstance(value, dict) else value
    return value if isinstance(value, dict) else _add_pairs({}, value)


def _add_pairs(mapping: dict[str, Any], pairs: Any) -> dict[str, Any]:
    for pair in pairs if isinstance(pairs, list) else [None]:
        if not isinstance(pair, dict) or pair.keys() != {"key", "value"} or not isinstance(pair["key"], str):
            raise UndecodableError('expected a list of {"key": text, "value": ...} objects.')
        if pair["key"] in mapping:
            raise UndecodableError(f"the key {clip(to_json(pair['key']), 60)} is given twice.")
        mapping[pair["key"]] = pair["value"]
    return mapping


map_as_pairs = Reencoding(applies=_is_map, rewrite=_pairs_schema, encode=_to_pairs, decode=_from_pairs)


def _item_keys(node: Schema) -> list[str]:
    return [f"item_{position}" for position in range(1, len(node["prefixItems"]) + 1)]


def _tuple_schema(node: Schema, _stage: Stage) -> Schema:
    keys = _item_keys(node)
    properties = dict(zip(keys, node["prefixItems"], strict=True))
    rest = without(node, "prefixItems", "items", "minItems", "maxItems")
    return rest | closed_object(properties, required=keys[: node.get("minItems", 0)])


def _tuple_to_object(value: Any, node: Schema, _stage: Stage) -> Any:
    return dict(zip(_item_keys(node), value, strict=False)) if isinstance(value, list) else value


def _object_to_tuple(value: Any, node: Schema, _stage: Stage) -> Any:
    if isinstance(value, list):
        return value
    keys = _item_keys(node)
    if not isinstance(value, dict) or len(value) < node.get("minItems", 0) or not value.keys() <= set(keys):
        raise UndecodableError(f"expected an object with the keys {', '.join(keys)}.")
    while keys and keys[-1] not in value:
        keys.pop()
    return [value.get(key, item.get("default")) for key, item in zip(keys, node["prefixItems"], strict=False)]


tuple_as_object = Reencoding(lambda node: "prefixItems" in node, _tuple_schema, _tuple_to_object, _object_to_tuple)


def _from_text(value: Any, _node: Schema, _stage: Stage) -> Any:
    if not isinstance(value, str):
        return value
    try:
        parsed = json.loads(value)
        # Python's parser lets through NaN, infinities and lone surrogates, none of which is JSON.
        json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return value  # The schema allows any string, so one that is not JSON stands for itself.
    return parsed


any_as_text = Reencoding(
    applies=is_untyped,
    rewrite=lambda node, _stage: add_words(node | {"type": "string"}, JSON_TEXT),
    encode=lambda value, _node, _stage: to_json(value),
    decode=_from_text,
)


def _empty_object_schema(node: Schema, stage: Stage) -> Schema:
    if _is_root_without_parameters(node, stage):
        return node
    return annotations_of(node) | {"type": "string", "enum": ["{}"]}


empty_object_as_text = Reencoding(
    applies=lambda node: node.get("properties") == {},
    rewrite=_empty_object_schema,
    encode=lambda value, node, stage: value if _is_root_without_parameters(node, stage) else to_json(value),
    decode=_from_text,
)


def _optional_properties(node: Schema) -> dict[str, Schema]:
    required = set(node.get("required", ()))
    return {name: child for name, child in node.get("properties", {}).items() if name not in required}


def _all_required_schema(node: Schema, stage: Stage) -> Schema:
    properties = dict(node["properties"])
    for name, child in _optional_properties(node).items():
        if is_untyped(child):
            properties[name] = with_null_branch(child)
        elif not admits_null(child, stage.definitions):
            meaning = NULL_FOR_DEFAULT if "default" in child else "May be null."
            properties[name] = add_words(with_null_branch(child), meaning)
    return node | {"properties": properties, "required": list(properties)}


def _fill_optional(value: Any, node: Schema, stage: Stage) -> Any:
    if not isinstance(value, dict):
        return value
    filled = dict(value)
    for name, child in _optional_properties(node).items():
        if name not in value:
            # Where null means None, only the default itself can say "the default".
            needs_default = "default" in child and admits_null(child, stage.definitions)
            filled[name] = stage.encode(child["default"], child) if needs_default else None
    return filled


def _drop_nulls(value: Any, node: Schema, stage: Stage) -> Any:
    if not isinstance(value, dict):
        return value
    nulls = {name: child for name, child in _optional_properties(node).items() if value.get(name, ...) is None}
    return without(value, *(name for name, child in nulls.items() if not admits_null(child, stage.definitions)))


optional_as_nullable = Reencoding(_optional_properties, _all_required_schema, _fill_optional, _drop_nulls)
