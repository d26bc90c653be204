"""Read a call's arguments into values that can be compared: by the tool's Python types, or else by its schema.

`read_call` reads what a model sent, and defaults fill in the rest. `read_some` reads some arguments in their plain
form, and asks for no others. Both raise `InvalidArgumentsError`.
"""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from schemagen.calls.arguments import ArgumentReader, decoded
from schemagen.calls.parsing import InvalidArgumentsError, arguments_text, parse, refusal
from schemagen.json_schema.validation import fits, misfits
from schemagen.json_schema.walk import Definitions, branches_of, definitions_of
from schemagen.model import Schema, ToolSpec
from schemagen.providers import Provider, argument_codec
from schemagen.readers.declaration import Reading


def reader_for(tool: Reading, *, sent_as: ToolSpec | None = None) -> "ValueReader":
    """The reader of a tool's calls. `sent_as` is the spec that the model was given, if that is not the tool's own."""
    if tool.fields and tool.brief_spec.origin.is_python:
        return TypedReader(tool)
    return SchemaReader(sent_as or tool.brief_spec)


class TypedReader:
    """Gives the values that the function would get, so that two spellings of one date or path are equal."""

    def __init__(self, tool: Reading) -> None:
        self._spec = tool.brief_spec
        self._fields = tool.fields

    def read_call(self, arguments: Any, provider: Provider) -> dict[str, Any]:
        values = _read(self._whole_reader, arguments, provider.for_tool(self._spec).name)
        for parameter in self._spec.parameters:
            node = self._spec.input_schema["properties"][parameter.key]
            if parameter.name not in values and "default" in node:
                with contextlib.suppress(InvalidArgumentsError):  # A default need not fit its own type.
                    values |= self.read_some({parameter.key: node["default"]})
        return values

    def read_some(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return _read(self._partial_reader, arguments, provider=None)

    @cached_property
    def _whole_reader(self) -> ArgumentReader:
        return ArgumentReader(self._spec, self._fields)

    @cached_property
    def _partial_reader(self) -> ArgumentReader:
        optional_fields = [field._replace(required=False, make_default=None) for field in self._fields]
        schema: Schema = self._spec.input_schema | {"required": []}
        return ArgumentReader(replace(self._spec, input_schema=schema), optional_fields)


def _read(reader: ArgumentReader, arguments: Any, provider: str | None) -> dict[str, Any]:
    try:
        return reader.read(arguments, provider)
    except Exception as error:  # A class's own validator may raise anything at what it is given.
        raise InvalidArgumentsError(str(error)) from None


class SchemaReader:
    """Gives JSON data, with defaults filled in and sets in order, for a tool without Python types."""

    def __init__(self, spec: ToolSpec) -> None:
        self._spec = spec

    def read_call(self, arguments: Any, provider: Provider) -> dict[str, Any]:
        try:
            data = decoded(parse(arguments_text(arguments)), argument_codec(self._spec, provider))
            return _fitted(data, self._spec.input_schema)
        except RecursionError:
            raise InvalidArgumentsError("the arguments are nested too deeply.") from None

    def read_some(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        values = _fitted(dict(arguments), self._spec.input_schema | {"required": []})
        return {key: values[key] for key in arguments}


ValueReader = TypedReader | SchemaReader


def _fitted(data: dict[str, Any], schema: Schema) -> dict[str, Any]:
    if faults := misfits(data, schema):
        raise refusal(faults)
    return _comparable_object(data, schema, definitions_of(schema))


def _comparable(value: Any, node: Any, definitions: Definitions) -> Any:
    """A value in the form in which equal meanings are equal."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, dict | list) or not isinstance(node, dict):
        return value
    branch = next((branch for branch in branches_of(node, definitions) if fits(value, branch, definitions)), {})
    if isinstance(value, dict):
        return _comparable_object(value, branch, definitions)
    items = [_comparable(item, branch.get("items"), definitions) for item in value]
    if branch.get("uniqueItems"):
        items.sort(key=lambda item: json.dumps(item, sort_keys=True))
    return items


def _comparable_object(members: Mapping[str, Any], node: Schema, definitions: Definitions) -> dict[str, Any]:
    properties = node.get("properties", {})
    defaults = {key: child["default"] for key, child in properties.items() if "default" in child}
    other_members = node.get("additionalProperties")
    values = {key: _comparable(item, properties.get(key, other_members), definitions) for key, item in members.items()}
    return defaults | values
