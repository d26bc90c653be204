"""The forms that some dialects lack, each with its stand-in and its inverse. `docs/providers.md` shows them."""

import json
from typing import Any

from schemagen.json_schema.keyword_text import JSON_TEXT, NULL_FOR_DEFAULT
from schemagen.json_schema.walk import ANNOTATIONS, add_words, admits_null, is_untyped
from schemagen.model import Schema
from schemagen.providers.dialects.codec import Reencoding, Stage, UndecodableError, closed_object
from schemagen.text import clip, to_json

_EXTRA_KEY = "additional_properties"
_ENTRY_BOUNDS = {"minProperties": "minItems", "maxProperties": "maxItems"}


def _is_map(node: Schema) -> bool:
    return node.get("type") == "object" and node.get("additionalProperties", True) is not False


def _pairs_schema(node: Schema, _stage: Stage) -> Schema:
    values = node.pop("additionalProperties", True)
    key = node.pop("propertyNames", {})
    key = key if "$ref" in key or "anyOf" in key else {"type": "string"} | key
    pairs = {"type": "array", "items": closed_object({"key": key, "value": values if isinstance(values, dict) else {}})}
    if node.get("properties"):
        extra = add_words(pairs, "Any further keys, as key and value pairs.")
        return node | closed_object(node["properties"] | {_EXTRA_KEY: extra}, [*node.get("required", ()), _EXTRA_KEY])
    rest = {_ENTRY_BOUNDS.get(keyword, keyword): node[keyword] for keyword in node if keyword != "properties"}
    return add_words(rest | pairs, "A map, written as key and value pairs with distinct keys.")


def _to_pairs(value: Any, node: Schema, _stage: Stage) -> Any:
    if not isinstance(value, dict):
        return value
    declared = node.get("properties", {})
    pairs = [{"key": key, "value": item} for key, item in value.items() if key not in declared]
    return {key: value[key] for key in value if key in declared} | {_EXTRA_KEY: pairs} if declared else pairs


def _from_pairs(value: Any, node: Schema, _stage: Stage) -> Any:
    if not node.get("properties"):
        return value if isinstance(value, dict) else _add_pairs({}, value)
    if not isinstance(value, dict):
        return value
    return _add_pairs({key: value[key] for key in value if key != _EXTRA_KEY}, value.get(_EXTRA_KEY, []))


def _add_pairs(mapping: dict[str, Any], pairs: Any) -> dict[str, Any]:
    for pair in pairs if isinstance(pairs, list) else [None]:
        if not (isinstance(pair, dict) and pair.keys() == {"key", "value"} and isinstance(pair["key"], str)):
            raise UndecodableError('expected a list of {"key": text, "value": ...} objects.')
        if pair["key"] in mapping:
            raise UndecodableError(f"the key {clip(to_json(pair['key']), 60)} is given twice.")
        mapping[pair["key"]] = pair["value"]
    return mapping


map_as_pairs = Reencoding(_is_map, _pairs_schema, _to_pairs, _from_pairs)


def _item_keys(node: Schema) -> list[str]:
    return [f"item_{position}" for position in range(1, len(node["prefixItems"]) + 1)]


def _tuple_schema(node: Schema, _stage: Stage) -> Schema:
    keys = _item_keys(node)
    rest = {key: node[key] for key in node if key not in ("prefixItems", "items", "minItems", "maxItems")}
    return rest | closed_object(dict(zip(keys, node["prefixItems"], strict=True)), keys[: node.get("minItems", 0)])


def _tuple_to_object(value: Any, node: Schema, _stage: Stage) -> Any:
    return dict(zip(_item_keys(node), value, strict=False)) if isinstance(value, list) else value


def _object_to_tuple(value: Any, node: Schema, _stage: Stage) -> Any:
    if isinstance(value, list):
        return value
    keys = _item_keys(node)
    if not isinstance(value, dict) or len(value) < node.get("minItems", 0) or not value.keys() <= set(keys):
        raise UndecodableError(f"expected an object with the keys {', '.join(keys)}.")
    given = max((position for position, key in enumerate(keys, 1) if key in value), default=0)
    return [value.get(key, item.get("default")) for key, item in zip(keys[:given], node["prefixItems"], strict=False)]


tuple_as_object = Reencoding(lambda node: "prefixItems" in node, _tuple_schema, _tuple_to_object, _object_to_tuple)


def _text_schema(node: Schema, _stage: Stage) -> Schema:
    return add_words(node | {"type": "string"}, JSON_TEXT)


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


def _to_text(value: Any, _node: Schema, _stage: Stage) -> str:
    return json.dumps(value, ensure_ascii=False)


any_as_text = Reencoding(is_untyped, _text_schema, _to_text, _from_text)


def _is_empty_object(node: Schema) -> bool:
    return node.get("properties") == {}


def _empty_object_schema(node: Schema, stage: Stage) -> Schema:
    if not stage.before["properties"]:
        return node  # A tool without parameters, whose root stays an object.
    return {key: node[key] for key in node if key in ANNOTATIONS} | {"type": "string", "enum": ["{}"]}


def _empty_object_to_text(value: Any, node: Schema, stage: Stage) -> Any:
    return value if node is stage.before else _to_text(value, node, stage)


empty_object_as_text = Reencoding(_is_empty_object, _empty_object_schema, _empty_object_to_text, _from_text)


def _optional_names(node: Schema) -> list[str]:
    required = set(node.get("required", ()))
    return [name for name in node.get("properties", ()) if name not in required]


def _all_required_schema(node: Schema, stage: Stage) -> Schema:
    properties = dict(node["properties"])
    for name in _optional_names(node):
        child = properties[name]
        has_null = admits_null(child, stage.definitions)
        if not has_null or is_untyped(child):
            inner = {keyword: child[keyword] for keyword in child if keyword not in ANNOTATIONS}
            branches = inner["anyOf"] if inner.keys() == {"anyOf"} else [inner]
            outer = {keyword: child[keyword] for keyword in child if keyword in ANNOTATIONS}
            properties[name] = {"anyOf": [*branches, {"type": "null"}]} | outer
        if not has_null:
            add_words(properties[name], NULL_FOR_DEFAULT if "default" in child else "May be null.")
    return node | {"properties": properties, "required": list(properties)}


def _fill_optional(value: Any, node: Schema, stage: Stage) -> Any:
    if not isinstance(value, dict):
        return value

    def left_out(child: Schema) -> Any:
        # Where null means None, only the default itself can say "the default".
        is_ambiguous = "default" in child and admits_null(child, stage.definitions)
        return stage.encode(child["default"], child) if is_ambiguous else None

    return value | {name: left_out(node["properties"][name]) for name in _optional_names(node) if name not in value}


def _drop_nulls(value: Any, node: Schema, stage: Stage) -> Any:
    if not isinstance(value, dict):
        return value
    nulls = (name for name in _optional_names(node) if name in value and value[name] is None)
    left_out = {name for name in nulls if not admits_null(node["properties"][name], stage.definitions)}
    return {name: item for name, item in value.items() if name not in left_out}


optional_as_nullable = Reencoding(
    lambda node: bool(_optional_names(node)), _all_required_schema, _fill_optional, _drop_nulls
)
