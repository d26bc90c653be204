"""A tool's spec, beside the live objects that it was read from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from schemagen.annotations.fields import Slot
from schemagen.annotations.names import Namespace
from schemagen.model import Output, Places, ToolSpec


class Invocation(NamedTuple):
    """How to call a tool's function."""

    function: Callable[..., Any]
    is_async: bool
    injected: Mapping[str, bool]
    """The injected parameters, and whether each must be given."""
    positional: tuple[tuple[str, Any], ...]
    """The positional-only parameters, with their defaults."""
    injected_markers: Mapping[str, tuple[Any, ...]]
    """For each injected parameter, the classes and the `Annotated` metadata in its annotation."""
    returns: Any
    """The return annotation as it is written, or `EMPTY`."""
    namespace: Namespace
    framework_layer: Any = None
    """The tool object of a framework, or the function that it marked, which may hold guards."""


class Prefixing(NamedTuple):
    """One call of `Toolset.prefixed`: the prefix, and the names of the tools that got it."""

    prefix: str
    names: frozenset[str]


@dataclass(frozen=True, eq=False)
class Reading:
    """What reading a function gives: its spec, the Python types of its parameters, and the way to call it."""

    brief_spec: ToolSpec
    """The spec without its output schema and exact places, which are slow to find and seldom needed."""
    fields: tuple[Slot, ...] = ()
    """The declared type and default of each of the spec's parameters."""
    find_places: Callable[[], Places] | None = None
    read_output: Callable[[], Output] | None = None
    invocation: Invocation | None = None
    """Absent when the tool was read from source."""
    prefixings: tuple[Prefixing, ...] = ()
    hidden_fields: tuple[Slot, ...] = ()
    """The parameters that `SkipJsonSchema` keeps from the model. A call must supply those that have `make_default`."""

    @cached_property
    def spec(self) -> ToolSpec:
        """The whole spec."""
        spec = self.brief_spec
        places = self.find_places() if self.find_places else spec.places
        output = self.read_output() if self.read_output else spec.output
        return replace(spec, places=places, output=output, withheld=spec.withheld + output.withheld)

    def changed(self, **fields: Any) -> "Reading":
        """The same reading, with these fields of its spec replaced."""
        return replace(self, brief_spec=replace(self.brief_spec, **fields))

    def prefixed(self, prefixing: Prefixing) -> "Reading":
        """The same reading under a longer name."""
        from schemagen.readers.renaming import with_prefixed_text

        renamed = with_prefixed_text(self.brief_spec, prefixing.prefix, prefixing.names)
        return replace(self, brief_spec=renamed, prefixings=(*self.prefixings, prefixing))
