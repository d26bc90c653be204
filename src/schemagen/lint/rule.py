"""What a rule is: a generator of problems, whose docstring is its manual. And the words that messages share.

A rule judges one tool, one parameter or a whole set. It lists what it `needs`, and is never shown a tool of which that
could not be read.
"""

import enum
import inspect
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from textwrap import dedent
from typing import Any, NamedTuple

from schemagen.lint.parameter import ToolParameter
from schemagen.model import Parameter, Problem, Severity, ToolSpec, Unresolved

MAX_QUOTED_CHARACTERS = 90


class Thresholds(NamedTuple):
    """The limits past which some rules fire. Each is a config key."""

    max_description_length: int = 2048
    max_required: int | None = None
    max_optional: int | None = None
    max_tools: int | None = None
    token_budget: int | None = None
    similarity: float = 0.8


@dataclass(frozen=True)
class RuleContext:
    """One set of tools, and what the rules need to know around it."""

    tools: Sequence[ToolSpec] = ()
    thresholds: Thresholds = Thresholds()  # noqa: RUF009
    providers: Sequence[str] = ()
    set_name: str | None = ""
    """None where the tools only share a project, and no server, `Toolset` or config says that they go together."""
    is_complete: bool = True
    """False where this set may have tools that could not be found."""
    unfollowed: Sequence[Unresolved] = ()
    """The registrations whose functions could not be found."""
    unread_tools: Sequence[Unresolved] = ()
    """What looks like a tool and could not be read."""
    idle_ignores: Sequence[Unresolved] = ()
    """The ignore comments that hid nothing, which is only known once every other rule has run."""

    def are_sent_together(self, first: ToolSpec, second: ToolSpec) -> bool:
        """Whether two tools of the set are known to reach a model side by side."""
        return self.set_name is not None or not first.origin.groups.isdisjoint(second.origin.groups)

    def may_be_sent_together(self, first: ToolSpec, second: ToolSpec) -> bool:
        """Whether two tools of the set are likely to reach a model side by side."""
        return not self.is_library or self.are_sent_together(first, second)

    @cached_property
    def is_library(self) -> bool:
        """Whether these are a framework's tools from which programs pick, and not one program's own."""
        return self.set_name is None and any(tool.origin.framework not in ("", "schemagen") for tool in self.tools)

    @cached_property
    def parameters(self) -> list[ToolParameter]:
        return [ToolParameter(tool, parameter) for tool in self.tools for parameter in tool.parameters]


class Need(enum.Enum):
    """Something without which a rule cannot judge."""

    NAME = enum.auto()
    TEXT = enum.auto()
    """The docstring, or the description that replaces it."""
    TYPE = enum.auto()
    """A parameter's type, and the constraints and text that stand in it. For a tool, those of all its parameters."""
    DEFAULT = enum.auto()
    """A parameter's default, and whether it has one. For a tool, those of all its parameters."""
    PYTHON = enum.auto()
    """A function's signature or body, which a tool that is written as JSON does not have."""


_TOOL_TESTS: dict[Need, Callable[[ToolSpec], bool]] = {
    Need.NAME: lambda tool: not tool.origin.name_unread,
    Need.TEXT: lambda tool: not tool.text_unread and tool.text_refusal is None,
    Need.PYTHON: lambda tool: tool.origin.is_python,
}
_PARAMETER_TESTS: dict[Need, Callable[[Parameter], bool]] = {
    Need.TYPE: lambda parameter: not parameter.type_unread,
    Need.DEFAULT: lambda parameter: not parameter.unresolved,
}

Check = Callable[[RuleContext], Iterable[Problem]]
ToolCheck = Callable[[ToolSpec, RuleContext], Iterable[Problem]]
ParameterCheck = Callable[[ToolParameter], Iterable[Problem]]


class Rule(NamedTuple):
    """A named check, and what the engine, the baseline and `--fix` must know of it."""

    name: str
    severity: Severity
    check: Check
    docstring: str = ""
    needs_python: bool = False
    """Whether it leaves out the tools that are written as JSON."""
    missing_part: str | None = None
    """The part whose absence it reports, or "sections" for a team's. Only these can be ignored, baselined or fixed."""
    misleads: bool = False
    """Whether it finds what tells a model something untrue, which `check` prints last."""
    sees_set: bool = False
    """Whether what it finds in one tool may depend on the other tools of the set."""
    judges_set: bool = False
    """Whether it is about a whole set, so that its finding stands at whichever tool tips the balance."""

    @property
    def manual(self) -> str:
        """The explanation, then a sample under "Bad:" and one under "Good:"."""
        note = "\nIt needs Python source, so tools written as JSON are left out.\n" if self.needs_python else ""
        return inspect.cleandoc(self.docstring).replace("\nBad:\n", f"{note}\nBad:\n", 1)

    @property
    def summary(self) -> str:
        return " ".join(self.manual.partition("\n\n")[0].split())

    @property
    def markdown(self) -> str:
        """The manual, with its samples in code blocks."""
        explanation, bad, good = re.split("\n(?:Bad|Good):\n", self.manual)
        samples = [f"```python\n{dedent(sample).strip()}\n```" for sample in (bad, good)]
        return f"{explanation}\nBad:\n\n{samples[0]}\n\nGood:\n\n{samples[1]}"


def tool_rule(severity: Severity, *, needs: Collection[Need], **facts: Any) -> Callable[[ToolCheck], Rule]:
    """Make a rule, named after the function, that judges each tool. `facts` are further fields of its `Rule`."""

    def check(judge: ToolCheck, context: RuleContext) -> Iterator[Problem]:
        for tool in _tools_that_have(needs, context.tools):
            yield from judge(tool, context)

    return partial(_rule_for, check, severity, needs, **facts)


def parameter_rule(severity: Severity, *, needs: Collection[Need], **facts: Any) -> Callable[[ParameterCheck], Rule]:
    """Make a rule, named after the function, that judges each parameter."""

    def check(judge: ParameterCheck, context: RuleContext) -> Iterator[Problem]:
        parameters = context.parameters
        for need in needs:
            if tool_test := _TOOL_TESTS.get(need):
                parameters = [parameter for parameter in parameters if tool_test(parameter.tool)]
            else:
                test = _PARAMETER_TESTS[need]
                parameters = [parameter for parameter in parameters if test(parameter.spec)]
        for parameter in parameters:
            yield from judge(parameter)

    return partial(_rule_for, check, severity, needs, **facts)


def set_rule(severity: Severity, *, needs: Collection[Need], **facts: Any) -> Callable[[Check], Rule]:
    """Make a rule, named after the function, that sees all the tools of a set at once."""

    def check(judge: Check, context: RuleContext) -> Iterable[Problem]:
        tools = _tools_that_have(needs, context.tools)
        return judge(context if len(tools) == len(context.tools) else replace(context, tools=tools, is_complete=False))

    return partial(_rule_for, check, severity, needs, sees_set=True, **facts)


def _rule_for(check: Callable[..., Any], severity: Severity, needs: Collection[Need], judge: Any, **facts: Any) -> Rule:
    name = judge.__name__.replace("_", "-")
    return Rule(name, severity, partial(check, judge), judge.__doc__ or "", Need.PYTHON in needs, **facts)


def _tools_that_have(needs: Collection[Need], tools: Sequence[ToolSpec]) -> Sequence[ToolSpec]:
    for need in needs:
        if need in _TOOL_TESTS:
            tools = list(filter(_TOOL_TESTS[need], tools))
        else:
            # What is unresolved outside the parameters may be a schema or a decorator that replaces them.
            test = _PARAMETER_TESTS[need]
            tools = [tool for tool in tools if not tool.unresolved and not tool.origin.schema_faults]
            tools = [tool for tool in tools if all(map(test, tool.parameters))]
    return tools


def excerpt(words: str) -> str:
    """An author's words as a message quotes them: on one line, and not too long. No word is cut in two."""
    line = " ".join(words.split())
    if len(line) <= MAX_QUOTED_CHARACTERS:
        return line
    return re.sub(r"(?a)\b\w{1,40}$", "", line[: MAX_QUOTED_CHARACTERS - 2]).rstrip() + "..."


def or_adapt(hint: str, tool: ToolSpec) -> str:
    """A hint, followed by the line that makes the tool's framework send our whole definition, if there is one."""
    if not tool.origin.adapter:
        return hint
    return (
        f"{hint} Or give it to {tool.origin.framework} as tools=adapt([{tool.function_name}]), "
        f"after: from schemagen.adapters.{tool.origin.adapter} import adapt"
    )
