"""The Claude Agent SDK. Its decorator is given the whole definition, and the function takes one dict."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, ParameterTypes, Registrar, ToolObject
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import attributes_of, is_instance, reported_error

_DEFINITION = (Option.NAME, Option.DESCRIPTION, Option.SCHEMA)
_FIELDS = ToolFields(
    "claude_agent_sdk", classes="SdkMcpTool", harmless="name description input_schema handler annotations"
)


def _read_schema(given: Any) -> Any:
    """Tell a dict that is a JSON Schema from one that gives a Python type for each parameter."""
    if not isinstance(given, dict) or ("properties" in given and isinstance(given.get("type"), str)):
        return given
    return ParameterTypes(given)


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "claude_agent_sdk", "SdkMcpTool"):
        return None

    async def call(**arguments: Any) -> Any:
        return await thing.handler(arguments)

    return ToolObject(
        thing.handler,
        name=thing.name,
        description=thing.description,
        schema=_read_schema(thing.input_schema),
        annotations=attributes_of(thing.annotations),
        call=call,
    )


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
    read_object=_read_object,
    read_result=_read_result,
    find_guards=_FIELDS.guards_on,
)
