"""What the classes in a tool's parameters take or hide that their schemas do not show.

A field may have other aliases than the exported one, may take null because its default is None, or may be hidden.
A user's validator may read a raw value, as a `BeforeValidator` does.
"""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from schemagen.annotations.class_docs import ORIGIN_ATTRIBUTE
from schemagen.annotations.fields import Slot
from schemagen.annotations.values import FIELD_HOLDERS, alias_keys, fields_of
from schemagen.calls.core_schemas import RAW_VALIDATORS
from schemagen.calls.parsing import InvalidArgumentsError, refusal
from schemagen.json_schema.branches import branches_for, distance, members_of, required_keys
from schemagen.json_schema.explanations import Misfit
from schemagen.json_schema.validation import Validator
from schemagen.json_schema.walk import JsonPath
from schemagen.model import Schema

Node = Mapping[str, Any]

_NOT_THE_USERS = frozenset({"pydantic", "pydantic_core", "schemagen"})


@dataclasses.dataclass
class _Record:
    """What one class takes or hides beyond its schema."""

    aliases: dict[str, str] = dataclasses.field(default_factory=dict)
    """The exported key for each other one."""
    none_defaults: set[str] = dataclasses.field(default_factory=set)
    hidden_keys: set[str] = dataclasses.field(default_factory=set)

    def add(self, keys: tuple[str, ...], exported_keys: frozenset[str], *, has_none_default: bool) -> None:
        exported = next((key for key in keys if key in exported_keys), None)
        if exported is None:
            self.hidden_keys.update(keys)
            return
        self.aliases.update({key: exported for key in keys if key not in exported_keys})
        if has_none_default:
            self.none_defaults.add(exported)


class Records:
    """The classes of one tool. An object's schema leads to its class by its set of keys."""

    def __init__(self, schema: Schema, slots: Sequence[Slot], core_schema: Any) -> None:
        self._schema = schema
        self._root = _Record()
        for slot in slots:
            self._root.add(slot.keys, frozenset(schema["properties"]), has_none_default=slot.default is None)
        finder = _RecordFinder()
        finder.generate(core_schema)
        self._by_keys = finder.records
        self.has_hidden_keys = any(record.hidden_keys for record in self._by_keys.values())

    def as_exported(self, data: dict[str, Any]) -> Any:
        """Rename each alias to its exported key, and drop each null that stands for a default of None."""
        return self._exported(data, self._schema, Validator.for_repairs(self._schema, data))

    def require_nothing_hidden(self, data: dict[str, Any]) -> None:
        """Refuse a hidden field that the schema let through, as an open class's extra key or another class's key."""
        if self.has_hidden_keys:
            self._refuse_hidden(data, self._schema, (), Validator(self._schema))

    def _record_of(self, node: Schema) -> _Record:
        if node is self._schema:
            return self._root
        return self._by_keys.get(frozenset(node.get("properties", ())), _Record())

    def _exported(self, value: Any, node: Any, validator: Validator) -> Any:
        if not isinstance(value, dict | list):
            return value
        branches = branches_for(value, node, validator.definitions)
        if len(branches) > 1 and validator.fits(value, node):
            return value
        for branch in branches:
            exported = self._with_exported_keys(value, branch, validator)
            if len(branches) > 1 and distance(exported, branch, validator.definitions) > 0:
                continue
            for step, member, child in list(members_of(exported, branch)):
                exported[step] = self._exported(member, child, validator)
            if len(branches) == 1 or validator.fits(exported, branch):
                return exported
        return value

    def _with_exported_keys(self, value: dict[str, Any] | list[Any], node: Schema, validator: Validator) -> Any:
        if isinstance(value, list) or "properties" not in node:
            return value.copy()
        record = self._record_of(node)
        renamed = {record.aliases.get(key, key): member for key, member in value.items()}
        if len(renamed) < len(value):
            raise InvalidArgumentsError("one parameter is given under two of its names. Use one.")
        for key in record.none_defaults.difference(required_keys(node)):
            child = node["properties"][key]
            is_null = key in renamed and renamed[key] is None
            if is_null and "default" not in child and not validator.fits(None, child):
                del renamed[key]
        return renamed

    def _refuse_hidden(self, value: Any, node: Any, path: JsonPath, validator: Validator) -> None:
        if not isinstance(value, dict | list):
            return
        for branch in branches_for(value, node, validator.definitions):
            # pydantic may pick a class whatever unknown keys the value has.
            if distance(value, branch | {"additionalProperties": True}, validator.definitions) > 0:
                continue
            if isinstance(value, dict) and "properties" in branch:
                hidden = self._record_of(branch).hidden_keys.intersection(value)
                if hidden:
                    raise refusal([Misfit((*path, min(hidden)), "this key cannot be set.")])
            for step, member, child in members_of(value, branch):
                self._refuse_hidden(member, child, (*path, step), validator)


class _RecordFinder(GenerateJsonSchema):
    """Has pydantic walk its own schema, and notes the keys that it exports for each class."""

    def __init__(self) -> None:
        super().__init__()
        self.records: dict[frozenset[str], _Record] = {}

    def generate_inner(self, schema: Any) -> Any:
        resolved = generated = super().generate_inner(schema)
        if schema.get("type") not in ("model", "dataclass", "typed-dict") or schema.get("root_model"):
            return generated
        with contextlib.suppress(RuntimeError):  # It refers to a class that is still being generated.
            resolved = self.resolve_ref_schema(generated)
        exported_keys = frozenset(resolved.get("properties", ()))
        record = self.records.setdefault(exported_keys, _Record())
        by_name = (schema.get("config") or {}).get("validate_by_name", False)
        for name, field in fields_of(schema).items():
            aliases = alias_keys(field.get("validation_alias"))
            keys = (*aliases, name) if by_name or not aliases else aliases
            record.add(keys, exported_keys, has_none_default=_has_none_default(name, field, schema.get("cls")))
        return generated

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {}

    def emit_warning(self, kind: Any, detail: str) -> None:
        """Stay silent, since this schema is never sent."""


def _has_none_default(name: str, field: Mapping[str, Any], cls: Any) -> bool:
    if field["schema"]["type"] == "default":
        return field["schema"].get("default", ...) is None
    # A TypedDict that stands in for a dataclass or NamedTuple leaves the defaults to that class.
    origin = getattr(cls, ORIGIN_ATTRIBUTE, None)
    if dataclasses.is_dataclass(origin):
        return any(own.name == name and own.default is None for own in dataclasses.fields(origin))
    return getattr(origin, "_field_defaults", {}).get(name, ...) is None


def is_read_by_validator(core_schema: Node, path: JsonPath) -> bool:
    """Whether a user's validator gets the value at this path, or one that holds it, before pydantic checks it.

    A value with a `json_schema_extra` does not count, since pydantic would not enforce the keywords in it.
    """
    definitions = {node["ref"]: node for node in core_schema.get("definitions", ())}
    nodes = level = list(_with_wrapped([core_schema], definitions))
    for step in path:
        level = list(_with_wrapped([member for node in level for member in _members_at(node, step)], definitions))
        nodes = nodes + level
    extras = [node.get("metadata", {}).get("pydantic_js_extra") for node in nodes]
    extras += [getattr(node.get("cls"), "model_config", {}).get("json_schema_extra") for node in nodes]
    return any(map(_is_users_validator, nodes)) and not any(extras)


def _is_users_validator(node: Node) -> bool:
    if node["type"] not in RAW_VALIDATORS:
        return False
    module = getattr(node["function"]["function"], "__module__", None) or ""
    return module.partition(".")[0] not in _NOT_THE_USERS


def _with_wrapped(nodes: list[Node], definitions: Mapping[str, Node]) -> Iterator[Node]:
    """The nodes, and those within them that check the same value."""
    pending = list(nodes)
    followed = set()
    while pending:
        node = pending.pop()
        yield node
        if "schema" in node:
            pending.append(node["schema"])
        choices = node.get("choices", ())
        for choice in choices.values() if isinstance(choices, dict) else choices:
            pending.append(choice[0] if isinstance(choice, tuple) else choice)  # A tuple also has a label.
        name = node.get("schema_ref", "")
        if name in definitions and name not in followed:
            followed.add(name)
            pending.append(definitions[name])


def _members_at(node: Node, step: str | int) -> list[Node]:
    """The nodes that check one member of an object or an array."""
    if node["type"] in FIELD_HOLDERS:
        fields = fields_of(node).items()
        return [field for name, field in fields if step in (name, *alias_keys(field.get("validation_alias")))]
    members = node.get("items_schema") or node.get("values_schema") or []
    return members if isinstance(members, list) else [members]
