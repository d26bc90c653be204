"""What is wrong with a definition, and where."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from schemagen.text import count, printable

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    tool: str
    file: str
    line: int
    column: int
    message: str
    hint: str
    subject: str = field(default="", repr=False)
    """The parameter or other part of the tool that is meant. It tells findings apart when lines move."""
    placeholder: bool = field(default=False, repr=False)
    """Whether a TODO stands where the missing text belongs."""

    def to_dict(self) -> dict[str, Any]:
        keys = ("rule", "severity", "tool", "file", "line", "column", "message", "hint")
        return {key: getattr(self, key) for key in keys}

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}"
        lines = f"{place}: {self.severity}: {self.message}  [{self.rule}]", f"{place}: note: {self.hint}"
        return "\n".join(map(printable, lines))


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.file, finding.line, finding.column))


class DefinitionError(Exception):
    """Some tools cannot be defined as they are. `findings` lists every problem with its place and remedy."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = in_reading_order(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join([f"{count(len(self.findings), 'problem')} in tool definitions", *map(str, self.findings)])
