"""What is particular to Google's ADK: confirmation and output schemas."""

import asyncio
from typing import Annotated

import pytest
from fastapi.openapi.models import HTTPBearer
from google.adk.agents import Agent
from google.adk.auth import AuthConfig, AuthCredential
from google.adk.events import Event, EventActions
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool, ToolContext
from google.adk.tools.authenticated_function_tool import AuthenticatedFunctionTool
from google.genai import types
from pydantic import AfterValidator
from support import lenient
from support.drivers.google_adk import scripted

from schemagen import Toolset
from schemagen.adapters.google_adk import adapt


def cancel(number: int) -> str:
    """Cancel an order."""
    return f"Cancelled {number}."


def set_afterwards():
    (adapted,) = adapt(lenient(cancel))
    adapted.require_confirmation = True
    return [adapted]


def kept():
    return adapt(lenient(FunctionTool(cancel, require_confirmation=True)))


async def confirm_every_call(tools, arguments):
    """How often the user was asked, and what the model was told in the end."""
    model = scripted("cancel", arguments)
    runner = InMemoryRunner(Agent(name="shop", model=model, tools=tools))
    events = await runner.run_debug("Go.", user_id="ada", session_id="1", quiet=True)
    calls = [call for event in events for call in event.get_function_calls()]
    questions = [call for call in calls if call.name == "adk_request_confirmation"]
    for question in questions:
        answer = types.FunctionResponse(id=question.id, name=question.name, response={"confirmed": True})
        message = types.Content(role="user", parts=[types.Part(function_response=answer)])
        async for _ in runner.run_async(user_id="ada", session_id="1", new_message=message):
            pass
    return len(questions), model.reply.text


@pytest.mark.parametrize("make_tools", [set_afterwards, kept])
def test_only_a_valid_call_waits_for_confirmation(make_tools):
    questions, text = asyncio.run(confirm_every_call(make_tools(), {"number": "banana"}))
    assert questions == 0
    assert text.startswith("INVALID_ARGUMENTS: ")
    assert asyncio.run(confirm_every_call(make_tools(), {"number": 7})) == (1, "Cancelled 7.")


def test_a_call_that_needs_no_confirmation_is_validated_once():
    seen = []

    def cancel(number: Annotated[int, AfterValidator(seen.append)]) -> str:
        """Cancel an order."""
        return "Cancelled."

    assert asyncio.run(confirm_every_call(adapt(lenient(FunctionTool(cancel))), {"number": 7})) == (0, "Cancelled.")
    assert seen == [7]


def test_the_output_schema_goes_only_to_vertex(monkeypatch):
    (adapted,) = adapt(lenient(cancel))
    assert adapted._get_declaration().response_json_schema is None
    monkeypatch.setenv("GOOGLE_GENAI_USE_ENTERPRISE", "1")
    assert adapted._get_declaration().response_json_schema["properties"] == {"result": {"type": "string"}}


def test_a_tool_that_adk_authenticates_waits_for_its_credential():
    def cancel(number: int, credential: AuthCredential) -> str:
        """Cancel an order."""
        return "Cancelled."

    config = AuthConfig(auth_scheme=HTTPBearer())
    tools = lenient(AuthenticatedFunctionTool(func=cancel, auth_config=config))
    assert list(tools["cancel"].input_schema["properties"]) == ["number"]
    runner = InMemoryRunner(Agent(name="shop", model=scripted("cancel", {"number": 7}), tools=adapt(tools)))
    events = asyncio.run(runner.run_debug("Go.", quiet=True))
    assert [call.name for event in events for call in event.get_function_calls()] == [
        "cancel",
        "adk_request_credential",
    ]


@pytest.mark.parametrize("arguments", [{}, {"number": "7"}])
def test_a_confirmation_function_sees_the_final_values(arguments):
    def cancel(number: int = 7) -> str:
        """Cancel an order."""
        return f"Cancelled {number}."

    own = FunctionTool(cancel, require_confirmation=lambda number: number == 7)
    tools = adapt(Toolset([own], require=(), coerce=True))
    assert asyncio.run(confirm_every_call(tools, arguments)) == (1, "Cancelled 7.")


def test_a_plain_generator_changes_the_state_and_hides_its_failure():
    async def cancel(number: int, context: ToolContext):
        """Cancel an order."""
        yield Event(actions=EventActions(state_delta={"cancelled": number}))
        yield {"seen": context.state["cancelled"]}
        if number == 13:
            raise ConnectionError("password=hunter2")

    assert asyncio.run(confirm_every_call(adapt(lenient(cancel)), {"number": 7})) == (0, '{"seen": 7}')
    assert asyncio.run(confirm_every_call(adapt(lenient(cancel)), {"number": 13}))[1].startswith("INTERNAL_ERROR: ")
