"""Tool definitions that are written as JSON, in any provider's format, to `ToolSpec`s."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

from schemagen._util.text import to_json
from schemagen.json_schema.drafts import InvalidSchemaError
from schemagen.json_schema.walk import JsonPath
from schemagen.model import Options, Origin, Output, Places, Schema, Span, ToolSpec
from schemagen.providers import NotADefinitionError, WrittenTool, parse_definitions
from schemagen.readers.declaration import Policy
from schemagen.readers.json_schemas import output_schema, parameters_schema
from schemagen.readers.json_text import JsonError, JsonText, NotJsonError, plain_json
from schemagen.readers.schema_spec import spec_from_schema

__all__ = ["JsonError", "read_json_schema", "read_json_text", "read_json_value"]

_GIVE_DEFINITIONS = 'Give a list of tool definitions in a provider\'s format, one of them, or an object with "tools".'
_WRITTEN_AS_JSON = Origin(is_python=False)


def read_json_text(text: str, *, file: str, policy: Policy) -> list[ToolSpec]:
    """The tools in a JSON file's text, with their exact places. Raises `JsonError`."""
    document = JsonText(text, file)
    return _read_document(document.value, _TextLocator(document), policy)


def read_json_value(value: Any, *, places: Places, policy: Policy) -> list[ToolSpec]:
    """The tools in a Python value that has the form of such a file. All get `places`. Raises `JsonError`."""
    return _read_document(_plain(value, places), _FixedLocator(places), policy)


def read_json_schema(
    name: str,
    description: str,
    schema: Any,
    *,
    places: Places,
    policy: Policy,
    options: Options,
) -> ToolSpec:
    """The tool that has this schema for its parameters, and is in no provider's envelope. Raises `JsonError`."""
    converted = _converted(parameters_schema, _plain(schema, places), name=name, path=(), locator=_FixedLocator(places))
    return spec_from_schema(
        name,
        description,
        converted,
        policy=policy,
        places=places,
        options=options,
        origin=_WRITTEN_AS_JSON,
        output=Output(),
    )


class _Locator(Protocol):
    """Tells where the parts of a document stand."""

    def error(self, problem: str, remedy: str, path: JsonPath) -> JsonError: ...

    def places(self, tool: WrittenTool, examples: dict[JsonPath, Any]) -> Places: ...


class _FixedLocator:
    def __init__(self, places: Places) -> None:
        self._places = places

    def error(self, problem: str, remedy: str, path: JsonPath) -> JsonError:
        return JsonError(problem, remedy, self._places.file, self._places.definition)

    def places(self, tool: WrittenTool, examples: dict[JsonPath, Any]) -> Places:
        return self._places


class _TextLocator:
    def __init__(self, document: JsonText) -> None:
        self._document = document

    def error(self, problem: str, remedy: str, path: JsonPath) -> JsonError:
        return JsonError(problem, remedy, self._document.file, self._document.key_span(path))

    def places(self, tool: WrittenTool, examples: dict[JsonPath, Any]) -> Places:
        body_path = (*tool.path, *tool.body_path)
        definition = self._document.value_span((*body_path, "name"))
        lines = [definition]
        if tool.description:
            lines = self._document.line_spans((*body_path, "description"))
        if examples:  # These are the lines that `_with_examples` adds.
            lines += [definition, definition, *map(self._document.value_span, examples)]
        return Places(self._document.file, definition, parameters=self._parameter_spans(tool), docstring=tuple(lines))

    def _parameter_spans(self, tool: WrittenTool) -> dict[str, Span]:
        if not isinstance(tool.schema, dict) or not isinstance(tool.schema.get("properties"), dict):
            return {}
        path = (*tool.path, *tool.schema_path, "properties")
        return {key: self._document.key_span((*path, key)) for key in tool.schema["properties"]}


def _plain(value: Any, places: Places) -> Any:
    try:
        return plain_json(value)
    except NotJsonError as error:
        raise JsonError(str(error), error.remedy, places.file, places.definition) from None


def _read_document(data: Any, locator: _Locator, policy: Policy) -> list[ToolSpec]:
    try:
        tools = parse_definitions(data)
    except NotADefinitionError as error:
        raise locator.error(str(error), _GIVE_DEFINITIONS, error.path) from None
    return [_read_tool(tool, locator, policy) for tool in tools]


def _read_tool(tool: WrittenTool, locator: _Locator, policy: Policy) -> ToolSpec:
    schema_path = (*tool.path, *tool.schema_path)
    schema = _converted(parameters_schema, tool.schema, name=tool.name, path=schema_path, locator=locator)
    options = Options()
    if tool.layout.options is not None:
        options = Options(**tool.layout.options(tool.body))
    origin = _WRITTEN_AS_JSON
    if tool.is_whole:
        origin = origin._replace(provider=tool.provider.name, written_definition=tool.definition)
    make_spec = partial(
        spec_from_schema,
        input_schema=schema,
        policy=policy,
        options=options,
        origin=origin,
        output=_output(tool, locator),
    )
    spec = make_spec(tool.name, tool.description, places=locator.places(tool, {}))
    in_description = [example.arguments for example in spec.examples()]
    further = {path: example for path, example in _examples(tool).items() if example not in in_description}
    if further:
        description = _with_examples(tool.description, further.values())
        spec = make_spec(tool.name, description, places=locator.places(tool, further))
    return spec


def _converted(
    convert: Callable[[Any], Schema], written: Any, *, name: str, path: JsonPath, locator: _Locator
) -> Schema:
    if written is None:
        written = {}
    try:
        return convert(written)
    except InvalidSchemaError as error:
        problem = f'the tool "{name}" has an invalid schema: {error}'
        remedy = "Mend the schema; any draft of JSON Schema will do."
        raise locator.error(problem, remedy, (*path, *error.path)) from None


def _output(tool: WrittenTool, locator: _Locator) -> Output:
    if tool.output_schema is None:
        return Output()
    path = (*tool.path, *tool.body_path, tool.output_key)
    return Output(_converted(output_schema, tool.output_schema, name=tool.name, path=path, locator=locator))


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
