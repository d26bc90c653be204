"""A tool of pydantic-ai behaves alike, bare and adapted, but for the text, the schemas and our guards."""

import dataclasses
from typing import Annotated

import pydantic_ai as pai
import pytest
from pydantic import AfterValidator
from support import lenient
from support.deploying import Receipt, deployer
from support.drivers import alike, lost_fields, pydantic_ai


def pydantic_run(arguments, wrap=lambda toolset: toolset):
    def observe(tool):
        toolsets = [wrap(pai.FunctionToolset([tool]))]
        output_type = [str, pai.DeferredToolRequests]
        agent = pai.Agent(pydantic_ai.scripted(tool.name, arguments), toolsets=toolsets, output_type=output_type)
        try:
            result = agent.run_sync("Go.")
        except pai.UnexpectedModelBehavior:
            return "ended"
        if result.output != "Done.":
            return "paused"
        reply = pydantic_ai.reply_in(result)
        return "refused" if reply.is_error else reply.text

    return observe


def retry_on_prod(_context, env):
    if env == "prod":
        raise pai.ModelRetry("Not there.")


@pytest.mark.parametrize(
    ("options", "arguments", "outcome", "log"),
    [
        ({}, {"env": "DEV"}, '{"env":"dev"}', ["validated DEV", "ran dev"]),
        ({}, {"env": "mars"}, "refused", ["validated mars"]),
        ({"requires_approval": True}, {}, "paused", []),
        ({"args_validator": retry_on_prod}, {}, "refused", []),
        ({"args_validator": retry_on_prod}, {"env": "PROD"}, "refused", ["validated PROD"]),
        ({"prepare": lambda *_: None}, {}, "refused", []),
        ({"max_retries": 0}, {"env": "mars"}, "ended", ["validated mars"]),
    ],
)
def test_pydantic_ai(options, arguments, outcome, log):
    seen = alike(pydantic_ai, pydantic_run(arguments), make=lambda log: pai.Tool(deployer(log), **options))
    assert seen == (outcome, log)


@pytest.mark.parametrize("arguments", [{}, {"env": "PROD"}])
def test_pydantic_ai_asks_about_the_final_values(arguments):
    observe = pydantic_run(arguments, lambda tools: tools.approval_required(lambda _, __, args: args["env"] == "prod"))
    assert alike(pydantic_ai, observe, make=lambda log: pai.Tool(deployer(log)))[0] == "paused"


def test_no_field_is_lost():
    tool = pai.Tool(deployer([]))
    ours = {"name", "description", "function_schema", "function", "takes_ctx"}
    assert lost_fields(pydantic_ai, tool, {field.name for field in dataclasses.fields(tool)} - ours) == []
    (adapted,) = pydantic_ai.adapt(lenient(tool))
    kept = vars(tool.function_schema).items()
    assert {name for name, value in kept if getattr(adapted.function_schema, name) is not value} == {
        "json_schema",
        "validator",
    }


def test_a_validator_gets_the_agents_context_and_the_function_the_runs():
    def allowed(receipt, info):
        assert receipt.env in info.context
        return receipt

    def file(context: pai.RunContext[str], receipt: Annotated[Receipt, AfterValidator(allowed)], copies: int = 2, /):
        return f"{context.deps} {receipt.env} {copies}"

    def observe(tool):
        model = pydantic_ai.scripted("file", {"receipt": {"env": "dev"}})
        agent = pai.Agent(model, tools=[tool], validation_context=["dev"])
        return pydantic_ai.reply_in(agent.run_sync("Go.", deps="ada")).text

    assert alike(pydantic_ai, observe, make=lambda _: pai.Tool(file))[0] == "ada dev 2"


def test_a_tool_that_was_made_from_a_schema():
    def make(_log):
        schema = {"type": "object", "properties": {"env": {"type": "string"}}}
        return pai.Tool.from_schema(lambda **given: given, "deploy", "Deploy.", schema)

    assert alike(pydantic_ai, pydantic_run({"env": "dev"}), make=make)[0] == '{"env":"dev"}'
