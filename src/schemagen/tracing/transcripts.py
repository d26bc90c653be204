"""Find the conversations in a record, wherever their messages sit."""

from typing import Any

from schemagen.tracing.events import Event, Offered, Said, Transcript, text_of
from schemagen.tracing.formats import MALFORMED, claude_code, events_of, spans

_MAX_DEPTH = 12
_SYSTEM_KEYS = frozenset({"system", "instructions"})
_SESSION_KEYS = ("conversation_id", "session_id", "sessionId", "thread_id")
_GEMINI_SYSTEM_KEYS = frozenset({"systemInstruction", "system_instruction"})


class TranscriptFinder:
    def __init__(self) -> None:
        self._claude_code = claude_code.Reader()

    def find(self, record: Any) -> list[Transcript]:
        try:
            if isinstance(record, dict) and "resourceSpans" in record:
                return list(spans.read(record))
            if (
                isinstance(record, dict)
                and "sessionId" in record
                and ("message" in record or record.get("type") == "progress")
            ):
                return self._claude_code.read(record)
            found = _in_value(record, depth=0) if isinstance(record, dict | list) else []
        except (*MALFORMED, RecursionError):
            return []
        if isinstance(record, dict) and len(found) == 1:
            found[0].session = next((str(record[key]) for key in _SESSION_KEYS if key in record), "")
        return [transcript for transcript in found if transcript.is_history or not _is_preamble(transcript)]


def _in_value(value: dict[str, Any] | list[Any], depth: int) -> list[Transcript]:
    if depth > _MAX_DEPTH:
        return []
    if isinstance(value, list):
        return _in_list(value, depth)
    events = events_of(value)
    return _in_object(value, depth) if events is None else [Transcript(events)]


def _in_list(items: list[Any], depth: int) -> list[Transcript]:
    events: list[Event] = []
    inner: list[Transcript] = []
    for item in items:
        if isinstance(item, dict):
            own = events_of(item)
            if own is not None:
                events += own
            elif not events:
                inner += _in_object(item, depth + 1)
        elif isinstance(item, list):
            inner += _in_value(item, depth + 1)
    if any(transcript.is_history for transcript in inner):
        return inner
    if inner:  # Each message was in a wrapper of its own.
        events = [event for transcript in inner for event in transcript.events] + events
    is_history = any(isinstance(event, Said) and event.role == "user" for event in events)
    return [Transcript(events, is_history)] if events else []


def _in_object(record: dict[str, Any], depth: int) -> list[Transcript]:
    """Join a request's tools, its history and the reply, in whatever order the record has them."""
    found: list[Transcript] = []
    for key, value in record.items():
        if isinstance(value, dict | list):
            found += _in_member(key, value, depth)
        elif key in _SYSTEM_KEYS and isinstance(value, str):
            found.append(Transcript([Said("system", value)]))
        elif key == "input" and isinstance(value, str) and "model" in record:
            found.append(Transcript([Said("user", value)], is_history=True))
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


def _in_member(key: str, value: dict[str, Any] | list[Any], depth: int) -> list[Transcript]:
    if key == "tools" and isinstance(value, list):
        return [Transcript([Offered(value)])]
    if key == "system" and isinstance(value, list):
        return [Transcript([Said("system", text_of(value))])]
    if key in _GEMINI_SYSTEM_KEYS and isinstance(value, dict):
        value = value | {"role": "system"}
    return _in_value(value, depth + 1)


def _is_preamble(transcript: Transcript) -> bool:
    return all(
        isinstance(event, Offered) or (isinstance(event, Said) and event.role == "system")
        for event in transcript.events
    )
