"""Text that is there but does not do its job."""

from collections.abc import Iterator

from schemagen.lint.lexicon import FILLER, content_words
from schemagen.lint.rule import RuleContext, warning
from schemagen.model import SUMMARY, ToolSpec
from schemagen.model.problems import ToolProblem
from schemagen.text import name_words, words


def _only_repeats(text: str, name: str) -> bool:
    said = content_words(text.replace(name, " "))
    is_filler_only = all(word in FILLER for word in words(text))
    return (
        bool(text)
        and said <= content_words(" ".join(name_words(name)))
        and (bool(said) or name in text or is_filler_only)
    )


@warning
def weak_summary(context: RuleContext) -> Iterator[ToolProblem]:
    '''The summary only repeats the name.

    The model has already read the name. The summary is the place for what it returns and what it covers.

    Bad:
        @tool
        def get_order(number: int):
            """Gets the order."""

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order, with its items and delivery status."""
    '''
    for tool in context.tools:
        opening = tool.description[0].text if tool.summary() else ""
        if _only_repeats(opening, tool.own_name):
            hint = "Say what the name cannot: what it returns, or what it covers."
            yield ToolProblem(
                tool, "has a summary that only repeats its name", hint, None, tool.docstring.parts[SUMMARY][0]
            )


@warning
def weak_param_description(context: RuleContext) -> Iterator[ToolProblem]:
    '''A parameter's description only repeats its name.

    It passes the check for a description, and tells the model nothing.

    Bad:
        @tool
        def get_order(order_number: int):
            """Fetch one order.

            Args:
                order_number: The order number.
            """

    Good:
        @tool
        def get_order(order_number: int):
            """Fetch one order.

            Args:
                order_number: As printed on the receipt, without the "#".
            """
    '''
    for tool in context.tools:
        for parameter in tool.parameters:
            text = tool.input_schema["properties"][parameter.key].get("description", "")
            if not parameter.type_unread and _only_repeats(text, parameter.key):
                message = f'describes its parameter "{parameter.name}" only by repeating the name'
                yield ToolProblem(
                    tool, message, "Give its format, its unit, or where the value comes from.", parameter.name
                )


@warning
def long_description(context: RuleContext) -> Iterator[ToolProblem]:
    '''The description is longer than `max-description-length`, by default 2,048 characters.

    Some clients cut a description there without saying so, and longer text is not free: in one study, fuller
    descriptions raised task success but took more steps (arXiv 2602.14878). The samples are for a limit of 60.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order. Orders have been kept in the new store ever since the second migration."""

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order, with its items."""
    '''
    most = context.thresholds.max_description_length
    for tool in context.tools:
        dropped = sum(len(tool.docstring.lines[index]) + 1 for index in _dropped_prose(context, tool))
        if (length := len(tool.text()) - dropped) > most:
            hint = "Cut what does not help to choose or call it, or move details to the parameters."
            yield ToolProblem(
                tool, f"has a description of {length:,} characters; some clients cut it at {most:,}", hint
            )


def _dropped_prose(context: RuleContext, tool: ToolSpec) -> frozenset[int]:
    """The lines of the description that the tool's framework never sends, and that so take no room."""
    return tool.origin.dropped_lines.difference(*(range(item.start, item.end) for item in tool.docstring.entries))
