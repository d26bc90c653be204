"""A file for each format of messages. A reader may raise at a message that is malformed."""

from typing import Any

from schemagen.tracing.events import Event
from schemagen.tracing.formats import anthropic, chat, gemini, langchain, pydantic_ai, responses

MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


def events_of(message: dict[str, Any]) -> list[Event] | None:
    """What happens in a message, or None for an object that is no message."""
    try:
        if "parts" in message:
            return pydantic_ai.read(message) if "kind" in message else gemini.read(message)
        if "role" in message:
            return (isinstance(message.get("content"), list) and anthropic.read(message)) or chat.read(message)
        if "type" in message:
            return responses.read(message) or langchain.read(message)
    except MALFORMED:
        pass
    return None
