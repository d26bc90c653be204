"""What a dialect is made of, and a tool once it is in one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from schemagen.model import Schema, ToolSpec
from schemagen.providers.dialects.codec import Reencoding


class LimitViolation(NamedTuple):
    """One way in which a tool passes a provider's limit."""

    spec: ToolSpec
    problem: str
    hint: str
    key: str = ""
    """The parameter at fault, if it is one."""


class Rendered(NamedTuple):
    """A tool in one provider's dialect, before its envelope."""

    spec: ToolSpec
    description: str
    schema: Schema
    examples: list[dict[str, Any]]
    violations: list[LimitViolation]
    """What the provider refuses in this tool alone."""
    is_strict: bool = False

    def head(self) -> dict[str, Any]:
        """The name and description. An empty description is left out, since Bedrock refuses one."""
        return {"name": self.spec.name} | ({"description": self.description} if self.description else {})

    def flat_function(self) -> dict[str, Any]:
        """The definition in the form that has no object around its name."""
        return {"type": "function"} | self.head() | {"parameters": self.schema}

    def strict_flag(self) -> dict[str, Any]:
        """The key that asks for strict mode, if this tool does."""
        return {"strict": True} if self.is_strict else {}


class Refusal(NamedTuple):
    """Something in one schema node for which a provider refuses the request."""

    problem: str
    hint: str
    property_name: str = ""
    """The property of the node that is at fault, if it is one."""
    keyword: str = ""
    """The keyword that `rewrites.in_words_if` says in words to mend it."""


Rewrite = Callable[[Schema], Schema]
Limit = Callable[[Sequence[Rendered]], Iterable[LimitViolation]]
NodeCheck = Callable[[Schema], Iterable[Refusal]]


class Dialect(NamedTuple):
    """The part of JSON Schema that a provider takes, and how any schema is brought into it."""

    reencodings: tuple[Reencoding, ...] = ()
    node_rewrites: tuple[Rewrite, ...] = ()
    root_rewrites: tuple[Rewrite, ...] = ()
    has_references: bool = True
    has_recursion: bool = True
    has_schema_examples: bool = True
    has_root_description: bool = True
    may_change_enum_case: bool = False
    """Whether the model may send an enum's value in another letter case, although the schema binds it."""
    limits: tuple[Limit, ...] = ()
    """These count only the tools that are sent in this dialect."""
    node_checks: tuple[NodeCheck, ...] = ()
    """What is refused in a schema that is sent as someone wrote it. The rewrites leave none of it in ours."""
    root_checks: tuple[NodeCheck, ...] = ()
    reported_root_checks: tuple[NodeCheck, ...] = ()
    """What only some of the provider's models are reported to refuse. It is worth a warning, and stops no export."""
