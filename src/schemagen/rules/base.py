"""What a rule is: a generator of problems, whose docstring is its manual."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from schemagen.findings import Finding, Severity
from schemagen.model import Gap, Position, ToolSpec


@dataclass(frozen=True)
class Thresholds:
    """Each is a config key."""

    max_description_length: int = 2048
    max_required: int = 4
    max_optional: int = 9
    max_tools: int = 17
    token_budget: int | None = None
    similarity: float = 0.8


@dataclass(frozen=True)
class Scope:
    """One set of tools, and what the rules need to know around it."""

    tools: Sequence[ToolSpec]
    thresholds: Thresholds = Thresholds()
    providers: Sequence[str] = ()
    together: Callable[[ToolSpec, ToolSpec], bool] = lambda _first, _second: True
    """Whether two tools of the set are known to reach a model side by side."""
    is_complete: bool = True
    """False where the set may have tools that could not be found."""
    facts: Mapping[int, "SourceFacts"] = field(default_factory=dict)
    """By the `id` of a tool."""
    unfollowed: Sequence[Gap] = ()
    """The registrations whose functions could not be found."""
    idle_ignores: Sequence[Gap] = ()
    """The ignore comments that hid nothing, which is only known once every other rule has run."""

    def facts_of(self, tool: ToolSpec) -> "SourceFacts":
        return self.facts.get(id(tool), SourceFacts())


class SourceFacts(NamedTuple):
    """What only a tool's registration or body can tell."""

    framework: str = ""
    dropped_lines: frozenset[int] = frozenset()
    """The docstring lines that the framework does not send."""
    cuts_docstrings: bool = False
    prefix: str = ""
    """What a mount or a configured set has put before its name."""
    returned_kinds: frozenset[str] = frozenset()
    """Which of "text" and "structure" its literal `return` statements give."""


class Problem(NamedTuple):
    tool: ToolSpec | None
    """None for a problem that has only a `place`."""
    message: str
    """What follows the tool's name."""
    hint: str
    parameter: str | None = None
    docstring_line: int | None = None
    subject: str = ""
    placeholder: bool = False
    severity: Severity | None = None
    place: tuple[str, Position] | None = None

    def finding(self, rule: str, severity: Severity) -> Finding:
        file, (line, column) = self.place or self._place_in_tool()
        name = self.tool.name if self.tool else ""
        subject = self.subject or self.parameter or ""
        message = f'"{name}" {self.message}' if self.tool else self.message
        return Finding(
            rule, self.severity or severity, name, file, line, column, message, self.hint, subject, self.placeholder
        )

    def _place_in_tool(self) -> tuple[str, Position]:
        assert self.tool
        places = self.tool.places()
        # The lines of a `description=` are not the docstring's.
        lines = places.docstring if self.tool.options.description is None else ()
        if self.docstring_line is not None and self.docstring_line < len(lines):
            return places.file, lines[self.docstring_line]
        return places.file, places.parameters.get(self.parameter or "", places.definition)


Check = Callable[[Scope], Iterable[Problem]]


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    check: Check

    @property
    def manual(self) -> str:
        return inspect.getdoc(self.check) or ""

    @property
    def summary(self) -> str:
        return " ".join(self.manual.partition("\n\n")[0].split())


def error(check: Check) -> Rule:
    return Rule(check.__name__.replace("_", "-"), "error", check)


def warning(check: Check) -> Rule:
    return Rule(check.__name__.replace("_", "-"), "warning", check)
