"""Tools for Google's Agent Development Kit: `Agent(name="shop", model=model, tools=adapt(tools))`."""

from typing import Any

from schemagen.adapters._bridge import Bridge, Conventions, Tools, bridges, whole_context
from schemagen.adapters._imports import importing
from schemagen.adapters._replies import error_text, holds_any, reply_of
from schemagen.calls.injection import Inject
from schemagen.json_schema.walk import copy_data
from schemagen.providers import checked_definitions
from schemagen.results.media import Media

with importing("google-adk", extra="google-adk"):
    from google.adk.tools.base_tool import BaseTool
    from google.adk.tools.function_tool import FunctionTool
    from google.adk.tools.tool_context import ToolContext
    from google.adk.utils.variant_utils import GoogleLLMVariant, get_google_llm_variant
    from google.genai import types

# Its interrupts are no `Exception`, so they pass without being listed.
_CONVENTIONS = Conventions(
    providers=("gemini",),
    packages=("google",),
    suppliers=dict.fromkeys(("Context", "ToolContext", "CallbackContext", "ReadonlyContext"), whole_context),
    suppliers_by_name={"tool_context": whole_context},
    own_results=(types.Part,),
)


# The agent takes a list of a union, and to a type checker a list of one member is no such list.
def adapt(tools: Tools, *, inject: Inject = None) -> list[Any]:
    """Make ADK's `BaseTool`s, for `Agent(tools=...)`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `ToolContext` that gives them.
    """
    return [_AdaptedTool(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


class _AdaptedTool(BaseTool):
    """A tool of a set, as ADK's.

    Attributes:
        require_confirmation: Whether ADK asks the user before it runs a valid call.
    """

    def __init__(self, bridge: Bridge) -> None:
        tool = bridge.tool
        if isinstance(tool.declared, BaseTool) and type(tool.declared).run_async is not FunctionTool.run_async:
            kind = type(tool.declared).__name__
            raise TypeError(f"{tool.name} would lose what its {kind} does around a call: give it to the agent as it is")
        title = tool.reading.spec.options.title
        super().__init__(name=tool.name, description=tool.description, title=title, custom_metadata=bridge.hints)
        self.is_long_running = isinstance(tool.declared, BaseTool) and tool.declared.is_long_running
        self.require_confirmation = False
        self._bridge = bridge

    # This is ADK's extension point, despite the underscore.
    def _get_declaration(self) -> types.FunctionDeclaration:
        (definition,) = copy_data(self._bridge.definition["functionDeclarations"])
        declaration = types.FunctionDeclaration.model_validate(definition | {"name": self.name})
        # As for ADK's own tools, whose source says that only Vertex AI accepts an output schema.
        if get_google_llm_variant() is GoogleLLMVariant.VERTEX_AI:
            (listed,) = checked_definitions([self._bridge.tool.reading.spec], "mcp")
            declaration.response_json_schema = listed.get("outputSchema")
        return declaration

    async def check_require_confirmation(self, args: dict[str, Any], tool_context: ToolContext) -> bool:
        original = self._bridge.tool.declared
        call_id = _call_id(tool_context)
        if self.require_confirmation:
            return not await self._bridge.refuses(args, call_id)
        if not isinstance(original, BaseTool) or await self._bridge.refuses(args, call_id):
            return False
        return await original.check_require_confirmation(args, tool_context)

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> Any:
        request = self._bridge.request(tool_context)
        result = await self._bridge.call(args, request, call_id=_call_id(tool_context))
        if not result.ok:
            return {"error": error_text(result)}
        if holds_any(result.data, _CONVENTIONS.own_results) or (self.is_long_running and result.data is None):
            return result.data
        reply = reply_of(result, _part)
        response = reply.data
        output_schema = self._bridge.tool.reading.spec.output.schema
        if not isinstance(response, dict) or (output_schema and output_schema.get("type") != "object"):
            response = {"result": response}
        # ADK moves these entries out of the response, into its parts.
        return response | {f"schemagen_media_{number}": part for number, part in enumerate(reply.media)}


def _call_id(context: ToolContext) -> str:
    """The call's id with its run's, since some models use the same ids in every run."""
    return f"{context.invocation_id} {context.function_call_id}"


def _part(media: Media) -> types.Part:
    return types.Part.from_bytes(data=media.data, mime_type=media.media_type)
