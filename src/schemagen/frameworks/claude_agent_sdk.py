"""The Claude Agent SDK. Its decorator is given the whole definition, and the function takes one dict."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, ParameterTypes, Registrar, ToolObject
from schemagen.frameworks._objects import attributes_of, reported_error

_DEFINITION = (Option.NAME, Option.DESCRIPTION, Option.SCHEMA)


def _read_schema(given: Any) -> Any:
    """Tell a dict that is a JSON Schema from one that gives a Python type for each parameter."""
    is_schema = not isinstance(given, dict) or ("properties" in given and isinstance(given.get("type"), str))
    return given if is_schema else ParameterTypes(given)


def _read_object(thing: Any) -> ToolObject:
    async def call(**arguments: Any) -> Any:
        return await thing.handler(arguments)

    schema, hints = _read_schema(thing.input_schema), attributes_of(thing.annotations)
    return ToolObject(thing.handler, thing.name, thing.description, schema, annotations=hints, call=call)


def _read_result(result: Any) -> Any:
    if isinstance(result, dict) and result.get("is_error"):
        raise reported_error(result.get("content", ()))
    return result


FRAMEWORK = Framework(
    "the Claude Agent SDK",
    packages=("claude_agent_sdk", "claude_code_sdk"),
    adapter="claude_agent_sdk",
    functions={"tool": Registrar(_DEFINITION), "SdkMcpTool": Registrar((*_DEFINITION, Option.FUNCTION))},
    keywords={"input_schema": Option.SCHEMA, "handler": Option.FUNCTION},
    read_schema=_read_schema,
    objects={"claude_agent_sdk.SdkMcpTool": _read_object},
    read_result=_read_result,
    field_classes="SdkMcpTool",
    harmless_fields="name description input_schema handler annotations",
)
