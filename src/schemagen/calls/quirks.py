"""Where pydantic's validator for a tool would do otherwise than the exported schema says."""

import enum
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from schemagen.model import Schema
from schemagen.schema.values import alias_keys
from schemagen.schema.walk import is_untyped, nodes, reachable, recursive_definitions, reference, types_of


class Quirks(NamedTuple):
    takes_too_much: bool
    """Whether it passes values that the schema refuses, so that the schema must see every call."""
    takes_nan: bool
    """`allow_inf_nan` does not reach into a model, or into a value of any type."""
    literal_members: tuple[enum.Enum, ...]
    """The members in `Literal[Colour.RED]`, for which it refuses their own values."""
    trials_a_level: int
    """How many branches of a recursive union it tries at each level."""


def find_quirks(core_schema: Mapping[str, Any], schema: Schema) -> Quirks:
    core, inner = list(_core_nodes(core_schema)), list(nodes(schema))[1:]
    literals = [value for node in core if node["type"] == "literal" for value in node["expected"]]
    members = [value for node in core if node["type"] == "enum" for value in node["members"]]
    enforced = {str(getattr(value, "value", value)) for value in (*literals, *members)}
    # Even strictly, it takes true for 1 in an enum; and it knows nothing of one in `json_schema_extra`.
    has_loose_enum = any(
        node.get("type") != "string" or not enforced.issuperset(node["enum"]) for node in inner if "enum" in node
    )
    fields = (field for node in core if node["type"] == "model-fields" for field in node["fields"].items())
    exported = {key for node in inner for key in node.get("properties", ())}
    has_hidden_field = any(
        exported.isdisjoint((name, *alias_keys(field.get("validation_alias")))) for name, field in fields
    )
    return Quirks(
        takes_too_much=has_loose_enum or has_hidden_field,
        takes_nan=any(is_untyped(node) or "object" in types_of(node) for node in inner),
        literal_members=tuple(value for value in literals if isinstance(value, enum.Enum)),
        trials_a_level=_most_recursive_branches(schema) if any(node["type"] == "union" for node in core) else 1,
    )


def _core_nodes(schema: Any) -> Iterator[Mapping[str, Any]]:
    pending, seen = [schema], set()
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, list | tuple):
            pending += item
        elif isinstance(item, dict):
            is_node = isinstance(item.get("type"), str)
            yield from [item] * is_node
            pending += [value for key, value in item.items() if not (is_node and key in ("default", "metadata"))]


def _most_recursive_branches(schema: Schema) -> int:
    definitions = schema.get("$defs", {})
    recursive = recursive_definitions(definitions)

    def leads_back(branch: Schema) -> bool:
        is_object = "object" in types_of(definitions.get(reference(branch), branch))
        return is_object and any(reference(node) in recursive for node in reachable(branch, definitions))

    unions = (node["anyOf"] for name in recursive for node in nodes(definitions[name]) if "anyOf" in node)
    return max((sum(map(leads_back, branches)) for branches in unions), default=1) or 1
