"""A tool as every reader produces it, and as rules, providers and calls read it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Schema = dict[str, Any]

SUMMARY = "summary"
USE_FOR = "use-for"
DO_NOT_USE = "do-not-use"
ARGS = "args"
EXAMPLES = "examples"
REQUIRABLE = (SUMMARY, USE_FOR, DO_NOT_USE, ARGS, EXAMPLES)


class Position(NamedTuple):
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Places:
    """Where the parts of a tool stand in its file. Lines and columns count from 1."""

    file: str
    definition: Position
    parameters: Mapping[str, Position] = field(default_factory=dict)
    docstring: tuple[Position, ...] = ()
    header: range = range(0)
    """The lines of the decorators and the `def`."""
    signature_end: int = 0


class Section(NamedTuple):
    """A run of docstring lines under one heading, or of prose under none. Line indexes count from 0."""

    role: str | None
    title: str
    markup: str
    """One of `prose`, `colon`, `markdown`, `bold`, `underline` and `field`."""
    start: int
    body: int
    end: int
    inline: str = ""
    """The text after the heading on its own line."""


class Entry(NamedTuple):
    """What a docstring says of one parameter or attribute, and the lines that say it."""

    name: str
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Docstring:
    lines: tuple[str, ...]
    fenced: frozenset[int]
    sections: tuple[Section, ...]
    entries: tuple[Entry, ...]
    parts: Mapping[str, tuple[int, ...]]
    """The lines at which the summary and each kind of guidance begin; a kind that is absent has no key."""
    placeholders: Mapping[str, Section]
    """The sections that are empty or only say TODO, by role."""


class Example(NamedTuple):
    """One valid example. `before + call + after` is the text as the author wrote it."""

    arguments: dict[str, Any]
    request: str | None
    line: int
    before: str
    call: str
    after: str
    faithful: bool
    """Whether `call` shows the model exactly the tool and the arguments that it can use."""
    bare: bool
    """Whether the text says nothing but the arguments, so that a provider's own field can replace it."""


class Passage(NamedTuple):
    """One section of the description that the model receives."""

    role: str | None
    heading: str
    parts: tuple[str | Example, ...]

    @property
    def text(self) -> str:
        """As the author wrote it."""
        pieces = (part if isinstance(part, str) else part.before + part.call + part.after for part in self.parts)
        return self.heading + "".join(pieces)


class WrongExample(NamedTuple):
    line: int
    reason: str


class Gap(NamedTuple):
    """Something that could not be read from source, at the place of its cause."""

    reason: str
    file: str
    position: Position


class Parameter(NamedTuple):
    """A parameter that the model supplies."""

    name: str
    keys: tuple[str, ...]
    """The names that a call may use. The first is exported."""
    annotation: Any
    """The declared type, in a form that pydantic validates as the schema says."""
    required: bool
    make_default: Callable[[dict[str, Any]], Any] | None = None
    """Set where leaving the argument out would not give the function its default, as with `= Field(5)`."""
    described: bool = True
    placeholder: bool = False
    annotated: bool = True
    unsupported: str | None = None
    gaps: tuple[Gap, ...] = ()
    type_unread: bool = False
    """Whether the gaps may hide its type or description, and not just its default."""

    @property
    def key(self) -> str:
        return self.keys[0]


class Output(NamedTuple):
    """What the return type says of results."""

    schema: Schema | None = None
    gaps: tuple[Gap, ...] = ()


@dataclass(frozen=True, slots=True)
class Options:
    """What the decorator or registration says of a tool."""

    name: str | None = None
    description: str | None = None
    title: str | None = None
    require: tuple[str, ...] | None = None
    read_only: bool | None = None
    destructive: bool | None = None
    idempotent: bool | None = None
    open_world: bool | None = None


@dataclass(frozen=True, slots=True)
class Invocation:
    """How to call a tool's function."""

    function: Callable[..., Any]
    is_async: bool
    injected: Mapping[str, bool]
    """The injected parameters, and whether each must be given."""
    positional: tuple[tuple[str, Any], ...]
    """The positional-only parameters, with their defaults."""


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    function_name: str
    options: Options
    require: frozenset[str]
    docstring: Docstring
    """The text that describes the tool: its docstring, or the `description=` that stands in for it."""
    description: tuple[Passage, ...]
    parameters: tuple[Parameter, ...]
    schema: Schema
    """The arguments, in plain JSON Schema 2020-12. Shared, so never mutated."""
    places: Callable[[], Places]
    """A function because finding places takes parsing, and only findings need them."""
    output: Callable[[], Output]
    replaced_docstring: Docstring | None = None
    wrong_examples: tuple[WrongExample, ...] = ()
    unknown_entries: tuple[Entry, ...] = ()
    variadics: tuple[str, ...] = ()
    text_refusal: str | None = None
    """Why there is no docstring to read, where the author may have written one."""
    text_unread: bool = False
    gaps: tuple[Gap, ...] = ()
    """What is unread outside the parameters."""
    invocation: Invocation | None = None
    """Absent when the tool was read from source."""

    def examples(self) -> Iterator[Example]:
        return (part for passage in self.description for part in passage.parts if isinstance(part, Example))

    def text(self, *, without: Collection[str] = ()) -> str:
        """The description as the author wrote it, less the sections with these roles."""
        return "\n\n".join(passage.text for passage in self.description if passage.role not in without)

    def summary(self) -> str:
        """The description's first paragraph."""
        return self.text().partition("\n\n")[0] if SUMMARY in self.docstring.parts else ""


def parse_require(names: Any) -> frozenset[str]:
    """Check a `require` option."""
    if isinstance(names, str):
        raise TypeError(f"require takes a collection of names: write require=[{names!r}]")
    required = frozenset(names)
    if unknown := sorted(map(repr, required.difference(REQUIRABLE))):
        raise ValueError(f"require does not know {', '.join(unknown)}; choose from {', '.join(REQUIRABLE)}")
    return required
