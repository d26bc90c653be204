"""Tell which conversation a transcript belongs to, and which of its events are new.

A request log repeats the history in every record, and names no conversation. So a record goes on from the conversation
whose latest steps it holds.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from schemagen.tracing.events import Called, Event, Returned, Transcript, has_unique_id, step_of
from schemagen.tracing.tools import Judge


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
        self._by_shared_call: dict[int, Conversation] = {}
        self.latest: Conversation | None = None
        self.by_waiting_id: dict[str, Conversation] = {}

    def place(self, transcript: Transcript) -> tuple[Conversation, list[Event]]:
        """A transcript's conversation, and those of its events that are new."""
        if transcript.shares_calls:
            self.latest, events = self._place_shared(transcript.events, transcript.session)
        elif transcript.is_history:
            self.latest, events = self._place_history(transcript.events)
        else:
            self.latest, events = self._continued(transcript) or self._new(), transcript.events
        if transcript.session:
            self._by_session[transcript.session] = self.latest
        return self.latest, events

    def _new(self) -> Conversation:
        self.count += 1
        return Conversation(self.count)

    def _continued(self, transcript: Transcript) -> Conversation | None:
        if transcript.session:
            return self._by_session.get(transcript.session)
        answered_ids = (event.id for event in transcript.events if isinstance(event, Returned))
        return self.by_waiting_id.get(next(answered_ids, ""), self.latest)

    def _place_shared(self, events: list[Event], session: str) -> tuple[Conversation, list[Event]]:
        """What is new begins at the first call that is not known, or else after the last that is."""
        uses: Counter[str | None] = Counter()
        marks = {}
        for position, event in enumerate(events):
            if type(event) is Called:
                uses[step := step_of(event)] += 1
                marks[position] = hash((has_unique_id(event) or session, step, uses[step]))
        known = {at: self._by_shared_call[mark] for at, mark in marks.items() if mark in self._by_shared_call}
        conversation = self._by_session.get(session) or next(iter(known.values()), None) or self._new()
        self._by_shared_call.update(dict.fromkeys(marks.values(), conversation))
        start = min([max(known) + 1, *marks.keys() - known.keys()]) if known else 0
        return conversation, [events[at] for at in range(start, len(events)) if at not in known]

    def _place_history(self, events: list[Event]) -> tuple[Conversation, list[Event]]:
        steps = _steps(events)
        start = next((mark for mark, position in steps if has_unique_id(events[position])), None)
        if start in self._by_start:
            first, longer = self._by_start[start]
            if len(steps) < len(longer) and longer[len(steps) - 1][0] == steps[-1][0]:
                return first, []
        conversation, known = self._known_steps(steps, events)
        if conversation is None:
            conversation = self._new()
            if start:
                self._by_start[start] = conversation, steps
        else:
            self._by_added_step.update((mark, conversation) for mark, _ in steps[known:])
        if known < len(steps):
            self._by_ending.setdefault(steps[-1][0], []).append(conversation)
        return conversation, events[steps[known - 1][1] + 1 :] if known else events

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
                if has_unique_id(events[position]):
                    break
        return repeated


def _steps(events: list[Event]) -> list[tuple[int, int]]:
    """Each step's mark and position. A mark covers only the last three steps, since a long history loses its start."""
    steps = []
    older = old = ""
    for position, event in enumerate(events):
        if (step := step_of(event)) is not None:
            steps.append((hash((older, old, step)), position))
            older, old = old, step
    return steps
