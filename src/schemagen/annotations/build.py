"""The schemas of one tool's arguments and of its result."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from schemagen._util.text import merge_texts
from schemagen.annotations.fields import NO_DEFAULT, Slot
from schemagen.annotations.generated import NOTHING_GENERATED, Generated
from schemagen.annotations.members import find_injected
from schemagen.annotations.table import table_schema
from schemagen.annotations.values import to_json_data
from schemagen.credentials.data import Aliases, Credentials
from schemagen.json_schema.canonical import in_order, tidy
from schemagen.json_schema.references import compact
from schemagen.json_schema.walk import Definitions, admits_null, overlay, resolve, transform
from schemagen.model import Schema


class Arguments(NamedTuple):
    """A tool's input schema, and what was learnt in making it."""

    schema: Schema
    unsupported: Mapping[str, str]
    """Why a parameter has no schema, by its name. It takes any value in `schema`."""
    injected_fields: Mapping[str, str]
    """The field within a parameter that is marked `Injected`, by the parameter's name."""
    classes: Mapping[type, Mapping[str, str]]
    """The classes that the parameters use, each with its fields' exported keys."""
    credentials: Credentials
    """Those that were taken out of `schema`."""


class TypeSchemas(NamedTuple):
    """The schemas of the types of a tool's parameters, without the parameters' own descriptions and defaults."""

    from_table: Mapping[str, Schema]
    for_pydantic: Mapping[str, Any]
    """The annotations that the table lacks, by the parameter's name."""
    generated: Generated


def type_schemas(slots: Sequence[Slot]) -> TypeSchemas:
    """Find the schema of the type of each parameter, whose annotation is normalised."""
    from_table = {}
    for_pydantic = {}
    for slot in slots:
        schema = table_schema(slot.annotation)
        if schema is None:
            for_pydantic[slot.name] = slot.annotation
        else:
            from_table[slot.name] = schema
    return TypeSchemas(from_table, for_pydantic, _generate_arguments(for_pydantic))


def arguments_schema(slots: Sequence[Slot], types: TypeSchemas, descriptions: Mapping[str, Sequence[str]]) -> Arguments:
    """Build the input schema of parameters. `descriptions` are by their names."""
    generated = types.generated
    schemas = {**types.from_table, **generated.schemas}
    properties = {}
    for slot in slots:
        node = _described(schemas.get(slot.name, {}), descriptions[slot.name])
        _add_default(node, slot.default, generated.definitions)
        properties[slot.keys[0]] = in_order(node)
    root: Schema = {"type": "object", "properties": properties}
    if required := [slot.keys[0] for slot in slots if slot.required]:
        root["required"] = required
    root["additionalProperties"] = False
    if types.for_pydantic:
        root = _finish(root, generated.definitions)
    credentials = Credentials(_with_aliases_of(slots, generated.aliases))
    return Arguments(
        schema=credentials.take_from(root),
        unsupported=generated.unsupported,
        injected_fields=_injected_fields(types.for_pydantic),
        classes=generated.classes,
        credentials=credentials,
    )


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


def _generate_arguments(annotations: Mapping[str, Any]) -> Generated:
    if not annotations:
        return NOTHING_GENERATED
    from schemagen.annotations.generation import generate_arguments

    return generate_arguments(annotations)


def _described(schema: Schema, descriptions: Sequence[str]) -> Schema:
    """A copy of a type's schema, with a parameter's descriptions before the type's own."""
    if description := merge_texts([*descriptions, schema.get("description")]):
        return schema | {"description": description}
    return schema.copy()


def _add_default(node: Schema, default: Any, definitions: Definitions) -> None:
    if default is NO_DEFAULT:
        return
    if default is None and not admits_null(node, definitions):
        return  # `x: str = None` must not invite a null that the type refuses.
    try:
        node["default"] = to_json_data(default)
    except ValueError:
        return  # A default without a JSON form is not shown.


def _finish(root: Schema, definitions: Definitions) -> Schema:
    """Write out the definitions that need not stay apart, and put the keywords in order."""
    if not definitions:
        return transform(root, in_order)
    compacted = tidy(compact(root, definitions))
    kept = compacted.get("$defs", {})

    def finish_node(node: Schema) -> Schema:
        if node.get("default", NO_DEFAULT) is None and not admits_null(node, kept):
            del node["default"]
        return in_order(node)

    return transform(compacted, finish_node)


def _with_aliases_of(slots: Sequence[Slot], aliases: Aliases) -> Aliases:
    extended = dict(aliases)
    for slot in slots:
        if slot.keys != (slot.name,):
            extended[slot.keys[0]] = [*aliases.get(slot.keys[0], ()), slot.name, *slot.keys]
    return extended


def _injected_fields(annotations: Mapping[str, Any]) -> dict[str, str]:
    fields = {}
    for name, annotation in annotations.items():
        if injected := find_injected(annotation):
            fields[name] = injected.field or name
    return fields
