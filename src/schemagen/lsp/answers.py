"""What an editor gets of an open file, at positions as it counts them: findings, a hover on tools, and quick fixes."""

import bisect
import contextlib
import io
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from schemagen._util.markdown import code_block, code_span, plain_text
from schemagen._util.text import printable
from schemagen.docstrings import SectionConventions
from schemagen.lint.edits import SourceText, TextEdit
from schemagen.lint.fixes import is_fixable, placeholders_for
from schemagen.lint.ignores import IgnoreComment, ignore_comments
from schemagen.lint.placing import NotPlacedError, Placer
from schemagen.lsp.workspace import FileReport
from schemagen.model import Finding, Span, ToolSpec
from schemagen.project.preview import Preview, preview_of, shown_provider
from schemagen.project.storage import as_file_text

_BOM = "\ufeff"
_SOURCE = "schemagen"
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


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


def diagnostics_of(report: FileReport, document: Document) -> list[types.Diagnostic]:
    """A file's findings, or why it has none: an empty list always means that it was checked and is clean."""
    diagnostics = [_diagnostic_of(finding, document) for finding in report.findings]
    if report.obstacle:
        reason, span = report.obstacle
        message, severity = f"The tools in this file were not checked: {reason}", types.DiagnosticSeverity.Information
        diagnostics.append(types.Diagnostic(document.range_of(span), message, severity, source=_SOURCE))
    return diagnostics


def _diagnostic_of(finding: Finding, document: Document) -> types.Diagnostic:
    return types.Diagnostic(
        range=document.range_of(Span(finding.line, finding.column, finding.end_line, finding.end_column)),
        message=f"{printable(finding.message)}\n{printable(finding.hint)}",
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source=_SOURCE,
    )


def hover_at(report: FileReport, position: types.Position) -> types.Hover | None:
    """The hover for a tool's decorators and `def`; None anywhere else."""
    if report.config is None:
        return None
    line = position.line + 1
    for tool in report.tools:
        places = tool.spec.places
        if line == places.definition.line or line in places.header_lines:
            preview = preview_of(tool.spec, shown_provider(tool.spec, report.config), report.config)
            return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, _as_markdown(preview)))
    return None


def _as_markdown(preview: Preview) -> str:
    blocks = [f"{code_span(preview.spec.name)}: {preview.tokens:,} tokens for {preview.provider} (estimated)"]
    if preview.description:
        blocks.append(code_block(preview.description))
    if preview.schema is not None:
        blocks.append(code_block(as_file_text(preview.schema), "json"))
    if preview.dropped_lines:
        blocks.append(f"{plain_text(preview.spec.origin.framework)} makes its own definition, and drops these lines:")
        blocks.append(code_block("\n".join(preview.dropped_lines)))
    blocks += map(plain_text, preview.notes)
    return "\n\n".join(blocks)


def quick_fixes(report: FileReport, document: Document, selection: types.Range) -> list[types.CodeAction]:
    """The fixes for the findings on the selected lines."""
    first_line, last_line = selection.start.line + 1, selection.end.line + 1
    findings = [item for item in report.findings if item.line <= last_line and first_line <= item.end_line]
    if not findings or report.config is None or report.obstacle or document.path.suffix.lower() == ".json":
        return []
    actions: list[types.CodeAction] = []
    for tool in report.tools:
        if selected := [finding for finding in findings if finding.tool_key == tool.key]:
            actions += _placeholder_actions(selected, tool.spec, report, document, report.config.sections)
    return [*actions, *_ignore_actions(findings, document)]


def _placeholder_actions(
    selected: Sequence[Finding], spec: ToolSpec, report: FileReport, document: Document, conventions: SectionConventions
) -> Iterator[types.CodeAction]:
    """An action for each selected finding, and one for all that the tool lacks."""
    choices = {_placeholder_title(finding): [finding] for finding in selected if is_fixable(finding)}
    all_missing = [finding for finding in report.findings if finding.tool_key == spec.key and is_fixable(finding)]
    if choices and len(all_missing) > 1:
        choices[f'Add placeholders for all that "{spec.name}" lacks'] = all_missing
    placer = Placer([tool.spec for tool in report.tools], {spec.places.file: document.source}.get, conventions)
    for title, findings in choices.items():
        for new in placeholders_for(findings, [spec]):
            with contextlib.suppress(NotPlacedError):
                yield _action(title, findings, placer.place(new).edits[spec.places.file], document)


def _placeholder_title(finding: Finding) -> str:
    subject = f' for "{finding.subject}"' if finding.subject else ""
    return f"Add a placeholder{subject} ({finding.rule})"


def _ignore_actions(findings: Sequence[Finding], document: Document) -> Iterator[types.CodeAction]:
    """A rule is ignored on the finding's own line, else on the `def`, else on any line that can take the comment."""
    source = document.source
    text = "".join(source.line(number) + "\n" for number in range(1, len(source.lines) + 1))
    comments = {comment.span.line: comment for comment in ignore_comments(text)}
    # A line that ends inside a string, or with a backslash, has no such token and can take no comment.
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    open_lines = {token.start[0] for token in tokens if token.type in (tokenize.NEWLINE, tokenize.NL)}
    findings_by_edit: dict[TextEdit, list[Finding]] = {}
    for finding in findings:
        usable = [line for line in finding.comment_lines if line in open_lines]
        if usable and finding.rule != "unused-ignore":
            definition = finding.tool_key.line if finding.tool_key else finding.line
            line = next(line for line in (finding.line, definition, *usable) if line in usable)
            edit = _ignoring(finding.rule, source, line, comments.get(line))
            findings_by_edit.setdefault(edit, []).append(finding)
    for edit, hidden in findings_by_edit.items():
        yield _action(f"Ignore {hidden[0].rule} here", hidden, [edit], document)


def _ignoring(rule: str, source: SourceText, line: int, comment: IgnoreComment | None) -> TextEdit:
    text = source.line(line)
    if comment is None:
        return TextEdit(source.offset(line, len(text.rstrip())), f"  # schemagen: ignore[{rule}]")
    end = len(text[: comment.span.end_column - 1].removesuffix("]").rstrip(", "))
    return TextEdit(source.offset(line, end), f", {rule}" if comment.rules else rule)


def _action(title: str, findings: Sequence[Finding], edits: Sequence[TextEdit], document: Document) -> types.CodeAction:
    return types.CodeAction(
        title=printable(title),
        kind=types.CodeActionKind.QuickFix,
        diagnostics=[_diagnostic_of(finding, document) for finding in findings],
        edit=types.WorkspaceEdit(changes={document.uri: document.client_edits(edits)}),
    )
