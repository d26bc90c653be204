"""An editor's open file, and positions in it as the client counts them."""

import bisect
import io
import tokenize
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from schemagen.lint.edits import SourceText, TextEdit
from schemagen.model import Span

_BOM = "\ufeff"


class Document:
    """One version of an open file's text."""

    def __init__(self, *, uri: str, path: Path, text: str, version: int | None, codec: PositionCodec) -> None:
        self.uri = uri
        self.path = path
        self.version = version
        self.source = SourceText(text.removeprefix(_BOM))
        self._codec = codec

    def content(self) -> bytes:
        """The bytes that saving it would give, in the encoding that its first lines declare."""
        as_utf8 = self.source.text.encode(errors="replace")
        try:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(as_utf8).readline)
            return self.source.text.encode(encoding, errors="replace")
        except (SyntaxError, LookupError, UnicodeError):  # The reader reports a bad declaration.
            return as_utf8

    def range_of(self, span: Span) -> types.Range:
        start = self._position(span.line, span.column - 1)
        return types.Range(start=start, end=self._position(span.end_line, span.end_column - 1))

    def client_edits(self, edits: Iterable[TextEdit]) -> list[types.TextEdit]:
        """The edits as a client takes them. Those at one place are joined, since clients differ on their order."""
        text_by_offset: dict[int, str] = {}
        for edit in edits:
            text_by_offset[edit.offset] = text_by_offset.get(edit.offset, "") + edit.text
        converted = []
        for offset, text in sorted(text_by_offset.items()):
            line = bisect.bisect_right(self.source.line_starts, offset, hi=len(self.source.lines))
            position = self._position(line, offset - self.source.offset(line))
            converted.append(types.TextEdit(range=types.Range(start=position, end=position), new_text=text))
        return converted

    def _position(self, line: int, characters: int) -> types.Position:
        """We count lines from 1 and columns in characters; a client counts from 0, and mostly in UTF-16 units."""
        before = self.source.line(line)[: max(characters, 0)]
        return types.Position(line=max(line - 1, 0), character=self._codec.client_num_units(before))
