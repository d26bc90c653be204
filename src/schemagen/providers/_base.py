"""What a provider is made of, an envelope and a dialect, and how one is found by the name of its file."""

import os
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from schemagen._util.text import did_you_mean
from schemagen.model import ToolSpec
from schemagen.providers._messages import Answer, Turn
from schemagen.providers.dialects.dialect import Dialect, Limit, Rendered

Definition = dict[str, Any]
NAMES_IN_ALL = (
    *("anthropic", "anthropic-strict", "bedrock", "bedrock-strict", "cohere", "gemini", "gemini-openapi"),
    *("huggingface", "mcp", "mistral", "ollama", "openai", "openai-responses", "openai-responses-strict"),
    "openai-strict",
)
"""What `all` stands for. It never grows, or the exports that users have stored would become incomplete."""


class Layout(NamedTuple):
    """The keys under which a provider's definition holds its parts, for reading one that someone else wrote."""

    claims: Callable[[Definition], bool]
    """Whether an entry of `tools` is in this provider's format."""
    schema: tuple[str, ...]
    """The path to the parameters' schema, from the object that holds the name."""
    body: str | None = None
    """The key of the object that holds the name, if that is not the definition itself."""
    group: str | None = None
    """The key of a list that holds several definitions in one entry of `tools`."""
    output_schema: str | None = None
    examples: str | None = None
    options: Callable[[Definition], Mapping[str, Any]] = lambda _definition: {}
    """Gives the options of `@tool` that a definition states."""
    other_entries: tuple[str, ...] = ()
    """The keys that mark an entry of `tools` as something other than a function."""


class Envelope(NamedTuple):
    """The JSON around an API's definitions, calls and results. A provider and its strict twin share one."""

    define: Callable[[Rendered], Definition]
    read_turn: Callable[[Any], Turn | None]
    """Gives None for anything but a whole reply of this API."""
    write_results: Callable[[Sequence[Answer]], list[Any]]
    how_to_get_reply: str
    """A sentence for someone who passed a stream or a chunk."""
    layout: Layout | None = None
    """None where definitions look just like those of a better-known provider, and are read as that one's."""
    gather: Callable[[list[Definition]], list[Any]] = list
    """Makes the `tools` argument from the definitions."""
    limits: tuple[Limit, ...] = ()
    search_tool: Definition | None = None
    """Where tools can be loaded on demand, the entry of `tools` with which the model finds them."""
    undeferrable_keys: tuple[str, ...] = ()
    """The keys that the definition of a deferred tool may not have."""
    has_example_field: bool = False
    sends_output_schema: bool = False


class Provider(NamedTuple):
    """One format in which tools can be sent. Each file in this package defines one, as `PROVIDER`."""

    name: str
    envelope: Envelope
    dialect: Dialect
    plain_twin: "Provider | None" = None
    """For a strict provider, the same API without strict mode."""

    @property
    def is_strict(self) -> bool:
        return self.plain_twin is not None

    @property
    def api(self) -> str:
        """The name of the API, which is that of the provider without strict mode."""
        return (self.plain_twin or self).name

    def strict_twin(self, dialect: Dialect) -> "Provider":
        """The same API in strict mode, which takes this dialect."""
        return self._replace(name=f"{self.name}-strict", dialect=dialect, plain_twin=self)

    def for_tool(self, spec: ToolSpec) -> "Provider":
        """The provider in whose dialect a tool is sent: the plain twin, if the tool has `strict=False`."""
        return self.plain_twin if self.plain_twin is not None and spec.options.strict is False else self


@cache
def provider_names() -> tuple[str, ...]:
    """The name of every provider, in alphabetical order."""
    modules = pkgutil.iter_modules([os.path.dirname(__file__)])  # noqa: PTH120 - pathlib is slow to import.
    return tuple(name.replace("_", "-") for _, name, is_package in modules if not is_package and name[0] != "_")


def all_providers() -> list[Provider]:
    return [get_provider(name) for name in provider_names()]


def get_provider(provider: str | Provider) -> Provider:
    """The provider of this name, or the provider itself. Raises `ValueError` for an unknown name."""
    return provider if isinstance(provider, Provider) else _load(provider)


@cache
def _load(name: str) -> Provider:
    if name not in provider_names():
        suggestion = did_you_mean(str(name), provider_names())
        raise ValueError(f'unknown provider "{name}".{suggestion} Choose from: {", ".join(provider_names())}')
    provider: Provider = import_module(f"{__package__}.{name.replace('-', '_')}").PROVIDER
    return provider
