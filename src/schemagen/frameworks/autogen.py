"""AutoGen."""

import sys
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import awaited, given_description, is_instance

_FIELDS = ToolFields(
    "autogen_core",
    classes="BaseTool FunctionTool",
    harmless="func name description args_type return_type global_imports strict",
    steps="run_json return_value_as_string",
)


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "autogen_core", "BaseTool"):
        return None
    if is_instance(thing, "autogen_core", "FunctionTool"):
        function = thing._func  # It has no public way to its function.
        description = given_description(thing.description, function)
        return ToolObject(function, name=thing.name, description=description)

    async def call(**arguments: Any) -> Any:
        token = sys.modules["autogen_core"].CancellationToken()
        return await awaited(thing.run(thing.args_type().model_construct(**arguments), token))

    return ToolObject(
        thing.run, name=thing.name, description=thing.description, schema=thing.args_type(), call=call, cls=type(thing)
    )


def _find_guards(thing: Any) -> list[str]:
    wraps_function = is_instance(thing, "autogen_core", "FunctionTool")  # In any other class, `run` is the function.
    return (_FIELDS._replace(steps=f"run {_FIELDS.steps}") if wraps_function else _FIELDS).guards_on(thing)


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
    read_object=_read_object,
    find_guards=_find_guards,
)
