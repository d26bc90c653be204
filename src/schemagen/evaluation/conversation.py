"""A case's conversation: read in the form of Chat Completions, and written in the form of each API."""

import itertools
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from schemagen._util.text import to_json
from schemagen.model import UsageError
from schemagen.providers._messages import part

Message = dict[str, Any]

SYSTEM_ROLES = ("system", "developer")
_ROLES = (*SYSTEM_ROLES, "user", "assistant", "tool")
_CALL_FORM = '{"id": "call_1", "function": {"name": "get_order", "arguments": "{}"}}'
# The characters that Anthropic takes, at the length that OpenAI takes.
_PORTABLE_ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")


def read_messages(written: Any) -> list[Message]:
    """Messages with plain text and only the keys that every API has a place for. Raises `UsageError`."""
    if not isinstance(written, list | tuple):
        raise UsageError('"messages" must be a list such as [{"role": "user", "content": "Hello"}].')
    reader = _Reader()
    for number, message in enumerate(written, start=1):
        try:
            reader.add(message)
        except UsageError as error:
            raise UsageError(f"message {number}: {error}") from None
    reader.require_answered()
    return reader.messages


class _Reader:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._used_ids: set[str] = set()
        self._waiting: list[tuple[str, str]] = []
        """The calls without a result so far, each with the id that was written and the one that is sent."""

    def add(self, message: Any) -> None:
        if not isinstance(message, Mapping) or message.get("role") not in _ROLES:
            raise UsageError(f'it must be an object whose "role" is one of {", ".join(_ROLES)}.')
        role, text = message["role"], _text_of(message.get("content"))
        if role == "tool":
            self.messages.append({"role": role, "tool_call_id": self._answer(message), "content": text})
            return
        self.require_answered()
        calls = message.get("tool_calls") if role == "assistant" else None
        if calls:
            read_calls = [self._call(call) for call in (calls if isinstance(calls, list | tuple) else [None])]
            self.messages.append({"role": role, "content": text if text.strip() else None, "tool_calls": read_calls})
        elif text.strip():
            self.messages.append({"role": role, "content": text})
        else:
            raise UsageError('it is empty. Give it "content", or remove it.')

    def require_answered(self) -> None:
        if self._waiting:
            remedy = 'Follow it with {"role": "tool", "tool_call_id": ..., "content": ...}.'
            raise UsageError(f'the call "{self._waiting[0][0]}" has no result. {remedy}')

    def _call(self, call: Any) -> Message:
        match call:
            case {"id": str(written_id), "function": {"name": str(name), "arguments": arguments}} if name:
                function = {"name": name, "arguments": _arguments_text(arguments)}
            case _:
                raise UsageError(f'"tool_calls" must be a list of calls such as {_CALL_FORM}.')
        # Real logs repeat ids, which Anthropic refuses.
        ids = itertools.chain([written_id], (f"call_{number}" for number in itertools.count(len(self._used_ids))))
        sent_id = next(text for text in ids if text not in self._used_ids and _PORTABLE_ID.fullmatch(text))
        self._used_ids.add(sent_id)
        self._waiting.append((written_id, sent_id))
        return {"id": sent_id, "type": "function", "function": function}

    def _answer(self, message: Mapping[str, Any]) -> str:
        for position, (written_id, _) in enumerate(self._waiting):
            if written_id == message.get("tool_call_id"):
                return self._waiting.pop(position)[1]
        raise UsageError('its "tool_call_id" must be the id of a call just before it that has no result yet.')


def _text_of(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not (isinstance(content, list | tuple) and all(isinstance(part(block, "text"), str) for block in content)):
        raise UsageError('its "content" must be text. Write data as JSON text, and leave out images and files.')
    return "\n".join(part(block, "text") for block in content)


def _arguments_text(arguments: Any) -> str:
    with suppress(ValueError, TypeError, RecursionError):
        text = (arguments if isinstance(arguments, str) else to_json(arguments)) or "{}"
        if isinstance(json.loads(text), dict):
            return text
    raise UsageError('a call\'s "arguments" must be a JSON object, or the text of one.')


def for_chat(messages: Sequence[Message]) -> dict[str, Any]:
    return {"messages": list(messages)}


def for_responses(messages: Sequence[Message]) -> dict[str, Any]:
    items: list[Message] = []
    for message in messages:
        role, text = message["role"], message["content"]
        if role == "tool":
            items.append({"type": "function_call_output", "call_id": message["tool_call_id"], "output": text})
        elif text:
            items.append({"role": role, "content": text})
        for call in message.get("tool_calls", ()):
            items.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    return {"input": items}


def for_anthropic(messages: Sequence[Message]) -> dict[str, Any]:
    """Anthropic takes the system prompt apart, and all the results of one turn in one message."""
    turns: list[Message] = []
    for message in messages:
        if message["role"] in SYSTEM_ROLES:
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += _anthropic_blocks(message)
    for turn in turns:
        if [block["type"] for block in turn["content"]] == ["text"]:
            turn["content"] = turn["content"][0]["text"]
    system = "\n\n".join(message["content"] for message in messages if message["role"] in SYSTEM_ROLES)
    return {"system": system, "messages": turns} if system else {"messages": turns}


def _anthropic_blocks(message: Message) -> list[Message]:
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}]
    blocks = [{"type": "text", "text": message["content"]}] if message["content"] else []
    for call in message.get("tool_calls", ()):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
    return blocks
