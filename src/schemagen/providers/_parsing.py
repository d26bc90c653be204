"""Find the tool definitions in JSON that someone else wrote, and tell for which provider each is."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from schemagen.json_schema.walk import JsonPath, PlacedError
from schemagen.providers._base import Definition, Layout, Provider, all_providers, get_provider

# Definitions stand in a bare list, or under these keys of a listing, a request or a JSON-RPC reply.
_WRAPPERS = ((), ("result",), ("toolConfig",))
_LIST_PATHS = ((), *((*wrapper, key) for wrapper in _WRAPPERS for key in ("tools", "functions")))
_NEAREST_TO_BARE = ("bedrock", "anthropic", "mcp", "openai-responses", "gemini")
_KEYS_WITHOUT_SCHEMA = {"name", "description", "title", "annotations", "strict"}


class NotADefinitionError(PlacedError):
    """Some JSON is not what it should be in a list of tools."""


class WrittenTool:
    """One definition as someone wrote it. Making one raises `NotADefinitionError` if the JSON is none."""

    def __init__(self, provider: Provider, definition: Definition, path: JsonPath, *, is_whole: bool = True) -> None:
        self.definition = definition
        self.path = path
        """Where the definition is in the whole document."""
        self.is_whole = is_whole
        """Whether the provider would take it as it is. A bare name and schema only look like its own."""
        self.layout = layout = _layout(provider)
        self.body_path: JsonPath = (layout.body,) if is_whole and layout.body else ()
        """Where, in the definition, the object with the name is."""
        self.body: Definition = _value_at(definition, self.body_path)
        if not isinstance(self.body, dict) or not isinstance(self.body.get("name"), str) or not self.body["name"]:
            raise self._error('a tool has no "name"')
        self.name: str = self.body["name"]
        if not isinstance(self.body.get("description"), str | None):
            raise self._error(f'the description of "{self.name}" is not text', "description")
        self.description: str = self.body.get("description") or ""
        self.provider = _strict_twin(provider) if self.body.get("strict") is True else provider

        self.output_key = _spelling(self.body, layout.output_schema or "")
        """The key of the body that holds the result's schema. It is empty for a provider that takes none."""
        self.output_schema = self.body.get(self.output_key) if self.output_key else None
        self.schema_key = _spelling(self.body, layout.schema[0])
        """The key of the body that leads to the parameters' schema, as this definition spells it."""
        self.schema_path = (*self.body_path, self.schema_key, *layout.schema[1:])
        """Where, in the definition, the parameters' schema is or would be."""
        self.schema = _value_at(definition, self.schema_path)
        """The parameters' schema, or None for a tool that has none."""
        # A schema under a wrong key would else pass for that of a tool without parameters.
        for key, value in self.body.items() if self.schema is None else ():
            if isinstance(value, dict) and key != self.output_key and (key == self.schema_key or "properties" in value):
                raise self._error(f'the schema of "{self.name}" belongs under "{".".join(layout.schema)}"', key)

    def _error(self, problem: str, *keys: str) -> NotADefinitionError:
        return NotADefinitionError(problem, path=(*self.path, *self.body_path, *keys))


def _value_at(value: Any, path: JsonPath) -> Any:
    """What stands under these keys of nested objects, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def parse_definitions(data: Any) -> list[WrittenTool]:
    """The functions in a list of definitions, in one definition, or in an object that has `tools`.

    Entries for a service's own tools, such as its web search, are passed over. Raises `NotADefinitionError`.
    """
    for path in _LIST_PATHS:
        if isinstance(entries := _value_at(data, path), list):
            return list(_tools_in(entries, path))
    if isinstance(data, dict) and (_claimant(data) or _nearest_provider(data)):
        return list(_tools_in_entry(data, ()))
    raise NotADefinitionError("it is not a list of tool definitions", path=())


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
        yield WrittenTool(provider, entry, path, is_whole=False)
    elif not _is_built_in(entry):
        raise unknown


def _claimed_tools(entry: Definition, path: JsonPath, provider: Provider) -> Iterator[WrittenTool]:
    layout = _layout(provider)
    group = _spelling(entry, layout.group or "")
    if layout.group is None or group not in entry:
        yield WrittenTool(provider, entry, path)
        return
    if not isinstance(entry[group], list):
        raise NotADefinitionError(f'"{group}" must be a list', path=(*path, group))
    alike = [other for other in _readable_providers() if _layout(other).group == layout.group]
    for index, member in enumerate(entry[group]):
        own = next((other for other in alike if _has_schema_of(member, other)), provider)
        yield WrittenTool(own, member, (*path, group, index))


def _strict_twin(provider: Provider) -> Provider:
    return next((other for other in all_providers() if other.plain_twin is provider), provider)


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
