"""Tools for a pydantic-ai agent: `Agent(model, tools=adapt(tools))`."""

from collections.abc import Callable
from contextvars import copy_context
from copy import copy
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import AfterValidator

from schemagen._util.extras import importing
from schemagen._util.text import to_json
from schemagen.adapters._bridge import Bridge, Conventions, Tools, bridges, copy_as
from schemagen.adapters._replies import error_text, reply_of
from schemagen.calls.converter import validation_context
from schemagen.calls.injection import Inject
from schemagen.providers.mcp import HINT_KEYS
from schemagen.results.media import Media
from schemagen.results.result import INVALID_ARGUMENTS, Result

with importing("pydantic-ai-slim", oldest="2.79", extra="pydantic-ai"):
    from pydantic_ai import BinaryContent, FileUrl, RunContext, Tool, ToolReturn, exceptions
    from pydantic_ai.tools import ToolAnnotations

_CONVENTIONS = Conventions(
    is_own=lambda declared: isinstance(declared, Tool),
    packages=("pydantic_ai",),
    context_types=("RunContext",),
    control_flow=(
        *(exceptions.ModelRetry, exceptions.ToolFailed, exceptions.ApprovalRequired, exceptions.CallDeferred),
        *(exceptions.SkipToolExecution, exceptions.RunCancelled, exceptions.UsageLimitExceeded),
    ),
    own_results=(ToolReturn, BinaryContent, FileUrl),
)


def adapt(tools: Tools, *, inject: Inject = None) -> list[Tool[Any]]:
    """Make pydantic-ai's tools, for `Agent(tools=...)` or a `FunctionToolset`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `RunContext` that gives them.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


def _adapted(bridge: Bridge) -> Tool[Any]:
    tool = bridge.tool
    adapted: Tool[Any] = copy(bridge.own) or Tool.from_schema(tool.function, tool.name, None, {})
    adapted.name, adapted.description = tool.name, tool.description
    adapted.function_schema = _function_schema(bridge, adapted.function_schema)
    if hints := {option: getattr(tool, option) for option in HINT_KEYS if getattr(tool, option) is not None}:
        adapted.annotations = replace(adapted.annotations or ToolAnnotations(), **hints)
    if bridge.spec.options.strict is False:
        adapted.strict = False
    return adapted


def _function_schema(bridge: Bridge, original: Any) -> Any:
    """What defines, validates and calls the function. All that judges a call gets what its validator gives."""

    class Guarded(type(original)):  # type: ignore[misc]
        async def call(self, args_dict: dict[str, Any], ctx: RunContext[Any]) -> Any:
            if bridge.converts:
                return _returned(bridge, await bridge.arun(args_dict | dict.fromkeys(bridge.hidden, ctx), ctx))
            return _returned(bridge, await bridge.run_path(lambda: original.call(args_dict, ctx), ctx))

        def revalidate(self, args_dict: dict[str, Any], **options: Any) -> Any:
            """A durable run does this with arguments that were converted before, and need not fit our schema."""
            return (self.validator.validate_python if bridge.converts else original.revalidate)(args_dict, **options)

    guarded = copy_as(original, Guarded)
    guarded.validator = _Validator(bridge, original.validator)
    guarded.json_schema = bridge.tool.input_schema
    guarded.return_schema = original.return_schema or bridge.tool.output_schema or {}
    return guarded


def _any_tool(check: Annotated[Any, AfterValidator(lambda check: check())]) -> None:
    """Lends us a tool's validator. While that runs, pydantic-ai's types distrust input, and reset `force_download`."""


_AS_MODEL_INPUT = Tool(_any_tool).function_schema.validator


@dataclass(frozen=True)
class _Validator:
    bridge: Bridge
    own: Any

    def validate_json(self, arguments: Any, **options: Any) -> dict[str, Any]:
        return self._validated(arguments, options, lambda data: self.own.validate_json(to_json(data), **options))

    def validate_python(self, arguments: Any, **options: Any) -> dict[str, Any]:
        return self._validated(arguments, options, lambda data: self.own.validate_python(data, **options))

    def _validated(self, arguments: Any, options: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
        bridge = self.bridge
        if bridge.converts:
            context = copy_context()
            context.run(validation_context.set, options.get("context"))
            checked = context.run(_AS_MODEL_INPUT.validate_python, {"check": lambda: bridge.check(arguments)})["check"]
        else:
            checked = bridge.fit(arguments)
        if isinstance(checked, Result):
            raise _error(bridge.refuse(checked))
        try:
            return checked if bridge.converts else dict(convert(checked))
        except Exception as error:
            raise _error(bridge.failure(error, checked)) from None


def _error(result: Result) -> Exception:
    """The exception for a failure. Only bad arguments use up retries, since the run ends when those are gone."""
    kind = exceptions.ModelRetry if result.error == INVALID_ARGUMENTS else exceptions.ToolFailed
    return kind(error_text(result))


def _returned(bridge: Bridge, result: Result) -> Any:
    if not result.ok:
        raise _error(result)
    if isinstance(result.data, ToolReturn):
        return replace(result.data, return_value=bridge.held_to_type(result.data.return_value))
    if bridge.is_left_to_framework(result):
        return result.data
    reply = reply_of(result, _binary_content)
    if reply.media:
        return [reply.data, *reply.media]
    return reply.text if reply.data in ([], None) else reply.data  # For those, the model would get nothing at all.


def _binary_content(media: Media) -> BinaryContent | None:
    content = BinaryContent(media.data, media_type=media.media_type, identifier=media.name)
    return content if content.is_image or content.is_audio or content.is_video or content.is_document else None
