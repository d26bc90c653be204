"""The vendors' real clients on mock transports, driven by the loops in the docs and in examples/loops."""

import asyncio
import base64
import json
import re

import anthropic
import botocore.session
import cohere
import httpx
import httpx2
import ollama
import openai
import pytest
from botocore.awsrequest import AWSResponse
from botocore.config import Config
from google import genai
from mistralai.client import Mistral
from support import REPOSITORY, code_blocks, load, mypy, toolset_of
from support.replies import anthropic_reply, chat_reply, gemini_reply, responses_reply

from schemagen import Result

LOOPS = {path.stem: path.read_text("utf-8") for path in (REPOSITORY / "examples" / "loops").glob("*.py")}
MANUALS_LOOPS = [block for block in code_blocks("docs/calls.md") if "while True" in block]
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


def loop_named(name, provider):
    source = LOOPS[name]
    return getattr(load(re.sub(r'(definitions|calls|reply)\("[\w-]+"', rf'\1("{provider}"', source), imports=""), name)


def scripted(replies, requests, package=httpx2, client="Client"):
    """An HTTP client that notes each request's body and answers with the next reply."""

    def answer(request):
        requests.append(json.loads(request.content))
        return package.Response(200, json=replies[len(requests) - 1])

    return getattr(package, client)(transport=package.MockTransport(answer))


def converse(loop, provider, make_client, reply):
    """The two requests of a turn with two calls, when the loop is given this provider's name."""
    requests = []
    client = make_client(scripted([reply(CALLS), reply([])], requests))
    assert loop_named(loop, provider)(client, "m", TOOLS, "Count.") == "Done."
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


def test_a_paused_turn_is_sent_back():
    requests = []
    paused = anthropic_reply([]) | {"stop_reason": "pause_turn", "content": [{"type": "text", "text": "Searching."}]}
    client = anthropic_client(scripted([paused, anthropic_reply([])], requests))
    assert loop_named("ask_anthropic", "anthropic")(client, "m", TOOLS, "Count.") == "Done."
    assert requests[1]["messages"][1:] == [{"role": "assistant", "content": paused["content"]}]


def mistral_reply(calls):
    reply = chat_reply(calls)
    reply["choices"][0]["finish_reason"] = "stop"
    return reply | {"id": "r", "object": "chat.completion", "model": "m", "created": 0}


def cohere_reply(calls):
    message = chat_reply(calls)["choices"][0]["message"]
    if not calls:
        message["content"] = [{"type": "text", "text": "Done."}]
    return {"id": "r", "finish_reason": "COMPLETE", "message": message}


def ollama_reply(calls):
    written = [{"function": {"name": name, "arguments": sent}} for _, name, sent in calls]
    return {"done": True, "message": {"role": "assistant", "content": "Done.", "tool_calls": written}}


def bedrock_reply(calls):
    blocks = [{"toolUse": {"toolUseId": key, "name": name, "input": sent}} for key, name, sent in calls]
    message = {"role": "assistant", "content": blocks or [{"text": "Done."}]}
    return {"output": {"message": message}, "stopReason": "end_turn"}


def mistral_client(http):
    return Mistral(api_key="key", server_url="http://mock.invalid", client=http)


def cohere_client(http):
    return cohere.ClientV2(api_key="key", base_url="http://mock.invalid", httpx_client=http)


def ollama_client(http):
    return ollama.Client(host="http://mock.invalid", transport=httpx.MockTransport(http.send))


def bedrock_client(http):
    class Body(bytes):
        def stream(self):
            yield self

    def send(request, **_event):
        answer = http.post(request.url, content=request.body)
        return AWSResponse(request.url, 200, {}, Body(answer.content))

    client = botocore.session.get_session().create_client(
        "bedrock-runtime",
        region_name="us-east-1",
        endpoint_url="http://mock.invalid",
        aws_access_key_id="key",
        aws_secret_access_key="secret",
        config=Config(defaults_mode="legacy"),
    )
    client.meta.events.register("before-send", send)
    return client


@pytest.mark.parametrize(
    ("loop", "provider", "make_client", "reply", "package", "has_images"),
    [
        ("ask_openai", "openai", openai_client, chat_reply, httpx2, False),
        ("ask_responses", "openai-responses", openai_client, responses_reply, httpx2, True),
        ("ask_anthropic", "anthropic", anthropic_client, anthropic_reply, httpx2, True),
        ("ask_gemini", "gemini", gemini_client, gemini_reply, httpx2, True),
        ("ask_bedrock", "bedrock", bedrock_client, bedrock_reply, httpx, True),
        ("ask_mistral", "mistral", mistral_client, mistral_reply, httpx, True),
        ("ask_cohere", "cohere", cohere_client, cohere_reply, httpx, False),
        ("ask_ollama", "ollama", ollama_client, ollama_reply, httpx, True),
    ],
)
def test_a_loop_with_approval_and_an_image(loop, provider, make_client, reply, package, has_images):
    tools = toolset_of("""
        from schemagen import Media
        cancelled = []
        @tool(destructive=True)
        def cancel_order(number: int): cancelled.append(number)
        @tool
        def get_receipt(copy: bool = False): return Media(b"a small picture", "image/png")
    """)
    turn = [("c1", "cancel_order", {"number": 7}), ("c2", "cancel_order", {"number": 8}), ("c3", "get_receipt", {})]
    requests = []
    client = make_client(scripted([reply(turn), reply([])], requests, package))

    def run(call):
        return (
            Result(False, error="DENIED", hint="The user said no.") if call.arguments == {"number": 7} else call.run()
        )

    assert loop_named(loop, provider)(client, "m", tools, "Cancel.", run) == "Done."
    assert tools["cancel_order"].function.__globals__["cancelled"] == [8]
    sent = json.dumps(requests[1])
    assert sent.count("The user said no.") == 1
    assert (base64.b64encode(b"a small picture").decode() in sent) is has_images
    assert has_images or "image/png" in sent


@pytest.mark.parametrize("is_async", [False, True])
def test_the_manuals_loops_ask_and_inject(is_async):
    tools = toolset_of("""
        done = []
        @tool(destructive=True)
        def cancel_order(number: int, *, user: Injected[str]): done.append((number, user))
        @tool
        async def send_receipt(*, user: Injected[str]): done.append(user)
    """)
    turn = [("c1", "cancel_order", {"number": 7}), ("c2", "cancel_order", {"number": 8}), ("c3", "send_receipt", {})]
    ask, requests = load(MANUALS_LOOPS[is_async], imports="").ask, []

    def agrees(call):
        return call.arguments["number"] != 7

    if is_async:
        http = scripted([chat_reply(turn), chat_reply([])], requests, client="AsyncClient")
        client = openai.AsyncOpenAI(api_key="key", base_url="http://mock.invalid", http_client=http)
        answer = asyncio.run(ask(client, "m", tools, "Cancel.", "kim", lambda call: asyncio.sleep(0, agrees(call))))
    else:
        client = anthropic_client(scripted([anthropic_reply(turn), anthropic_reply([])], requests))
        answer = ask(client, "m", tools, "Cancel.", "kim", agrees)
    assert answer == "Done."
    assert tools["cancel_order"].function.__globals__["done"] == [(8, "kim"), "kim"]
    assert json.dumps(requests[1]).count("The user said no.") == 1


def test_the_loops_satisfy_mypy(project):
    # The misspelt twins show that mypy sees each SDK's real signature, although it skips much of the SDK.
    for number, loop in enumerate([*MANUALS_LOOPS, LOOPS["ask_responses"], LOOPS["ask_gemini"]]):
        project.write(f"loop_{number}.py", loop)
        project.write(f"misspelt_{number}.py", loop.replace("model=model", "modle=model"))
    report = mypy(project, ".")
    faulty = set(re.findall(r"^(.*?):\d+: error", report, re.MULTILINE))
    assert faulty == {"misspelt_0.py", "misspelt_1.py", "misspelt_2.py", "misspelt_3.py"}, report
