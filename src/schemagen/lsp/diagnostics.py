"""Findings as an editor's diagnostics."""

from lsprotocol import types

from schemagen._util.text import printable
from schemagen.lsp.documents import Document
from schemagen.lsp.workspace import FileReport
from schemagen.model import Finding, Span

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
