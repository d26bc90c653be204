"""A tool of Strands behaves alike, bare and adapted, but for the text, the schemas and our guards."""

import inspect

import pytest
import strands as strands_sdk
from strands.hooks import AfterToolCallEvent
from support import lenient
from support.deploying import Receipt, deployer
from support.drivers import alike, lost_fields, strands


def strands_run(arguments):
    async def observe(tool):
        agent = strands_sdk.Agent(
            model=strands.scripted(tool.tool_name, arguments), tools=[tool], callback_handler=None
        )
        errors = []
        agent.hooks.add_callback(AfterToolCallEvent, lambda event: errors.append(type(event.exception).__name__))
        events = [event async for event in agent.stream_async("Go.")]
        streamed = [event["tool_stream_event"]["data"] for event in events if "tool_stream_event" in event]
        reply = agent.model.reply
        return (errors[0] if reply.is_error else reply.text), [str(item)[:20] for item in streamed]

    return observe


@pytest.mark.parametrize(
    ("arguments", "outcome", "log"),
    [({"env": "dev"}, '{"env": "dev"}', ["ran dev"]), ({"env": "down"}, "ConnectionError", ["ran down"])],
)
def test_strands(arguments, outcome, log):
    seen = alike(strands, strands_run(arguments), make=lambda log: strands_sdk.tool(deployer(log, validates=False)))
    assert seen == ((outcome, []), log)


@pytest.mark.skipif("typed_input" not in inspect.signature(strands_sdk.tool).parameters, reason="a later option")
@pytest.mark.parametrize("typed_input", [False, True])
def test_strands_gives_a_model_in_the_form_that_its_author_chose(typed_input):
    def file(receipt: Receipt):
        return type(receipt).__name__

    observe = strands_run({"receipt": {"env": "dev"}})
    seen = alike(strands, observe, make=lambda _: strands_sdk.tool(file, typed_input=typed_input))
    assert seen[0] == ("Receipt" if typed_input else "dict", [])


@pytest.mark.parametrize(
    ("last", "outcome"), [("Done.", "Done."), ({"status": "error", "content": [{"text": "No."}]}, "NoneType")]
)
def test_a_strands_generator_streams_and_ends_with_its_result(last, outcome):
    async def work():
        yield "Begun."
        yield last

    seen = alike(strands, strands_run({}), make=lambda _: strands_sdk.tool(work))
    assert seen[0] == (outcome, ["Begun.", str(last)[:20]])


def test_no_field_is_lost():
    tool = strands_sdk.tool(deployer([]))
    tool.tool_spec["outputSchema"] = {"json": {"type": "object"}}
    ours = {"_tool_name", "_tool_spec", "_tool_func", "_is_dynamic"}
    assert lost_fields(strands, tool, {name for name in vars(tool) if not name.startswith("__")} - ours) == []
    tool.mark_dynamic()
    (adapted,) = strands.adapt(lenient(tool))
    assert (adapted.is_dynamic, adapted.tool_spec["outputSchema"]) == (True, {"json": {"type": "object"}})


def test_a_method_gets_its_context():
    class Shop:
        @strands_sdk.tool(context="where")
        def name(self, prefix: str, where: strands_sdk.ToolContext):
            return prefix + where.tool_use["toolUseId"]

    assert alike(strands, strands_run({"prefix": "#"}), make=lambda _: Shop().name)[0] == ("#call_1", [])
