"""Fold the findings about unread tools, so that a reader meets each cause once.

This comes after ignore comments and the baseline, so that hiding one tool's finding hides no other tool's.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from schemagen._util.text import count
from schemagen.model import Finding, ToolKey, in_reading_order

MAX_NAMED_TOOLS = 8

# A long expression is quoted only in part, and then ends in dots.
_ARGUMENTS = r"(?<=\w)[(\[].*(?:[)\]]|\.\.\.)"
_PATH_IN_MISSING_PACKAGE = r"\.[\w.]+(?= is not defined in the project, nor)"


class _UnreadPart(NamedTuple):
    """A tool's definition, or one of its parameters, with every reason why it could not be read."""

    finding: Finding
    reasons: list[str]


def fold_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """The findings, in which one stands for all the tools that could not be read for the same kind of reason."""
    folded = []
    unfollowed_by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.rule == "unresolved" and finding.tool_key is None:
            unfollowed_by_file.setdefault(finding.file, []).append(finding)
        elif finding.cause is None or finding.tool_key is None:
            folded.append(finding)
    folded += map(_with_other_lines, unfollowed_by_file.values())
    folded += map(_finding_for, _by_kind_of_reason(_unread_parts(findings)))
    return in_reading_order(folded)


def _with_other_lines(unfollowed: Sequence[Finding]) -> Finding:
    """The first of a file's registrations that could not be followed, with the lines of the others."""
    first = unfollowed[0]
    lines = sorted({finding.line for finding in unfollowed} - {first.line})
    others = ", ".join(f"line {line}" for line in lines)
    return replace(first, message=f"{first.message}; so too at {others}") if lines else first


def _unread_parts(findings: Iterable[Finding]) -> Iterable[_UnreadPart]:
    parts: dict[tuple[ToolKey | None, str | None], _UnreadPart] = {}
    for finding in findings:
        if finding.cause is None or finding.tool_key is None:
            continue
        definition = parts.get((finding.tool_key, None))
        if definition and finding.cause.reason in definition.reasons:
            continue
        part = parts.setdefault((finding.tool_key, finding.parameter), _UnreadPart(finding, []))
        if finding.cause.reason not in part.reasons:
            part.reasons.append(finding.cause.reason)
    return parts.values()


def _by_kind_of_reason(parts: Iterable[_UnreadPart]) -> list[list[_UnreadPart]]:
    """The parts in groups. One opens a group only if it has a kind of reason that no earlier one has."""
    groups: list[list[_UnreadPart]] = []
    by_kind: dict[str, list[_UnreadPart]] = {}
    for part in parts:
        kinds = list(map(_kind_of, part.reasons))
        if all(kind in by_kind for kind in kinds) and not _would_go_unsaid(part, by_kind[kinds[0]][0]):
            by_kind[kinds[0]].append(part)
            continue
        groups.append([part])
        for kind in kinds:
            by_kind.setdefault(kind, groups[-1])
    return groups


def _kind_of(reason: str) -> str:
    """A reason without what differs between its cases: a call's arguments, or the name within a missing package."""
    return re.sub(_ARGUMENTS, "", re.sub(_PATH_IN_MISSING_PACKAGE, "", reason))


def _would_go_unsaid(part: _UnreadPart, first: _UnreadPart) -> bool:
    """Whether a part has another reason than the first of its group, whose finding names only the other tools."""
    return first.finding.tool_key == part.finding.tool_key and not set(part.reasons) <= set(first.reasons)


def _finding_for(group: Sequence[_UnreadPart]) -> Finding:
    """The group's first finding, with its further reasons and the other tools."""
    first, reasons = group[0]
    clauses = [first.message, *reasons[1:]]
    others = {part.finding.tool_key: part.finding.tool for part in group if part.finding.tool_key != first.tool_key}
    if others:
        names = ", ".join(list(others.values())[:MAX_NAMED_TOOLS]) + (", ..." if len(others) > MAX_NAMED_TOOLS else "")
        clauses.append(f"so too for {count(len(others), 'other tool')} ({names})")
    return replace(first, message="; ".join(clauses))
