"""What the two readers agree on: the declaration that each makes of a function, and the reading that it becomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import Parameter
from typing import Any, NamedTuple, TypeVar

from schemagen._util.text import name_words
from schemagen.annotations.fields import Slot
from schemagen.annotations.names import NO_NAMES, Namespace
from schemagen.docstrings import NO_CONVENTIONS, SectionConventions
from schemagen.model import Options, Origin, Output, Places, Schema, TextRefusal, ToolSpec, Unresolved, parse_require

EMPTY = Parameter.empty
_VARIADIC_KINDS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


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


class DeclaredParameter(NamedTuple):
    """A parameter as its function declares it, whoever supplies it."""

    name: str
    kind: Any
    """One of the kinds of `inspect.Parameter`."""
    annotation: Any
    default: Any
    injected: bool = False
    bound: bool = False
    """Whether it has its value already, as from `functools.partial`, so that no call gives it one."""
    unresolved: tuple[Unresolved, ...] = ()
    type_unread: bool = False
    error: str | None = None
    """Why the annotation cannot be evaluated."""

    @property
    def is_variadic(self) -> bool:
        return self.kind in _VARIADIC_KINDS


class Declaration(NamedTuple):
    """A function, or a written definition, that is to become a tool."""

    function_name: str
    docstring: str | None
    options: Options
    rough_places: Places
    parameters: tuple[DeclaredParameter, ...] = ()
    returns: Callable[[], tuple[Any, tuple[Unresolved, ...]]] = lambda: (EMPTY, ())
    """Gives the return annotation, and what could not be read of it."""
    namespace: Namespace = NO_NAMES
    find_places: Callable[[], Places] | None = None
    """Gives the exact places, where `rough_places` has the file and line alone."""
    origin: Origin = Origin()
    schema: Schema | None = None
    """A JSON Schema that declares the parameters, in place of the signature."""
    invocation: Invocation | None = None
    text_refusal: TextRefusal | None = None
    text_unread: bool = False
    unresolved: tuple[Unresolved, ...] = ()

    def with_gaps(self, *gaps: Unresolved) -> "Declaration":
        return self._replace(unresolved=(*self.unresolved, *gaps))

    @property
    def tool_name(self) -> str:
        return self.function_name if self.options.name is None else self.options.name


class Policy(NamedTuple):
    """What a set asks of its tools."""

    require: frozenset[str]
    omit: frozenset[str] = frozenset()
    injected_types: frozenset[str] = frozenset()
    sections: SectionConventions = NO_CONVENTIONS

    def required_parts(self, options: Options) -> frozenset[str]:
        """The docstring parts that a tool must have. Its own `require=` keeps the team's, unless it is empty."""
        if options.require is None:
            return self.require | self.sections.required_parts
        return parse_require(options.require) | self.sections.required_parts if options.require else frozenset()


_Value = TypeVar("_Value")
HINTS = ("read_only", "destructive", "idempotent", "open_world")


def options_in_annotations(annotations: Mapping[str, _Value]) -> dict[str, _Value]:
    """The title and the hints under our names, from keys such as `readOnlyHint` or `read_only_hint`."""
    options = {}
    for key, value in annotations.items():
        name = "_".join(name_words(key)).removesuffix("_hint")
        if name in (*HINTS, "title") and value is not None:
            options[name] = value
    return options
