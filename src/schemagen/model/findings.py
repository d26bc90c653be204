"""What is wrong with a definition, and where."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from schemagen._util.text import count, printable
from schemagen.model.places import Unresolved
from schemagen.model.spec import ToolKey

Severity = Literal["error", "warning"]
_JSON_KEYS = ("rule", "severity", "tool", "file", "line", "column", "end_line", "end_column", "message", "hint")


@dataclass(frozen=True, slots=True)
class Finding:
    """One problem that a rule found.

    Attributes:
        rule: The rule's name, such as "missing-use-for".
        severity: "error" or "warning".
        tool: The tool's name; empty for a problem that belongs to no tool.
        file: The file that holds the problem.
        line: Its first line, counted from 1.
        column: Its first character, counted from 1.
        end_line: Its last line.
        end_column: The column after its last character.
        message: What is wrong.
        hint: What to do about it.
    """

    rule: str
    severity: Severity
    tool: str
    file: str
    line: int
    column: int
    message: str
    hint: str
    subject: str = field(default="", repr=False)
    """A name or a code for what is meant, such as a parameter. Baselines store it, so it is never prose."""
    placeholder: bool = field(default=False, repr=False)
    """Whether a TODO stands where the missing text belongs."""
    end_line: int = 0
    end_column: int = 0
    parameter: str | None = field(default=None, repr=False)
    tool_key: ToolKey | None = field(default=None, repr=False, compare=False)
    comment_lines: tuple[int, ...] = field(default=(), repr=False, compare=False)
    """The lines of `file` on which an ignore comment hides it."""
    cause: Unresolved | None = field(default=None, repr=False, compare=False)
    """For what could not be read, what is in the way. Other findings may share it."""

    def to_dict(self) -> dict[str, Any]:
        """The finding as `check --output-format json` writes it."""
        return {key: getattr(self, key) for key in _JSON_KEYS}

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}"
        lines = f"{place}: {self.severity}: {self.message}  [{self.rule}]", f"{place}: note: {self.hint}"
        return "\n".join(map(printable, lines))


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sort findings by their place, and drop repeats."""
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.file, finding.line, finding.column))


class DefinitionError(Exception):
    """Some tools cannot be defined as they are. `findings` lists every problem with its place and remedy."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = in_reading_order(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join([f"{count(len(self.findings), 'problem')} in tool definitions", *map(str, self.findings)])
