"""Claude Code's JSON Lines, in which each line has a piece of one of Anthropic's messages."""

from typing import Any

from schemagen.tracing.events import UNIQUE_ID_CHARACTERS, Called, Transcript
from schemagen.tracing.formats import events_of


def read(line: dict[str, Any], seen_calls: set[int]) -> list[Transcript]:
    """A `progress` line repeats a subagent's calls, and a resumed session its history, so those seen are left out."""
    holder = line["data"]["message"] if line.get("type") == "progress" else line
    session, events = str(line["sessionId"]), []
    for event in events_of(holder["message"]) or ():
        if isinstance(event, Called):
            scope = session if len(event.id) < UNIQUE_ID_CHARACTERS else ""
            if (mark := hash((scope, event.id, event.name, repr(event.arguments)))) in seen_calls:
                continue
            seen_calls.add(mark)
        events.append(event)
    return [Transcript(events, session=session)] if events else []
