"""Find the tool definitions in JSON that someone else wrote, and tell for which provider each is."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from schemagen.json_schema.walk import JsonPath, PlacedError
from schemagen.providers._base import Definition, Layout, Provider, all_providers, get_provider

# A request, a JSON-RPC reply or a listing has its definitions under these keys.
_LIST_KEYS = ("tools", "functions")
_WRAPPER_KEYS = ("result", "toolConfig")
_NEAREST_TO_BARE = ("bedrock", "anthropic", "mcp", "openai-responses", "gemini")
_KEYS_WITHOUT_SCHEMA = {"name", "description", "title", "annotations", "strict"}


class NotADefinitionError(PlacedError):
    """Some JSON is not what it should be in a list of tools."""


class WrittenTool(NamedTuple):
    """One definition as someone wrote it."""

    provider: Provider
    is_whole: bool
    """Whether the provider would take it as it is. False for a bare name and schema, which only look like its own."""
    definition: Definition
    path: JsonPath
    """Where the definition is in the whole document."""

    @property
    def layout(self) -> Layout:
        return _layout(self.provider)

    @property
    def body_path(self) -> JsonPath:
        """Where, in the definition, the object with the name is."""
        return (self.layout.body,) if self.is_whole and self.layout.body else ()

    @property
    def body(self) -> Definition:
        body: Definition = _value_at(self.definition, self.body_path)
        return body

    @property
    def name(self) -> str:
        return str(self.body["name"])

    @property
    def description(self) -> str:
        return self.body.get("description") or ""

    @property
    def schema_key(self) -> str:
        """The key of the body that leads to the parameters' schema, as this definition spells it."""
        return _spelling(self.body, self.layout.schema[0])

    @property
    def schema_path(self) -> JsonPath:
        """Where, in the definition, the parameters' schema is or would be."""
        return (*self.body_path, self.schema_key, *self.layout.schema[1:])

    @property
    def schema(self) -> Any:
        """The parameters' schema, or None for a tool that has none."""
        return _value_at(self.definition, self.schema_path)

    @property
    def output_key(self) -> str:
        """The key of the body that holds the result's schema. It is empty for a provider that takes none."""
        return _spelling(self.body, self.layout.output_schema or "")

    @property
    def output_schema(self) -> Any:
        """The result's schema, or None."""
        return self.body.get(self.output_key) if self.output_key else None


def _value_at(value: Any, path: JsonPath) -> Any:
    """What stands under these keys of nested objects, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def parse_definitions(data: Any) -> list[WrittenTool]:
    """The functions in a list of definitions, in one definition, or in an object that has `tools`.

    Entries for a service's own tools, such as its web search, are passed over. Raises `NotADefinitionError`.
    """
    path = _path_to_list(data, ())
    if path is not None:
        return list(_tools_in(_value_at(data, path), path))
    if isinstance(data, dict) and (_claimant(data) or _nearest_provider(data)):
        return list(_tools_in_entry(data, ()))
    raise NotADefinitionError("it is not a list of tool definitions", path=())


def _path_to_list(data: Any, path: JsonPath) -> JsonPath | None:
    if isinstance(data, list):
        return path
    if not isinstance(data, dict):
        return None
    for key in _LIST_KEYS:
        if isinstance(data.get(key), list):
            return (*path, key)
    for key in _WRAPPER_KEYS:
        if isinstance(data.get(key), dict) and not path:
            return _path_to_list(data[key], (key,))
    return None


def _tools_in(entries: list[Any], path: JsonPath) -> Iterator[WrittenTool]:
    for index, entry in enumerate(entries):
        yield from _tools_in_entry(entry, (*path, index))


def _tools_in_entry(entry: Any, path: JsonPath) -> Iterator[WrittenTool]:
    label = f"entry {int(path[-1]) + 1}" if path else "it"
    unknown = NotADefinitionError(f"{label} is no provider's tool definition", path=path)
    if not isinstance(entry, dict):
        raise unknown
    if provider := _claimant(entry):
        yield from _claimed_tools(entry, path, provider)
    elif isinstance(entry.get("tools"), list):  # A namespace.
        yield from _tools_in(entry["tools"], (*path, "tools"))
    elif provider := _nearest_provider(entry):
        yield _checked(WrittenTool(provider, is_whole=False, definition=entry, path=path))
    elif not _is_built_in(entry):
        raise unknown


def _claimed_tools(entry: Definition, path: JsonPath, provider: Provider) -> Iterator[WrittenTool]:
    layout = _layout(provider)
    group = _spelling(entry, layout.group or "")
    if layout.group is None or group not in entry:
        yield _checked(WrittenTool(provider, is_whole=True, definition=entry, path=path))
        return
    if not isinstance(entry[group], list):
        raise NotADefinitionError(f'"{group}" must be a list', path=(*path, group))
    alike = [other for other in _readable_providers() if _layout(other).group == layout.group]
    for index, member in enumerate(entry[group]):
        own = next((other for other in alike if _has_schema_of(member, other)), provider)
        yield _checked(WrittenTool(own, is_whole=True, definition=member, path=(*path, group, index)))


def _checked(tool: WrittenTool) -> WrittenTool:
    """The tool, with the strict twin as its provider if it asks for that. Raises `NotADefinitionError`."""
    body_path = (*tool.path, *tool.body_path)
    if not isinstance(tool.body, dict) or not isinstance(tool.body.get("name"), str) or not tool.name:
        raise NotADefinitionError('a tool has no "name"', path=body_path)
    if not isinstance(tool.body.get("description"), str | None):
        raise NotADefinitionError(f'the description of "{tool.name}" is not text', path=(*body_path, "description"))
    # A schema under a wrong key would else pass for that of a tool without parameters.
    for key, value in tool.body.items() if tool.schema is None else ():
        if isinstance(value, dict) and key != tool.output_key and (key == tool.schema_key or "properties" in value):
            problem = f'the schema of "{tool.name}" belongs under "{".".join(tool.layout.schema)}"'
            raise NotADefinitionError(problem, path=(*body_path, key))
    if tool.body.get("strict") is not True:
        return tool
    twins = (provider for provider in all_providers() if provider.plain_twin is tool.provider)
    return tool._replace(provider=next(twins, tool.provider))


@cache
def _readable_providers() -> list[Provider]:
    return [provider for provider in all_providers() if provider.envelope.layout and not provider.is_strict]


def _layout(provider: Provider) -> Layout:
    assert provider.envelope.layout is not None  # Only the readable providers come here.
    return provider.envelope.layout


def _claimant(entry: Definition) -> Provider | None:
    return next((provider for provider in _readable_providers() if _layout(provider).claims(entry)), None)


def _nearest_provider(entry: Definition) -> Provider | None:
    """The provider whose keys a bare name and schema have."""
    if "name" not in entry:
        return None
    for provider in map(get_provider, _NEAREST_TO_BARE):
        if _has_schema_of(entry, provider):
            return provider
    is_without_schema = "description" in entry and entry.keys() <= _KEYS_WITHOUT_SCHEMA
    return get_provider("openai-responses") if is_without_schema else None


def _has_schema_of(body: Any, provider: Provider) -> bool:
    first, *rest = _layout(provider).schema
    return isinstance(body, dict) and _value_at(body, (_spelling(body, first), *rest)) is not None


def _is_built_in(entry: Definition) -> bool:
    if isinstance(entry.get("type"), str) and entry["type"] not in ("function", "object"):
        return True
    return any(entry.keys() & _layout(provider).other_entries for provider in _readable_providers())


def _spelling(holder: Definition, key: str) -> str:
    """The key, or its snake case where a Python SDK has written that."""
    snake_case = re.sub(r"[A-Z]", lambda capital: "_" + capital[0].lower(), key)
    return snake_case if key not in holder and snake_case in holder else key
