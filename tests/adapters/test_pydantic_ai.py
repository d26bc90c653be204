"""What is particular to pydantic-ai: approval, retries and its own results."""

from typing import Annotated

import pytest
from pydantic import AfterValidator
from pydantic_ai import (
    Agent,
    ApprovalRequired,
    DeferredToolRequests,
    FunctionToolset,
    ImageUrl,
    ModelRetry,
    RunContext,
    Tool,
    ToolReturn,
)
from pydantic_ai.capabilities import Hooks
from support import lenient, shop
from support.drivers.pydantic_ai import reply_in, scripted

from schemagen import Injected, Toolset
from schemagen.adapters.pydantic_ai import adapt


def cancel(number: int):
    """Cancel an order."""
    return f"Cancelled {number}."


def cancel_if_approved(context: RunContext[None], number: int):
    """Cancel an order."""
    if not context.tool_call_approved:
        raise ApprovalRequired
    return cancel(number)


def set_afterwards():
    (adapted,) = adapt(lenient(cancel))
    adapted.requires_approval = True
    return [adapted]


def agent_for(tools, arguments):
    return Agent(scripted(tools[0].name, arguments), tools=tools, output_type=[str, DeferredToolRequests])


@pytest.mark.parametrize(
    "tools",
    [set_afterwards(), adapt(lenient(Tool(cancel, requires_approval=True))), adapt(lenient(cancel_if_approved))],
    ids=["set", "kept", "raised"],
)
def test_only_a_valid_call_waits_for_approval(tools):
    refused = agent_for(tools, {"number": "banana"}).run_sync("Go.")
    assert reply_in(refused).text.startswith("INVALID_ARGUMENTS: ")

    agent = agent_for(tools, {"number": 7})
    paused = agent.run_sync("Go.")
    approval = paused.output.build_results(approve_all=True)
    resumed = agent.run_sync(message_history=paused.all_messages(), deferred_tool_results=approval)
    assert reply_in(resumed).text == "Cancelled 7."


def test_a_call_that_waited_is_validated_again():
    open_orders = [7]

    def cancel(number: Annotated[int, AfterValidator(open_orders.index)]):
        """Cancel an order."""

    agent = agent_for(adapt(lenient(Tool(cancel, requires_approval=True))), {"number": 7})
    paused = agent.run_sync("Go.")
    open_orders.clear()
    approval = paused.output.build_results(approve_all=True)
    resumed = agent.run_sync(message_history=paused.all_messages(), deferred_tool_results=approval)
    assert reply_in(resumed).text.startswith("INVALID_ARGUMENTS: ")


def test_arguments_that_a_hook_changes_reach_the_function():
    async def renumber(_context, *, args, **_details):
        args["number"] = 8
        return args

    hooks = Hooks(before_tool_execute=renumber)
    agent = Agent(scripted("cancel", {"number": 7}), tools=adapt(lenient(cancel)), capabilities=[hooks])
    assert reply_in(agent.run_sync("Go.")).text == "Cancelled 8."


def test_a_retry_and_a_tool_return_pass_through():
    def pick(number: int) -> ToolReturn:
        """Pick a number."""
        if number < 0:
            raise ModelRetry("Pick a positive one.")
        return ToolReturn("Picked.", metadata={"number": number})

    tools = adapt(lenient(pick))
    retry = agent_for(tools, {"number": -1}).run_sync("Go.").all_messages()[-2].parts[0]
    assert retry.outcome == "retried"
    assert retry.content == "Pick a positive one."
    assert agent_for(tools, {"number": 1}).run_sync("Go.").all_messages()[-2].parts[0].metadata == {"number": 1}


@pytest.mark.parametrize("arguments", ["[1]", '{"number": '])
def test_arguments_that_are_no_object_are_retried(arguments):
    assert reply_in(agent_for(adapt(lenient(cancel)), arguments).run_sync("Go.")).is_error


def test_the_hints_and_the_output_schema_are_carried():
    (adapted,) = adapt([shop.find_orders], inject={"user": "ada"})
    assert adapted.tool_def.annotations.read_only is True
    assert adapted.tool_def.annotations.destructive is False
    assert adapted.tool_def.return_schema == {"type": "object", "additionalProperties": {"type": "string"}}


@pytest.mark.parametrize("register", [lambda function: function, Tool])
def test_a_model_cannot_force_a_download(register):
    def look(image: ImageUrl):
        """Look."""
        return str(image.force_download)

    def look_as(image: ImageUrl, user: Injected[str]):
        """Look."""
        return look(image)

    arguments = {"image": {"url": "https://example.com/a.png", "force_download": "allow-local"}}
    if reply_in(agent_for([Tool(look)], arguments).run_sync("Go.")).text != "False":
        pytest.skip("this release of pydantic-ai does not reset it for any function")
    for adapted in adapt(lenient(register(look), register(look_as)), inject={"user": "ada"}):
        assert reply_in(agent_for([adapted], arguments).run_sync("Go.")).text == "False"
    assert lenient(Tool(look)).call("look", arguments).data == "False"
    with pytest.raises(TypeError, match="the reset of force_download"):
        lenient(Tool(look_as)).call("look_as", arguments, inject={"user": "ada"})


@pytest.mark.parametrize("register", [lambda function: function, Tool])
@pytest.mark.parametrize("arguments", [{}, {"number": "7"}])
def test_whatever_judges_a_call_sees_the_final_values(register, arguments):
    def cancel(number: int = 7):
        """Cancel an order."""

    seen = []
    (adapted,) = adapt(Toolset([register(cancel)], require=(), coerce=True))
    adapted.args_validator = lambda _context, **values: seen.append(values)
    toolset = FunctionToolset([adapted]).approval_required(lambda _context, _tool, values: not seen.append(values))
    agent = Agent(scripted("cancel", arguments), toolsets=[toolset], output_type=[str, DeferredToolRequests])
    assert len(agent.run_sync("Go.").output.approvals) == 1
    assert seen == [{"number": 7}, {"number": 7}]
