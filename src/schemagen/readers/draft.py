"""What every reader does alike: it parses a tool's text, masks its credentials and puts its spec together."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from schemagen._util.limits import MAX_DOCSTRING_CHARACTERS
from schemagen.credentials.data import Credentials
from schemagen.credentials.text import mask_text
from schemagen.docstrings import parse_docstring
from schemagen.docstrings.examples import calls_and_objects
from schemagen.json_schema.walk import branches_of, definitions_of
from schemagen.model import Docstring, Entry, Parameter, Schema, TextRefusal, ToolSpec
from schemagen.readers.declaration import Declaration, Policy, Reading
from schemagen.readers.description import DescriptionBuilder
from schemagen.readers.examples import ExampleReader


class Draft(ABC):
    """A spec in the making. `read_drafts` takes it through its steps."""

    schema: Schema
    parameters: tuple[Parameter, ...]
    examples: ExampleReader
    moved_entries: Collection[Entry] = ()
    """Those that have gone into the schema, and so leave the description."""
    variadics: tuple[str, ...] = ()

    def __init__(self, declaration: Declaration, policy: Policy, names: Mapping[str, Any]) -> None:
        """`names` are those that an entry may have, each with its annotation or None."""
        self.declaration = declaration
        self.credentials = Credentials()
        self._policy = policy
        self._names = names
        self._tool_names = (declaration.tool_name, declaration.function_name)
        self._texts = [text for text in (declaration.options.description, declaration.docstring) if text is not None]
        self._refusal = declaration.text_refusal
        if max(map(len, self._texts), default=0) > MAX_DOCSTRING_CHARACTERS:
            self._texts, self._refusal = [], TextRefusal.TOO_LONG

    def read_text(self) -> None:
        """Parse the text that is sent, and then any docstring that a `description=` replaces."""
        omit, conventions = self._policy.omit, self._policy.sections
        self.docstrings: list[Docstring] = [
            parse_docstring(text, self._names, tool_names=self._tool_names, omit=omit, conventions=conventions)
            for text in self._texts or [""]
        ]

    @abstractmethod
    def read_inputs(self) -> None:
        """Set `schema`, `parameters` and `examples`, noting any `credentials` in the schema."""

    @abstractmethod
    def reading(self) -> Reading: ...

    def read_description(self) -> None:
        builder = DescriptionBuilder(self._tool_names, self.schema, self.examples)
        self._passages = builder.build(self.docstrings[0], self.moved_entries)
        self._wrong_examples = tuple(builder.wrong_examples)

    def _spec(self) -> ToolSpec:
        declaration, options = self.declaration, self.declaration.options
        docstring, *replaced = self.docstrings
        return ToolSpec(
            name=declaration.tool_name,
            function_name=declaration.function_name,
            options=options,
            require=self._policy.required_parts(options),
            docstring=docstring,
            description=self._passages,
            parameters=self.parameters,
            input_schema=self.schema,
            places=declaration.rough_places,
            origin=declaration.origin,
            replaced_docstring=replaced[0] if replaced else None,
            wrong_examples=self._wrong_examples,
            unknown_entries=tuple([entry for entry in docstring.entries if entry.name not in self._names]),
            variadics=self.variadics,
            text_refusal=self._refusal,
            text_unread=declaration.text_unread,
            unresolved=declaration.unresolved,
            withheld=tuple(dict.fromkeys(self.credentials.holders)),
        )

    def mask_credentials(self) -> None:
        """Read a text anew if it has a credential, so that no part of the spec keeps a trace of it.

        Every call counts, also one that is no example or is not sent, since the spec stores the whole text.
        """
        if not self.credentials.may_be_in(" ".join([*self._texts, *self._names])):
            return
        for text in self._texts:
            self.credentials.find_in(list(map(self.examples.literals_of, calls_and_objects(text, self._tool_names))))
        masked = [mask_text(text, self.credentials.values) for text in self._texts]
        if masked != self._texts:
            self._texts = masked
            options = self.declaration.options
            options = options._replace(description=options.description and masked[0])
            self.declaration = self.declaration._replace(options=options)
            self.read_text()
            self.read_inputs()
            self.credentials.holders.append("")


def read_drafts(drafts: Sequence[Draft]) -> list[Reading]:
    """Take each step for all the drafts before the next.

    That keeps its code in the processor's caches, and saves about a fifth of the time.
    """
    for draft in drafts:
        draft.read_text()
    for draft in drafts:
        draft.read_inputs()
    for draft in drafts:
        draft.mask_credentials()
    for draft in drafts:
        draft.read_description()
    return [draft.reading() for draft in drafts]


def is_described(node: Schema, root: Schema) -> bool:
    """Whether a property has text of its own, or each of its classes has, or else each field of those classes."""
    if "description" in node:
        return True
    branches = [branch for branch in branches_of(node, definitions_of(root)) if branch.get("type") != "null"]
    if all("description" in branch for branch in branches):
        return bool(branches)
    if not all("properties" in branch for branch in branches):
        return False
    fields = [field for branch in branches for field in branch["properties"].values()]
    return bool(fields) and all(isinstance(field, dict) and "description" in field for field in fields)
