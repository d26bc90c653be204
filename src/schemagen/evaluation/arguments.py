"""Read a call's arguments into values that can be compared: by the tool's Python types, or else by its schema."""

import contextlib
import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Protocol

from schemagen.calls.arguments import ArgumentReader, InvalidArgumentsError
from schemagen.json_schema.validation import fits, misfits
from schemagen.json_schema.walk import Definitions, branches_of, definitions_of
from schemagen.model import Schema, ToolSpec
from schemagen.providers import Provider, argument_codec
from schemagen.providers.dialects.codec import UndecodableError
from schemagen.readers.reading import Reading

__all__ = ["InvalidArgumentsError", "ValueReader", "reader_for"]


class ValueReader(Protocol):
    """Both methods give values by the names of the parameters, or raise `InvalidArgumentsError`."""

    def read_call(self, arguments: Any, provider: Provider) -> dict[str, Any]:
        """Read what a model sent. Defaults fill in what it left out."""

    def read_some(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Read some of the arguments, in their plain form, without asking for the rest."""


def reader_for(tool: Reading, *, sent_as: ToolSpec | None = None) -> ValueReader:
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
        return ArgumentReader(self._spec.input_schema, self._fields)

    @cached_property
    def _partial_reader(self) -> ArgumentReader:
        optional_fields = [field._replace(required=False, make_default=None) for field in self._fields]
        return ArgumentReader(self._spec.input_schema | {"required": []}, optional_fields)


def _read(reader: ArgumentReader, arguments: Any, provider: str | None) -> dict[str, Any]:
    try:
        return reader.read(arguments, provider)
    except Exception as error:  # A class's own validator may raise anything at what it is given.
        raise InvalidArgumentsError(str(error)) from None


class SchemaReader:
    """For a tool without Python types. Gives JSON data, with defaults filled in and sets in order."""

    def __init__(self, spec: ToolSpec) -> None:
        self._spec = spec
        self._schema = spec.input_schema

    def read_call(self, arguments: Any, provider: Provider) -> dict[str, Any]:
        try:
            data = argument_codec(self._spec, provider).decode(_parsed(arguments))
            _require_fit(data, self._schema)
            return _comparable_object(data, self._schema, definitions_of(self._schema))
        except UndecodableError as error:
            raise InvalidArgumentsError(error.message) from None
        except RecursionError:
            raise InvalidArgumentsError("the arguments are nested too deeply.") from None

    def read_some(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        _require_fit(dict(arguments), self._schema | {"required": []})
        values = _comparable_object(arguments, self._schema, definitions_of(self._schema))
        return {key: values[key] for key in arguments}


def _parsed(arguments: Any) -> dict[str, Any]:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments.strip() or "{}", parse_constant=_refuse_constant)
        except ValueError as error:
            raise InvalidArgumentsError(f"the arguments are not valid JSON ({error}).") from None
    if arguments is None:
        return {}
    if not isinstance(arguments, dict):
        raise InvalidArgumentsError("the arguments must be a JSON object.")
    return arguments


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _require_fit(data: dict[str, Any], schema: Schema) -> None:
    if faults := misfits(data, schema):
        raise InvalidArgumentsError(" ".join(map(str, faults)))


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
