"""What would make a definition wrong, or make a provider refuse it."""

import re
from collections.abc import Iterator

from schemagen.lint.rule import RuleContext, error
from schemagen.model import Severity, ToolSpec
from schemagen.model.problems import ToolProblem
from schemagen.paths import shown_path
from schemagen.providers import limit_problems
from schemagen.text import did_you_mean

_ACCEPTED_SOMEWHERE = re.compile(r"[A-Za-z0-9_.-]{1,128}|[A-Za-z_][A-Za-z0-9_.:-]{0,63}")


def _unless_lenient(tool: ToolSpec) -> Severity:
    return "error" if tool.require else "warning"


@error
def missing_annotation(context: RuleContext) -> Iterator[ToolProblem]:
    """A parameter has no type.

    The model would be told that any value will do, and the function would get whatever it sent.

    Bad:
        @tool
        def get_order(number): ...

    Good:
        @tool
        def get_order(number: int): ...
    """
    for tool in context.tools:
        for parameter in tool.parameters:
            if not parameter.annotated:
                hint = f'Annotate it, as in "{parameter.name}: str", or as Injected[...] if the program supplies it.'
                if parameter.name in ("self", "cls"):
                    hint = "Pass the method of an instance, or use Toolset.collect(instance)."
                yield ToolProblem(tool, f'has no type for its parameter "{parameter.name}"', hint, parameter.name)


@error
def unsupported_type(context: RuleContext) -> Iterator[ToolProblem]:
    """A parameter's type has no JSON form, or passes a limit of size or nesting.

    A model can only send JSON. A connection, a callback or an instance of a plain class must come from the program.

    Bad:
        class Database: ...

        @tool
        def get_order(number: int, db: Database): ...

    Good:
        class Database: ...

        @tool
        def get_order(number: int, db: Injected[Database]): ...
    """
    hint = (
        "Use a JSON type, an enum, a dataclass, a TypedDict or a pydantic model; "
        "or write Injected[...] if the program supplies the value."
    )
    for tool in context.tools:
        for parameter in tool.parameters:
            if parameter.unsupported:
                message = f'has a parameter "{parameter.name}" that {parameter.unsupported}'
                yield ToolProblem(tool, message, hint, parameter.name)


@error
def invalid_example(context: RuleContext) -> Iterator[ToolProblem]:
    '''An example's arguments do not fit the tool.

    Models copy examples, so a wrong one teaches the wrong call, and Anthropic refuses a request that holds one. With
    `require=()` this is a warning, and the example stays in the description as prose.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Examples:
                get_order(numbr=1042)
            """

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Examples:
                get_order(number=1042)
            """
    '''
    for tool in context.tools:
        is_whole = not tool.unresolved and not any(item.type_unread or item.unsupported for item in tool.parameters)
        for line, reason in tool.wrong_examples if is_whole else ():
            message = f"has an example that does not fit: {reason}"
            hint = "Correct the example, or the signature if the example is right."
            yield ToolProblem(tool, message, hint, None, line, severity=_unless_lenient(tool))


@error
def unknown_param(context: RuleContext) -> Iterator[ToolProblem]:
    '''The docstring describes a parameter that the function lacks.

    It was usually renamed or removed, and the model is being told about something that it cannot send. With
    `require=()` this is a warning, and the entry stays in the description as prose.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Args:
                order_id: As printed on the receipt.
            """

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Args:
                number: As printed on the receipt.
            """
    '''
    for tool in context.tools:
        for entry in tool.unknown_entries:
            hint = "Rename or remove the entry." + did_you_mean(entry.name, (item.name for item in tool.parameters))
            message = f'describes a parameter "{entry.name}" that it does not have'
            yield ToolProblem(tool, message, hint, None, entry.start, entry.name, severity=_unless_lenient(tool))


@error
def invalid_name(context: RuleContext) -> Iterator[ToolProblem]:
    """No provider that has a rule for names takes this one.

    Up to 64 ASCII letters, digits and underscores, not starting with a digit, suit every provider.

    Bad:
        @tool(name="get order")
        def get_order(): ...

    Good:
        @tool(name="get_order")
        def get_order(): ...
    """
    for tool in context.tools:
        if not _ACCEPTED_SOMEWHERE.fullmatch(tool.name):
            hint = 'Name it with up to 64 ASCII letters, digits and underscores, as in @tool(name="get_order").'
            yield ToolProblem(tool, "is not a name that providers take", hint)


@error
def duplicate_name(context: RuleContext) -> Iterator[ToolProblem]:
    """Two tools of one set have the same name.

    A call names its tool and nothing else, so one of the two could never be reached.

    Bad:
        @tool(name="find_orders")
        def find_by_customer(): ...

        @tool(name="find_orders")
        def find_by_date(): ...

    Good:
        @tool
        def find_orders_by_customer(): ...

        @tool
        def find_orders_by_date(): ...
    """
    by_name: dict[str, list[ToolSpec]] = {}
    for tool in context.tools:
        namesakes = by_name.setdefault(tool.name, [])
        if first := next((other for other in namesakes if context.are_sent_together(other, tool)), None):
            places = first.places
            message = f"is also the name of the tool at {shown_path(places.file)}:{places.definition.line}"
            yield ToolProblem(tool, message, "Rename one of them, or give it another name with @tool(name=...).")
        else:
            namesakes.append(tool)


@error
def provider_limit(context: RuleContext) -> Iterator[ToolProblem]:
    """A tool, or the set, cannot be expressed for a provider chosen with `--provider`.

    The provider would refuse the request. The limits are on recursion, names, nesting, enum sizes, the number of
    tools and Anthropic's strict budgets. The samples are for `--provider anthropic-strict`.

    Bad:
        class Comment(BaseModel):
            replies: list["Comment"]

        @tool
        def post_thread(root: Comment): ...

    Good:
        class Comment(BaseModel):
            parent_id: int

        @tool
        def post_thread(comments: list[Comment]): ...
    """
    for provider in context.providers:
        yield from limit_problems(context.tools, provider)
