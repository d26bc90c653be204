"""A tool as every reader produces it, and as rules, providers and calls read it."""

import enum
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from schemagen.model.description import SUMMARY, Docstring, Entry, Example, Passage, WrongExample
from schemagen.model.places import Places, TextPlace, Unresolved

Schema = dict[str, Any]


class Parameter(NamedTuple):
    """A parameter that the model supplies. Its type is in the tool's input schema, under `key`."""

    name: str
    keys: tuple[str, ...]
    """The names that a call may use. The first is exported."""
    required: bool
    described: bool = True
    placeholder: bool = False
    """Whether a TODO stands where its description belongs."""
    has_own_text: bool = False
    """Whether its annotation or `Field` describes it, whatever the docstring says."""
    annotated: bool = True
    unsupported: str | None = None
    """Why its type has no JSON form."""
    unresolved: tuple[Unresolved, ...] = ()
    type_unread: bool = False
    """Whether what is unresolved may hide its type or description, and not just its default."""
    injected_field: str | None = None
    """The field within it that is marked `Injected`, where nothing can hide it from the model."""

    @property
    def key(self) -> str:
        return self.keys[0]


class Output(NamedTuple):
    """What the return type says of results."""

    schema: Schema | None = None
    unresolved: tuple[Unresolved, ...] = ()
    withheld: tuple[str, ...] = ()
    """Where a credential was left out of the schema, such as "result.password"."""


class Options(NamedTuple):
    """What the decorator or registration says of a tool. None stands for an option that was not given."""

    name: str | None = None
    description: str | None = None
    title: str | None = None
    require: tuple[str, ...] | None = None
    read_only: bool | None = None
    destructive: bool | None = None
    idempotent: bool | None = None
    open_world: bool | None = None
    extra: Mapping[str, Mapping[str, Any]] | None = None
    """Keys to add to the definition, by provider."""
    strict: bool | None = None


class TextRefusal(enum.Enum):
    """Why there is no docstring to read, although the author may have written one."""

    TOO_LONG = "too-long"
    STRIPPED = "stripped"
    """Python runs with -OO, and the source is not there."""


class Handling(enum.Enum):
    """What a function does with a value whose limits its schema does not enforce."""

    UNCHECKED = "unchecked"
    CHECKED = "checked"
    HANDED_ON = "handed-on"
    """It goes to code that cannot be read, such as a service's client."""


class Origin(NamedTuple):
    """How a tool came to be one: what its registration, its body or its JSON file can tell."""

    framework: str = ""
    """The name of the framework that registers it, as a sentence would give it."""
    serves_mcp: bool = False
    adapter: str = ""
    """Where that framework makes the definition itself, the module of `schemagen.adapters` that would send ours."""
    dropped_lines: frozenset[int] = frozenset()
    """The docstring lines that the framework does not send."""
    cuts_docstrings: bool = False
    """Whether the framework is known to send only some sections."""
    may_cut_docstrings: bool = False
    """Whether it does, or is not known well enough to tell."""
    reads_entries: bool = True
    """Whether the framework puts a docstring's entries into the schema."""
    exposed_injected: tuple[str, ...] = ()
    """The `Injected` parameters that the framework shows to the model."""
    takes_other_keywords: bool = False
    """Whether the framework lets a model send keywords that only `**kwargs` takes."""
    unsent_options: tuple[str, ...] = ()
    """The options of `@tool`, such as `name`, that the framework does not see."""
    unsent_class_docs: tuple[str, ...] = ()
    """The parameters whose enum meanings or field docstrings the framework does not send."""
    unsent_texts: Mapping[str, frozenset[str]] = {}
    """By parameter, what its schema has from its annotation and classes, and the framework's own has not."""
    returned_kinds: frozenset[str] = frozenset()
    """Which of "text" and "structure" its literal `return` statements give."""
    result_names: frozenset[str] = frozenset()
    """The fields and enum values of the classes in its return type."""
    result_has_samples: bool = False
    """Whether those classes give examples, which may hold a credential."""
    returns_pydantic_1: bool = False
    """Whether one of them is a model of `pydantic.v1`, and no framework that knows those runs the tool."""
    handling: Mapping[str, Handling] = {}
    """By name, for the parameters whose text has limits that their schema lacks."""
    unused_names: frozenset[str] = frozenset()
    """The parameters that its body never reads."""
    refused_defaults: frozenset[str] = frozenset()
    """The parameters whose default its body refuses."""
    stray_escapes: Mapping[str, int] = {}
    """The words of its docstring in which a backslash became a control character, each with its line in the file."""
    unread_hints: tuple[Unresolved, ...] = ()
    """Why its MCP annotations could not be read. That matters only to a provider which is sent them."""
    has_formatted_docstring: bool = False
    """Whether an f-string, or other computed text, stands where the docstring belongs."""
    text_places: Mapping[str, TextPlace] = {}
    """Where more can be written: for its description, and for parameters by name."""
    groups: frozenset[str] = frozenset()
    """Names for its file or class and for the lists that hold it. Tools that share one are surely sent together."""
    is_conditional: bool = False
    """Whether it is registered only under a condition."""
    name_unread: bool = False
    """Whether its name is computed, so that `name` is only its function's."""
    is_python: bool = True
    """False for a tool that was written as JSON, in a file, by a server or as a literal in Python."""
    provider: str | None = None
    """For such a tool, the provider that it was written for."""
    written_definition: dict[str, Any] | None = None
    """For such a tool, the definition as it stands."""
    written_schema: Any = None
    """For such a tool, its parameters' schema as it stands."""
    schema_faults: tuple[str, ...] = ()
    """Why that is no JSON Schema. Its parameters are then not known."""

    @property
    def is_served_over_mcp(self) -> bool:
        """Whether it is known to reach a model through someone else's MCP client."""
        return self.serves_mcp or self.provider == "mcp"


class ToolKey(NamedTuple):
    """What tells a tool from the others of its set."""

    name: str
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """All that is known of one tool, as plain data. Its schemas are shared, so they are never mutated."""

    name: str
    function_name: str
    options: Options
    require: frozenset[str]
    docstring: Docstring
    """The text that describes the tool: its docstring, or the `description=` that stands in for it."""
    description: tuple[Passage, ...]
    parameters: tuple[Parameter, ...]
    input_schema: Schema
    """The arguments, in plain JSON Schema 2020-12."""
    places: Places
    output: Output = Output()  # noqa: RUF009
    """From source it is read only for a provider that sends it, or where `origin` gives a rule cause to look."""
    origin: Origin = Origin()  # noqa: RUF009
    prefix: str = ""
    """What a mount or a set has put before its name."""
    replaced_docstring: Docstring | None = None
    wrong_examples: tuple[WrongExample, ...] = ()
    unknown_entries: tuple[Entry, ...] = ()
    variadics: tuple[str, ...] = ()
    text_refusal: TextRefusal | None = None
    text_unread: bool = False
    unresolved: tuple[Unresolved, ...] = ()
    """What is unread outside the parameters."""
    withheld: tuple[str, ...] = ()
    """Where a credential was left out or masked, such as the default of "pin". Never its value."""

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def key(self) -> ToolKey:
        return ToolKey(self.name, self.places.file, self.places.definition.line)

    @property
    def own_name(self) -> str:
        """The name without its prefix."""
        return self.name.removeprefix(self.prefix)

    def examples(self) -> Iterator[Example]:
        for passage in self.description:
            yield from (part for part in passage.parts if isinstance(part, Example))

    def text(self, *, without: Collection[str] = ()) -> str:
        """The description as the author wrote it, less the sections with these roles."""
        return "\n\n".join(passage.text for passage in self.description if passage.role not in without)

    def summary(self) -> str:
        """The description's first paragraph, or an empty string if it has no summary."""
        return self.text().partition("\n\n")[0] if SUMMARY in self.docstring.parts else ""
