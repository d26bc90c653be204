"""Find the places in a tool's arguments where a user's validator reads the raw value, as a `BeforeValidator` does."""

from collections.abc import Iterator, Mapping
from typing import Any

from schemagen.annotations.values import alias_keys
from schemagen.calls.core_schemas import FIELD_HOLDERS, RAW_VALIDATORS, fields_of
from schemagen.json_schema.walk import JsonPath

Node = Mapping[str, Any]

_NOT_THE_USERS = frozenset({"pydantic", "pydantic_core", "schemagen"})


def is_read_by_validator(core_schema: Node, path: JsonPath) -> bool:
    """Whether a user's validator gets the value at this path, or one that holds it, before pydantic checks it.

    A value with a `json_schema_extra` does not count, since pydantic would not enforce the keywords in it.
    """
    definitions = {node["ref"]: node for node in core_schema.get("definitions", ())}
    nodes = list(_nodes_along(core_schema, path, definitions))
    return any(map(_is_users_validator, nodes)) and not any(map(_has_extra_keywords, nodes))


def _is_users_validator(node: Node) -> bool:
    if node["type"] not in RAW_VALIDATORS:
        return False
    module = getattr(node["function"]["function"], "__module__", None) or ""
    return module.partition(".")[0] not in _NOT_THE_USERS


def _has_extra_keywords(node: Node) -> bool:
    class_config = getattr(node.get("cls"), "model_config", {})
    return bool(node.get("metadata", {}).get("pydantic_js_extra") or class_config.get("json_schema_extra"))


def _nodes_along(root: Node, path: JsonPath, definitions: Mapping[str, Node]) -> Iterator[Node]:
    """Every node that may check the value at this path, or one that holds it."""
    nodes = list(_with_wrapped([root], definitions))
    yield from nodes
    for step in path:
        members = [member for node in nodes for member in _members_at(node, step)]
        nodes = list(_with_wrapped(members, definitions))
        yield from nodes


def _with_wrapped(nodes: list[Node], definitions: Mapping[str, Node]) -> Iterator[Node]:
    """The nodes, and those within them that check the same value."""
    pending = list(nodes)
    followed = set()
    while pending:
        node = pending.pop()
        yield node
        if "schema" in node:
            pending.append(node["schema"])
        pending += _choices_of(node)
        name = node.get("schema_ref", "")
        if name in definitions and name not in followed:
            followed.add(name)
            pending.append(definitions[name])


def _choices_of(node: Node) -> Iterator[Node]:
    choices = node.get("choices", ())
    if isinstance(choices, dict):
        choices = choices.values()
    for choice in choices:
        if isinstance(choice, tuple):  # A schema and its label.
            yield choice[0]
        else:
            yield choice


def _members_at(node: Node, step: str | int) -> list[Node]:
    """The nodes that check one member of an object or an array."""
    if node["type"] in FIELD_HOLDERS:
        fields = fields_of(node).items()
        return [field for name, field in fields if step in (name, *alias_keys(field.get("validation_alias")))]
    members = node.get("items_schema") or node.get("values_schema") or []
    if isinstance(members, list):
        return members
    return [members]
