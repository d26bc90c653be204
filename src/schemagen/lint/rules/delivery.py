"""Whether what the author wrote reaches the model."""

from collections.abc import Iterator

from schemagen.docstrings.roles import GUIDANCE, TITLES
from schemagen.lint.hints import or_adapt
from schemagen.lint.rule import Need, RuleContext, tool_rule
from schemagen.model import EXAMPLES, ToolSpec
from schemagen.model.problems import ToolProblem


@tool_rule("warning", needs=[Need.PYTHON, Need.TEXT])
def guidance_not_sent(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''The framework that registers the tool drops this section, or a `description=` replaces it.

    Most frameworks send only the text above the first section that they recognise. Markdown headings above `Args:`
    get through all of them. Examples behind a `description=` are taken to be for programmers.

    Bad:
        mcp = FastMCP("shop")

        @mcp.tool
        def get_order(number: int):
            """Fetch one order.

            Args:
                number: As printed on the receipt.

            Use for:
                - Questions about an order whose number is known.
            """

    Good:
        mcp = FastMCP("shop")

        @mcp.tool
        def get_order(number: int):
            """Fetch one order.

            ## Use for
            - Questions about an order whose number is known.

            Args:
                number: As printed on the receipt.
            """
    '''
    for role in GUIDANCE:
        if tool.replaced_docstring is None:
            yield from _dropped_by_framework(tool, role)
        elif role != EXAMPLES and role in tool.replaced_docstring.parts and role not in tool.docstring.parts:
            message = f'has "{TITLES[role]}" guidance in its docstring, which its description= replaces'
            yield ToolProblem(tool, message, "Move it into the description= text, or drop that.", subject=role)


def _dropped_by_framework(tool: ToolSpec, role: str) -> Iterator[ToolProblem]:
    dropped = tool.origin.dropped_lines.intersection(tool.docstring.parts.get(role, ()))
    if not dropped:
        return
    title = TITLES[role]
    message = f'has "{title}" guidance that {tool.origin.framework} does not send to the model'
    hint = or_adapt(f'Write it under a "## {title}" heading, above "Args:" and any other indented section.', tool)
    yield ToolProblem(tool, message, hint, docstring_line=min(dropped), subject=role)


@tool_rule("warning", needs=[Need.PYTHON])
def options_not_sent(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """A framework registers the function, so `@tool`'s name or hints, enum meanings or field docstrings are not served.

    The framework makes the definition by itself, and knows nothing of these. `adapt` hands it the whole definition.

    Bad:
        mcp = FastMCP("shop")

        @mcp.tool
        @tool(destructive=True)
        def cancel_order(number: int): ...

    Good:
        from schemagen.adapters.fastmcp import adapt

        @tool(destructive=True)
        def cancel_order(number: int): ...

        mcp = FastMCP("shop", tools=adapt([cancel_order]))
    """
    framework = tool.origin.framework
    if tool.origin.unsent_options:
        options = ", ".join(f"{option}=" for option in tool.origin.unsent_options)
        message = f"sets {options} in @tool, which {framework} does not see"
        yield ToolProblem(tool, message, or_adapt(f"Say the same in the registration with {framework}.", tool))
    for name in tool.origin.unsent_class_docs:
        message = f'explains the values or fields of "{name}" in docstrings that {framework} does not send'
        hint = or_adapt("Put that text in the parameter's description, or in Field(description=...).", tool)
        yield ToolProblem(tool, message, hint, parameter=name)
