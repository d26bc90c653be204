"""Tools for a pydantic-ai agent: `Agent(model, tools=adapt(tools))`."""

from typing import Any

from pydantic_core import SchemaValidator, core_schema

from schemagen.adapters._bridge import Bridge, Conventions, Tools, bridges, settings_of, whole_context
from schemagen.adapters._imports import importing
from schemagen.adapters._replies import error_text, holds_any, reply_of
from schemagen.calls.injection import Inject
from schemagen.frameworks._objects import awaited
from schemagen.providers.mcp import HINT_KEYS
from schemagen.results.media import Media
from schemagen.results.result import INVALID_ARGUMENTS, Result

with importing("pydantic-ai-slim", extra="pydantic-ai"):
    from pydantic_ai import BinaryContent, FileUrl, RunContext, Tool, ToolReturn, exceptions
    from pydantic_ai.tools import ToolAnnotations

_CONVENTIONS = Conventions(
    packages=("pydantic_ai",),
    suppliers={"RunContext": whole_context},
    suppliers_by_name={"ctx": whole_context, "context": whole_context},
    control_flow=(
        *(exceptions.ModelRetry, exceptions.ToolFailed, exceptions.ApprovalRequired, exceptions.CallDeferred),
        *(exceptions.SkipToolExecution, exceptions.RunCancelled, exceptions.UsageLimitExceeded),
    ),
    own_results=(ToolReturn, BinaryContent, FileUrl),
)
_KEPT_SETTINGS = ("requires_approval", "prepare", "max_retries", "sequential", "timeout", "metadata", "defer_loading")


def adapt(tools: Tools, *, inject: Inject = None) -> list[Tool[Any]]:
    """Make pydantic-ai's tools, for `Agent(tools=...)` or a `FunctionToolset`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `RunContext` that gives them.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


def _adapted(bridge: Bridge) -> Tool[Any]:
    tool = bridge.tool
    original = None
    if isinstance(tool.declared, Tool):
        original = tool.declared

    # The context is positional-only, so that the tool may have a parameter of any name.
    async def validate(context: RunContext[Any], /, **arguments: Any) -> None:
        checked = await bridge.check_ahead(arguments, _call_id(context))
        if isinstance(checked, Result):
            await run(context, **arguments)  # It logs the refusal, and raises it.
        elif original and original.args_validator:
            await awaited(original.args_validator(context, **checked))

    async def run(context: RunContext[Any], /, **arguments: Any) -> Any:
        result = await bridge.call(arguments, bridge.request(context), call_id=_call_id(context))
        if not result.ok:
            raise _error(result)
        return _returned(result)

    adapted: Tool[Any] = Tool.from_schema(
        run,
        name=tool.name,
        description=tool.description,
        json_schema=tool.input_schema,
        takes_ctx=True,
        args_validator=validate,
    )
    # By default any JSON passes, and arguments that are no object would end the whole run.
    adapted.function_schema.validator = SchemaValidator(core_schema.dict_schema())
    adapted.function_schema.return_schema = tool.output_schema or {}
    if bridge.hints:
        adapted.annotations = ToolAnnotations(**settings_of(tool, *HINT_KEYS))
    if tool.reading.spec.options.strict is False:
        adapted.strict = False
    for name, value in settings_of(original, *_KEPT_SETTINGS).items():
        setattr(adapted, name, value)
    return adapted


def _call_id(context: RunContext[Any]) -> str:
    """The call's id with its run's, since some models use the same ids in every run."""
    return f"{context.run_id} {context.tool_call_id}"


def _error(result: Result) -> Exception:
    """The exception for a failure. Only bad arguments use up retries, since the run ends when those are gone."""
    if result.error == INVALID_ARGUMENTS:
        return exceptions.ModelRetry(error_text(result))
    return exceptions.ToolFailed(error_text(result))


def _returned(result: Result) -> Any:
    if holds_any(result.data, _CONVENTIONS.own_results):
        return result.data
    reply = reply_of(result, _binary_content)
    if reply.media:
        return [reply.data, *reply.media]
    if reply.data in ([], None):
        return reply.text  # pydantic-ai would send the model nothing at all.
    return reply.data


def _binary_content(media: Media) -> BinaryContent | None:
    content = BinaryContent(media.data, media_type=media.media_type, identifier=media.name)
    if content.is_image or content.is_audio or content.is_video or content.is_document:
        return content
    return None
