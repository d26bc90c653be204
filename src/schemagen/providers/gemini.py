"""Gemini generateContent, with the schema in `parametersJsonSchema`."""

from collections.abc import Sequence
from typing import Any

from schemagen.providers._base import Answer, Call, Provider
from schemagen.providers._messages import part, parts, result_text
from schemagen.providers.dialects import limits, rewrites

COMMON_LIMITS = (
    limits.tool_names(r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}"),  # Sources say 64 or 128.
    limits.tool_count(512),
    limits.nesting(32, counts=lambda node: "type" in node),
)


def _read_calls(response: Any) -> list[Call]:
    candidate = next(iter(parts(response, "candidates")), response)
    calls = (
        part(item, "function_call", "functionCall") for item in parts(part(candidate, "content") or candidate, "parts")
    )
    return [Call(part(call, "id"), part(call, "name"), part(call, "args")) for call in calls if call]


def _write_results(answers: Sequence[Answer]) -> list[Any]:
    return [{"role": "user", "parts": [{"functionResponse": _function_response(answer)} for answer in answers]}]


def _function_response(answer: Answer) -> dict[str, Any]:
    text = result_text(answer)
    # Gemini takes a "$ref" key in a result for a pointer to a media part, and refuses the request.
    content = text if '"$ref":' in text else answer.result.to_dict()
    identity = {} if answer.call.id is None else {"id": answer.call.id}
    return identity | {"name": answer.call.name, "response": {"output" if answer.result.ok else "error": content}}


PROVIDER = Provider(
    name="gemini",
    define=lambda tool: tool.head() | {"parametersJsonSchema": tool.schema},
    gather=lambda declarations: [{"functionDeclarations": declarations}] if declarations else [],
    read_calls=_read_calls,
    write_results=_write_results,
    node_rewrites=(rewrites.lone_references,),
    # https://github.com/NousResearch/hermes-agent/issues/98928
    limits=(*COMMON_LIMITS, limits.recursion_can_end),
)
