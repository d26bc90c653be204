"""What the two readers agree on: a function's name, text and signature, with real type objects."""

from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any, NamedTuple, TypeVar

from schemagen._util.text import name_words
from schemagen.annotations.names import NO_NAMES, Namespace
from schemagen.docstrings import NO_CONVENTIONS, SectionConventions
from schemagen.model import Options, Origin, Places, Schema, TextRefusal, Unresolved, parse_require
from schemagen.readers.reading import Invocation

EMPTY = Parameter.empty
_VARIADIC_KINDS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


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
