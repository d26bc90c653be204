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
    """JSON data. If the framework has no place for some media, it stands beside a note of what was left out."""
    media: list[Any]
    """The framework's own blocks."""

    @property
    def text(self) -> str:
        return as_text(self.data)


def reply_of(result: Result, block_for: Callable[[Media], Any]) -> Reply:
    """Split a successful result. `block_for` gives None for media that the framework cannot take."""
    content = content_of(result, block_for)
    data = content.data["data"]
    if "left_out" in content.data:
        data = {"data": data, "left_out": content.data["left_out"]}
    elif data is None and content.blocks:
        data = "The result is attached."
    return Reply(data, content.blocks)


def holds_any(data: Any, kinds: tuple[type, ...]) -> bool:
    """Whether a tool returned one of a framework's own objects, alone or in a list."""
    if isinstance(data, list):
        return any(isinstance(item, kinds) for item in data)
    return isinstance(data, kinds)


def as_text(data: Any) -> str:
    """Text as it is, and any other JSON data as JSON."""
    if isinstance(data, str):
        return data
    return to_json(data)


def error_text(result: Result) -> str:
    """What the model is told of a failure. The text of a framework's own error is left as its author wrote it."""
    if result.error == TOOL_ERROR:
        return str(result.hint)
    text = f"{result.error}: {result.hint}"
    if result.retryable:
        text += " The same call may succeed later."
    return text
