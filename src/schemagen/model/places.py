"""Where things stand in a file. Lines and columns count from 1, and columns count characters."""

import enum
from collections.abc import Mapping
from typing import NamedTuple

from schemagen._util.text import shown_path


class Span(NamedTuple):
    """A stretch of text. Its end is the position after its last character."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def at(cls, line: int, column: int = 1, length: int = 0) -> "Span":
        """A span within one line."""
        return cls(line, column, line, column + length)


class Places(NamedTuple):
    """Where the parts of a tool stand in its file."""

    file: str
    definition: Span
    parameters: Mapping[str, Span] = {}
    docstring: tuple[tuple[int, ...], ...] = ()
    """The fields of a `Span` for each line of the docstring. Plain tuples are far quicker to make and to store."""
    header_lines: tuple[int, ...] = ()
    """The lines of the decorators, the `def`, and a bracket that closes the signature on a line of its own."""
    signature_end: int = 0

    @property
    def shown(self) -> str:
        """The file and line of the definition, as messages give them."""
        return f"{shown_path(self.file)}:{self.definition.line}"

    def comment_lines(self, parameter: str | None) -> tuple[int, ...]:
        """The lines on which a comment speaks of the whole tool, or of this parameter."""
        own = self.parameters.get(parameter or "")
        if own is None:
            return self.header_lines
        later = [span.line for span in self.parameters.values() if span.line > own.line]
        end = min(later, default=self.signature_end + 1)
        return (*self.header_lines, *range(own.line, end))


class Unresolved(NamedTuple):
    """Something that could not be read from source, at the place of its cause."""

    reason: str
    file: str
    span: Span
    remedy: str = ""
    """What to do about it, where importing would not help."""
    code: str = ""
    """A name for the cause, such as `decorator:acme.tool`. Baselines store what stands before the colon."""
    subject: str = ""
    """The function, class or expression that the cause keeps from being read."""


DESCRIPTION = ""
"""The key of the tool's own text, beside those of its parameters."""


class Holder(enum.Enum):
    """What stands at a place, and so what its span covers."""

    DOCSTRING = "docstring"
    BODY = "body"
    """The start of a body that has no docstring."""
    STRING = "string"
    """String literals, such as those of a `description=`."""
    CALL = "call"
    """A call that has no description yet, such as a `Field`."""
    DICT = "dict"
    """A written schema that has no description yet."""
    SHARED = "shared"
    COMPUTED = "computed"


class TextPlace(NamedTuple):
    holder: Holder
    file: str
    span: Span
