"""What happens in a conversation, whatever the format of its log. Nothing in it has been checked."""

import json
from dataclasses import dataclass
from typing import Any

_UNIQUE_ID_CHARACTERS = 16
"""A shorter id is a counter, which another conversation may well have too."""

# These are plain classes with slots, since a log has millions and they are the quickest to make.


@dataclass(slots=True)
class Said:
    role: str
    """One of "system", "user" and "assistant"."""
    text: str


@dataclass(slots=True)
class Called:
    id: str
    name: str
    arguments: Any
    """An object or its JSON text. None if the log does not keep them."""


@dataclass(slots=True)
class Returned:
    id: str
    content: Any
    is_error: bool = False
    name: str = ""

    def answers(self, call: Called) -> bool:
        return self.id == call.id if self.id and call.id else self.name in ("", call.name)


@dataclass(slots=True)
class Ran:
    """A tool's own record of a call, which the model's messages may show too."""

    call: Called
    result: Returned


@dataclass(slots=True)
class Offered:
    definitions: list[Any]


Event = Said | Called | Returned | Ran | Offered


@dataclass(slots=True, eq=False)
class Transcript:
    """The events of one conversation in one record."""

    events: list[Event]
    """Never empty. The tools that were offered come first."""
    is_history: bool = False
    """Whether it starts at the beginning, and so may repeat an earlier record. Else it only adds to one."""
    session: str = ""
    """What the log calls the conversation."""
    shares_calls: bool = False
    """Whether its format writes a call in several records, in any order."""


def has_unique_id(event: Event) -> bool:
    return isinstance(event, Called | Returned) and len(event.id) >= _UNIQUE_ID_CHARACTERS


def step_of(event: Event) -> str | None:
    """What tells a user's message, a call or a result from others. None for any other event.

    The system prompt may tell the time, and the model's own text is often not sent back as it came.
    """
    if type(event) is Called:
        return event.id + event.name + ("" if has_unique_id(event) else str(event.arguments).replace(" ", ""))
    if type(event) is Returned:
        return event.id
    return event.text if type(event) is Said and event.role == "user" else None


def text_of(content: Any) -> str:
    """The text in a message's content. Data is written as JSON, and pictures and files count for nothing."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, list) and all(map(_is_block, content)):
        return "\n".join(block.get("text") or "" for block in content)
    return json.dumps(content, ensure_ascii=False)


def _is_block(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    if "text" in item:
        return isinstance(item["text"], str) and "type" in item
    return item.get("type") in _TEXTLESS_BLOCKS


_TEXTLESS_BLOCKS = (
    *("image", "image_url", "input_image", "audio", "input_audio", "document", "file", "input_file"),
    *("thinking", "redacted_thinking", "reasoning", "refusal", "tool_use", "tool_call", "tool_reference"),
)
