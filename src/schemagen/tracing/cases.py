"""Cases for `eval`, from the failures that a model went on to repair."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from schemagen._util.text import to_json
from schemagen.evaluation.cases import read_cases
from schemagen.evaluation.conversation import Message
from schemagen.model import ToolSpec, UsageError
from schemagen.readers.declaration import Reading
from schemagen.tracing.conversations import LoggedCall
from schemagen.tracing.events import Called, Event, Returned, Said, text_of


def cases_of(
    repairs: Sequence[tuple[LoggedCall, LoggedCall]], own_names: Mapping[str, str], specs: Mapping[str, ToolSpec]
) -> Iterator[dict[str, Any]]:
    """The cases that `eval` would accept with these tools. Without tools, there is nothing to hold them to."""
    tools = [Reading(spec) for spec in specs.values()]
    for number, (failure, success) in enumerate(repairs, start=1):
        name = own_names.get(success.event.name, success.event.name)
        messages = _messages(failure.conversation.history[: failure.history_length], own_names)
        case = {"id": f"{name}-{number}", "messages": messages, "tool": name, "arguments": success.arguments}
        try:
            read_cases([("", case if tools else {"messages": messages, "tool": None})], tools)
        except UsageError:
            continue
        yield case


def _messages(history: Sequence[Event], own_names: Mapping[str, str]) -> list[Message]:
    """A history in the form of Chat Completions, up to the turn in which the model made its next call."""
    messages: list[Message] = []
    waiting: list[tuple[Called, str]] = []
    for position, event in enumerate(history):
        if isinstance(event, Said) and event.text.strip():
            if event.role != "system" or not messages:  # Some formats repeat it in each request.
                messages.append({"role": event.role, "content": event.text})
        elif isinstance(event, Called):
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            arguments = event.arguments if isinstance(event.arguments, str) else to_json(event.arguments or {})
            function = {"name": own_names.get(event.name, event.name), "arguments": arguments}
            waiting.append((event, event.id or f"call_{position}"))
            call = {"id": waiting[-1][1], "type": "function", "function": function}
            messages[-1].setdefault("tool_calls", []).append(call)
        elif isinstance(event, Returned) and (pair := next((one for one in waiting if event.answers(one[0])), None)):
            waiting.remove(pair)
            messages.append({"role": "tool", "tool_call_id": pair[1], "content": text_of(event.content)})
    while messages and messages[-1]["role"] == "assistant":
        messages.pop()
    return messages
