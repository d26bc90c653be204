"""AutoGen."""

import sys
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject
from schemagen.frameworks._objects import awaited, given_description, is_instance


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
)
