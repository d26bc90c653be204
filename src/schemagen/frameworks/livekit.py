"""LiveKit Agents."""

import inspect
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import DOCSTRING_PARSER
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import awaited, given_description, is_instance

_FIELDS = ToolFields("livekit.agents", classes="FunctionToolInfo", harmless="name description")


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "livekit.agents", "FunctionTool"):
        return None

    async def call(**arguments: Any) -> Any:
        return await awaited(thing(**arguments))

    function = thing.__wrapped__
    # For a method, only the tool object knows the instance, and its signature lacks the parameter for that.
    instance_parameter = inspect.signature(function).parameters.keys() - inspect.signature(thing).parameters.keys()
    found = ToolObject(function, name=thing.info.name, description=given_description(thing.info.description, function))
    if instance_parameter:
        return found._replace(function=function.__get__(thing), call=call)
    return found


FRAMEWORK = Framework(
    "LiveKit Agents",
    packages=("livekit.agents",),
    ships_tools=True,
    functions={"function_tool": Registrar()},
    keywords={"raw_schema": Option.DEFINITION},
    injected_types=("RunContext",),
    delivery=DOCSTRING_PARSER,
    reads_entries=True,
    read_object=_read_object,
    find_guards=lambda thing: _FIELDS.guards_on(thing.info),
)
