"""Guidance that is there only to pass the check."""

import re
from collections.abc import Collection, Iterator
from itertools import islice, takewhile

from schemagen._util.text import identifiers, words
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.roles import GUIDANCE, TITLES
from schemagen.docstrings.vocabulary import match_opening, only_names_a_section
from schemagen.lint.hints import excerpt
from schemagen.lint.lexicon import is_stock_phrase
from schemagen.lint.rule import Need, RuleContext, set_rule
from schemagen.model import DO_NOT_USE, EXAMPLES, USE_FOR, ToolSpec
from schemagen.model.problems import ToolProblem

_WHAT_TO_WRITE = {
    USE_FOR: "Name the requests that this tool answers and its neighbours do not.",
    DO_NOT_USE: "Name a request that looks like one for this tool, and the tool that answers it.",
    EXAMPLES: "Show a user's request and the call of this tool that answers it.",
}


@set_rule("warning", needs=[Need.NAME, Need.TEXT])
def filler_text(context: RuleContext) -> Iterator[ToolProblem]:
    '''A section says nothing about this tool, or one "Use for" text stands on three tools or more.

    "Use when needed", "N/A" and examples that only call another tool cost tokens and decide nothing. The section
    still counts as present.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Do not use: When another tool is better.
            """

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Do not use: For refunds.
            """
    '''
    names = {name for tool in context.tools for name in (tool.name, tool.own_name)}
    by_use: dict[str, list[ToolSpec]] = {}
    for tool in context.tools:
        for role in GUIDANCE:
            text = _text_of(role, tool)
            if not text:
                continue
            if is_stock_phrase(text, own_names=(tool.name, tool.own_name, tool.function_name)):
                yield _problem(tool, role, f'says nothing about this tool: "{excerpt(text)}"')
            elif role == EXAMPLES and (other := _only_other_callee(text, tool, names)):
                yield _problem(tool, role, f'calls "{other}" and never this tool')
            elif role == USE_FOR and any(section.role == role for section in tool.docstring.sections):
                by_use.setdefault(" ".join(words(text)), []).append(tool)
    for tools in by_use.values():
        for tool in tools:
            rivals = list(islice((other for other in tools if _are_rivals(tool, other, context)), 2))
            if len(rivals) == 2:
                yield _problem(tool, USE_FOR, f'is the same as that of "{rivals[0].name}" and "{rivals[1].name}"')


def _problem(tool: ToolSpec, role: str, fault: str) -> ToolProblem:
    message = f'has "{TITLES[role]}" text that {fault}'
    return ToolProblem(tool, message, _WHAT_TO_WRITE[role], docstring_line=tool.docstring.parts[role][0], subject=role)


def _text_of(role: str, tool: ToolSpec) -> str:
    """All that a tool says in one role, under headings or in sentences. Empty if it has none, or has a real example."""
    docstring = tool.docstring
    if role not in docstring.parts or (role == EXAMPLES and (tool.wrong_examples or any(tool.examples()))):
        return ""
    texts = []
    for section in docstring.sections:
        if section.role == role:
            title = "" if only_names_a_section(section.title) else section.title
            texts.append(f"{title} {body_of(section, docstring.lines)}")
    if texts:
        return "\n".join(texts)
    for line in docstring.parts[role]:
        sentences = re.split(r"(?<=[.!?]) ", " ".join(takewhile(bool, docstring.lines[line:])))
        opening = next((sentence for sentence in sentences if match_opening(role, sentence.strip())), None)
        if opening is None or opening.endswith(":"):
            return ""  # It names another tool, or a list follows.
        texts.append(opening)
    return " ".join(texts)


def _only_other_callee(examples: str, tool: ToolSpec, names: Collection[str]) -> str | None:
    """The tool that some examples call in place of their own."""
    if "{" in examples.partition("(")[0] or identifiers(examples) & {tool.name, tool.own_name, tool.function_name}:
        return None
    calls = re.findall(r"(->|→)? ?(?<![\w.-])([\w-]++)\(", examples)
    return next((name for arrow, name in calls if name in names or (arrow and "_" in name)), None)


def _are_rivals(tool: ToolSpec, other: ToolSpec, context: RuleContext) -> bool:
    """Whether a model must choose between two tools, which are not one function under two names."""
    is_another = tool.name != other.name and tool.places.shown != other.places.shown
    return is_another and context.may_be_sent_together(tool, other)
