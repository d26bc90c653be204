"""Read responses, which may be SDK objects or plain dicts, and the Chat Completions shapes that many share."""

from collections.abc import Mapping, Sequence
from typing import Any

from schemagen.providers._base import Answer, Call, Rendered
from schemagen.text import to_json


def part(holder: Any, *names: str) -> Any:
    """The first of these keys or attributes that is there and not None."""
    for name in names:
        value = holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
        if value is not None:
            return value
    return None


def parts(holder: Any, name: str) -> Sequence[Any]:
    """A list under a key or attribute; empty where there is text or nothing."""
    value = part(holder, name)
    return value if isinstance(value, list | tuple) else ()


def result_text(answer: Answer) -> str:
    return to_json(answer.result.to_dict())


def chat_definition(tool: Rendered, **extra: Any) -> dict[str, Any]:
    return {"type": "function", "function": tool.head() | {"parameters": tool.schema} | extra}


def chat_calls(response: Any) -> list[Call]:
    """The calls of a completion's first choice, of a response with one message, or of the message itself."""
    choice = next(iter(parts(response, "choices")), response)
    calls = []
    for call in parts(part(choice, "message") or choice, "tool_calls"):
        function = part(call, "function", "custom")
        calls.append(Call(part(call, "id"), part(function, "name"), part(function, "arguments")))
    return calls


def chat_results(answers: Sequence[Answer], *, name_key: str | None = None) -> list[Any]:
    """`name_key` is the key under which a provider wants the tool's name."""
    return [
        {"role": "tool"}
        | ({} if answer.call.id is None else {"tool_call_id": answer.call.id})
        | ({name_key: answer.call.name} if name_key else {})
        | {"content": result_text(answer)}
        for answer in answers
    ]
