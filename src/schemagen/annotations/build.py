"""The schemas of one tool's arguments and of its result."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from schemagen._util.text import merge_texts
from schemagen.annotations.fields import NO_DEFAULT, Slot, default_keyword
from schemagen.annotations.table import TypeSchemas, table_schema
from schemagen.credentials.data import Credentials
from schemagen.json_schema.canonical import in_order, tidy
from schemagen.json_schema.references import compact
from schemagen.json_schema.walk import admits_null, overlay, resolve, transform
from schemagen.model import Schema


def type_schemas(slots: Sequence[Slot]) -> TypeSchemas:
    """Find the schema of the type of each parameter, whose annotation is normalised."""
    from_table = {slot.name: schema for slot in slots if (schema := table_schema(slot.annotation)) is not None}
    if len(from_table) == len(slots):
        return TypeSchemas(from_table)
    from schemagen.annotations.generator import generate_arguments

    generated = generate_arguments({slot.name: slot.annotation for slot in slots if slot.name not in from_table})
    return generated._replace(schemas={**from_table, **generated.schemas})


def input_schema(
    slots: Sequence[Slot], types: TypeSchemas, descriptions: Mapping[str, Iterable[str]], credentials: Credentials
) -> Schema:
    """Build the schema of a tool's arguments, less its credentials. `descriptions` are by the parameters' names."""
    properties = {}
    for slot in slots:
        node = types.schemas.get(slot.name, {}).copy()
        if description := merge_texts([*descriptions[slot.name], node.get("description")]):
            node["description"] = description
        # `x: str = None` must not invite a null that the type refuses.
        if slot.default is not None or admits_null(node, types.definitions):
            node |= default_keyword(slot.default)
        properties[slot.keys[0]] = in_order(node)
        if slot.keys != (slot.name,):
            credentials.note_aliases(slot.keys[0], [slot.name, *slot.keys])
    root: Schema = {"type": "object", "properties": properties}
    if required := [slot.keys[0] for slot in slots if slot.required]:
        root["required"] = required
    root["additionalProperties"] = False
    return credentials.take_from(_finish(root, types, credentials))


def result_schema(annotation: Any, credentials: Credentials) -> Schema:
    """Build the schema of a normalised return type. Raises `UnsupportedTypeError`."""
    if (schema := table_schema(annotation)) is not None:
        return schema
    from schemagen.annotations.generator import generate

    generated = generate({"result": annotation}, "serialization")
    root = generated.schemas["result"]
    target = resolve(root, generated.definitions)
    # MCP wants to see "type": "object" at the root.
    return _finish(root if target is root else overlay(target, root), generated, credentials)


def _finish(root: Schema, types: TypeSchemas, credentials: Credentials) -> Schema:
    """Write out the definitions that need not stay apart, put the keywords in order, and note the fields' aliases."""
    if not types.definitions:
        return root
    for key, names in types.aliases.items():
        credentials.note_aliases(key, names)
    compacted = tidy(compact(root, types.definitions))
    kept = compacted.get("$defs", {})

    def finish_node(node: Schema) -> Schema:
        if node.get("default", NO_DEFAULT) is None and not admits_null(node, kept):
            del node["default"]
        return in_order(node)

    return transform(compacted, finish_node)
