"""A tool of Google ADK behaves alike, bare and adapted, but for the text, the schemas and our guards."""

import inspect

import pytest
from google.adk.agents import Agent as AdkAgent
from google.adk.events import Event, EventActions
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool, LongRunningFunctionTool
from support import lenient
from support.deploying import deployer
from support.drivers import alike, google_adk, lost_fields


def adk_run(arguments):
    async def observe(tool):
        model = google_adk.scripted(tool.name, arguments)
        events = await InMemoryRunner(AdkAgent(name="shop", model=model, tools=[tool])).run_debug("Go.", quiet=True)
        if any(call.name == "adk_request_confirmation" for event in events for call in event.get_function_calls()):
            return "paused"
        changes = [event.actions.state_delta for event in events if event.actions.state_delta]
        return model.reply and model.reply.text, changes

    return observe


class Audited(FunctionTool):
    async def run_async(self, *, args, tool_context):
        if args["env"] == "vault":
            return {"error": "Not there."}
        return await super().run_async(args=args, tool_context=tool_context)


def start():
    """Start something."""


async def counting():
    yield Event(actions=EventActions(state_delta={"count": 1}))
    yield {"count": 1}


def counting_in_step():
    yield Event(actions=EventActions(state_delta={"count": 1}))
    yield {"count": 1}


@pytest.mark.parametrize(
    ("make", "arguments", "outcome", "log"),
    [
        (FunctionTool, {}, ('{"env": "prod"}', []), ["ran prod"]),
        (lambda run: FunctionTool(run, require_confirmation=True), {}, "paused", []),
        (lambda run: FunctionTool(run, require_confirmation=lambda env: env == "prod"), {"env": "prod"}, "paused", []),
        (Audited, {"env": "vault"}, ("Not there.", []), []),
        (Audited, {"env": "dev"}, ('{"env": "dev"}', []), ["ran dev"]),
        (lambda _: LongRunningFunctionTool(start), {}, (None, []), []),
        (lambda _: FunctionTool(counting), {}, ('{"count": 1}', [{"count": 1}]), []),
        (lambda _: FunctionTool(counting_in_step), {}, ('{"count": 1}', [{"count": 1}]), []),
    ],
)
def test_google_adk(make, arguments, outcome, log):
    assert alike(google_adk, adk_run(arguments), make=lambda log: make(deployer(log, validates=False))) == (
        outcome,
        log,
    )


def test_no_field_is_lost():
    tool = FunctionTool(deployer([]))
    tool.custom_metadata = {"team": "ops"}
    read = {"name", "description", "func", "custom_metadata", "_ignore_params"}
    declared = {name for cls in FunctionTool.__mro__ for name in inspect.get_annotations(cls)}
    assert lost_fields(google_adk, tool, (declared | vars(tool).keys()) - read) == []
    assert google_adk.adapt(lenient(tool))[0].custom_metadata == {"team": "ops"}
