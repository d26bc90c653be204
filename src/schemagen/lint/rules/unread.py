"""What the checker itself could not do, or was told to do for nothing."""

from collections.abc import Iterator

from schemagen._util.text import shown_path
from schemagen.lint.rule import RuleContext, set_rule
from schemagen.model import FileProblem, Problem, ToolProblem, ToolSpec, Unresolved


def gaps_by_parameter(tool: ToolSpec, *, with_output: bool) -> list[tuple[str | None, Unresolved]]:
    """All that is unresolved in a tool, each with the name of the parameter that it belongs to, if any."""
    own = tool.unresolved + tool.output.unresolved + tool.origin.unread_hints if with_output else tool.unresolved
    in_parameters = [(parameter.name, gap) for parameter in tool.parameters for gap in parameter.unresolved]
    return [*((None, gap) for gap in own), *in_parameters]


def gap_problem(tool: ToolSpec, parameter: str | None, gap: Unresolved) -> ToolProblem:
    """The problem of a tool that has an unresolved piece."""
    part = f'its parameter "{parameter}"' if parameter else "its definition"
    hint = "Use --import, or write it with literals, constants and the project's own types."
    if tool.text_unread and not parameter:
        hint = f"Its text has not been checked. {hint}"
    if parameter:
        hint += " If the program supplies it, write Injected[...]."
    message = f"could not be read whole, in {part}: {gap.reason}"
    if gap.file != tool.places.file:
        message += f" (at {shown_path(gap.file)}:{gap.span.line})"
    return ToolProblem(tool, message, gap.remedy or hint, parameter=parameter, cause=gap)


def unfollowed_problem(gap: Unresolved) -> FileProblem:
    """The problem of a registration whose function could not be found."""
    hint = (
        "Register the function by its name. Or name your own decorator or base class in [tool.schemagen], "
        'as in decorators = ["app.action"] or base-classes = ["app.Tool.apply"].'
    )
    return FileProblem(gap, hint)


@set_rule("warning", needs=[])
def unresolved(context: RuleContext) -> Iterator[Problem]:
    """Something could not be read without importing.

    Only that piece is skipped. Each cause is reported once, at the first tool that it affects, with the names of the
    others. `describe("a")` and `describe("b")` are one cause, and so are all the names from one package that is not
    installed. `--import` reads it by running the module. For a type that a framework supplies, add its name to
    `injected-types`; for a decorator of your own, to `decorators`.

    Bad:
        @tool
        def get_forecast(days: int = int(os.environ["DAYS"])): ...

    Good:
        DAYS = 3

        @tool
        def get_forecast(days: int = DAYS): ...
    """
    for tool in context.tools:
        for parameter, gap in gaps_by_parameter(tool, with_output="mcp" in context.providers):
            yield gap_problem(tool, parameter, gap)
    yield from map(unfollowed_problem, context.unfollowed)


@set_rule("warning", needs=[])
def unread_tool(context: RuleContext) -> Iterator[Problem]:
    """Something looks like a tool and could not be read.

    No other rule has judged it, so a clean check says nothing of it. Whatever makes the tool, `--server` or a JSON
    export shows it as the model gets it.

    Bad:
        from mcp.types import Tool

        TOOLS = [Tool(**entry) for entry in load_catalogue()]

    Good:
        from mcp.types import Tool

        TOOLS = [Tool(name="count_orders", description="Count the open orders.", inputSchema={"type": "object"})]
    """
    for unread in context.unread_tools:
        yield FileProblem(unread, "Check what it really defines: with --import, with --server, or as a JSON file.")


@set_rule("warning", needs=[])
def unused_ignore(context: RuleContext) -> Iterator[Problem]:
    """An ignore comment does nothing.

    Left in place, it would hide the next real finding. A comment counts on the `def` line, a decorator's line or a
    parameter's line.

    Bad:
        @tool
        def get_order(number: int): ...  # schemagen: ignore[vague-name]

    Good:
        @tool
        def order(number: int): ...  # schemagen: ignore[vague-name]
    """
    for comment in context.idle_ignores:
        yield FileProblem(comment, "Remove it, or correct it.")
