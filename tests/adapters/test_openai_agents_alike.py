"""A tool of OpenAI Agents behaves alike, bare and adapted, but for the text, the schemas and our guards."""

import asyncio
import dataclasses
import json

import agents
import pytest
from support import lenient
from support.deploying import Receipt, deployer
from support.drivers import alike, lost_fields, openai_agents


def openai_run(arguments):
    async def observe(tool):
        agent = agents.Agent("shop", model=openai_agents.scripted(tool.name, arguments), tools=[tool])
        result = await agents.Runner.run(agent, "Go.")
        return "paused" if result.interruptions else openai_agents.reply_to(agent.model).text

    return observe


def is_prod(_context, arguments, _call_id):
    return arguments.get("env") == "prod"


@agents.tool_input_guardrail
def not_prod(data):
    is_refused = json.loads(data.context.tool_arguments)["env"] == "prod"
    output = agents.ToolGuardrailFunctionOutput
    return output.reject_content("Not there.") if is_refused else output.allow()


@agents.tool_output_guardrail
def no_vault(data):
    output = agents.ToolGuardrailFunctionOutput
    return output.reject_content("Withheld.") if data.output["env"] == "vault" else output.allow()


@pytest.mark.parametrize(
    ("options", "arguments", "outcome", "log"),
    [
        ({"needs_approval": True}, {"env": "dev"}, "paused", []),
        ({"needs_approval": is_prod}, {}, "paused", []),
        ({"needs_approval": is_prod}, {"env": "dev"}, "{'env': 'dev'}", ["ran dev"]),
        ({"tool_input_guardrails": [not_prod]}, {"env": "prod"}, "Not there.", []),
        ({"tool_output_guardrails": [no_vault]}, {"env": "vault"}, "Withheld.", ["ran vault"]),
        ({"failure_error_function": None}, {"env": "down"}, "UserError", ["ran down"]),
        ({"failure_error_function": None}, {"env": 5}, "ModelBehaviorError", []),
        ({"failure_error_function": lambda _, error: f"Oh: {error}"}, {"env": "down"}, "Oh: no route", ["ran down"]),
        ({"output_type": Receipt}, {"env": "dev"}, '{"env":"dev"}', ["ran dev"]),
        ({"is_enabled": False}, {"env": "dev"}, "ModelBehaviorError", []),
    ],
)
def test_openai_agents(options, arguments, outcome, log):
    def make(log):
        return agents.function_tool(deployer(log, validates=False), **options)

    assert alike(openai_agents, openai_run(arguments), make=make) == (outcome, log)


def test_openai_agents_runs_a_validator_once():
    seen = alike(openai_agents, openai_run({"env": "DEV"}), make=lambda log: agents.function_tool(deployer(log)))
    assert seen == ("{'env': 'dev'}", ["validated DEV", "ran dev"])


def test_no_field_is_lost():
    tool = agents.function_tool(deployer([]))
    ours = {"name", "description", "params_json_schema", "strict_json_schema", "on_invoke_tool"}
    # These three are wrapped, and the SDK checks the others when it copies a tool. The cases above cover them.
    wrapped = {"needs_approval", "tool_input_guardrails", "tool_output_guardrails"}
    checked = {"timeout_seconds": 5.0, "timeout_behavior": "raise_exception", "timeout_error_function": print}
    checked |= {"allowed_callers": ["direct"], "output_json_schema": None}
    names = {field.name for field in dataclasses.fields(tool)} - ours - wrapped - checked.keys()
    assert lost_fields(openai_agents, tool, names) == []

    async def wait():
        """Wait."""

    (adapted,) = openai_agents.adapt(lenient(dataclasses.replace(agents.function_tool(wait), **checked)))
    assert {name: getattr(adapted, name) for name in checked} == checked


def test_the_sdks_timeout_and_context():
    async def wait(context: agents.RunContextWrapper[None], stock: dict[str, int], seconds: float):
        await asyncio.sleep(seconds)
        return f"{context.usage.requests} {stock}"

    def make(_log):
        return agents.function_tool(wait, strict_mode=False, timeout=1, timeout_error_function=lambda *_: "Too slow.")

    assert alike(openai_agents, openai_run({"stock": {"pen": 2}, "seconds": 0}), make=make)[0].endswith(" {'pen': 2}")
    assert alike(openai_agents, openai_run({"stock": {}, "seconds": 60}), make=make)[0] == "Too slow."
