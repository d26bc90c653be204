"""`--fix`: put placeholders into source files. It only ever inserts, so every byte that was there stays."""

import ast
import io
import re
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from schemagen.lint.placeholders import START, Addition, additions, reads_as_meant
from schemagen.lint.rules import all_rules
from schemagen.model import Finding, ToolSpec
from schemagen.syntax import FunctionNode, column_of, first_line, parse_module, string_statement

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LITERAL = re.compile(
    r"""(?P<prefix>[rRuU]?)(?P<quote>\"\"\"|'''|"|')(?P<body>(?:\\\r\n|\\.|(?!(?P=quote)).)*+)(?P=quote)""", re.DOTALL
)
_SOURCE_CHARACTER = re.compile(
    r"""\\(?:\r\n|[\r\n]|N\{[^}]*\}|x..|u....|U.{8}|[0-7]{1,3}|[\\'"abfnrtv])|\r\n|.""", re.DOTALL
)
_RAW_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)

Insertion = tuple[int, str]


class FileFix(NamedTuple):
    path: Path
    before: str
    after: str
    encoding: str


@dataclass
class Fixes:
    files: list[FileFix] = field(default_factory=list)
    fixed: list[ToolSpec] = field(default_factory=list)
    skipped: list[tuple[ToolSpec, str]] = field(default_factory=list)

    @property
    def foreign_frameworks(self) -> list[str]:
        return sorted({tool.origin.framework for tool in self.fixed if tool.origin.framework})


@dataclass
class _Need:
    tool: ToolSpec
    parts: set[str] = field(default_factory=set)
    parameters: dict[str, None] = field(default_factory=dict)


def plan_fixes(findings: Iterable[Finding], specs: Iterable[ToolSpec]) -> Fixes:
    """Work out the placeholders for these findings of missing parts. Nothing is written."""
    fixes = Fixes()
    tools = {spec.key: spec for spec in specs}
    by_file: dict[Path, dict[int, _Need]] = {}
    for finding in findings:
        tool = tools.get(finding.tool_key) if finding.tool_key else None
        part = all_rules()[finding.rule].missing_part
        if tool and part and not finding.placeholder and not tool.text_refusal:
            need = by_file.setdefault(Path(finding.file), {}).setdefault(tool.places.definition.line, _Need(tool))
            need.parts.add(part)
            need.parameters |= {finding.parameter: None} if finding.parameter else {}
    for path, needs in by_file.items():
        raw = path.read_bytes()
        encoding = tokenize.detect_encoding(io.BytesIO(raw).readline)[0]
        source = _Source(raw.decode(encoding))
        tree = parse_module(source.text)
        functions = {node.lineno: node for node in ast.walk(tree) if isinstance(node, FunctionNode)}
        insertions: list[Insertion] = []
        for line, need in needs.items():
            if need.tool.options.description is not None or line not in functions:
                fixes.skipped.append((need.tool, "its description= replaces the docstring, so add the text there"))
            elif (found := source.insertions(functions[line], need)) is None:
                fixes.skipped.append(
                    (need.tool, "its docstring is not one string literal, or has no safe place for more")
                )
            else:
                insertions += found
                fixes.fixed.append(need.tool)
        if insertions:
            fixes.files.append(FileFix(path, source.text, _with_insertions(source.text, insertions), encoding))
    return fixes


class _Source:
    """A file's text with its own line ends."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = _LINE.findall(text)
        self._starts = [0, *accumulate(map(len, self._lines))]

    def insertions(self, node: FunctionNode, need: _Need) -> list[Insertion] | None:
        opening = node.body[0]
        line = self._lines[opening.lineno - 1]
        header = self._lines[node.lineno - 1]
        newline = header[len(header.rstrip("\r\n")) :] or (self._lines[0][len(self._lines[0].rstrip("\r\n")) :] or "\n")
        before = line[: column_of(line, opening.col_offset)]
        step = "\t" if "\t" in before + header[: node.col_offset] else "    "
        indent = before if before.isspace() else header[: node.col_offset] + step
        start = self._starts[opening.lineno - 1] + len(before)

        tool = need.tool
        dropped = tool.origin.dropped_lines if tool.origin.may_cut_docstrings else None
        added = list(additions(tool.docstring, need.parts, list(need.parameters), dropped, step))
        value = string_statement(opening)
        if value is not None:
            end_line = self._lines[(opening.end_lineno or 1) - 1]
            end = self._starts[(opening.end_lineno or 1) - 1] + column_of(end_line, opening.end_col_offset or 0)
            literal = _LITERAL.fullmatch(self.text, start, end)
            if literal is None:
                return None
            insertions = list(_into_literal(literal, value, added, indent, newline))
            fixed = _with_insertions(literal[0], [(offset - start, text) for offset, text in insertions])
            text = string_statement(parse_module(fixed).body[0]) or ""
            return insertions if reads_as_meant(tool, value, text, need.parts, need.parameters) else None

        lines = [line for _, block in added for line in block]
        docstring = f'"""{_joined(lines, indent, newline).removeprefix(newline + indent)}{newline}{indent}"""'
        if not before.isspace():  # The body is on the def's own line.
            return [(start, f"{newline}{indent}{docstring}{newline}{indent}")]
        first = first_line(opening) if isinstance(opening, FunctionNode | ast.ClassDef) else opening.lineno
        return [(self._starts[first - 1], f"{indent}{docstring}{newline}")]


def _with_insertions(text: str, insertions: list[Insertion]) -> str:
    pieces, position = [], 0
    for offset, added in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += [text[position:offset], added]
        position = offset
    return "".join(pieces) + text[position:]


def _joined(lines: Sequence[str], indent: str, newline: str) -> str:
    """Each line after a line end. Margins were measured as spaces, and go back to tabs where the file has them."""
    if "\t" in indent:
        lines = [re.sub(r"^(?: {8})+", lambda spaces: "\t" * (len(spaces[0]) // 8), line) for line in lines]
    return "".join(newline + (indent + line if line else "") for line in lines)


def _into_literal(
    literal: re.Match[str], value: str, added: list[Addition], indent: str, newline: str
) -> Iterator[Insertion]:
    characters = _RAW_CHARACTER if literal["prefix"] in ("r", "R") else _SOURCE_CHARACTER
    # The end in the source of each character of the value. A backslash before a line end makes none.
    matches = characters.finditer(literal.string, *literal.span("body"))
    ends = [
        literal.start("body"),
        *(match.end() for match in matches if match[0].strip("\r\n") != "\\" or len(match[0]) == 1),
    ]
    shown = value.partition("\f")[0]
    lines = shown.split("\n")
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
    margins = [line[: len(line) - len(line.lstrip())] for line in lines[1:] if line.strip()]
    indent = min(margins, key=lambda margin: len(margin.expandtabs()), default=indent)
    widen = literal["quote"] * 2 if len(literal["quote"]) == 1 else ""
    yield literal.start("body"), widen

    if leading := [line for after, block in added if after == START for line in block]:
        text = _joined(leading, indent, newline).removeprefix(newline + indent)
        yield ends[0], text + (newline * 2 + indent if lines[0].strip() else newline * bool(shown.strip()))
    for after, block in added:
        if after != START:
            yield ends[line_starts[after] + len(lines[after].rstrip("\r"))], _joined(block, indent, newline)
    last = len(lines) - 1
    if any(after == last or (after == START and not shown.strip() and not last) for after, _ in added):
        yield ends[len(shown)], newline + indent
    yield literal.end("body"), widen
