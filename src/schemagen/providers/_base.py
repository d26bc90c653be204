"""What a provider is made of: an envelope for definitions, calls and results, and a dialect of JSON Schema."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from schemagen.model import ToolSpec
from schemagen.providers._turn import Answer, Turn
from schemagen.providers.dialects.dialect import Dialect, Limit, Rendered

Definition = dict[str, Any]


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


class Deferral(NamedTuple):
    """How a provider loads tools on demand."""

    search_tool: Definition
    """The entry of `tools` with which the model finds them."""
    excluded_keys: tuple[str, ...] = ()
    """The keys that the definition of a deferred tool may not have."""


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
    deferral: Deferral | None = None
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

    @property
    def sends_output_schema(self) -> bool:
        return self.envelope.sends_output_schema

    def strict_twin(self, dialect: Dialect) -> "Provider":
        """The same API in strict mode, which takes this dialect."""
        return self._replace(name=f"{self.name}-strict", dialect=dialect, plain_twin=self)

    def for_tool(self, spec: ToolSpec) -> "Provider":
        """The provider in whose dialect a tool is sent: the plain twin, if the tool has `strict=False`."""
        return self.plain_twin if self.plain_twin is not None and spec.options.strict is False else self
