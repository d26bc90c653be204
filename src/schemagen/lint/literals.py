"""Edit the value of a string in source, whatever its quotes, escapes and margins."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schemagen.lint.additions import BEFORE_FIRST_LINE, Addition, Change, Replacement
from schemagen.lint.edits import SourceText, TextEdit, apply_edits, margin_of
from schemagen.model import Span
from schemagen.syntax import parse_expression

_TAB_WIDTH = 8
_COMMENT_OR_PIECE = re.compile(
    r"""#[^\r\n]*|(?P<prefix>[rRuUfF]{0,2})(?P<quote>\"\"\"|'''|"|')"""
    r"""(?P<body>(?:[^\\"']++|\\\r\n|\\.|(?!(?P=quote)).)*+)(?P=quote)""",
    re.DOTALL,
)
_RUN = re.compile(
    r"""(?P<escape>\\(?:\r\n|[\r\n]|N\{[^}]*\}|x..|u....|U.{8}|[0-7]{1,3}|[\\'"abfnrtv]))|\r\n?|[^\\\r]+|\\""",
    re.DOTALL,
)
_RAW_RUN = re.compile(r"\r\n?|[^\r]+")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")


class _Run(NamedTuple):
    """Characters of a value that stand in the source one for one, or a single one that is spelt with several."""

    position: int
    start: int
    end: int
    piece: re.Match[str]


class StringSite:
    """String literals that stand side by side in a file, and so make one value.

    Attributes:
        value: The text as Python reads it, except that the braces of an f-string stay as they are written.
    """

    def __init__(self, source: SourceText, span: Span, *, is_docstring: bool) -> None:
        self._source = source
        self._is_docstring = is_docstring
        self._start, self._end = source.offsets_of(span)
        self._newline = source.newline_near(span.line)
        self._indent, step = source.indent_at(span)
        self._pieces = [
            piece for piece in _COMMENT_OR_PIECE.finditer(source.text, self._start, self._end) if piece["quote"]
        ]
        # Lines can be added freely only within brackets, and a string that begins its line stands in some.
        opens_line = source.line(span.line)[: span.column - 1].isspace()
        self._needs_brackets = not opens_line or source.line(span.line - 1).endswith("\\")
        self._continuation = self._indent + step * self._needs_brackets
        self._runs: list[_Run] = []
        self.value = ""
        for piece in self._pieces:
            runs = _RAW_RUN if "r" in piece["prefix"].lower() else _RUN
            for run in runs.finditer(source.text, *piece.span("body")):
                if text := _value_of(run):
                    self._runs.append(_Run(len(self.value), *run.span(), piece))
                    self.value += text

    def edits(self, changes: Sequence[Change]) -> list[TextEdit]:
        """The edits of the source that make these changes to the value's lines."""
        edits = []
        extended: dict[int, re.Match[str]] = {}
        for position, text, removed in self._value_edits(changes):
            offset, piece = self._place_after(position)
            if "\n" in text:
                extended[piece.start()] = piece
            edits += [TextEdit(offset, self._spelt(text, piece)), *self._removals(position, position + removed)]

        opening, closing = [], []
        for piece in extended.values():
            if self._takes_line_ends(piece):
                more_quotes = piece["quote"][0] * (3 - len(piece["quote"]))
                opening.append(TextEdit(piece.start("body"), more_quotes))
                closing.append(TextEdit(piece.end("body"), more_quotes))
        if self._needs_brackets and len(opening) < len(extended):
            opening.append(TextEdit(self._start, f"({self._newline}{self._continuation}"))
            closing.append(TextEdit(self._end, f"{self._newline}{self._indent})"))
        return [edit for edit in (*opening, *edits, *closing) if edit.text or edit.removed]

    def replaced_by(self, line: str) -> list[TextEdit]:
        """The edits after which the value is this line."""
        offset, piece = self._place_after(0)
        return [TextEdit(offset, self._spelt(line, piece)), *self._removals(0, len(self.value))]

    def value_after(self, edits: Sequence[TextEdit]) -> str:
        """The text after these edits, less the fields of an f-string. Raises `SyntaxError` if any code differs."""
        before = self._source.text[self._start : self._end]
        after = apply_edits(before, [edit._replace(offset=edit.offset - self._start) for edit in edits])
        text, code = _text_and_code(after)
        if code and code != _text_and_code(before)[1]:
            raise SyntaxError("the text became code")
        return text

    def _value_edits(self, changes: Sequence[Change]) -> Iterator[TextEdit]:
        shown = self.value.partition("\f")[0]  # A form feed ends the part that is sent.
        lines = _LINE_BREAK.split(shown)
        ends = [*(match.start() for match in _LINE_BREAK.finditer(shown)), len(shown)]
        is_block = self._takes_line_ends(self._pieces[-1])
        margins = [margin_of(line) for line in lines[1:] if line.strip()]
        usual = (margin_of(lines[0]) if not self._is_docstring else "") or self._indent * is_block
        indent = min(margins, key=lambda margin: len(margin.expandtabs()), default=usual)
        additions = [change for change in changes if isinstance(change, Addition)]

        leading = [line for addition in additions if addition.after == BEFORE_FIRST_LINE for line in addition.lines]
        if leading:
            gap = f"\n\n{indent}" if lines[0].strip() else "\n" * bool(shown.strip())
            yield TextEdit(0, _indented(leading, indent).lstrip() + gap)
        for change in changes:
            if isinstance(change, Replacement):
                yield _replaced(change, lines[change.line], ends[change.line])
            elif change.after != BEFORE_FIRST_LINE:
                yield TextEdit(ends[change.after], _indented(change.lines, indent))

        extends_last_line = any(addition.after == len(lines) - 1 for addition in additions)
        fills_empty_line = bool(leading) and len(lines) == 1 and not shown.strip()
        if is_block and (extends_last_line or fills_empty_line):  # The closing quotes get a line of their own.
            yield TextEdit(len(shown), f"\n{indent}")

    def _place_after(self, position: int) -> tuple[int, re.Match[str]]:
        """The offset in the file that follows the value's first so many characters, and its literal."""
        if position == 0:
            return self._pieces[0].start("body"), self._pieces[0]
        index = bisect_left(self._runs, position, key=lambda run: run.position) - 1
        return self._offset_in(index, position), self._runs[index].piece

    def _offset_in(self, index: int, position: int) -> int:
        run = self._runs[index]
        end = self._runs[index + 1].position if index + 1 < len(self._runs) else len(self.value)
        return run.end if position >= end else run.start + max(position - run.position, 0)

    def _removals(self, start: int, end: int) -> Iterator[TextEdit]:
        """Take out some of the value's characters, and none of the quotes between them."""
        index = bisect_right(self._runs, start, key=lambda run: run.position) - 1
        while start < end and index < len(self._runs) and self._runs[index].position < end:
            offset = self._offset_in(index, start)
            yield TextEdit(offset, "", removed=self._offset_in(index, end) - offset)
            index += 1

    def _takes_line_ends(self, piece: re.Match[str]) -> bool:
        """Whether a literal has, or is to get, triple quotes. Any other goes on in more literals, one to a line."""
        return self._is_docstring or len(piece["quote"]) == 3 or "r" in piece["prefix"].lower()

    def _spelt(self, text: str, piece: re.Match[str]) -> str:
        """Source for a text that is put inside a literal."""
        has_line_ends = "\n" in text and self._takes_line_ends(piece)
        quote = piece["quote"][0] * 3 if has_line_ends else piece["quote"]
        lines = [_within(line, piece["prefix"], quote, self._source) for line in text.split("\n")]
        if has_line_ends:
            return self._newline.join(lines)
        next_literal = f"{quote}{self._newline}{self._continuation}{piece['prefix']}{quote}"
        return lines[0] + "".join(r"\n" + (next_literal + line if line else "") for line in lines[1:])


def new_docstring(source: SourceText, body: Span, definition: Span, lines: Sequence[str]) -> TextEdit:
    """Give a docstring to a definition that has none."""
    newline = source.newline_near(definition.line)
    body_indent, step = source.indent_at(body)
    has_own_line = source.line(body.line)[: body.column - 1].isspace()
    indent = body_indent if has_own_line else source.indent_at(definition)[0] + step
    text = _indented([_escaped(line, '"""', source) for line in lines], indent).lstrip()
    docstring = f'{indent}"""{text}\n{indent}"""\n'.replace("\n", newline)
    if has_own_line:
        return TextEdit(source.offset(body.line), docstring)
    # In `def f(): ...`, the space after the colon becomes part of the body's indent, and trails no line.
    start = source.offsets_of(body)[0]
    takes_space = source.text[start - 1] == " " and indent.endswith(" ")
    return TextEdit(start - takes_space, newline + docstring + indent[takes_space:])


def new_item(source: SourceText, span: Span, key: str, text: str) -> list[TextEdit]:
    """Add a last item to a call or a dict. `key` is all that stands before its string."""
    start, end = source.offsets_of(span)
    code = _COMMENT_OR_PIECE.sub(lambda part: part[0] if part["quote"] else " " * len(part[0]), source.text[start:end])
    code = code[:-1].rstrip()
    item = key + _quoted(text, source)
    comma = "" if code[-1] in ",({" else ","
    closing_indent = source.line(span.end_line)[: span.end_column - 2]
    if closing_indent.strip():
        return [TextEdit(start + len(code), item if code[-1] in "({" else f"{comma} {item}")]
    line = f"{closing_indent}{source.indent_at(span)[1]}{item},{source.newline_near(span.line)}"
    return [TextEdit(start + len(code), comma), TextEdit(source.offset(span.end_line), line)]


def _indented(lines: Sequence[str], indent: str) -> str:
    """Each line after a line end and the indent. Under tabs, a margin that was measured in spaces is tabs again."""
    pieces = []
    for line in lines:
        tabs = (len(line) - len(line.lstrip(" "))) // _TAB_WIDTH if "\t" in indent else 0
        pieces.append("\n" + (indent + "\t" * tabs + line[tabs * _TAB_WIDTH :] if line else ""))
    return "".join(pieces)


def _escaped(text: str, quote: str, source: SourceText) -> str:
    """One line as it is written between these quotes, in a literal that is neither raw nor an f-string."""
    text = text.replace("\\", "\\\\")
    mark = quote[0]
    text = re.sub(mark if len(quote) == 1 else rf"{mark}(?={mark}|\Z)", rf"\\{mark}", text)
    if not text.isprintable():
        text = "".join(each if each.isprintable() or each == "\t" else ascii(each)[1:-1] for each in text)
    return text if text.isascii() else text.encode(source.encoding, "backslashreplace").decode(source.encoding)


def _quoted(text: str, source: SourceText) -> str:
    return '"' + _escaped(text, '"', source) + '"'


def _within(line: str, prefix: str, quote: str, source: SourceText) -> str:
    plain = _escaped(line, quote, source)
    if "r" in prefix.lower():
        if plain != line.replace("\\", "\\\\") or line.endswith("\\"):
            # A raw literal has no escapes, so it is closed for the length of this line.
            return f"{quote} {_quoted(line, source)} {prefix}{quote}"
        plain = line
    return plain.replace("{", "{{").replace("}", "}}") if "f" in prefix.lower() else plain


def _replaced(change: Replacement, line: str, end: int) -> TextEdit:
    if change.old is None:
        start = max(end - len(line) - 1, 0)
        return TextEdit(start, "", removed=end - start)
    # Its tabs were spaces when it was read.
    *_, old = re.finditer(r"\s*".join(map(re.escape, re.split(" +", change.old))), line)
    return TextEdit(end - len(line) + old.start(), change.new, removed=len(old[0]))


def _value_of(run: re.Match[str]) -> str:
    if run.lastgroup:
        return "" if run[0][1] in "\r\n" else run[0].encode().decode("unicode_escape")
    return "\n" if run[0][0] == "\r" else run[0]


def _text_and_code(expression: str) -> tuple[str, list[str]]:
    node = parse_expression(expression)
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    text = "".join(str(part.value) if isinstance(part, ast.Constant) else "field" for part in parts)
    return text, [ast.dump(part) for part in parts if not isinstance(part, ast.Constant)]
