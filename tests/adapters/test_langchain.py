"""What is particular to LangChain and LangGraph: interrupts, the graph's state, and calls from sync code."""

import asyncio
import json
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId
from langchain_core.tools import tool as langchain_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import InjectedState
from langgraph.types import Command, interrupt
from support import lenient, shop
from support.drivers.langchain import REQUEST, reply_in, scripted

from schemagen import Toolset
from schemagen.adapters.langchain import adapt


def refund(amount: int):
    """Refund, if a person agrees."""
    return f"{interrupt({'refund': amount})}: {amount}"


async def refund_async(amount: int):
    """Refund, if a person agrees."""
    return refund(amount)


@pytest.mark.parametrize("is_awaited", [False, True])
@pytest.mark.parametrize("function", [refund, refund_async])
def test_an_interrupt_pauses_the_graph_and_resumes_it(function, is_awaited):
    tools = adapt(Toolset([function], require=(), errors={Exception: "FAILED"}))
    agent = create_agent(scripted(function.__name__, {"amount": 5}), tools=tools, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}

    def invoke(given):
        if is_awaited:
            return asyncio.run(agent.ainvoke(given, config))
        return agent.invoke(given, config)

    assert [pause.value for pause in invoke(REQUEST)["__interrupt__"]] == [{"refund": 5}]
    assert reply_in(invoke(Command(resume="agreed"))).text == "agreed: 5"


def test_a_tool_reads_the_state_and_returns_a_command():
    def count(
        messages: Annotated[list, InjectedState("messages")],
        state: Annotated[dict, InjectedState],
        call_id: Annotated[str, InjectedToolCallId],
        config: RunnableConfig,
        unit: Annotated[str, InjectedState("unit")] = "messages",
    ) -> Command:
        """Count the messages."""
        text = f"{len(messages)} {len(state['messages'])} {unit} {config['configurable']['shop']}"
        return Command(update={"messages": [ToolMessage(text, tool_call_id=call_id)]})

    agent = create_agent(scripted("count", {}), tools=adapt(lenient(count)))
    assert reply_in(agent.invoke(REQUEST, {"configurable": {"shop": "north"}})).text == "2 2 messages north"


def test_a_tool_works_outside_a_graph():
    (adapted,) = adapt([shop.find_orders], inject=lambda runtime: {"user": runtime.config["configurable"]["user"]})
    config = {"configurable": {"user": "ada"}}
    call = {"type": "tool_call", "id": "call_1", "name": "find_orders", "args": {"status": "open"}}
    assert json.loads(adapted.invoke(call, config).content) == {"user": "ada", "status": "OPEN"}
    assert adapted.invoke({"status": "lost"}, config).startswith("INVALID_ARGUMENTS: ")
    assert adapted.metadata == {"readOnlyHint": True, "destructiveHint": False}


def test_the_timeout_applies_to_a_sync_call():
    async def wait():
        """Wait."""
        await asyncio.sleep(60)

    (adapted,) = adapt(Toolset([wait], require=(), timeout=0.01))
    assert adapted.invoke({}).startswith("TIMEOUT: ")


def test_the_settings_of_langchains_own_tool_are_kept():
    artifact = object()

    @langchain_tool(return_direct=True, response_format="content_and_artifact")
    def draw():
        """Draw."""
        return "Drawn.", artifact

    (adapted,) = adapt(lenient(draw))
    assert adapted.return_direct
    assert adapted.invoke({"type": "tool_call", "id": "call_1", "name": "draw", "args": {}}).artifact is artifact


def test_a_trace_shows_only_the_models_arguments():
    agent = create_agent(
        scripted("find_orders", {"status": "open"}), tools=adapt([shop.find_orders], inject={"user": "ada"})
    )

    async def traced_inputs():
        events = agent.astream_events(REQUEST)
        return [event["data"]["input"] async for event in events if event["event"] == "on_tool_start"]

    assert asyncio.run(traced_inputs()) == [{"status": "open"}]
