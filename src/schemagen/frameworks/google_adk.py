"""Google's Agent Development Kit."""

import inspect
from typing import Any

from schemagen.frameworks._base import Framework, Registrar, ToolObject
from schemagen.frameworks._guards import ToolFields, those_present
from schemagen.frameworks._objects import is_instance

_FIELDS = ToolFields(
    "google.adk",
    classes="BaseTool FunctionTool",
    harmless="func name description title custom_metadata behavior response_scheduling",
    steps="run_async check_require_confirmation process_llm_request _get_declaration",
)


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "google.adk", "FunctionTool"):
        return None
    # A subclass lists there what it supplies, such as a credential. No public name has them.
    return ToolObject(thing.func, name=thing.name, hidden=tuple(getattr(thing, "_ignore_params", ())))


def _find_guards(thing: Any) -> list[str]:
    yields = inspect.isgeneratorfunction(thing.func) or inspect.isasyncgenfunction(thing.func)
    return _FIELDS.guards_on(thing) + those_present({"the events that it yields": yields})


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
    find_guards=_find_guards,
)
