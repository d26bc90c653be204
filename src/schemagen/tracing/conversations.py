"""Tell which conversation a transcript belongs to, and which of its events are new.

A request log repeats the history in every record, and names no conversation. So a record goes on from the conversation
whose latest steps it holds. A step is a user's message, a call or a result: the system prompt may tell the time, and
the model's own text is often not sent back as it came.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from schemagen.tracing.events import UNIQUE_ID_CHARACTERS, Called, Event, Returned, Said, Transcript
from schemagen.tracing.judging import Judge


@dataclass(slots=True, eq=False)
class Conversation:
    number: int
    waiting: list["LoggedCall"] = field(default_factory=list)
    """The calls that have no result yet."""
    failed: dict[str, "LoggedCall"] = field(default_factory=dict)
    """By its tool, each failure that the model may yet repair."""
    offered: dict[str, Judge] | None = None
    history: list[Event] = field(default_factory=list)
    """Kept only for writing cases."""


@dataclass(slots=True, eq=False)
class LoggedCall:
    event: Called
    conversation: Conversation
    place: str
    history_length: int
    is_in_history: bool
    arguments: dict[str, Any] | None = None
    group: "Group | None" = None
    has_user_spoken: bool = False
    """Whether the user has said more since it failed."""


@dataclass
class Group:
    """Calls that went wrong in the same way."""

    sample: str = ""
    count: int = 0
    places: dict[int, str] = field(default_factory=dict)
    """By the number of each conversation, where it first happened there."""
    repairs: Counter[str] = field(default_factory=Counter)
    """How often a change of each parameter alone made the next call succeed."""
    changes: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    """For each such parameter, a value that was refused and the one that was taken."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """Those of its first call."""

    def add(self, call: LoggedCall) -> None:
        self.count += 1
        self.places.setdefault(call.conversation.number, call.place)


class Conversations:
    def __init__(self) -> None:
        self.count = 0
        self._by_ending: dict[int, list[Conversation]] = {}
        self._by_added_step: dict[int, Conversation] = {}
        """The steps that a later record added. A request that is sent again holds these, but not the ending."""
        self._by_start: dict[int, tuple[Conversation, list[tuple[int, int]]]] = {}
        """The steps of each conversation's first record, which is its longest if the log has the newest first."""
        self._by_session: dict[str, Conversation] = {}
        self.latest: Conversation | None = None
        self.by_waiting_id: dict[str, Conversation] = {}

    def place(self, transcript: Transcript) -> tuple[Conversation, int]:
        """A transcript's conversation, and the position of its first new event."""
        conversation, start = self._place_history(transcript.events) if transcript.is_history else (None, 0)
        self.latest = conversation or self._continued(transcript) or self._new()
        if transcript.session:
            self._by_session[transcript.session] = self.latest
        return self.latest, start

    def _new(self) -> Conversation:
        self.count += 1
        return Conversation(self.count)

    def _continued(self, transcript: Transcript) -> Conversation | None:
        if transcript.session:
            return self._by_session.get(transcript.session)
        answered_ids = (event.id for event in transcript.events if isinstance(event, Returned))
        return self.by_waiting_id.get(next(answered_ids, ""), self.latest)

    def _place_history(self, events: list[Event]) -> tuple[Conversation, int]:
        steps = _steps(events)
        start = next((mark for mark, at in steps if len(getattr(events[at], "id", "")) >= UNIQUE_ID_CHARACTERS), None)
        if start in self._by_start:
            first, longer = self._by_start[start]
            if len(steps) < len(longer) and longer[len(steps) - 1][0] == steps[-1][0]:
                return first, len(events)
        conversation, known = self._known_steps(steps, events)
        if conversation is None:
            conversation = self._new()
            if start:
                self._by_start[start] = conversation, steps
        else:
            self._by_added_step.update((mark, conversation) for mark, _ in steps[known:])
        if known < len(steps):
            self._by_ending.setdefault(steps[-1][0], []).append(conversation)
        return conversation, steps[known - 1][1] + 1 if known else 0

    def _known_steps(self, steps: list[tuple[int, int]], events: list[Event]) -> tuple[Conversation | None, int]:
        """Two whole conversations may be the same, so an ending counts only where something follows it."""
        repeated: tuple[Conversation | None, int] = None, 0
        for known in range(len(steps), 0, -1):
            mark, position = steps[known - 1]
            if known < len(steps) and (ended := self._by_ending.pop(mark, None)):
                if len(ended) > 1:
                    self._by_ending[mark] = ended
                return ended.pop(), known
            if repeated[0] is None and mark in self._by_added_step:
                repeated = self._by_added_step[mark], known
                if len(getattr(events[position], "id", "")) >= UNIQUE_ID_CHARACTERS:
                    break
        return repeated


def _steps(events: list[Event]) -> list[tuple[int, int]]:
    """Each step's mark and position. A mark covers only the last three steps, since a long history loses its start."""
    steps = []
    older = old = ""
    for position, event in enumerate(events):
        if type(event) is Said and event.role == "user":
            step = event.text
        elif type(event) is Called:
            step = f"{event.id}{event.name}{event.arguments}".replace(" ", "")
        elif type(event) is Returned:
            step = event.id
        else:
            continue
        steps.append((hash((older, old, step)), position))
        older, old = old, step
    return steps
