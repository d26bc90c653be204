"""A tool of pydantic-ai behaves alike, bare and adapted, but for the text, the schemas and our guards."""

import dataclasses

import pydantic_ai as pai
import pytest
from support import lenient
from support.deploying import deployer
from support.drivers import alike, lost_fields, pydantic_ai


def pydantic_run(arguments, wrap=lambda toolset: toolset):
    def observe(tool):
        toolsets = [wrap(pai.FunctionToolset([tool]))]
        output_type = [str, pai.DeferredToolRequests]
        agent = pai.Agent(pydantic_ai.scripted(tool.name, arguments), toolsets=toolsets, output_type=output_type)
        result = agent.run_sync("Go.")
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
        ({"max_retries": 0}, {"env": "mars"}, "ToolRetriesExceeded", ["validated mars"]),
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
