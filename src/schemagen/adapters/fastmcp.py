"""Tools for a FastMCP server: `FastMCP("shop", tools=adapt(tools))`."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Any

from pydantic import PrivateAttr

from schemagen.adapters._bridge import Bridge, Conventions, Tools, as_toolset, settings_of, whole_context
from schemagen.adapters._imports import importing
from schemagen.adapters._replies import as_text, error_text
from schemagen.annotations.names import signature_of
from schemagen.calls.injection import Inject, enter_async, source_for
from schemagen.calls.request import Request
from schemagen.calls.tool import Tool as SchemagenTool
from schemagen.providers.mcp import call_result, held_to_output_schema
from schemagen.results.result import Result
from schemagen.toolset import Toolset

with importing("fastmcp", extra="fastmcp"):
    from fastmcp.decorators import get_fastmcp_meta
    from fastmcp.dependencies import Dependency
    from fastmcp.exceptions import AuthorizationError, ToolError
    from fastmcp.server.dependencies import get_context, resolve_dependencies
    from fastmcp.tools import InputRequiredToolResult, Tool, ToolResult
    from mcp import MCPError, types

_CONVENTIONS = Conventions(
    packages=("fastmcp",),
    suppliers={"Context": whole_context},
    control_flow=(AuthorizationError, MCPError),
    own_results=(ToolResult, types.CallToolResult, types.InputRequiredResult),
    is_server=True,
)


def adapt(tools: Tools, *, inject: Inject = None) -> list[Tool]:
    """Make FastMCP's tools, for `FastMCP(tools=...)` or `add_tool`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each request's `Context` that gives them.
    """
    return [_AdaptedTool.of(tool, inject) for tool in as_toolset(tools)]


class _AdaptedTool(Tool):
    _bridge: Bridge = PrivateAttr()
    _has_dependencies: bool = PrivateAttr()

    @classmethod
    def of(cls, tool: SchemagenTool, inject: Inject) -> Tool:
        parameters = signature_of(tool.function).parameters.values()
        dependencies = [parameter.name for parameter in parameters if isinstance(parameter.default, Dependency)]
        bridge = Bridge(_with_original_timeout(tool), inject, _CONVENTIONS, resolved=dependencies)
        adapted = cls(**_fields_of(bridge))
        adapted._bridge = bridge
        adapted._has_dependencies = bool(dependencies)
        return adapted

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        request = self._bridge.request(get_context())
        checked = await self._bridge.check(arguments)
        if self._has_dependencies and not isinstance(checked, Result):
            request = self._with_dependencies(request, checked)
        result = await self._bridge.tool.runner.arun(checked, request)
        if isinstance(result.data, types.InputRequiredResult):
            return InputRequiredToolResult(result.data)
        if isinstance(result.data, _CONVENTIONS.own_results):
            return self.convert_result(result.data)
        result = held_to_output_schema(self._bridge.tool.reading.spec, result)
        if not result.ok:
            raise ToolError(error_text(result))
        return self._tool_result(result)

    def _with_dependencies(self, request: Request, arguments: dict[str, Any]) -> Request:
        """Open `Depends(...)` defaults within `inject`, where they see a failure and can roll back."""
        supplied = dict(request.supplied)

        async def inject(context: Any) -> AsyncIterator[Any]:
            async with AsyncExitStack() as resources:
                dependencies = resolve_dependencies(self._bridge.tool.function, arguments)
                supplied.update(await resources.enter_async_context(dependencies))
                yield await enter_async(source_for(request.inject, context), resources)

        return request._replace(inject=inject, supplied=supplied)

    def _tool_result(self, result: Result) -> ToolResult:
        """The protocol's result, in the shape that FastMCP gives its own: the text is the value without a wrapper."""
        sent = call_result(self._bridge.tool.reading.spec, result)
        data = result.to_dict()["data"]
        text, *media = sent["content"]
        text["text"] = as_text(data)
        if data is None and media:
            sent["content"] = media
        if sent["structuredContent"] != data:
            sent["_meta"] = {"fastmcp": {"wrap_result": True}}
        return ToolResult.from_mcp_result(types.CallToolResult.model_validate(sent))


def _original_of(tool: SchemagenTool) -> object:
    """FastMCP's own tool, or the options that its decorator left on the function, or None."""
    if isinstance(tool.declared, Tool):
        return tool.declared
    return get_fastmcp_meta(tool.declared)


def _with_original_timeout(tool: SchemagenTool) -> SchemagenTool:
    """Take over FastMCP's `timeout=`, which it enforces only on tools of its own class."""
    timeout = tool.settings.timeout or getattr(_original_of(tool), "timeout", None)
    if timeout == tool.settings.timeout:
        return tool
    (limited,) = Toolset([tool], timeout=timeout)
    return limited


def _fields_of(bridge: Bridge) -> dict[str, Any]:
    """The fields of FastMCP's tool: our definition, over whatever its own decorator was given."""
    listed = types.Tool.model_validate(bridge.definition)
    fields = settings_of(_original_of(bridge.tool), "auth", "tags", "version", "title", "annotations", "icons", "meta")
    fields |= settings_of(listed, "name", "title", "description", "output_schema", "icons")
    fields["parameters"] = listed.input_schema
    if listed.meta:
        fields["meta"] = fields.get("meta", {}) | listed.meta
    if listed.annotations:
        kept = types.ToolAnnotations.model_validate(fields.get("annotations", {}))
        fields["annotations"] = kept.model_copy(update=listed.annotations.model_dump(exclude_none=True))
    if listed.output_schema != bridge.tool.output_schema:
        # By this key FastMCP's client knows to take the value out of {"result": ...} again.
        fields["output_schema"] |= {"x-fastmcp-wrap-result": True}
    return fields
