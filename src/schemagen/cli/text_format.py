"""Findings as a person reads them: nothing is said twice, and what misleads a model stands next to the prompt."""

import linecache
import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TextIO

from schemagen._util.text import count, inert_line, shown_path
from schemagen.lint import all_rules
from schemagen.model import ARGS, Finding

MAX_SOURCE_CHARACTERS = 300

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "blue", "|": "dim"}
_PART_NAMES = {"summary": "a summary", "use-for": '"Use for"', "do-not-use": '"Do not use"', "examples": "an example"}


class _Line(NamedTuple):
    place: str
    label: str
    text: str


def write_text(findings: Sequence[Finding], out: TextIO, *, is_saved: bool) -> None:
    """Write `place: severity: message  [rule]` lines. A terminal also gets colour and source lines."""
    if not findings or not out.isatty():
        out.write("".join(" ".join(line) + "\n" for line in _lines(findings, with_source=False)))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=out, soft_wrap=True, highlight=False)
    for line in _lines(findings, with_source=is_saved):
        console.print(Text.assemble(line.place, (f" {line.label}", _STYLES[line.label.rstrip(":")]), f" {line.text}"))


def _lines(findings: Sequence[Finding], *, with_source: bool) -> Iterator[_Line]:
    rules = all_rules()
    groups: dict[Hashable, list[Finding]] = {}
    for finding in sorted(findings, key=lambda each: (rules[each.rule].misleads, not rules[each.rule].missing_part)):
        groups.setdefault(_group_of(finding), []).append(finding)

    file_text = cache(lambda file: inert_line(shown_path(file)))
    notes_given = set()
    with_credentials = {finding.tool_key for finding in findings if finding.rule == "withheld-credential"}
    for group in groups.values():
        first = group[0]
        place = f"{file_text(first.file)}:{first.line}:{first.column}:"
        names = ", ".join(dict.fromkeys(finding.rule for finding in group))
        yield _Line(place, f"{first.severity}:", f"{inert_line(_message_of(group))}  [{names}]")
        if with_source and rules[first.rule].misleads and first.tool_key not in with_credentials:
            yield from _source_lines(first)
        for finding in group:
            if (note := _note_of(finding)) not in notes_given:
                notes_given.add(note)
                yield _Line(place, "note:", inert_line(finding.hint))


def _group_of(finding: Finding) -> Hashable:
    """What the findings that share a line have in common."""
    gives_a_reason = finding.rule == "missing-summary" and not finding.placeholder and ": " in finding.message
    if all_rules()[finding.rule].missing_part and not gives_a_reason:
        return finding.tool_key, finding.severity
    if finding.rule == "unread-tool" and finding.cause:
        return finding.cause.code, finding.hint
    return finding


def _note_of(finding: Finding) -> str:
    """A finding's note, less the names that only fit the advice about a missing part to its place."""
    if not all_rules()[finding.rule].missing_part:
        return finding.hint
    return re.sub(r'Add "\w+(?=: \.\.\.)|-> \S+(?=\()', "", finding.hint)


def _message_of(group: Sequence[Finding]) -> str:
    first = group[0]
    if len(group) == 1:
        return first.message
    if not first.tool:
        return f"{first.message} ({count(len(group), 'place')} in all)"
    parts: list[str] = []
    parameters: list[str] = []
    for finding in group:
        part = all_rules()[finding.rule].missing_part or ""
        name = _PART_NAMES.get(part, f'"{finding.subject}"') + (" (still a TODO)" if finding.placeholder else "")
        (parameters if part == ARGS else parts).append(name)
    if parameters:
        parts.append(f"a description of {_listed(parameters)}")
    return f'"{first.tool}" lacks {_listed(parts)}'


def _listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def _source_lines(finding: Finding) -> Iterator[_Line]:
    """The finding's line of Python, with carets under its span."""
    line = linecache.getline(finding.file, finding.line).rstrip() if finding.file.endswith(".py") else ""
    if not 0 < len(line) <= MAX_SOURCE_CHARACTERS:
        return
    from rich.cells import cell_len

    from schemagen.credentials.text import mask_text

    line = mask_text(line)

    end = finding.end_column - 1 if finding.end_line == finding.line else len(line)
    start, stop = (cell_len(inert_line(line[:column].expandtabs())) for column in (finding.column - 1, end))
    yield _Line(f"{finding.line:>5}", "|", inert_line(line.expandtabs()))
    yield _Line(" " * 5, "|", " " * start + "^" * max(stop - start, 1))
