"""Strands Agents. A module's `TOOL_SPEC` is a definition in Bedrock's format, and is found as any other such dict."""

import inspect
import sys
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import Delivery
from schemagen.frameworks._objects import reported_error


def _read_schema(given: Any) -> Any:
    return given.get("json", given) if isinstance(given, dict) else given


def _read_object(thing: Any) -> ToolObject:
    function = thing.__wrapped__
    sent = thing.tool_spec
    schema = _read_schema(sent["inputSchema"])
    parameters = inspect.signature(function).parameters
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    shown = schema.get("properties", {})
    named = [name for name in parameters if parameters[name].kind not in variadic]
    # If some are shown under an alias, there is no telling which are left out.
    left_out = tuple(name for name in named if name not in shown) if shown.keys() <= parameters.keys() else ()
    # The tool does not say which parts the author gave, so see what Strands makes of the function alone.
    context_name = next((name for name in left_out if name not in ("agent", "self", "cls")), "tool_context")
    derived = sys.modules["strands"].tool(function, context=context_name).tool_spec
    description = None if sent["description"] == derived["description"] else sent["description"]
    given = None if schema == _read_schema(derived["inputSchema"]) else schema
    return ToolObject(function, thing.tool_name, description, given, hidden=left_out)


def _read_result(result: Any) -> Any:
    if inspect.isasyncgen(result):
        return _last_of(result)
    if isinstance(result, dict) and result.get("status") == "error" and "content" in result:
        raise reported_error(result["content"])
    return result


async def _last_of(items: Any) -> Any:
    return _read_result([item async for item in items][-1])


FRAMEWORK = Framework(
    "Strands",
    packages=("strands",),
    adapter="strands",
    functions={"tool": Registrar()},
    keywords={"inputSchema": Option.SCHEMA, "context": Option.CONTEXT_NAME},
    read_schema=_read_schema,
    injected_names=("agent",),
    injected_if_untyped=("tool_context",),
    injected_types=("ToolContext",),
    delivery=Delivery(
        stop=r"(?i) *(?:args|arguments|parameters|params?):",
        resume=r"(?i) *(?:returns?|yields?|raises?|except|exceptions|examples?|notes?|see ?also|references|ref):",
    ),
    reads_entries=True,
    objects={"strands.DecoratedFunctionTool": _read_object},
    read_result=_read_result,
    checks_signature=True,
    field_classes="DecoratedFunctionTool",
    harmless_fields="tool_name tool_spec tool_func metadata",
    steps="stream",
)
