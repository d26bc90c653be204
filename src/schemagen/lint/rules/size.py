"""The size of a whole set."""

from collections import Counter
from collections.abc import Iterator, Sequence

from schemagen.lint.hints import excerpt
from schemagen.lint.lexicon import first_verb
from schemagen.lint.rule import RuleContext, set_rule
from schemagen.model import ToolSpec
from schemagen.model.problems import ToolProblem

MIN_TOOLS_TO_MERGE = 3


@set_rule("warning", needs=[], judges_set=True)
def too_many_tools(context: RuleContext) -> Iterator[ToolProblem]:
    """The set has more than `max-tools` tools, by default 17.

    Accuracy falls as tools are added (arXiv 2505.10570), and OpenAI and Google advise about 20 at most. The finding
    stands at the first tool past the limit. Tools that are added to the others only under a condition are not counted.
    The samples are for a limit of 2.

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
    limit = context.thresholds.max_tools
    tools = _always_sent(_most_sent_together(context))
    if len(tools) > limit:
        hint = (
            f"{_what_to_merge(tools)} Or send fewer at a time: a group that the user switches on, those that fit the "
            "request, with Toolset.search(request), or those that the provider loads, with definitions(defer=...)."
        )
        yield ToolProblem(tools[limit], f"is number {limit + 1} in a set of {len(tools):,} tools", hint)


def _what_to_merge(tools: Sequence[ToolSpec]) -> str:
    """Advice that names the largest family of tools with one verb and the same parameters, if there is one."""
    families: dict[tuple[str, ...], list[str]] = {}
    for tool in tools:
        if verb := first_verb(tool.name):
            families.setdefault((verb, *(parameter.key for parameter in tool.parameters)), []).append(tool.name)
    largest = max(families.values(), key=len, default=[])
    if len(largest) < MIN_TOOLS_TO_MERGE:
        return "Merge near-duplicates."
    names = excerpt(", ".join(largest))
    return f"{len(largest):,} tools have one verb and the same parameters, and could be one: {names}."


def _always_sent(tools: Sequence[ToolSpec]) -> Sequence[ToolSpec]:
    """The tools less those that a user switches on. If all stand under a condition, it is likely one and the same."""
    return [tool for tool in tools if not tool.origin.is_conditional] or tools


def _most_sent_together(context: RuleContext) -> Sequence[ToolSpec]:
    """The whole set or, in a library of tools from which programs pick, its largest group."""
    if not context.is_library:
        return context.tools
    sizes = Counter(group for tool in context.tools for group in sorted(tool.origin.groups))
    largest = {group for group, _ in sizes.most_common(1)}
    return [tool for tool in context.tools if largest & tool.origin.groups]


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
