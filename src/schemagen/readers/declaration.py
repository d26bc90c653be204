"""What the two readers agree on: a function's name, text and signature, with real type objects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, NamedTuple

from schemagen.annotations.names import Namespace
from schemagen.model import Options, Places, TextRefusal, Unresolved
from schemagen.readers.reading import Invocation

EMPTY = Parameter.empty


class DeclaredParameter(NamedTuple):
    name: str
    kind: Any
    """One of the kinds of `inspect.Parameter`."""
    annotation: Any
    default: Any
    injected: bool = False
    bound: bool = False
    """Whether `functools.partial` has given it a value."""
    unresolved: tuple[Unresolved, ...] = ()
    type_unread: bool = False
    error: str | None = None
    """Why the annotation cannot be evaluated."""


def with_model_fields(parameters: Sequence[DeclaredParameter], model: Any) -> list[DeclaredParameter]:
    """The parameters as a pydantic model declares them, which is what LangChain's `args_schema=` sends."""
    fields = getattr(model, "model_fields", {})
    return [
        item._replace(
            annotation=fields[item.name].annotation,
            default=fields[item.name],
            unresolved=(),
            type_unread=False,
            error=None,
        )
        if item.name in fields and not item.injected
        else item
        for item in parameters
    ]


class Declaration(NamedTuple):
    function_name: str
    docstring: str | None
    parameters: tuple[DeclaredParameter, ...]
    returns: Callable[[], tuple[Any, tuple[Unresolved, ...]]]
    namespace: Namespace
    options: Options
    rough_places: Places
    """The file and line alone."""
    find_places: Callable[[], Places]
    invocation: Invocation | None = None
    text_refusal: TextRefusal | None = None
    text_unread: bool = False
    unresolved: tuple[Unresolved, ...] = ()


@dataclass(frozen=True, slots=True)
class Policy:
    """What a set asks of its tools."""

    require: frozenset[str]
    omit: frozenset[str] = frozenset()
    injected_types: frozenset[str] = frozenset()
