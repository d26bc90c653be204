"""OpenAI Responses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from schemagen.providers import openai
from schemagen.providers._base import Answer, Call, Rendered
from schemagen.providers._messages import part, parts, result_text
from schemagen.providers.dialects import limits


def define(tool: Rendered, *, strict: bool = False) -> dict[str, Any]:
    # A missing flag means "strict if possible": https://github.com/vercel/ai/issues/15889
    return {"type": "function"} | tool.head() | {"parameters": tool.schema, "strict": strict}


def _read_calls(response: Any) -> list[Call]:
    items = (item for item in parts(response, "output") if part(item, "type") == "function_call")
    return [Call(part(item, "call_id"), part(item, "name"), part(item, "arguments")) for item in items]


def _write_results(answers: Sequence[Answer]) -> list[Any]:
    return [
        {"type": "function_call_output", "call_id": answer.call.id, "output": result_text(answer)} for answer in answers
    ]


PROVIDER = replace(
    openai.PROVIDER,
    name="openai-responses",
    define=define,
    read_calls=_read_calls,
    write_results=_write_results,
    limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,128}"),),
)
