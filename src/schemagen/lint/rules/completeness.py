"""The parts that a docstring must have."""

from collections.abc import Iterator

from schemagen.docstrings.guidance import body_of
from schemagen.limits import MAX_DOCSTRING_CHARACTERS
from schemagen.lint.rule import RuleContext, missing
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, TextRefusal, ToolSpec
from schemagen.model.problems import ToolProblem

_REFUSALS = {
    TextRefusal.TOO_LONG: (
        f"its docstring is longer than the limit of {MAX_DOCSTRING_CHARACTERS:,} characters",
        "Shorten the docstring.",
    ),
    TextRefusal.STRIPPED: (
        "Python was started with -OO, which removes docstrings, and the source file is not there to read",
        "Run without -OO, or ship the source.",
    ),
}


def lacks(tool: ToolSpec, part: str) -> bool:
    if part not in tool.require or part in tool.docstring.parts or tool.text_unread or tool.text_refusal:
        return False
    return part != EXAMPLES or bool(tool.parameters and not tool.wrong_examples and next(tool.examples(), None) is None)


def _missing(context: RuleContext, part: str, message: str, hint: str) -> Iterator[ToolProblem]:
    for tool in context.tools:
        if lacks(tool, part):
            section = tool.docstring.placeholders.get(part)
            remedy = hint.replace("NAME", tool.name)
            if tool.options.description is not None:
                remedy += " Put it in the description= text, which replaces the docstring."
            elif part != SUMMARY and (facts := tool.origin).cuts_docstrings:
                remedy += f' So that {facts.framework} sends it, make it a "## " heading above "Args:".'
            if section is None or not body_of(section, tool.docstring.lines).strip():
                yield ToolProblem(tool, message, remedy, None, section.start if section else None)
            else:
                yield ToolProblem(
                    tool, f"{message}: it has only a placeholder", remedy, None, section.start, placeholder=True
                )


@missing(SUMMARY)
def missing_summary(context: RuleContext) -> Iterator[ToolProblem]:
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
    for tool in context.tools:
        if tool.text_refusal:
            reason, hint = _REFUSALS[tool.text_refusal]
            yield ToolProblem(tool, f"cannot be described: {reason}", hint)
    hint = "Open the docstring with one sentence that says what the tool does."
    yield from _missing(context, SUMMARY, "has no summary", hint)


@missing(USE_FOR)
def missing_use_for(context: RuleContext) -> Iterator[ToolProblem]:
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
    hint = 'Add a "Use for:" section that lists the requests this tool is right for.'
    return _missing(context, USE_FOR, "does not say when to use it", hint)


@missing(DO_NOT_USE)
def missing_do_not_use(context: RuleContext) -> Iterator[ToolProblem]:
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
    hint = 'Add a "Do not use:" section that names the look-alike cases and the tool to use for them.'
    return _missing(context, DO_NOT_USE, "does not say when not to use it", hint)


@missing(ARGS)
def missing_param_description(context: RuleContext) -> Iterator[ToolProblem]:
    '''A parameter has no description.

    A name and a type do not give the unit, the format or where a value comes from. The text may be a docstring
    entry, `Field(description=...)`, `Doc(...)`, a string in `Annotated`, or the docstring of the parameter's class.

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
    for tool in context.tools:
        for parameter in tool.parameters if ARGS in tool.require and not tool.text_refusal else ():
            if not (parameter.described or parameter.type_unread or tool.text_unread):
                message = f'does not describe its parameter "{parameter.name}"'
                hint = f'Add "{parameter.name}: ..." under "Args:", saying what it means and what form it takes.'
                if parameter.placeholder:
                    message += ": it has only a placeholder"
                yield ToolProblem(tool, message, hint, parameter.name, placeholder=parameter.placeholder)


@missing(EXAMPLES)
def missing_examples(context: RuleContext) -> Iterator[ToolProblem]:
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
    hint = 'Add an "Examples:" section with a call, such as: "a user\'s request" -> NAME(...)'
    return _missing(context, EXAMPLES, "has no example", hint)
