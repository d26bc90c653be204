"""Read the media and result types of MCP and of frameworks. They are known by name, so none is imported."""

import base64
import contextlib
import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NoReturn
from urllib.parse import unquote

from schemagen.frameworks._objects import reported_error
from schemagen.results.media import DataWithMedia, Media
from schemagen.results.result import TOOL_ERROR, ToolError


def is_foreign_result(kind: type) -> bool:
    return _reader_of(kind) is not None


def read_foreign_result(value: Any) -> Any:
    """Convert such a value to data and `Media`. Raises `ToolError` for a result that is marked as an error."""
    read = _reader_of(value.__class__)
    return value if read is None else read(value)


@lru_cache(maxsize=1024)
def _reader_of(kind: type) -> Callable[[Any], Any] | None:
    for base in kind.__mro__:
        if read := _READERS.get(base.__module__.partition(".")[0], {}).get(base.__name__):
            return read
    return None


def _field(model: Any, name: str, name_in_mcp_1: str) -> Any:
    return getattr(model, name) if hasattr(model, name) else getattr(model, name_in_mcp_1, None)


def _read_message(message: Any) -> Any:
    """Its artifact is not for the model."""
    if message.status == "error":
        raise reported_error(message.content_blocks)
    return message.content


def _refuse_command(_command: Any) -> NoReturn:
    raise TypeError("only LangGraph can carry out a Command: run the tool through schemagen.adapters.langchain")


def _refuse_to_ask(_request: Any) -> NoReturn:
    raise ToolError(TOOL_ERROR, hint="The tool needs input from the user, and cannot ask for it here. Tell the user.")


def _read_media_block(block: Any) -> Media:
    return Media(base64.b64decode(block.data), _field(block, "mime_type", "mimeType"))


def _read_resource(block: Any) -> Media:
    resource, is_text = block.resource, hasattr(block.resource, "text")
    data = resource.text.encode(errors="backslashreplace") if is_text else base64.b64decode(resource.blob)
    media_type = _field(resource, "mime_type", "mimeType") or ("text/plain" if is_text else "application/octet-stream")
    return Media(data, media_type, name=unquote(str(resource.uri).rpartition("/")[2]) or None)


def _read_result(result: Any) -> Any:
    blocks = [read_foreign_result(block) for block in result.content]
    media = [block for block in blocks if isinstance(block, Media)]
    others = [block for block in blocks if not isinstance(block, Media)]
    structured = _field(result, "structured_content", "structuredContent")
    if _field(result, "is_error", "isError"):
        hint = "\n".join(map(_as_text, others or [structured or "The tool reported an error."]))
        raise ToolError(TOOL_ERROR, hint=hint)

    if structured is not None:
        data = structured
        # Text that says more than the structured content does has no other place to go.
        notes = [_as_text(block) for block in others if not _repeats(block, structured)]
        media += [Media(note.encode(errors="backslashreplace"), "text/plain") for note in notes]
    elif len(others) == 1:
        data = others[0]
    else:
        data = others or None
    return DataWithMedia([data, *media]) if media else data


def _as_text(block: Any) -> str:
    return block if isinstance(block, str) else json.dumps(block, ensure_ascii=False, default=str)


def _repeats(block: Any, structured: Any) -> bool:
    """Whether a text block is only the structured content again, as the protocol advises."""
    readings = [block]
    with contextlib.suppress(TypeError, ValueError):
        readings.append(json.loads(block))
    return any(structured in (reading, {"result": reading}) for reading in readings)


_MCP_READERS: dict[str, Callable[[Any], Any]] = {
    "Image": lambda image: _read_media_block(image.to_image_content()),
    "Audio": lambda audio: _read_media_block(audio.to_audio_content()),
    "File": lambda file: _read_resource(file.to_resource_content()),
    "TextContent": lambda block: block.text,
    "ImageContent": _read_media_block,
    "AudioContent": _read_media_block,
    "EmbeddedResource": _read_resource,
    "ResourceLink": lambda link: link.model_dump(mode="json", by_alias=True, exclude_none=True),
    "CallToolResult": _read_result,
    "ToolResult": _read_result,
    "InputRequiredResult": _refuse_to_ask,
}
_READERS: dict[str, dict[str, Callable[[Any], Any]]] = {
    **dict.fromkeys(("mcp", "mcp_types", "fastmcp"), _MCP_READERS),
    "langchain_core": {"ToolMessage": _read_message},
    "langgraph": {"Command": _refuse_command},
    # Their metadata is not for the model.
    "pydantic_ai": {
        "BinaryContent": lambda file: Media(file.data, file.media_type),
        "TextContent": lambda text: text.content,
        "ToolReturn": lambda result: [result.return_value, result.content] if result.content else result.return_value,
    },
}
