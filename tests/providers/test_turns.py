"""Which calls of a reply run: by why the turn ended, by whom a call is for, and by the reply's shape."""

import json

import anthropic
import openai
import pytest
from cohere import V2ChatResponse
from google.genai import interactions
from google.genai import types as genai_types
from mistralai.client import models as mistral_models
from ollama import ChatResponse
from openai.types.realtime import RealtimeResponse
from support import lenient
from support.turns import (
    LIVE,
    TEXT,
    bedrock,
    chat,
    chat_message,
    cohere,
    gemini,
    interaction,
    messages,
    ollama,
    realtime,
    responses,
)

DONE = {"ok": True, "data": "deleted"}


@pytest.fixture
def ran():
    return []


@pytest.fixture
def tools(ran):
    def delete_files(pattern: str = "*"):
        ran.append(pattern)
        return "deleted"

    return lenient(delete_files)


# The provider, its reply, the stop reasons after which a call runs, and those after which it must not.
STOP_REASONS = [
    (
        "anthropic",
        messages,
        "tool_use end_turn stop_sequence",
        "max_tokens model_context_window_exceeded server_timeout refusal schema_enforcement_failed "
        "pause_turn compaction",
    ),
    ("openai", chat, "tool_calls stop eos_token", "length content_filter abort"),
    ("openai-responses", responses, "completed", "incomplete failed cancelled queued in_progress"),
    ("openai-realtime", realtime, "completed", "incomplete failed cancelled in_progress"),
    (
        "gemini",
        gemini,
        "STOP FINISH_REASON_UNSPECIFIED",
        "MAX_TOKENS MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS MISSING_THOUGHT_SIGNATURE "
        "MALFORMED_RESPONSE SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII OTHER CONTINUATION",
    ),
    ("gemini-interactions", interaction, "requires_action completed", "incomplete budget_exceeded failed in_progress"),
    (
        "bedrock",
        bedrock,
        "tool_use end_turn stop_sequence",
        "max_tokens model_context_window_exceeded guardrail_intervened content_filtered malformed_model_output "
        "malformed_tool_use",
    ),
    ("mistral", chat, "tool_calls stop", "length model_length error"),
    ("cohere", cohere, "TOOL_CALL COMPLETE STOP_SEQUENCE", "MAX_TOKENS TIMEOUT ERROR"),
    ("ollama", ollama, "stop", "length"),
    ("huggingface", chat, "stop", "length"),
]
WHOLE = [(provider, reply, reason) for provider, reply, whole, _ in STOP_REASONS for reason in [*whole.split(), None]]
NOT_WHOLE = [
    (provider, reply, reason) for provider, reply, _, other in STOP_REASONS for reason in [*other.split(), "new_reason"]
]


@pytest.mark.parametrize(("provider", "reply", "reason"), WHOLE)
def test_a_whole_turn_runs(tools, ran, provider, reply, reason):
    sent = tools.respond(provider, reply(reason))
    assert ran == ["*.tmp"]
    assert "deleted" in json.dumps(sent)


@pytest.mark.parametrize(("provider", "reply", "reason"), NOT_WHOLE)
def test_any_other_turn_is_answered_without_running(tools, ran, provider, reply, reason):
    sent = json.dumps(tools.respond(provider, reply(reason)))
    assert ran == []
    assert "INCOMPLETE_CALL" in sent
    assert f"({reason})" in sent
    assert '"c1"' in sent


CUT_OFF = "was cut off ({}). Send it again, with shorter arguments or fewer calls at once."
BLOCKED = "was blocked ({}). Do not repeat it; tell the user."
FRAGMENT = "is not finished (this is only a fragment of a call). Send it again if it is still needed."


@pytest.mark.parametrize(
    ("provider", "reply", "explanation", "retryable"),
    [
        ("anthropic-strict", messages("max_tokens"), CUT_OFF.format("max_tokens"), True),
        ("openai", chat("stop", refusal="I cannot."), BLOCKED.format("refusal"), False),
        ("openai-responses", responses("completed", status="incomplete"), CUT_OFF.format("incomplete"), True),
        ("openai-responses", responses(None, status="incomplete"), CUT_OFF.format("incomplete"), True),
        (
            "openai-responses",
            responses("incomplete", status="completed") | {"incomplete_details": {"reason": "max_output_tokens"}},
            CUT_OFF.format("max_output_tokens"),
            True,
        ),
        (
            "openai-responses",
            responses("incomplete") | {"incomplete_details": {"reason": "content_filter"}},
            BLOCKED.format("content_filter"),
            False,
        ),
        ("gemini", gemini(None, willContinue=True), FRAGMENT, True),
        ("gemini", gemini("STOP", partialArgs=[{"jsonPath": "$.pattern"}]), FRAGMENT, True),
        (
            "gemini",
            genai_types.GenerateContentResponse.model_validate(gemini("SAFETY")),
            BLOCKED.format("SAFETY"),
            False,
        ),
        ("anthropic", anthropic.types.Message.construct(**messages("refusal")), BLOCKED.format("refusal"), False),
        ("openai", openai.types.chat.ChatCompletion.construct(**chat("length")), CUT_OFF.format("length"), True),
    ],
)
def test_what_the_model_is_told(tools, ran, provider, reply, explanation, retryable):
    (call,) = tools.calls(provider, reply)
    hint = f"This call did not run, because the reply {explanation}"
    assert call.run().to_dict() == {"ok": False, "error": "INCOMPLETE_CALL", "hint": hint, "retryable": retryable}
    assert ran == []


@pytest.mark.parametrize(
    ("provider", "vendor_type", "reply", "whole", "cut_off"),
    [
        ("mistral", mistral_models.ChatCompletionChoice, lambda reason: chat(reason)["choices"][0], "stop", "length"),
        ("cohere", V2ChatResponse, lambda reason: cohere(reason) | {"id": "r"}, "TOOL_CALL", "MAX_TOKENS"),
        ("ollama", ChatResponse, ollama, "stop", "length"),
        ("gemini-interactions", interactions.Interaction, interaction, "requires_action", "incomplete"),
        ("openai-realtime", RealtimeResponse, responses, "completed", "cancelled"),
    ],
)
def test_the_sdks_own_objects(tools, ran, provider, vendor_type, reply, whole, cut_off):
    tools.respond(provider, vendor_type.model_validate(reply(cut_off)))
    assert ran == []
    tools.respond(provider, vendor_type.model_validate(reply(whole)))
    assert ran == ["*.tmp"]


def test_one_unfinished_call_does_not_stop_the_others(tools, ran):
    items = (
        responses(None, status="completed")["output"] + responses(None, call_id="c2", status="in_progress")["output"]
    )
    sent = tools.respond("openai-responses", {"status": "completed", "output": items})
    assert [json.loads(item["output"])["ok"] for item in sent] == [True, False]
    assert ran == ["*.tmp"]


CUSTOM_CALL = {"type": "custom", "id": "c1", "custom": {"name": "delete_files", "input": "*"}}


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("anthropic", messages("tool_use", toolset_name="browser")),
        ("anthropic", messages("end_turn", type="server_tool_use")),
        ("anthropic", messages("pause_turn", type="server_tool_use")),
        ("openai-responses", responses("completed", namespace="other")),
        ("openai-responses", responses("completed", type="custom_tool_call", input="*")),
        ("openai", chat("tool_calls", tool_calls=[CUSTOM_CALL])),
        ("bedrock", bedrock("end_turn", type="server_tool_use")),
        ("gemini", gemini("STOP", key="toolCall")),
        ("gemini-interactions", {"steps": [*interaction(None)["steps"], {"type": "function_result", "call_id": "c1"}]}),
    ],
)
def test_a_call_for_another_party_is_left_alone(tools, ran, provider, reply):
    assert tools.respond(provider, reply) == []
    assert ran == []


def test_the_program_that_called_is_named_in_the_result(tools, ran):
    caller = {"type": "program", "caller_id": "p1"}
    reply = openai.types.responses.Response.construct(**responses("completed", caller=caller))
    assert tools.respond("openai-responses", reply) == [
        {"type": "function_call_output", "call_id": "c1", "output": json.dumps(DONE), "caller": caller}
    ]
    assert ran == ["*.tmp"]


LIVE_RESULT = {"id": "c1", "name": "delete_files", "response": {"output": DONE}}
STEP_RESULT = {"type": "function_result", "call_id": "c1", "name": "delete_files", "is_error": False}
CHAT_RESULT = {"role": "tool", "tool_call_id": "c1", "content": json.dumps(DONE)}


@pytest.mark.parametrize(
    ("provider", "reply", "sent"),
    [
        ("gemini-openapi", LIVE, [LIVE_RESULT]),
        ("gemini-openapi", genai_types.LiveServerMessage.model_validate(LIVE), [LIVE_RESULT]),
        ("gemini", genai_types.LiveServerMessage.model_validate(LIVE).tool_call, [LIVE_RESULT]),
        ("gemini-openapi", LIVE | {"toolCallCancellation": {"ids": ["c1"]}}, []),
        ("gemini-openapi", {"serverContent": {"turnComplete": True}}, []),
        ("gemini-openapi", {"usageMetadata": {"totalTokenCount": 3}}, []),
        ("gemini-openapi", {"voiceActivity": {"voiceActivityType": "ACTIVITY_START"}}, []),
        *(("gemini-openapi", {name: {}}, []) for name in genai_types.LiveServerMessage.model_fields),
        (
            "openai-responses",
            responses("completed", namespace="delete_files"),
            [{"type": "function_call_output", "call_id": "c1", "output": json.dumps(DONE)}],
        ),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}, []),
        ("gemini-interactions", interaction("requires_action"), [STEP_RESULT | {"result": json.dumps(DONE)}]),
        (
            "openai-realtime",
            realtime("completed"),
            [{"type": "function_call_output", "call_id": "c1", "output": json.dumps(DONE)}],
        ),
        ("openai", chat_message(), [CHAT_RESULT]),
        ("mistral", {"choices": [{"messages": [chat_message()]}]}, [CHAT_RESULT | {"name": "delete_files"}]),
    ],
)
def test_other_shapes_of_reply(tools, ran, provider, reply, sent):
    assert tools.respond(provider, reply) == sent
    assert len(ran) == len(sent)


CHUNK = {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": chat_message()}]}


@pytest.mark.parametrize(
    ("provider", "given", "remedy"),
    [
        ("openai", iter([CHUNK]), "get_final_completion()"),
        ("openai", CHUNK, "get_final_completion()"),
        ("openai", {"choices": CHUNK["choices"]}, "get_final_completion()"),
        ("openai", openai.types.chat.ChatCompletionChunk.construct(**CHUNK).choices[0].delta, "get_final_completion()"),
        ("openai", {"error": {"message": "Busy."}}, "get_final_completion()"),
        ("openai", {}, "get_final_completion()"),
        ("openai-responses", {"type": "response.output_item.done", "item": {}}, "get_final_response()"),
        ("openai-responses", responses("completed")["output"], "get_final_response()"),
        ("openai-realtime", {"type": "response.function_call_arguments.done", "arguments": TEXT}, '"response.done"'),
        ("anthropic", {"type": "message_start", "message": messages(None)}, "get_final_message()"),
        ("anthropic", {"type": "message_delta", "delta": {"stop_reason": "tool_use"}}, "get_final_message()"),
        ("anthropic", None, "get_final_message()"),
        ("gemini", (chunk for chunk in [gemini("STOP")]), "generate_content"),
        ("gemini-interactions", {"event_type": "step.delta", "delta": {}}, "interactions.get"),
        ("bedrock", {"stream": iter([]), "ResponseMetadata": {}}, "converse_stream"),
        ("mistral", {"data": CHUNK}, "chat.complete"),
        ("cohere", {"type": "tool-call-start", "delta": {"message": chat_message()}}, "chat_stream"),
        ("ollama", {"done": False, "message": chat_message()}, "stream=True"),
        ("mcp", {"name": "delete_files"}, "JSON-RPC"),
    ],
)
def test_a_stream_a_chunk_or_an_unknown_shape_is_refused(tools, ran, provider, given, remedy):
    with pytest.raises(TypeError, match=f"expected {provider}'s whole response") as raised:
        tools.respond(provider, given)
    assert remedy in str(raised.value)
    assert ran == []


@pytest.mark.parametrize(
    ("provider", "reply", "owner"),
    [
        ("openai", messages("tool_use"), "anthropic"),
        ("anthropic", bedrock("tool_use")["output"]["message"], "bedrock"),
        ("openai", responses("completed"), "openai-responses"),
        ("openai-responses", realtime("completed"), "openai-realtime"),
        ("gemini", interaction("requires_action"), "gemini-interactions"),
        ("gemini-interactions", gemini("STOP"), "gemini"),
    ],
)
def test_another_providers_calls_are_refused(tools, ran, provider, reply, owner):
    with pytest.raises(TypeError, match=f'the response holds calls in the format of "{owner}", not of "{provider}"'):
        tools.respond(provider, reply)
    assert ran == []
