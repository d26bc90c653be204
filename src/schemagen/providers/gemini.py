"""Gemini generateContent and Live, with the schema in `parametersJsonSchema`."""

from collections.abc import Sequence
from typing import Any

from schemagen.providers._base import Definition, Envelope, Layout, Provider
from schemagen.providers._content import PDF, Block, content_of, kind_of
from schemagen.providers._messages import Answer, Cause, Interruption, RawCall, StopReasons, Turn, has_part, part, parts
from schemagen.providers.dialects import checks, limits, rewrites
from schemagen.providers.dialects.dialect import Dialect, Rendered
from schemagen.results.media import Media

_STOP_REASONS = StopReasons(
    normal=("stop", "finish_reason_unspecified"),
    cut_off=("max_tokens",),
    blocked=(
        *("safety", "recitation", "language", "blocklist", "prohibited_content", "spii", "model_armor"),
        *("image_safety", "image_prohibited_content", "image_recitation"),
    ),
    unfinished=("continuation",),
)
_LIVE_EVENTS = (
    *("server_content", "serverContent", "setup_complete", "setupComplete", "go_away", "goAway"),
    *("tool_call_cancellation", "toolCallCancellation", "session_resumption_update", "sessionResumptionUpdate"),
    *("voice_activity", "voiceActivity", "voice_activity_detection_signal", "voiceActivityDetectionSignal"),
    *("usage_metadata", "usageMetadata", "tool_call", "toolCall"),
)
# https://ai.google.dev/gemini-api/docs/function-calling#multimodal
_MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp", PDF, "text/plain")
# The service's own tools, as the REST API and the SDK spell them.
_BUILT_IN_TOOLS = (
    *("googleSearch", "google_search", "googleMaps", "google_maps", "codeExecution", "code_execution"),
    *("urlContext", "url_context", "fileSearch", "file_search", "computerUse", "computer_use", "retrieval"),
)


def _define(tool: Rendered) -> Definition:
    return tool.head() | {"parametersJsonSchema": tool.schema}


def _gather(declarations: list[Definition]) -> list[Any]:
    return [{"functionDeclarations": declarations}] if declarations else []


def _claims(entry: Definition) -> bool:
    declarations = [entry, *parts(entry, "functionDeclarations", "function_declarations")]
    return any(part(declaration, "parametersJsonSchema", "parameters_json_schema") for declaration in declarations)


def _read_turn(response: Any) -> Turn | None:
    """Read a response's first candidate, a candidate, its content, or a message of a Live session."""
    if candidates := parts(response, "candidates"):
        return _read_candidate(candidates[0])
    if part(part(response, "prompt_feedback", "promptFeedback"), "block_reason", "blockReason"):
        return Turn([], Interruption(Cause.BLOCKED, "the prompt was refused"))
    if has_part(response, "candidates"):
        return Turn([])
    if has_part(part(response, "content") or response, "parts") or part(response, "finishReason"):
        return _read_candidate(response)
    return _read_live_message(response)


def _read_candidate(candidate: Any) -> Turn:
    items = parts(part(candidate, "content") or candidate, "parts")
    calls = [_read_call(call) for item in items if (call := part(item, "function_call", "functionCall"))]
    return Turn(calls, _STOP_REASONS.interruption(part(candidate, "finish_reason", "finishReason")))


def _read_live_message(message: Any) -> Turn | None:
    tool_call = part(message, "tool_call", "toolCall") or message
    if not has_part(tool_call, "function_calls", "functionCalls") and not has_part(message, *_LIVE_EVENTS):
        return None
    withdrawn = parts(part(message, "tool_call_cancellation", "toolCallCancellation"), "ids")
    calls = [_read_call(call)._replace(is_live=True) for call in parts(tool_call, "function_calls", "functionCalls")]
    return Turn([call for call in calls if call.id not in withdrawn])


def _read_call(call: Any) -> RawCall:
    raw_call = RawCall(id=part(call, "id"), name=part(call, "name"), arguments=part(call, "args"))
    if part(call, "will_continue", "willContinue") or part(call, "partial_args", "partialArgs"):
        return raw_call._replace(interruption=Interruption(Cause.UNFINISHED, "this is only a fragment of a call"))
    return raw_call


def _write_results(answers: Sequence[Answer]) -> list[Any]:
    responses = [_function_response(answer) for answer in answers]
    if answers[0].call.is_live:
        return responses
    return [{"role": "user", "parts": [{"functionResponse": response} for response in responses]}]


def _function_response(answer: Answer) -> Block:
    content = content_of(answer.result, None if answer.call.is_live else _media_block)
    # Gemini takes a "$ref" key in a result for a pointer to a media part, and refuses the request.
    sent = content.text if '"$ref":' in content.text else content.data
    response: Block = {} if answer.call.id is None else {"id": answer.call.id}
    response["name"] = answer.call.name
    response["response"] = {"output" if answer.result.ok else "error": sent}
    return response | {"parts": content.blocks} if content.blocks else response


def _media_block(media: Media) -> Block | None:
    media_type = "text/plain" if kind_of(media) == "text" else media.media_type
    if media_type not in _MEDIA_TYPES:
        return None
    return {"inlineData": {"mimeType": media_type, "data": media.to_base64()}}


LIMITS = (
    limits.tool_names(r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}"),  # Sources say 64 or 128.
    limits.tool_count(512),
    limits.nesting(32, is_level=lambda node: "type" in node, follows_references=True),
)
LAYOUT = Layout(
    claims=_claims,
    group="functionDeclarations",
    schema=("parametersJsonSchema",),
    output_schema="responseJsonSchema",
    other_entries=_BUILT_IN_TOOLS,
)

PROVIDER = Provider(
    name="gemini",
    envelope=Envelope(
        define=_define,
        gather=_gather,
        read_turn=_read_turn,
        write_results=_write_results,
        how_to_get_reply="Call generate_content, or join the parts of all chunks under the last one's finish_reason.",
        layout=LAYOUT,
        limits=LIMITS,
    ),
    dialect=Dialect(
        node_rewrites=(rewrites.lone_references, rewrites.enums_without_empty_text),
        # https://github.com/NousResearch/hermes-agent/issues/98928
        limits=(limits.recursion_can_end,),
        root_checks=(checks.object_root,),
        node_checks=(checks.required_are_declared, checks.single_items),
    ),
)
