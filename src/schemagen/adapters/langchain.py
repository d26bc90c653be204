"""Tools for LangChain and LangGraph: `create_agent(model, tools=adapt(tools))`."""

import asyncio
import contextvars
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, wraps
from typing import Annotated, Any

from pydantic import BaseModel, RootModel, ValidationError, create_model
from pydantic_core import PydanticCustomError

from schemagen._util.extras import importing
from schemagen.adapters._bridge import Attempt, Bridge, Conventions, Tools, bridges, copy_as
from schemagen.adapters._replies import error_text, reply_of
from schemagen.calls.injection import Inject
from schemagen.calls.runner import Checked
from schemagen.frameworks._objects import attributes_of
from schemagen.providers._content import COMMON_IMAGE_TYPES, PDF, file_name
from schemagen.results.media import Media
from schemagen.results.result import INVALID_ARGUMENTS, Result, success

with importing("langchain", oldest="1.2", extra="langchain"):
    from langchain_core.messages.tool import ToolOutputMixin
    from langchain_core.runnables import ensure_config
    from langchain_core.tools import BaseTool, InjectedToolArg, ToolException
    from langchain_core.tools import Tool as SingleInputTool
    from langgraph.errors import GraphBubbleUp
    from langgraph.prebuilt import ToolRuntime
    from langgraph.types import Command

_RUNTIME = "schemagen_runtime"
"""The argument in which LangGraph hands over its `ToolRuntime`."""
_WITHIN_GUARDS = Attempt()
"""Stands for the call once it is guarded, since one of `_run` and `_arun` may call the other."""


def _state(marker: Any, runtime: ToolRuntime[Any, Any]) -> Any:
    """The graph's state, or the field of it that `InjectedState("field")` names."""
    field = getattr(marker, "field", None)
    if field is None:
        return runtime.state
    if isinstance(runtime.state, Mapping):
        return runtime.state[field]
    if not hasattr(runtime.state, field):
        raise KeyError(field)
    return getattr(runtime.state, field)


def _shown(result: Any) -> Any:
    if not isinstance(result, Command):
        return result
    update = result.update if isinstance(result.update, Mapping) else attributes_of(result.update)
    return [getattr(message, "content", message) for message in update.get("messages", ())]


_CONVENTIONS = Conventions(
    is_own=lambda declared: isinstance(declared, BaseTool),
    packages=("langchain", "langchain_core", "langgraph"),
    context_types=("ToolRuntime",),
    context_parts={
        "RunnableConfig": lambda _marker, _runtime: ensure_config(),
        "InjectedToolCallId": lambda _marker, runtime: runtime.tool_call_id,
        "InjectedStore": lambda _marker, runtime: runtime.store,
        "InjectedState": _state,
    },
    control_flow=(GraphBubbleUp,),
    own_results=(ToolOutputMixin,),
    shown=_shown,
    steering_results=(Command,),
)


def adapt(tools: Tools, *, inject: Inject = None) -> list[BaseTool]:
    """Make LangChain's tools, for `create_agent`, `ToolNode` or `bind_tools`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `ToolRuntime` that gives them.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


class _PlainTool(BaseTool):
    """Holds the place of a plain function. Its signature keeps no name for itself, as `config` or `run_manager`."""

    def _run(self, /, **arguments: Any) -> Any:
        raise NotImplementedError


def _adapted(bridge: Bridge) -> BaseTool:
    tool = bridge.tool
    original = bridge.own or _PlainTool(name=tool.name, description="", args_schema={})
    has_model = isinstance(original.args_schema, type)
    inject = bridge.request.inject or {}
    tool_args = [name for name in bridge.hidden if any(map(_is_tool_arg, bridge.injected[name]))]
    if bridge.own and (not has_model or any(callable(inject) or name in inject for name in tool_args)):
        bridge.take_over_conversion()
    if original.response_format == "content_and_artifact":
        bridge.request = bridge.request._replace(own_result=lambda it: success(it) if isinstance(it, tuple) else None)
    adapted: BaseTool = copy_as(original, _guarded_class(bridge, original))
    adapted.name, adapted.description = tool.name, tool.description
    if bridge.converts and (original.args_schema is not None or isinstance(original, SingleInputTool)):
        adapted.args_schema = tool.input_schema
    adapted.metadata = (original.metadata or {}) | bridge.hints or original.metadata
    adapted.handle_tool_error = original.handle_tool_error or True
    adapted.handle_validation_error = original.handle_validation_error or _refusal_text
    return adapted


def _guarded_class(bridge: Bridge, original: BaseTool) -> type:
    """A subclass of the tool's class that shows our schema, holds each call to it, and guards the function."""
    tool = bridge.tool
    base: Any = type(original)
    needs_loop = tool.is_async or tool._settings.timeout or callable(bridge.request.inject)

    class Adapted(base):  # type: ignore[misc]
        @property
        def tool_call_schema(self) -> dict[str, Any]:
            return tool.input_schema | {"description": self.description}

        def get_input_schema(self, config: Any = None) -> Any:
            """By the author's schema LangGraph knows what to fill, and what to strip from a model's arguments."""
            return _asking_for_runtime(bridge, original.get_input_schema(config))

        def run(self, tool_input: Any, *options: Any, **keywords: Any) -> Any:
            tool_input, attempt = _admitted(bridge, self, tool_input, keywords)
            with bridge.making(attempt):
                return super().run(tool_input, *options, **keywords)

        async def arun(self, tool_input: Any, *options: Any, **keywords: Any) -> Any:
            tool_input, attempt = _admitted(bridge, self, tool_input, keywords)
            with bridge.making(attempt):
                return await super().arun(tool_input, *options, **keywords)

        # No public method lies between the callbacks and the validation, within the reach of the error handlers.
        def _to_args_and_kwargs(self, tool_input: Any, *options: Any) -> Any:
            _raise_refusal(bridge)
            try:
                return super()._to_args_and_kwargs(tool_input, *options)
            except Exception as error:
                if isinstance(error, ValidationError) and self.handle_validation_error is not _refusal_text:
                    raise
                raise _error(bridge.failure(error, tool_input)) from None

        # LangChain reads these two signatures to know what to supply.
        @wraps(base._run)
        def _run(self, /, *values: Any, **keywords: Any) -> Any:
            if bridge.attempt is _WITHIN_GUARDS:
                return base._run(self, *values, **keywords)
            call = _Call(bridge, partial(base._arun if tool.is_async else base._run, self), values, keywords)
            return _run_to_end(call.arun()) if needs_loop else call.run()

        @wraps(base._run if base._arun is BaseTool._arun else base._arun)
        async def _arun(self, /, *values: Any, **keywords: Any) -> Any:
            if bridge.attempt is _WITHIN_GUARDS:
                return await base._arun(self, *values, **keywords)
            return await _Call(bridge, partial(base._arun, self), values, keywords).arun()

    return Adapted


def _raise_refusal(bridge: Bridge) -> None:
    if isinstance(refusal := bridge.attempt.checked, Result):
        raise _error(bridge.refuse(refusal))


def _is_tool_arg(marker: Any) -> bool:
    """Whether the program gives this argument. The marker's subclasses stand for what the graph gives."""
    return marker is InjectedToolArg or type(marker) is InjectedToolArg


def _asking_for_runtime(bridge: Bridge, schema: Any) -> Any:
    """The input's schema with a field for the runtime. LangGraph fills only one, so a tool's own comes first."""
    if any(ToolRuntime in bridge.injected[name] for name in bridge.hidden):
        return schema
    field: dict[str, Any] = {_RUNTIME: (Annotated[Any, ToolRuntime], None)}
    return create_model(schema.__name__, __base__=BaseModel if issubclass(schema, RootModel) else schema, **field)


def _admitted(bridge: Bridge, tool: BaseTool, tool_input: Any, keywords: Mapping[str, Any]) -> tuple[Any, Attempt]:
    """Hold the model's part of the input to our schema, before any callback or overridden `run` judges it."""
    given = tool_input
    if isinstance(tool_input, str):
        given = {parameter.key: tool_input for parameter in bridge.spec.parameters[:1]}
    runtime = next((value for value in given.values() if isinstance(value, ToolRuntime)), None) or ToolRuntime(
        state=None,
        context=None,
        config=ensure_config(keywords.get("config")),
        stream_writer=lambda _chunk: None,
        tool_call_id=keywords.get("tool_call_id"),
        store=None,
    )
    hidden = {name: given[name] for name in bridge.hidden if name in given}
    arguments = {name: given[name] for name in given if name not in hidden and name != _RUNTIME}
    fitted = bridge.fit(arguments)
    attempt = Attempt(runtime, fitted)
    if isinstance(tool_input, str) and not isinstance(tool.args_schema, dict):
        return tool_input, attempt
    return (arguments if isinstance(fitted, Result) else fitted) | hidden, attempt


@dataclass
class _Call:
    """A call that has come through LangChain's path as far as `_run` or `_arun`, which is `proceed`."""

    bridge: Bridge
    proceed: Callable[..., Any]
    values: tuple[Any, ...]
    keywords: dict[str, Any]

    def run(self) -> Any:
        checked, runtime = self._checked(), self.bridge.attempt.context
        with self.bridge.making(_WITHIN_GUARDS):
            return self._returned(self.bridge.run(checked, runtime, self._function if self.bridge.own else None))

    async def arun(self) -> Any:
        checked, runtime = await asyncio.to_thread(self._checked), self.bridge.attempt.context
        with self.bridge.making(_WITHIN_GUARDS):
            return self._returned(await self.bridge.arun(checked, runtime, self._function if self.bridge.own else None))

    def _checked(self) -> Checked:
        bridge = self.bridge
        _raise_refusal(bridge)  # An overridden `run` may go straight to `_run`.
        keys = [parameter.key for parameter in bridge.spec.parameters]
        given = dict(zip(keys, self.values, strict=False)) | self.keywords
        supplied_later = dict.fromkeys(bridge.hidden - bridge.context_parameters.keys())
        if not bridge.converts:
            return supplied_later | given
        others = {name: given.pop(name) for name in list(given) if bridge.own and name not in keys}
        checked = bridge.check(given)
        return checked if isinstance(checked, Result) else supplied_later | others | checked

    def _function(self, *leading: Any, **keywords: Any) -> Any:
        by_position = self.bridge.spec.parameters[len(leading) : len(self.values)]
        values = [*leading, *(keywords.pop(parameter.name) for parameter in by_position)]
        unset = [name for name in self.bridge.hidden if keywords.get(name) is None and name not in self.keywords]
        return self.proceed(*values, **{name: keywords[name] for name in keywords if name not in unset})

    def _returned(self, result: Result) -> Any:
        """What LangChain gets. A plain function's data goes as text, since a list would be taken for content blocks."""
        match result.data:
            case (content, artifact) if self.bridge.own and self.bridge.own.response_format == "content_and_artifact":
                return self._content(self.bridge.runner.made_sendable(Result(True, content))), artifact
        return self._content(result)

    def _content(self, result: Result) -> Any:
        if not result.ok:
            raise _error(result)
        if self.bridge.is_left_to_framework(result):
            return result.data
        reply = reply_of(result, _content_block)
        return [{"type": "text", "text": reply.text}, *reply.media] if reply.media else reply.text


def _error(result: Result) -> Exception:
    """The exception that LangChain gives to the tool's handler for this kind of failure."""
    if result.error != INVALID_ARGUMENTS:
        return result.exception if isinstance(result.exception, ToolException) else ToolException(error_text(result))
    refusal = PydanticCustomError("refused", "{text}", {"text": error_text(result)})
    return ValidationError.from_exception_data("arguments", [{"type": refusal, "input": None}])


def _refusal_text(error: Any) -> str:
    return str(error.errors()[0]["msg"])


def _run_to_end(call: Coroutine[Any, Any, Any]) -> Any:
    """Await a call from sync code. It gets a thread of its own, since this one may be running an event loop."""
    with ThreadPoolExecutor(max_workers=1) as executor:
        return executor.submit(contextvars.copy_context().run, asyncio.run, call).result()


def _content_block(media: Media) -> dict[str, Any] | None:
    """The block for an image or a PDF. A tool's message has no place for sound."""
    source = {"base64": media.to_base64(), "mime_type": media.media_type}
    if media.media_type in COMMON_IMAGE_TYPES:
        return {"type": "image", **source}
    if media.media_type == PDF:
        return {"type": "file", **source, "extras": {"filename": file_name(media)}}
    return None
