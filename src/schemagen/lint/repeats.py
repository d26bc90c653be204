"""Fold the findings about unread tools, so that a reader meets each cause once.

This comes after ignore comments and the baseline, so that hiding one tool's finding hides no other tool's.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from schemagen.model import Finding, ToolKey, in_reading_order
from schemagen.text import count

MAX_NAMED_TOOLS = 8

_ARGUMENTS = r"(?<=\w)(?:\(.*\)|\[.*\])"


class _UnreadPart(NamedTuple):
    """A tool's definition, or one of its parameters, with every reason why it could not be read."""

    finding: Finding
    reasons: list[str]


def fold_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """The findings, in which one stands for all the tools that could not be read for the same kind of reason."""
    if all(finding.rule != "unresolved" for finding in findings):
        return list(findings)
    folded = []
    unfollowed_by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.rule == "unresolved" and finding.tool_key is None:
            unfollowed_by_file.setdefault(finding.file, []).append(finding)
        elif finding.cause is None:
            folded.append(finding)
    folded += map(_with_other_lines, unfollowed_by_file.values())
    folded += map(_finding_for, _by_kind_of_reason(_unread_parts(findings)))
    return in_reading_order(folded)


def _with_other_lines(unfollowed: Sequence[Finding]) -> Finding:
    """The first of a file's registrations that could not be followed, with the lines of the others."""
    first = unfollowed[0]
    lines = sorted({finding.line for finding in unfollowed} - {first.line})
    if not lines:
        return first
    others = ", ".join(f"line {line}" for line in lines)
    return replace(first, message=f"{first.message}; so too at {others}")


def _unread_parts(findings: Iterable[Finding]) -> Iterable[_UnreadPart]:
    parts: dict[tuple[ToolKey | None, str | None], _UnreadPart] = {}
    for finding in findings:
        if finding.cause is None:
            continue
        definition = parts.get((finding.tool_key, None))
        if definition and finding.cause.reason in definition.reasons:
            continue
        part = parts.setdefault((finding.tool_key, finding.parameter), _UnreadPart(finding, []))
        if finding.cause.reason not in part.reasons:
            part.reasons.append(finding.cause.reason)
    return parts.values()


def _by_kind_of_reason(parts: Iterable[_UnreadPart]) -> list[list[_UnreadPart]]:
    """The parts in groups, whose reasons differ at most in arguments or keys."""
    groups: list[list[_UnreadPart]] = []
    by_kind: dict[frozenset[str], list[_UnreadPart]] = {}
    for part in parts:
        kind = frozenset(re.sub(_ARGUMENTS, "", reason) for reason in part.reasons)
        group = by_kind.get(kind)
        if group is None:
            by_kind[kind] = [part]
            groups.append(by_kind[kind])
        elif group[0].finding.tool_key == part.finding.tool_key and group[0].reasons != part.reasons:
            groups.append([part])  # A finding names only the other tools, so this reason would go unsaid.
        else:
            group.append(part)
    return groups


def _finding_for(group: Sequence[_UnreadPart]) -> Finding:
    """The group's first finding, with its further reasons and the other tools."""
    first, reasons = group[0]
    clauses = [first.message, *reasons[1:]]
    others = {part.finding.tool_key: part.finding.tool for part in group if part.finding.tool_key != first.tool_key}
    if others:
        names = list(others.values())[:MAX_NAMED_TOOLS]
        if len(others) > MAX_NAMED_TOOLS:
            names.append("...")
        clauses.append(f"so too for {count(len(others), 'other tool')} ({', '.join(names)})")
    return replace(first, message="; ".join(clauses))
