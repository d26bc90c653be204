"""LiveKit Agents."""

import inspect
from functools import partial
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import DOCSTRING_PARSER
from schemagen.frameworks._objects import awaited, given_description


def _read_object(thing: Any) -> ToolObject:
    function = thing.__wrapped__
    # For a method, only the tool object knows the instance, and its signature lacks the parameter for that.
    is_method = inspect.signature(function).parameters.keys() - inspect.signature(thing).parameters.keys()
    found = ToolObject(function, thing.info.name, given_description(thing.info.description, function))
    return found._replace(function=function.__get__(thing), call=partial(awaited, thing)) if is_method else found


FRAMEWORK = Framework(
    "LiveKit Agents",
    packages=("livekit.agents",),
    ships_tools=True,
    functions={"function_tool": Registrar()},
    keywords={"raw_schema": Option.DEFINITION},
    injected_types=("RunContext",),
    delivery=DOCSTRING_PARSER,
    reads_entries=True,
    drops_annotated_text=True,
    objects={"livekit.agents.FunctionTool": _read_object},
    field_classes="FunctionToolInfo",
    harmless_fields="name description",
    record_of=lambda tool: tool.info,
)
