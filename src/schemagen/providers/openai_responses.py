"""OpenAI Responses."""

from typing import Any

from schemagen.providers import openai
from schemagen.providers._base import Definition, Envelope, Layout, Provider
from schemagen.providers._content import COMMON_IMAGE_TYPES, DOCUMENT_TYPES, Block, as_data_url, content_of, file_name
from schemagen.providers._messages import Answer, Cause, Interruption, RawCall, StopReasons, Turn, part, parts
from schemagen.providers.dialects import limits
from schemagen.providers.dialects.dialect import Rendered
from schemagen.results.media import Media

_STATUSES = StopReasons(normal=("completed",), cut_off=("incomplete",), unfinished=("queued", "in_progress"))
_AUDIO_TYPES = ("audio/wav", "audio/mpeg", "audio/mp4", "audio/webm", "audio/ogg")
_READABLE_TYPES = (*DOCUMENT_TYPES, "text/", "application/json", "application/xml", "application/rtf")
_POLICY_REASONS = ("content_filter", "misalignment_policy_violation")


def _define(tool: Rendered) -> Definition:
    # A missing flag means "strict if possible": https://github.com/vercel/ai/issues/15889
    return tool.flat_function() | {"strict": tool.is_strict}


def _claims(entry: Definition) -> bool:
    return entry.get("type") == "function" and "function" not in entry


def read_turn(response: Any) -> Turn | None:
    if not isinstance(part(response, "output"), list | tuple):
        return None
    calls = [item for item in parts(response, "output") if part(item, "type") == "function_call"]
    # Our tools are in no namespace, but a deferred one gets its own name as one.
    ours = [call for call in calls if part(call, "namespace") in (None, "", part(call, "name"))]
    return Turn(list(map(_read_call, ours)), _interruption(response))


def _read_call(item: Any) -> RawCall:
    caller = {"type": "program", "caller_id": part(part(item, "caller"), "caller_id")}
    return RawCall(
        id=part(item, "call_id"),
        name=part(item, "name"),
        arguments=part(item, "arguments"),
        interruption=_STATUSES.interruption(part(item, "status")),
        caller=caller if part(part(item, "caller"), "type") == "program" else None,
    )


def _interruption(response: Any) -> Interruption | None:
    interruption = _STATUSES.interruption(part(response, "status"))
    if interruption is None:
        return None
    reason = part(part(response, "incomplete_details", "status_details", "error"), "reason", "code")
    if reason in _POLICY_REASONS:
        return Interruption(Cause.BLOCKED, reason)
    return Interruption(interruption.cause, reason) if isinstance(reason, str) else interruption


def _output_item(answer: Answer) -> Block:
    output = content_of(answer.result, _media_block).text_or_blocks("input_text")
    item: Block = {"type": "function_call_output", "call_id": answer.call.id, "output": output}
    return item if answer.call.caller is None else item | {"caller": answer.call.caller}


def _media_block(media: Media) -> Block | None:
    if media.media_type in COMMON_IMAGE_TYPES:
        return {"type": "input_image", "image_url": as_data_url(media)}
    if media.media_type in _AUDIO_TYPES:
        return {"type": "input_audio", "audio_url": as_data_url(media)}
    if media.media_type.startswith(_READABLE_TYPES):
        return {"type": "input_file", "filename": file_name(media), "file_data": as_data_url(media)}
    return None


PROVIDER = Provider(
    name="openai-responses",
    envelope=Envelope(
        define=_define,
        read_turn=read_turn,
        write_results=lambda answers: list(map(_output_item, answers)),
        how_to_get_reply="Use client.responses.stream(...), and pass its get_final_response().",
        layout=Layout(claims=_claims, schema=("parameters",), output_schema="output_schema"),
        limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,128}"),),
        search_tool={"type": "tool_search"},
    ),
    dialect=openai.PROVIDER.dialect,
)
