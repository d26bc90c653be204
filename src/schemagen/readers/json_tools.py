"""Tool definitions that are written as JSON, in any provider's format, to `ToolSpec`s."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from schemagen._util.text import to_json
from schemagen.json_schema.drafts import InvalidSchemaError
from schemagen.json_schema.foreign import SchemaTooLargeError
from schemagen.json_schema.walk import JsonPath, dotted
from schemagen.model import Options, Origin, Output, Places, Schema, ToolSpec
from schemagen.providers import NotADefinitionError, WrittenTool, parse_definitions
from schemagen.readers.declaration import Policy
from schemagen.readers.json_schemas import output_schema, parameters_schema
from schemagen.readers.json_text import JsonError, JsonText, NotJsonError, plain_json
from schemagen.readers.schema_spec import spec_from_schema

__all__ = ["JsonError", "read_json_schema", "read_json_text", "read_json_value", "read_listed_tools"]

_GIVE_DEFINITIONS = 'Give a list of tool definitions in a provider\'s format, one of them, or an object with "tools".'

_Source = JsonText | Places
"""A file's text, in which each part has its own place, or else the one place of a whole value."""


def read_json_text(text: str, *, file: str, policy: Policy) -> list[ToolSpec]:
    """The tools in a JSON file's text, with their exact places. Raises `JsonError`."""
    document = JsonText(text, file)
    return _read_document(document.value, document, policy)


def read_json_value(value: Any, *, places: Places, policy: Policy) -> list[ToolSpec]:
    """The tools in a Python value that has the form of such a file. All get `places`. Raises `JsonError`."""
    return _read_document(_plain(value, places), places, policy)


def read_listed_tools(entries: list[Any], *, places: Places, policy: Policy) -> list[ToolSpec]:
    """The tools that an MCP server lists. An entry that is no definition gets a fault, and costs no other tool."""
    specs = []
    for number, entry in enumerate(entries, 1):
        fields = entry if isinstance(entry, dict) else {}
        fault = 'it has no "inputSchema"'
        try:
            if fields.get("inputSchema") is not None:
                specs += read_json_value([entry], places=places, policy=policy)
                continue
        except JsonError as error:
            fault = error.problem
        name, text = str(fields.get("name") or f"entry_{number}"), str(fields.get("description") or "")
        spec = read_json_schema(name, text, {}, places=places, policy=policy, options=Options())
        specs.append(_with_faults(replace(spec, origin=spec.origin._replace(provider="mcp")), [fault]))
    return specs


def read_json_schema(
    name: str, description: str, schema: Any, *, places: Places, policy: Policy, options: Options
) -> ToolSpec:
    """The tool that has this schema for its parameters, and is in no provider's envelope. Raises `JsonError`."""
    written = _plain(schema, places)
    converted, faults = _converted(parameters_schema, written, places, ())
    origin = Origin(is_python=False, written_schema=written)
    spec = spec_from_schema(
        name, description, converted, policy=policy, places=places, options=options, origin=origin, output=Output()
    )
    return _with_faults(spec, faults)


def _error(problem: str, remedy: str, source: _Source, path: JsonPath) -> JsonError:
    span = source.key_span(path) if isinstance(source, JsonText) else source.definition
    return JsonError(problem, remedy, source.file, span)


def _places(tool: WrittenTool, source: _Source, example_paths: Iterable[JsonPath] = ()) -> Places:
    if isinstance(source, Places):
        return source
    body_path = (*tool.path, *tool.body_path)
    definition = source.value_span((*body_path, "name"))
    lines = source.line_spans((*body_path, "description")) if tool.description else [definition]
    if example_paths:  # These are the lines that `_with_examples` adds.
        lines += [definition, definition, *map(source.value_span, example_paths)]
    properties = tool.schema.get("properties") if isinstance(tool.schema, dict) else None
    keys = properties if isinstance(properties, dict) else ()
    spans = {key: source.key_span((*tool.path, *tool.schema_path, "properties", key)) for key in keys}
    return Places(source.file, definition, parameters=spans, docstring=tuple(lines))


def _plain(value: Any, places: Places) -> Any:
    try:
        return plain_json(value)
    except NotJsonError as error:
        raise _error(str(error), error.remedy, places, ()) from None


def _read_document(data: Any, source: _Source, policy: Policy) -> list[ToolSpec]:
    try:
        tools = parse_definitions(data)
    except NotADefinitionError as error:
        raise _error(str(error), _GIVE_DEFINITIONS, source, error.path) from None
    return [_read_tool(tool, source, policy) for tool in tools]


def _read_tool(tool: WrittenTool, source: _Source, policy: Policy) -> ToolSpec:
    schema, faults = _converted(parameters_schema, tool.schema, source, (*tool.path, *tool.schema_path))
    output = Output()
    if tool.output_schema is not None:
        result_schema, result_faults = _converted(output_schema, tool.output_schema, source, tool.path)
        output = Output(result_schema)
        faults += [f"in its {tool.output_key}, {fault}" for fault in result_faults]
    origin = Origin(is_python=False, written_schema=tool.schema)
    if tool.is_whole:
        origin = origin._replace(provider=tool.provider.name, written_definition=tool.definition)
    options = Options(**tool.layout.options(tool.body))
    make_spec = partial(
        spec_from_schema, input_schema=schema, policy=policy, options=options, origin=origin, output=output
    )
    spec = make_spec(tool.name, tool.description, places=_places(tool, source))
    in_description = [example.arguments for example in spec.examples()]
    if further := {path: example for path, example in _examples(tool).items() if example not in in_description}:
        description = _with_examples(tool.description, further.values())
        spec = make_spec(tool.name, description, places=_places(tool, source, further))
    return _with_faults(spec, faults)


def _converted(
    convert: Callable[[Any], Schema], written: Any, source: _Source, path: JsonPath
) -> tuple[Schema, list[str]]:
    """The schema in our form and no fault, or else an empty schema and why the written one is invalid."""
    try:
        return convert({} if written is None else written), []
    except InvalidSchemaError as error:
        return convert({}), [f"at {dotted(error.path)}, {error}"]
    except SchemaTooLargeError as error:
        raise _error(str(error), "Use a smaller schema.", source, path) from None


def _with_faults(spec: ToolSpec, faults: list[str]) -> ToolSpec:
    """What was written is not kept of a faulty tool, since it could not be searched for credentials."""
    if not faults:
        return spec
    origin = spec.origin._replace(schema_faults=tuple(faults), written_schema=None, written_definition=None)
    return replace(spec, origin=origin, wrong_examples=(), unknown_entries=())


def _examples(tool: WrittenTool) -> dict[JsonPath, Any]:
    """The arguments that a definition gives as examples outside its description, by their place."""
    lists: dict[JsonPath, Any] = {}
    if tool.layout.examples is not None:
        lists[(*tool.body_path, tool.layout.examples)] = tool.body.get(tool.layout.examples)
    if isinstance(tool.schema, dict):
        lists[(*tool.schema_path, "examples")] = tool.schema.get("examples")
    examples: dict[JsonPath, Any] = {}
    for path, listed in lists.items():
        if isinstance(listed, list):
            examples |= {(*tool.path, *path, index): example for index, example in enumerate(listed)}
    return examples


def _with_examples(description: str, examples: Iterable[Any]) -> str:
    """The description with the examples as a section, from which they are checked and sent like any others."""
    return "\n".join([description, "", "Examples:", *(f"    {to_json(example)}" for example in examples)])
