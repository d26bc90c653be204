"""The size of a whole set."""

from collections import Counter
from collections.abc import Iterator, Sequence

from schemagen.lint.rule import RuleContext, set_rule
from schemagen.model import ToolProblem, ToolSpec

MAX_GROUPS_JUDGED = 20
MAX_TOOLS_OF_A_PROGRAM = 17
MAX_PUBLISHED_TOOLS = 128
"""OpenAI takes no more in one request."""


@set_rule("warning", needs=[], judges_set=True)
def too_many_tools(context: RuleContext) -> Iterator[ToolProblem]:
    """The set has more than `max-tools` tools: by default 17, or 128 in an MCP server or a library of tools.

    Accuracy falls as tools are added (arXiv 2505.10570). OpenAI and Google advise about 20 at most, and OpenAI takes
    no more than 128. Tools that are added only under a condition are not counted. The samples are for a limit of 2.

    Bad:
        @tool
        def list_open_orders(): ...

        @tool
        def list_shipped_orders(): ...

        @tool
        def list_lost_orders(): ...

    Good:
        @tool
        def list_orders(status: Literal["open", "shipped", "lost"]): ...
    """
    for tools, default_limit in _groups_in(context):
        limit = context.thresholds.max_tools or default_limit
        # If all stand under a condition, it is likely one and the same.
        sent = [tool for tool in tools if not tool.origin.is_conditional] or tools
        if len(sent) > limit:
            hint = (
                "Send only those that fit the request, with Toolset.search(request), or let the provider load them on "
                "demand, with definitions(defer=...). Or merge near-duplicates, or split the set by task."
            )
            yield ToolProblem(sent[limit], f"is number {limit + 1} in a set of {len(sent):,} tools", hint)
            return


def _groups_in(context: RuleContext) -> Iterator[tuple[Sequence[ToolSpec], int]]:
    """The tools that may reach a model together, the largest group first, each with its usual limit."""
    if context.is_library:
        sizes = Counter(group for tool in context.tools for group in sorted(tool.origin.groups))
        for group, _ in sizes.most_common(MAX_GROUPS_JUDGED):
            tools = [tool for tool in context.tools if group in tool.origin.groups]
            only_share_a_file = group.startswith(tools[0].places.file)
            yield tools, MAX_PUBLISHED_TOOLS if only_share_a_file else MAX_TOOLS_OF_A_PROGRAM
    else:
        is_server = any(tool.origin.is_served_over_mcp for tool in context.tools)
        yield context.tools, MAX_PUBLISHED_TOOLS if is_server else MAX_TOOLS_OF_A_PROGRAM


@set_rule("warning", needs=[], judges_set=True)
def token_budget(context: RuleContext) -> Iterator[ToolProblem]:
    '''The set's estimated cost passes `token-budget`. There is no budget unless one is configured.

    Definitions are sent with every request. The finding stands at the most costly tool. The samples are for a
    budget of 60.

    Bad:
        @tool
        def count_orders():
            """Count the orders. This was added for the weekly report, and was later also found to be handy for
            the dashboard, which is why it is still here and why it has been kept as simple as it is."""

    Good:
        @tool
        def count_orders():
            """Count the open orders."""
    '''
    budget = context.thresholds.token_budget
    if budget is None:
        return
    from schemagen.providers import get_provider, tool_costs  # A cached check needs the rules' names, and no provider.

    for provider in context.providers or ["openai"]:
        costs = tool_costs(context.tools, get_provider(provider))
        if sum(costs) > budget:
            largest = context.tools[costs.index(max(costs))]
            message = f"is the largest in a set of about {sum(costs):,} {provider} tokens; the budget is {budget:,}"
            hint = "Shorten the largest tools (see `schemagen list`), or raise token-budget."
            yield ToolProblem(largest, message, hint, subject=provider)
