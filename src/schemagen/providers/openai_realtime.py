"""OpenAI Realtime, whose calls are those of Responses. It has no strict mode, and its results are text."""

from typing import Any

from schemagen.providers import openai, openai_responses
from schemagen.providers._base import Envelope, Provider
from schemagen.providers._content import Block, content_of
from schemagen.providers._messages import Answer, Turn, part
from schemagen.providers.dialects import limits
from schemagen.providers.dialects.dialect import Rendered


def _read_turn(event: Any) -> Turn | None:
    """Read a `response.done` event, or its response. Earlier events also come for a call that is then interrupted."""
    return openai_responses.read_turn(part(event, "response") if part(event, "type") == "response.done" else event)


def _output_item(answer: Answer) -> Block:
    return {"type": "function_call_output", "call_id": answer.call.id, "output": content_of(answer.result).text}


PROVIDER = Provider(
    name="openai-realtime",
    envelope=Envelope(
        define=Rendered.flat_function,
        read_turn=_read_turn,
        write_results=lambda answers: list(map(_output_item, answers)),
        how_to_get_reply='Wait for the event of the type "response.done", and pass that.',
        limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,64}"),),
    ),
    dialect=openai.PROVIDER.dialect,
)
