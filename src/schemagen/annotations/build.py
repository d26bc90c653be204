"""The schemas of one tool's arguments and of its result."""

import json
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo
from pydantic.json_schema import JsonSchemaMode

from schemagen.annotations.fields import NO_DEFAULT, Slot
from schemagen.annotations.generator import Generator
from schemagen.annotations.normalise import PLAIN_TYPES, UnsupportedTypeError
from schemagen.annotations.values import to_json_data
from schemagen.credentials import is_secret_name
from schemagen.json_schema.canonical import in_order, require_tags, tidy
from schemagen.json_schema.references import compact
from schemagen.json_schema.walk import Definitions, admits_null, folding, nodes, overlay, reachable, resolve, transform
from schemagen.limits import MAX_SCHEMA_NODES, MAX_TYPE_DEPTH
from schemagen.model import Schema
from schemagen.text import clip, merge_texts

_VALUE_MODULES = frozenset({"builtins", "datetime", "decimal", "uuid", "pathlib", "pathlib._local", "ipaddress"})
_MEMO_LIMIT = 10_000
_memo: dict[Hashable, Schema] = {}


class Arguments(NamedTuple):
    schema: Schema
    unsupported: dict[str, str]
    """Why a parameter has no schema, by its name. It takes any value in `schema`."""
    classes: Mapping[type, Mapping[str, str]]
    """The classes that the parameters use, each with its fields' exported keys."""


class _Generated(NamedTuple):
    schemas: dict[str, Schema]
    definitions: Definitions
    classes: Mapping[type, Mapping[str, str]]


def arguments_schema(described: Sequence[tuple[Slot, Sequence[str]]]) -> Arguments:
    """Each parameter comes with all that is said of it."""
    slots = [slot for slot, _ in described]
    schemas: dict[str, Schema] = {}
    unsupported: dict[str, str] = {}
    with_classes: dict[str, Any] = {}
    for slot in slots:
        try:
            if choices := _text_choices(slot.annotation):  # Nearly every one differs, so remembering it saves nothing.
                schemas[slot.name] = (_memo.get(str) or _remember(str, str, "validation")) | {"enum": choices}
            elif (key := _structural_key(slot.annotation)) is None:
                with_classes[slot.name] = slot.annotation
            else:
                schemas[slot.name] = _memo.get(key) or _remember(key, slot.annotation, "validation")
        except UnsupportedTypeError as error:
            unsupported[slot.name] = str(error)
    generated = _generate_what_can_be(with_classes, unsupported)
    schemas |= generated.schemas

    properties = {
        slot.keys[0]: _property(slot, texts, schemas.get(slot.name, {}), generated.definitions)
        for slot, texts in described
    }
    root: Schema = {"type": "object", "properties": properties}
    if required := [slot.keys[0] for slot in slots if slot.required]:
        root["required"] = required
    root["additionalProperties"] = False
    if generated.definitions:
        root = _finish(root, generated.definitions)
    return Arguments(root, unsupported, generated.classes)


def result_schema(annotation: Any) -> Schema:
    """Raises `UnsupportedTypeError`."""
    key = _structural_key(annotation)
    if key is not None:
        return _memo.get(("result", key)) or _remember(("result", key), annotation, "serialization")
    generated = _generate({"result": annotation}, "serialization")
    root = generated.schemas["result"]
    if (target := resolve(root, generated.definitions)) is not root:
        root = overlay(target, root)  # MCP wants to see "type": "object" at the root.
    return _finish(root, generated.definitions)


def _finish(root: Schema, definitions: Definitions) -> Schema:
    compacted = tidy(compact(root, definitions))
    kept = compacted.get("$defs", {})

    def finish_node(node: Schema) -> Schema:
        for name, child in node.get("properties", {}).items():
            if (
                isinstance(child, dict)
                and "default" in child
                and not _shows_default(name, child, child["default"], kept)
            ):
                del child["default"]
        return in_order(node)

    return transform(compacted, finish_node)


def _property(slot: Slot, texts: Sequence[str], schema: Schema, definitions: Definitions) -> Schema:
    node = schema.copy()
    if description := merge_texts([*texts, schema.get("description")]):
        node["description"] = description
    if slot.default is not NO_DEFAULT:
        try:
            default = to_json_data(slot.default)
        except ValueError:
            return in_order(node)
        if _shows_default(slot.keys[0], node, default, definitions):
            node["default"] = default
    return in_order(node)


def _shows_default(name: str, node: Schema, default: Any, definitions: Definitions) -> bool:
    if default is None:  # `x: str = None` must not invite a null that the type refuses.
        return admits_null(node, definitions)
    if isinstance(default, bool) or default == "":
        return True
    if is_secret_name(name):
        return False
    return isinstance(default, int | float) or not any(inner.get("format") == "password" for inner in nodes(node))


def _remember(key: Hashable, annotation: Any, mode: JsonSchemaMode) -> Schema:
    if len(_memo) >= _MEMO_LIMIT:
        _memo.clear()
    schema = _memo[key] = transform(_generate({"value": annotation}, mode).schemas["value"], in_order)
    return schema


def _generate_what_can_be(annotations: dict[str, Any], unsupported: dict[str, str]) -> _Generated:
    """Generate together, so that classes share definitions; on failure, find the parameters at fault."""
    if not annotations:
        return _Generated({}, {}, {})
    try:
        return _generate(annotations, "validation")
    except UnsupportedTypeError:
        for name, annotation in annotations.items():
            try:
                _generate({name: annotation}, "validation")
            except UnsupportedTypeError as error:
                unsupported[name] = str(error)
    return _generate({name: annotations[name] for name in annotations if name not in unsupported}, "validation")


def _generate(annotations: Mapping[str, Any], mode: JsonSchemaMode) -> _Generated:
    generator = Generator()
    try:
        # The list makes pydantic report a class that is not fully defined, and accept a deferred one.
        inputs = [(name, mode, TypeAdapter(list[hint]).core_schema) for name, hint in annotations.items()]  # type: ignore[valid-type]
        by_name, found = generator.generate_definitions(inputs)
        schemas = {name: by_name[name, mode]["items"] for name in annotations}
        definitions: dict[str, Schema] = {str(name): body for name, body in found.items()}
        require_tags([*schemas.values(), *definitions.values()], definitions)
        json.dumps([schemas, definitions], allow_nan=False, ensure_ascii=False, default=_no_json_form).encode()
        depth_of = folding(definitions, lambda node, inner: ("type" in node) + max(inner, default=0))
        if definitions and max(map(depth_of, schemas.values())) > MAX_TYPE_DEPTH:
            raise RecursionError
    except RecursionError:
        raise UnsupportedTypeError(f"has a type nested more than {MAX_TYPE_DEPTH} levels deep") from None
    except Exception as error:  # A class's own hooks run here, and may raise anything.
        raise UnsupportedTypeError(_explain(error)) from None
    for schema in schemas.values():
        if sum(1 for _ in reachable(schema, definitions)) > MAX_SCHEMA_NODES:
            raise UnsupportedTypeError(f"has a type of more than {MAX_SCHEMA_NODES:,} parts")
    tidied = {name: tidy(body) for name, body in definitions.items()}
    return _Generated({name: tidy(schema) for name, schema in schemas.items()}, tidied, generator.classes)


def _no_json_form(value: object) -> None:
    raise ValueError(f"its schema holds a {type(value).__name__} object")


def _explain(error: Exception) -> str:
    message = getattr(error, "message", None) or str(error)
    if named := re.search(r"<class '(?:[^']*\.)?([^'.]+)'>", message):
        return f"uses the class {named[1]}, which has no JSON form"
    return f"has a type with no JSON form: {clip(' '.join(message.split()), 200)}"


def _text_choices(annotation: Any) -> list[str] | None:
    if type(annotation) is type or get_origin(annotation) is not Literal:
        return None
    values = list(get_args(annotation))
    return values if all(type(value) is str and value.isprintable() for value in values) else None


def _structural_key(annotation: Any) -> Hashable | None:
    """A key for an annotation that names no class of the user's.

    The annotation itself will not do: `Literal["a", "b"] == Literal["b", "a"]`.
    """
    if type(annotation) is type:
        return annotation if annotation.__module__ in _VALUE_MODULES else None
    origin = get_origin(annotation)
    if origin is None:
        return annotation if annotation is ... or annotation is Any else None
    arguments = get_args(annotation)
    if origin is Literal:
        return (origin, repr(arguments)) if all(type(value) in PLAIN_TYPES for value in arguments) else None
    if origin is Annotated:
        keys = [_structural_key(arguments[0]), *map(_metadata_key, arguments[1:])]
    else:
        keys = [origin if origin.__module__ in ("builtins", "typing", "types") else None]
        keys += map(_structural_key, arguments)
    return None if None in keys else (type(annotation), *keys)


def _metadata_key(item: Any) -> str | None:
    if not type(item).__module__.startswith(("annotated_types", "pydantic.")):
        return None
    text = repr(item)
    if isinstance(item, FieldInfo) and item.discriminator:
        return None
    # An address or a class name in the text means that the object is more than its text.
    return None if "<" in text else text
