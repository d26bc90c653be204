"""AutoGen."""

import sys
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject, is_instance
from schemagen.frameworks._objects import awaited, given_description, own_method


def _read_function_tool(thing: Any) -> ToolObject:
    function = thing._func  # It has no public way to its function.
    return ToolObject(function, thing.name, given_description(thing.description, function))


def _read_class(thing: Any) -> ToolObject:
    async def call(**arguments: Any) -> Any:
        token = sys.modules["autogen_core"].CancellationToken()
        return await awaited(thing.run, thing.args_type().model_construct(**arguments), token)

    return ToolObject(thing.run, thing.name, thing.description, thing.args_type(), call=call, cls=type(thing))


def _find_guards(thing: Any) -> list[str]:
    wraps_function = is_instance(thing, "autogen_core.FunctionTool")  # In any other class, `run` is the function.
    return ["its own run()"] if wraps_function and own_method(thing, "run", ["autogen_core"]) else []


FRAMEWORK = Framework(
    "AutoGen",
    packages=("autogen_core", "autogen_agentchat"),
    functions={"FunctionTool": Registrar((Option.FUNCTION, Option.DESCRIPTION, Option.NAME))},
    list_keywords=("tools",),
    tool_class=ToolClass(
        bases=("BaseTool", "BaseStreamTool", "BaseToolWithState"),
        run_methods=("run",),
        positional=(Option.SCHEMA, Option.IGNORED, Option.NAME, Option.DESCRIPTION),
    ),
    keywords={"args_type": Option.SCHEMA},
    injected_names=("cancellation_token",),
    injected_types=("CancellationToken",),
    objects={"autogen_core.FunctionTool": _read_function_tool, "autogen_core.BaseTool": _read_class},
    field_classes="BaseTool FunctionTool",
    harmless_fields="func name description args_type return_type global_imports strict",
    steps="run_json return_value_as_string",
    find_other_guards=_find_guards,
)
