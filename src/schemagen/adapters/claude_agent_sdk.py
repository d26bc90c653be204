"""Tools for the Claude Agent SDK: `create_sdk_mcp_server("shop", tools=adapt(tools))`."""

from typing import Any

from schemagen.adapters._bridge import Bridge, Conventions, Tools, bridges
from schemagen.adapters._imports import importing
from schemagen.adapters._replies import error_text, reply_of
from schemagen.calls.injection import Inject
from schemagen.providers._content import COMMON_IMAGE_TYPES, kind_of
from schemagen.results.media import Media

with importing("claude-agent-sdk", extra="claude-agent-sdk"):
    from claude_agent_sdk import SdkMcpTool, ToolAnnotations

_CONVENTIONS = Conventions(is_server=True)


def adapt(tools: Tools, *, inject: Inject = None) -> list[SdkMcpTool[Any]]:
    """Make the SDK's tools, for `create_sdk_mcp_server(tools=...)`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function that gives them for each call. The SDK has no context
            for a call, so the function gets None.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


def _adapted(bridge: Bridge) -> SdkMcpTool[Any]:
    async def handle(arguments: dict[str, Any]) -> dict[str, Any]:
        result = await bridge.call(arguments, bridge.request(None))
        if not result.ok:
            return {"content": [{"type": "text", "text": error_text(result)}], "is_error": True}
        reply = reply_of(result, _content_block)
        return {"content": [{"type": "text", "text": reply.text}, *reply.media]}

    annotations = None
    if bridge.hints:
        annotations = ToolAnnotations(**bridge.hints)
    return SdkMcpTool(
        name=bridge.tool.name,
        description=bridge.tool.description,
        input_schema=bridge.tool.input_schema,
        handler=handle,
        annotations=annotations,
    )


def _content_block(media: Media) -> dict[str, Any] | None:
    """The block for an image or a text. The SDK would silently drop any other."""
    if media.media_type in COMMON_IMAGE_TYPES:
        return {"type": "image", "data": media.to_base64(), "mimeType": media.media_type}
    if kind_of(media) == "text":
        return {"type": "text", "text": media.data.decode(errors="replace")}
    return None
