"""Write a result as a framework's tool would: the value itself, since the framework marks failures in its own way."""

from collections.abc import Callable
from typing import Any, NamedTuple

from schemagen._util.text import to_json
from schemagen.providers._content import content_of
from schemagen.results.media import Media
from schemagen.results.result import TOOL_ERROR, Result


class Reply(NamedTuple):
    """What a successful call sends to the model."""

    data: Any
    """JSON data. If it was cut short, or some media have no place in the framework, it stands beside a note."""
    media: list[Any]
    """The framework's own blocks."""

    @property
    def text(self) -> str:
        return as_text(self.data)


def reply_of(result: Result, block_for: Callable[[Media], Any]) -> Reply:
    """Split a successful result. `block_for` gives None for media that the framework cannot take."""
    content = content_of(result, block_for)
    data = content.data["data"]
    if notes := {key: content.data[key] for key in ("hint", "left_out") if key in content.data}:
        data = {"data": data, **notes}
    elif data is None and content.blocks:
        data = "The result is attached."
    return Reply(data, content.blocks)


def is_sent_as_returned(result: Result) -> bool:
    """Whether a framework may write its own tool's result itself: nothing is attached, cut short or withheld."""
    return result.ok and result.hint is None and not result.media and result._sendable_data() is result.data


def as_text(data: Any) -> str:
    """Text as it is, and any other JSON data as JSON."""
    return data if isinstance(data, str) else to_json(data)


def error_text(result: Result) -> str:
    """What the model is told of a failure. The text of a framework's own error is left as its author wrote it."""
    if result.error == TOOL_ERROR:
        return str(result.hint)
    text = f"{result.error}: {result.hint}"
    if result.retryable:
        text += " The same call may succeed later."
    return text
