"""Changes to a file's text, as values that a command can write and an editor can apply."""

import io
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from schemagen.model import Span


class TextEdit(NamedTuple):
    """Text to put before the character at an offset, in place of `removed` characters."""

    offset: int
    text: str
    removed: int = 0


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    """The text after the edits. Those at one offset keep their order."""
    pieces = []
    position = 0
    for edit in sorted(edits, key=lambda edit: edit.offset):
        pieces += [text[position : edit.offset], edit.text]
        position = max(position, edit.offset + edit.removed)
    return "".join(pieces) + text[position:]


def margin_of(line: str) -> str:
    """The white space with which a line opens."""
    return line[: len(line) - len(line.lstrip())]


class SourceText:
    """A file's text with its own line ends, split into lines as Python does."""

    def __init__(self, text: str, encoding: str = "utf-8") -> None:
        self.text = text
        self.encoding = encoding
        self.lines = io.StringIO(text, newline="").readlines()
        self.line_starts = [0, *accumulate(map(len, self.lines))]

    def line(self, number: int) -> str:
        """A line, counted from 1, without its line end. Past the end of the text it is empty."""
        return self.lines[number - 1].rstrip("\r\n") if 1 <= number <= len(self.lines) else ""

    def offset(self, line: int, characters: int = 0) -> int:
        """The offset of the place that is so many characters into a line."""
        return self.line_starts[line - 1] + characters

    def offsets_of(self, span: Span) -> tuple[int, int]:
        return self.offset(span.line, span.column - 1), self.offset(span.end_line, span.end_column - 1)

    def indent_at(self, span: Span) -> tuple[str, str]:
        """The indent of the line on which a span begins, and one level of indentation in its style."""
        indent = margin_of(self.line(span.line))
        return indent, "\t" if "\t" in indent else "    "

    def newline_near(self, number: int) -> str:
        """The line end of this line or, if it has none, of the first."""
        own, first = (self.lines[each - 1].removeprefix(self.line(each)) for each in (number, 1))
        return own or first or "\n"
