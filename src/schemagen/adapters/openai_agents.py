"""Tools for the OpenAI Agents SDK: `Agent(name="shop", tools=adapt(tools))`."""

from dataclasses import dataclass, field
from typing import Any

from schemagen.adapters._bridge import Bridge, Conventions, Tools, bridges, settings_of, whole_context
from schemagen.adapters._imports import importing
from schemagen.adapters._replies import error_text, holds_any, reply_of
from schemagen.calls.injection import Inject
from schemagen.frameworks._objects import awaited
from schemagen.providers._content import COMMON_IMAGE_TYPES, as_data_url, file_name, is_document
from schemagen.results.media import Media

with importing("openai-agents", extra="openai-agents"):
    from agents import (
        FunctionTool,
        RunContextWrapper,
        ToolOutputFileContent,
        ToolOutputImage,
        ToolOutputText,
        exceptions,
    )
    from agents.tool_context import ToolContext
    from mcp.types import ToolAnnotations

_CONVENTIONS = Conventions(
    providers=("openai-responses-strict", "openai-responses"),
    packages=("agents",),
    suppliers={"RunContextWrapper": whole_context, "ToolContext": whole_context},
    control_flow=(exceptions.AgentsException,),
    own_results=(ToolOutputText, ToolOutputImage, ToolOutputFileContent),
)
_KEPT_SETTINGS = (
    *("needs_approval", "is_enabled", "tool_input_guardrails", "tool_output_guardrails", "defer_loading"),
    *("timeout_seconds", "timeout_behavior", "timeout_error_function", "allowed_callers"),
)


# The agent takes a list of a union, and to a type checker a list of one member is no such list.
def adapt(tools: Tools, *, inject: Inject = None) -> list[Any]:
    """Make the SDK's `FunctionTool`s, for `Agent(tools=...)`. Each is strict, unless strict mode cannot express it.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `ToolContext` that gives them.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


@dataclass
class _AdaptedTool(FunctionTool):
    """Asks for approval only of valid calls, whenever and to whatever `needs_approval` is set."""

    bridge: Bridge = field(kw_only=True, repr=False)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "needs_approval" and value and not isinstance(value, _ApprovalPolicy):
            value = _ApprovalPolicy(self, value)
        super().__setattr__(name, value)

    @property
    def mcp_annotations(self) -> ToolAnnotations | None:
        if not self.bridge.hints:
            return None
        return ToolAnnotations.model_validate(self.bridge.hints)


@dataclass(frozen=True, eq=False)
class _ApprovalPolicy:
    tool: _AdaptedTool = field(repr=False)
    setting: Any
    """True, or the user's function that decides."""

    async def __call__(self, context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        # The call will come with the model's own text, and is checked again then: a dict has lost a decimal's digits.
        if await self.tool.bridge.refuses(arguments, call_id):
            return False
        if not callable(self.setting):
            return True
        return bool(await awaited(self.setting(context, arguments, call_id)))


def _adapted(bridge: Bridge) -> FunctionTool:
    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        result = await bridge.call(arguments, bridge.request(context), call_id=context.tool_call_id)
        if not result.ok:
            return error_text(result)
        if holds_any(result.data, _CONVENTIONS.own_results):
            return result.data
        reply = reply_of(result, _output_part)
        if reply.media:
            return [ToolOutputText(text=reply.text), *reply.media]
        return reply.text

    kept = {}
    if isinstance(bridge.tool.declared, FunctionTool):
        kept = settings_of(bridge.tool.declared, *_KEPT_SETTINGS)
    return _AdaptedTool(
        name=bridge.tool.name,
        description=bridge.definition.get("description", ""),
        params_json_schema=bridge.definition["parameters"],
        strict_json_schema=bridge.definition["strict"],
        on_invoke_tool=invoke,
        bridge=bridge,
        **kept,
    )


def _output_part(media: Media) -> ToolOutputImage | ToolOutputFileContent | None:
    if media.media_type in COMMON_IMAGE_TYPES:
        return ToolOutputImage(image_url=as_data_url(media))
    if is_document(media):
        return ToolOutputFileContent(file_data=as_data_url(media), filename=file_name(media))
    return None
