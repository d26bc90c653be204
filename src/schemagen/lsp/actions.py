"""Quick fixes: add what a docstring lacks, or ignore a finding."""

import contextlib
from collections.abc import Iterator, Sequence

from lsprotocol import types

from schemagen._util.text import printable
from schemagen.docstrings import SectionConventions
from schemagen.lint.edits import TextEdit
from schemagen.lint.fixes import is_fixable, placeholders_for
from schemagen.lint.ignore_edits import IgnorePlanner
from schemagen.lint.placing import NotPlacedError, Placer
from schemagen.lsp.diagnostics import diagnostic_of
from schemagen.lsp.documents import Document
from schemagen.lsp.workspace import FileReport
from schemagen.model import Finding, ToolSpec


def quick_fixes(report: FileReport, document: Document, selection: types.Range) -> list[types.CodeAction]:
    """The fixes for the findings on the selected lines."""
    first_line, last_line = selection.start.line + 1, selection.end.line + 1
    findings = [item for item in report.findings if item.line <= last_line and first_line <= item.end_line]
    if not findings or report.config is None or report.unreadable or document.path.suffix.lower() == ".json":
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
    if finding.subject:
        return f'Add a placeholder for "{finding.subject}" ({finding.rule})'
    return f"Add a placeholder ({finding.rule})"


def _ignore_actions(findings: Sequence[Finding], document: Document) -> Iterator[types.CodeAction]:
    planner = IgnorePlanner(document.source)
    findings_by_edit: dict[TextEdit, list[Finding]] = {}
    for finding in findings:
        if edit := planner.edit_for(finding):
            findings_by_edit.setdefault(edit, []).append(finding)
    for edit, hidden in findings_by_edit.items():
        yield _action(f"Ignore {hidden[0].rule} here", hidden, [edit], document)


def _action(title: str, findings: Sequence[Finding], edits: Sequence[TextEdit], document: Document) -> types.CodeAction:
    return types.CodeAction(
        title=printable(title),
        kind=types.CodeActionKind.QuickFix,
        diagnostics=[diagnostic_of(finding, document) for finding in findings],
        edit=types.WorkspaceEdit(changes={document.uri: document.client_edits(edits)}),
    )
