"""Find the conversations in a record, wherever their messages sit."""

from typing import Any

from schemagen.tracing.events import Event, Offered, Said, Transcript, text_of
from schemagen.tracing.formats import MALFORMED, claude_code, events_of, spans

_MAX_DEPTH = 12
_TEXT_KEYS = ("system", "instructions", "input")
_SESSION_KEYS = ("conversation_id", "session_id", "sessionId", "thread_id")


def transcripts_in(record: Any, seen_calls: set[int]) -> list[Transcript]:
    fields = record if isinstance(record, dict) else {}
    try:
        if "resourceSpans" in fields:
            return list(spans.read(record))
        if "sessionId" in fields and ("message" in fields or fields.get("type") == "progress"):
            return claude_code.read(record, seen_calls)
        found = _in_value(record, depth=0)
    except (*MALFORMED, RecursionError):
        return []
    if len(found) == 1:
        found[0].session = next((str(fields[key]) for key in _SESSION_KEYS if fields.get(key)), "")
    return [transcript for transcript in found if transcript.is_history or not _is_preamble(transcript)]


def _in_value(value: Any, depth: int) -> list[Transcript]:
    if depth > _MAX_DEPTH or not isinstance(value, dict | list):
        return []
    if isinstance(value, list):
        return _in_list(value, depth)
    events = events_of(value)
    return _in_object(value, depth) if events is None else [Transcript(events)]


def _in_list(items: list[Any], depth: int) -> list[Transcript]:
    events: list[Event] = []
    inner: list[Transcript] = []
    for item in items:
        if isinstance(item, dict) and (own := events_of(item)) is not None:
            events += own
        elif isinstance(item, list) or not events:
            inner += _in_value(item, depth + 1)
    if any(transcript.is_history for transcript in inner):
        return inner
    if inner:  # Each message was in a wrapper of its own.
        events = [event for transcript in inner for event in transcript.events] + events
    is_history = any(type(event) is Said and event.role == "user" for event in events)
    return [Transcript(events, is_history)] if events else []


def _in_object(record: dict[str, Any], depth: int) -> list[Transcript]:
    """Join a request's tools, its history and the reply, in whatever order the record has them."""
    keys = (key for key, value in record.items() if isinstance(value, dict | list) or key in _TEXT_KEYS)
    found = [transcript for key in keys for transcript in _in_member(record, key, depth)]
    if len(found) < 2:
        return found
    histories = [transcript for transcript in found if transcript.is_history]
    others = [transcript for transcript in found if not transcript.is_history]
    preamble = [event for transcript in others if _is_preamble(transcript) for event in transcript.events]
    preamble.sort(key=lambda event: not isinstance(event, Offered))
    rest = [event for transcript in others if not _is_preamble(transcript) for event in transcript.events]
    if not histories:
        return [Transcript(preamble + rest)]
    for history in histories:
        history.events[:0] = preamble
    histories[-1].events += rest
    return histories


def _in_member(record: dict[str, Any], key: str, depth: int) -> list[Transcript]:
    match key, record[key]:
        case "tools", list(definitions):
            return [Transcript([Offered(definitions)])]
        case ("system", str() | list() as content) | ("instructions", str() as content):
            return [Transcript([Said("system", text_of(content))])]
        case "systemInstruction" | "system_instruction", dict(message):
            return _in_value(message | {"role": "system"}, depth + 1)
        case "input", str(text) if "model" in record:
            return [Transcript([Said("user", text)], is_history=True)]
    return _in_value(record[key], depth + 1)


def _is_preamble(transcript: Transcript) -> bool:
    return all(
        isinstance(event, Offered) or (isinstance(event, Said) and event.role == "system")
        for event in transcript.events
    )
