"""Strands Agents. A module's `TOOL_SPEC` is a definition in Bedrock's format, and is found as any other such dict."""

import inspect
import sys
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import Delivery
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import is_instance, parameters_left_out, reported_error

_INJECTED_NAMES = ("agent",)
_FIELDS = ToolFields(
    "strands", classes="DecoratedFunctionTool", harmless="tool_name tool_spec tool_func metadata", steps="stream"
)


def _read_schema(given: Any) -> Any:
    if isinstance(given, dict):
        return given.get("json", given)
    return given


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "strands", "DecoratedFunctionTool"):
        return None
    function = thing.__wrapped__
    sent = thing.tool_spec
    schema = _read_schema(sent["inputSchema"])
    left_out = parameters_left_out(function, schema.get("properties", {}))
    derived = _derived_spec(function, left_out)
    found = ToolObject(function, name=thing.tool_name, hidden=left_out)
    if sent["description"] != derived["description"]:
        found = found._replace(description=sent["description"])
    if schema != _read_schema(derived["inputSchema"]):
        found = found._replace(schema=schema)
    return found


def _read_result(result: Any) -> Any:
    if inspect.isasyncgen(result):
        return _last_of(result)
    if isinstance(result, dict) and result.get("status") == "error" and "content" in result:
        raise reported_error(result["content"])
    return result


async def _last_of(items: Any) -> Any:
    return _read_result([item async for item in items][-1])


def _derived_spec(function: Any, left_out: tuple[str, ...]) -> Any:
    """What Strands makes of the function alone. Its tool object does not say which parts the author gave."""
    context_name = next((name for name in left_out if name not in (*_INJECTED_NAMES, "self", "cls")), "tool_context")
    return sys.modules["strands"].tool(function, context=context_name).tool_spec


FRAMEWORK = Framework(
    "Strands",
    packages=("strands",),
    adapter="strands",
    functions={"tool": Registrar()},
    keywords={"inputSchema": Option.SCHEMA, "context": Option.CONTEXT_NAME},
    read_schema=_read_schema,
    injected_names=_INJECTED_NAMES,
    injected_if_untyped=("tool_context",),
    injected_types=("ToolContext",),
    delivery=Delivery(
        stop=r"(?i) *(?:args|arguments|parameters|params?):",
        resume=r"(?i) *(?:returns?|yields?|raises?|except|exceptions|examples?|notes?|see ?also|references|ref):",
    ),
    reads_entries=True,
    read_object=_read_object,
    read_result=_read_result,
    checks_signature=True,
    find_guards=_FIELDS.guards_on,
)
