"""The OpenAI Agents SDK."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import SPHINX_FIELD, UNDERLINE, Delivery
from schemagen.frameworks._objects import given_description


def _read_object(thing: Any) -> ToolObject | None:
    function = getattr(thing, "__wrapped__", None)
    if function is None:  # One that was made by hand has only a handler, which needs a running agent's context.
        return None
    return ToolObject(function, name=thing.name, description=given_description(thing.description, function))


FRAMEWORK = Framework(
    "OpenAI Agents",
    packages=("agents",),
    common_names=("agents",),
    adapter="openai_agents",
    functions={
        "function_tool": Registrar(),
        "decorators.tool": Registrar(),
        "FunctionTool": Registrar((Option.NAME, Option.DESCRIPTION, Option.SCHEMA)),
    },
    keywords={
        "name_override": Option.NAME,
        "description_override": Option.DESCRIPTION,
        "params_json_schema": Option.SCHEMA,
        "use_docstring_info": Option.SENDS_DOCSTRING,
        "strict_mode": Option.IS_STRICT,
    },
    injected_types=("RunContextWrapper", "ToolContext"),
    delivery=Delivery(rf"\w[\w -]*:(?: .*)?\n +\S|\w.*{UNDERLINE}|{SPHINX_FIELD}"),
    reads_entries=True,
    prefers_entries=True,
    objects={"agents.FunctionTool": _read_object},
    field_classes="FunctionTool",
    harmless_fields="name description params_json_schema on_invoke_tool strict_json_schema defer_loading "
    "tool_namespace tool_namespace_description mcp_title mcp_annotations tool_origin emit_tool_origin",
)
