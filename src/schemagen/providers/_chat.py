"""The shapes of OpenAI's Chat Completions, which several other providers share."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from schemagen.providers._base import Definition, Envelope
from schemagen.providers._content import content_of
from schemagen.providers._messages import Answer, Cause, Interruption, RawCall, StopReasons, Turn, has_part, part, parts
from schemagen.providers.dialects.dialect import Rendered

_STOP_REASONS = StopReasons(
    # Servers that copy this API pass on their models' own words.
    normal=(
        *("tool_calls", "tool_call", "tool_use", "function_call"),
        *("stop", "stop_sequence", "complete", "end_turn", "eos", "eos_token"),
    ),
    cut_off=("length", "model_length", "max_tokens", "timeout"),
    blocked=("content_filter",),
)


def define(tool: Rendered) -> Definition:
    return {"type": "function", "function": tool.head() | {"parameters": tool.schema} | tool.strict_flag()}


def read_turn(response: Any) -> Turn | None:
    """Read a completion's first choice, a response with one message, or the message itself."""
    if part(response, "object") == "chat.completion.chunk" or part(response, "done") is False:
        return None
    choice = response
    if isinstance(part(response, "choices"), list | tuple):
        if not parts(response, "choices"):
            return Turn([])
        choice = parts(response, "choices")[0]
    messages = _messages_of(choice)
    if not messages:
        return None
    listed = [call for message in messages for call in parts(message, "tool_calls")]
    functions = [(part(call, "id"), part(call, "function")) for call in listed if part(call, "type") != "custom"]
    calls = [RawCall(call_id, part(function, "name"), part(function, "arguments")) for call_id, function in functions]
    if any(part(message, "refusal") for message in messages):
        return Turn(calls, Interruption(Cause.BLOCKED, "refusal"))
    return Turn(calls, _STOP_REASONS.interruption(part(choice, "finish_reason", "done_reason")))


def _messages_of(choice: Any) -> Sequence[Any]:
    if has_part(choice, "tool_calls") or part(choice, "role") == "assistant":
        return [choice]
    if has_part(choice, "delta", "type"):  # An event of a stream may have a message too.
        return []
    message = part(choice, "message")
    if has_part(message, "role", "content", "tool_calls"):
        return [message]
    if several := parts(choice, "messages"):  # Mistral's.
        return several
    return [{}] if part(choice, "finish_reason") == "content_filter" else []  # Such a choice may have no message.


def result_message(call: RawCall, content: Any, *, name_key: str | None = None) -> dict[str, Any]:
    """The message that answers a call. `name_key` is the key under which a provider wants the tool's name."""
    message = {"role": "tool"} if call.id is None else {"role": "tool", "tool_call_id": call.id}
    if name_key is not None:
        message[name_key] = call.name
    return message | {"content": content}


def write_results(answers: Sequence[Answer], *, name_key: str | None = None) -> list[Any]:
    """A message of text for each answer."""
    return [result_message(answer.call, content_of(answer.result).text, name_key=name_key) for answer in answers]


envelope = partial(Envelope, define=define, read_turn=read_turn, write_results=write_results)
