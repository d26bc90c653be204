"""The placeholders that answer findings about missing text."""

from collections.abc import Iterable

from schemagen.docstrings import team_section_name
from schemagen.lint.additions import NewText
from schemagen.lint.rules import all_rules
from schemagen.model import ARGS, REQUIRABLE, SUMMARY, Finding, ToolKey, ToolSpec

_TODO = "TODO"


def is_fixable(finding: Finding) -> bool:
    """Whether a finding is about something missing that has no placeholder yet."""
    return all_rules()[finding.rule].missing_part is not None and not finding.placeholder


def missing_part(finding: Finding, tool: ToolSpec) -> str | None:
    """The part of a tool's text, or the team's own section, whose absence a finding reports."""
    part = all_rules()[finding.rule].missing_part
    if part is None or part in REQUIRABLE:
        return part
    return next((required for required in tool.require if team_section_name(required) == finding.subject), None)


def placeholders_for(findings: Iterable[Finding], tools: Iterable[ToolSpec]) -> list[NewText]:
    """A TODO for each thing that a tool lacks. One function that is registered twice has one docstring."""
    tools_by_key: dict[ToolKey | None, ToolSpec] = {tool.key: tool for tool in tools if not tool.text_refusal}
    by_definition: dict[object, tuple[ToolSpec, dict[str, list[str]], dict[str, str]]] = {}
    for finding in filter(is_fixable, findings):
        if tool := tools_by_key.get(finding.tool_key):
            _, parts, parameters = by_definition.setdefault((tool.places.file, tool.places.definition), (tool, {}, {}))
            part = missing_part(finding, tool)
            if part == ARGS and finding.parameter:
                parameters[finding.parameter] = _TODO
            elif part:
                parts[part] = [f"{_TODO}: say what the tool does." if part == SUMMARY else _TODO]
    return [NewText(*each, is_placeholders=True) for each in by_definition.values()]
