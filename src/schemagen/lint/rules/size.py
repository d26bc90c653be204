"""The size of a whole set."""

from collections.abc import Iterator

from schemagen.lint.rule import RuleContext, set_warning
from schemagen.model.problems import ToolProblem
from schemagen.providers import get_provider, tool_costs


@set_warning
def too_many_tools(context: RuleContext) -> Iterator[ToolProblem]:
    """The set has more than `max-tools` tools, by default 17.

    Accuracy falls as tools are added (arXiv 2505.10570), and OpenAI and Google advise about 20 at most. The finding
    stands at the first tool past the limit. The samples are for a limit of 2.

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
    most = context.thresholds.max_tools
    if len(context.tools) > most:
        message = f"is number {most + 1} in a set of {len(context.tools):,} tools"
        yield ToolProblem(context.tools[most], message, "Merge near-duplicates, or split the set by task.")


@set_warning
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
    for provider in (context.providers or ["openai"]) if budget is not None else ():
        costs = tool_costs(context.tools, get_provider(provider))
        if budget is not None and sum(costs) > budget:
            message = f"is the largest in a set of about {sum(costs):,} {provider} tokens; the budget is {budget:,}"
            hint = "Shorten the largest tools (see `schemagen list`), or raise token-budget."
            yield ToolProblem(context.tools[costs.index(max(costs))], message, hint, subject=provider)
