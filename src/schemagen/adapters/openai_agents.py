"""Tools for the OpenAI Agents SDK: `Agent(name="shop", tools=adapt(tools))`."""

import contextlib
import json
import weakref
from base64 import b64decode
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import to_jsonable_python

from schemagen._util.extras import importing
from schemagen._util.text import to_json
from schemagen.adapters._bridge import Bridge, Conventions, Tools, as_toolset, copy_as, needs_approval
from schemagen.adapters._replies import error_text, reply_of
from schemagen.calls.injection import Inject
from schemagen.calls.tool import Tool
from schemagen.providers._content import COMMON_IMAGE_TYPES, DOCUMENT_TYPES, as_data_url, file_name
from schemagen.results.media import Media
from schemagen.results.result import INVALID_ARGUMENTS, Result

with importing("openai-agents", oldest="0.25", extra="openai-agents"):
    from agents import (
        AgentsException,
        FunctionTool,
        ModelBehaviorError,
        RunContextWrapper,
        ToolInputGuardrailData,
        ToolOutputFileContent,
        ToolOutputGuardrailData,
        ToolOutputImage,
        ToolOutputText,
        default_tool_error_function,
    )

    # The package does not export these two, and has no other way to a tool's failure function.
    from agents.tool import maybe_invoke_function_tool_failure_error_function, set_function_tool_failure_error_function
    from agents.tool_context import ToolContext
    from mcp.types import ToolAnnotations


def _shown(part: Any) -> Any:
    """A part's text, or its file as `Media`, so that it is left out whole and never cut."""
    if isinstance(part, ToolOutputImage | ToolOutputFileContent):
        encoded = str(getattr(part, "image_url", None) or getattr(part, "file_data", None) or "")
        media_type, _, data = encoded.removeprefix("data:").rpartition(";base64,")
        return Media(b64decode(data), media_type) if media_type else part
    return part.text if isinstance(part, ToolOutputText) else part


_CONVENTIONS = Conventions(
    is_own=lambda declared: isinstance(declared, FunctionTool),
    providers=("openai-responses-strict", "openai-responses"),
    packages=("agents",),
    context_types=("RunContextWrapper", "ToolContext"),
    control_flow=(AgentsException,),
    own_results=(ToolOutputText, ToolOutputImage, ToolOutputFileContent),
    shown=_shown,
)


# The agent takes a list of a union, and to a type checker a list of one member is no such list.
def adapt(tools: Tools, *, inject: Inject = None) -> list[Any]:
    """Make the SDK's `FunctionTool`s, for `Agent(tools=...)`. Each is strict, unless strict mode cannot express it.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `ToolContext` that gives them.
    """
    return [_adapted(Bridge(tool, inject, _conventions_for(tool))) for tool in as_toolset(tools)]


def _conventions_for(tool: Tool) -> Conventions:
    """The SDK's own tool stays plain if its author said so, and its failure function gets every exception."""
    if not isinstance(tool._declared, FunctionTool):
        return _CONVENTIONS
    providers = _CONVENTIONS.providers if tool._declared.strict_json_schema else ("openai-responses",)
    return replace(_CONVENTIONS, providers=providers, control_flow=())


def _adapted(bridge: Bridge) -> FunctionTool:
    judged = _JudgedCalls(bridge)
    raising = bridge.own and set_function_tool_failure_error_function(copy(bridge.own), None)

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        admitted = judged.take_refusal(context, context.tool_call_id, arguments) or await bridge.admit(arguments)
        if bridge.converts or isinstance(admitted, Result):
            result = await bridge.arun(admitted, context)
        else:
            result = await bridge.run_path(lambda: raising.on_invoke_tool(context, to_json(admitted)), context)
            if isinstance(result.exception, ModelBehaviorError):  # The SDK does not say which argument it refused.
                refusal = await bridge.acheck(arguments)
                result = refusal if isinstance(refusal, Result) else result
        if not result.ok:
            return await _failure_output(adapted, context, result)
        if bridge.own:
            judged.returned[context] = result.data
        return _output(bridge, result)

    original = bridge.own or FunctionTool(bridge.tool.name, "", {}, invoke, strict_json_schema=False)

    class Adapted(type(original)):  # type: ignore[misc]
        def __setattr__(self, name: str, value: Any) -> None:
            """Show the final values to whatever judges a call, whenever it is set."""
            if name == "needs_approval" and value:
                value = value if isinstance(value, _Approval) else _Approval(judged, value)
            elif name in ("tool_input_guardrails", "tool_output_guardrails") and value:
                value = [_with_final_values(guardrail, judged) for guardrail in value]
            super().__setattr__(name, value)

        @property
        def mcp_annotations(self) -> ToolAnnotations | None:
            return ToolAnnotations.model_validate(bridge.hints) if bridge.hints else None

    adapted: FunctionTool = copy_as(original, Adapted)
    for name, value in vars(original).items():
        setattr(adapted, name, value)
    adapted.name, adapted.description = bridge.tool.name, bridge.definition.get("description", "")
    adapted.params_json_schema = bridge.definition["parameters"]
    adapted.strict_json_schema = bridge.definition["strict"]
    adapted.on_invoke_tool = invoke
    return adapted


class _JudgedCalls:
    """Checks calls for approval and guardrails. A call that they passed over as invalid must not turn valid and run."""

    def __init__(self, bridge: Bridge) -> None:
        self.bridge = bridge
        self.returned: weakref.WeakKeyDictionary[ToolContext[Any], Any] = weakref.WeakKeyDictionary()
        """What the SDK's own tool returned. Output guardrails judge that, even if we send less of it, as text."""
        self._refusals: dict[tuple[int, str, str], Result] = {}

    def __deepcopy__(self, _memo: object) -> "_JudgedCalls":
        return self

    async def final_values(self, context: RunContextWrapper[Any], call_id: str, arguments: Any) -> Any:
        """What the function would get, under the names that the model uses, or None if the call is refused."""
        checked = await self.bridge.acheck(arguments)
        if isinstance(checked, Result):
            key = self._key(context, call_id, arguments)
            self._refusals[key] = checked
            weakref.finalize(context.usage, self._refusals.pop, key, None)
            return None
        return {item.key: checked[item.name] for item in self.bridge.spec.parameters if item.name in checked}

    def take_refusal(self, context: RunContextWrapper[Any], call_id: str, arguments: Any) -> Result | None:
        return self._refusals.pop(self._key(context, call_id, arguments), None) if self._refusals else None

    def _key(self, context: RunContextWrapper[Any], call_id: str, arguments: Any) -> tuple[int, str, str]:
        """Some models use the same ids in every run. A run has no id, but all its contexts share their `usage`."""
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            arguments = json.loads(arguments)
        return id(context.usage), call_id, repr(arguments)


@dataclass(frozen=True, eq=False)
class _Approval:
    judged: _JudgedCalls
    setting: Any
    """True, or the author's function that decides."""

    async def __call__(self, context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        values = await self.judged.final_values(context, call_id, arguments)
        if values is None or not callable(self.setting):
            return values is not None
        return await needs_approval(lambda form: self.setting(context, form, call_id), values)


def _with_final_values(guardrail: Any, judged: _JudgedCalls) -> Any:
    """The guardrail, with the final values in place of the model's text, which is in the strict dialect."""
    if getattr(guardrail.guardrail_function, "judged", None) is judged:
        return guardrail

    async def judge(data: ToolInputGuardrailData) -> Any:
        context = copy(data.context)
        call = (context, context.tool_call_id, context.tool_arguments)
        if (values := await judged.final_values(*call)) is not None:
            context.tool_arguments = to_json(to_jsonable_python(values, fallback=str))
        elif isinstance(data, ToolOutputGuardrailData):
            judged.take_refusal(*call)  # The call is over.
        if isinstance(data, ToolOutputGuardrailData):
            data = replace(data, output=judged.returned.get(data.context, data.output))
        return await guardrail.run(replace(data, context=context))

    judge.judged = judged  # type: ignore[attr-defined]
    return replace(guardrail, guardrail_function=judge, name=guardrail.get_name())


async def _failure_output(tool: FunctionTool, context: ToolContext[Any], result: Result) -> Any:
    """What the author's failure function, or the run's, makes of a failure. Our text replaces only the SDK's own."""
    kind = ModelBehaviorError if result.error == INVALID_ARGUMENTS else RuntimeError
    error = result.exception if isinstance(result.exception, Exception) else kind(error_text(result))
    text = await maybe_invoke_function_tool_failure_error_function(function_tool=tool, context=context, error=error)
    if text is None:
        raise error
    return error_text(result) if text == default_tool_error_function(context, error) else text


def _output(bridge: Bridge, result: Result) -> Any:
    if bridge.is_left_to_framework(result):
        return result.data
    reply = reply_of(result, _output_part)
    return [ToolOutputText(text=reply.text), *reply.media] if reply.media else reply.text


def _output_part(media: Media) -> ToolOutputImage | ToolOutputFileContent | None:
    if media.media_type in COMMON_IMAGE_TYPES:
        return ToolOutputImage(image_url=as_data_url(media))
    if media.media_type.startswith((*DOCUMENT_TYPES, "text/", "application/json", "application/xml")):
        return ToolOutputFileContent(file_data=as_data_url(media), filename=file_name(media))
    return None
