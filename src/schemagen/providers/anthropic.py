"""Anthropic Messages: https://platform.claude.com/docs/en/agents-and-tools/tool-use/define-tools"""

from collections.abc import Sequence
from typing import Any

from schemagen.providers._base import Definition, Envelope, Layout, Provider
from schemagen.providers._content import COMMON_IMAGE_TYPES, PDF, Block, content_of, kind_of
from schemagen.providers._messages import Answer, RawCall, StopReasons, Turn, has_content, part, parts
from schemagen.providers.dialects import checks, limits
from schemagen.providers.dialects.dialect import Dialect, Rendered
from schemagen.results.media import Media

# https://github.com/diegosouzapw/OmniRoute/issues/13552
PROPERTY_NAMES = limits.property_names(r"[a-zA-Z0-9_.-]{1,64}")
_STOP_REASONS = StopReasons(
    normal=("tool_use", "end_turn", "stop_sequence"),
    cut_off=("max_tokens", "model_context_window_exceeded", "server_timeout"),
    blocked=("refusal",),
    unfinished=("pause_turn", "compaction"),
)


def _define(tool: Rendered) -> Definition:
    definition = tool.head() | {"input_schema": tool.schema} | tool.strict_flag()
    return definition | {"input_examples": tool.examples} if tool.examples else definition


def _read_turn(response: Any) -> Turn | None:
    if not has_content(response):
        return None
    # A member of a built-in toolset, such as the browser's `wait`, may have the name of one of ours.
    uses = [it for it in parts(response, "content") if part(it, "type") == "tool_use" and not part(it, "toolset_name")]
    calls = [RawCall(id=part(use, "id"), name=part(use, "name"), arguments=part(use, "input")) for use in uses]
    return Turn(calls, _STOP_REASONS.interruption(part(response, "stop_reason")))


def _write_results(answers: Sequence[Answer]) -> list[Any]:
    blocks = []
    for call, result, _ in answers:
        sent = content_of(result, _media_block).text_or_blocks()
        blocks.append({"type": "tool_result", "tool_use_id": call.id, "content": sent, "is_error": not result.ok})
    return [{"role": "user", "content": blocks}]


def _media_block(media: Media) -> Block | None:
    media_type = media.media_type
    if media_type in COMMON_IMAGE_TYPES:
        return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": media.to_base64()}}
    if media_type == PDF:
        source = {"type": "base64", "media_type": PDF, "data": media.to_base64()}
    elif kind_of(media) == "text":
        source = {"type": "text", "media_type": "text/plain", "data": media.data.decode(errors="replace")}
    else:
        return None
    block: Block = {"type": "document", "source": source}
    return block | {"title": media.name} if media.name else block


PROVIDER = Provider(
    name="anthropic",
    envelope=Envelope(
        define=_define,
        read_turn=_read_turn,
        write_results=_write_results,
        how_to_get_reply="Use client.messages.stream(...), and pass its get_final_message().",
        layout=Layout(
            claims=lambda entry: "input_schema" in entry, schema=("input_schema",), examples="input_examples"
        ),
        limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,128}"), PROPERTY_NAMES),
        search_tool={"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"},
        undeferrable_keys=("cache_control",),
        has_example_field=True,
    ),
    dialect=Dialect(root_checks=(checks.object_root, checks.plain_root), node_checks=(checks.single_items,)),
)
