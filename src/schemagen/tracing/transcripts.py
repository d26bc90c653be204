"""Find the conversations in a record, wherever their messages sit."""

from dataclasses import replace
from typing import Any

from schemagen.tracing import spans
from schemagen.tracing.events import Called, Event, Offered, Said, Transcript, has_unique_id, step_of, text_of
from schemagen.tracing.messages import MALFORMED, events_of

_MAX_DEPTH = 12
_TEXT_KEYS = ("system", "instructions", "input")
_SESSION_KEYS = ("conversation_id", "session_id", "sessionId", "thread_id")


def transcripts_in(record: Any) -> list[Transcript]:
    fields = record if isinstance(record, dict) else {}
    try:
        if "resourceSpans" in fields:
            return list(spans.read(record))
        if "sessionId" in fields and ("message" in fields or fields.get("type") == "progress"):
            return _in_claude_code_line(record)
        found = _in_value(record, depth=0)
    except (*MALFORMED, RecursionError):
        return []
    if len(found) == 1 and "run_type" not in fields:  # A run's `session_id` is its project.
        found[0].session = _session_in(fields)
    return [transcript for transcript in found if transcript.is_history or not _is_preamble(transcript)]


def _session_in(fields: dict[str, Any]) -> str:
    return next((str(fields[key]) for key in _SESSION_KEYS if fields.get(key)), "")


def _in_claude_code_line(line: dict[str, Any]) -> list[Transcript]:
    """A `progress` line repeats a subagent's calls, and a resumed session its history."""
    holder = line["data"]["message"] if line.get("type") == "progress" else line
    events = events_of(holder["message"])
    return [Transcript(events, session=str(line["sessionId"]), shares_calls=True)] if events else []


def _in_langsmith_run(run: dict[str, Any], depth: int) -> list[Transcript]:
    """The root and the model's runs each repeat the conversation. The others hold only scraps, as `prompts` do."""
    inner = _in_value(run.get("child_runs"), depth + 1)
    is_root, is_model = not run.get("parent_run_id"), run["run_type"] == "llm"
    if not (is_root or is_model) or "prompts" in (run["inputs"] or ()):
        return inner
    own = _in_object({key: run.get(key) for key in ("extra", "inputs", "outputs")}, depth)
    if is_root and is_model:  # Each request is a trace of its own, as in any log of requests.
        return own
    session = _session_in((run.get("extra") or {}).get("metadata") or {}) or str(run.get("trace_id") or run["id"])
    own = [transcript for transcript in own if is_model or transcript.is_history]
    return inner + [replace(transcript, is_history=True, session=session, shares_calls=True) for transcript in own]


def _in_value(value: Any, depth: int) -> list[Transcript]:
    if depth > _MAX_DEPTH or not isinstance(value, dict | list):
        return []
    if isinstance(value, list):
        return _in_list(value, depth)
    if "run_type" in value and "inputs" in value:
        return _in_langsmith_run(value, depth)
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
    found = _without_copies([member for key in keys if (member := _in_member(record, key, depth))])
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


def _without_copies(members: list[list[Transcript]]) -> list[Transcript]:
    """The transcripts under an object's keys, less each whose steps all stand in one under another key."""
    keys = {transcript: key for key, member in enumerate(members) for transcript in member}
    if len(members) < 2:
        return list(keys)
    steps = {one: [step for step in map(step_of, one.events) if step is not None] for one in keys}
    holders: dict[str, Transcript] = {}
    for transcript in sorted(filter(steps.get, keys), key=lambda one: -len(steps[one])):
        own, last = steps[transcript], transcript.events[-1]
        holder = holders.get(own[-1], transcript)
        # Without a telling id, a reply that repeats an answered call is the model's next try.
        is_next_try = type(last) is Called and not has_unique_id(last) and steps[holder][-1] != own[-1]
        if keys[holder] != keys[transcript] and set(own).issubset(steps[holder]) and not is_next_try:
            del keys[transcript]
        else:
            holders |= dict.fromkeys(own, transcript)
    return list(keys)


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
