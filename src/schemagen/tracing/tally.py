"""Count the calls in some logs, and group those that failed. No result is kept."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pydantic_core import from_json

from schemagen._util.text import clip
from schemagen.providers import estimate
from schemagen.tracing.conversations import Conversation, Conversations, Group, LoggedCall
from schemagen.tracing.events import Called, Offered, Ran, Returned, Said, Transcript, has_unique_id, text_of
from schemagen.tracing.failures import NO_FAULT_OF_THE_CALL, NO_SUCH_TOOL, error_in, with_values, without_values
from schemagen.tracing.tools import Judge, LoggedTools, Refusal, Sets, likely_tool

OVERSIZED_CHARACTERS = 40_000
RECURRING, INVALID, OVERSIZED = "recurring-error", "invalid-arguments", "oversized-result"
_MAX_NAME_CHARACTERS = 200
_NO_OBJECT = Refusal(None, *["The arguments are not a JSON object."] * 2)


@dataclass
class ToolTally:
    """The calls of one name in the logs."""

    likely: Judge | None
    """For today's tool that the name seems to mean."""
    calls: Group = field(default_factory=Group)
    successes: int = 0
    failures: int = 0
    """By their results. A call that only the schema refuses is no success either."""
    refused_successes: int = 0
    result_tokens: int = 0
    is_said_unknown: bool = False
    groups: dict[tuple[str, str | None], Group] = field(default_factory=lambda: defaultdict(Group))
    """By the kind of finding, and then by the masked error or the refused parameter."""
    largest_result: int = 0


class Tally:
    def __init__(self, sets: Sets, *, show_values: bool, keep_repairs: bool) -> None:
        self.conversations = Conversations()
        self.logged = LoggedTools()
        self.tools: dict[str, ToolTally] = {}
        self.repairs: list[tuple[LoggedCall, LoggedCall]] = []
        """Each failure that the model mended without help, with the call that did it."""
        self._sets = sets
        self._show_values = show_values
        self._keep_repairs = keep_repairs
        self._waiting: set[Conversation] = set()

    def add(self, transcript: Transcript, place: str) -> None:
        conversation, events = self.conversations.place(transcript)
        if type(first := transcript.events[0]) is Offered:
            conversation.offered = self.logged.read(first.definitions)
        for event in events:
            if type(event) is Said:
                if conversation.failed and event.role == "user":
                    for failure in conversation.failed.values():
                        failure.has_user_spoken = True
            elif type(event) is Called:
                if self.conversations.by_waiting_id and transcript.is_history:
                    self._forget_reply(event, conversation)
                self._call(event, conversation, place, transcript.is_history)
            elif type(event) is Returned:
                self._answer(event, conversation)
            elif type(event) is Ran:
                self._run(event, conversation, place)
            if self._keep_repairs:
                conversation.history.append(event)
        if conversation.waiting:
            self._waiting.add(conversation)
            self.conversations.by_waiting_id.update((call.event.id, conversation) for call in conversation.waiting)

    def finish(self) -> None:
        """Judge the arguments of the calls whose result no log has."""
        for conversation in sorted(self._waiting, key=lambda conversation: conversation.number):
            for call in conversation.waiting:
                self._judge(call, error=None)

    def _call(self, event: Called, conversation: Conversation, place: str, is_in_history: bool = False) -> None:
        if event.name not in self.tools:
            event.name = clip(event.name, _MAX_NAME_CHARACTERS)
            spec = likely_tool(event.name, self._sets)
            self.tools.setdefault(event.name, ToolTally(Judge(spec) if spec else None))
        conversation.waiting.append(LoggedCall(event, conversation, place, len(conversation.history), is_in_history))

    def _forget_reply(self, event: Called, conversation: Conversation) -> None:
        """A reply that was logged by itself comes again in the next request, which tells whose it is."""
        holder = self.conversations.by_waiting_id.get(event.id, conversation) if has_unique_id(event) else conversation
        for call in holder.waiting:
            if not call.is_in_history and (call.event.id, call.event.name) == (event.id, event.name):
                holder.waiting.remove(call)
                holder.history[:] = [other for other in holder.history if other is not call.event]
                return

    def _run(self, event: Ran, conversation: Conversation, place: str) -> None:
        result = event.result
        holder = self.conversations.by_waiting_id.get(result.id) if result.id else None
        if holder and not conversation.waiting and _waiting_call(result, holder):  # A trace may have several agents.
            conversation = holder
        if _waiting_call(result, conversation) is None:  # A framework may give the call an id of its own.
            result = replace(result, id="")
        if _waiting_call(result, conversation) is None:
            self._call(event.call, conversation, place)
        elif result.content is None and not result.is_error:
            return  # The next request has the result.
        self._answer(result, conversation)
        if self._keep_repairs:
            conversation.history.append(result)

    def _answer(self, event: Returned, conversation: Conversation) -> None:
        call = _waiting_call(event, conversation)
        if call is None:
            return
        conversation.waiting.remove(call)
        self.conversations.by_waiting_id.pop(event.id, None)
        text = text_of(event.content)
        tool = self.tools[call.event.name]
        tool.result_tokens += estimate(text)
        if len(text) > OVERSIZED_CHARACTERS:
            tool.groups[OVERSIZED, None].add(call)
            tool.largest_result = max(tool.largest_result, len(text))
        error = error_in(text, is_flagged=event.is_error)
        if self._judge(call, error):
            tool.successes += 1
            if conversation.failed:
                self._note_repair(call)
        else:
            conversation.failed[call.event.name] = call

    def _judge(self, call: LoggedCall, error: str | None) -> bool:
        """Put a call in its group if it went wrong, and tell whether all was well."""
        name = call.event.name
        tool = self.tools[name]
        tool.calls.count += 1
        if not tool.successes:  # Only a tool that never works may turn out to be unknown.
            tool.calls.places.setdefault(call.conversation.number, call.place)
        refusal = self._refusal_of(call, has_failed=error is not None)
        if error is None and refusal is None:
            return True
        tool.failures += error is not None
        tool.refused_successes += error is None
        tool.is_said_unknown |= bool(NO_SUCH_TOOL.search(error or ""))
        if refusal:
            call.group = tool.groups[INVALID, refusal.parameter]
            message, masked = refusal.message, refusal.masked
        elif error and not NO_FAULT_OF_THE_CALL.match(error):
            message, masked = error, without_values(error, name, call.arguments)
            call.group = tool.groups[RECURRING, masked]
        else:
            return False
        if not call.group.count:
            call.group.sample = with_values(message if self._show_values else masked)
            call.group.arguments = call.arguments or {}
        call.group.add(call)
        return False

    def _refusal_of(self, call: LoggedCall, *, has_failed: bool) -> Refusal | None:
        arguments = call.event.arguments
        if arguments is None:
            return None
        with suppress(ValueError, TypeError):
            arguments = from_json(arguments) if isinstance(arguments, str) else arguments
        if not isinstance(arguments, dict):  # A tool's own span may hold its one argument as plain text.
            return _NO_OBJECT if has_failed or call.event.id else None
        call.arguments = arguments
        offered = call.conversation.offered
        judge = (offered and offered.get(call.event.name)) or self.tools[call.event.name].likely
        return judge.refusal_of(arguments, has_failed=has_failed) if judge else None

    def _note_repair(self, success: LoggedCall) -> None:
        failure = success.conversation.failed.pop(success.event.name, None)
        if failure is None or success.arguments is None:
            return
        before, after = failure.arguments or {}, success.arguments
        changed = [key for key in before | after if before.get(key) != after.get(key)]
        if failure.group and len(changed) == 1:
            failure.group.repairs[changed[0]] += 1
            failure.group.changes.setdefault(changed[0], (before.get(changed[0]), after.get(changed[0])))
        if self._keep_repairs and failure.group and changed and not failure.has_user_spoken:
            self.repairs.append((failure, success))


def _waiting_call(result: Returned, conversation: Conversation) -> LoggedCall | None:
    """Ids repeat, so a result is for the latest call with its id. Without ids, results come in the calls' order."""
    for call in reversed(conversation.waiting) if result.id else conversation.waiting:
        if result.answers(call.event):
            return call
    return None
