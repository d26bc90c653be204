"""Where pydantic's validator for a tool would do otherwise than the exported schema says."""

import enum
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from schemagen.annotations.values import alias_keys
from schemagen.json_schema.walk import is_untyped, nodes, reachable, recursive_definitions, reference, types_of
from schemagen.model import Schema

# `allow_inf_nan` does not reach into a model, or into a value of any type.
_MAY_BE_INFINITE = r"NaN|Infinity|\d[eE]\+?\d|\d{300}"
_MAY_BE_A_TIMESTAMP = r'"-?[\d.]+"'


class Quirks(NamedTuple):
    takes_too_much: bool
    """Whether it passes values that the schema refuses, so that the schema must see every call."""
    suspect_text: re.Pattern[str] | None
    """JSON text that it may pass wrongly."""
    aliases: Mapping[str, str]
    """The other keys that it takes for fields, each with the exported one."""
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
    exported = {key for node in inner for key in node.get("properties", ())} | schema["properties"].keys()
    fields = list(_keys_of_fields(core))
    is_unchecked = any(node.get("custom_init") for node in core) or any(map(exported.isdisjoint, fields))
    suspects = {
        _MAY_BE_INFINITE: any(is_untyped(node) or "object" in types_of(node) for node in inner),
        _MAY_BE_A_TIMESTAMP: any(node.get("format") in ("date", "date-time") for node in inner),
    }
    suspect = "|".join(pattern for pattern, applies in suspects.items() if applies)
    return Quirks(
        takes_too_much=has_loose_enum or is_unchecked,
        suspect_text=re.compile(suspect) if suspect else None,
        aliases={key: first for first, *others in fields for key in others if key not in exported},
        literal_members=tuple(value for value in literals if isinstance(value, enum.Enum)),
        trials_a_level=_most_recursive_branches(schema) if any(node["type"] == "union" for node in core) else 1,
    )


def _keys_of_fields(core: list[Mapping[str, Any]]) -> Iterator[tuple[str, ...]]:
    """For each field, the keys that it is read from. The first is the one to export."""
    for node in core:
        if node["type"] == "typed-dict":
            yield from (alias_keys(item.get("validation_alias")) or (name,) for name, item in node["fields"].items())
        elif node["type"] == "model" and not node.get("root_model"):
            by_name = node.get("config", {}).get("validate_by_name", False)
            for name, info in node["cls"].model_fields.items():
                yield (*(alias_keys(info.validation_alias) or (name,)), *[name] * by_name)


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
