"""Tools for the Claude Agent SDK: `create_sdk_mcp_server("shop", tools=adapt(tools))`."""

from copy import copy
from typing import Any

from schemagen._util.extras import importing
from schemagen.adapters._bridge import Bridge, Conventions, Tools, bridges
from schemagen.adapters._replies import error_text, is_sent_as_returned, reply_of
from schemagen.calls.injection import Inject
from schemagen.providers._content import COMMON_IMAGE_TYPES, kind_of
from schemagen.results.media import Media

with importing("claude-agent-sdk", oldest="0.2.140", extra="claude-agent-sdk"):
    from claude_agent_sdk import SdkMcpTool, ToolAnnotations

_CONVENTIONS = Conventions(is_own=lambda declared: isinstance(declared, SdkMcpTool), is_server=True)


def adapt(tools: Tools, *, inject: Inject = None) -> list[SdkMcpTool[Any]]:
    """Make the SDK's tools, for `create_sdk_mcp_server(tools=...)`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function that gives them for each call. The SDK has no context
            for a call, so the function gets None.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


def _adapted(bridge: Bridge) -> SdkMcpTool[Any]:
    own = bridge.own
    if own:
        bridge.take_over_conversion()  # The SDK has none.

    async def handle(arguments: dict[str, Any]) -> dict[str, Any]:
        result = await bridge.arun(await bridge.admit(arguments), None)
        if not result.ok:
            return {"content": [{"type": "text", "text": error_text(result)}], "is_error": True}
        is_sdk_result = isinstance(result.data, dict) and (own or _looks_like_sdk_result(result.data))
        if is_sdk_result and is_sent_as_returned(result):
            return dict(result.data)
        reply = reply_of(result, _content_block)
        content = [{"type": "text", "text": reply.text}, *reply.media]
        has_failed = is_sdk_result and result.data.get("is_error")
        return {"content": content, "is_error": True} if has_failed else {"content": content}

    tool = bridge.tool
    adapted: SdkMcpTool[Any] = copy(own) or SdkMcpTool(tool.name, tool.description, {}, handle)
    adapted.name, adapted.description, adapted.input_schema = tool.name, tool.description, tool.input_schema
    adapted.handler = handle
    if bridge.hints:
        given = adapted.annotations.model_dump(by_alias=True, exclude_none=True) if adapted.annotations else {}
        adapted.annotations = ToolAnnotations(**given | bridge.hints)
    return adapted


def _looks_like_sdk_result(data: dict[str, Any]) -> bool:
    """The SDK's result is a plain dict. Only its exact form is taken for one, since a function's data may be alike."""
    return data.keys() == {"content", "is_error"} and isinstance(data["content"], list)


def _content_block(media: Media) -> dict[str, Any] | None:
    """The block for an image or a text. The SDK would silently drop any other."""
    if media.media_type in COMMON_IMAGE_TYPES:
        return {"type": "image", "data": media.to_base64(), "mimeType": media.media_type}
    if kind_of(media) == "text":
        return {"type": "text", "text": media.data.decode(errors="replace")}
    return None
