"""What a provider is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from schemagen.model import Schema, ToolSpec
from schemagen.providers.dialects.codec import Reencoding
from schemagen.results import Result

Rewrite = Callable[[Schema], Schema]


class Rendered(NamedTuple):
    """A tool in one provider's dialect, before its envelope."""

    spec: ToolSpec
    description: str
    schema: Schema
    examples: list[dict[str, Any]]

    def head(self) -> dict[str, Any]:
        """The name and description. An empty description is left out, since Bedrock refuses one."""
        return {"name": self.spec.name} | ({"description": self.description} if self.description else {})


class LimitViolation(NamedTuple):
    """One way in which a tool passes a provider's limit."""

    spec: ToolSpec
    key: str
    """The parameter at fault, if it is one."""
    problem: str
    hint: str


Limit = Callable[[Sequence[Rendered]], Iterable[LimitViolation]]


class Call(NamedTuple):
    id: Any
    name: Any
    arguments: Any


class Answer(NamedTuple):
    call: Call
    result: Result
    spec: ToolSpec | None


@dataclass(frozen=True)
class Provider:
    name: str
    define: Callable[[Rendered], dict[str, Any]]
    read_calls: Callable[[Any], list[Call]]
    write_results: Callable[[Sequence[Answer]], list[Any]]
    gather: Callable[[list[Any]], list[Any]] = list
    """Makes the `tools` argument from the definitions."""
    reencodings: tuple[Reencoding, ...] = ()
    has_references: bool = True
    has_recursion: bool = True
    node_rewrites: tuple[Rewrite, ...] = ()
    root_rewrites: tuple[Rewrite, ...] = ()
    limits: tuple[Limit, ...] = ()
    has_example_field: bool = False
    has_schema_examples: bool = True
    sends_output_schema: bool = False
