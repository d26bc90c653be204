"""The parts that a docstring must have."""

import re
from collections.abc import Iterator

from schemagen._util.limits import MAX_DOCSTRING_CHARACTERS
from schemagen._util.text import identifiers
from schemagen.docstrings import team_section_name
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.lint.parameter import ToolParameter
from schemagen.lint.rule import Need, RuleContext, parameter_rule, tool_rule
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, TextRefusal, ToolProblem, ToolSpec

_ONLY_A_PLACEHOLDER = ": it has only a placeholder"
_WHAT_TO_WRITE = {
    SUMMARY: "one sentence that says what the tool does",
    USE_FOR: "the requests this tool is right for",
    DO_NOT_USE: "the look-alike cases and the tool to use for them",
    EXAMPLES: "a user's request and the call that answers it",
}


def _lacks(tool: ToolSpec, part: str) -> bool:
    return part in tool.require and part not in tool.docstring.parts


def _missing_part(tool: ToolSpec, part: str, message: str, hint: str) -> ToolProblem:
    """The problem of a part that is absent. It stands at the part's empty section, if there is one."""
    if tool.options.description is not None and tool.origin.is_python:
        hint = f"{hint.removesuffix('.')}. Put it in the description= text, which replaces the docstring."
    elif part != SUMMARY and tool.origin.cuts_docstrings:
        advice = f'So that {tool.origin.framework} sends it, make it a "## " heading above "Args:".'
        hint = f"{hint.removesuffix('.')}. {advice}"
    section = tool.docstring.placeholders.get(part)
    if section is None:
        return ToolProblem(tool, message, hint)
    if not body_of(section, tool.docstring.lines).strip():
        return ToolProblem(tool, message, hint, docstring_line=section.start)
    hint = f"Replace the TODO with {_WHAT_TO_WRITE.get(part, 'what this project asks for there')}."
    return ToolProblem(tool, message + _ONLY_A_PLACEHOLDER, hint, docstring_line=section.start, placeholder=True)


# It does not ask for Need.TEXT, since it is the rule that says why a docstring could not be had.
@tool_rule("error", needs=[], missing_part=SUMMARY)
def missing_summary(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''The docstring does not open with a sentence that says what the tool does.

    A model sees a name and a description, and nothing else. Without a summary it guesses from the name.

    Bad:
        @tool
        def get_order(number: int): ...

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order, with its items and delivery status."""
    '''
    if tool.text_refusal is TextRefusal.TOO_LONG:
        reason = f"its docstring is longer than the limit of {MAX_DOCSTRING_CHARACTERS:,} characters"
        yield ToolProblem(tool, f"cannot be described: {reason}", "Shorten the docstring.")
    elif tool.text_refusal is TextRefusal.STRIPPED:
        reason = "Python was started with -OO, which removes docstrings, and the source file is not there to read"
        yield ToolProblem(tool, f"cannot be described: {reason}", "Run without -OO, or ship the source.")
    elif tool.text_unread or not _lacks(tool, SUMMARY):
        return
    elif tool.origin.has_formatted_docstring:
        message = "has no summary: an f-string or other computed text is not a docstring, and Python throws it away"
        yield ToolProblem(tool, message, "Make it a plain string, or pass the text as description=.")
    else:
        text = "docstring" if tool.origin.is_python else "description"
        hint = f"Open the {text} with one sentence that says what the tool does."
        yield _missing_part(tool, SUMMARY, "has no summary", hint)


@tool_rule("error", needs=[Need.TEXT], missing_part=USE_FOR)
def missing_use_for(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''The docstring does not say when to use the tool.

    What a tool does is not when to choose it. Any usual heading will do ("When to use", "Best for"), and so will a
    sentence that opens "Use this tool when".

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order."""

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Use for:
                - Questions about an order whose number is known.
            """
    '''
    if _lacks(tool, USE_FOR):
        hint = 'Add a "Use for:" section that lists the requests this tool is right for.'
        yield _missing_part(tool, USE_FOR, "does not say when to use it", hint)


@tool_rule("error", needs=[Need.TEXT], missing_part=DO_NOT_USE)
def missing_do_not_use(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''The docstring does not say when not to use the tool.

    Most wrong calls go to a neighbouring tool. The boundary, with the neighbour's name, is what prevents them. Any
    usual heading will do, and so will a sentence such as "For X, use `other_tool`".

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order."""

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Do not use:
                - To search by customer; use `find_orders`.
            """
    '''
    if _lacks(tool, DO_NOT_USE):
        hint = 'Add a "Do not use:" section that names the look-alike cases and the tool to use for them.'
        yield _missing_part(tool, DO_NOT_USE, "does not say when not to use it", hint)


@parameter_rule("error", needs=[Need.TEXT, Need.TYPE], missing_part=ARGS)
def missing_param_description(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''A parameter has no description.

    A name and a type do not give the unit, the format or where a value comes from. The text may be a docstring
    entry, `Field(description=...)`, `Doc(...)`, a string in `Annotated`, or the docstring of the parameter's class.
    A line such as `number: As printed on the receipt.` counts without a heading too.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order."""

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Args:
                number: As printed on the receipt, without the "#".
            """
    '''
    if parameter.spec.described or ARGS not in parameter.tool.require or _has_line_in_prose(parameter):
        return
    message = f'does not describe its parameter "{parameter.name}"'
    if parameter.spec.placeholder:
        message += _ONLY_A_PLACEHOLDER
        hint = "Replace the TODO with what the parameter means and what form it takes."
    elif parameter.name in identifiers(parameter.tool.text(without=(EXAMPLES,))):
        message += " in an entry of its own"
        entry = f'"{parameter.name}: ..." under "Args:"' if parameter.tool.origin.is_python else 'a "description" to it'
        hint = f"The tool's text names it, but its schema says nothing. Add {entry}, with its meaning and its form."
    elif parameter.tool.origin.is_python:
        hint = f'Add "{parameter.name}: ..." under "Args:", saying what it means and what form it takes.'
    else:
        hint = 'Give it a "description" that says what it means and what form it takes.'
    yield parameter.problem(message, hint)._replace(placeholder=parameter.spec.placeholder)


def _has_line_in_prose(parameter: ToolParameter) -> bool:
    """Whether the description has an entry for a parameter that stands under no heading. It is sent as it is."""
    if parameter.spec.placeholder:
        return False
    for passage in parameter.tool.description:
        if passage.heading or passage.role not in (None, SUMMARY):
            continue
        for line in re.split(r"\n|(?<=\.) ", passage.text):
            label, _, text = line.partition(": ")
            if label.strip(" -*`") == parameter.name and not is_placeholder(text):
                return True
    return False


@tool_rule("error", needs=[Need.TEXT], missing_part=EXAMPLES)
def missing_examples(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''A tool with parameters has no example.

    An example shows formats and combinations that a schema cannot. One that begins with a user's request is also a
    test case for `schemagen eval`.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order."""

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Examples:
                "Where is order 1042?" -> get_order(1042)
            """
    '''
    if _lacks(tool, EXAMPLES) and tool.parameters and not tool.wrong_examples and not any(tool.examples()):
        hint = f'Add an "Examples:" section with a call, such as: "a user\'s request" -> {tool.name}(...)'
        yield _missing_part(tool, EXAMPLES, "has no example", hint)


@tool_rule("error", needs=[Need.TEXT], missing_part="sections")
def missing_section(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''A section that the config requires is absent.

    A team may ask every tool to state something of its own, such as who may call it. The samples are for
    `Permissions = {required = true}` under `[tool.schemagen.sections]`.

    Bad:
        @tool
        def refund_order(number: int):
            """Pay an order's price back."""

    Good:
        @tool
        def refund_order(number: int):
            """Pay an order's price back.

            Permissions:
                Only for the customer who placed the order.
            """
    '''
    for part in sorted(tool.require.difference(tool.docstring.parts)):
        if name := team_section_name(part):
            hint = f'Add a "{name}:" section, which this project asks of every tool.'
            yield _missing_part(tool, part, f'has no "{name}" section', hint)._replace(subject=name)
