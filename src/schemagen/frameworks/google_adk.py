"""Google's Agent Development Kit."""

from typing import Any

from schemagen.frameworks._base import Framework, Registrar, ToolObject
from schemagen.frameworks._objects import is_instance


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "google.adk", "FunctionTool"):
        return None
    return ToolObject(thing.func, name=thing.name)


FRAMEWORK = Framework(
    "Google ADK",
    packages=("google.adk",),
    ships_tools=True,
    adapter="google_adk",
    functions=dict.fromkeys(("FunctionTool", "LongRunningFunctionTool", "AuthenticatedFunctionTool"), Registrar()),
    list_keywords=("tools",),
    injected_names=("tool_context", "input_stream"),
    injected_types=("Context", "ToolContext", "CallbackContext", "ReadonlyContext"),
    read_object=_read_object,
)
