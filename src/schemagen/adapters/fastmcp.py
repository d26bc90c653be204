"""Tools for a FastMCP server: `FastMCP("shop", tools=adapt(tools))`."""

import inspect
from dataclasses import replace
from functools import update_wrapper
from typing import Any

from schemagen._util.extras import importing
from schemagen.adapters._bridge import Attempt, Bridge, Conventions, Tools, as_toolset, copy_as
from schemagen.adapters._replies import as_text, error_text, is_sent_as_returned
from schemagen.annotations.names import signature_of
from schemagen.calls.injection import Inject
from schemagen.calls.tool import Tool as SchemagenTool
from schemagen.frameworks.fastmcp import MIXIN_ENABLED, is_disabled, recorded_options
from schemagen.providers.mcp import call_result, held_to_output_schema
from schemagen.results.result import Result

with importing("fastmcp", oldest="3.2", extra="fastmcp"):
    import mcp
    from fastmcp import exceptions
    from fastmcp.dependencies import Dependency
    from fastmcp.server.dependencies import get_context
    from fastmcp.server.providers import LocalProvider
    from fastmcp.tools import FunctionTool, Tool, ToolResult
    from fastmcp.utilities.types import Audio, File, Image
    from mcp import types

# FastMCP 3 runs on mcp 1, which spells the error `McpError` and cannot ask for input by a result.
_CONVENTIONS = Conventions(
    is_own=lambda declared: isinstance(declared, Tool) or recorded_options(declared) is not None,
    packages=("fastmcp",),
    context_types=("Context",),
    control_flow=(exceptions.AuthorizationError, getattr(mcp, "MCPError", None) or vars(mcp)["McpError"]),
    own_results=(ToolResult, types.CallToolResult, getattr(types, "InputRequiredResult", ())),
    is_server=True,
)
_FOR_OWN_TOOLS = replace(_CONVENTIONS, own_results=(*_CONVENTIONS.own_results, types.ContentBlock, Audio, File, Image))


def adapt(tools: Tools, *, inject: Inject = None) -> list[Tool]:
    """Make FastMCP's tools, for `FastMCP(tools=...)` or `add_tool`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each request's `Context` that gives them.
    """
    return [_adapted(tool, inject) for tool in as_toolset(tools)]


def _adapted(tool: SchemagenTool, inject: Inject) -> Tool:
    parameters = signature_of(tool.function).parameters.values()
    dependencies = [parameter for parameter in parameters if isinstance(parameter.default, Dependency)]
    conventions = _FOR_OWN_TOOLS if _CONVENTIONS.is_own(tool._declared) else _CONVENTIONS
    bridge = Bridge(tool, inject, conventions, resolved=[parameter.name for parameter in dependencies])
    original = _original_of(bridge)
    bridge.request = bridge.request._replace(use_threads=getattr(original, "run_in_thread", True))
    if bridge.converts and original.task_config.supports_tasks():
        raise TypeError(f"{tool.name} is a background task, so use Depends(...) in place of its Injected parameters")
    annotated = [name for name, marks in bridge.injected.items() if any(isinstance(it, Dependency) for it in marks)]
    if bridge.own and bridge.converts and annotated:
        raise TypeError(f"{tool.name} has Injected parameters, so make the dependency of {annotated[0]} its default")

    class Adapted(type(original)):  # type: ignore[misc]
        async def run(self, arguments: dict[str, Any]) -> Any:
            admitted = await bridge.admit(arguments)
            if isinstance(admitted, Result):
                raise exceptions.ToolError(error_text(bridge.refuse(admitted)))
            with bridge.making(Attempt(checked=admitted)) as attempt:
                try:
                    return await super().run(admitted)
                except Exception as error:
                    # FastMCP 4 wraps the error of its validation.
                    cause = error.__cause__ if isinstance(error, exceptions.ValidationError) else None
                    failed = attempt.result or bridge.failure(cause or error, admitted)
                    raise exceptions.ToolError(error_text(failed)) from None

    adapted: FunctionTool = copy_as(original, Adapted)
    for name, value in _definition_of(bridge, original).items():
        setattr(adapted, name, value)
    adapted.fn = _stand_in(bridge, adapted, dependencies)
    return adapted


def _original_of(bridge: Bridge) -> Any:
    """FastMCP's tool: the author's, the one that its decorator's options make, or one with no options."""
    if bridge.own is None:
        return FunctionTool(fn=bridge.tool.function, name=bridge.tool.name, parameters={})
    if isinstance(bridge.own, Tool):
        return bridge.own
    options = recorded_options(bridge.own)
    original: Tool
    if isinstance(options, dict):  # Those of a mixin's `mcp_tool`.
        original = Tool.from_function(bridge.own, **{key: options[key] for key in options if key != MIXIN_ENABLED})
    else:
        original = LocalProvider().add_tool(bridge.own)
    if is_disabled(options):  # A provider would keep that to itself, and a tool has no public field for it.
        meta = original.meta or {}
        original.meta = meta | {"fastmcp": meta.get("fastmcp", {}) | {"_internal": {"visibility": False}}}
    return original


def _stand_in(bridge: Bridge, tool: FunctionTool, dependencies: list[inspect.Parameter]) -> Any:
    """What FastMCP calls in place of the function, once it has converted the arguments and opened the dependencies."""

    async def call(*values: Any, **keywords: Any) -> Any:
        attempt = bridge.attempt
        result = await bridge.arun(dict(zip(signature.parameters, values, strict=False)) | keywords, get_context())
        if result.ok and bridge.conventions.is_own_result(result.data):
            return result.data
        if result.ok and bridge.own and result.hint is None and not result.media:
            if is_sent_as_returned(result):
                return result.data
            # With the return type, FastMCP would apply its serialisers a second time.
            return tool.model_copy(update={"return_type": None}).convert_result(result.to_dict()["data"])
        result = held_to_output_schema(bridge.spec, result)
        if result.ok:
            return _tool_result(bridge, result)
        attempt.result = result
        # A dependency must see the tool's own exception, to roll back. A background task has no `run` to hide its text.
        is_hidden_later = attempt.checked is not None and isinstance(result.exception, Exception)
        raise result.exception if is_hidden_later else exceptions.ToolError(error_text(result))  # type: ignore[misc]

    if bridge.converts:
        keyword_only = [item.replace(kind=item.KEYWORD_ONLY, annotation=item.empty) for item in dependencies]
        signature = inspect.Signature([*keyword_only, inspect.Parameter("keywords", inspect.Parameter.VAR_KEYWORD)])
        call.__annotations__ = {}
    else:
        signature = inspect.signature(tool.fn)
        update_wrapper(call, tool.fn)
    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def _tool_result(bridge: Bridge, result: Result) -> ToolResult:
    """The protocol's result, in the shape that FastMCP gives its own: the text is the value without a wrapper."""
    sent = call_result(bridge.spec, result, bare_text=True)
    data = result.to_dict()["data"]
    text, *others = sent["content"]
    text["text"] = as_text(data)
    content = types.CallToolResult.model_validate({"content": others if data is None and others else sent["content"]})
    meta = None if sent["structuredContent"] == data else {"fastmcp": {"wrap_result": True}}
    return ToolResult(content.content, sent["structuredContent"], meta)


def _definition_of(bridge: Bridge, original: FunctionTool) -> dict[str, Any]:
    """The fields that our definition replaces or adds to."""
    listed = types.Tool.model_validate(bridge.definition)
    fields = {name: value for name in ("name", "title", "description", "icons") if (value := getattr(listed, name))}
    fields["parameters"] = bridge.definition["inputSchema"]
    if listed.meta:
        fields["meta"] = (original.meta or {}) | listed.meta
    if listed.annotations:
        kept = original.annotations or types.ToolAnnotations()
        fields["annotations"] = kept.model_copy(update=listed.annotations.model_dump(exclude_none=True))
    if (schema := bridge.definition.get("outputSchema")) and (not bridge.own or _has_derived_output_schema(original)):
        # By this key FastMCP knows to put the value in {"result": ...}, and its client to take it out again.
        wrapping = {} if schema == bridge.tool.output_schema else {"x-fastmcp-wrap-result": True}
        fields["output_schema"] = schema | wrapping
    return fields


def _has_derived_output_schema(tool: FunctionTool) -> bool:
    """Whether it has an output schema that FastMCP made of the return type, and the author did not give."""
    derived = FunctionTool.from_function(tool.fn, name=tool.name).output_schema
    return derived is not None and tool.output_schema == derived
