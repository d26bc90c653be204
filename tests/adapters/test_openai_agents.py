"""What is particular to the OpenAI Agents SDK: strict schemas and approval."""

import asyncio
import dataclasses
import enum
import json
from typing import Annotated

import pytest
from agents import (
    Agent,
    RunHooks,
    Runner,
    ToolGuardrailFunctionOutput,
    function_tool,
    tool_input_guardrail,
    tool_namespace,
)
from pydantic import AfterValidator
from support import lenient, shop
from support.drivers import call, openai_agents
from support.drivers.openai_agents import reply_to, scripted

from schemagen import tool
from schemagen.adapters.openai_agents import adapt


def cancel(number: int):
    """Cancel an order."""
    return f"Cancelled {number}."


def with_approval(function, setting):
    (adapted,) = adapt(lenient(function))
    adapted.needs_approval = setting
    return adapted


def run(adapted, arguments, **options):
    agent = Agent("shop", model=scripted(adapted.name, arguments), tools=[adapted])
    return agent, asyncio.run(Runner.run(agent, "Go.", **options))


@pytest.mark.parametrize(
    "adapted",
    [
        with_approval(cancel, True),
        with_approval(cancel, lambda _context, arguments, _call_id: arguments["number"] > 0),
        dataclasses.replace(adapt(lenient(cancel))[0], needs_approval=True),
        *adapt(lenient(function_tool(cancel, needs_approval=True))),
    ],
    ids=["set", "function", "replaced", "kept"],
)
def test_only_a_valid_call_waits_for_approval(adapted):
    agent, refused = run(adapted, {"number": "banana"})
    assert refused.interruptions == []
    assert reply_to(agent.model).text.startswith("INVALID_ARGUMENTS: ")

    agent, paused = run(adapted, {"number": 7})
    state = paused.to_state()
    state.approve(*paused.interruptions)
    asyncio.run(Runner.run(agent, state))
    assert reply_to(agent.model).text == "Cancelled 7."


def test_a_call_that_turns_valid_does_not_run_unapproved():
    files = set()

    def existing(path):
        if path not in files:
            raise ValueError("no such file")
        return path

    def remove(path: Annotated[str, AfterValidator(existing)]):
        """Remove a file."""
        return "Removed."

    class CreateFile(RunHooks):
        async def on_tool_start(self, *_details):
            files.add("notes")

    agent, _ = run(with_approval(remove, True), {"path": "notes"}, hooks=CreateFile())
    assert files == {"notes"}
    assert "no such file" in reply_to(agent.model).text


def test_definitions_and_calls_are_strict_alike():
    def restock(stock: dict[str, int], limit: int = 5):
        """Restock."""
        return [stock, limit]

    tools = lenient(restock)
    transcript = call(openai_agents, tools, "restock", {"stock": [{"key": "pen", "value": 2}], "limit": None})
    assert transcript.definitions["restock"].schema == tools.definitions("openai-responses-strict")[0]["parameters"]
    assert transcript.reply.text == '[{"pen": 2}, 5]'


def test_a_tool_may_opt_out_of_strict_mode():
    @tool(strict=False)
    def restock(stock: dict[str, int]):
        """Restock."""

    assert [each.strict_json_schema for each in adapt(lenient(restock, cancel))] == [False, True]


def test_the_hints_are_carried():
    (adapted,) = adapt([shop.find_orders], inject={"user": "ada"})
    assert adapted.mcp_annotations.read_only_hint is True


class Env(enum.Enum):
    PROD = "prod"
    DEV = "dev"


def deploy(env: Annotated[str, AfterValidator(str.lower)] = "prod", labels: dict[str, int] | None = None):
    """Deploy."""
    return "Deployed."


@pytest.mark.parametrize("arguments", [{}, {"env": None, "labels": None}, {"env": "PROD"}])
def test_an_approval_function_sees_the_final_values(arguments):
    seen = []
    adapted = with_approval(deploy, lambda _context, values, _id: seen.append(values) or values["env"] == "prod")
    assert len(run(adapted, arguments)[1].interruptions) == 1
    assert seen == [{"env": "prod", "labels": None}]


@pytest.mark.parametrize(
    "is_prod", [lambda env: env == "prod", lambda env: env is Env.PROD, lambda env: env.name == "PROD"]
)
def test_an_approval_function_may_expect_json_or_the_declared_type(is_prod):
    def deploy(env: Env):
        """Deploy."""

    adapted = with_approval(deploy, lambda _context, values, _id: is_prod(values["env"]))
    assert [len(run(adapted, {"env": env})[1].interruptions) for env in ("prod", "dev")] == [1, 0]


def test_a_guardrail_sees_the_final_values_and_a_refusal_stays_in_its_run():
    seen = []

    @tool_input_guardrail
    def watch(data):
        seen.append(json.loads(data.context.tool_arguments))
        is_refused = seen[-1]["env"] == 5
        return ToolGuardrailFunctionOutput.reject_content("No.") if is_refused else ToolGuardrailFunctionOutput.allow()

    adapted = with_approval(deploy, lambda *_: False)
    adapted.tool_input_guardrails = [watch]
    first, _ = run(adapted, {"env": 5})
    second, _ = run(adapted, {"env": None, "labels": [{"key": "a", "value": 1}]})
    assert (reply_to(first.model).text, reply_to(second.model).text) == ("No.", "Deployed.")
    assert seen == [{"env": 5}, {"env": "prod", "labels": {"a": 1}}]


def test_a_namespace_and_a_plain_schema_are_kept():
    (own,) = tool_namespace(name="shop", description="Orders.", tools=[function_tool(cancel, strict_mode=False)])
    (adapted,) = adapt(lenient(own))
    assert (adapted.qualified_name, adapted.strict_json_schema) == ("shop.cancel", False)
