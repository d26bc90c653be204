"""Gemini's Interactions API."""

from typing import Any

from schemagen.providers import gemini
from schemagen.providers._base import Envelope, Provider
from schemagen.providers._content import DOCUMENT_TYPES, Block, content_of
from schemagen.providers._messages import Answer, RawCall, StopReasons, Turn, has_part, part, parts
from schemagen.providers.dialects import limits, rewrites
from schemagen.providers.dialects.dialect import Dialect, Rendered
from schemagen.results.media import Media

_STATUSES = StopReasons(
    normal=("requires_action", "completed"),
    cut_off=("incomplete", "budget_exceeded"),
    unfinished=("queued", "in_progress", "requires_continuation"),
)
# The SDK's `Function` type says that the service ignores these.
_IGNORED_KEYWORDS = (
    *("minLength", "maxLength", "minProperties", "maxProperties"),
    *("uniqueItems", "contains", "minContains", "maxContains"),
)
_SUBTYPES = {
    "image": "png jpeg webp heic heif gif bmp tiff".split(),
    "audio": "wav mp3 aiff aac ogg flac mpeg m4a l16 opus alaw mulaw webm".split(),
    "video": "mp4 mpeg mpg mov avi x-flv webm wmv 3gpp".split(),
}


def _read_turn(interaction: Any) -> Turn | None:
    if not has_part(interaction, "steps"):
        return None
    steps = parts(interaction, "steps")
    # An interaction that is fetched again lists its earlier steps too.
    answered = [part(step, "call_id") for step in steps if part(step, "type") == "function_result"]
    waiting = [step for step in steps if part(step, "type") == "function_call" and part(step, "id") not in answered]
    calls = [RawCall(part(step, "id"), part(step, "name"), part(step, "arguments")) for step in waiting]
    return Turn(calls, _STATUSES.interruption(part(interaction, "status")))


def _result_step(answer: Answer) -> Block:
    step = {"type": "function_result", "call_id": answer.call.id, "name": answer.call.name}
    return step | {"result": content_of(answer.result, _media_block).text_or_blocks(), "is_error": not answer.result.ok}


def _media_block(media: Media) -> Block | None:
    kind, _, subtype = media.media_type.partition("/")
    if media.media_type.startswith(DOCUMENT_TYPES):
        kind = "document"
    elif subtype not in _SUBTYPES.get(kind, ()):
        return None
    return {"type": kind, "mime_type": media.media_type, "data": media.to_base64()}


PROVIDER = Provider(
    name="gemini-interactions",
    envelope=Envelope(
        define=Rendered.flat_function,
        read_turn=_read_turn,
        write_results=lambda answers: list(map(_result_step, answers)),
        how_to_get_reply="Leave out stream=True, or fetch the finished one with client.interactions.get(...).",
        limits=gemini.LIMITS,
        search_tool={"type": "tool_search"},
    ),
    dialect=Dialect(
        node_rewrites=(rewrites.without_keywords(*_IGNORED_KEYWORDS), *gemini.PROVIDER.dialect.node_rewrites),
        limits=(limits.recursion_can_end,),
    ),
)
