"""The schemas of one tool's arguments and of its result."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from schemagen._util.text import merge_texts
from schemagen.annotations.fields import NO_DEFAULT, Slot
from schemagen.annotations.table import TypeSchemas, table_schema
from schemagen.annotations.values import to_json_data
from schemagen.credentials.data import Credentials
from schemagen.json_schema.canonical import in_order, tidy
from schemagen.json_schema.references import compact
from schemagen.json_schema.walk import Definitions, admits_null, overlay, resolve, transform
from schemagen.model import Schema


class InputSchema(NamedTuple):
    schema: Schema
    credentials: Credentials
    """Those that were taken out of it."""


def type_schemas(slots: Sequence[Slot]) -> TypeSchemas:
    """Find the schema of the type of each parameter, whose annotation is normalised."""
    from_table = {slot.name: schema for slot in slots if (schema := table_schema(slot.annotation)) is not None}
    if len(from_table) == len(slots):
        return TypeSchemas(from_table)
    from schemagen.annotations.generation import generate_arguments

    generated = generate_arguments({slot.name: slot.annotation for slot in slots if slot.name not in from_table})
    return generated._replace(schemas={**from_table, **generated.schemas})


def input_schema(slots: Sequence[Slot], types: TypeSchemas, descriptions: Mapping[str, Sequence[str]]) -> InputSchema:
    """Build the schema of a tool's arguments. `descriptions` are by the parameters' names."""
    properties = {}
    aliases = dict(types.aliases)
    for slot in slots:
        node = types.schemas.get(slot.name, {}).copy()
        if description := merge_texts([*descriptions[slot.name], node.get("description")]):
            node["description"] = description
        _add_default(node, slot.default, types.definitions)
        properties[slot.keys[0]] = in_order(node)
        if slot.keys != (slot.name,):
            aliases[slot.keys[0]] = [*aliases.get(slot.keys[0], ()), slot.name, *slot.keys]
    root: Schema = {"type": "object", "properties": properties}
    if required := [slot.keys[0] for slot in slots if slot.required]:
        root["required"] = required
    root["additionalProperties"] = False
    credentials = Credentials(aliases)
    return InputSchema(credentials.take_from(_finish(root, types.definitions)), credentials)


def result_schema(annotation: Any) -> Schema:
    """Build the schema of a normalised return type. Raises `UnsupportedTypeError`."""
    schema = table_schema(annotation)
    if schema is not None:
        return Credentials({}).take_from(schema)
    from schemagen.annotations.generation import generate

    generated = generate({"result": annotation}, "serialization")
    root = generated.schemas["result"]
    target = resolve(root, generated.definitions)
    if target is not root:
        root = overlay(target, root)  # MCP wants to see "type": "object" at the root.
    return Credentials(generated.aliases).take_from(_finish(root, generated.definitions))


def _add_default(node: Schema, default: Any, definitions: Definitions) -> None:
    # `x: str = None` must not invite a null that the type refuses.
    if default is NO_DEFAULT or (default is None and not admits_null(node, definitions)):
        return
    with contextlib.suppress(ValueError):  # A default without a JSON form is not shown.
        node["default"] = to_json_data(default)


def _finish(root: Schema, definitions: Definitions) -> Schema:
    """Write out the definitions that need not stay apart, and put the keywords in order."""
    if not definitions:
        return root
    compacted = tidy(compact(root, definitions))
    kept = compacted.get("$defs", {})

    def finish_node(node: Schema) -> Schema:
        if node.get("default", NO_DEFAULT) is None and not admits_null(node, kept):
            del node["default"]
        return in_order(node)

    return transform(compacted, finish_node)
