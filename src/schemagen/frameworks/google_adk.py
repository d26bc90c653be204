"""Google's Agent Development Kit."""

import inspect
from typing import Any

from schemagen.frameworks._base import Framework, Registrar, ToolObject


def _read_object(thing: Any) -> ToolObject:
    # A subclass lists there what it supplies, such as a credential. No public name has them.
    return ToolObject(thing.func, name=thing.name, hidden=tuple(getattr(thing, "_ignore_params", ())))


def _find_guards(thing: Any) -> list[str]:
    yields = inspect.isgeneratorfunction(thing.func) or inspect.isasyncgenfunction(thing.func)
    return ["the events that it yields"] if yields else []


FRAMEWORK = Framework(
    "Google ADK",
    packages=("google.adk",),
    ships_tools=True,
    adapter="google_adk",
    functions=dict.fromkeys(("FunctionTool", "LongRunningFunctionTool", "AuthenticatedFunctionTool"), Registrar()),
    list_keywords=("tools",),
    injected_names=("tool_context", "input_stream"),
    injected_types=("Context", "ToolContext", "CallbackContext", "ReadonlyContext"),
    drops_annotated_text=True,
    objects={"google.adk.FunctionTool": _read_object},
    field_classes="BaseTool FunctionTool",
    harmless_fields="func name description title custom_metadata behavior response_scheduling",
    steps="run_async check_require_confirmation process_llm_request _get_declaration",
    find_other_guards=_find_guards,
)
