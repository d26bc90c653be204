"""Claude Code's JSON Lines, in which each line has a piece of one of Anthropic's messages."""

from typing import Any

from schemagen.tracing.events import UNIQUE_ID_CHARACTERS, Called, Event, Transcript
from schemagen.tracing.formats import MALFORMED, events_of


class Reader:
    """A `progress` line repeats a subagent's calls, and a resumed session repeats its history, so ids are kept."""

    def __init__(self) -> None:
        self._seen_ids: set[int] = set()

    def read(self, line: dict[str, Any]) -> list[Transcript]:
        try:
            holder = line["data"]["message"] if line.get("type") == "progress" else line
            events = events_of(holder["message"])
        except MALFORMED:
            return []
        new = [event for event in events or () if self._is_new(event, str(line["sessionId"]))]
        return [Transcript(new, session=str(line["sessionId"]))] if new else []

    def _is_new(self, event: Event, session: str) -> bool:
        if not isinstance(event, Called):
            return True
        known = len(self._seen_ids)
        scope = session if len(event.id) < UNIQUE_ID_CHARACTERS else ""
        self._seen_ids.add(hash((scope, event.id, event.name, repr(event.arguments))))
        return len(self._seen_ids) > known
