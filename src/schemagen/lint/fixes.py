"""Work out the edits that put placeholders where docstrings lack something. Nothing here touches the disk."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from schemagen.docstrings import NO_CONVENTIONS, SectionConventions, team_section_name
from schemagen.docstrings.lines import clean_lines
from schemagen.lint.docstring_edits import Definition, DocstringSite
from schemagen.lint.edits import SourceText, TextEdit, apply_edits
from schemagen.lint.placeholders import Missing, additions_for, holds_places
from schemagen.lint.rules import all_rules
from schemagen.model import REQUIRABLE, Finding, ToolSpec
from schemagen.syntax import parse_module, string_statement

_NO_SAFE_PLACE = "its docstring is not one string literal, or has no safe place for more"


class SkippedTool(NamedTuple):
    """A tool that lacks something, and why it gets no placeholder."""

    tool: ToolSpec
    reason: str


class ToolFix(NamedTuple):
    """The edits for one tool."""

    tool: ToolSpec
    edits: list[TextEdit]


@dataclass
class TextFix:
    """What can and cannot be fixed in one file's text."""

    fixed: list[ToolFix] = field(default_factory=list)
    skipped: list[SkippedTool] = field(default_factory=list)

    @property
    def edits(self) -> list[TextEdit]:
        return [edit for fix in self.fixed for edit in fix.edits]


def is_fixable(finding: Finding) -> bool:
    """Whether a finding is about something missing that has no placeholder yet."""
    return all_rules()[finding.rule].missing_part is not None and not finding.placeholder


def plan_fix(
    text: str, findings: Iterable[Finding], tools: Iterable[ToolSpec], conventions: SectionConventions = NO_CONVENTIONS
) -> TextFix:
    """Work out the placeholders for one file. After the edits, the text parses and only its docstrings differ.

    Args:
        text: The file's text, with its own line ends.
        findings: The findings in that text. Those that no placeholder answers are passed over.
        tools: The tools that were read from it.
        conventions: The team's own sections and headings.
    """
    plan = TextFix()
    wanted = []
    for missing in _missing_by_tool(findings, tools):
        if reason := _why_not_in_docstring(missing.tool):
            plan.skipped.append(SkippedTool(missing.tool, reason))
        else:
            wanted.append(missing)
    if not wanted:
        return plan

    source = SourceText(text)
    definitions = {node.lineno: node for node in ast.walk(parse_module(text)) if isinstance(node, Definition)}
    candidates = []
    for missing in wanted:
        outcome = _fix_tool(source, definitions.get(missing.tool.places.definition.line), missing, conventions)
        if isinstance(outcome, ToolFix):
            candidates.append(outcome)
        else:
            plan.skipped.append(outcome)
    plan.fixed = _keeping_the_code(text, _code_of(text), candidates)
    kept = {fix.tool.key for fix in plan.fixed}
    plan.skipped += [SkippedTool(fix.tool, _NO_SAFE_PLACE) for fix in candidates if fix.tool.key not in kept]
    return plan


def _missing_by_tool(findings: Iterable[Finding], tools: Iterable[ToolSpec]) -> list[Missing]:
    """What each definition lacks. One function that is registered twice has one docstring."""
    tools_by_key = {tool.key: tool for tool in tools}
    by_line: dict[int, Missing] = {}
    for finding in filter(is_fixable, findings):
        if finding.tool_key is None or finding.tool_key not in tools_by_key:
            continue
        tool = tools_by_key[finding.tool_key]
        if tool.text_refusal:
            continue
        missing = by_line.setdefault(tool.places.definition.line, Missing(tool))
        missing.parts.update(_parts_meant_by(finding, tool))
        if finding.parameter and finding.parameter not in missing.parameters:
            missing.parameters.append(finding.parameter)
    return list(by_line.values())


def _parts_meant_by(finding: Finding, tool: ToolSpec) -> list[str]:
    part = all_rules()[finding.rule].missing_part
    if part is not None and part in REQUIRABLE:
        return [part]
    return [required for required in tool.require if team_section_name(required) == finding.subject]


def _why_not_in_docstring(tool: ToolSpec) -> str | None:
    if not tool.origin.is_python:
        return "it is written as JSON, so add the text to its description"
    if tool.options.description is not None:
        return "its description= replaces the docstring, so add the text there"
    if tool.origin.has_formatted_docstring:
        return "an f-string stands where its docstring belongs, so make that a plain string first"
    return None


def _fix_tool(
    source: SourceText, node: Definition | None, missing: Missing, conventions: SectionConventions
) -> ToolFix | SkippedTool:
    tool = missing.tool
    if node is None:
        return SkippedTool(tool, "it has no definition here that could hold a docstring")
    site = DocstringSite(source, node)
    written = site.value or ""
    if "\n".join(clean_lines(written)) != "\n".join(tool.docstring.lines):
        return SkippedTool(tool, "its text is inherited or computed, so add to it where it is written")
    edits = site.edits(additions_for(missing, indent_step=site.indent_step))
    if not edits:
        return SkippedTool(tool, _NO_SAFE_PLACE)
    try:
        fixed = site.value_after(edits)
    except SyntaxError:
        return SkippedTool(tool, _NO_SAFE_PLACE)
    if not holds_places(missing, before=written, after=fixed, conventions=conventions):
        return SkippedTool(tool, _NO_SAFE_PLACE)
    return ToolFix(tool, edits)


def _keeping_the_code(text: str, code: list[object], fixes: Sequence[ToolFix]) -> list[ToolFix]:
    """The fixes after which the text is the same code. Halving finds the others without a parse for each tool."""
    if _is_same_code(text, code, fixes):
        return list(fixes)
    if len(fixes) <= 1:
        return []
    middle = len(fixes) // 2
    kept = _keeping_the_code(text, code, fixes[:middle]) + _keeping_the_code(text, code, fixes[middle:])
    if _is_same_code(text, code, kept):
        return kept
    return []


def _is_same_code(text: str, code: list[object], fixes: Sequence[ToolFix]) -> bool:
    try:
        return _code_of(apply_edits(text, [edit for fix in fixes for edit in fix.edits])) == code
    except SyntaxError:
        return False


def _code_of(text: str) -> list[object]:
    """A form of the source that leaves out its layout and the docstrings of its functions and classes."""
    nodes: list[object] = []
    pending: list[ast.AST] = [parse_module(text)]
    # `ast.dump` recurses, and so fails on a long chain of operators that the parser accepts.
    while pending:
        node = pending.pop()
        if isinstance(node, Definition) and string_statement(node.body[0]) is not None:
            del node.body[0]
        nodes.append([type(node), *(_outline(value) for _, value in ast.iter_fields(node))])
        pending += ast.iter_child_nodes(node)
    return nodes


def _outline(value: object) -> object:
    """A field's value, with each child node cut down to its type."""
    if isinstance(value, list):
        return [_outline(item) for item in value]
    if isinstance(value, ast.AST):
        return type(value)
    return value
