"""Tools for a Strands agent: `Agent(model=model, tools=adapt(tools))`."""

import threading
from typing import Any

from schemagen.adapters._bridge import Bridge, Conventions, Tools, bridges, whole_context
from schemagen.adapters._imports import importing
from schemagen.adapters._replies import error_text, reply_of
from schemagen.calls.injection import Inject
from schemagen.json_schema.walk import is_untyped
from schemagen.model import Schema
from schemagen.providers import bedrock
from schemagen.providers._content import kind_of
from schemagen.results.media import Media

with importing("strands-agents", extra="strands"):
    from strands import ToolContext
    from strands.interrupt import InterruptException
    from strands.tools import PythonAgentTool
    from strands.types.tools import ToolGenerator, ToolSpec, ToolUse

_CONVENTIONS = Conventions(
    providers=("bedrock", "mcp"),
    packages=("strands",),
    suppliers={"ToolContext": whole_context},
    suppliers_by_name={"tool_context": whole_context, "agent": lambda context, _marker: context.agent},
    control_flow=(InterruptException,),
)
_JSON_TYPES = ("string", "number", "boolean", "object", "array", "null")


# The agent takes a list of a union, and to a type checker a list of one member is no such list.
def adapt(tools: Tools, *, inject: Inject = None) -> list[Any]:
    """Make Strands' `AgentTool`s, for `Agent(tools=...)`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `invocation_state` that gives them.
    """
    return [_AdaptedTool(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


class _AdaptedTool(PythonAgentTool):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__(bridge.tool.name, _tool_spec(bridge), self._call)
        self._bridge = bridge

    @property
    def supports_hot_reload(self) -> bool:
        """Never, or Strands would let a second tool of this name replace it without a word."""
        return False

    def stream(self, tool_use: ToolUse, invocation_state: dict[str, Any], **options: Any) -> ToolGenerator:
        # The base class spreads the state into keywords, and a tool must be able to change the state itself.
        return super().stream(tool_use, {"state": invocation_state}, **options)

    async def _call(self, tool_use: ToolUse, *, state: dict[str, Any]) -> Any:
        agent: Any = state.get("agent")
        cancel_signal = getattr(agent, "cancel_signal", threading.Event())
        context = ToolContext(tool_use=tool_use, agent=agent, invocation_state=state, cancel_signal=cancel_signal)
        request = self._bridge.request(context)._replace(context=state)
        result = await self._bridge.call(tool_use.get("input"), request)

        call_id = tool_use["toolUseId"]
        if not result.ok:
            return {"toolUseId": call_id, "status": "error", "content": [{"text": error_text(result)}]}
        if _is_tool_result(result.data):
            return result.data | {"toolUseId": call_id}
        reply = reply_of(result, _content_block)
        bedrock.make_names_distinct(reply.media, call_id)
        return {"toolUseId": call_id, "status": "success", "content": [{"text": reply.text}, *reply.media]}


def _tool_spec(bridge: Bridge) -> ToolSpec:
    if bridge.provider == "bedrock":
        schema = bridge.definition["toolSpec"]["inputSchema"]["json"]
    else:
        schema = bridge.definition["inputSchema"]
    _keep_untyped_open(schema)
    spec = ToolSpec(name=bridge.tool.name, description=bridge.tool.description, inputSchema={"json": schema})
    if output_schema := bridge.tool.output_schema:
        spec["outputSchema"] = {"json": output_schema}
    if bridge.hints:
        spec["annotations"] = bridge.hints
    return spec


def _keep_untyped_open(schema: Schema) -> None:
    """Spell out that a parameter without a type may be anything. Strands would make it a string."""
    for parameter in schema.get("properties", {}).values():
        if is_untyped(parameter):
            parameter["anyOf"] = [{"type": name} for name in _JSON_TYPES]


def _is_tool_result(data: Any) -> bool:
    """Whether the tool wrote Strands' own result, which is a plain dict."""
    if not isinstance(data, dict) or not isinstance(data.get("content"), list):
        return False
    return data.get("status") in ("success", "error") and all(isinstance(block, dict) for block in data["content"])


def _content_block(media: Media) -> dict[str, Any] | None:
    """Bedrock's block for the media, except for video, which Strands does not take."""
    if kind_of(media) == "video":
        return None
    return bedrock.media_block(media)
