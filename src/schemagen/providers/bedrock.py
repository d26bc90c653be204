"""Amazon Bedrock Converse. The definitions go in `toolConfig.tools`."""

import re
from collections.abc import Sequence
from typing import Any

from schemagen.providers import anthropic
from schemagen.providers._base import Definition, Envelope, Layout, Provider
from schemagen.providers._content import COMMON_IMAGE_TYPES, PDF, Block, content_of
from schemagen.providers._messages import Answer, RawCall, StopReasons, Turn, has_content, part, parts
from schemagen.providers.dialects import checks, limits, rewrites
from schemagen.providers.dialects.dialect import Dialect, Rendered
from schemagen.results.media import Media

_STOP_REASONS = StopReasons(
    normal=("tool_use", "end_turn", "stop_sequence"),
    cut_off=("max_tokens", "model_context_window_exceeded"),
    blocked=("guardrail_intervened", "content_filtered"),
)
_DOCUMENT_FORMATS = {
    PDF: "pdf",
    "text/csv": "csv",
    "text/html": "html",
    "text/markdown": "md",
    "text/plain": "txt",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
}
_VIDEO_FORMATS = {"video/mp4": "mp4", "video/mpeg": "mpeg", "video/quicktime": "mov", "video/webm": "webm"}
_MAX_DOCUMENT_NAME = 120


def _define(tool: Rendered) -> Definition:
    return {"toolSpec": tool.head() | {"inputSchema": {"json": tool.schema}} | tool.strict_flag()}


def _gather(definitions: list[Definition]) -> list[Any]:
    """Give each entry one key, so that a cache point that `extra=` gave to a tool becomes the entry after it."""
    return [{key: value} for definition in definitions for key, value in definition.items()]


def _read_turn(response: Any) -> Turn | None:
    message = part(part(response, "output"), "message") or response
    if not has_content(message):
        return None
    calls = []
    for block in parts(message, "content"):
        use = part(block, "toolUse")
        if use and part(use, "type") != "server_tool_use":
            calls.append(RawCall(id=part(use, "toolUseId"), name=part(use, "name"), arguments=part(use, "input")))
    return Turn(calls, _STOP_REASONS.interruption(part(response, "stopReason")))


def _write_results(answers: Sequence[Answer]) -> list[Any]:
    """Write the results as text, without `status`, which is the one form that every model takes.

    A `json` block fails the request if a key in it is blank, and makes Nova invent content. Writer's models refuse
    `status`. Both are recorded in strands-agents' `models/bedrock.py`.
    """
    blocks = []
    for answer in answers:
        content = content_of(answer.result, media_block)
        make_names_distinct(content.blocks, answer.call.id)
        sent = [{"text": content.text}, *content.blocks]
        blocks.append({"toolResult": {"toolUseId": answer.call.id, "content": sent}})
    return [{"role": "user", "content": blocks}]


def media_block(media: Media) -> Block | None:
    media_type = media.media_type
    source = {"bytes": media.data}  # The SDK encodes them.
    if media_type in COMMON_IMAGE_TYPES:
        return {"image": {"format": media_type.removeprefix("image/"), "source": source}}
    if media_type in _VIDEO_FORMATS:
        return {"video": {"format": _VIDEO_FORMATS[media_type], "source": source}}
    if media_type in _DOCUMENT_FORMATS:
        name = (media.name or "document")[:_MAX_DOCUMENT_NAME]
        return {"document": {"name": name, "format": _DOCUMENT_FORMATS[media_type], "source": source}}
    return None


def make_names_distinct(blocks: list[Block], call_id: str) -> None:
    """Add the call's id to each document's name, and drop the characters that a name may not have.

    Two documents of one name, anywhere in a conversation, fail the request.
    """
    documents = [block["document"] for block in blocks if "document" in block]
    for number, document in enumerate(documents, 1):
        name = f"{document['name']} ({call_id}-{number})"
        document["name"] = " ".join(re.findall(r"[A-Za-z0-9()\[\]-]+", name))


PROVIDER = Provider(
    name="bedrock",
    envelope=Envelope(
        define=_define,
        gather=_gather,
        read_turn=_read_turn,
        write_results=_write_results,
        how_to_get_reply="Call converse, or join the events of converse_stream into a response with its stopReason.",
        layout=Layout(
            claims=lambda entry: "toolSpec" in entry,
            body="toolSpec",
            schema=("inputSchema", "json"),
            other_entries=("cachePoint", "systemTool"),
        ),
        limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,64}"), anthropic.PROPERTY_NAMES),
    ),
    dialect=Dialect(
        # Nova allows no other key at the root, which rules out `$defs`:
        # https://docs.aws.amazon.com/nova/latest/userguide/tool-use-definition.html
        root_rewrites=(rewrites.only_keywords("type", "description", "properties", "required"),),
        has_references=False,
        has_recursion=False,
        has_root_description=False,
        root_checks=(checks.object_root,),
    ),
)
