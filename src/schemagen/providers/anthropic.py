"""Anthropic Messages: https://platform.claude.com/docs/en/agents-and-tools/tool-use/define-tools"""

from collections.abc import Sequence
from typing import Any

from schemagen.providers._base import Answer, Call, Provider, Rendered
from schemagen.providers._messages import part, parts, result_text
from schemagen.providers.dialects import limits

# https://github.com/diegosouzapw/OmniRoute/issues/13552
PROPERTY_NAMES = limits.property_names(r"[a-zA-Z0-9_.-]{1,64}")


def define(tool: Rendered, **extra: Any) -> dict[str, Any]:
    examples = {"input_examples": tool.examples} if tool.examples else {}
    return tool.head() | {"input_schema": tool.schema} | extra | examples


def _read_calls(response: Any) -> list[Call]:
    blocks = (block for block in parts(response, "content") if part(block, "type") == "tool_use")
    return [Call(part(block, "id"), part(block, "name"), part(block, "input")) for block in blocks]


def _write_results(answers: Sequence[Answer]) -> list[Any]:
    blocks = [
        {
            "type": "tool_result",
            "tool_use_id": answer.call.id,
            "content": result_text(answer),
            "is_error": not answer.result.ok,
        }
        for answer in answers
    ]
    return [{"role": "user", "content": blocks}]


PROVIDER = Provider(
    name="anthropic",
    define=define,
    read_calls=_read_calls,
    write_results=_write_results,
    limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,128}"), PROPERTY_NAMES),
    has_example_field=True,
)
