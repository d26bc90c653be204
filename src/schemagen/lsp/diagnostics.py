"""What an editor shows of a checked file: its findings, and what a model receives for the tool under the cursor."""

from lsprotocol import types

from schemagen._util.markdown import code_block, code_span, plain_text
from schemagen._util.text import printable
from schemagen.lsp.documents import Document
from schemagen.lsp.workspace import FileReport
from schemagen.model import Finding, Span
from schemagen.project.preview import Preview, preview_of, shown_provider
from schemagen.project.storage import as_file_text

SOURCE = "schemagen"
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostics_of(report: FileReport, document: Document) -> list[types.Diagnostic]:
    """A file's findings, or why it has none: an empty list always means that it was checked and is clean."""
    if report.failure:
        return [_not_checked(report.failure, Span.at(1), document)]
    diagnostics = [diagnostic_of(finding, document) for finding in report.findings]
    if file := report.unreadable:
        diagnostics.append(_not_checked(file.reason, Span.at(file.line, file.column, length=1), document))
    return diagnostics


def diagnostic_of(finding: Finding, document: Document) -> types.Diagnostic:
    return types.Diagnostic(
        range=document.range_of(Span(finding.line, finding.column, finding.end_line, finding.end_column)),
        message=f"{printable(finding.message)}\n{printable(finding.hint)}",
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source=SOURCE,
    )


def _not_checked(reason: str, span: Span, document: Document) -> types.Diagnostic:
    return types.Diagnostic(
        range=document.range_of(span),
        message=f"The tools in this file were not checked: {reason}",
        severity=types.DiagnosticSeverity.Information,
        source=SOURCE,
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
            content = types.MarkupContent(kind=types.MarkupKind.Markdown, value=_as_markdown(preview))
            return types.Hover(contents=content)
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
