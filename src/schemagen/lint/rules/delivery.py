"""Whether what the author wrote reaches the model."""

from collections.abc import Iterator

from schemagen.lint.rule import RuleContext, warning
from schemagen.model import DO_NOT_USE, EXAMPLES, USE_FOR
from schemagen.model.problems import ToolProblem

_TITLES = {USE_FOR: "Use for", DO_NOT_USE: "Do not use", EXAMPLES: "Examples"}


@warning
def guidance_not_sent(context: RuleContext) -> Iterator[ToolProblem]:
    '''The framework that registers the tool drops this section, or a `description=` replaces it.

    Most frameworks send only the text above the first section that they recognise. A check that passes while the
    model never sees the guidance is worthless. Markdown headings above `Args:` get through all of them.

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
    for tool in context.tools:
        facts = tool.origin
        for role, title in _TITLES.items():
            if tool.replaced_docstring:
                if role in tool.replaced_docstring.parts and role not in tool.docstring.parts:
                    message = f'has "{title}" guidance in its docstring, which its description= replaces'
                    yield ToolProblem(tool, message, "Move it into the description= text, or drop that.", subject=role)
            elif dropped := [line for line in tool.docstring.parts.get(role, ()) if line in facts.dropped_lines]:
                message = f'has "{title}" guidance that {facts.framework} does not send to the model'
                hint = f'Write it under a "## {title}" heading, above "Args:" and any other indented section.'
                yield ToolProblem(tool, message, hint, None, dropped[0], role)
