"""Tool definitions that are written as JSON, in any provider's format, to `ToolSpec`s."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from schemagen._util.text import to_json
from schemagen.annotations.fields import Slot
from schemagen.credentials.data import Credentials
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.json_schema.drafts import InvalidSchemaError
from schemagen.json_schema.foreign import SchemaTooLargeError
from schemagen.json_schema.walk import JsonPath, dotted
from schemagen.model import Options, Origin, Output, Parameter, Places, Schema, ToolSpec
from schemagen.providers import NotADefinitionError, WrittenTool, parse_definitions
from schemagen.readers.declaration import Declaration, Policy, Reading
from schemagen.readers.draft import Draft, is_described, read_drafts
from schemagen.readers.examples import SchemaExampleReader
from schemagen.readers.json_schemas import output_schema, parameters_schema
from schemagen.readers.json_text import JsonError, JsonText, NotJsonError, plain_json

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
        declaration = Declaration(name, text, Options(), places, origin=Origin(is_python=False, provider="mcp"))
        specs.append(read_drafts([_SchemaDraft(declaration, policy, parameters_schema({}), [fault])])[0].brief_spec)
    return specs


def draft_with_schema(declaration: Declaration, policy: Policy) -> Draft:
    """The tool of a declaration that has a `schema`, in no provider's envelope. Raises `JsonError`."""
    places = declaration.find_places() if declaration.find_places else declaration.rough_places
    written = _plain(declaration.schema, places)
    description = declaration.options.description or None
    declaration = declaration._replace(
        docstring=None if description else inspect.cleandoc(declaration.docstring or ""),
        options=declaration.options._replace(description=description),
        rough_places=places,
        origin=Origin(is_python=False, written_schema=written),
    )
    return _SchemaDraft(declaration, policy, *_converted(parameters_schema, written, places, ()))


def _error(problem: str, remedy: str, source: _Source, path: JsonPath) -> JsonError:
    span = source.key_span(path) if isinstance(source, JsonText) else source.definition
    return JsonError(problem, remedy, source.file, span)


def _places(tool: WrittenTool, source: _Source, example_paths: Iterable[JsonPath] = ()) -> Places:
    if isinstance(source, Places):
        return source
    body_path = (*tool.path, *tool.body_path)
    definition = source.value_span((*body_path, "name"))
    lines = source.line_spans((*body_path, "description")) if tool.description else [definition]
    if example_paths:  # These are the lines that `_read_tool` adds.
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
    result_schema = None
    if tool.output_schema is not None:
        result_schema, result_faults = _converted(output_schema, tool.output_schema, source, tool.path)
        faults += [f"in its {tool.output_key}, {fault}" for fault in result_faults]
    origin = Origin(is_python=False, written_schema=tool.schema)
    if tool.is_whole:
        origin = origin._replace(provider=tool.provider.name, written_definition=tool.definition)
    options = Options(**tool.layout.options(tool.body))

    def read(description: str, places: Places) -> ToolSpec:
        declaration = Declaration(tool.name, description, options, places, origin=origin)
        return read_drafts([_SchemaDraft(declaration, policy, schema, faults, result_schema)])[0].brief_spec

    spec = read(tool.description, _places(tool, source))
    in_description = [example.arguments for example in spec.examples()]
    further = {path: example for path, example in _examples(tool).items() if example not in in_description}
    if not further:
        return spec
    # As a section of the description, they are checked and sent like any others.
    lines = [tool.description, "", "Examples:", *(f"    {to_json(example)}" for example in further.values())]
    return read("\n".join(lines), _places(tool, source, further))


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


def _examples(tool: WrittenTool) -> dict[JsonPath, Any]:
    """The arguments that a definition gives as examples outside its description, by their place."""
    lists: dict[JsonPath, Any] = {}
    if tool.layout.examples is not None:
        lists[(*tool.body_path, tool.layout.examples)] = tool.body.get(tool.layout.examples)
    if isinstance(tool.schema, dict):
        lists[(*tool.schema_path, "examples")] = tool.schema.get("examples")
    given = {path: listed for path, listed in lists.items() if isinstance(listed, list)}
    return {(*tool.path, *path, index): example for path in given for index, example in enumerate(given[path])}


class _SchemaDraft(Draft):
    """A tool whose schema is kept as it is. So entries stay in the description, and count for their parameters."""

    def __init__(
        self, declaration: Declaration, policy: Policy, schema: Schema, faults: list[str], result: Schema | None = None
    ) -> None:
        super().__init__(declaration, policy, dict.fromkeys(schema["properties"]))
        self.schema = self.credentials.take_from(schema)
        self._faults = tuple(faults)
        in_result = Credentials()
        self._output = Output(result and in_result.take_from(result))
        self.credentials.holders += in_result.result_holders()

    def read_inputs(self) -> None:
        self.parameters = tuple(map(self._parameter, self.schema["properties"]))
        self.examples = SchemaExampleReader(self.parameters, self.schema.get("required", ()))

    def _parameter(self, key: str) -> Parameter:
        node = self.schema["properties"][key]
        texts = [node.get("description", ""), *(each.text for each in self.docstrings[0].entries if each.name == key)]
        is_described_by_class = "description" not in node and is_described(node, self.schema)
        described = is_described_by_class or not all(map(is_placeholder, texts))
        required = key in self.schema.get("required", ())
        return Parameter(key, (key,), required, described, placeholder=not described and any(map(str.strip, texts)))

    def reading(self) -> Reading:
        spec = self._spec()
        origin = spec.origin._replace(schema_faults=self._faults)
        # What was written must not be exported if it has a credential, or could not be searched for one.
        if spec.withheld or self._faults:
            origin = origin._replace(written_definition=None, written_schema=None)
        if self._faults:
            spec = replace(spec, wrong_examples=(), unknown_entries=())
        invocation = self.declaration.invocation
        fields = [Slot(each.name, Any, (), each.keys, each.required) for each in self.parameters if invocation]
        return Reading(replace(spec, origin=origin, output=self._output), tuple(fields), invocation=invocation)
