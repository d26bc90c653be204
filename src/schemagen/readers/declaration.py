"""What the two readers agree on: a function's name, text and signature, with real type objects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, NamedTuple

from schemagen.annotations.fields import annotate
from schemagen.annotations.names import Namespace
from schemagen.annotations.pydantic_objects import is_model_class
from schemagen.decorator import InjectedMarker
from schemagen.docstrings import NO_CONVENTIONS, SectionConventions
from schemagen.model import Options, Places, TextRefusal, Unresolved, parse_require
from schemagen.readers.injection import is_injected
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


def with_model_fields(parameters: Sequence[DeclaredParameter], model: Any) -> list[DeclaredParameter]:
    """The parameters of a function whose arguments a pydantic model declares, as LangChain's `args_schema=` does.

    Each field is a parameter, whether the function names it or takes it through `**kwargs`. Those that it names keep
    their order. If `model` is not a pydantic model, the parameters stay as they are.
    """
    if not is_model_class(model):
        return list(parameters)
    named = {parameter.name: parameter for parameter in parameters if not parameter.is_variadic}
    for name, parameter in named.items():
        if name not in model.model_fields and parameter.default is not EMPTY and not parameter.injected:
            named[name] = parameter._replace(bound=True)  # The framework leaves it at its default.
    for name, info in model.model_fields.items():
        parameter = named.get(name) or DeclaredParameter(name, Parameter.KEYWORD_ONLY, EMPTY, EMPTY)
        if not parameter.injected:
            named[name] = _as_field(parameter, info)
    return list(named.values())


def _as_field(parameter: DeclaredParameter, info: Any) -> DeclaredParameter:
    # A framework hides a field that has a marker of its own, but it knows nothing of ours.
    markers = [item for item in info.metadata if item is not InjectedMarker]
    if not is_injected(annotate(info.annotation, markers), None, ()):
        return DeclaredParameter(parameter.name, parameter.kind, info.annotation, info, bound=parameter.bound)
    if parameter.default is EMPTY and not info.is_required():
        return parameter._replace(injected=True, default=None)
    return parameter._replace(injected=True)


class Declaration(NamedTuple):
    """A function that is to become a tool."""

    function_name: str
    docstring: str | None
    parameters: tuple[DeclaredParameter, ...]
    returns: Callable[[], tuple[Any, tuple[Unresolved, ...]]]
    """Gives the return annotation, and what could not be read of it."""
    namespace: Namespace
    options: Options
    rough_places: Places
    """The file and line alone."""
    find_places: Callable[[], Places]
    invocation: Invocation | None = None
    text_refusal: TextRefusal | None = None
    text_unread: bool = False
    unresolved: tuple[Unresolved, ...] = ()

    @property
    def tool_name(self) -> str:
        if self.options.name is None:
            return self.function_name
        return self.options.name


@dataclass(frozen=True, slots=True)
class Policy:
    """What a set asks of its tools."""

    require: frozenset[str]
    omit: frozenset[str] = frozenset()
    injected_types: frozenset[str] = frozenset()
    sections: SectionConventions = NO_CONVENTIONS

    def required_parts(self, options: Options) -> frozenset[str]:
        """The docstring parts that a tool must have. Its own `require=` keeps the team's, unless it is empty."""
        if options.require is None:
            return self.require | self.sections.required_parts
        if not options.require:
            return frozenset()
        return parse_require(options.require) | self.sections.required_parts
