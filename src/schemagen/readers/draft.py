"""What every reader does alike: it parses a tool's text, masks its credentials and puts its spec together."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any

from schemagen._util.limits import MAX_DOCSTRING_CHARACTERS
from schemagen.credentials.data import Credentials
from schemagen.credentials.text import mask_text
from schemagen.docstrings import parse_docstring
from schemagen.docstrings.examples import calls_and_objects
from schemagen.json_schema.walk import branches_of, definitions_of
from schemagen.model import Docstring, Entry, Parameter, Schema, TextRefusal, ToolSpec
from schemagen.readers.declaration import Declaration, Policy
from schemagen.readers.description import DescriptionBuilder
from schemagen.readers.examples import ExampleReader
from schemagen.readers.reading import Reading


class Draft(ABC):
    """A spec in the making. Its steps are `read_text`, `read_inputs` and `reading`, in that order."""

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

    def _spec(self) -> ToolSpec:
        self._mask_credentials()
        declaration = self.declaration
        docstring, *replaced = self.docstrings
        builder = DescriptionBuilder(self._tool_names, self.schema, self.examples)
        options = declaration.options
        if options.description and self._texts and options.description != self._texts[0]:
            options = options._replace(description=self._texts[0])
        return ToolSpec(
            name=declaration.tool_name,
            function_name=declaration.function_name,
            options=options,
            require=self._policy.required_parts(options),
            docstring=docstring,
            description=builder.build(docstring, self.moved_entries),
            parameters=self.parameters,
            input_schema=self.schema,
            places=declaration.rough_places,
            origin=declaration.origin,
            replaced_docstring=replaced[0] if replaced else None,
            wrong_examples=tuple(builder.wrong_examples),
            unknown_entries=tuple([entry for entry in docstring.entries if entry.name not in self._names]),
            variadics=self.variadics,
            text_refusal=self._refusal,
            text_unread=declaration.text_unread,
            unresolved=declaration.unresolved,
            withheld=tuple(dict.fromkeys(self.credentials.holders)),
        )

    def _mask_credentials(self) -> None:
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
            self.read_text()
            self.read_inputs()
            self.credentials.holders.append("")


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
