"""The vendors' real clients on mock transports, driven by the loops in the docs."""

import json
import re

import anthropic
import httpx2
import openai
import pytest
from google import genai
from replies import anthropic_reply, chat_reply, gemini_reply, responses_reply
from support import code_blocks, load, mypy, toolset_of

LOOPS = [block for block in code_blocks("docs/calls.md") if "while True" in block]
TOOLS = toolset_of('''
    class Area(BaseModel):
        city: str
        labels: dict[str, int] | None = None
    @tool
    def count_rooms(floor: Annotated[int, Field(ge=1)], area: Area | None = None):
        """Count.

        Example: count_rooms(1, area={"city": "Huế"})
        """
        return floor * 10
''')
CALLS = [("c1", "count_rooms", {"floor": 0}), ("c2", "count_rooms", {"floor": 2})]
BAD = {"ok": False, "error": "INVALID_ARGUMENTS", "hint": "floor: 0 is not allowed. Minimum: 1.", "retryable": False}
GOOD = {"ok": True, "data": 20}


def converse(loop, provider, make_client, reply):
    """The two requests of a turn with two calls, when the loop is given this provider's name."""
    requests = []

    def answer(request):
        requests.append(json.loads(request.content))
        return httpx2.Response(200, json=reply(CALLS if len(requests) == 1 else []))

    source = next(block for block in LOOPS if loop in block)
    ask = getattr(load(re.sub(r'(definitions|respond)\("[\w-]+"', rf'\1("{provider}"', source), imports=""), loop)
    assert ask(make_client(httpx2.Client(transport=httpx2.MockTransport(answer))), "m", TOOLS, "Count.") == "Done."
    return requests


def openai_client(http):
    return openai.OpenAI(api_key="key", base_url="http://mock.invalid", http_client=http)


def anthropic_client(http):
    return anthropic.Anthropic(api_key="key", base_url="http://mock.invalid", http_client=http)


def gemini_client(http):
    return genai.Client(
        vertexai=False, api_key="key", http_options={"base_url": "http://mock.invalid", "httpx_client": http}
    )


@pytest.mark.parametrize("provider", ["openai", "openai-strict"])
def test_openai_chat(provider):
    first, second = converse("ask_openai", provider, openai_client, chat_reply)
    assert first["tools"] == TOOLS.definitions(provider)
    assert second["messages"][1:] == [
        chat_reply(CALLS)["choices"][0]["message"],
        {"role": "tool", "tool_call_id": "c1", "content": json.dumps(BAD)},
        {"role": "tool", "tool_call_id": "c2", "content": json.dumps(GOOD)},
    ]


@pytest.mark.parametrize("provider", ["openai-responses", "openai-responses-strict"])
def test_openai_responses(provider):
    first, second = converse("ask_responses", provider, openai_client, responses_reply)
    assert first["tools"] == TOOLS.definitions(provider)
    assert second["input"][1:] == [
        *responses_reply(CALLS)["output"],
        {"type": "function_call_output", "call_id": "c1", "output": json.dumps(BAD)},
        {"type": "function_call_output", "call_id": "c2", "output": json.dumps(GOOD)},
    ]


@pytest.mark.parametrize("provider", ["anthropic", "anthropic-strict"])
def test_anthropic(provider):
    first, second = converse("ask_anthropic", provider, anthropic_client, anthropic_reply)
    assert first["tools"] == TOOLS.definitions(provider)
    results = [
        {"type": "tool_result", "tool_use_id": "c1", "content": json.dumps(BAD), "is_error": True},
        {"type": "tool_result", "tool_use_id": "c2", "content": json.dumps(GOOD), "is_error": False},
    ]
    assert second["messages"][1:] == [
        {"role": "assistant", "content": anthropic_reply(CALLS)["content"]},
        {"role": "user", "content": results},
    ]


def spelt_alike(data):
    """Gemini's SDK writes keys in snake case and types in capitals."""
    return json.loads(json.dumps(data, sort_keys=True).lower().replace("_", ""))


@pytest.mark.parametrize("provider", ["gemini", "gemini-openapi"])
def test_gemini(provider):
    first, second = converse("ask_gemini", provider, gemini_client, gemini_reply)
    assert spelt_alike(first["tools"]) == spelt_alike(TOOLS.definitions(provider))
    results = [
        {"functionResponse": {"id": "c1", "name": "count_rooms", "response": {"error": BAD}}},
        {"functionResponse": {"id": "c2", "name": "count_rooms", "response": {"output": GOOD}}},
    ]
    expected = [gemini_reply(CALLS)["candidates"][0]["content"], {"role": "user", "parts": results}]
    assert spelt_alike(second["contents"][1:]) == spelt_alike(expected)


def test_the_loops_satisfy_mypy(project):
    # The misspelt twins show that mypy sees each SDK's real signature, although it skips much of the SDK.
    for number, loop in enumerate(LOOPS):
        project.write(f"loop_{number}.py", loop)
        project.write(f"misspelt_{number}.py", loop.replace("model=model", "modle=model"))
    report = mypy(project, ".")
    faulty = set(re.findall(r"^(.*?):\d+: error", report, re.MULTILINE))
    assert faulty == {"misspelt_0.py", "misspelt_1.py", "misspelt_2.py", "misspelt_3.py"}, report
