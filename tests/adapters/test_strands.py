"""What is particular to Strands: interrupts, the invocation state and its own results."""

import pytest
from strands import Agent, ToolContext
from support import lenient, shop
from support.drivers import call, strands
from support.drivers.strands import scripted

from schemagen import Media
from schemagen.adapters.strands import adapt


def test_an_interrupt_pauses_the_agent_and_resumes_it():
    def refund(amount: int, context: ToolContext):
        """Refund, if a person agrees."""
        return f"{context.interrupt('refund', reason=amount)}: {amount}"

    agent = Agent(model=scripted("refund", {"amount": 5}), tools=adapt(lenient(refund)), callback_handler=None)
    (pause,) = agent("Go.").interrupts
    assert pause.reason == 5
    agent([{"interruptResponse": {"interruptId": pause.id, "response": "agreed"}}])
    assert agent.model.reply.text == "agreed: 5"


def test_a_result_in_strands_own_form_is_kept():
    def fail():
        """Fail."""
        return {"status": "error", "content": [{"text": "Not today."}]}

    assert call(strands, lenient(fail), "fail", {}).reply == ("Not today.", True, ())


def test_the_model_is_told_of_media_that_has_no_place():
    def record():
        """Record."""
        return Media(b"RIFF", "audio/wav", name="memo.wav")

    assert "memo.wav (audio/wav, 4 bytes) was left out" in call(strands, lenient(record), "record", {}).reply.text


def test_the_hints_and_the_output_schema_are_carried():
    (adapted,) = adapt([shop.find_orders], inject={"user": "ada"})
    assert adapted.tool_spec["annotations"] == {"readOnlyHint": True, "destructiveHint": False}
    assert adapted.tool_spec["outputSchema"] == {"json": {"type": "object", "additionalProperties": {"type": "string"}}}


def test_strands_own_tool_still_gets_what_it_names():
    @strands.register(context=True)
    def who(agent, tool_context):
        """Say who asks."""
        return [agent is tool_context.agent, tool_context.invocation_state["user"]]

    assert call(strands, lenient(who), "who", {}).reply.text == '[true, "ada"]'


@pytest.mark.parametrize(
    ("last", "reply"),
    [("Done.", ("Done.", False, ())), ({"status": "error", "content": [{"text": "No."}]}, ("No.", True, ()))],
)
def test_a_plain_generator_ends_with_its_result(last, reply):
    async def work():
        """Work."""
        yield "Begun."
        yield last

    assert call(strands, lenient(work), "work", {}).reply == reply
