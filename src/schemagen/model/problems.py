"""What stands in a job's way: what a rule or a provider objects to, or bad usage."""

from typing import NamedTuple

from schemagen.model.findings import Finding, Severity
from schemagen.model.places import Span, Unresolved
from schemagen.model.spec import ToolSpec


class ToolProblem(NamedTuple):
    """Something wrong with a tool, one of its parameters, or a line of its docstring."""

    tool: ToolSpec
    message: str
    """What follows the tool's name."""
    hint: str
    parameter: str | None = None
    docstring_line: int | None = None
    subject: str = ""
    """What tells it from the tool's other findings of this rule, if not the parameter."""
    placeholder: bool = False
    severity: Severity | None = None
    """Replaces the rule's own."""
    cause: Unresolved | None = None

    def finding(self, rule: str, severity: Severity) -> Finding:
        places = self.tool.places
        span = span_in(self.tool, parameter=self.parameter, docstring_line=self.docstring_line)
        return Finding(
            rule=rule,
            severity=self.severity or severity,
            tool=self.tool.name,
            file=places.file,
            message=f'"{self.tool.name}" {self.message}',
            hint=self.hint,
            subject=self.subject or self.parameter or "",
            placeholder=self.placeholder,
            parameter=self.parameter,
            tool_key=self.tool.key,
            comment_lines=places.comment_lines(self.parameter),
            cause=self.cause,
            **span._asdict(),
        )


class FileProblem(NamedTuple):
    """Something wrong at a place in a file, where there is no tool to blame."""

    cause: Unresolved
    hint: str

    def finding(self, rule: str, severity: Severity) -> Finding:
        cause = self.cause
        return Finding(
            rule=rule,
            severity=severity,
            tool="",
            file=cause.file,
            message=cause.reason,
            hint=cause.remedy or self.hint,
            subject=f"{cause.code.partition(':')[0]} {cause.subject}".strip(),
            comment_lines=(cause.span.line,),
            cause=cause,
            **cause.span._asdict(),
        )


Problem = ToolProblem | FileProblem


def span_in(tool: ToolSpec, *, parameter: str | None = None, docstring_line: int | None = None) -> Span:
    """The place of a docstring line, else of a parameter, else of the tool itself."""
    places = tool.places
    # The lines of a `description=` are not the docstring's.
    has_lines = tool.options.description is None
    if has_lines and docstring_line is not None and docstring_line < len(places.docstring):
        return Span(*places.docstring[docstring_line])
    return places.parameters.get(parameter or "", places.definition)


class UsageError(ValueError):
    """The job cannot be done as asked. Each argument is one line, with its place and remedy."""

    def __str__(self) -> str:
        return "\n".join(self.args)
