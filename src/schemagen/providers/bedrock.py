"""Amazon Bedrock Converse. The definitions go in `toolConfig.tools`."""

from collections.abc import Sequence
from typing import Any

from schemagen.providers import anthropic
from schemagen.providers._base import Answer, Call, Provider, Rendered
from schemagen.providers._messages import part, parts
from schemagen.providers.dialects import limits, rewrites


def define(tool: Rendered, **extra: Any) -> dict[str, Any]:
    return {"toolSpec": tool.head() | {"inputSchema": {"json": tool.schema}} | extra}


def _read_calls(response: Any) -> list[Call]:
    message = part(part(response, "output"), "message") or response
    uses = (part(block, "toolUse") for block in parts(message, "content"))
    return [Call(part(use, "toolUseId"), part(use, "name"), part(use, "input")) for use in uses if use]


def _write_results(answers: Sequence[Answer]) -> list[Any]:
    results = [
        {
            "toolUseId": answer.call.id,
            "content": [{"json": answer.result.to_dict()}],
            "status": "success" if answer.result.ok else "error",
        }
        for answer in answers
    ]
    return [{"role": "user", "content": [{"toolResult": result} for result in results]}]


PROVIDER = Provider(
    name="bedrock",
    define=define,
    read_calls=_read_calls,
    write_results=_write_results,
    # Nova allows no other key at the root, which rules out `$defs`:
    # https://docs.aws.amazon.com/nova/latest/userguide/tool-use-definition.html
    has_references=False,
    has_recursion=False,
    root_rewrites=(rewrites.only_keywords("type", "properties", "required"),),
    limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,64}"), anthropic.PROPERTY_NAMES),
)
