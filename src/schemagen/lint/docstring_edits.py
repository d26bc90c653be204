"""Turn lines that a docstring should gain into edits of its source, whatever its quotes, escapes and margins."""

import ast
import re
from collections.abc import Iterator, Sequence

from schemagen.lint.edits import SourceText, TextEdit, apply_edits
from schemagen.lint.placeholders import BEFORE_FIRST_LINE, Addition, margin_of
from schemagen.syntax import FunctionNode, column_of, first_line, parse_module, string_statement

Definition = FunctionNode | ast.ClassDef

_TAB_WIDTH = 8
_LITERAL = re.compile(
    r"""(?P<prefix>[rRuU]?)(?P<quote>\"\"\"|'''|"|')(?P<body>(?:\\\r\n|\\.|(?!(?P=quote)).)*+)(?P=quote)""", re.DOTALL
)
_SOURCE_CHARACTER = re.compile(
    r"""\\(?:\r\n|[\r\n]|N\{[^}]*\}|x..|u....|U.{8}|[0-7]{1,3}|[\\'"abfnrtv])|\r\n|.""", re.DOTALL
)
_RAW_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)
_CONTINUATIONS = ("\\\r\n", "\\\r", "\\\n")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")


class DocstringSite:
    """The place in a file where one definition has its docstring, or would have it.

    Attributes:
        value: The docstring as Python reads it; None if there is none.
        indent_step: One level of indentation, as this definition has it.
    """

    def __init__(self, source: SourceText, node: Definition) -> None:
        self._source = source
        self._opening = node.body[0]
        self._newline = source.newline_near(node.lineno)
        self.value = string_statement(self._opening)

        line = source.line(self._opening.lineno)
        before_body = line[: column_of(line, self._opening.col_offset)]
        outer_indent = margin_of(source.line(node.lineno))
        self._start = source.offset(self._opening.lineno, len(before_body))
        self._body_has_own_line = before_body.isspace()
        self.indent_step = "    "
        if "\t" in before_body + outer_indent:
            self.indent_step = "\t"
        self._indent = outer_indent + self.indent_step
        if self._body_has_own_line:
            self._indent = before_body

    def edits(self, additions: Sequence[Addition]) -> list[TextEdit] | None:
        """The edits that make these additions; None if the docstring is not one string literal."""
        if self.value is None:
            return [self._new_docstring(additions)]
        literal = _LITERAL.fullmatch(self._source.text, self._start, self._end())
        if literal is None:
            return None
        # A literal in single quotes cannot span lines, so it becomes a triple-quoted one.
        more_quotes = literal["quote"][0] * (3 - len(literal["quote"]))
        edits = [
            TextEdit(literal.start("body"), more_quotes),
            *self._edits_inside(literal, self.value, additions),
            TextEdit(literal.end("body"), more_quotes),
        ]
        return [edit for edit in edits if edit.text]

    def value_after(self, edits: Sequence[TextEdit]) -> str:
        """What Python would read from the literal after these edits of it. Raises `SyntaxError`."""
        if self.value is None:
            literal = "".join(edit.text for edit in edits).strip()
        else:
            moved = [edit._replace(offset=edit.offset - self._start) for edit in edits]
            literal = apply_edits(self._source.text[self._start : self._end()], moved)
        return string_statement(parse_module(literal).body[0]) or ""

    def _end(self) -> int:
        line = self._opening.end_lineno or self._opening.lineno
        return self._source.offset(line, column_of(self._source.line(line), self._opening.end_col_offset or 0))

    def _new_docstring(self, additions: Sequence[Addition]) -> TextEdit:
        lines = [line for addition in additions for line in addition.lines]
        line_break = self._newline + self._indent
        body = self._as_source(lines, self._indent).removeprefix(line_break)
        docstring = f'"""{body}{line_break}"""'
        if not self._body_has_own_line:
            return self._before_inline_body(f"{line_break}{docstring}{line_break}")
        line = self._opening.lineno
        if isinstance(self._opening, Definition):
            line = first_line(self._opening)
        return TextEdit(self._source.offset(line), f"{self._indent}{docstring}{self._newline}")

    def _before_inline_body(self, text: str) -> TextEdit:
        """In `def f(): ...`, the space after the colon becomes part of the body's indent, and trails no line."""
        if self._source.text[self._start - 1] == " " and text.endswith(" "):
            return TextEdit(self._start - 1, text.removesuffix(" "))
        return TextEdit(self._start, text)

    def _edits_inside(self, literal: re.Match[str], value: str, additions: Sequence[Addition]) -> Iterator[TextEdit]:
        offsets = _source_offsets(literal)
        shown = value.partition("\f")[0]  # A form feed ends the part that is sent.
        lines = _LINE_BREAK.split(shown)
        line_ends = [*(match.start() for match in _LINE_BREAK.finditer(shown)), len(shown)]
        margins = [margin_of(line) for line in lines[1:] if line.strip()]
        indent = min(margins, key=lambda margin: len(margin.expandtabs()), default=self._indent)
        line_break = self._newline + indent

        leading = [line for addition in additions if addition.after == BEFORE_FIRST_LINE for line in addition.lines]
        if leading:
            yield TextEdit(offsets[0], self._as_source(leading, indent).removeprefix(line_break))
            if lines[0].strip():
                yield TextEdit(offsets[0], self._newline + line_break)
            elif shown.strip():
                yield TextEdit(offsets[0], self._newline)
        for addition in additions:
            if addition.after != BEFORE_FIRST_LINE:
                yield TextEdit(offsets[line_ends[addition.after]], self._as_source(addition.lines, indent))

        extends_last_line = any(addition.after == len(lines) - 1 for addition in additions)
        fills_empty_line = bool(leading) and len(lines) == 1 and not shown.strip()
        if extends_last_line or fills_empty_line:  # The closing quotes get a line of their own.
            yield TextEdit(offsets[len(shown)], line_break)

    def _as_source(self, lines: Sequence[str], indent: str) -> str:
        """Each line after a line end and the indent."""
        pieces = []
        for line in lines:
            pieces.append(self._newline)
            if line and "\t" in indent:
                pieces.append(indent + _with_tabs(line))
            elif line:
                pieces.append(indent + line)
        return "".join(pieces)


def _with_tabs(line: str) -> str:
    """Turn a margin that was measured in spaces back into tabs."""
    tabs = (len(line) - len(line.lstrip(" "))) // _TAB_WIDTH
    return "\t" * tabs + line[tabs * _TAB_WIDTH :]


def _source_offsets(literal: re.Match[str]) -> list[int]:
    """For each position in a literal's value, the offset in the file. An escape is one character of the value."""
    pattern = _SOURCE_CHARACTER
    if literal["prefix"] in ("r", "R"):
        pattern = _RAW_CHARACTER
    offsets = [literal.start("body")]
    for character in pattern.finditer(literal.string, *literal.span("body")):
        if character[0] not in _CONTINUATIONS:
            offsets.append(character.end())
    return offsets
