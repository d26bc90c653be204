"""Tools for LangChain and LangGraph: `create_agent(model, tools=adapt(tools))`."""

import asyncio
import contextvars
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from schemagen.adapters._bridge import Bridge, Conventions, Tools, bridges, settings_of, whole_context
from schemagen.adapters._imports import importing
from schemagen.adapters._replies import error_text, holds_any, reply_of
from schemagen.calls.injection import Inject
from schemagen.calls.request import Request
from schemagen.providers._content import COMMON_IMAGE_TYPES, PDF, file_name
from schemagen.results.media import Media
from schemagen.results.result import Result

with importing("langchain", extra="langchain"):
    from langchain_core.messages.tool import ToolOutputMixin
    from langchain_core.runnables import ensure_config
    from langchain_core.tools import BaseTool, StructuredTool, ToolException
    from langgraph.errors import GraphBubbleUp
    from langgraph.prebuilt import ToolRuntime

_RUNTIME = "schemagen_runtime"
"""The argument in which LangGraph hands over its `ToolRuntime`."""


def _state(runtime: ToolRuntime[Any, Any], marker: Any) -> Any:
    """The graph's state, or the field of it that `InjectedState("field")` names."""
    field = getattr(marker, "field", None)
    if field is None:
        return runtime.state
    if isinstance(runtime.state, Mapping):
        return runtime.state[field]
    if not hasattr(runtime.state, field):
        raise KeyError(field)
    return getattr(runtime.state, field)


_CONVENTIONS = Conventions(
    packages=("langchain", "langchain_core", "langgraph"),
    suppliers={
        "ToolRuntime": whole_context,
        "RunnableConfig": lambda _runtime, _marker: ensure_config(),
        "InjectedToolCallId": lambda runtime, _marker: runtime.tool_call_id,
        "InjectedStore": lambda runtime, _marker: runtime.store,
        "InjectedState": _state,
    },
    suppliers_by_name={"callbacks": lambda _runtime, _marker: ensure_config().get("callbacks")},
    control_flow=(GraphBubbleUp,),
    own_results=(ToolOutputMixin,),
)


def adapt(tools: Tools, *, inject: Inject = None) -> list[BaseTool]:
    """Make LangChain's tools, for `create_agent`, `ToolNode` or `bind_tools`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `ToolRuntime` that gives them.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


class _AdaptedTool(StructuredTool):
    """Passes on every argument, where the base class keeps `config` and `run_manager` for itself."""

    def run(self, tool_input: Any, *options: Any, **keywords: Any) -> Any:
        return super().run(_with_runtime(tool_input, keywords), *options, **keywords)

    async def arun(self, tool_input: Any, *options: Any, **keywords: Any) -> Any:
        return await super().arun(_with_runtime(tool_input, keywords), *options, **keywords)

    def _run(self, /, **arguments: Any) -> Any:  # type: ignore[override]
        assert self.func
        return self.func(**arguments)

    async def _arun(self, /, **arguments: Any) -> Any:  # type: ignore[override]
        assert self.coroutine
        return await self.coroutine(**arguments)


def _with_runtime(tool_input: Any, keywords: Mapping[str, Any]) -> Any:
    """Add a runtime made of the call's id and config, where no graph has given one."""
    if not isinstance(tool_input, dict) or isinstance(tool_input.get(_RUNTIME), ToolRuntime):
        return tool_input
    runtime: ToolRuntime[Any, Any] = ToolRuntime(
        state=None,
        context=None,
        config=ensure_config(keywords.get("config")),
        stream_writer=lambda _chunk: None,
        tool_call_id=keywords.get("tool_call_id"),
        store=None,
    )
    return tool_input | {_RUNTIME: runtime}


def _adapted(bridge: Bridge) -> BaseTool:
    tool = bridge.tool
    kept = {}
    if isinstance(tool.declared, BaseTool):
        kept = settings_of(tool.declared, "return_direct", "response_format", "tags", "metadata", "extras")
    kept["metadata"] = kept.get("metadata", {}) | bridge.hints

    def request_for(runtime: ToolRuntime[Any, Any]) -> Request:
        request = bridge.request(runtime)
        if kept.get("response_format") == "content_and_artifact":
            return request._replace(passthrough_types=(*request.passthrough_types, tuple))
        return request

    async def acall(*, schemagen_runtime: ToolRuntime[Any, Any], **arguments: Any) -> Any:
        request = request_for(schemagen_runtime)
        return _returned(await bridge.call(arguments, request), request)

    def call(*, schemagen_runtime: ToolRuntime[Any, Any], **arguments: Any) -> Any:
        request = request_for(schemagen_runtime)
        if tool.is_async or tool.settings.timeout or callable(request.inject):
            return _returned(_run_to_end(bridge.call(arguments, request)), request)
        checked = tool.runner.check(arguments, bridge.provider, request)
        return _returned(tool.runner.run(checked, request), request)

    return _AdaptedTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.input_schema,
        func=call,
        coroutine=acall,
        handle_tool_error=True,
        **kept,
    )


def _run_to_end(call: Coroutine[Any, Any, Result]) -> Result:
    """Await a call from sync code. It gets a thread of its own, since this one may be running an event loop."""
    with ThreadPoolExecutor(max_workers=1) as executor:
        return executor.submit(contextvars.copy_context().run, asyncio.run, call).result()


def _returned(result: Result, request: Request) -> Any:
    """What LangChain gets for a result. Data goes as text, since a list would be taken for content blocks."""
    if not result.ok:
        raise ToolException(error_text(result))
    if isinstance(result.data, request.passthrough_types) or holds_any(result.data, _CONVENTIONS.own_results):
        return result.data
    reply = reply_of(result, _content_block)
    if reply.media:
        return [{"type": "text", "text": reply.text}, *reply.media]
    return reply.text


def _content_block(media: Media) -> dict[str, Any] | None:
    """The block for an image or a PDF. A tool's message has no place for sound."""
    source = {"base64": media.to_base64(), "mime_type": media.media_type}
    if media.media_type in COMMON_IMAGE_TYPES:
        return {"type": "image", **source}
    if media.media_type == PDF:
        return {"type": "file", **source, "extras": {"filename": file_name(media)}}
    return None
